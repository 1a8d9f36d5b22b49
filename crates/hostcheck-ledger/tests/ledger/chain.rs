use std::fs;

use hostcheck_ledger::{ChainBreak, Checkpoint};
use hostcheck_state::{Check, Subject, Verdict};

use crate::support::{Fixture, foreign};

/// Ours, two foreign lines, then ours twice.
fn mixed() -> Fixture {
    let fixture = Fixture::new();
    fixture.record("a", Verdict::Failed);
    fixture.append(foreign("b", "failed") + &foreign("c", "ok"));
    fixture.record("d", Verdict::Failed);
    fixture.record("e", Verdict::Ok);
    fixture
}

fn edited(fixture: &Fixture, edit: impl FnOnce(&mut Vec<String>)) -> Fixture {
    let mut lines: Vec<_> = fixture
        .text()
        .split_inclusive('\n')
        .map(str::to_owned)
        .collect();
    edit(&mut lines);
    Fixture::holding(lines.concat())
}

fn fault(fixture: &Fixture, checkpoint: Option<&Checkpoint>) -> Option<ChainBreak> {
    fixture
        .ledger()
        .verify(checkpoint)
        .map_or_else(|error| panic!("{error}"), |report| report.broken)
}

fn broken_span(fixture: &Fixture) -> Option<(u64, u64)> {
    match fault(fixture, None)? {
        ChainBreak::Mismatch {
            from_line, line, ..
        } => Some((from_line, line)),
        other => panic!("{other}"),
    }
}

#[test]
fn verify_names_the_span_of_the_first_change() {
    let fixture = mixed();
    fixture.assert_chain_covers(5);
    let flip = |at: usize| {
        edited(&fixture, |lines| {
            lines[at] = lines[at].replace("failed", "ok")
        })
    };
    assert_eq!(broken_span(&flip(0)), Some((1, 1)));
    assert_eq!(broken_span(&flip(1)), Some((2, 4)));
    assert_eq!(
        broken_span(&edited(&fixture, |lines| _ = lines.remove(0))),
        Some((1, 3))
    );
    assert_eq!(
        broken_span(&edited(&fixture, |lines| _ = lines.remove(2))),
        Some((2, 3))
    );
    assert_eq!(
        broken_span(&edited(&fixture, |lines| lines.swap(1, 2))),
        Some((2, 4))
    );
    assert_eq!(
        broken_span(&edited(&fixture, |lines| lines.insert(4, foreign("d", "ok")))),
        Some((5, 6))
    );
    assert_eq!(
        broken_span(&edited(&fixture, |lines| lines.push(lines[4].clone()))),
        Some((6, 6))
    );
    assert_eq!(
        broken_span(&edited(&fixture, |lines| _ = lines[1].pop())),
        Some((2, 3))
    );
}

#[test]
fn a_change_to_any_byte_shows_against_a_checkpoint() {
    let fixture = mixed();
    fixture.append(foreign("f", "ok"));
    let (bytes, checkpoint) = (
        fixture.text().into_bytes(),
        fixture.ledger().checkpoint().unwrap(),
    );
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        fs::write(&fixture.path, changed).unwrap();
        assert!(fault(&fixture, Some(&checkpoint)).is_some(), "byte {at}");
    }
}

#[test]
fn only_a_checkpoint_shows_a_cut_tail_or_a_rewrite() {
    let fixture = mixed();
    let checkpoint = fixture.ledger().checkpoint().unwrap();
    let cut = edited(&fixture, |lines| lines.truncate(4));
    let rewritten = edited(&fixture, |lines| lines.truncate(3));
    rewritten.record("d", Verdict::Ok);
    rewritten.record("e", Verdict::Ok);
    for tampered in [cut, rewritten, Fixture::new()] {
        assert_eq!(fault(&tampered, None), None);
        assert_eq!(
            fault(&tampered, Some(&checkpoint)),
            Some(ChainBreak::CheckpointMissing)
        );
    }
}

#[test]
fn every_earlier_checkpoint_holds_as_the_ledger_grows() {
    let fixture = Fixture::new();
    let mut tokens = Vec::new();
    for ours in [false, false, true, true, false, true, false] {
        tokens.push(fixture.ledger().checkpoint().unwrap().to_string());
        if ours {
            fixture.record("a", Verdict::Ok)
        } else {
            fixture.append(foreign("a", "ok"))
        }
    }
    for token in tokens {
        assert_eq!(
            fault(&fixture, Some(&format!(" {token}\r\n").parse().unwrap())),
            None,
            "{token}"
        );
    }
    assert_eq!(fixture.ledger().verify(None).unwrap().uncovered_lines, 1);
    assert_eq!(
        "hc1-0-abc".parse::<Checkpoint>().unwrap_err().code(),
        "INVALID_INPUT"
    );
}

#[test]
fn a_reformatted_file_does_not_pass_as_one_without_links() {
    let spaced = Fixture::holding(mixed().text().replace("\":", "\": "));
    assert!(matches!(
        fault(&spaced, None),
        Some(ChainBreak::Malformed { line: 1, .. })
    ));
    assert_eq!(
        fault(&Fixture::holding(foreign("hc_chain", "ok")), None),
        None
    );
}

#[test]
fn breaks_and_checkpoints_are_placed_rightly_across_many_chunks() {
    let fixture = Fixture::new();
    let checks = (0..100).map(|n| {
        (
            Subject::new(format!("e{n}"), "h"),
            Check::new(Verdict::Failed).method("m".repeat(3000)),
        )
    });
    fixture.ledger().record_batch(checks.clone()).unwrap();
    let checkpoint = fixture.ledger().checkpoint().unwrap();
    fixture.append(foreign(&"f".repeat(3000), "failed").repeat(200));
    fixture.ledger().record_batch(checks).unwrap();
    fixture.assert_chain_covers(400);
    assert_eq!(fault(&fixture, Some(&checkpoint)), None);
    for (line, span) in [
        (82, (82, 82)),
        (83, (83, 83)),
        (90, (90, 90)),
        (200, (101, 301)),
        (399, (399, 399)),
    ] {
        let changed = edited(&fixture, |lines| {
            lines[line - 1] = lines[line - 1].replace("failed", "FAILED")
        });
        assert_eq!(broken_span(&changed), Some(span));
    }
}
