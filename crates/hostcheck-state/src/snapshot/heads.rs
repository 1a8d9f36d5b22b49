//! The newest record of each entity and kind, packed so that a million lines allocate little.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Brief, Position};
use crate::Verdict;

#[derive(Debug, Clone, Default)]
pub(super) struct Heads {
    table: HashTable<Head>,
    /// Per head, its entity, kind, hash and pin, end to end.
    text: Vec<u8>,
    hasher: RandomState,
}

#[derive(Debug, Clone, Copy)]
struct Head {
    position: Position,
    start: usize,
    room: u32,
    /// Of the entity, kind, hash and pin. The line limit keeps each far below `u32::MAX`.
    lengths: [u32; 4],
    pinned: bool,
    verdict: Verdict,
}

impl Head {
    fn parts<'a>(&self, text: &'a [u8]) -> [&'a [u8]; 4] {
        let mut at = self.start;
        self.lengths.map(|length| {
            at += length as usize;
            &text[at - length as usize..at]
        })
    }

    fn is(&self, text: &[u8], entity: &str, kind: &str) -> bool {
        let [own_entity, own_kind, ..] = self.parts(text);
        own_entity == entity.as_bytes() && own_kind == kind.as_bytes()
    }

    fn unpack<'a>(&self, text: &'a [u8]) -> (Position, Brief<'a>) {
        let [entity, kind, hash, pin] = self
            .parts(text)
            .map(|part| str::from_utf8(part).unwrap_or_default());
        let pin = self.pinned.then_some(pin);
        (
            self.position,
            Brief {
                entity,
                kind,
                verdict: self.verdict,
                hash,
                pin,
            },
        )
    }
}

fn hash_key(state: &RandomState, entity: &[u8], kind: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(entity);
    hasher.write(kind);
    hasher.finish()
}

impl Heads {
    pub(super) fn replace(&mut self, position: Position, brief: &Brief<'_>) {
        let Self {
            table,
            text,
            hasher,
        } = self;
        let entry = table.entry(
            hash_key(hasher, brief.entity.as_bytes(), brief.kind.as_bytes()),
            |head| head.is(text, brief.entity, brief.kind),
            |head| {
                let [entity, kind, ..] = head.parts(text);
                hash_key(hasher, entity, kind)
            },
        );
        let parts = [
            brief.entity,
            brief.kind,
            brief.hash,
            brief.pin.unwrap_or_default(),
        ];
        let needed: usize = parts.iter().map(|part| part.len()).sum();
        let (start, room) = match &entry {
            Entry::Occupied(held) if held.get().room as usize >= needed => {
                let Head { start, room, .. } = *held.get();
                let mut at = start + brief.entity.len() + brief.kind.len();
                for part in &parts[2..] {
                    text[at..at + part.len()].copy_from_slice(part.as_bytes());
                    at += part.len();
                }
                (start, room)
            }
            _ => {
                parts
                    .iter()
                    .for_each(|part| text.extend_from_slice(part.as_bytes()));
                (text.len() - needed, needed as u32)
            }
        };
        let lengths = parts.map(|part| part.len() as u32);
        let pinned = brief.pin.is_some();
        entry.insert(Head {
            position,
            start,
            room,
            lengths,
            pinned,
            verdict: brief.verdict,
        });
    }

    pub(super) fn get(&self, entity: &str, kind: &str) -> Option<(Position, Brief<'_>)> {
        let hash = hash_key(&self.hasher, entity.as_bytes(), kind.as_bytes());
        let head = self
            .table
            .find(hash, |head| head.is(&self.text, entity, kind))?;
        Some(head.unpack(&self.text))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Position, Brief<'_>)> {
        self.table.iter().map(|head| head.unpack(&self.text))
    }
}
