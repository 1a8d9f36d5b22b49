//! Whatever happens to the index, the answers are those of a full scan, which `Fixture::state` checks.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, UNIX_EPOCH};

use hostcheck_ledger::CheckLedger;
use hostcheck_state::{CheckKind, Verdict};

use crate::support::{FAILED, Fixture, NEVER, OK, foreign};

fn filler(lines: usize) -> String {
    (0..lines)
        .map(|number| foreign(&format!("e{number}"), "ok"))
        .collect()
}

/// An ok and a failure of `a`, far from both ends of the file.
fn buried() -> String {
    filler(60) + &foreign("a", "ok") + &foreign("a", "failed") + &filler(60)
}

#[test]
fn a_lookup_reads_no_line_of_another_entity() {
    let fixture = Fixture::holding(buried());
    assert_eq!(fixture.state("a"), FAILED);
    // Were this line read, it would be damage that concerns everyone.
    let middle = filler(60).len() + 300;
    let mut file = fs::File::options().write(true).open(&fixture.path).unwrap();
    file.seek(SeekFrom::Start(middle as u64)).unwrap();
    file.write_all(&[0]).unwrap();
    fixture.append(foreign("b", "ok"));
    assert!(
        fixture
            .ledger()
            .history("a")
            .unwrap()
            .all(|record| record.is_ok())
    );
    assert!(
        fixture
            .ledger()
            .without_index()
            .history("a")
            .unwrap()
            .any(|record| record.is_err())
    );
}

#[test]
fn a_large_ledger_is_indexed_once_unless_that_is_turned_off() {
    let fixture = Fixture::holding(filler(8000));
    let ledger = CheckLedger::at(&fixture.path);
    let found = |ledger: &CheckLedger| {
        ledger
            .latest("e7000", CheckKind::Verification)
            .unwrap()
            .is_some()
    };
    assert!(found(&ledger.clone().without_index()) && !fixture.beside(".index").exists());

    assert!(found(&ledger));
    let segment = fixture.beside(".index/0");
    let long_ago = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let file = fs::File::options().write(true).open(&segment);
    file.unwrap().set_modified(long_ago).unwrap();
    fixture.record("e7000", Verdict::Failed);
    assert_eq!(fixture.state("e7000"), FAILED);
    assert_eq!(segment.metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn segments_are_merged_as_the_ledger_grows() {
    let fixture = Fixture::new();
    for count in 1..=150 {
        fixture.append(foreign("a", "ok"));
        assert_eq!(fixture.history("a").len(), count);
    }
    assert!(fs::read_dir(fixture.beside(".index")).unwrap().count() <= 6);
}

#[test]
fn a_corrupt_or_cut_index_changes_no_answer() {
    let fixture = Fixture::holding(buried());
    let expected = fixture.history("a");
    let segment = fixture.beside(".index/0");
    let sound = fs::read(&segment).unwrap();
    for at in (0..76).chain((76..sound.len()).step_by(7)) {
        let mut flipped = sound.clone();
        flipped[at] ^= 1;
        for bytes in [&flipped, &sound[..at]] {
            fs::write(&segment, bytes).unwrap();
            assert_eq!(fixture.history("a"), expected, "byte {at}");
        }
    }
}

#[test]
fn an_index_that_cannot_be_written_changes_no_answer() {
    let file_in_the_way = Fixture::holding(buried());
    fs::write(file_in_the_way.beside(".index"), "").unwrap();
    assert_eq!(file_in_the_way.state("a"), FAILED);

    let folder_in_the_way = Fixture::holding(buried());
    fs::create_dir_all(folder_in_the_way.beside(".index/0/x")).unwrap();
    assert_eq!(folder_in_the_way.state("a"), FAILED);
}

#[test]
fn an_index_left_from_another_file_changes_no_answer() {
    let other = buried().replace("\"a\"", "\"b\"");
    let replacements: [fn(&Fixture, &str); 3] = [
        |fixture, text| {
            fs::write(fixture.beside(".new"), text.to_owned() + &filler(1)).unwrap();
            fs::rename(fixture.beside(".new"), &fixture.path).unwrap();
        },
        |fixture, text| fs::write(&fixture.path, filler(1) + text).unwrap(),
        |fixture, text| fs::write(&fixture.path, &text[filler(50).len()..]).unwrap(),
    ];
    for replace in replacements {
        let fixture = Fixture::holding(buried());
        assert_eq!(fixture.state("a"), FAILED);
        replace(&fixture, &other);
        assert_eq!((fixture.state("b"), fixture.state("a")), (FAILED, NEVER));
    }
}

#[test]
fn a_file_overwritten_at_the_same_length_is_indexed_again() {
    let fixture = Fixture::holding(buried());
    assert_eq!(fixture.state("b"), NEVER);
    let changed = || fixture.path.metadata().unwrap().modified().unwrap();
    let before = changed();
    while changed() == before {
        fs::write(&fixture.path, buried().replace("\"a\"", "\"b\"")).unwrap();
    }
    assert_eq!(fixture.state("b"), FAILED);
}

#[test]
fn an_index_that_points_at_another_line_is_given_up() {
    let fixture = Fixture::holding(buried());
    assert_eq!(fixture.state("a"), FAILED);
    let (ok, failed) = (foreign("a", "ok"), foreign("a", "failed"));
    fs::write(
        &fixture.path,
        buried().replace(&(ok.clone() + &failed), &(failed + &ok)) + &filler(1),
    )
    .unwrap();
    assert_eq!(fixture.state("a"), OK);
}

#[test]
fn a_last_line_without_its_newline_is_not_frozen_into_the_index() {
    let fixture = Fixture::holding(foreign("a", "ok") + foreign("b", "ok").trim_end());
    assert_eq!(fixture.state("b"), OK);
    fixture.append(foreign("a", "failed"));
    assert_eq!(fixture.state("a"), Err(2));
}

#[test]
fn entities_whose_tags_collide_stay_apart() {
    assert_eq!(crc32fast::hash(b"plumless"), crc32fast::hash(b"buckeroo"));
    let fixture = Fixture::holding(foreign("plumless", "failed") + &foreign("buckeroo", "ok"));
    assert_eq!(
        (fixture.state("plumless"), fixture.state("buckeroo")),
        (FAILED, OK)
    );
}
