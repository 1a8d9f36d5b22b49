//! Which commands a closeout spares itself, and that its answer is the same without them.

use std::fs;

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{Manifest, Outcome, ProjectOverride, Standing};
use hostcheck_testkit::{BASE, TestRepo};

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, approve, assert_ready, closeout, expect, finding, testing_with, watched,
    write_package,
};

/// The label of each command of a check, with how many tests it reported.
fn counts(outcome: &Outcome, check: &str) -> Vec<(String, u64)> {
    let evidence = outcome.evidence.iter().filter(|it| it.check == check);
    let commands = evidence.flat_map(|it| &it.commands);
    let count = |it: &hostcheck_protocol::CommandRun| {
        let tests = it.tests.as_ref().map_or(0, |it| it.passed + it.failed);
        (it.label.clone(), tests)
    };
    commands.map(count).collect()
}

fn confirms_a_failure_by_its_own_tests(sample: Option<Sample>) {
    let Some(sample) = sample else { return };
    let twin = sample.repo.read(sample.tests);
    let twin = twin.replace("ceiling", "other").replace("floor", "another");
    let twin = twin.replace("lamp(50)", "lamp(7)").replace("9)", "7)");
    let name = sample
        .tests
        .replace("clamp", "twin")
        .replace("bounds", "twin");
    sample.repo.write(name, twin);
    let sample = sample.green();
    assert_ready(&sample.touch_the_source().verify(BOTH));

    let (outcome, runs) = watched(sample.break_the_ceiling().commit(BOTH));
    assert_eq!(runs, ["unit", "unit", "base"]);
    finding(expect(&outcome, INHERITED, Fail), "regression", "ceiling");
    let counts = counts(&outcome, "run_tests");
    let labels: Vec<&str> = counts.iter().map(|(label, _)| &**label).collect();
    let [unit, base] = ["unit", "base"].map(|run| format!("{run}, failing tests only"));
    assert_eq!(labels, ["unit", &unit, "base", &base]);
    assert!(
        matches!(counts[..], [(_, 4), (_, 1 | 2), (_, 4), (_, 1 | 2)]),
        "{counts:?}"
    );
}

macro_rules! on_each {
    ($($runner:ident),*) => {
        mod a_failure_is_confirmed_by_its_own_tests {$(
            #[test]
            fn $runner() {
                super::confirms_a_failure_by_its_own_tests(super::Sample::$runner());
            }
        )*}
    };
}

on_each!(node, jest, vitest, mocha, pytest, unittest, cargo, go);

const UNITTEST: &str = "import os, unittest, state\nclass T(unittest.TestCase):\n";

#[test]
fn a_test_that_fails_only_after_another_is_no_flake() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let first = format!("{UNITTEST}    def test_add(self): self.assertEqual(state.add(), 1)\n");
    let second = format!("{UNITTEST}    def test_new(self): self.assertEqual(state.cart, [])\n");
    sample.repo.write_all(&[
        ("state.py", "cart = []\ndef add(): return 1\n"),
        ("test_a.py", &first),
        ("test_b.py", &second),
    ]);
    let sample = sample.green();
    let leaks = "return cart.append(0) or 1";
    sample.repo.replace("state.py", "return 1", leaks);
    let outcome = sample.verify(&["run_tests"]);
    let evidence = expect(&outcome, "run_tests", Fail);
    let alone = evidence
        .commands
        .iter()
        .find(|it| it.label.contains("only"));
    assert_eq!(alone.unwrap().exit, Some(0), "{evidence:#?}");
}

#[test]
fn a_flake_is_not_confirmed_by_a_test_that_cannot_run_alone() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let once = sample.repo.beside("fail-once");
    let state = format!(
        "import os\ncart = []\ndef add(): os.remove('{once}') if os.path.exists('{once}') else cart.append(1)\n"
    );
    let first = format!("{UNITTEST}    def test_add(self): state.add()\n");
    let second = format!("{UNITTEST}    def test_has(self): self.assertTrue(state.cart)\n");
    sample.repo.write_all(&[
        ("state.py", &state),
        ("test_a.py", &first),
        ("test_b.py", &second),
    ]);
    let sample = sample.green();
    fs::write(once, "").unwrap();
    let outcome = sample.touch_the_source().verify(&["run_tests"]);
    finding(expect(&outcome, "run_tests", Pass), "flaky", "test_has");
}

