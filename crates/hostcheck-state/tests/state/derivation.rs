use hostcheck_state::CheckState::{CheckFailed, CheckStale, CheckedOk, NeverChecked};
use hostcheck_state::Independence::{ConfirmedIndependent, SelfChecked, Unconfirmable};
use hostcheck_state::{
    Check, CheckKind, CheckRecord, Role, Subject, Verdict, content_hash, derive_state,
    derive_state_pinned, independence, short_content_hash,
};

fn record(check: Check) -> CheckRecord {
    check
        .stamp(&Subject::new("a", "h").pinned("p"), 100)
        .unwrap()
}

#[test]
fn a_verdict_speaks_only_for_the_hash_that_it_was_made_on() {
    assert_eq!(derive_state(None, "h"), NeverChecked);
    for (verdict, state) in [(Verdict::Ok, CheckedOk), (Verdict::Failed, CheckFailed)] {
        let record = record(Check::new(verdict));
        assert_eq!(derive_state(Some(&record), "h"), state);
        assert_eq!(
            derive_state_pinned(Some(&record), "h", Some("another pin")),
            state
        );
        assert_eq!(derive_state(Some(&record), "h2"), CheckStale);
    }
}

#[test]
fn a_pinned_record_goes_stale_when_the_pin_moves_or_goes() {
    for (verdict, state) in [(Verdict::Ok, CheckedOk), (Verdict::Failed, CheckFailed)] {
        let record = record(Check::new(verdict).kind(CheckKind::Conformance));
        let at = |hash, pin| derive_state_pinned(Some(&record), hash, pin);
        assert_eq!(at("h", Some("p")), state);
        assert_eq!(
            [at("h", Some("p2")), at("h", None), at("h2", Some("p"))],
            [CheckStale; 3]
        );
        assert_eq!(derive_state(Some(&record), "h"), CheckStale);
    }
}

#[test]
fn independence_needs_a_checking_role_and_every_identity() {
    let by = |role, identity: &str| record(Check::new(Verdict::Ok).role(role).identity(identity));
    let anonymous = record(Check::new(Verdict::Ok).role(Role::Checker));
    for (record, authors, expected) in [
        (
            by(Role::Checker, "one"),
            vec![Some("two")],
            ConfirmedIndependent,
        ),
        (
            by(Role::Verifier, "one"),
            vec![Some("two"), Some("three")],
            ConfirmedIndependent,
        ),
        (
            by(Role::Checker, "one"),
            vec![None, Some(" ONE ")],
            SelfChecked,
        ),
        (by(Role::Unspecified, "one"), vec![Some("one")], SelfChecked),
        (
            by(Role::Unspecified, "one"),
            vec![Some("two")],
            Unconfirmable,
        ),
        (by(Role::Author, "one"), vec![Some("two")], Unconfirmable),
        (
            by(Role::Checker, "one"),
            vec![Some("two"), None],
            Unconfirmable,
        ),
        (by(Role::Checker, "one"), vec![Some(" ")], Unconfirmable),
        (by(Role::Checker, "one"), vec![], Unconfirmable),
        (anonymous, vec![Some("two")], Unconfirmable),
    ] {
        assert_eq!(
            independence(&record, authors.clone()),
            expected,
            "{record:?} {authors:?}"
        );
    }
}

#[test]
fn content_hashes_are_sha256() {
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(content_hash("abc"), digest);
    assert_eq!(short_content_hash("abc"), digest[..16]);
    assert_eq!(Subject::of_content("a", "abc").hash(), digest);
}
