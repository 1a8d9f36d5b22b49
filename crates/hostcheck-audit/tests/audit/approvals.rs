//! Approving changes, taking that back, and what follows a reviewable refusal.

use std::collections::BTreeSet;
use std::fs;

use hostcheck_audit::StoreError;
use hostcheck_protocol::RecoveryAction::{Escalate, Repair};
use hostcheck_protocol::*;
use hostcheck_state::CheckState;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Bench, assessed, fail, pass, plain, timeout, unit};

fn change(value: u8) -> ReviewChange {
    let difference = Difference::new(Location::new("t.py"), "90", value.to_string());
    ReviewChange::new(format!("expects {value}"), vec![difference], [""; 0])
}

fn expecting(values: impl IntoIterator<Item = u8>) -> Evidence {
    let mut evidence = fail().with_finding(Finding::blocking("regression", "it fails"));
    evidence.changes = values.into_iter().map(change).collect();
    evidence
}

impl Bench {
    fn approve(&self, shown: &Outcome) -> Result<Outcome, StoreError> {
        self.store.approve(&unit(), Approval::of(shown, "reviewer"))
    }
}

#[test]
fn an_approval_passes_the_same_evidence_and_a_withdrawal_refuses_it_again() {
    let bench = Bench::new();
    let shown = bench.close(&plain(), "c1", expecting([80]));
    assert_eq!(shown.review, [change(80)]);
    assert!(shown.repair_hint().contains("declare them as a deviation"));

    let approval = Approval::of(&shown, "reviewer").with_note("as asked");
    let approved = bench.store.approve(&unit(), approval).unwrap();
    assert_eq!(
        approved.evidence[0].observation,
        "approved by reviewer: expects 80"
    );
    assert_eq!(
        approved.evidence[0].findings[0].severity,
        Severity::Advisory
    );
    assert_eq!(
        (&approved.revises, &approved.recovery),
        (&shown.closeout, &None)
    );
    assert_eq!(bench.status("c1"), (CheckState::CheckedOk, Standing::Ready));
    assert_eq!(bench.store.replay(&unit()).unwrap(), Some(approved));
    assert!(bench.close(&plain(), "c2", expecting([80])).is_ready());

    let refused = bench
        .store
        .withdraw(&unit(), Withdrawal::new("owner"))
        .unwrap();
    assert_eq!(refused.evidence[0].findings, shown.evidence[0].findings);
    assert_eq!(
        refused.evidence[0].observation,
        shown.evidence[0].observation
    );
    assert_eq!(refused.recovery.unwrap().action, Escalate);
    assert_eq!(
        bench.status("c2"),
        (CheckState::CheckFailed, Standing::Refused)
    );
    assert!(!bench.close(&plain(), "c3", expecting([80])).is_ready());
}

#[test]
fn what_cannot_be_approved_is_refused_by_name_and_leaves_no_trace() {
    let bench = Bench::new();
    let refusal = |result: Result<Outcome, StoreError>| result.unwrap_err().to_string();
    let seen = bench.close(&plain(), "c1", expecting([80]));
    let later = bench.close(&plain(), "c2", expecting([70]));
    let red =
        [fail(), expecting([80]).withhold(), pass()].map(|it| assessed(&plain(), "c2", it, None));
    assert!(red.iter().all(|outcome| outcome.review.is_empty()));
    let log = || fs::read(bench.store.path().join("audit.jsonl")).unwrap();
    let before = log();

    assert!(refusal(bench.approve(&seen)).contains("has moved on"));
    assert!(refusal(bench.approve(&red[0])).contains("nothing to approve"));
    let same_commit = assessed(&plain(), "c2", expecting([80]), None);
    assert!(refusal(bench.approve(&same_commit)).contains("does not name one"));
    assert!(refusal(bench.store.approve(&unit(), Approval::of(&later, " "))).contains("blank"));
    assert!(
        refusal(bench.store.withdraw(&unit(), Withdrawal::new("owner"))).contains("no approval")
    );
    assert!(
        Approval::of(&later, "reviewer")
            .only([&later.review[0].id.as_str()[..3]])
            .is_err()
    );
    assert_eq!(log(), before);
}

