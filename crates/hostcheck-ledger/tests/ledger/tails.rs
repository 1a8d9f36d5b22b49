//! A crash can cut a file anywhere. The next record must not be lost to what it left.

use std::fs;

use hostcheck_state::{Check, Subject, Verdict};

use crate::support::{FAILED, Fixture, OK, foreign};

#[test]
fn a_cut_at_every_byte_keeps_the_whole_lines_and_sets_the_rest_aside() {
    let source = Fixture::new();
    let subject = Subject::new("a", "h");
    let tricky = Check::new(Verdict::Failed)
        .method("{\"é\"} 🙂 \u{1}")
        .extra("n", serde_json::json!([-1.5e30, {}, null]));
    source
        .ledger()
        .record_batch([(&subject, Check::new(Verdict::Ok)), (&subject, tricky)])
        .unwrap();
    let (bytes, records) = (source.text().into_bytes(), source.history("a"));
    let ends: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at] == b'\n').collect();

    for cut in 0..=bytes.len() {
        let fixture = Fixture::holding(&bytes[..cut]);
        let whole = ends.iter().filter(|end| **end <= cut).count();
        assert_eq!(fixture.history("a"), records[..whole], "cut at {cut}");
        fixture.assert_chain_covers(whole as u64);

        fixture.record("b", Verdict::Ok);
        assert_eq!(fixture.state("b"), OK, "cut at {cut}");
        assert_eq!(fixture.history("a"), records[..whole], "cut at {cut}");
        fixture.assert_chain_covers(whole as u64 + 1);
        let kept = whole.checked_sub(1).map_or(0, |last| ends[last] + 1);
        let fragment = (kept < cut).then(|| [&bytes[kept..cut], b"\n"].concat());
        assert_eq!(
            fs::read(fixture.beside(".torn")).ok(),
            fragment,
            "cut at {cut}"
        );
    }
}

#[test]
fn zeros_left_by_a_crash_are_a_torn_tail() {
    let fixture = Fixture::holding(foreign("a", "ok") + "{\"ts\":6,\0\0\0\0\0\0");
    assert_eq!(fixture.state("a"), OK);
    fixture.record("a", Verdict::Failed);
    assert_eq!(fixture.state("a"), FAILED);
    fixture.assert_chain_covers(2);
}

#[test]
fn a_damaged_last_line_does_not_pass_for_torn() {
    let failed = foreign("a", "failed");
    for last in [
        failed.replace('\n', "x"),
        failed.trim_end().replace("\"cli\"", "cli"),
    ] {
        let fixture = Fixture::holding(foreign("a", "ok") + &last);
        assert_eq!(fixture.state("a"), Err(2), "{last}");
        fixture.record("b", Verdict::Ok);
        assert_eq!(fixture.state("a"), Err(2), "{last}");
    }
}

#[test]
fn a_fragment_stays_in_the_ledger_until_it_is_safe_in_the_side_file() {
    let text = foreign("a", "ok") + "{\"ts\":6";
    let fixture = Fixture::holding(&text);
    fs::create_dir(fixture.beside(".torn")).unwrap();
    let error = fixture.try_record("a", Verdict::Ok).unwrap_err();
    assert!(error.to_string().contains("checks.jsonl.torn"), "{error}");
    assert_eq!(fixture.text(), text);
}
