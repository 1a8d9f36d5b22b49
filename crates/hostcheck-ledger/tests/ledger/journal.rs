//! The journal under another key than the ledger's, as the audit log uses it.

use std::thread;

use hostcheck_ledger::{Entry, Journal, LedgerError};
use serde_json::{Value, json};

use crate::support::Fixture;

fn describe(entries: impl Iterator<Item = Result<Entry, LedgerError>>) -> Vec<String> {
    let described = entries.map(|entry| match entry {
        Ok(Entry::Line(line)) => format!("{} {}", line.number(), line.text()),
        Ok(Entry::Damaged(damage)) => format!("{} damaged", damage.line),
        Err(error) => error.to_string(),
    });
    described.collect()
}

#[test]
fn lines_come_back_by_key_with_the_damage_that_might_be_theirs() {
    let fixture = Fixture::new();
    let journal = Journal::new(&fixture.path, "unit").index_lag(0);
    journal
        .append(&[
            json!({"unit": "a"}),
            json!({"inner": {"unit": "a"}, "unit": "b"}),
        ])
        .unwrap();
    fixture.append("\nrubbish\n{\"unit\":\"b\",\n");
    journal.append(&[json!({"n": 2, "unit": "a"})]).unwrap();

    let view = journal.read().unwrap();
    let mut expected = [r#"1 {"unit":"a"}"#, "4 damaged", r#"6 {"n":2,"unit":"a"}"#];
    assert_eq!(describe(view.lines_of("a").unwrap()), expected);
    expected.reverse();
    assert_eq!(describe(view.lines_of("a").unwrap().rev()), expected);
    assert_eq!(view.lines().count(), 5);
}

#[test]
fn an_entry_without_its_key_is_refused() {
    let fixture = Fixture::new();
    for entry in [
        json!({}),
        json!({"unit": 1}),
        json!(["unit"]),
        json!("unit"),
    ] {
        let refusal = Journal::new(&fixture.path, "unit")
            .append(&[entry])
            .unwrap_err();
        assert_eq!(refusal.code(), "INVALID_INPUT");
    }
    assert!(!fixture.path.exists());
}

#[test]
fn a_view_does_not_move_even_when_the_index_does() {
    let fixture = Fixture::new();
    let journal = Journal::new(&fixture.path, "unit").index_lag(0);
    journal.append(&[json!({"unit": "a"})]).unwrap();
    let early = journal.read().unwrap();
    journal.append(&[json!({"unit": "a"})]).unwrap();
    assert_eq!(journal.read().unwrap().lines_of("a").unwrap().count(), 2);
    assert_eq!(
        (early.lines_of("a").unwrap().count(), early.lines().count()),
        (1, 1)
    );
}

#[test]
fn lines_of_any_length_are_found_across_chunk_edges() {
    let fixture = Fixture::new();
    let journal = Journal::new(&fixture.path, "unit").index_lag(0);
    let line =
        |length: usize| format!("{{\"unit\":\"a\",\"p\":\"{}\"}}\n", "p".repeat(length - 20));
    // Lines that end one before, on and one after an edge, and one that spans a whole chunk.
    let lengths = [
        (256 << 10) - 1,
        (256 << 10) + 1,
        (256 << 10) + 1,
        600_000,
        20,
    ];
    fixture.append(lengths.map(line).concat());
    let expected: Vec<_> = (1..)
        .zip(lengths)
        .map(|(n, length)| format!("{n} {}", line(length).trim_end()))
        .collect();
    let view = journal.read().unwrap();
    assert!(
        describe(view.lines()) == expected && describe(view.lines_of("a").unwrap()) == expected
    );
}

#[test]
fn reading_then_appending_under_the_lock_counts_without_gaps() {
    let fixture = Fixture::new();
    let journal = Journal::new(&fixture.path, "unit").index_lag(0);
    let attempt = || {
        let mut writer = journal.lock().unwrap();
        for _ in 0..5 {
            let number = writer.view().lines_of("a").unwrap().count();
            writer
                .append(&[json!({"unit": "a", "attempt": number})])
                .unwrap();
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(attempt)));
    let numbers = journal
        .read()
        .unwrap()
        .lines()
        .map(|entry| match entry.unwrap() {
            Entry::Line(line) => line.parse::<Value>().unwrap()["attempt"].as_u64().unwrap(),
            Entry::Damaged(damage) => panic!("{damage}"),
        });
    assert!(numbers.eq(0..20));
    assert_eq!(journal.verify(None).unwrap().covered_lines, 20);
}
