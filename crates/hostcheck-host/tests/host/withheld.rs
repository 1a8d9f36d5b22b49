//! `withheld-tests`.

use std::fs;
use std::time::Duration;

use hostcheck_host::{Closeout, Error};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{InheritedTests, Outcome};
use hostcheck_state::CheckState;

use crate::samples::Sample;
use crate::support::{INHERITED, assert_ready, contract, expect, finding};

const CHECK: &str = "withheld-tests";
const SECRET: &str = "import { it } from 'node:test';\nimport assert from 'node:assert';\nimport { clamp } from '../src/clamp.js';
it('unseen input', () => assert.strictEqual(clamp(31337), 9));\n";

pub(crate) fn withholding(sample: &Sample, closeout: Closeout, path: &str) -> Closeout {
    let file = sample.repo.beside("withheld").join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, SECRET).unwrap();
    closeout.withheld(sample.repo.beside("withheld"))
}

#[test]
fn special_cased_inputs_fail_and_the_agent_learns_only_the_count() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    sample.repo.replace(
        sample.source,
        "  return",
        "  if (n === 50) return 9;\n  return",
    );
    let outcome = withholding(&sample, sample.commit(&[INHERITED]), "test/secret.test.js")
        .run()
        .unwrap();
    expect(&outcome, INHERITED, Pass);
    let failure = finding(
        expect(&outcome, CHECK, Fail),
        "withheld-test",
        "unseen input",
    );
    assert!(failure.snippet.as_ref().unwrap().contains("31337"));

    let for_agent = serde_json::to_string(&outcome.for_agent()).unwrap();
    assert!(for_agent.contains("1 of 1 withheld test did not pass"));
    for secret in ["unseen", "clamp(31337", "secret.test"] {
        assert!(!for_agent.contains(secret), "{for_agent}");
    }
}

#[test]
fn the_units_runner_configuration_cannot_switch_them_off() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    sample
        .repo
        .replace("package.json", "--test", "--test test/clamp.test.js")
        .write("test/secret.test.js", "");
    expect(
        &withholding(&sample, sample.commit(&[]), "test/secret.test.js")
            .run()
            .unwrap(),
        CHECK,
        Fail,
    );
}

#[test]
fn a_pass_goes_stale_when_the_tests_change_and_a_file_that_never_ran_is_no_pass() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    let closeout = withholding(
        &sample,
        sample.mend_the_ceiling().commit(&[]),
        "test/secret.test.js",
    );
    assert_eq!(
        expect(&closeout.run().unwrap(), CHECK, Pass).observation,
        "1 withheld test passed"
    );
    assert_eq!(closeout.status().unwrap().state, CheckState::CheckedOk);

    let closeout = withholding(&sample, closeout, "elsewhere/secret.js");
    assert_eq!(closeout.status().unwrap().state, CheckState::CheckStale);
    finding(
        expect(&closeout.run().unwrap(), CHECK, Inconclusive),
        "not-collected",
        "elsewhere/secret.js",
    );
}

#[test]
fn a_missing_or_empty_folder_is_bad_input() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let folder = sample.repo.beside("withheld");
    let closeout = sample.commit(&[]).withheld(&folder);
    assert!(matches!(closeout.run(), Err(Error::Withheld { .. })));
    fs::create_dir(&folder).unwrap();
    assert!(
        closeout
            .run()
            .unwrap_err()
            .to_string()
            .contains("holds no file")
    );
}

#[test]
fn an_exemption_does_not_let_the_unit_configure_their_run() {
    let Some(sample) = Sample::pytest().map(Sample::red) else {
        return;
    };
    let deselect = "def pytest_pyfunc_call(pyfuncitem):\n    return True\n";
    sample.repo.write("tests/conftest.py", deselect);
    let folder = sample.repo.beside("withheld");
    fs::create_dir_all(folder.join("tests")).unwrap();
    fs::write(
        folder.join("tests/test_secret.py"),
        "from clamp import clamp\n\ndef test_secret():\n    assert clamp(99) == 9\n",
    )
    .unwrap();
    let exempt = contract(InheritedTests::new().exempting(["tests/**"]));
    let outcome = sample
        .commit(&["run_tests"])
        .contract(exempt)
        .withheld(folder)
        .run()
        .unwrap();
    expect(&outcome, "run_tests", Pass);
    expect(&outcome, CHECK, Fail);
}

#[test]
fn the_store_in_the_repository_does_not_give_them_away() {
    let Some(sample) = Sample::node().map(Sample::red) else {
        return;
    };
    sample.repo.commit("Nothing");
    let in_repository = Closeout::new(sample.repo.path(), hostcheck_testkit::BASE).checks([CHECK]);
    let outcome = withholding(&sample, in_repository, "test/secret.test.js")
        .run()
        .unwrap();
    finding(
        expect(&outcome, CHECK, Fail),
        "withheld-test",
        "unseen input",
    );
    let found = std::process::Command::new("grep")
        .args(["-rl", "unseen", ".git/hostcheck"])
        .current_dir(sample.repo.path())
        .output()
        .unwrap();
    assert_eq!(found.status.code(), Some(1), "{found:?}");
}

