//! Format 1 is kept for good. These files are never regenerated: a change must still read them.

use std::time::{Duration, UNIX_EPOCH};

use hostcheck_protocol::*;
use hostcheck_state::CheckState;
use serde_json::json;

use crate::support::*;

const FILES: [(&str, &str); 2] = [
    ("audit.jsonl", include_str!("../golden/v1/audit.jsonl")),
    ("checks.jsonl", include_str!("../golden/v1/checks.jsonl")),
];

#[test]
fn format_1_is_still_read() {
    let bench = Bench::new();
    std::fs::create_dir(bench.store.path()).unwrap();
    for (name, text) in FILES {
        std::fs::write(bench.store.path().join(name), text).unwrap();
    }
    assert!(bench.store.verify_audit(None).unwrap().is_intact());
    assert_eq!(
        bench
            .store
            .history(&unit())
            .unwrap()
            .map(Result::unwrap)
            .count(),
        5
    );
    assert_eq!(bench.status("b2"), (CheckState::CheckedOk, Standing::Ready));
    let next = bench.close(&reviewed(), "c3", fail()).recovery.unwrap();
    assert_eq!((next.attempt, next.occurrence), (4, 1));
}

#[test]
fn format_1_is_still_written() {
    let mut bench = Bench::new();
    bench.store = bench
        .store
        .with_clock(|| UNIX_EPOCH + Duration::from_secs(1_800_000_000));
    let policy = RecoveryPolicy::default();
    let run = CommandRun::new("unit", "npm test", Some(1), Duration::from_millis(1_250))
        .with_toolchain("node v22.1.0")
        .with_tests(TestCounts::new(2, 1, 0));
    let finding = Finding::blocking("failed", "a test failed")
        .at(Location::new("test/price.js")
            .with_line(7)
            .with_column(3)
            .with_length(6))
        .with_snippet("  assert.equal(round(2.5), 3);")
        .with_test("rounds up")
        .with_detail("2 == 3")
        .with_exemption(json!({ "exempt": ["test/price.js"] }));
    let report = Report::new("Done.")
        .citing(EvidenceClass::Test, "npm test")
        .with_uncertainty("locale", "untested", Consequence::High);
    let mut first = assessed(
        &reviewed(),
        "a1",
        fail().with_finding(finding).with_command(run),
        Some(&report),
    );
    (first.workload, first.unit_type) = (
        Some(Workload::software().reference()),
        Some("implement".to_owned()),
    );
    first.projects.push(DiscoveredProject::new("", "node"));
    bench.store.record(first, &policy).unwrap();
    bench
        .store
        .record_failure(&unit(), "no-report", "Write a report.", &policy)
        .unwrap();
    bench.close(&reviewed(), "b2", timeout());
    bench.close(&reviewed(), "b2", pass());
    bench
        .store
        .decide(
            &unit(),
            Acceptance::accept("tone", "reviewer").with_note("Reads well."),
        )
        .unwrap();

    // The ledger's lines name the crate's version, and its own golden file holds their format.
    let (name, golden) = FILES[0];
    let written = std::fs::read_to_string(bench.store.path().join(name)).unwrap();
    // Keys may be added within a format, and that changes the hashes which link the lines.
    let unlinked = |text: &str| -> Vec<_> {
        let lines = text
            .lines()
            .map(|line| line.split(r#","hc_chain":"#).next().unwrap());
        lines
            .map(|line| line.replace(r#""review":[],"#, ""))
            .collect()
    };
    assert_eq!(unlinked(&written), unlinked(golden));
}
