//! Random histories of appends, faults and crashes, against a list of what the file should hold.

#![allow(clippy::unwrap_used)]

use std::fs;

use hostcheck_ledger::Checkpoint;
use hostcheck_state::{Check, RecordKind, Subject, Verdict};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{
    Answer, FAILED, Fixture, NEVER, OK, STALE, Script, foreign, seeded, with_fields,
};

const ENTITIES: [&str; 3] = ["a", "b", "ü"];
const KINDS: [&str; 3] = ["verification", "conformance", "x-walk"];

#[derive(Debug, Clone, Copy)]
struct Act {
    entity: &'static str,
    kind: &'static str,
    verdict: Verdict,
    hash: &'static str,
    pin: &'static str,
}

#[derive(Debug, Clone, Copy)]
enum Held {
    Record(Act),
    BadVerdict(Act),
    Rubbish,
}

#[derive(Debug, Clone)]
enum Step {
    Record(Vec<Act>),
    FailWrite(Vec<Act>, usize),
    FailSync(Vec<Act>),
    /// The writer dies after this many bytes, so nothing is rolled back.
    Crash(Vec<Act>, usize),
    Foreign(Held),
    Ask(Act),
    DropIndex,
    SaveIndex,
    RestoreIndex,
    CorruptIndex(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let verdicts = vec![Verdict::Ok, Verdict::Ok, Verdict::Failed];
    let act = (
        select(&ENTITIES),
        select(&KINDS),
        select(verdicts),
        select(&["h", "longer"]),
        select(&["p", "p2"]),
    )
        .prop_map(|(entity, kind, verdict, hash, pin)| Act {
            entity,
            kind,
            verdict,
            hash,
            pin,
        })
        .boxed();
    let batch = || prop::collection::vec(act.clone(), 1..4);
    let held = prop_oneof![
        4 => act.clone().prop_map(Held::Record),
        2 => act.clone().prop_map(Held::BadVerdict),
        1 => Just(Held::Rubbish),
    ];
    prop_oneof![
        5 => batch().prop_map(Step::Record),
        1 => (batch(), 0..600usize).prop_map(|(acts, bytes)| Step::FailWrite(acts, bytes)),
        1 => batch().prop_map(Step::FailSync),
        2 => (batch(), 1..600usize).prop_map(|(acts, bytes)| Step::Crash(acts, bytes)),
        3 => held.prop_map(Step::Foreign),
        6 => act.prop_map(Step::Ask),
        2 => select(vec![Step::DropIndex, Step::SaveIndex, Step::RestoreIndex]),
        1 => (0..2000usize).prop_map(Step::CorruptIndex),
    ]
}

struct World {
    fixture: Fixture,
    held: Vec<Held>,
    saved_segment: Option<Vec<u8>>,
    checkpoints: Vec<Checkpoint>,
}

impl World {
    fn expected(&self, question: Act) -> Answer {
        let mut damage = None;
        let same = |act: &Act| (act.entity, act.kind) == (question.entity, question.kind);
        for (index, held) in self.held.iter().enumerate().rev() {
            match held {
                Held::Record(act) if same(act) => {
                    let fresh = act.hash == question.hash
                        && (act.kind != "conformance" || act.pin == question.pin);
                    return match (act.verdict, damage, fresh) {
                        (Verdict::Ok, Some(line), _) => Err(line),
                        (_, _, false) => STALE,
                        (Verdict::Ok, ..) => OK,
                        (Verdict::Failed, ..) => FAILED,
                    };
                }
                Held::BadVerdict(act) if !same(act) => {}
                Held::Record(_) => {}
                Held::BadVerdict(_) | Held::Rubbish => damage = damage.or(Some(index as u64 + 1)),
            }
        }
        NEVER
    }

    fn ask(&self, act: Act) {
        let kind: RecordKind = act.kind.parse().unwrap();
        let subject = Subject::new(act.entity, act.hash).pinned(act.pin);
        assert_eq!(
            self.fixture.state_of(&subject, kind),
            self.expected(act),
            "{act:?}"
        );
    }

