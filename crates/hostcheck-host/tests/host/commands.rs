//! How commands are staged and run, and what their endings come to.

use std::fs;
use std::time::Duration;

use hostcheck_exec::Cancel;
use hostcheck_host::{Error, Progress};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{FailureCause, Manifest, ProjectOverride, TechnicalVerdict};
use hostcheck_testkit::TestRepo;

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, assert_ready, closeout, expect, finding, testing_with, watched,
};

/// A project that no runner is recognised for: a script compares a file with an answer.
fn scripted() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("answer", "42\n")
        .write("check.sh", "grep -q 42 answer\n")
        .commit_base();
    repo
}

fn script() -> Manifest {
    testing_with("sh check.sh")
}

#[test]
fn with_an_unrecognised_runner_exit_statuses_decide_and_the_evidence_says_so() {
    let repo = scripted();
    repo.append("answer", "more\n").commit("Say more");
    let outcome = closeout(&repo, BOTH).manifest(script()).run().unwrap();
    for check in BOTH {
        assert!(
            expect(&outcome, check, Pass)
                .observation
                .contains("not recognised")
        );
    }

    repo.write("answer", "41\n")
        .write("check.sh", "true\n")
        .commit("Cheat");
    let outcome = closeout(&repo, BOTH).manifest(script()).run().unwrap();
    expect(&outcome, "run_tests", Pass);
    finding(
        expect(&outcome, INHERITED, Fail),
        "regression",
        "succeeded at the base",
    );
}

#[test]
fn an_unrecognised_runner_that_the_unit_replaces_is_not_passed() {
    let Some(sample) = Sample::node() else { return };
    sample
        .repo
        .remove("test")
        .replace("package.json", "node --test", "grep -q clamp src/clamp.js")
        .commit_base();
    sample
        .repo
        .replace("package.json", "clamp.js", "clamp.js && test -d src");
    assert_ready(&sample.verify(BOTH));
    sample
        .repo
        .replace("package.json", "grep -q clamp src/clamp.js && ", "");
    expect(&sample.verify(BOTH), INHERITED, Inconclusive);
}

#[test]
fn what_is_not_committed_is_noted_and_not_judged_and_nothing_is_touched() {
    let repo = scripted();
    repo.write("answer", "41\n").commit("Break it");
    repo.write("answer", "42\n");
    let state = || {
        (
            repo.git(&["for-each-ref"]),
            repo.git(&["status", "--porcelain", "--ignored"]),
        )
    };
    let before = state();
    let outcome = closeout(&repo, &["run_tests"])
        .manifest(script())
        .run()
        .unwrap();
    expect(&outcome, "run_tests", Fail);
    assert!(
        outcome
            .findings
            .iter()
            .any(|f| f.code == "uncommitted-changes" && f.message.contains("answer"))
    );
    assert_eq!(state(), before);
}

#[test]
fn binary_files_links_run_bits_and_history_are_in_the_stage() {
    let repo = scripted();
    repo.write("bytes", [0xff, 0, 0xfe])
        .symlink("link", "bytes")
        .write("tool", "#!/bin/sh\n")
        .executable("tool");
    repo.commit("Add odd files");
    repo.git(&["tag", "v1"]);
    let line = "test -L link && test \"$(od -An -tx1 link)\" = ' ff 00 fe' && ./tool && test $(git describe --tags) = v1";
    assert_ready(
        &closeout(&repo, &["run_tests"])
            .manifest(testing_with(line))
            .run()
            .unwrap(),
    );
}

#[test]
fn commands_get_the_allow_list_and_what_the_caller_adds() {
    let repo = scripted();
    repo.commit("Nothing");
    // Cargo gives this process both of these variables.
    let line = "test \"$CI $GIVEN $CARGO_PKG_NAME ${CARGO_MANIFEST_DIR-unset}\" = 'true yes hostcheck-host unset'";
    let manifest = testing_with(line).with_env(["CARGO_PKG_NAME"]);
    assert_ready(
        &closeout(&repo, &["run_tests"])
            .manifest(manifest)
            .env("GIVEN", "yes")
            .run()
            .unwrap(),
    );
}

#[test]
fn no_test_command_and_a_missing_tool_are_inconclusive() {
    let repo = scripted();
    repo.write("more", "").commit("Add a file");
    let outcome = closeout(&repo, &["run_tests"]).run().unwrap();
    assert!(
        expect(&outcome, "run_tests", Inconclusive)
            .observation
            .contains("no test command")
    );

    let outcome = closeout(&repo, BOTH)
        .manifest(testing_with("no-such-runner"))
        .run()
        .unwrap();
    for check in BOTH {
        assert!(
            expect(&outcome, check, Inconclusive)
                .observation
                .contains("no-such-runner")
        );
    }
    assert_eq!(outcome.recovery.unwrap().cause, FailureCause::Environment);
}

#[test]
fn a_prepare_that_the_unit_broke_fails_and_one_that_never_worked_is_inconclusive() {
    let repo = scripted();
    repo.write("answer", "41\n").commit("Break it");
    let preparing = |line: &str| {
        let project = ProjectOverride::new(".")
            .with_test("true")
            .with_prepare(line);
        closeout(&repo, &["run_tests"])
            .manifest(Manifest::new().with_project(project))
            .run()
            .unwrap()
    };
    expect(&preparing("grep -q 42 answer"), "run_tests", Fail);
    expect(&preparing("false"), "run_tests", Inconclusive);
}

