use hostcheck_audit::{Store, StoreError};
use hostcheck_protocol::Standing::{Ready, Refused, Undecided, Waiting};
use hostcheck_protocol::*;
use hostcheck_state::CheckState::{CheckedOk, NeverChecked};

use crate::support::*;

fn without_last_line(text: String) -> String {
    text[..text.trim_end().rfind('\n').map_or(0, |end| end + 1)].to_owned()
}

#[test]
fn a_crash_between_the_two_writes_is_never_ready() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", pass());
    bench.edit("checks.jsonl", without_last_line);
    assert_eq!(bench.status("a1"), (NeverChecked, Undecided));

    bench.close(&plain(), "a1", pass());
    bench.close(&plain(), "a1", fail());
    bench.edit("checks.jsonl", without_last_line);
    assert_eq!(bench.status("a1"), (CheckedOk, Refused));

    bench.close(&reviewed(), "a1", pass());
    bench.edit("checks.jsonl", without_last_line);
    let refusal = bench
        .store
        .decide(&unit(), Acceptance::accept("tone", "a"))
        .unwrap_err();
    assert!(matches!(refusal, StoreError::Unconfirmed { .. }));
    assert_eq!(bench.status("a1"), (CheckedOk, Undecided));
}

#[test]
fn a_ledger_record_without_its_closeout_is_not_ready() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", pass());
    let checkpoint = bench.store.audit_checkpoint().unwrap();
    bench.edit("audit.jsonl", without_last_line);
    assert_eq!(bench.status("a1"), (CheckedOk, Undecided));
    assert!(
        !bench
            .store
            .verify_audit(Some(&checkpoint))
            .unwrap()
            .is_intact()
    );
}

#[test]
fn a_store_that_cannot_be_written_gives_no_verdict() {
    for file in ["audit.jsonl", "checks.jsonl"] {
        let bench = Bench::new();
        std::fs::create_dir_all(bench.store.path().join(file)).unwrap();
        assert!(
            bench
                .store
                .ensure_writable()
                .unwrap_err()
                .to_string()
                .contains(file)
        );
        let refusal = bench.store.record(
            assessed(&plain(), "a1", pass(), None),
            &RecoveryPolicy::default(),
        );
        assert!(refusal.unwrap_err().to_string().contains(file));
    }
    let bench = Bench::new();
    std::fs::write(bench.scratch.join("file"), "").unwrap();
    assert!(
        Store::at(bench.scratch.join("file/store"))
            .ensure_writable()
            .is_err()
    );
    bench.store.ensure_writable().unwrap();
}

#[test]
fn the_verdict_comes_from_the_recorded_evidence_and_not_from_its_summary() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", fail());
    bench.edit("audit.jsonl", |log| {
        log.replace(
            r#""verdict":"fail","standing":"refused""#,
            r#""verdict":"pass","standing":"ready""#,
        )
    });
    assert_eq!(
        bench.store.replay(&unit()).unwrap().unwrap().verdict,
        TechnicalVerdict::Fail
    );
    assert!(!bench.store.verify_audit(None).unwrap().is_intact());
}

#[test]
fn a_damaged_line_may_be_a_rejection() {
    let bench = Bench::new();
    bench.close(&reviewed(), "a1", pass());
    bench.accept("tone");
    bench
        .store
        .decide(&unit(), Acceptance::reject("tone", "editor"))
        .unwrap();
    bench.edit("audit.jsonl", |log| log.replace("\"rejected\"", "\"rej"));
    let error = bench
        .store
        .status(&unit(), &"a1".into(), &"rules-1".into())
        .unwrap_err();
    assert!(error.to_string().contains("line 3 is damaged"), "{error}");

    let again = bench.close(&reviewed(), "a1", pass());
    assert_eq!(
        (again.standing, &*again.findings[0].code),
        (Waiting, "audit-damage")
    );
    bench.accept("tone");
    assert_eq!(bench.status("a1"), (CheckedOk, Ready));
}

#[test]
fn another_units_damage_and_a_torn_tail_change_nothing() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", pass());
    bench.close(
        &Contract::new("c2", "other".parse().unwrap(), "implement"),
        "b2",
        fail(),
    );
    bench.edit("audit.jsonl", |log| {
        log.replace("\"refused\"", "refused") + r#"{"format":1,"ts":1,"subj"#
    });
    assert_eq!(bench.status("a1"), (CheckedOk, Ready));
    assert_eq!(bench.close(&plain(), "a1", pass()).findings, []);
}

#[test]
fn a_line_of_a_later_format_is_not_guessed_at() {
    let bench = Bench::new();
    bench.close(&plain(), "a1", pass());
    bench.edit("audit.jsonl", |log| {
        log.replacen(r#""format":1"#, r#""format":2"#, 1)
    });
    assert!(
        bench
            .store
            .replay(&unit())
            .unwrap_err()
            .to_string()
            .contains("it is of format 2")
    );
}
