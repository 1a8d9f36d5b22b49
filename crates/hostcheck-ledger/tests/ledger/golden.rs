//! Format version 1. The golden file is never regenerated: a later version must still read it.

use std::time::{Duration, UNIX_EPOCH};

use hostcheck_state::{
    Check, CheckFinding, CheckKind, RecordKind, Role, Subject, Verdict, content_hash,
};

use crate::support::{FAILED, Fixture, OK, foreign};

const GOLDEN: &str = include_str!("../golden/ledger-v1.jsonl");
const CHECKPOINT: &str = "hc1-1-3d568cccc47ac1e66375120c04b376f5d6d825cbcba64b0ff0d23f8788c3017a";

#[test]
fn the_same_calls_still_write_the_golden_ledger() {
    let fixture = Fixture::new();
    let ledger = fixture
        .ledger()
        .with_clock(|| UNIX_EPOCH + Duration::from_secs(1_800_000_000));
    let unit = Subject::new("unit-1", "c0ffee").pinned("rules@1");
    ledger.record(&unit, Check::new(Verdict::Ok)).unwrap();
    fixture.append(foreign("notes/größe", "ok"));
    let full = Check::new(Verdict::Failed)
        .kind(CheckKind::Conformance)
        .observed_at(1_799_999_000)
        .method("ran \"the suite\"\n\u{2028}twice")
        .actor("agent")
        .client("harness@1.2.3")
        .role(Role::Verifier)
        .identity("reviewer-1")
        .finding(
            CheckFinding::new("regression", "sum fails")
                .section("tests")
                .evidence("sum.rs:4"),
        )
        .extra("closeout", "run-9");
    let walk: RecordKind = "x-walk".parse().unwrap();
    ledger
        .record_batch([(&unit, full), (&unit, Check::new(Verdict::Ok).kind(&walk))])
        .unwrap();
    ledger.carry_transition(&unit, walk, "decade").unwrap();
    ledger.carry_rename("notes/größe", "notes/size").unwrap();
    fixture.append(foreign("unit-2", "failed"));
    assert_eq!(fixture.text(), GOLDEN);
}

#[test]
fn the_golden_ledger_reads_and_verifies() {
    let fixture = Fixture::holding(GOLDEN);
    let unit = Subject::new("unit-1", "c0ffee").pinned("rules@1");
    assert_eq!(fixture.state_of(&unit, CheckKind::Verification), OK);
    assert_eq!(fixture.state_of(&unit, CheckKind::Conformance), FAILED);
    assert_eq!(
        (fixture.state("notes/size"), fixture.state("unit-2")),
        (OK, FAILED)
    );
    assert_eq!(
        fixture.ledger().checkpoint().unwrap().to_string(),
        CHECKPOINT
    );
    let report = fixture
        .ledger()
        .verify(Some(&CHECKPOINT.parse().unwrap()))
        .unwrap();
    assert_eq!(
        (report.broken, report.covered_lines, report.uncovered_lines),
        (None, 6, 1)
    );
}

#[test]
fn its_links_are_what_the_manual_says() {
    let mut covered = "0".repeat(64);
    for line in GOLDEN.split_inclusive('\n') {
        let Some((body, rest)) = line.rsplit_once(r#","hc_chain":""#) else {
            covered += line;
            continue;
        };
        covered = content_hash(covered + body);
        assert_eq!(rest, format!("{covered}\"}}\n"));
    }
    assert_eq!(format!("hc1-1-{}", content_hash(covered)), CHECKPOINT);
}
