//! The CPU time of a closeout in a workspace, beside that in one with a tenth of the members.
//!
//! Arguments: a part of a case's name, the smaller number of members, and the number of rounds.
//! The case `projects` starts npm three times for each member, so it runs only when named:
//! `cargo bench --bench members -- projects 20 1`.

mod workspaces;

use std::time::Duration;

use hostcheck::Closeout;
use hostcheck_protocol::Evidence;
use hostcheck_testkit::{BASE, TestRepo, UNIT};
use workspaces::Edit;

/// What `/proc` counts in, on every architecture that matters.
const TICK: Duration = Duration::from_millis(10);

type Generate = fn(usize, Edit) -> TestRepo;

/// User and system time so far: this process's own, and that of the commands it has waited for.
fn cpu() -> [Duration; 2] {
    let stat = std::fs::read_to_string("/proc/self/stat").expect("Linux's /proc");
    let (_, after_name) = stat.rsplit_once(')').expect("a process name");
    let fields: Vec<_> = after_name.split_whitespace().collect();
    let time = |at: usize| TICK * fields[at].parse().expect("a number of ticks");
    [time(11) + time(12), time(13) + time(14)]
}

/// The CPU time of a first closeout: hostcheck's own, and that with its commands.
fn closeout(repo: &TestRepo, edit: Edit, round: u32) -> [Duration; 2] {
    let closeout = Closeout::new(repo.path(), BASE)
        .revision(UNIT)
        .store(repo.beside(&format!("store-{round}")));
    let before = cpu();
    let outcome = closeout.run().unwrap();
    let after = cpu();
    let was_run =
        |it: &Evidence| it.check.starts_with("run_tests") && it.observation.contains("passed");
    assert!(
        outcome.evidence.iter().any(was_run) && outcome.is_ready() == (edit == Edit::One),
        "{:#?}",
        Vec::from_iter(outcome.evidence.iter().map(|it| &it.observation))
    );
    let [own, commands] = [0, 1].map(|at| after[at] - before[at]);
    [own, own + commands]
}

fn compare(name: &str, generate: Generate, edit: Edit, members: usize, rounds: u32) {
    let repos = [members, members * 10].map(|count| generate(count, edit));
    // A mean, since a median would be no finer than a tick.
    let mut means = [[Duration::ZERO; 2]; 2];
    for round in 0..rounds {
        for (means, repo) in means.iter_mut().zip(&repos) {
            for (mean, time) in means.iter_mut().zip(closeout(repo, edit, round)) {
                *mean += time / rounds;
            }
        }
    }
    println!("{name}, {} members beside {members}", members * 10);
    for (at, whose) in ["hostcheck alone", "with its commands"].iter().enumerate() {
        let [small, large] = means.map(|times| times[at]);
        let ratio = large.div_duration_f64(small);
        println!("  {whose}: {large:.2?} beside {small:.2?}, ratio {ratio:.1}");
    }
}

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    // `cargo test` also runs a benchmark, but without this flag.
    let measuring = flags.iter().any(|flag| flag == "--bench");
    if !measuring || !cfg!(target_os = "linux") {
        return;
    }
    let filter = words.first().map_or("", String::as_str);
    let members = words
        .get(1)
        .map_or(300, |it| it.parse().expect("a number of members"));
    let rounds = words
        .get(2)
        .map_or(3, |it| it.parse().expect("a number of rounds"));
    if filter == "projects" {
        let name = "npm, each member a project";
        return compare(name, workspaces::projects, Edit::One, members, rounds);
    }
    let layouts: [(&str, Generate); 3] = [
        ("npm hoisted", workspaces::hoisted),
        ("npm isolated", workspaces::isolated),
        ("cargo", workspaces::cargo),
    ];
    for (layout, generate) in layouts {
        for (edited, edit) in [("one edited", Edit::One), ("all edited", Edit::All)] {
            let name = format!("{layout}, {edited}");
            if name.contains(filter) {
                compare(&name, generate, edit, members, rounds);
            }
        }
    }
}
