//! The newest record of each entity and kind.
//!
//! Folding a large ledger is bound by cache misses, so a head is one run of bytes in an arena:
//! a header, then its entity, kind, hash and pin.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Brief, Position};
use crate::Verdict;

/// How many heads are fetched from memory together.
pub(super) const GROUP: usize = 32;
const CACHE_LINE: usize = 64;

#[derive(Debug, Clone, Default)]
pub(super) struct Heads {
    /// Where each head starts in the arena.
    table: HashTable<usize>,
    arena: Vec<u8>,
    hasher: RandomState,
}

struct Header {
    position: Position,
    /// Of the entity, kind, hash and pin. The line limit keeps each far below `u32::MAX`.
    lengths: [usize; 4],
    /// The bytes set aside for those four.
    room: usize,
    pinned: bool,
    verdict: Verdict,
    /// The head outgrew this place, and has another.
    moved: bool,
}

impl Header {
    const BYTES: usize = 39;

    #[inline(always)]
    fn read(head: &[u8]) -> Self {
        let head = &head[..Self::BYTES];
        let long = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| head[at + byte]));
        let short =
            |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| head[at + byte])) as usize;
        Self {
            position: Position {
                line: long(0),
                offset: long(8),
            },
            lengths: [short(16), short(20), short(24), short(28)],
            room: short(32),
            pinned: head[36] != 0,
            verdict: if head[37] != 0 {
                Verdict::Ok
            } else {
                Verdict::Failed
            },
            moved: head[38] != 0,
        }
    }

    #[inline(always)]
    fn write(&self, head: &mut [u8]) {
        let head = &mut head[..Self::BYTES];
        head[..8].copy_from_slice(&self.position.line.to_le_bytes());
        head[8..16].copy_from_slice(&self.position.offset.to_le_bytes());
        for (index, length) in self.lengths.into_iter().enumerate() {
            head[16 + index * 4..][..4].copy_from_slice(&(length as u32).to_le_bytes());
        }
        head[32..36].copy_from_slice(&(self.room as u32).to_le_bytes());
        head[36] = u8::from(self.pinned);
        head[37] = u8::from(self.verdict == Verdict::Ok);
        head[38] = u8::from(self.moved);
    }
}

#[inline(always)]
fn key_of(head: &[u8]) -> (&[u8], &[u8]) {
    let [entity, kind, ..] = Header::read(head).lengths;
    head[Header::BYTES..][..entity + kind].split_at(entity)
}

#[inline(always)]
fn hash_key(state: &RandomState, (entity, kind): (&[u8], &[u8])) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(entity);
    hasher.write(kind);
    hasher.finish()
}

fn unpack(head: &[u8]) -> (Position, Brief<'_>) {
    let Header {
        position,
        lengths,
        pinned,
        verdict,
        ..
    } = Header::read(head);
    let text = str::from_utf8(&head[Header::BYTES..][..lengths.iter().sum()]).unwrap_or_default();
    let (entity, rest) = text.split_at(lengths[0]);
    let (kind, rest) = rest.split_at(lengths[1]);
    let (hash, pin) = rest.split_at(lengths[2]);
    (
        position,
        Brief {
            entity,
            kind,
            verdict,
            hash,
            pin: pinned.then_some(pin),
        },
    )
}

impl Heads {
    /// Makes each record in turn the newest of its entity and kind.
    pub(super) fn replace_all(&mut self, records: &[(Position, Brief<'_>)]) {
        for group in records.chunks(GROUP) {
            let hashes = self.warm(group.iter().map(|(_, brief)| (brief.entity, brief.kind)));
            for (hash, (position, brief)) in hashes.into_iter().zip(group) {
                self.replace(hash, *position, brief);
            }
        }
    }

    /// Touches the likely heads in loops so short that the processor overlaps their cache misses.
    /// Returns the hashes of the keys, of which it takes one group.
    pub(super) fn warm<'a>(&self, keys: impl Iterator<Item = (&'a str, &'a str)>) -> [u64; GROUP] {
        let mut hashes = [0; GROUP];
        for (hash, (entity, kind)) in hashes.iter_mut().zip(keys) {
            *hash = hash_key(&self.hasher, (entity.as_bytes(), kind.as_bytes()));
        }
        let mut starts = [0; GROUP];
        for (start, hash) in starts.iter_mut().zip(hashes) {
            *start = self.table.find(hash, |_| true).copied().unwrap_or_default();
        }
        let byte = |at: usize| self.arena.get(at).copied().unwrap_or_default();
        let touch = |sum, start| {
            sum ^ byte(start) ^ byte(start + CACHE_LINE) ^ byte(start + CACHE_LINE * 3 / 2)
        };
        black_box(starts.into_iter().fold(0, touch));
        hashes
    }

    #[inline(always)]
    fn replace(&mut self, key_hash: u64, position: Position, brief: &Brief<'_>) {
        let Self {
            table,
            arena,
            hasher,
        } = self;
        let (entity, kind) = (brief.entity.as_bytes(), brief.kind.as_bytes());
        let (hash, pin) = (
            brief.hash.as_bytes(),
            brief.pin.unwrap_or_default().as_bytes(),
        );
        let entry = table.entry(
            key_hash,
            |start| key_of(&arena[*start..]) == (entity, kind),
            |start| hash_key(hasher, key_of(&arena[*start..])),
        );
        let lengths = [entity.len(), kind.len(), hash.len(), pin.len()];
        let needed = lengths.iter().sum();
        let held = match &entry {
            Entry::Occupied(held) => Some((*held.get(), Header::read(&arena[*held.get()..]).room)),
            Entry::Vacant(_) => None,
        };
        let (start, room) = held.filter(|(_, room)| *room >= needed).unwrap_or_else(|| {
            if let Some((outgrown, _)) = held {
                let head = &mut arena[outgrown..];
                Header {
                    moved: true,
                    ..Header::read(head)
                }
                .write(head);
            }
            let start = arena.len();
            for part in [&[0; Header::BYTES][..], entity, kind, hash, pin] {
                arena.extend_from_slice(part);
            }
            entry.insert(start);
            (start, needed)
        });
        let head = &mut arena[start..];
        Header {
            position,
            lengths,
            room,
            pinned: brief.pin.is_some(),
            verdict: brief.verdict,
            moved: false,
        }
        .write(head);
        let (hash_place, pin_place) =
            head[Header::BYTES + entity.len() + kind.len()..].split_at_mut(hash.len());
        hash_place.copy_from_slice(hash);
        pin_place[..pin.len()].copy_from_slice(pin);
    }

    pub(super) fn get(&self, entity: &str, kind: &str) -> Option<(Position, Brief<'_>)> {
        let key = (entity.as_bytes(), kind.as_bytes());
        let start = self.table.find(hash_key(&self.hasher, key), |start| {
            key_of(&self.arena[*start..]) == key
        })?;
        Some(unpack(&self.arena[*start..]))
    }

    /// Lists the heads in arena order, which unlike the table's is kind to the cache.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Position, Brief<'_>)> {
        let mut rest = self.arena.as_slice();
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                let (head, header) = (rest, Header::read(rest));
                rest = &rest[Header::BYTES + header.room..];
                if !header.moved {
                    return Some(unpack(head));
                }
            }
            None
        })
    }
}
