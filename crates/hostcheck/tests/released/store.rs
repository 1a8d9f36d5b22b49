//! A store that the release wrote, read and continued through the facade.
//!
//! It has no index: one is made only for a long log, and is tied to the file that it was made for.

use hostcheck::audit::AuditEvent;
use hostcheck::{
    Acceptance, CheckState, Closeout, Contract, Manifest, Standing, Store, TechnicalVerdict,
    UnitId, Workload,
};
use hostcheck_testkit::{BASE, TestRepo, UNIT};
use serde_json::Value;

use crate::repository;

const AUDIT: &str = include_str!("data/store/audit.jsonl");
const CHECKS: &str = include_str!("data/store/checks.jsonl");
const AUDIT_CHECKPOINT: &str =
    "hc1-0-75c6efbba14aec69d173029ba01a66ca557809eb354f0f4938aaa412b5cd45ea";
const CHECKS_CHECKPOINT: &str =
    "hc1-0-0c6f213c1952e84708ea8f1722810bd0c35b2bf31a9dda199ec111e9994f98ff";

/// The repository, with the store where its closeouts look for one.
fn stored() -> (TestRepo, Store) {
    let repo = repository();
    repo.write(".git/hostcheck/audit.jsonl", AUDIT)
        .write(".git/hostcheck/checks.jsonl", CHECKS);
    let store = hostcheck::default_store(repo.path()).unwrap();
    (repo, store)
}

/// The rules that `unit` was closed out under.
fn closeout(repo: &TestRepo, unit: &str, revision: &str) -> Closeout {
    let closeout = Closeout::new(repo.path(), BASE)
        .unit(unit)
        .revision(revision)
        .workload(Workload::software())
        .checks(["run_tests", "glossary-lint"]);
    let manifest = Manifest::from_json(include_str!("data/manifest.json")).unwrap();
    let contract = Contract::from_json(include_str!("data/contract.json")).unwrap();
    match unit {
        "undecided" => closeout,
        "reviewed" => closeout.manifest(manifest).contract(contract),
        _ => closeout.manifest(manifest),
    }
}

fn id(unit: &str) -> UnitId {
    UnitId::new(unit).unwrap()
}

/// Each log's chain holds, covers this many lines, and starts with all that the release wrote.
#[track_caller]
fn assert_chains(store: &Store, lines: [u64; 2]) {
    let [audit, checks] = [AUDIT_CHECKPOINT, CHECKS_CHECKPOINT].map(|it| it.parse().unwrap());
    let reports = [
        store.verify_audit(Some(&audit)).unwrap(),
        store.ledger().verify(Some(&checks)).unwrap(),
    ];
    assert_eq!(
        reports.map(|report| (report.broken, report.covered_lines)),
        lines.map(|lines| (None, lines))
    );
}

/// Keys may be added to the format, but none of `old` may go or change.
fn holds_all_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old
            .iter()
            .all(|(key, old)| new.get(key).is_some_and(|new| holds_all_of(new, old))),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds_all_of(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn every_entry_reads_back_with_all_that_was_written() {
    let (_repo, store) = stored();
    assert_chains(&store, [6, 4]);
    let lines = AUDIT
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let lines: Vec<Value> = lines.collect();
    for unit in ["mended", "failed", "undecided", "reviewed"] {
        let written: Vec<_> = lines.iter().filter(|it| it["subject"] == unit).collect();
        let read: Vec<AuditEvent> = (store.history(&id(unit)).unwrap())
            .map(|entry| entry.unwrap().event)
            .collect();
        assert_eq!(read.len(), written.len(), "{unit}");
        for (event, line) in read.iter().zip(written) {
            let event = serde_json::to_value(event).unwrap();
            assert!(holds_all_of(&event, &line["event"]), "{event}\n{line}");
        }
    }
}

#[test]
fn every_unit_stands_where_the_release_left_it() {
    use {CheckState::*, Standing::*, TechnicalVerdict::*};
    let (repo, store) = stored();
    for (unit, revision, verdict, standing, state) in [
        ("mended", UNIT, Pass, Ready, CheckedOk),
        ("failed", "broken", Fail, Refused, CheckFailed),
        ("undecided", UNIT, Inconclusive, Undecided, NeverChecked),
        ("reviewed", UNIT, Pass, Ready, CheckedOk),
    ] {
        let replayed = store.replay(&id(unit)).unwrap().unwrap();
        assert_eq!((replayed.verdict, replayed.standing), (verdict, standing));
        let status = closeout(&repo, unit, revision).status().unwrap();
        assert_eq!((status.standing, status.state), (standing, state), "{unit}");
    }
    let moved_on = closeout(&repo, "mended", "broken").status().unwrap();
    assert_eq!((moved_on.standing, moved_on.state), (Undecided, CheckStale));
}

#[test]
fn new_closeouts_and_decisions_continue_it() {
    let (repo, store) = stored();
    let again = closeout(&repo, "failed", "broken").run().unwrap();
    let recovery = again.recovery.unwrap();
    assert_eq!((recovery.attempt, recovery.occurrence), (2, 2));

    let reviewed = closeout(&repo, "reviewed", UNIT);
    assert_eq!(reviewed.run().unwrap().acceptances[0].by, "reviewer");
    let rejection = Acceptance::reject("tone", "editor");
    store.decide(&id("reviewed"), rejection).unwrap();
    assert_eq!(reviewed.status().unwrap().standing, Standing::Refused);

    assert_chains(&store, [9, 6]);
}
