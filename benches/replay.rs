//! Judges a project's real commits, each against its parent, under the default workload.
//!
//! Usage: `replay CHECKOUT COUNT [SKIP]`. The checkout must have its dependencies installed. It takes
//! the newest COUNT first-parent commits that change code, after skipping SKIP of them. It prints each
//! one that is not ready, and what an approval of its changes makes of it.

use std::collections::BTreeMap;
use std::time::Duration;

use hostcheck::{Approval, Closeout, Format, Store};
use hostcheck_benches::repository::{CODE, Outcome, commits};

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (checkout, count, skip) = match &arguments[..] {
        [checkout, count] => (checkout, count, "0"),
        [checkout, count, skip] => (checkout, count, skip.as_str()),
        _ => return Err("usage: replay CHECKOUT COUNT [SKIP]".into()),
    };
    let selection = [
        "--first-parent".to_owned(),
        "--reverse".to_owned(),
        format!("--skip={}", skip.parse::<usize>()?),
        format!("--max-count={}", count.parse::<usize>()?),
    ];
    let store = tempfile::tempdir()?;
    let mut standings = BTreeMap::new();
    for (commit, subject) in commits(checkout, &selection, CODE)? {
        let outcome = Closeout::new(checkout, format!("{commit}^"))
            .revision(commit)
            .store(store.path())
            .timeout(Duration::from_secs(300))
            .run()?;
        let (standing, commit) = (outcome.standing, outcome.revision.short());
        println!("== {standing} {commit} {subject}");
        if !outcome.is_ready() {
            print!("{}", Format::Text.render(&outcome));
        }
        if let changes @ 1.. = outcome.review.len() {
            let approval = Approval::of(&outcome, "replay");
            let approved = Store::at(store.path()).approve(&outcome.unit, approval)?;
            println!(
                "-- {changes} to review, and {} once approved",
                approved.standing
            );
        }
        *standings.entry(standing.as_str()).or_insert(0) += 1;
    }
    println!("{standings:?}");
    Ok(())
}
