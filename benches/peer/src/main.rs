//! Runs the published memstead-base ledger and ours on the same files, and fails if they disagree.
//!
//! The one argument is the number of records, a million by default.

#[path = "../../ledger/generate.rs"]
mod generate;
#[path = "../../ledger/measure.rs"]
mod measure;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use hostcheck_ledger::{CheckLedger, check_ledger_path};
use hostcheck_state::{
    Check, CheckFinding, CheckKind, RecordKind, Role, Subject, Verdict, content_hash,
};
use measure::{in_new_process, paired, report};
use memstead_base::check as peer;

const KINDS: [(CheckKind, peer::CheckKind); 2] = [
    (CheckKind::Verification, peer::CheckKind::Verification),
    (CheckKind::Conformance, peer::CheckKind::Conformance),
];

fn subject(number: u64) -> Subject<'static> {
    Subject::new(generate::entity(number), generate::hash(number)).pinned(generate::PIN)
}

fn peer_state(latest: Option<&peer::CheckRecord>, subject: &Subject<'_>) -> &'static str {
    peer::derive_state_pinned(latest, subject.hash(), subject.pin()).as_str()
}

/// Answers one question with one of the two ledgers. Many states are answered by their digest.
fn job(name: &str, workspace: &Path, records: u64) -> String {
    let (ours, theirs) = (
        CheckLedger::for_workspace(workspace),
        peer::CheckLedger::for_workspace(workspace),
    );
    let one = subject(7);
    let mut states = String::new();
    match name {
        "our lookup" => return ours.state(&one, KINDS[0].0).expect("a state").to_string(),
        "peer lookup" => {
            return peer_state(
                theirs.latest_for_kind(one.entity(), KINDS[0].1).as_ref(),
                &one,
            )
            .to_owned();
        }
        "our states" => {
            let snapshot = ours.without_index().snapshot().expect("a readable ledger");
            for subject in (0..records / 10).map(subject) {
                states
                    .extend(KINDS.map(|(kind, _)| {
                        snapshot.state(&subject, kind).expect("a state").as_str()
                    }));
            }
        }
        _ => {
            // The peer's best case: one read and a map, rather than a read for each entity.
            let all = theirs.all();
            let newest: HashMap<_, _> = all
                .iter()
                .map(|record| {
                    (
                        (
                            record.entity.as_str(),
                            record.resolved_kind().map(|kind| kind.as_str()),
                        ),
                        record,
                    )
                })
                .collect();
            for subject in (0..records / 10).map(subject) {
                states.extend(KINDS.map(|(_, kind)| {
                    peer_state(
                        newest
                            .get(&(subject.entity(), Some(kind.as_str())))
                            .copied(),
                        &subject,
                    )
                }));
            }
        }
    }
    content_hash(states)
}

fn compare_reading(workspace: &Path, records: u64) {
    in_new_process("our lookup", workspace, records);
    for (work, question) in [
        ("one lookup, index present", "lookup"),
        ("every state, no index", "states"),
    ] {
        let (mut ours, mut theirs) = Default::default();
        let times = paired(
            3,
            || ours = in_new_process(&format!("our {question}"), workspace, records),
            || theirs = in_new_process(&format!("peer {question}"), workspace, records),
        );
        assert_eq!(ours.0, theirs.0, "the two ledgers disagree on {work}");
        report(
            &format!("{work}, peak {}", ours.1),
            &format!("memstead, {}", theirs.1),
            times,
        );
    }
}

/// Times a batch, then has both append to one ledger, whose chain must cover every line.
fn compare_appending(workspace: &Path) {
    let (ours, theirs) = (
        CheckLedger::for_workspace(workspace),
        peer::CheckLedger::for_workspace(workspace),
    );
    let check = Check::new(Verdict::Ok)
        .method("compared with the acceptance notes")
        .role(Role::Checker);
    let checks: Vec<_> = (0..1000)
        .map(|number| (subject(number), check.clone()))
        .collect();
    let as_peer = |record| {
        serde_json::from_str(&serde_json::to_string(record).expect("JSON")).expect("a record")
    };
    let first = ours
        .record_batch(checks.clone())
        .expect("a writable ledger");
    let records: Vec<peer::CheckRecord> = first.iter().map(as_peer).collect();
    let elsewhere = tempfile::tempdir_in(workspace).expect("a scratch folder");
    let apart = peer::CheckLedger::for_workspace(elsewhere.path());
    let times = paired(
        21,
        || {
            drop(
                ours.record_batch(checks.clone())
                    .expect("a writable ledger"),
            )
        },
        || {
            records
                .iter()
                .for_each(|record| apart.record(record).expect("a writable ledger"))
        },
    );
    let [our_rate, peer_rate] = times.map(|time| 1000.0 / time.as_secs_f64());
    report(
        &format!("1,000 appends, synced once, {our_rate:.0}/s"),
        &format!("unsynced, {peer_rate:.0}/s"),
        times,
    );

    theirs.record(&records[0]).expect("a writable ledger");
    ours.record(&subject(0), check).expect("a writable ledger");
    let chain = ours.verify(None).expect("a readable ledger");
    assert!(chain.is_intact() && chain.uncovered_lines == 0, "{chain:?}");
}

/// Writes every shape of line that we can, and has the peer read each back field for field.
fn check_that_the_peer_reads_our_lines(workspace: &Path) {
    let ours = CheckLedger::for_workspace(workspace);
    let text = "a \"quote\", a \\, a\ttab, a\nnewline, \u{7}, \u{2028}, größe and 🙂";
    let before = Subject::new(text, "before").pinned(text);
    for kind in ["verification", "conformance", "x-walk-2"] {
        let kind: RecordKind = kind.parse().expect("a kind");
        let finding = CheckFinding::new(text, text).section(text).evidence(text);
        let full = Check::new(Verdict::Ok)
            .method(text)
            .finding(finding)
            .observed_at(1)
            .client(text);
        let full = full
            .role(Role::Verifier)
            .identity(text)
            .extra("closeout", serde_json::json!({ "id": [1] }));
        ours.record_batch(
            [Check::new(Verdict::Failed), full].map(|check| (&before, check.kind(&kind))),
        )
        .expect("a writable ledger");
        assert!(
            ours.carry_transition(&before, kind, "after")
                .expect("a writable ledger")
        );
    }
    ours.carry_rename(text, "renamed")
        .expect("a writable ledger");

    let read = peer::CheckLedger::for_workspace(workspace).all();
    let written = fs::read_to_string(ours.path()).expect("the ledger");
    assert_eq!(
        (read.len(), written.split_terminator('\n').count()),
        (18, 18)
    );
    for (record, line) in read.iter().zip(written.split_terminator('\n')) {
        let again = serde_json::to_string(record).expect("JSON");
        assert!(
            line.starts_with(&again[..again.len() - 1]),
            "the peer read {line} as {again}"
        );
    }
    println!(
        "memstead-base reads all {} shapes of our lines unchanged",
        read.len()
    );
}

fn main() {
    if measure::serve_job(job) {
        return;
    }
    let records = std::env::args().nth(1).map_or(1_000_000, |count| {
        count.parse().expect("a number of records")
    });
    let program = std::env::current_exe().expect("this program has a path");
    let scratch =
        tempfile::tempdir_in(program.parent().expect("a folder")).expect("a scratch folder");
    check_that_the_peer_reads_our_lines(&scratch.path().join("shapes"));

    let workspace = scratch.path().join("large");
    let path = check_ledger_path(&workspace);
    fs::create_dir_all(path.parent().expect("a folder")).expect("a writable folder");
    generate::write_unlinked(&path, records).expect("room for the ledger");
    println!(
        "{records} records, {} MB",
        path.metadata().expect("the ledger").len() / 1_000_000
    );
    compare_reading(&workspace, records);
    compare_appending(&workspace);
}
