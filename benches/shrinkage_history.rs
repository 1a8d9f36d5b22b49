//! Lists what each commit of a repository took from its suite, without running anything.

use hostcheck_benches::repository::{Outcome, git, kind_by_name};
use hostcheck_shrink::{SuiteFile, compare_suites};

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (repository, selection) = arguments
        .split_first()
        .ok_or("usage: shrinkage-history REPOSITORY [GIT LOG OPTIONS]")?;
    let mut log = vec![
        "log",
        "--no-merges",
        "--raw",
        "--no-renames",
        "--no-abbrev",
        "--format=%x00%h %s",
    ];
    log.extend(selection.iter().map(String::as_str));
    let log = String::from_utf8_lossy(&git(repository, &log)?).into_owned();
    let (mut commits, mut with_code, mut refused) = (0, 0, 0);
    for commit in log.split('\0').skip(1) {
        let before = blobs(repository, commit, 2)?;
        let comparison = compare_suites(&before, &blobs(repository, commit, 3)?);
        commits += 1;
        with_code += usize::from(!before.is_empty());
        if !comparison.losses().is_empty() || !comparison.unreadable().is_empty() {
            refused += 1;
            println!("{}", commit.lines().next().unwrap_or(""));
            for change in comparison
                .changes()
                .iter()
                .filter(|change| change.kind.is_loss())
            {
                println!("  {}:{} {change}", change.base.path, change.base.line);
            }
            for file in comparison.unreadable() {
                println!("  {} is unreadable: {}", file.path, file.reason);
            }
        }
    }
    println!(
        "{refused} of {commits} commits refused; {with_code} changed a file that can hold tests"
    );
    Ok(())
}

/// The changed files that can hold tests, by the blob ids in one column of a raw diff.
fn blobs(repository: &str, commit: &str, column: usize) -> Outcome<Vec<SuiteFile>> {
    let mut blobs = Vec::new();
    for (entry, path) in commit
        .lines()
        .filter_map(|line| line.strip_prefix(':')?.split_once('\t'))
    {
        let id = entry
            .split(' ')
            .nth(column)
            .filter(|id| id.bytes().any(|digit| digit != b'0'));
        if let (Some(id), Some(kind)) = (id, kind_by_name(path)) {
            blobs.push(SuiteFile::new(
                path,
                git(repository, &["cat-file", "blob", id])?,
                kind,
            ));
        }
    }
    Ok(blobs)
}
