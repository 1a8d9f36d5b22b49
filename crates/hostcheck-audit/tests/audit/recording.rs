use hostcheck_audit::AuditEvent;
use hostcheck_protocol::RecoveryAction::{Escalate, Pause, Repair, Replan, Retry};
use hostcheck_protocol::Standing::{Ready, Refused, Undecided};
use hostcheck_protocol::*;
use hostcheck_state::CheckKind;
use hostcheck_state::CheckState::{CheckFailed, CheckStale, CheckedOk, NeverChecked};

use crate::support::*;

fn recovery(outcome: Outcome) -> (u32, u32, RecoveryAction) {
    let recovery = outcome.recovery.unwrap();
    (recovery.attempt, recovery.occurrence, recovery.action)
}

#[test]
fn a_verdict_holds_until_the_commit_or_the_rules_move() {
    let bench = Bench::new();
    assert_eq!(bench.status("a1"), (NeverChecked, Undecided));
    assert!(!bench.store.path().exists());
    bench.close(&plain(), "a1", fail());
    assert_eq!(bench.status("a1"), (CheckFailed, Refused));
    bench.close(&plain(), "b2", pass());
    assert_eq!(bench.status("b2"), (CheckedOk, Ready));
    assert_eq!(bench.status("c3"), (CheckStale, Undecided));
    let repinned = bench
        .store
        .status(&unit(), &"b2".into(), &"rules-2".into())
        .unwrap();
    assert_eq!((repinned.state, repinned.standing), (CheckStale, Undecided));
}

#[test]
fn the_ledger_record_is_joined_to_its_closeout() {
    let bench = Bench::new();
    let first = bench.close(&plain(), "a1", fail());
    let outcome = bench.close(&plain(), "a1", fail());
    assert_ne!(first.closeout, outcome.closeout);
    let record = bench
        .store
        .ledger()
        .latest("feature/x", CheckKind::Conformance)
        .unwrap()
        .unwrap();
    assert_eq!(record.extra.get::<CloseoutId>("closeout"), outcome.closeout);
    assert_eq!(
        (&*record.entity_hash, record.schema_ref.as_deref()),
        ("a1", Some("rules-1"))
    );
    assert_eq!(record.finding.unwrap().message, "run_tests: 1 failed");
    assert_eq!(outcome.evidence[0].binding, Some(outcome.binding()));
    assert_eq!(bench.store.replay(&unit()).unwrap(), Some(outcome));
}

#[test]
fn an_inconclusive_closeout_leaves_no_record_and_takes_readiness_away() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", timeout());
    assert_eq!(bench.status("a1"), (NeverChecked, Undecided));
    bench.close(&plain(), "a1", pass());
    bench.close(&plain(), "a1", timeout());
    assert_eq!(bench.status("a1"), (CheckedOk, Undecided));
}

#[test]
fn failures_are_counted_by_unit_and_cause() {
    let bench = Bench::new();
    let other = Contract::new("c2", "other".parse().unwrap(), "implement");
    assert_eq!(
        recovery(bench.close(&plain(), "a1", fail())),
        (1, 1, Repair)
    );
    assert_eq!(recovery(bench.close(&other, "a1", fail())), (1, 1, Repair));
    assert_eq!(
        recovery(bench.close(&plain(), "b2", timeout())),
        (2, 1, Retry)
    );
    assert_eq!(
        recovery(bench.close(&plain(), "b2", fail())),
        (3, 2, Escalate)
    );
    assert_eq!(
        recovery(bench.close(&plain(), "c3", fail())),
        (4, 3, Replan)
    );
}

#[test]
fn waiting_for_a_person_spends_no_attempt() {
    let bench = Bench::new();
    bench.close(&reviewed(), "a1", fail());
    for _ in 0..3 {
        let waiting = bench.close(&reviewed(), "b2", pass());
        assert_eq!(
            (waiting.standing, waiting.attempt, waiting.recovery),
            (Standing::Waiting, Some(2), None)
        );
    }
    assert_eq!(
        recovery(bench.close(&reviewed(), "c3", fail())),
        (2, 1, Repair)
    );
}

#[test]
fn the_callers_attempt_number_is_kept_and_counted_on() {
    let bench = Bench::new();
    let mut outcome = assessed(&plain(), "a1", fail(), None);
    outcome.attempt = Some(7);
    assert_eq!(
        recovery(
            bench
                .store
                .record(outcome, &RecoveryPolicy::default())
                .unwrap()
        ),
        (7, 1, Escalate)
    );
    assert_eq!(bench.close(&plain(), "b2", pass()).attempt, Some(8));
}

#[test]
fn a_harness_reports_failures_of_its_own() {
    let bench = Bench::new();
    let policy = RecoveryPolicy::default().with_rule("no-report", [Retry]);
    let failed = |cause| {
        bench
            .store
            .record_failure(&unit(), cause, "write a report", &policy)
            .unwrap()
            .action
    };
    assert_eq!(
        ["no-report", "conflict", "no-report"].map(failed),
        [Retry, Pause, Escalate]
    );
    assert_eq!(bench.close(&plain(), "a1", pass()).attempt, Some(4));
    let history = bench
        .store
        .history(&unit())
        .unwrap()
        .map(|entry| entry.unwrap().event);
    let history: Vec<_> = history.collect();
    assert!(
        matches!(&history[..], [AuditEvent::Failure(first), _, _, AuditEvent::Closeout(_)] if first.hint == "write a report")
    );
}

#[test]
fn huge_evidence_is_recorded_with_its_gravest_findings() {
    let bench = Bench::new();
    let noise = (0..3_000).map(|n| {
        Finding::advisory("rewritten", format!("assertion {n}")).with_detail("x".repeat(3_000))
    });
    let evidence = Evidence::fail("y".repeat(1 << 20))
        .with_findings(noise)
        .with_finding(Finding::blocking("regression", "the one"));
    let outcome = bench.close(&plain(), "a1", evidence);
    let kept = &outcome.evidence[0];
    assert_eq!(kept.findings[0].message, "the one");
    assert_eq!((kept.findings.len(), kept.omitted_findings), (200, 2_801));
    assert!(
        bench
            .store
            .path()
            .join("audit.jsonl")
            .metadata()
            .unwrap()
            .len()
            < 2 << 20
    );
    assert_eq!(bench.status("a1"), (CheckFailed, Refused));
}

#[test]
fn closeouts_at_once_all_record_whole() {
    let bench = Bench::new();
    let own = |n| Contract::new("c", format!("unit-{n}").parse().unwrap(), "implement");
    std::thread::scope(|scope| {
        for n in 0..4 {
            let bench = &bench;
            scope.spawn(move || {
                for round in 0..4 {
                    bench.close(
                        &own(n),
                        &format!("c{round}"),
                        pass().with_finding(Finding::info("long", "z".repeat(7_000))),
                    );
                    bench.close(&plain(), "a1", fail());
                }
            });
        }
    });
    for n in 0..4 {
        let unit = own(n).unit_id;
        assert_eq!(
            bench
                .store
                .history(&unit)
                .unwrap()
                .map(Result::unwrap)
                .count(),
            4
        );
        assert!(
            bench
                .store
                .status(&unit, &"c3".into(), &"rules-1".into())
                .unwrap()
                .is_ready()
        );
    }
    assert_eq!(
        recovery(bench.store.replay(&unit()).unwrap().unwrap()),
        (16, 16, Replan)
    );
    assert!(bench.store.verify_audit(None).unwrap().is_intact());
    assert!(bench.store.ledger().verify(None).unwrap().is_intact());
}
