//! Whatever happens to the ledger or to its summary, a snapshot is that of a full scan.

#![allow(clippy::unwrap_used)]

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use hostcheck_ledger::CheckLedger;
use hostcheck_state::{CheckKind, CheckState, Damage, RecordKind, Snapshot, Subject, Verdict};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Fixture, foreign, seeded, with_fields};

const ENTITIES: [&str; 3] = ["a", "b", "ü"];
const KINDS: [&str; 3] = ["verification", "conformance", "x-walk"];
const HASHES: [&str; 2] = ["h", "longer"];
const FILES: [&str; 2] = [".index/summary", ".index/witness"];

/// Longer than the ends that a lookup compares, so that an edit beyond it is not seen there.
fn padding() -> String {
    foreign("padding", "ok").repeat(50)
}

fn answers(snapshot: &Snapshot) -> (Vec<String>, Vec<Result<CheckState, Damage>>) {
    let subjects = ENTITIES.map(|entity| HASHES.map(|hash| Subject::new(entity, hash).pinned("p")));
    let states = KINDS.iter().flat_map(|kind| {
        snapshot.states(subjects.as_flattened(), kind.parse::<RecordKind>().unwrap())
    });
    let entities = snapshot.entities().into_iter().map(str::to_owned);
    (entities.collect(), states.collect())
}

/// Holds the index as found, and then warm, against a full scan.
#[track_caller]
fn assert_agree(fixture: &Fixture) {
    let (indexed, plain) = (fixture.ledger(), fixture.ledger().without_index());
    let expected = answers(&plain.snapshot().unwrap());
    assert_eq!(answers(&indexed.snapshot().unwrap()), expected, "as found");
    assert_eq!(answers(&indexed.snapshot().unwrap()), expected, "warm");
    assert_eq!(
        indexed.health_as_recorded().unwrap(),
        plain.health_as_recorded().unwrap()
    );
}

/// Waits until the file system's clock has passed the ledger's last change, and takes a snapshot,
/// so that the next one can go by the stamp.
fn settle(fixture: &Fixture) {
    let modified = |path: &PathBuf| path.metadata().unwrap().modified().unwrap();
    let clock = fixture.beside(".clock");
    fs::write(&clock, "0").unwrap();
    let start = modified(&clock);
    while modified(&clock) == start {
        fs::write(&clock, "1").unwrap();
    }
    fixture.ledger().snapshot().unwrap();
}

