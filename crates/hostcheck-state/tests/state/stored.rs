use hostcheck_state::{Brief, CheckKind, Position, SnapshotBuilder, Subject, Verdict};

#[test]
fn a_stored_snapshot_with_any_byte_changed_is_refused_or_read_without_a_panic() {
    let brief = |entity, kind, pin| Brief {
        entity,
        kind,
        verdict: Verdict::Ok,
        hash: "é",
        pin,
    };
    let records = [
        brief("ü", "verification", None),
        brief("ü", "verification", Some("outgrows its place")),
        brief("b", "x-walk", Some("p")),
    ]
    .map(|brief| (Position { line: 1, offset: 0 }, brief));
    let mut builder = SnapshotBuilder::default();
    builder.records(&records);
    let [totals, heads] = builder.encode().unwrap().map(|part| part.into_owned());
    let decode = |heads| SnapshotBuilder::decode([totals.clone(), heads], |_| None);
    assert_eq!(
        decode(heads.clone()).unwrap().finish().entities(),
        ["b", "ü"]
    );

    for at in 0..heads.len() {
        assert!(decode(heads[..at].to_vec()).is_none());
        for flip in [1, 4, 0xff] {
            let mut changed = heads.clone();
            changed[at] ^= flip;
            if let Some(mut builder) = decode(changed) {
                builder.records(&records);
                let snapshot = builder.finish();
                assert!(snapshot.entities().contains(&"b"));
                let subject = Subject::new("ü", "é");
                assert!(snapshot.state(&subject, CheckKind::Verification).is_ok());
            }
        }
    }
}
