use std::fs;

use hostcheck_ledger::{CheckLedger, MAX_LINE_BYTES, check_ledger_path};
use hostcheck_state::{Check, CheckFinding, CheckKind, RecordKind, Subject, Verdict};

use crate::support::{FAILED, Fixture, NEVER, OK, STALE, foreign};

#[test]
fn a_workspace_ledger_is_created_by_its_first_record_and_not_before() {
    let fixture = Fixture::new();
    let root = fixture.directory.path();
    let ledger = CheckLedger::for_workspace(root);
    assert_eq!(ledger.latest("a", CheckKind::Verification).unwrap(), None);
    assert!(ledger.verify(None).unwrap().is_intact());
    assert_eq!(ledger.carry_rename("a", "b").unwrap(), 0);
    assert_eq!(fs::read_dir(root).unwrap().count(), 0);

    let record = ledger
        .record(&Subject::new("a", "h"), Check::new(Verdict::Ok))
        .unwrap();
    assert_eq!(
        check_ledger_path(root),
        root.join(".memstead/state/checks/checks.jsonl")
    );
    assert!(check_ledger_path(root).is_file());
    assert_eq!(
        ledger.latest("a", CheckKind::Verification).unwrap(),
        Some(record)
    );
}

#[test]
fn each_kind_has_its_own_state() {
    let fixture = Fixture::new();
    let subject = Subject::new("a", "h").pinned("rules@1");
    let walk: RecordKind = "x-walk".parse().unwrap();
    let checks = [
        Check::new(Verdict::Failed),
        Check::new(Verdict::Ok).kind(CheckKind::Conformance),
        Check::new(Verdict::Ok).kind(&walk),
    ];
    fixture
        .ledger()
        .record_batch(checks.map(|check| (&subject, check)))
        .unwrap();

    assert_eq!(fixture.state_of(&subject, CheckKind::Verification), FAILED);
    assert_eq!(fixture.state_of(&subject, CheckKind::Conformance), OK);
    assert_eq!(
        fixture.state_of(&subject, RecordKind::Foreign("x-other".into())),
        NEVER
    );
    let repinned = subject.pinned("rules@2");
    assert_eq!(fixture.state_of(&repinned, CheckKind::Conformance), STALE);
    assert_eq!(fixture.state_of(&repinned, walk), OK);
}

#[test]
fn position_orders_records_whatever_their_times() {
    let late_ok = foreign("a", "ok").replace(":5,", ":9000,");
    assert_eq!(
        Fixture::holding(late_ok + &foreign("a", "failed")).state("a"),
        FAILED
    );
}

#[test]
fn a_batch_with_one_bad_check_writes_nothing() {
    let fixture = Fixture::new();
    let subject = Subject::new("a", "h");
    for (bad, code) in [
        (
            Check::new(Verdict::Ok).finding(CheckFinding::new("code", " ")),
            "INVALID_CHECK_FINDING",
        ),
        (
            Check::new(Verdict::Ok).kind(CheckKind::Conformance),
            "INVALID_INPUT",
        ),
        (
            Check::new(Verdict::Ok).method("m".repeat(MAX_LINE_BYTES)),
            "INVALID_INPUT",
        ),
    ] {
        let batch = [(&subject, Check::new(Verdict::Ok)), (&subject, bad)];
        assert_eq!(
            fixture.ledger().record_batch(batch).unwrap_err().code(),
            code
        );
        assert!(!fixture.path.exists());
    }
}

#[test]
fn any_text_and_extra_keys_come_back_as_they_went_in() {
    let fixture = Fixture::new();
    let text = "\"q\" \\ \n \r \0 \u{2028} \u{feff} größe 🙂 ,\"hc_chain\":\"";
    let subject = Subject::new(text, text);
    let check = Check::new(Verdict::Ok).method(text).extra("closeout", text);
    let record = fixture.ledger().record(&subject, check).unwrap();
    assert_eq!(
        record.extra.get::<String>("closeout").as_deref(),
        Some(text)
    );
    assert_eq!(fixture.history(text), [record]);
    assert_eq!(fixture.state_of(&subject, CheckKind::Verification), OK);
    fixture.assert_chain_covers(1);
}

#[test]
fn a_path_that_cannot_be_a_ledger_refuses_both_ways() {
    let fixture = Fixture::holding("a file\n");
    for path in [
        fixture.directory.path().to_owned(),
        fixture.path.join("below-a-file"),
    ] {
        let ledger = CheckLedger::at(path);
        let written = ledger.record(&Subject::new("a", "h"), Check::new(Verdict::Ok));
        assert_eq!(written.unwrap_err().code(), "CHECK_NOT_RECORDED");
        assert_eq!(ledger.snapshot().unwrap_err().code(), "LEDGER_UNREADABLE");
    }
}

#[test]
fn utf16_is_refused_by_name_and_left_alone() {
    let text = format!("\u{feff}{}", foreign("a", "ok"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let fixture = Fixture::holding(&bytes);
    assert!(
        fixture
            .ledger()
            .snapshot()
            .unwrap_err()
            .to_string()
            .contains("UTF-16")
    );
    assert!(
        fixture
            .try_record("a", Verdict::Ok)
            .unwrap_err()
            .to_string()
            .contains("UTF-16")
    );
    assert_eq!(fs::read(&fixture.path).unwrap(), bytes);
}

#[test]
fn a_file_as_editors_save_it_reads_verifies_and_grows_like_a_clean_one() {
    let clean = Fixture::holding(foreign("a", "ok"));
    clean.record("b", Verdict::Ok);
    clean.record("b", Verdict::Failed);
    let (text, checkpoint) = (clean.text(), clean.ledger().checkpoint().unwrap());
    for saved in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', " \t\n"),
        format!("\n \n{}", text.replace('\n', "\n\r\n")),
        text.trim_end().to_owned(),
        format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n").trim_end_matches('\n')
        ),
        format!("{text}  "),
    ] {
        let fixture = Fixture::holding(&saved);
        assert_eq!(
            (fixture.state("a"), fixture.state("b")),
            (OK, FAILED),
            "{saved:?}"
        );
        assert_eq!(
            fixture.ledger().checkpoint().unwrap(),
            checkpoint,
            "{saved:?}"
        );
        fixture.record("c", Verdict::Ok);
        fixture.assert_chain_covers(4);
        assert!(fixture.text().starts_with(&saved));
    }
}
