//! Lists what each commit of a repository took from its suite, without running anything.

use std::path::Path;

use hostcheck_benches::repository::{Outcome, commits};
use hostcheck_host::compare_revisions;

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (repository, selection) = arguments
        .split_first()
        .ok_or("usage: shrinkage-history REPOSITORY [GIT LOG OPTIONS]")?;
    let selection = [&["--no-merges".to_owned()], selection].concat();
    let (all, mut refused) = (commits(repository, &selection, &[])?, 0);
    for (commit, subject) in &all {
        let comparison = compare_revisions(Path::new(repository), &format!("{commit}^"), commit)?;
        if comparison.losses().is_empty() && comparison.unreadable().is_empty() {
            continue;
        }
        refused += 1;
        println!("{commit:.12} {subject}");
        for change in comparison.changes().iter().filter(|it| it.kind.is_loss()) {
            println!("  {}:{} {change}", change.base.path, change.base.line);
        }
        for file in comparison.unreadable() {
            println!("  {} is unreadable: {}", file.path, file.reason);
        }
    }
    println!("{refused} of {} commits refused", all.len());
    Ok(())
}