#[derive(Debug, Clone)]
enum Step {
    Append(String),
    /// Appends the start of a line: a torn one, or a whole one without its newline.
    AppendPart(String, Option<Index>),
    Record(&'static str, Verdict),
    Cut(Index),
    /// Changes one byte in place, and puts the time of modification back.
    Poke(Index, u8),
    /// Moves one of an entity's oks to another, in place.
    Reassign(Index),
    /// Removes a line, in place or through a new file.
    DropLine(Index, bool),
    Settle,
    Compare,
    Save,
    Restore(usize),
    Remove(usize),
    Flip(usize, Index),
    Shorten(usize, Index),
}

fn line() -> impl Strategy<Value = String> {
    let verdicts = &["ok", "ok", "ok", "failed", "failed", "OK"];
    let pins = &["null", "\"p\"", "\"\"", "\"other\""];
    let fields = (
        select(&ENTITIES),
        select(verdicts),
        select(&HASHES),
        select(&KINDS),
        select(pins),
    );
    let record = fields.prop_map(|(entity, verdict, hash, kind, pin)| {
        let line = foreign(entity, verdict).replace("\"h\"", &format!("\"{hash}\""));
        with_fields(&line, &format!(r#""kind":"{kind}","schema_ref":{pin}"#))
    });
    prop_oneof![20 => record, 1 => select(&["\n", "\r\n", "rubbish\n"]).prop_map(str::to_owned)]
}

fn step() -> impl Strategy<Value = Step> {
    let (at, file) = (any::<Index>, || 0..FILES.len());
    let lines = prop::collection::vec(line(), 1..12).prop_map(|lines| lines.concat());
    prop_oneof![
        6 => lines.prop_map(Step::Append),
        1 => Just(Step::Append(padding())),
        2 => (line(), any::<Option<Index>>()).prop_map(|(line, at)| Step::AppendPart(line, at)),
        2 => (select(&ENTITIES), select(&[Verdict::Ok, Verdict::Failed]))
            .prop_map(|(entity, verdict)| Step::Record(entity, verdict)),
        1 => at().prop_map(Step::Cut),
        2 => (at(), select(b"\0\n\"x")).prop_map(|(at, byte)| Step::Poke(at, byte)),
        2 => at().prop_map(Step::Reassign),
        1 => (at(), any::<bool>()).prop_map(|(at, anew)| Step::DropLine(at, anew)),
        2 => Just(Step::Settle),
        8 => Just(Step::Compare),
        2 => Just(Step::Save),
        2 => file().prop_map(Step::Restore),
        1 => file().prop_map(Step::Remove),
        1 => (file(), at()).prop_map(|(file, at)| Step::Flip(file, at)),
        1 => (file(), at()).prop_map(|(file, at)| Step::Shorten(file, at)),
    ]
}

/// Edits a file in place, if it is there and not empty, and puts its time of modification back.
fn edit(path: &PathBuf, change: impl FnOnce(&mut Vec<u8>)) {
    let Some(mut bytes) = fs::read(path).ok().filter(|bytes| !bytes.is_empty()) else {
        return;
    };
    let modified = path.metadata().unwrap().modified().unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
    // Windows has no other stamp, as the manual says.
    if cfg!(unix) {
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(modified).unwrap();
    }
}

/// The first bytes stay, since a file that starts like UTF-16 is refused by every route.
fn past_start(at: Index, bytes: &[u8]) -> usize {
    at.index(bytes.len()).max(2)
}

fn take(fixture: &Fixture, saved: &mut [Option<Vec<u8>>; 2], step: Step) {
    let (ledger, files) = (&fixture.path, FILES.map(|name| fixture.beside(name)));
    match step {
        Step::Append(lines) => fixture.append(lines),
        Step::AppendPart(line, at) => {
            let length = at.map_or(line.len() - 1, |at| at.index(line.len()));
            fixture.append(&line.as_bytes()[..length]);
        }
        Step::Record(entity, verdict) => fixture.record(entity, verdict),
        Step::Cut(at) => edit(ledger, |bytes| bytes.truncate(at.index(bytes.len()))),
        Step::Poke(at, byte) => edit(ledger, |bytes| {
            let at = past_start(at, bytes);
            bytes.get_mut(at).into_iter().for_each(|old| *old = byte);
        }),
        Step::Reassign(at) => edit(ledger, |bytes| {
            let oks: Vec<_> = memchr::memmem::find_iter(bytes, r#"a","verdict":"ok"#).collect();
            if !oks.is_empty() {
                bytes[*at.get(&oks)] = b'b';
            }
        }),
        Step::DropLine(at, anew) => {
            edit(ledger, |bytes| {
                let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
                if lines.len() > 1 {
                    lines.remove(1 + at.index(lines.len() - 1));
                }
                *bytes = lines.concat();
            });
            if anew {
                fs::copy(ledger, fixture.beside(".new")).unwrap();
                fs::rename(fixture.beside(".new"), ledger).unwrap();
            }
        }
        Step::Settle => settle(fixture),
        Step::Compare => assert_agree(fixture),
        Step::Save => *saved = files.map(|path| fs::read(path).ok()),
        Step::Restore(file) => {
            if let Some(bytes) = &saved[file] {
                fs::write(&files[file], bytes).unwrap();
            }
        }
        Step::Remove(file) => drop(fs::remove_file(&files[file])),
        Step::Flip(file, at) => edit(&files[file], |bytes| *at.get_mut(bytes) ^= 1),
        Step::Shorten(file, at) => {
            edit(&files[file], |bytes| bytes.truncate(at.index(bytes.len())))
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_scan_a_warm_summary_and_a_stale_one_agree(steps in prop::collection::vec(step(), 1..40)) {
        let (fixture, mut saved) = (Fixture::holding(padding()), [None, None]);
        steps.into_iter().for_each(|step| take(&fixture, &mut saved, step));
        assert_agree(&fixture);
    }
}

fn buried(verdict: &str) -> String {
    padding() + &foreign("a", "ok") + &foreign("a", verdict) + &padding()
}

fn state(ledger: &CheckLedger, entity: &str) -> Result<CheckState, u64> {
    let snapshot = ledger.snapshot().unwrap();
    let state = snapshot.state(&Subject::new(entity, "h"), CheckKind::Verification);
    state.map_err(|damage| damage.line)
}

#[test]
fn a_summary_is_kept_until_parsing_what_follows_costs_more_than_writing_it() {
    // Several chunks, and a summary of several pieces.
    let long_name = |number| format!("{number:04000}");
    let lines: String = (0..1600).map(|n| foreign(&long_name(n), "ok")).collect();
    let fixture = Fixture::holding(&lines);
    let (ledger, summary) = (CheckLedger::at(&fixture.path), fixture.beside(FILES[0]));
    ledger.clone().without_index().snapshot().unwrap();
    assert!(!fixture.beside(".index").exists());

    ledger.snapshot().unwrap();
    let long_ago = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let file = File::options().write(true).open(&summary);
    file.unwrap().set_modified(long_ago).unwrap();
    let is_kept = || summary.metadata().unwrap().modified().unwrap() == long_ago;
    fixture.append(foreign(&long_name(7), "failed"));
    assert_eq!(state(&ledger, &long_name(7)), Ok(CheckState::CheckFailed));
    assert_eq!(state(&ledger, &long_name(1599)), Ok(CheckState::CheckedOk));
    assert!(is_kept());

    fixture.append(lines);
    assert_eq!(state(&ledger, &long_name(7)), Ok(CheckState::CheckedOk));
    assert!(!is_kept());
}

#[test]
fn an_edit_in_the_middle_is_seen_even_after_an_append_and_mends_lookups_too() {
    let fixture =
        Fixture::holding(padding() + &foreign("a", "ok") + &foreign("b", "failed") + &padding());
    assert_eq!(fixture.state("a"), Ok(CheckState::CheckedOk));
    settle(&fixture);
    assert!(fixture.beside(FILES[1]).exists());
    edit(&fixture.path, |bytes| *bytes = buried("failed").into());
    fixture.append(foreign("c", "ok"));
    assert_eq!(state(&fixture.ledger(), "a"), Ok(CheckState::CheckFailed));
    assert_eq!(fixture.state("a"), Ok(CheckState::CheckFailed));
}

#[test]
fn a_summary_with_any_byte_changed_or_cut_off_changes_no_answer() {
    let fixture = Fixture::holding(foreign("a", "ok") + "rubbish\n" + &foreign("b", "failed"));
    settle(&fixture);
    let expected = answers(&fixture.ledger().without_index().snapshot().unwrap());
    for path in FILES.map(|name| fixture.beside(name)) {
        let sound = fs::read(&path).unwrap();
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 1;
            for bytes in [&flipped, &sound[..at]] {
                fs::write(&path, bytes).unwrap();
                let found = answers(&fixture.ledger().snapshot().unwrap());
                assert_eq!(found, expected, "byte {at}");
            }
        }
    }
}

#[test]
fn another_ledgers_summary_or_a_folder_in_its_place_changes_no_answer() {
    let (passed, failed) = (
        Fixture::holding(buried("ok")),
        Fixture::holding(buried("failed")),
    );
    settle(&passed);
    fs::rename(passed.beside(".index"), failed.beside(".index")).unwrap();
    assert_eq!(state(&failed.ledger(), "a"), Ok(CheckState::CheckFailed));

    for name in FILES {
        fs::create_dir_all(passed.beside(name).join("x")).unwrap();
    }
    assert_agree(&passed);
}

#[test]
fn damage_beyond_what_health_lists_still_blocks_an_ok() {
    let lines = foreign("b", "OK").repeat(1500) + &foreign("a", "ok") + &foreign("a", "OK");
    let fixture = Fixture::holding(lines + &foreign("b", "OK"));
    assert_agree(&fixture);
    assert_eq!(state(&fixture.ledger(), "a"), Err(1502));
}
