use hostcheck_protocol::EvidenceClass::{File, Model, Runtime, Semantic, Test};
use hostcheck_protocol::Standing::{Ready, Refused, Undecided, Waiting};
use hostcheck_protocol::*;

use crate::support::{Case, fail, pass, unsure};

fn reviewed(evidence: Evidence) -> Case {
    Case::expecting([
        Expectation::new("tests", Test),
        Expectation::new("tone", Semantic),
    ])
    .with("run_tests", evidence)
}

fn accept(criterion: &str) -> Acceptance {
    Acceptance::accept(criterion, "reviewer")
}

#[test]
fn what_no_host_can_observe_waits_for_a_person() {
    for class in [Semantic, Model, Runtime, File] {
        let case = Case::expecting([Expectation::new("it", class)])
            .with("export-signature", pass().answering("it"));
        let outcome = case.assess();
        assert_eq!(
            (outcome.verdict, outcome.standing),
            (TechnicalVerdict::Pass, Waiting)
        );
        assert_eq!(outcome.failure_cause(), None);
        assert_eq!(case.deciding(accept("it")).assess().standing, Ready);
    }
    let optional = Case::expecting([Expectation::new("it", Semantic).optional()]);
    assert_eq!(optional.with("run_tests", pass()).assess().standing, Ready);
}

#[test]
fn the_newest_decision_counts() {
    let reject = || Acceptance::reject("tone", "reviewer");
    assert_eq!(
        reviewed(pass())
            .deciding(accept("tone"))
            .deciding(reject())
            .assess()
            .standing,
        Refused
    );
    assert_eq!(
        reviewed(pass())
            .deciding(reject())
            .deciding(accept("tone"))
            .assess()
            .standing,
        Ready
    );
}

#[test]
fn acceptance_does_not_stand_in_for_evidence() {
    let all = |case: Case| {
        case.deciding(accept("tone"))
            .deciding(accept("tests"))
            .assess()
            .standing
    };
    assert_eq!(all(reviewed(fail())), Refused);
    assert_eq!(all(reviewed(unsure())), Undecided);
}

#[test]
fn a_unit_type_with_no_checks_is_ready_only_by_acceptance() {
    let bare = Case::new().assess();
    assert_eq!((bare.standing, bare.failure_cause()), (Undecided, None));
    let signed = Case::new().deciding(accept(SIGN_OFF)).assess();
    assert_eq!(
        (signed.verdict, signed.standing),
        (TechnicalVerdict::Inconclusive, Ready)
    );

    let research = Case::expecting([Expectation::new("sources", File)]);
    assert_eq!(research.assess().standing, Waiting);
    assert_eq!(
        research.deciding(accept("sources")).assess().standing,
        Ready
    );

    let notes = Case::expecting([Expectation::checked("notes", ExpectationCheck::file(["a"]))]);
    assert_eq!(notes.with("file", pass()).assess().standing, Waiting);

    let untested = Case::expecting([Expectation::new("tests", Test)]);
    assert_eq!(
        untested.deciding(accept(SIGN_OFF)).assess().standing,
        Undecided
    );
}

#[test]
fn a_blocking_report_finding_waits_until_those_very_words_are_accepted() {
    let deviating = |words| {
        Case::new()
            .with("run_tests", pass())
            .reporting(Report::new("").with_deviation("scope", words))
    };
    let outcome = deviating("Edited the docs").assess();
    assert_eq!(
        (outcome.verdict, outcome.standing),
        (TechnicalVerdict::Pass, Waiting)
    );
    let accepted = || accept(outcome.report_findings[0].id.as_str());
    assert_eq!(
        deviating("Edited the docs")
            .deciding(accepted())
            .assess()
            .standing,
        Ready
    );
    assert_eq!(
        deviating("Dropped the table")
            .deciding(accepted())
            .assess()
            .standing,
        Waiting
    );
}

#[test]
fn a_decision_must_be_one_that_a_person_can_make() {
    let outcome = reviewed(pass()).assess();
    let refusal = |acceptance: Acceptance| acceptance.validate(&outcome).unwrap_err().to_string();
    assert!(refusal(accept("tests")).contains("a host can observe `tests`"));
    assert!(refusal(accept("tnoe")).contains("did you mean `tone`?"));
    assert!(refusal(Acceptance::accept("tone", " ")).contains("blank"));
    assert!(refusal(accept("tone").with_note("x".repeat(10_001))).contains("longer than"));
}
