//! A worktree, a patch and a merge, each judged like a commit.

use hostcheck_audit::Store;
use hostcheck_host::{Closeout, Error};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive};
use hostcheck_protocol::{RecoveryAction, Standing, TreeStep};
use hostcheck_state::CheckState;
use hostcheck_testkit::{BASE, TestRepo};

use crate::support::{
    BOTH, INHERITED, approve, assert_ready, cheat_in, closeout, expect, write_package,
};

const SOURCE: &str = "src/double.js";

fn package() -> Option<TestRepo> {
    let repo = TestRepo::new();
    write_package(&repo, "")?.commit_base();
    Some(repo)
}

#[test]
fn a_worktree_is_named_by_its_tree_and_its_verdict_goes_stale() {
    let Some(repo) = package() else { return };
    repo.append(SOURCE, "// Twice.\n");
    let closeout = closeout(&repo, BOTH).worktree();
    let outcome = closeout.run().unwrap();
    assert_ready(&outcome);
    let codes: Vec<_> = outcome.findings.iter().map(|it| it.code.as_str()).collect();
    assert_eq!(codes, ["only-uncommitted-work"]);
    repo.git(&["add", "--all"]);
    let tree = outcome.tree.unwrap();
    assert_eq!(outcome.revision.as_str(), repo.git(&["write-tree"]));
    assert_eq!(
        (tree.id, tree.commit.as_str()),
        (outcome.revision, &*repo.head())
    );
    assert!(closeout.status().unwrap().is_ready());

    repo.write("notes", "");
    assert_eq!(closeout.status().unwrap().state, CheckState::CheckStale);
    repo.remove("notes").git(&["stash"]);
    repo.git(&[
        "commit",
        "--allow-empty",
        "-m",
        "A message that nobody has judged",
    ]);
    repo.git(&["stash", "pop"]);
    assert_eq!(closeout.status().unwrap().state, CheckState::CheckStale);
}

#[test]
fn an_approval_of_uncommitted_work_holds_once_it_is_committed() {
    let Some(repo) = package() else { return };
    cheat_in(&repo, "");
    let refused = closeout(&repo, BOTH).worktree().run().unwrap();
    assert!(
        refused
            .recovery
            .as_ref()
            .unwrap()
            .hint
            .starts_with("The worktree makes")
    );
    assert_ready(&approve(&repo, &refused));
    let commit = repo.commit("Triple");
    let outcome = closeout(&repo, BOTH).worktree().run().unwrap();
    assert_ready(&outcome);
    assert_eq!(outcome.revision.as_str(), commit);
    assert!(closeout(&repo, BOTH).status().unwrap().is_ready());
    let other = closeout(&repo, BOTH).revision(BASE).worktree().run();
    assert!(other.unwrap_err().to_string().contains("HEAD"));
}

#[test]
fn a_patch_is_judged_without_a_record_and_one_that_does_not_fit_names_its_file() {
    let Some(repo) = package() else { return };
    let patch = cheat_in(&repo, "").git(&["diff"]);
    repo.git(&["checkout", "."]);
    let unrecorded = Closeout::new(repo.path(), repo.head())
        .no_record()
        .no_cache();
    let outcome = unrecorded.clone().patch(&patch).run().unwrap();
    expect(&outcome, INHERITED, Fail);
    assert_eq!(outcome.tree.unwrap().steps, [TreeStep::Patch]);
    assert_eq!(
        (outcome.closeout, outcome.recovery.unwrap().action),
        (None, RecoveryAction::Repair)
    );
    assert!(!repo.path().join(".git/hostcheck").exists());

    expect(
        &unrecorded.clone().patch("").run().unwrap(),
        "work-done",
        Fail,
    );
    match unrecorded.patch(patch.replace("n * 2", "n + n")).run() {
        Err(Error::Patch { file, .. }) => assert_eq!(file.unwrap(), SOURCE),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_merge_is_held_to_the_base_as_it_is_now() {
    let Some(repo) = package() else { return };
    repo.replace(SOURCE, "n * 2", "n ** 2").commit("Square");
    let merging = closeout(&repo, BOTH).revision("unit").merge();
    assert_ready(&merging.run().unwrap());

    let test = repo
        .checkout(BASE)
        .read("test/double.test.js")
        .replace("(2), 4", "(3), 6");
    let moved_on = repo.write("test/three.test.js", test).commit("Test three");
    assert_eq!(merging.status().unwrap().standing, Standing::Undecided);
    assert_ready(&closeout(&repo, BOTH).revision("unit").run().unwrap());
    let outcome = merging.run().unwrap();
    expect(&outcome, INHERITED, Fail);
    assert_eq!(outcome.merge_base.unwrap().as_str(), moved_on);

    repo.replace(SOURCE, "n * 2", "n + n").commit("Add");
    let store = Store::at(repo.beside("store"));
    let entries = || store.history(&outcome.unit).unwrap().count();
    let before = entries();
    match merging.run() {
        Err(Error::Conflict { files, .. }) => assert_eq!(files, [SOURCE]),
        other => panic!("{other:?}"),
    }
    assert_eq!(entries(), before);
}

#[test]
fn a_merge_that_cannot_be_made_is_not_passed_off_as_the_revision() {
    let Some(repo) = package() else { return };
    repo.git(&["checkout", "--orphan", "apart"]);
    repo.commit("Begin again");
    let outcome = closeout(&repo, &["run_tests"]).merge().run().unwrap();
    expect(&outcome, "run_tests", Inconclusive);
}

#[test]
fn what_the_harness_writes_into_the_worktree_is_no_work() {
    let Some(repo) = package() else { return };
    repo.write("result.sarif", "");
    let closeout = Closeout::new(repo.path(), repo.head())
        .checks(["work-done"])
        .worktree();
    let closeout = closeout
        .store(repo.path().join("src"))
        .leave_out(repo.path().join("result.sarif"));
    for _ in 0..2 {
        expect(&closeout.run().unwrap(), "work-done", Fail);
    }
    repo.append(SOURCE, "// Twice.\n");
    assert_ready(&closeout.run().unwrap());
}
