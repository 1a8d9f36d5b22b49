use hostcheck_protocol::EvidenceClass::{Command, Test};
use hostcheck_protocol::TechnicalVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::*;

use crate::support::{Case, fail, pass, skipped, unsure};

fn statuses(outcome: &Outcome) -> Vec<&str> {
    outcome
        .criteria
        .iter()
        .map(|criterion| criterion.status.as_str())
        .collect()
}

#[test]
fn the_worst_evidence_decides_and_skipped_evidence_is_none() {
    let rows = [
        (pass(), pass(), Pass),
        (pass(), skipped(), Pass),
        (pass(), unsure(), Inconclusive),
        (skipped(), skipped(), Inconclusive),
        (unsure(), fail(), Fail),
        (pass(), fail(), Fail),
    ];
    for (tests, lint, verdict) in rows {
        assert_eq!(
            Case::new()
                .with("run_tests", tests)
                .with("run_checks", lint)
                .assess()
                .verdict,
            verdict
        );
    }
}

#[test]
fn a_failed_check_fails_the_unit_though_no_criterion_asks_for_it() {
    let outcome = Case::expecting([Expectation::new("tests", Test)])
        .with("run_tests", pass())
        .with("identity-untouched", fail())
        .assess();
    assert_eq!((outcome.verdict, statuses(&outcome)), (Fail, vec!["met"]));
}

#[test]
fn a_required_criterion_needs_passing_evidence_of_its_class() {
    let case = Case::expecting([Expectation::new("lint", Command)]).with("run_tests", pass());
    assert_eq!(case.assess().verdict, Inconclusive);
    assert_eq!(
        case.clone().with("run_checks", skipped()).assess().verdict,
        Inconclusive
    );
    let met = case.with("run_checks", pass().with_part("lint")).assess();
    assert_eq!(met.verdict, Pass);
    assert_eq!(met.evidence[1].check, "run_checks:lint");
    assert_eq!(met.evidence[1].criteria, ["lint"]);

    let optional = Case::expecting([Expectation::new("lint", Command).optional()]);
    assert_eq!(optional.with("run_tests", pass()).assess().verdict, Pass);
}

#[test]
fn a_criterion_with_a_check_is_met_by_that_check_alone() {
    let case = Case::expecting([Expectation::checked("suite", InheritedTests::new())]);
    let outcome = case
        .clone()
        .with("run_tests", pass().answering("suite"))
        .assess();
    assert_eq!(outcome.verdict, Inconclusive);
    assert_eq!(
        outcome.criteria[0].reason,
        "it needs inherited-tests, which is not among the checks run"
    );
    assert_eq!(case.with("inherited-tests", pass()).assess().verdict, Pass);
}

#[test]
fn evidence_that_names_criteria_answers_only_those() {
    let export = |id| Expectation::checked(id, ExportSignature::new("a.js", id, 1));
    let case = Case::expecting([export("f"), export("g"), export("h")])
        .with("export-signature", pass().answering("f"))
        .with("export-signature", fail().answering("g"));
    assert_eq!(statuses(&case.assess()), ["met", "failed", "inconclusive"]);
}

#[test]
fn a_check_of_ones_own_meets_its_kind_by_name_or_by_answering() {
    let case = Case::expecting([Expectation::checked(
        "small",
        ExpectationCheck::other("bundle", [("kib", 4)]),
    )]);
    assert_eq!(case.clone().with("bundle", pass()).assess().verdict, Pass);
    assert_eq!(
        case.clone()
            .with("budget", pass().answering("small"))
            .assess()
            .verdict,
        Pass
    );
    assert_eq!(case.with("budget", pass()).assess().verdict, Inconclusive);
}

#[test]
fn a_missing_file_fails_the_unit_only_where_it_is_required() {
    let notes = Expectation::checked("notes", ExpectationCheck::file(["NOTES.md"]));
    for (expectation, verdict) in [(notes.clone(), Fail), (notes.optional(), Pass)] {
        let outcome = Case::expecting([expectation])
            .with("run_tests", pass())
            .with("file", fail().answering("notes"))
            .assess();
        assert_eq!(
            (outcome.verdict, statuses(&outcome)),
            (verdict, vec!["failed"])
        );
    }
}

#[test]
fn evidence_about_anything_else_satisfies_nothing() {
    let moves: [fn(&mut Option<Binding>); 4] = [
        |binding| binding.as_mut().unwrap().revision = "0ther".into(),
        |binding| binding.as_mut().unwrap().unit = "u2".parse().unwrap(),
        |binding| binding.as_mut().unwrap().contract.as_mut().unwrap().version = 9,
        |binding| *binding = None,
    ];
    for make_stale in moves {
        let mut case = Case::expecting([Expectation::new("tests", Test)]).with("run_tests", pass());
        make_stale(&mut case.evidence[0].binding);
        let outcome = case.assess();
        assert_eq!(
            (outcome.verdict, statuses(&outcome)),
            (Inconclusive, vec!["inconclusive"])
        );
        assert_eq!(outcome.findings[0].code, "stale-evidence");
    }
}

#[test]
fn a_named_check_that_gave_no_evidence_is_no_pass() {
    let mut case = Case::new().with("run_tests", pass());
    case.checks.push("inherited-tests".to_owned());
    let outcome = case.assess();
    assert_eq!(outcome.verdict, Inconclusive);
    assert!(
        outcome
            .repair_hint()
            .contains("inherited-tests gave no evidence")
    );
}
