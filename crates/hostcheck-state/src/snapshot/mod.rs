mod head;
mod heads;
mod stored;

use std::collections::{BTreeMap, HashMap};

use head::{Head, Key};
use heads::{GROUP, Heads};

use crate::derive::derive_from_bytes;
use crate::{CheckRecord, CheckState, Damage, FOREIGN_KIND_PREFIX, RecordKind, Subject, Verdict};

/// How many damaged lines are listed. The rest are counted, and still block an ok.
const LISTED_DAMAGE: usize = 1000;

/// Where a line is in its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line's number, from 1.
    pub line: u64,
    /// The byte at which it starts.
    pub offset: u64,
}

/// The fields of a record that its state depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Brief<'a> {
    /// The entity's id.
    pub entity: &'a str,
    /// The kind's wire name.
    pub kind: &'a str,
    /// The verdict.
    pub verdict: Verdict,
    /// The content hash.
    pub hash: &'a str,
    /// The pin.
    pub pin: Option<&'a str>,
}

impl<'a> From<&'a CheckRecord> for Brief<'a> {
    fn from(record: &'a CheckRecord) -> Self {
        Self {
            entity: &record.entity,
            kind: record.kind.as_wire(),
            verdict: record.verdict,
            hash: &record.entity_hash,
            pin: record.schema_ref.as_deref(),
        }
    }
}

/// A whole ledger at one moment, reduced to what answers any entity's state from memory.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    heads: Heads,
    /// The newest damaged line that might concern any entity, per legible kind.
    doubt_for_all: Vec<Damage>,
    /// The same for each legible entity.
    doubt_by_entity: HashMap<String, Vec<Damage>>,
    pub(crate) damage: Vec<Damage>,
    pub(crate) damaged_lines: u64,
    pub(crate) records: u64,
    pub(crate) foreign_records: BTreeMap<String, u64>,
}

impl Snapshot {
    /// Derives the state of `subject`, or names the damaged line that follows its newest ok.
    pub fn state(
        &self,
        subject: &Subject<'_>,
        kind: impl Into<RecordKind>,
    ) -> Result<CheckState, Damage> {
        let kind = kind.into();
        let newest = self.heads.get(Key::new(subject.entity(), kind.as_wire()));
        self.state_of(subject, newest)
    }

    /// Gives the [`state`](Self::state) of each subject in turn, faster than asking one by one.
    pub fn states(
        &self,
        subjects: &[Subject<'_>],
        kind: impl Into<RecordKind>,
    ) -> Vec<Result<CheckState, Damage>> {
        let kind = kind.into();
        let kind = kind.as_wire();
        let mut states = Vec::with_capacity(subjects.len());
        for group in subjects.chunks(GROUP) {
            let keys = group.iter().map(|subject| Key::new(subject.entity(), kind));
            let hashes = self.heads.warm(keys.clone());
            for ((subject, key), hash) in group.iter().zip(keys).zip(&hashes) {
                states.push(self.state_of(subject, self.heads.get_hashed(key, *hash)));
            }
        }
        states
    }

    #[inline(always)]
    fn state_of(
        &self,
        subject: &Subject<'_>,
        newest: Option<Head<'_>>,
    ) -> Result<CheckState, Damage> {
        let Some(newest) = newest else {
            return Ok(CheckState::NeverChecked);
        };
        if self.damaged_lines > 0 {
            let (position, brief) = newest.unpack();
            if let Some(damage) = self.doubt(position, &brief) {
                return Err(damage.clone());
            }
        }
        let (verdict, checked) = (newest.verdict(), newest.hash_and_pin());
        Ok(derive_from_bytes(
            verdict,
            checked,
            subject.hash(),
            subject.pin(),
        ))
    }

    /// Lists every entity that has a record, sorted.
    pub fn entities(&self) -> Vec<&str> {
        let mut entities: Vec<_> = self.all_newest().map(|(_, brief)| brief.entity).collect();
        entities.sort_unstable();
        entities.dedup();
        entities
    }

    pub(crate) fn newest(&self, entity: &str, kind: &str) -> Option<(Position, Brief<'_>)> {
        self.heads.get(Key::new(entity, kind)).map(Head::unpack)
    }

    pub(crate) fn all_newest(&self) -> impl Iterator<Item = (Position, Brief<'_>)> {
        self.heads.iter().map(Head::unpack)
    }

    /// Finds the last damaged line that follows an ok record and might supersede it.
    pub(crate) fn doubt(&self, position: Position, newest: &Brief<'_>) -> Option<&Damage> {
        if newest.verdict != Verdict::Ok || self.damaged_lines == 0 {
            return None;
        }
        let own = self
            .doubt_by_entity
            .get(newest.entity)
            .into_iter()
            .flatten();
        own.chain(&self.doubt_for_all)
            .filter(|damage| damage.line > position.line)
            .filter(|damage| {
                damage
                    .kind
                    .as_ref()
                    .is_none_or(|kind| kind.as_wire() == newest.kind)
            })
            .max_by_key(|damage| damage.line)
    }
}

/// Folds a ledger's records and its damaged lines, each oldest first, into a [`Snapshot`].
#[derive(Debug, Default)]
pub struct SnapshotBuilder(Snapshot);

impl SnapshotBuilder {
    /// Takes the next records. Many at a time are much faster than one.
    pub fn records(&mut self, records: &[(Position, Brief<'_>)]) {
        let snapshot = &mut self.0;
        snapshot.records += records.len() as u64;
        snapshot.heads.replace_all(records);
        for (_, brief) in records
            .iter()
            .filter(|(_, brief)| brief.kind.starts_with(FOREIGN_KIND_PREFIX))
        {
            match snapshot.foreign_records.get_mut(brief.kind) {
                Some(count) => *count += 1,
                None => _ = snapshot.foreign_records.insert(brief.kind.to_owned(), 1),
            }
        }
    }

    /// Takes the next damaged line.
    pub fn damage(&mut self, damage: Damage) {
        let snapshot = &mut self.0;
        let supersede = |doubts: &mut Vec<Damage>| {
            doubts.retain(|older| older.kind != damage.kind);
            doubts.push(damage.clone());
        };
        match &damage.entities {
            None => supersede(&mut snapshot.doubt_for_all),
            Some(entities) => entities.iter().for_each(|entity| {
                supersede(snapshot.doubt_by_entity.entry(entity.clone()).or_default());
            }),
        }
        snapshot.damaged_lines += 1;
        if snapshot.damage.len() < LISTED_DAMAGE {
            snapshot.damage.push(damage);
        }
    }

    /// Returns the snapshot of what was taken.
    pub fn finish(self) -> Snapshot {
        self.0
    }
}