#[test]
fn a_project_finds_what_an_earlier_one_built() {
    let repo = TestRepo::new();
    let manifest = "[package]\nname = \"tool\"\nversion = \"1.0.0\"\nedition = \"2021\"\n";
    repo.write_all(&[
        ("core/Cargo.toml", manifest),
        ("core/src/main.rs", "fn main() {}\n"),
        ("core/tests/it.rs", "#[test]\nfn it() {}\n"),
        ("web/page", ""),
    ])
    .commit_base();
    let core = ProjectOverride::new("core").with_check("build", "cargo build");
    let uses = "../core/target/debug/tool";
    let web = ProjectOverride::new("web").with_test(uses);
    let manifest = Manifest::new()
        .with_project(core)
        .with_project(web.with_check("build", uses));
    for jobs in [1, 2] {
        repo.append("web/page", "\n").commit("Change");
        let closeout = closeout(&repo, &["run_checks", "run_tests"]).manifest(manifest.clone());
        let outcome = closeout.jobs(jobs).run().unwrap();
        assert_ready(&outcome);
        let mut commands = outcome.evidence.iter().flat_map(|it| &it.commands);
        assert!(commands.all(|it| it.exit == Some(0)), "{outcome:#?}");
    }
}

#[test]
fn a_cached_base_does_not_outlast_a_fault_of_the_machine() {
    let Some(sample) = Sample::unittest() else {
        return;
    };
    let down = sample.repo.beside("database-is-down");
    let test =
        format!("{UNITTEST}    def test_db(self): self.assertFalse(os.path.exists('{down}'))\n");
    sample
        .repo
        .write_all(&[("state.py", ""), ("test_db.py", &test)]);
    let sample = sample.green();
    assert_ready(&sample.touch_the_source().verify(BOTH));
    fs::write(down, "").unwrap();
    let outcome = sample.touch_the_source().verify(BOTH);
    finding(expect(&outcome, "run_tests", Fail), "test-failed", "base");
    expect(&outcome, INHERITED, Pass);
}

fn runs_a_green_tree_once_in_any_role(sample: Option<Sample>) {
    let Some(sample) = sample.map(Sample::green) else {
        return;
    };
    let (outcome, runs) = watched(sample.touch_the_source().commit(BOTH));
    assert_ready(&outcome);
    assert_eq!(runs.len(), 2);

    sample.repo.git(&["commit", "--amend", "-m", "Reworded"]);
    let (outcome, runs) = watched(sample.commit(BOTH));
    assert_ready(&outcome);
    assert!(runs.is_empty(), "{runs:?}");
    assert!(expect(&outcome, "run_tests", Pass).commands[0].cached);

    sample.repo.git(&["branch", "--force", BASE]);
    assert_eq!(watched(sample.touch_the_source().commit(BOTH)).1, ["unit"]);
    let other_variables = sample.commit(&["run_tests"]).env("LOCALE", "tr");
    assert_eq!(watched(other_variables).1, ["unit"]);
}

#[test]
fn a_green_tree_runs_once_whatever_its_role() {
    for sample in [
        Sample::node(),
        Sample::pytest(),
        Sample::cargo(),
        Sample::go(),
    ] {
        runs_a_green_tree_once_in_any_role(sample);
    }
}

#[test]
fn green_checks_run_once_and_red_ones_every_time() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let lint = r#""lint": "! grep -r debugger src", "test""#;
    repo.replace("package.json", r#""test""#, lint)
        .commit_base();
    let runs = || watched(closeout(repo, &["run_checks"])).1.len();
    repo.append("src/double.js", "\n").commit("Change");
    assert_eq!([runs(), runs()], [1, 0]);
    repo.append("src/double.js", "debugger;\n").commit("Debug");
    assert_eq!([runs(), runs()], [3, 3]);
}