#[test]
fn a_withdrawal_counts_though_a_crash_cut_off_its_result() {
    let bench = Bench::new();
    bench
        .approve(&bench.close(&plain(), "c1", expecting([80])))
        .unwrap();
    let [log, ledger] = ["audit.jsonl", "checks.jsonl"].map(|it| bench.store.path().join(it));
    let approved = fs::read(&ledger).unwrap();
    bench
        .store
        .withdraw(&unit(), Withdrawal::new("owner"))
        .unwrap();
    let text = fs::read_to_string(&log).unwrap();
    fs::write(&log, &text[..=text.trim_end().rfind('\n').unwrap()]).unwrap();
    fs::write(&ledger, approved).unwrap();
    assert_eq!(bench.status("c1").1, Standing::Refused);
}

#[test]
fn a_change_that_is_declared_or_comes_back_goes_to_a_person() {
    let bench = Bench::new();
    let action = |commit, value| {
        bench
            .close(&plain(), commit, expecting([value]))
            .recovery
            .unwrap()
            .action
    };
    assert_eq!([action("c1", 80), action("c2", 80)], [Repair, Escalate]);

    for (reference, standing) in [("t.py", Standing::Ready), ("other.py", Standing::Waiting)] {
        let bench = Bench::new();
        let json = format!(
            r#"{{"evidence": [], "deviations": [{{"kind": "test", "ref": "{reference}", "description": "Doubled."}}]}}"#
        );
        let outcome = assessed(
            &plain(),
            "c1",
            expecting([80]),
            Some(&Report::from_json(json).unwrap()),
        );
        let shown = bench
            .store
            .record(outcome, &RecoveryPolicy::default())
            .unwrap();
        assert_eq!(shown.recovery.as_ref().unwrap().action, Escalate);
        assert_eq!(bench.approve(&shown).unwrap().standing, standing);
    }
}

#[test]
fn failures_count_from_the_last_pass() {
    let bench = Bench::new();
    for round in 0..4 {
        let recovery = bench.close(&plain(), "bad", fail()).recovery.unwrap();
        assert_eq!((recovery.action, recovery.occurrence), (Repair, 1));
        assert_eq!(
            (recovery.attempt, recovery.attempt_ceiling),
            (round + 1, round + 3)
        );
        bench.close(&plain(), "good", pass());
    }
}

#[derive(Clone, Debug)]
enum Step {
    /// A closeout with these changes, beside a check that passes, fails or cannot judge.
    Close(BTreeSet<u8>, u8),
    Approve(u8),
    Withdraw(u8),
}

fn step() -> impl Strategy<Value = Step> {
    let other = prop_oneof![4 => Just(0), 1 => 1..3_u8];
    prop_oneof![
        2 => (proptest::collection::btree_set(0..3_u8, 1..3), other).prop_map(|(values, other)| Step::Close(values, other)),
        4 => (0..3_u8).prop_map(Step::Approve),
        1 => (0..3_u8).prop_map(Step::Withdraw),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_unit_is_ready_exactly_when_all_its_changes_are_approved_and_nothing_else_is_wrong(steps in proptest::collection::vec(step(), 1..14)) {
        let bench = Bench::new();
        let (mut approved, mut current, mut is_otherwise_sound) = (BTreeSet::new(), BTreeSet::from([0]), true);
        let mut newest = bench.close(&plain(), "c", expecting([0]));
        for (at, step) in steps.into_iter().enumerate() {
            let result = match step {
                Step::Close(values, other) => {
                    let mut outcome = assessed(&plain(), &format!("c{at}"), expecting(values.clone()), None);
                    let evidence = [pass, fail, timeout][usize::from(other)]();
                    outcome.evidence.push(evidence.stamped("lint", EvidenceClass::Command, &outcome.binding()));
                    (current, is_otherwise_sound) = (values, other == 0);
                    bench.store.record(outcome, &RecoveryPolicy::default())
                }
                Step::Approve(value) => {
                    let mut approval = Approval::of(&newest, "reviewer");
                    approval.changes = vec![change(value).id];
                    let result = bench.store.approve(&unit(), approval);
                    prop_assert_eq!(result.is_ok(), is_otherwise_sound && current.contains(&value) && approved.insert(value));
                    result
                }
                Step::Withdraw(value) => {
                    let result = bench.store.withdraw(&unit(), Withdrawal::new("owner").only([change(value).id.short()]));
                    prop_assert_eq!(result.is_ok(), approved.remove(&value));
                    result
                }
            };
            newest = result.unwrap_or(newest);
            let is_ready = is_otherwise_sound && current.is_subset(&approved);
            prop_assert_eq!(newest.is_ready(), is_ready);
            prop_assert_eq!(bench.status(newest.revision.as_str()).1 == Standing::Ready, is_ready);
            prop_assert_eq!(bench.store.replay(&unit()).unwrap(), Some(newest.clone()));
        }
    }
}
