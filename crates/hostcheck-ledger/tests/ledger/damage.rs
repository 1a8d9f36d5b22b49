use std::fs::File;

use hostcheck_ledger::{DamageCause, MAX_LINE_BYTES};
use hostcheck_state::{Check, CheckKind, Subject, Verdict};

use crate::support::{Answer, FAILED, Fixture, NEVER, OK, foreign, with_fields};

const BLOCKED: Answer = Err(4);

/// Puts `line` after three oks, and returns a's verification, a's conformance and b's verification.
fn states_after(line: impl AsRef<[u8]>) -> [Answer; 3] {
    let conformance = with_fields(&foreign("a", "ok"), r#""kind":"conformance""#);
    let fixture = Fixture::holding(foreign("a", "ok") + &conformance + &foreign("b", "ok"));
    fixture.append(line);
    let a = Subject::new("a", "h");
    [
        fixture.state("a"),
        fixture.state_of(&a, CheckKind::Conformance),
        fixture.state("b"),
    ]
}

fn spoil(line: &str, text: &str) -> Vec<u8> {
    let mut bytes = line.as_bytes().to_vec();
    bytes[line.find(text).unwrap_or_default()] = 0xff;
    bytes
}

#[test]
fn a_legible_entity_and_kind_confine_the_damage() {
    let failed = foreign("a", "failed");
    let conformance = with_fields(&failed, r#""kind":"conformance""#);
    assert_eq!(states_after(foreign("a", "FAILED")), [BLOCKED, OK, OK]);
    assert_eq!(states_after(spoil(&failed, "cli")), [BLOCKED, OK, OK]);
    assert_eq!(
        states_after(failed.replace(r#""actor":"cli","#, "")),
        [BLOCKED, OK, OK]
    );
    assert_eq!(
        states_after(with_fields(&failed, r#""verdict":"ok""#)),
        [BLOCKED, OK, OK]
    );
    let loose_finding = r#""finding":{"code":"c","message":"m","line":3}"#;
    assert_eq!(
        states_after(with_fields(&failed, loose_finding)),
        [BLOCKED, OK, OK]
    );
    assert_eq!(
        states_after(conformance.replace("failed", "fail")),
        [OK, BLOCKED, OK]
    );
    assert_eq!(
        states_after(conformance.replace("}\n", "\n")),
        [OK, BLOCKED, OK]
    );
    assert_eq!(
        states_after(with_fields(&foreign("a", "meh"), r#""kind":"x-walk""#)),
        [OK; 3]
    );
}

#[test]
fn an_illegible_kind_concerns_every_kind_of_its_entity() {
    let failed = foreign("a", "failed");
    for line in [
        with_fields(&failed, r#""kind":"conformence""#).into_bytes(),
        with_fields(&failed, r#""kind":"x-Bad""#).into_bytes(),
        with_fields(&failed, r#""kind":7"#).into_bytes(),
        spoil(&with_fields(&failed, r#""kind":"conformance""#), "kind"),
        format!("{}\n", &failed[..30]).into_bytes(),
    ] {
        assert_eq!(
            states_after(&line),
            [BLOCKED, BLOCKED, OK],
            "{}",
            line.escape_ascii()
        );
    }
}

#[test]
fn an_illegible_entity_concerns_everyone() {
    let failed = foreign("other", "failed");
    for line in [
        "<<<<<<< HEAD\n".to_owned(),
        "[1]\n".to_owned(),
        format!("{}\n", &failed[..20]),
        failed.replace("other", "ot\"her"),
        failed.replace("actor", "\0\0\0\0\0"),
        failed.replace('\n', r#"{"ts":6,"ent"#) + "\n",
    ] {
        assert_eq!(states_after(&line), [BLOCKED; 3], "{line:?}");
    }
    assert_eq!(
        states_after(spoil(&failed, "other")),
        [BLOCKED, OK, BLOCKED]
    );
}

#[test]
fn records_that_ran_together_concern_each_of_their_entities() {
    let torn = &foreign("other", "ok")[..30];
    assert_eq!(
        states_after(format!("{torn}{}", foreign("b", "failed"))),
        [OK, OK, BLOCKED]
    );
    let joined = foreign("a", "failed").replace('\n', "\r") + &foreign("b", "failed");
    assert_eq!(states_after(joined), [BLOCKED; 3]);
}

#[test]
fn damage_blocks_only_an_ok_and_only_until_the_next_check() {
    let fixture = Fixture::holding(foreign("a", "ok") + &foreign("b", "failed") + "\nrubbish\n");
    assert_eq!(
        [fixture.state("a"), fixture.state("b"), fixture.state("c")],
        [Err(4), FAILED, NEVER]
    );
    let error = fixture
        .ledger()
        .latest("a", CheckKind::Verification)
        .unwrap_err();
    assert_eq!(error.code(), "LEDGER_DAMAGED");
    assert!(error.to_string().contains("line 4 is damaged"), "{error}");

    fixture.record("a", Verdict::Ok);
    assert_eq!(fixture.state("a"), OK);
    let history: Vec<_> = fixture
        .ledger()
        .history("a")
        .unwrap()
        .map(|item| item.is_ok())
        .collect();
    assert_eq!(history, [true, false, true]);
}

#[test]
fn the_message_names_the_cause() {
    let line = foreign("a", "ok");
    for (text, words) in [
        (
            line.replace(":5,", ":5.0,"),
            "in `ts`, invalid type: floating point `5.0`",
        ),
        (
            foreign("a", "OK"),
            "unknown verdict \"OK\": use `ok` or `failed`",
        ),
        (line.repeat(2).replace('\n', "\r"), "lines end in CR alone"),
        (
            format!("[{}]", line.trim_end()),
            "expected one JSON object a line",
        ),
        (
            with_fields(&line, r#""finding":{"\u001b[2J":1}"#),
            "unknown field `\u{fffd}[2J`",
        ),
    ] {
        let message = Fixture::holding(text)
            .ledger()
            .health_as_recorded()
            .unwrap()
            .damage[0]
            .to_string();
        assert!(
            message.contains(words) && !message.contains("at line"),
            "{message}"
        );
    }
}

#[test]
fn damage_beyond_the_listed_thousand_still_blocks() {
    let fixture =
        Fixture::holding("rubbish\n".repeat(1200) + &foreign("a", "ok") + &foreign("a", "OK"));
    let health = fixture.ledger().health_as_recorded().unwrap();
    assert_eq!((health.damaged_lines, health.damage.len()), (1201, 1000));
    assert_eq!(fixture.state("a"), Err(1202));
}

#[test]
fn a_line_at_the_limit_is_a_record_and_one_byte_more_is_not() {
    let fixture = Fixture::new();
    let record = |length| {
        fixture.ledger().record(
            &Subject::new("a", "h"),
            Check::new(Verdict::Ok).method("m".repeat(length)),
        )
    };
    record(0).unwrap();
    let room = MAX_LINE_BYTES - fixture.text().trim_end().len();
    assert_eq!(record(room + 1).unwrap_err().code(), "INVALID_INPUT");
    record(room).unwrap();

    let text = fixture.text();
    assert_eq!(
        Fixture::holding(text.replace('\n', "\r\n"))
            .history("a")
            .len(),
        2
    );
    assert_eq!(
        Fixture::holding(text.replace("\"mm", "\"mmm")).state("a"),
        Err(2)
    );
}

#[test]
fn a_huge_line_is_reported_and_the_chain_goes_on_across_it() {
    let first = foreign("a", "ok");
    let fixture = Fixture::holding(&first);
    let huge = MAX_LINE_BYTES as u64 + 300_000;
    File::options()
        .write(true)
        .open(&fixture.path)
        .unwrap()
        .set_len(first.len() as u64 + huge)
        .unwrap();
    let damage = fixture.ledger().health_as_recorded().unwrap().damage;
    assert_eq!(
        damage[0].cause,
        DamageCause::TooLong {
            length: huge,
            limit: MAX_LINE_BYTES as u64
        }
    );

    fixture.record("b", Verdict::Ok);
    assert_eq!((fixture.state("a"), fixture.state("b")), (Err(2), OK));
    Fixture::holding(fixture.text().replace('\n', "\r\n")).assert_chain_covers(3);
}