#[test]
fn a_build_that_the_tests_import_is_not_repeated_as_a_check() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let log = repo.beside("builds");
    let build = format!(r#""build": "echo >>{log} && test ! -e broken && cp -R src dist", "test""#);
    repo.replace("package.json", r#""test""#, &build)
        .replace("test/double.test.js", "../src", "../dist")
        .write(".gitignore", "dist\n")
        .commit_base();
    for checks in [&["run_checks"][..], &["run_checks", "run_tests"]] {
        repo.append("src/double.js", "\n").commit("Change");
        fs::write(&log, "").unwrap();
        expect(
            &closeout(repo, checks).run().unwrap(),
            "run_checks:build",
            Pass,
        );
        assert_eq!(fs::read(&log).unwrap().len(), 1);
    }
    repo.write("broken", "").commit("Break the build");
    let outcome = closeout(repo, &["run_checks", "run_tests"]).run().unwrap();
    expect(&outcome, "run_checks:build", Fail);
}

#[test]
fn withheld_tests_leave_nothing_in_the_cache() {
    let Some(sample) = Sample::cargo().map(Sample::green) else {
        return;
    };
    let test = "#[test]\nfn unseen_bound() { assert_eq!(clamp::clamp(10), 9); }\n";
    sample.repo.write("../withheld/tests/unseen.rs", test);
    let closeout = sample.touch_the_source().commit(BOTH);
    let withheld = sample.repo.beside("withheld");
    assert_ready(&closeout.withheld(withheld).run().unwrap());
    let search = |word: &str| {
        let mut grep = std::process::Command::new("grep");
        let cache = sample.repo.beside("store/cache");
        grep.args(["-rq", word, cache.as_str()]).status().unwrap()
    };
    assert!(search("ceiling").success() && !search("unseen").success());
}

#[test]
fn failing_fast_starts_no_command_for_a_failure_that_needs_none() {
    let Some(sample) = Sample::unittest().map(Sample::green) else {
        return;
    };
    let checks = ["run_tests", INHERITED, "work-done"];
    let fast = || watched(sample.commit(&checks).fail_fast());

    let stub = "def later():\n    raise NotImplementedError('not implemented')\n";
    sample.repo.append(sample.source, stub);
    let (outcome, runs) = fast();
    assert_eq!((outcome.standing, runs.len()), (Standing::Refused, 0));
    expect(&outcome, "work-done", Fail);
    expect(&outcome, "run_tests", Inconclusive);
    assert!(outcome.review.is_empty());

    sample.start_over().touch_the_source();
    let skip = "@unittest.skip('later')\n    def test_ceiling";
    sample.repo.replace(sample.tests, "def test_ceiling", skip);
    let (outcome, runs) = fast();
    finding(expect(&outcome, INHERITED, Fail), "shrank", "ceiling");
    assert!(runs.is_empty());

    approve(&sample.repo, &sample.verify(&checks));
    assert_ready(&fast().0);

    sample.start_over().break_the_ceiling();
    let outcome = fast().0;
    expect(&outcome, "run_tests", Fail);
    expect(&outcome, INHERITED, Inconclusive);
}

/// A shell line that ends only once another has reached the same point.
fn meeting(repo: &TestRepo, own: &str, other: &str) -> String {
    let [own, other] = [own, other].map(|name| repo.beside(name));
    format!("touch '{own}'; until test -e '{other}'; do sleep 0.05; done")
}

#[test]
fn jobs_run_projects_and_checks_side_by_side() {
    let repo = TestRepo::new();
    repo.write_all(&[("one/file", ""), ("two/file", "")])
        .commit_base();
    repo.write("one/file", "changed").commit("Change");
    let one = ProjectOverride::new("one")
        .with_test(meeting(&repo, "a", "b"))
        .with_check("lint", meeting(&repo, "c", "d"))
        .with_check("types", meeting(&repo, "d", "c"));
    let two = ProjectOverride::new("two")
        .with_test(meeting(&repo, "b", "a"))
        .with_check("a-build", "touch built")
        .with_check("b-size", "test -e built");
    let closeout = closeout(&repo, &["run_checks", "run_tests"])
        .manifest(Manifest::new().with_project(one).with_project(two))
        .timeout(std::time::Duration::from_secs(60));
    let outcome = closeout.jobs(2).run().unwrap();
    assert_ready(&outcome);
    let names: Vec<&str> = outcome.evidence.iter().map(|it| &*it.check).collect();
    assert!(names.len() == 6 && names.is_sorted(), "{names:?}");
}

#[test]
fn source_that_hangs_costs_one_deadline() {
    let repo = TestRepo::new();
    repo.write_all(&[("run.sh", ""), ("tests/case", "1")])
        .commit_base();
    repo.write_all(&[("src/hang", ""), ("tests/case", "2")])
        .commit("Hang");
    let closeout = closeout(&repo, BOTH)
        .manifest(testing_with("! test -e src/hang || sleep 600"))
        .timeout(std::time::Duration::from_secs(3));
    let (outcome, runs) = watched(closeout);
    assert_eq!(runs, ["unit", "base"]);
    assert_eq!(outcome.standing, Standing::Undecided);
}

#[test]
fn an_abandoned_stage_is_removed_and_a_live_one_is_not() {
    let repo = TestRepo::new();
    repo.write("file", "").commit_base();
    repo.write("file", "changed").commit("Change");
    let stages = repo.beside("stages");
    fs::create_dir_all(stages.join("hostcheck-notes")).unwrap();
    let running = |line: &str| {
        let closeout = closeout(&repo, &["run_tests"]).stage_in(&stages);
        closeout.manifest(testing_with(line)).run().unwrap()
    };
    // A copy of a stage is as its process would leave it: whole, and with nobody's lock on it.
    assert_ready(&running(&format!("cp -R .. '{stages}/hostcheck-left'")));
    assert!(stages.join("hostcheck-left/project/file").exists());

    std::thread::scope(|scope| {
        let waits = format!("{}; test -e file", meeting(&repo, "began", "done"));
        let live = scope.spawn(move || running(&waits));
        while !repo.beside("began").exists() && !live.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        running("true");
        fs::write(repo.beside("done"), "").unwrap();
        let outcome = live.join().unwrap();
        assert_eq!(expect(&outcome, "run_tests", Pass).commands.len(), 1);
    });
    let left = stages.read_dir().unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(Vec::from_iter(left), ["hostcheck-notes"]);
}