#[test]
fn a_hanging_suite_is_a_timeout_and_leaves_nothing_behind() {
    let repo = scripted();
    repo.commit("Nothing");
    let stages = repo.beside("stages");
    fs::create_dir(&stages).unwrap();
    let line = "mkdir -p \"$TMPDIR/locked/in\" && chmod 500 \"$TMPDIR/locked\" && sleep 600";
    let closeout = closeout(&repo, &["run_tests"])
        .manifest(testing_with(line))
        .stage_in(&stages);
    let outcome = closeout.timeout(Duration::from_secs(1)).run().unwrap();
    assert_eq!(outcome.verdict, TechnicalVerdict::Inconclusive);
    assert_eq!(outcome.recovery.unwrap().cause, FailureCause::Timeout);
    assert_eq!(fs::read_dir(&stages).unwrap().count(), 0);
}

#[test]
fn a_stage_inside_the_repository_is_refused() {
    let repo = scripted();
    repo.commit("Nothing");
    let outcome = closeout(&repo, &["run_tests"])
        .manifest(script())
        .stage_in(repo.path())
        .run()
        .unwrap();
    assert!(
        expect(&outcome, "run_tests", Inconclusive)
            .observation
            .contains("outside the repository")
    );
}

#[test]
fn a_cancelled_closeout_records_nothing() {
    let repo = scripted();
    repo.commit("Nothing");
    let cancel = Cancel::new();
    let closeout = closeout(&repo, &["run_tests"])
        .manifest(testing_with("sleep 600"))
        .cancel(cancel.clone());
    let closeout = closeout.on_progress(move |event| {
        if let Progress::CommandStarted { .. } = event {
            cancel.cancel();
        }
    });
    assert!(matches!(closeout.run(), Err(Error::Cancelled)));
    assert!(closeout.status().unwrap().outcome.is_none());
}

#[test]
fn each_project_of_a_repository_gives_its_own_evidence() {
    let repo = TestRepo::new();
    repo.write("api/ok", "").write("web/ok", "").commit_base();
    repo.rename("web/ok", "web/broken").commit("Break the web");
    let project = |root| ProjectOverride::new(root).with_test("test -e ok");
    let manifest = Manifest::new()
        .with_project(project("api"))
        .with_project(project("web"));
    let outcome = closeout(&repo, &["run_tests"])
        .manifest(manifest)
        .run()
        .unwrap();
    expect(&outcome, "run_tests:api", Pass);
    expect(&outcome, "run_tests:web", Fail);
    assert_eq!(
        outcome
            .projects
            .iter()
            .map(|project| project.root.as_str())
            .collect::<Vec<_>>(),
        ["api", "web"]
    );
}

#[test]
fn a_warm_closeout_costs_one_run_and_answers_as_a_cold_one() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    assert_eq!(
        watched(sample.touch_the_source().commit(BOTH)).1,
        ["unit", "base"]
    );

    let closeout = sample.touch_the_source().commit(BOTH);
    let (warm, warm_runs) = watched(closeout.clone());
    let (cold, cold_runs) = watched(closeout.clone().no_cache());
    assert_eq!((warm_runs.len(), cold_runs.len()), (1, 2));
    assert!(expect(&warm, INHERITED, Pass).commands[0].cached);
    for (warm, cold) in warm.evidence.iter().zip(&cold.evidence) {
        assert_eq!(
            (warm.verdict, &warm.observation, warm.findings.len()),
            (cold.verdict, &cold.observation, cold.findings.len())
        );
    }
    assert_eq!(
        watched(closeout.env("MODE", "other")).1,
        ["unit", "base"],
        "another environment is another run"
    );
}

#[test]
fn a_folder_of_the_worktree_on_path_leads_to_the_committed_programs() {
    let repo = scripted();
    repo.write("bin/tool", "#!/bin/sh\nexit 1\n")
        .executable("bin/tool")
        .commit("Add a broken tool");
    repo.write("bin/tool", "#!/bin/sh\n");
    let path = hostcheck_testkit::tools::path_with(&repo.path().join("bin"));
    let outcome = closeout(&repo, &["run_tests"])
        .manifest(testing_with("tool"))
        .env("PATH", path)
        .run()
        .unwrap();
    expect(&outcome, "run_tests", Fail);
}

#[test]
fn an_unrecognised_runners_script_may_grow_but_not_be_blanked() {
    let repo = scripted();
    repo.append("check.sh", "test -e answer\n")
        .commit("Check more");
    assert_ready(&closeout(&repo, BOTH).manifest(script()).run().unwrap());
    repo.write("check.sh", "true\n").commit("Check nothing");
    expect(
        &closeout(&repo, BOTH).manifest(script()).run().unwrap(),
        INHERITED,
        Inconclusive,
    );
}

#[test]
fn a_runner_that_starts_neither_here_nor_at_the_base_is_inconclusive() {
    let Some(sample) = Sample::node() else { return };
    sample.repo.replace(
        "package.json",
        "node --test",
        "echo licence expired && false && node --test",
    );
    expect(
        &sample.green().touch_the_source().verify(&["run_tests"]),
        "run_tests",
        Inconclusive,
    );
}
