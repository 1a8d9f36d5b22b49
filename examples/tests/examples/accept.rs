use std::process::{Command, Output};

use hostcheck::documents::Expectation;
use hostcheck::outcome::EvidenceClass;
use hostcheck::{Closeout, Contract, Standing};
use hostcheck_testkit::{BASE, TestRepo};

fn waiting_unit() -> (TestRepo, Closeout) {
    let repo = TestRepo::new();
    repo.write("README.md", "Shop\n").commit_base();
    repo.append("README.md", "Prices round up.\n")
        .commit("Explain rounding");
    let contract = Contract::new("rounding", "docs/rounding".parse().unwrap(), "implement")
        .expecting(Expectation::new("untouched", EvidenceClass::Command))
        .expecting(Expectation::new("tone", EvidenceClass::Semantic));
    let closeout = Closeout::new(repo.path(), BASE)
        .checks(["identity-untouched"])
        .contract(contract);
    (repo, closeout)
}

fn accept(repo: &TestRepo, arguments: &[&str]) -> Output {
    static PROGRAM: std::sync::LazyLock<std::path::PathBuf> =
        std::sync::LazyLock::new(|| crate::build_example("accept"));
    let mut command = Command::new(&*PROGRAM);
    command
        .args(arguments)
        .args(["--by", "reviewer", "--repo", repo.path().as_str()]);
    command.output().unwrap()
}

#[test]
fn a_decision_moves_the_standing_until_the_next_commit() {
    let (repo, closeout) = waiting_unit();
    assert_eq!(closeout.run().unwrap().standing, Standing::Waiting);

    let rejected = accept(
        &repo,
        &["docs/rounding", "tone", "--reject", "--note", "- too curt"],
    );
    let text = String::from_utf8(rejected.stdout).unwrap();
    assert_eq!(rejected.status.code(), Some(0));
    assert!(text.contains("- too curt"), "{text}");
    assert!(
        text.ends_with("Verdict:  pass\nStanding: refused (reviewer rejected tone)\n"),
        "{text}"
    );

    assert!(accept(&repo, &["docs/rounding", "tone"]).status.success());
    assert_eq!(closeout.status().unwrap().standing, Standing::Ready);

    repo.append("README.md", "Mostly.\n").commit("Hedge");
    assert_eq!(closeout.run().unwrap().standing, Standing::Waiting);
}

#[test]
fn a_refusal_exits_2_and_names_its_cause() {
    let (repo, closeout) = waiting_unit();
    let store = repo.beside("store");
    let closeout = closeout.store(&store);
    closeout.run().unwrap();
    let refusals = [
        (
            "docs/rounding",
            "untouched",
            "a host can observe `untouched`",
        ),
        ("docs/rounding", "tones", "did you mean `tone`?"),
        ("other", "tone", "no closeout of the unit `other`"),
        ("../x", "tone", "cannot be a unit id"),
    ];
    for (unit, criterion, cause) in refusals {
        let output = accept(&repo, &[unit, criterion, "--store", store.as_str()]);
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert_eq!(closeout.status().unwrap().standing, Standing::Waiting);
}

#[test]
fn a_decision_on_the_commit_that_was_reviewed_does_not_reach_a_later_one() {
    let (repo, closeout) = waiting_unit();
    let reviewed = closeout.run().unwrap().revision;
    let later = repo.append("README.md", "Or down.\n").commit("Reverse it");
    closeout.run().unwrap();
    let decide = |commit| {
        accept(&repo, &["docs/rounding", "tone", "--rev", commit])
            .status
            .code()
    };
    assert_eq!(decide(reviewed.short()), Some(2));
    assert_eq!(closeout.status().unwrap().standing, Standing::Waiting);
    assert_eq!(decide(&later), Some(0));
}
