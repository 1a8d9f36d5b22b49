use hostcheck_state::{
    CHECK_KINDS, Check, CheckFinding, CheckKind, CheckRecord, RecordKind, Role, Subject, VERDICTS,
    Verdict,
};

#[test]
fn the_vocabularies_are_closed() {
    assert_eq!(
        (VERDICTS, CHECK_KINDS),
        (["ok", "failed"], ["verification", "conformance"])
    );
    for word in ["OK", "FAILED", "pass", " ok", ""] {
        assert_eq!(
            word.parse::<Verdict>().unwrap_err().code(),
            "INVALID_VERDICT"
        );
    }
    for word in ["verification", "conformance", "x-a", "x-2", "x-a--b"] {
        assert_eq!(word.parse::<RecordKind>().unwrap().as_wire(), word);
    }
    for word in [
        "conformence",
        "Verification",
        "x-",
        "x--a",
        "x-a-",
        "x-A",
        "x-a_b",
        "x-é",
        "",
    ] {
        assert_eq!(
            word.parse::<RecordKind>().unwrap_err().code(),
            "INVALID_CHECK_KIND",
            "{word}"
        );
    }
}

#[test]
fn a_finding_has_a_fixed_shape() {
    let parsed = r#"{"message":"m","code":"c","section":"s"}"#.parse();
    assert_eq!(parsed, Ok(CheckFinding::new("c", "m").section("s")));
    for json in [
        r#"{"code":"c"}"#,
        r#"{"code":" ","message":"m"}"#,
        r#"{"code":"c","message":"m","evidence":""}"#,
        r#"{"code":"c","message":"m","line":1}"#,
        r#"["c","s","m"]"#,
    ] {
        assert_eq!(
            json.parse::<CheckFinding>().unwrap_err().code(),
            "INVALID_CHECK_FINDING",
            "{json}"
        );
    }
}

#[test]
fn an_invalid_check_cannot_become_a_record() {
    let (ok, subject) = (|| Check::new(Verdict::Ok), || Subject::new("a", "h"));
    for (check, subject, words) in [
        (ok(), Subject::new(" ", "h"), "entity is blank"),
        (ok(), Subject::new("a", ""), "hash is blank"),
        (ok().identity(""), subject(), "identity is blank"),
        (
            ok().kind(CheckKind::Conformance),
            subject(),
            "needs the pin",
        ),
        (
            ok().kind(CheckKind::Conformance),
            subject().pinned(" "),
            "needs the pin",
        ),
        (
            ok().kind(RecordKind::Foreign("conformance".into())),
            subject(),
            "unknown kind",
        ),
        (
            ok().role(Role::Unknown("boss".into())),
            subject(),
            "unknown role",
        ),
        (ok().observed_at(401), subject(), "ahead of the clock"),
        (
            ok().extra("schema_ref", "mine"),
            subject(),
            "cannot be an extra key",
        ),
        (
            ok().extra("hc_chain", "mine"),
            subject(),
            "cannot be an extra key",
        ),
    ] {
        let refusal = check.stamp(&subject, 100).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
    assert_eq!(
        ok().observed_at(400).stamp(&subject(), 100).unwrap().ts,
        100
    );
}

#[test]
fn reading_keeps_what_it_does_not_know_and_drops_the_link() {
    let line = r#"{"z":1e999,"role":"boss","ts":1,"method":null,"kind":"verification","entity":"a",
        "verdict":"ok","entity_hash":"h","actor":"robot","hc_chain":"x","y":[]}"#;
    let record: CheckRecord = serde_json::from_str(line).unwrap();
    assert_eq!(
        serde_json::to_string(&record).unwrap(),
        r#"{"ts":1,"entity":"a","verdict":"ok","entity_hash":"h","actor":"robot","role":"boss","z":1e999,"y":[]}"#
    );
}
