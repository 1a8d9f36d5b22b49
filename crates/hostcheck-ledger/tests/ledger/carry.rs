use hostcheck_state::{Check, CheckKind, Subject, Verdict};

use crate::support::{FAILED, Fixture, NEVER, OK, STALE, foreign, with_fields};

fn rename(fixture: &Fixture, old: &str, new: &str) -> Result<usize, &'static str> {
    fixture
        .ledger()
        .carry_rename(old, new)
        .map_err(|error| error.code())
}

#[test]
fn a_rename_copies_every_record_with_its_unknown_keys() {
    let exact = r#""ticket":123456789012345678901234567890,"seen":{"by": [1.50]}"#;
    let fixture = Fixture::holding(with_fields(&foreign("a", "failed"), exact));
    fixture.record("a", Verdict::Ok);
    assert_eq!(rename(&fixture, "a", "b"), Ok(2));
    assert_eq!((fixture.state("a"), fixture.state("b")), (OK, OK));
    assert_eq!(fixture.history("b")[0].ts, 5);
    assert!(
        fixture
            .text()
            .contains(&format!(r#""renamed_from":"a",{exact},"hc_chain""#))
    );
    assert_eq!(fixture.text().matches("hc_chain").count(), 3);
    fixture.assert_chain_covers(4);
}

#[test]
fn repeated_and_circular_renames_multiply_nothing() {
    let fixture =
        Fixture::holding(foreign("a", "ok") + &foreign("a", "failed") + &foreign("a", "ok"));
    let steps = [
        ("a", "b"),
        ("a", "b"),
        ("b", "a"),
        ("b", "c"),
        ("c", "a"),
        ("a", "c"),
        ("a", "a"),
    ];
    assert_eq!(
        steps.map(|(old, new)| rename(&fixture, old, new).unwrap()),
        [3, 0, 0, 3, 0, 0, 0]
    );

    fixture.append(foreign("c", "failed"));
    assert_eq!(rename(&fixture, "c", "a"), Ok(1));
    assert_eq!(fixture.state("a"), FAILED);
}

#[test]
fn old_history_does_not_override_a_newer_record() {
    let fixture = Fixture::holding(foreign("a", "ok") + &foreign("c", "failed"));
    assert_eq!(rename(&fixture, "a", "c"), Ok(0));
    // The copy under b is the last line, but the check that it copies is still the older.
    assert_eq!(
        (rename(&fixture, "a", "b"), rename(&fixture, "b", "c")),
        (Ok(1), Ok(0))
    );
    assert_eq!(fixture.state("c"), FAILED);

    fixture.append(with_fields(&foreign("a", "ok"), r#""kind":"conformance""#));
    assert_eq!(rename(&fixture, "a", "c"), Ok(1));
    assert_eq!(
        fixture.state_of(&Subject::new("c", "h"), CheckKind::Conformance),
        OK
    );
    assert_eq!(fixture.state("c"), FAILED);
}

#[test]
fn copies_that_memstead_made_are_recognised() {
    let original = with_fields(&foreign("a", "ok"), r#""ticket":1"#);
    let fixture =
        Fixture::holding(original + &with_fields(&foreign("b", "ok"), r#""renamed_from":"a""#));
    assert_eq!(
        (rename(&fixture, "a", "b"), rename(&fixture, "b", "a")),
        (Ok(0), Ok(0))
    );
}

#[test]
fn an_ok_is_never_carried_across_damage() {
    for damaged in ["a", "b"] {
        let fixture = Fixture::holding(foreign("a", "ok") + &foreign(damaged, "FAILED"));
        assert_eq!(rename(&fixture, "a", "b"), Err("LEDGER_DAMAGED"));
        assert_eq!(fixture.state("b"), NEVER);
        let moved = fixture.ledger().carry_transition(
            &Subject::new("a", "h"),
            CheckKind::Verification,
            "h2",
        );
        assert_eq!(moved.is_err(), damaged == "a");
    }
}

#[test]
fn a_transition_carries_only_a_fresh_ok() {
    let fixture = Fixture::holding(foreign("failing", "failed"));
    let before = Subject::new("a", "h").pinned("rules@1");
    let check = Check::new(Verdict::Ok)
        .kind(CheckKind::Conformance)
        .identity("reviewer")
        .extra("n", 1);
    let original = fixture.ledger().record(&before, check).unwrap();
    let carry = |subject: &Subject<'_>, kind, hash| {
        fixture
            .ledger()
            .carry_transition(subject, kind, hash)
            .unwrap()
    };

    assert!(!carry(
        &Subject::new("failing", "h"),
        CheckKind::Verification,
        "h2"
    ));
    assert!(!carry(&before, CheckKind::Verification, "h2"));
    assert!(!carry(&before, CheckKind::Conformance, "h"));
    assert!(!carry(
        &before.clone().pinned("rules@2"),
        CheckKind::Conformance,
        "h2"
    ));
    assert!(carry(&before, CheckKind::Conformance, "h2"));
    assert!(!carry(&before, CheckKind::Conformance, "h3"));

    assert_eq!(
        fixture.state_of(
            &Subject::new("a", "h2").pinned("rules@1"),
            CheckKind::Conformance
        ),
        OK
    );
    assert_eq!(fixture.state_of(&before, CheckKind::Conformance), STALE);
    let mut copy = fixture.history("a").remove(1);
    let from = copy.carried_from.take().unwrap();
    assert_eq!(from.reason, "transition");
    copy.entity_hash = from.hash;
    assert_eq!(copy, original);
}

#[test]
fn renaming_back_does_not_leave_damage_behind() {
    let fixture = Fixture::holding(foreign("a", "ok"));
    assert_eq!(rename(&fixture, "a", "b"), Ok(1));
    fixture.append(foreign("b", "FAILED"));
    assert_eq!(rename(&fixture, "b", "a"), Err("LEDGER_DAMAGED"));
}

#[test]
fn a_transition_does_not_make_an_old_ok_younger_than_a_failure() {
    let carried = r#""carried_from":{"hash":"before","reason":"transition"}"#;
    let checked = foreign("a", "ok").replace(r#""h""#, r#""before""#);
    let fixture = Fixture::holding(
        checked + &foreign("c", "failed") + &with_fields(&foreign("a", "ok"), carried),
    );
    assert_eq!(rename(&fixture, "a", "c"), Ok(0));
    assert_eq!((fixture.state("a"), fixture.state("c")), (OK, FAILED));
}
