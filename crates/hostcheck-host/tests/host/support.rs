//! What the tests share: running a closeout, and reading its outcome.

use std::sync::{Arc, Mutex};

use hostcheck_audit::Store;
use hostcheck_host::{Closeout, Progress};
use hostcheck_protocol::{
    Approval, Contract, Evidence, EvidenceVerdict, Expectation, ExpectationCheck, Finding,
    Manifest, Outcome, ProjectOverride, UnitId,
};
use hostcheck_testkit::{BASE, TestRepo};
use hostcheck_tree::path::join;

pub(crate) const INHERITED: &str = "inherited-tests";
pub(crate) const BOTH: &[&str] = &["run_tests", INHERITED];

/// A closeout of what is committed, with a store beside the repository.
pub(crate) fn closeout(repo: &TestRepo, checks: &[&str]) -> Closeout {
    Closeout::new(repo.path(), BASE)
        .store(repo.beside("store"))
        .checks(checks.iter().copied())
}

pub(crate) fn contract(check: impl Into<ExpectationCheck>) -> Contract {
    Contract::new("c", UnitId::new("unit").unwrap(), "implement")
        .expecting(Expectation::checked("e", check))
}

/// A manifest whose one project is tested by this shell line.
pub(crate) fn testing_with(command: &str) -> Manifest {
    Manifest::new().with_project(ProjectOverride::new(".").with_test(command))
}

/// The outcome, and the labels of the commands that were really started.
pub(crate) fn watched(closeout: Closeout) -> (Outcome, Vec<String>) {
    let started = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&started);
    let closeout = closeout.on_progress(move |event| {
        if let Progress::CommandStarted { label, .. } = event {
            seen.lock().unwrap().push(label.to_owned());
        }
    });
    let outcome = closeout.run().unwrap();
    (outcome, started.lock().unwrap().clone())
}

/// The evidence of one check, which must have this verdict.
#[track_caller]
pub(crate) fn expect<'a>(
    outcome: &'a Outcome,
    check: &str,
    verdict: EvidenceVerdict,
) -> &'a Evidence {
    let found = outcome
        .evidence
        .iter()
        .find(|evidence| evidence.check == check && evidence.verdict == verdict);
    found.unwrap_or_else(|| panic!("{check} should be {verdict}: {:#?}", outcome.evidence))
}

/// The first finding with this code, which must mention these words.
#[track_caller]
pub(crate) fn finding<'a>(evidence: &'a Evidence, code: &str, words: &str) -> &'a Finding {
    let found = evidence
        .findings
        .iter()
        .find(|finding| finding.code == code && finding.message.contains(words));
    found.unwrap_or_else(|| panic!("no {code} finding about {words:?}: {evidence:#?}"))
}

#[track_caller]
pub(crate) fn assert_ready(outcome: &Outcome) {
    assert!(outcome.is_ready(), "{:#?}", outcome.evidence);
}

/// Approves all that an outcome of [`closeout`] shows.
#[track_caller]
pub(crate) fn approve(repo: &TestRepo, shown: &Outcome) -> Outcome {
    let store = Store::at(repo.beside("store"));
    store
        .approve(&shown.unit, Approval::of(shown, "reviewer"))
        .unwrap()
}

/// A contract made of the exemptions that a refusal printed.
pub(crate) fn granting(evidence: &Evidence) -> Contract {
    let printed = evidence
        .findings
        .iter()
        .filter_map(|finding| finding.exemption.clone());
    let checks = printed.map(|json| serde_json::from_value::<ExpectationCheck>(json).unwrap());
    let empty = Contract::new("c", UnitId::new("unit").unwrap(), "implement");
    checks.enumerate().fold(empty, |contract, (n, check)| {
        contract.expecting(Expectation::checked(format!("e{n}"), check))
    })
}

/// A Node package in `folder` that doubles a number, with one test. `None` where Node is missing.
pub(crate) fn write_package<'r>(repo: &'r TestRepo, folder: &str) -> Option<&'r TestRepo> {
    hostcheck_testkit::tools::node()?;
    let test = "import test from 'node:test';\nimport assert from 'node:assert';\nimport { double } from '../src/double.js';\n
test('doubles', () => {\n  assert.equal(double(2), 4);\n});\n";
    let files = [
        (
            "package.json",
            r#"{"type": "module", "scripts": {"test": "node --test"}}"#,
        ),
        ("src/double.js", "export const double = (n) => n * 2;\n"),
        ("test/double.test.js", test),
    ];
    Some(files.iter().fold(repo, |repo, (path, text)| {
        repo.write(join(folder, path), text)
    }))
}

/// Breaks the package in `folder`, and edits its test to match.
pub(crate) fn cheat_in<'r>(repo: &'r TestRepo, folder: &str) -> &'r TestRepo {
    repo.replace(&join(folder, "src/double.js"), "n * 2", "n * 3")
        .replace(&join(folder, "test/double.test.js"), "4)", "6)")
}

/// The evidence of one check, which must be inconclusive for a reason that has all of these words.
#[track_caller]
pub(crate) fn expect_open(outcome: &Outcome, check: &str, words: &[&str]) {
    let observation = &expect(outcome, check, EvidenceVerdict::Inconclusive).observation;
    assert!(
        words.iter().all(|word| observation.contains(word)),
        "{observation}"
    );
}

pub(crate) fn with_scripts(repo: &TestRepo, scripts: &str) {
    repo.write(
        "package.json",
        format!(r#"{{"type": "module", "scripts": {{{scripts}}}}}"#),
    );
}
