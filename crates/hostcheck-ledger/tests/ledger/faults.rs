//! What an append does when the disk refuses, or another program writes at the same moment.

use hostcheck_state::{Check, Subject, Verdict};

use crate::support::{FAILED, Fixture, NEVER, OK, Script, foreign};

#[test]
fn a_batch_is_synced_once_and_whole() {
    let fixture = Fixture::new();
    let subject = Subject::new("a", "h");
    fixture
        .ledger()
        .record_batch((0..1000).map(|_| (&subject, Check::new(Verdict::Ok))))
        .unwrap();
    assert_eq!(
        fixture.script(|disk| (disk.syncs, disk.synced_length)),
        (1, fixture.text().len() as u64)
    );
}

#[test]
fn new_directories_are_synced_with_the_first_record_only() {
    let mut fixture = Fixture::new();
    let root = fixture.directory.path().canonicalize().unwrap();
    fixture.path = root.join("x/y/checks.jsonl");
    fixture.record("a", Verdict::Ok);
    let synced = fixture.script(|disk| std::mem::take(&mut disk.synced_directories));
    assert_eq!(synced[..3], [root.join("x/y"), root.join("x"), root]);
    fixture.record("a", Verdict::Ok);
    assert_eq!(fixture.script(|disk| disk.synced_directories.len()), 0);
}

#[test]
fn a_failed_append_leaves_the_file_as_it_was() {
    let faults: [fn(&mut Script); 4] = [
        |disk| disk.short_write = Some(0),
        |disk| disk.short_write = Some(40),
        |disk| disk.failing_syncs = 1,
        |disk| disk.failing_directory_sync = true,
    ];
    for fault in faults {
        let fixture = Fixture::holding(foreign("a", "failed"));
        fixture.script(fault);
        assert_eq!(
            fixture.try_record("a", Verdict::Ok).unwrap_err().code(),
            "CHECK_NOT_RECORDED"
        );
        assert_eq!(fixture.text(), foreign("a", "failed"));
    }
}

#[test]
fn a_failed_rollback_says_that_the_outcome_is_unknown() {
    for (failing_syncs, failing_truncate, found) in [(1, true, OK), (2, false, NEVER)] {
        let fixture = Fixture::new();
        fixture.script(|disk| {
            *disk = Script {
                failing_syncs,
                failing_truncate,
                ..Script::default()
            }
        });
        assert_eq!(
            fixture.try_record("a", Verdict::Ok).unwrap_err().code(),
            "CHECK_OUTCOME_UNKNOWN"
        );
        assert_eq!(fixture.state("a"), found);
    }
}

#[test]
fn a_foreign_line_that_slips_in_first_is_covered() {
    let fixture = Fixture::new();
    fixture.record("a", Verdict::Ok);
    fixture.script(|disk| disk.intruders = Some((foreign("a", "failed"), String::new())));
    fixture.record("b", Verdict::Ok);
    assert_eq!((fixture.state("a"), fixture.state("b")), (FAILED, OK));
    fixture.assert_chain_covers(3);
}

#[test]
fn a_rollback_never_erases_a_foreign_line() {
    let fixture = Fixture::new();
    fixture.script(|disk| {
        disk.intruders = Some((String::new(), foreign("b", "failed")));
        disk.failing_syncs = 1;
    });
    assert_eq!(
        fixture.try_record("a", Verdict::Ok).unwrap_err().code(),
        "CHECK_OUTCOME_UNKNOWN"
    );
    assert_eq!(fixture.state("b"), FAILED);
}
