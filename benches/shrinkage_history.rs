//! Lists what each commit of a repository took from its suite, without running anything.

use std::error::Error;
use std::process::Command;

use hostcheck_shrink::{SourceFile, can_hold_tests, compare};

type Outcome<T> = Result<T, Box<dyn Error>>;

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
    let (mut commits, mut refused) = (0, 0);
    for commit in log.split('\0').skip(1) {
        let sides = [blobs(repository, commit, 2)?, blobs(repository, commit, 3)?];
        let [before, after] = sides.each_ref().map(|side| {
            side.iter()
                .map(|(path, bytes)| SourceFile { path, bytes })
                .collect::<Vec<_>>()
        });
        let comparison = compare(&before, &after);
        commits += 1;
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
    println!("{refused} of {commits} commits refused");
    Ok(())
}

/// The changed files that can hold tests, by the blob ids in one column of a raw diff.
fn blobs<'c>(repository: &str, commit: &'c str, column: usize) -> Outcome<Vec<(&'c str, Vec<u8>)>> {
    let mut blobs = Vec::new();
    for (entry, path) in commit
        .lines()
        .filter_map(|line| line.strip_prefix(':')?.split_once('\t'))
    {
        let is_suite = [".rs", ".py"]
            .iter()
            .any(|extension| path.ends_with(extension))
            || ["test", "spec"].iter().any(|word| path.contains(word));
        let id = entry
            .split(' ')
            .nth(column)
            .filter(|id| id.bytes().any(|digit| digit != b'0'));
        if let Some(id) =
            id.filter(|_| is_suite && can_hold_tests(path) && !path.ends_with("-d.ts"))
        {
            blobs.push((path, git(repository, &["cat-file", "blob", id])?));
        }
    }
    Ok(blobs)
}

fn git(repository: &str, arguments: &[&str]) -> Outcome<Vec<u8>> {
    let output = Command::new("git")
        .args(["-C", repository])
        .args(arguments)
        .output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
