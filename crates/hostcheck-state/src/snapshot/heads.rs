//! The newest record of each entity and kind.
//!
//! Folding a large ledger is bound by cache misses, so the heads lie end to end in one arena, and
//! are fetched in groups. The arena is also what an index stores.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::head::{self, Head, Key};
use super::{Brief, Position};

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

#[inline(always)]
fn hash_key(state: &RandomState, key: Key<'_>) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(key.entity);
    if !key.kind.is_empty() {
        hasher.write(key.kind);
    }
    hasher.finish()
}

impl Heads {
    /// Takes back what [`Self::arena`] and [`Self::len`] gave; `None` if they do not fit together.
    pub(super) fn from_arena(arena: Vec<u8>, count: usize) -> Option<Self> {
        if count > arena.len() / head::HEADER_BYTES {
            return None;
        }
        let mut heads = Self {
            arena,
            ..Self::default()
        };
        let walked = heads.make_table(count);
        (walked == heads.arena.len() && heads.len() == count).then_some(heads)
    }

    pub(super) fn arena(&self) -> &[u8] {
        &self.arena
    }

    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    /// Lists the heads in a new table, and returns how far the arena holds whole ones.
    ///
    /// A table that grew by itself would visit the arena in no order, with a cache miss for each.
    fn make_table(&mut self, capacity: usize) -> usize {
        self.table = HashTable::new();
        let (mut table, mut start) = (HashTable::with_capacity(capacity), 0);
        while let Some(head) = Head::at(&self.arena, start) {
            if !head.has_moved() {
                table.insert_unique(hash_key(&self.hasher, head.key()), start, |start| {
                    hash_at(&self.hasher, &self.arena, *start)
                });
            }
            start += head.size();
        }
        self.table = table;
        start
    }

    /// Makes each record in turn the newest of its entity and kind.
    pub(super) fn replace_all(&mut self, records: &[(Position, Brief<'_>)]) {
        for group in records.chunks(GROUP) {
            if self.table.capacity() - self.len() < group.len() {
                self.make_table(self.table.capacity() * 2 + group.len());
            }
            let mut keys = [Key::default(); GROUP];
            for (key, (_, brief)) in keys.iter_mut().zip(group) {
                *key = Key::new(brief.entity, brief.kind);
            }
            let hashes = self.warm(keys[..group.len()].iter().copied());
            for ((key, hash), (position, brief)) in keys.iter().zip(&hashes).zip(group) {
                self.replace(*key, *hash, *position, brief);
            }
        }
    }

    /// Touches the likely heads in loops so short that the processor overlaps their cache misses.
    /// Returns the hashes of the keys, of which it takes one group.
    #[inline(always)]
    pub(super) fn warm<'a>(&self, keys: impl Iterator<Item = Key<'a>>) -> [u64; GROUP] {
        let mut hashes = [0; GROUP];
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = hash_key(&self.hasher, key);
        }
        let mut starts = [0; GROUP];
        for (start, hash) in starts.iter_mut().zip(&hashes) {
            *start = self
                .table
                .find(*hash, |_| true)
                .copied()
                .unwrap_or_default();
        }
        let byte = |at: usize| self.arena.get(at).copied().unwrap_or_default();
        let touch = |sum, start: &usize| {
            sum ^ byte(*start) ^ byte(start + CACHE_LINE) ^ byte(start + CACHE_LINE * 3 / 2)
        };
        black_box(starts.iter().fold(0, touch));
        hashes
    }

    #[inline(always)]
    fn replace(&mut self, key: Key<'_>, hash: u64, position: Position, brief: &Brief<'_>) {
        let Self {
            table,
            arena,
            hasher,
        } = self;
        let holds_key =
            |start: &usize| Head::at(arena, *start).is_some_and(|head| head.key() == key);
        match table.find_mut(hash, holds_key) {
            Some(start) => {
                if !head::overwrite(&mut arena[*start..], position, brief) {
                    head::mark_moved(&mut arena[*start..]);
                    *start = head::push(arena, key, position, brief);
                }
            }
            None => {
                let start = head::push(arena, key, position, brief);
                table.insert_unique(hash, start, |start| hash_at(hasher, arena, *start));
            }
        }
    }

    pub(super) fn get(&self, key: Key<'_>) -> Option<Head<'_>> {
        self.get_hashed(key, hash_key(&self.hasher, key))
    }

    /// Finds a head by the hash that [`Self::warm`] gave for its key.
    #[inline(always)]
    pub(super) fn get_hashed(&self, key: Key<'_>, hash: u64) -> Option<Head<'_>> {
        let head_at = |start: &usize| Head::at(&self.arena, *start);
        let holds_key = |start: &usize| head_at(start).is_some_and(|head| head.key() == key);
        head_at(self.table.find(hash, holds_key)?)
    }

    /// Lists the heads in arena order, which unlike the table's is kind to the cache.
    pub(super) fn iter(&self) -> impl Iterator<Item = Head<'_>> {
        let mut start = 0;
        let all = std::iter::from_fn(move || {
            Head::at(&self.arena, start).inspect(|head| start += head.size())
        });
        all.filter(|head| !head.has_moved())
    }
}

fn hash_at(hasher: &RandomState, arena: &[u8], start: usize) -> u64 {
    Head::at(arena, start).map_or(0, |head| hash_key(hasher, head.key()))
}
