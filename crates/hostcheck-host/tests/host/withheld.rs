//! `withheld-tests`.

use std::fs;

use hostcheck_host::{Closeout, Error};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::InheritedTests;
use hostcheck_state::CheckState;

use crate::samples::Sample;
use crate::support::{INHERITED, contract, expect, finding};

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
