//! Judges a project's real commits, each against its parent, with `inherited-tests`.
//!
//! Usage: `replay CHECKOUT COUNT`. The checkout must have its dependencies installed. It takes the
//! newest COUNT first-parent commits that change code, and prints each one that does not pass.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;
use std::time::Duration;

use hostcheck::documents::CheckEntry;
use hostcheck::{Closeout, Format, TechnicalVerdict};

const CODE: [&str; 7] = ["*.js", "*.cjs", "*.mjs", "*.ts", "*.py", "*.rs", "*.go"];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [checkout, count] = &arguments[..] else {
        return Err("usage: replay CHECKOUT COUNT".into());
    };
    let log = Command::new("git")
        .args([
            "-C",
            checkout,
            "log",
            "--first-parent",
            "--min-parents=1",
            "--reverse",
            "--format=%H %s",
        ])
        .args([&format!("--max-count={}", count.parse::<usize>()?), "--"])
        .args(CODE)
        .output()?;
    if !log.status.success() {
        return Err(String::from_utf8_lossy(&log.stderr).into());
    }

    let store = tempfile::tempdir()?;
    let mut verdicts = BTreeMap::new();
    for (commit, subject) in String::from_utf8_lossy(&log.stdout)
        .lines()
        .filter_map(|line| line.split_once(' '))
    {
        let outcome = Closeout::new(checkout, format!("{commit}^"))
            .revision(commit)
            .store(store.path())
            .checks([CheckEntry::new("inherited-tests")])
            .timeout(Duration::from_secs(300))
            .run()?;
        println!(
            "== {} {} {subject}",
            outcome.verdict,
            outcome.revision.short()
        );
        if outcome.verdict != TechnicalVerdict::Pass {
            print!("{}", Format::Text.render(&outcome));
        }
        *verdicts.entry(outcome.verdict.as_str()).or_insert(0) += 1;
    }
    println!("{verdicts:?}");
    Ok(())
}
