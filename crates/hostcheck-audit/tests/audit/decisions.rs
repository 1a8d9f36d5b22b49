use hostcheck_audit::StoreError;
use hostcheck_protocol::Standing::{Ready, Refused, Waiting};
use hostcheck_protocol::*;
use hostcheck_state::CheckState::CheckedOk;

use crate::support::*;

#[test]
fn a_decision_moves_the_standing_and_not_the_verdict() {
    let bench = Bench::new();
    bench.close(&reviewed(), "a1", pass());
    assert_eq!(bench.status("a1"), (CheckedOk, Waiting));
    assert_eq!(bench.accept("tone").standing, Ready);
    assert_eq!(bench.status("a1"), (CheckedOk, Ready));

    let rejected = bench
        .store
        .decide(
            &unit(),
            Acceptance::reject("tone", "editor").with_note("Too curt"),
        )
        .unwrap();
    assert_eq!(
        (rejected.verdict, rejected.standing),
        (TechnicalVerdict::Pass, Refused)
    );
    assert_eq!(bench.status("a1"), (CheckedOk, Refused));
    assert_eq!(bench.store.replay(&unit()).unwrap(), Some(rejected));
    assert_eq!(
        bench.store.ledger().history("feature/x").unwrap().count(),
        1
    );
}

#[test]
fn a_decision_holds_for_its_commit_and_contract_version_alone() {
    let bench = Bench::new();
    bench.close(&reviewed(), "a1", pass());
    bench.accept("tone");
    assert_eq!(bench.close(&reviewed(), "b2", pass()).standing, Waiting);
    assert_eq!(
        bench
            .close(&reviewed().with_version(2), "a1", pass())
            .standing,
        Waiting
    );
    assert_eq!(bench.close(&reviewed(), "a1", pass()).standing, Ready);
    assert_eq!(bench.status("a1"), (CheckedOk, Ready));
}

#[test]
fn closing_out_again_does_not_undo_a_rejection() {
    let bench = Bench::new();
    let report = Report::new("").with_deviation("scope", "Dropped a table");
    let outcome = bench
        .store
        .record(
            assessed(&plain(), "a1", pass(), Some(&report)),
            &RecoveryPolicy::default(),
        )
        .unwrap();
    bench
        .store
        .decide(
            &unit(),
            Acceptance::reject(outcome.report_findings[0].id.clone(), "editor"),
        )
        .unwrap();
    // The same commit, with a report that keeps quiet this time.
    assert_eq!(bench.close(&plain(), "a1", pass()).standing, Refused);
    assert_eq!(bench.status("a1"), (CheckedOk, Refused));
    assert_eq!(
        bench
            .accept(outcome.report_findings[0].id.as_str())
            .standing,
        Ready
    );
}

#[test]
fn a_refused_decision_records_nothing() {
    let bench = Bench::new();
    let decide = |acceptance| bench.store.decide(&unit(), acceptance).unwrap_err();
    assert!(matches!(
        decide(Acceptance::accept("tone", "a")),
        StoreError::NoCloseout { .. }
    ));
    assert!(!bench.store.path().exists());

    let seen = bench.close(&reviewed(), "a1", pass());
    bench.close(&reviewed(), "b2", pass());
    assert!(matches!(
        decide(Acceptance::accept("tests", "a")),
        StoreError::Acceptance(AcceptanceError::Observable { .. })
    ));
    assert!(matches!(
        decide(Acceptance::accept("tone", "a").of(&seen)),
        StoreError::Acceptance(AcceptanceError::Superseded)
    ));
    assert_eq!(bench.store.history(&unit()).unwrap().count(), 2);
}
