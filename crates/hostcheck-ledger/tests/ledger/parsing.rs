//! The quick reader against the general one, and every reader against arbitrary bytes.

use hostcheck_state::{CheckRecord, Subject, Verdict, derive_state_pinned};
use proptest::prelude::*;

use crate::support::{Fixture, OK, seeded};

const FULL: &str = concat!(
    r#"{"ts":10,"observed_at":0,"entity":"a","verdict":"failed","method":"q\"\u00e9é\\","entity_hash":"h","#,
    r#""actor":"c","client":"c","role":"r","identity":"i","kind":"x-w","schema_ref":"p","#,
    r#""finding":{"code":"c","section":"s","message":"m","evidence":"e"},"renamed_from":"o","#,
    r#""carried_from":{"hash":"g","reason":"r"},"rol":"v"}"#,
);

#[test]
fn a_line_with_any_one_edit_reads_as_the_general_parser_reads_it() {
    let pieces = [
        "",
        "\"",
        "\\",
        "\t",
        " ",
        "!",
        "0",
        "-",
        "e",
        ",",
        "}",
        r"\u0061",
        r"\ud800",
        r"\ud83d\ude42",
        "9999999999999999999",
    ];
    let mut lines = Vec::new();
    for (at, character) in FULL.char_indices() {
        for (piece, rest) in pieces
            .iter()
            .flat_map(|piece| [(piece, at), (piece, at + character.len_utf8())])
        {
            // Each line has its own entity, unless the edit took that away.
            let line = format!("{}{piece}{}", &FULL[..at], &FULL[rest..]);
            lines.push(
                line.replacen("\"entity\":\"", &format!("\"entity\":\"{}", lines.len()), 1) + "\n",
            );
        }
    }
    let (sound, damaged): (Vec<_>, Vec<_>) = lines
        .into_iter()
        .partition(|line| serde_json::from_str::<CheckRecord>(line).is_ok());
    assert!(sound.len() > 1000 && damaged.len() > 1000);

    let health = Fixture::holding(damaged.concat())
        .ledger()
        .health_as_recorded()
        .unwrap();
    assert_eq!(
        (health.records, health.damaged_lines),
        (0, damaged.len() as u64)
    );
    let snapshot = Fixture::holding(sound.concat())
        .ledger()
        .snapshot()
        .unwrap();
    for line in sound {
        let record: CheckRecord = serde_json::from_str(&line).unwrap();
        let expected = derive_state_pinned(Some(&record), "h", Some("p"));
        let subject = Subject::new(&record.entity, "h").pinned("p");
        assert_eq!(
            snapshot.state(&subject, &record.kind),
            Ok(expected),
            "{line}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn whatever_a_file_holds_the_next_record_is_kept(
        pieces in prop::collection::vec(prop_oneof![
            prop::collection::vec(any::<u8>(), 0..12),
            (0..FULL.len(), 0..FULL.len()).prop_map(|(a, b)| FULL.as_bytes()[a.min(b)..a.max(b)].to_vec()),
            prop::sample::select(vec![FULL, "\n", "\r\n", "\u{feff}"]).prop_map(Vec::from),
        ], 0..10),
    ) {
        // The space keeps the start from reading as UTF-16, which is refused.
        let fixture = Fixture::holding([b" ".to_vec(), pieces.concat()].concat());
        let before = fixture.ledger().health_as_recorded().unwrap();
        fixture.record("new", Verdict::Ok);
        prop_assert_eq!(fixture.state("new"), OK);
        let after = fixture.ledger().health_as_recorded().unwrap();
        prop_assert_eq!((after.records, after.damage), (before.records + 1, before.damage));
        fixture.assert_chain_covers(after.records + after.damaged_lines);
    }
}