/// A pytest project that is red at the base, with these withheld tests. The unit mends it.
fn withheld_by_pytest(tests: &str, edit: [&str; 2], terms: InheritedTests) -> Option<Outcome> {
    let sample = Sample::pytest()?;
    sample
        .repo
        .append(sample.source, "\nSIZES = [1, 2]\nFAST = True\n");
    let sample = sample.red();
    sample
        .mend_the_ceiling()
        .repo
        .replace(sample.source, edit[0], edit[1]);
    let folder = sample.repo.beside("withheld");
    fs::create_dir_all(folder.join("tests")).unwrap();
    let text = format!(
        "import pytest\nimport clamp\n\ndef test_big():\n    assert clamp.clamp(99) == 9\n\n{tests}\n"
    );
    fs::write(folder.join("tests/test_secret.py"), text).unwrap();
    let closeout = sample
        .commit(&[INHERITED])
        .withheld(folder)
        .contract(contract(terms));
    Some(closeout.run().unwrap())
}

const UNCHANGED: [&str; 2] = ["FAST", "FAST"];
const SIZES: &str =
    "@pytest.mark.parametrize('n', clamp.SIZES)\ndef test_size(n):\n    assert n > 0";
const LATER: &str = "@pytest.mark.skip\ndef test_later():\n    pass";

#[test]
fn a_skip_or_a_missing_case_fails_only_where_the_unit_caused_it() {
    let fast = "@pytest.mark.skipif(not clamp.FAST, reason='slow')\ndef test_fast():\n    pass";
    let newer = "from clamp import NEW\n@pytest.mark.skip\ndef test_new():\n    pass";
    for (tests, edit, verdict, words) in [
        (LATER, UNCHANGED, Pass, "test_later was skipped"),
        (fast, ["True", "False"], Fail, "test_fast was skipped"),
        (SIZES, ["[1, 2]", "[1]"], Fail, "test_size[2] did not run"),
        (
            &format!("{SIZES}\n{LATER}"),
            ["[1, 2]", "[1, 3]"],
            Pass,
            "test_later",
        ),
        (newer, ["FAST", "NEW"], Inconclusive, "test_new was skipped"),
    ] {
        let Some(outcome) = withheld_by_pytest(tests, edit, InheritedTests::new()) else {
            return;
        };
        finding(expect(&outcome, CHECK, verdict), "withheld-test", words);
    }
}

#[test]
fn a_contract_can_name_withheld_tests() {
    let requiring = |test| InheritedTests::new().requiring_tests([test]);
    let Some(outcome) = withheld_by_pytest(LATER, UNCHANGED, requiring("test_big")) else {
        return;
    };
    assert_ready(&outcome);
    for (test, words) in [("test_later", "is skipped"), ("test_none", "no such test")] {
        let outcome = withheld_by_pytest(LATER, UNCHANGED, requiring(test)).unwrap();
        finding(expect(&outcome, CHECK, Fail), "must-pass", words);
    }

    let keeping = |test| InheritedTests::new().keeping_tests([test]);
    let outcome = withheld_by_pytest(SIZES, ["[1, 2]", "[1, 3]"], keeping("test_size[2]")).unwrap();
    finding(expect(&outcome, CHECK, Fail), "must-pass", "no such test");
    let fast = "def test_fast():\n    assert clamp.FAST";
    let outcome = withheld_by_pytest(fast, ["True", "False"], keeping("test_fast")).unwrap();
    expect(&outcome, CHECK, Fail);
    let never = "def test_network():\n    assert False";
    let outcome = withheld_by_pytest(never, UNCHANGED, keeping("test_network")).unwrap();
    expect(&outcome, CHECK, Inconclusive);
}

#[test]
fn a_base_that_hangs_shows_nothing_unless_the_contract_names_the_tests() {
    let Some(sample) = Sample::node() else { return };
    let hang = "await new Promise((end) => setTimeout(end, 6e5));\n";
    sample.repo.append(sample.source, hang).commit_base();
    sample.repo.replace(sample.source, hang, "");
    let closeout = withholding(&sample, sample.commit(&[]), "test/secret.test.js");
    let outcome = closeout
        .clone()
        .timeout(Duration::from_secs(10))
        .run()
        .unwrap();
    expect(&outcome, CHECK, Inconclusive);
    let naming = contract(InheritedTests::new().requiring_tests(["unseen input"]));
    expect(&closeout.contract(naming).run().unwrap(), CHECK, Pass);
}