    /// Appends under `script`, and returns the refusal's code.
    fn append(&self, acts: &[Act], script: Script) -> Option<&'static str> {
        self.fixture.script(|disk| *disk = script);
        let checks = acts.iter().map(|act| {
            let kind: RecordKind = act.kind.parse().unwrap();
            (
                Subject::new(act.entity, act.hash).pinned(act.pin),
                Check::new(act.verdict).kind(kind),
            )
        });
        self.fixture
            .ledger()
            .record_batch(checks)
            .err()
            .map(|error| error.code())
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.fixture.path).unwrap()
    }

    /// Has a writer repair the tail, and add nothing.
    fn settle(&self) {
        let act = Act {
            entity: "a",
            kind: KINDS[0],
            verdict: Verdict::Ok,
            hash: "h",
            pin: "p",
        };
        assert!(
            self.append(
                &[act],
                Script {
                    short_write: Some(0),
                    ..Script::default()
                }
            )
            .is_some()
        );
    }

    fn take(&mut self, step: Step) {
        let segment = self.fixture.beside(".index/0");
        match step {
            Step::Record(acts) => {
                assert_eq!(self.append(&acts, Script::default()), None);
                assert_eq!(
                    self.fixture.script(|disk| disk.synced_length),
                    self.bytes().len() as u64
                );
                self.held.extend(acts.into_iter().map(Held::Record));
                self.checkpoints
                    .push(self.fixture.ledger().checkpoint().unwrap());
            }
            Step::FailWrite(acts, bytes) => {
                let script = Script {
                    short_write: Some(bytes),
                    ..Script::default()
                };
                assert_eq!(self.append(&acts, script), Some("CHECK_NOT_RECORDED"));
            }
            Step::FailSync(acts) => {
                let script = Script {
                    failing_syncs: 1,
                    ..Script::default()
                };
                assert_eq!(self.append(&acts, script), Some("CHECK_NOT_RECORDED"));
            }
            Step::Crash(acts, bytes) => {
                self.settle();
                let start = self.bytes().len();
                let script = Script {
                    short_write: Some(bytes),
                    failing_truncate: true,
                    ..Script::default()
                };
                assert_eq!(self.append(&acts, script), Some("CHECK_OUTCOME_UNKNOWN"));
                let whole = self.bytes()[start..]
                    .iter()
                    .filter(|byte| **byte == b'}')
                    .count();
                self.held
                    .extend(acts[..whole].iter().copied().map(Held::Record));
            }
            Step::Foreign(held) => {
                self.settle();
                self.fixture.append(match held {
                    Held::Record(act) => foreign_line(act, act.verdict.as_str()),
                    Held::BadVerdict(act) => foreign_line(act, "OK"),
                    Held::Rubbish => "rubbish\n".to_owned(),
                });
                self.held.push(held);
            }
            Step::Ask(act) => self.ask(act),
            Step::DropIndex => drop(fs::remove_dir_all(self.fixture.beside(".index"))),
            Step::SaveIndex => self.saved_segment = fs::read(segment).ok(),
            Step::RestoreIndex => drop(
                self.saved_segment
                    .as_ref()
                    .map(|bytes| fs::write(segment, bytes)),
            ),
            Step::CorruptIndex(at) => {
                if let Ok(mut bytes) = fs::read(&segment) {
                    let at = at % bytes.len();
                    bytes[at] ^= 4;
                    fs::write(segment, bytes).unwrap();
                }
            }
        }
    }
}

fn foreign_line(act: Act, verdict: &str) -> String {
    let line = foreign(act.entity, verdict).replace("\"h\"", &format!("\"{}\"", act.hash));
    let pin = if act.kind == "conformance" {
        format!("\"{}\"", act.pin)
    } else {
        "null".to_owned()
    };
    with_fields(
        &line,
        &format!(r#""kind":"{}","schema_ref":{pin}"#, act.kind),
    )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_ledger_answers_as_the_model_does(steps in prop::collection::vec(step(), 1..40)) {
        let mut world = World { fixture: Fixture::holding(""), held: Vec::new(), saved_segment: None, checkpoints: Vec::new() };
        steps.into_iter().for_each(|step| world.take(step));

        for entity in ENTITIES {
            for kind in KINDS {
                world.ask(Act { entity, kind, verdict: Verdict::Ok, hash: "h", pin: "p" });
            }
            let found = world.fixture.ledger().history(entity).unwrap().flatten();
            let found: Vec<_> = found.map(|record| (record.kind.to_string(), record.verdict, record.entity_hash)).collect();
            let expected = world.held.iter().filter_map(|held| match held {
                Held::Record(act) if act.entity == entity => Some((act.kind.to_owned(), act.verdict, act.hash.to_owned())),
                _ => None,
            });
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        }
        for checkpoint in world.checkpoints.iter().map(Some).chain([None]) {
            let report = world.fixture.ledger().verify(checkpoint).unwrap();
            prop_assert_eq!(report.broken, None);
            prop_assert_eq!(report.covered_lines + report.uncovered_lines, world.held.len() as u64);
        }
    }
}
