//! A snapshot as bytes, so that a later reader can go on from it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::heads::Heads;
use super::{Position, SnapshotBuilder};
use crate::Damage;

/// All of a snapshot but its heads.
#[derive(Serialize, Deserialize)]
struct Totals {
    heads: usize,
    records: u64,
    foreign_records: BTreeMap<String, u64>,
    damaged_lines: u64,
    /// The line and offset of each damaged line that is listed or still casts doubt, oldest first.
    damage: Vec<(u64, u64)>,
}

impl SnapshotBuilder {
    /// Returns what was taken so far, in a form that only this version's [`Self::decode`] reads.
    pub fn encode(&self) -> serde_json::Result<[Cow<'_, [u8]>; 2]> {
        let snapshot = &self.0;
        let doubts = snapshot.doubt_by_entity.values().flatten();
        let kept = doubts
            .chain(&snapshot.doubt_for_all)
            .chain(&snapshot.damage);
        let mut damage: Vec<_> = kept.map(|damage| (damage.line, damage.offset)).collect();
        damage.sort_unstable();
        damage.dedup();
        let totals = serde_json::to_vec(&Totals {
            heads: snapshot.heads.len(),
            records: snapshot.records,
            foreign_records: snapshot.foreign_records.clone(),
            damaged_lines: snapshot.damaged_lines,
            damage,
        })?;
        Ok([totals.into(), snapshot.heads.arena().into()])
    }

    /// Takes back what [`Self::encode`] gave. `damage_at` reads a damaged line again.
    pub fn decode(
        [totals, arena]: [Vec<u8>; 2],
        damage_at: impl Fn(Position) -> Option<Damage>,
    ) -> Option<Self> {
        let totals: Totals = serde_json::from_slice(&totals).ok()?;
        let mut builder = Self::default();
        for (line, offset) in totals.damage {
            builder.damage(damage_at(Position { line, offset })?);
        }
        let snapshot = &mut builder.0;
        snapshot.heads = Heads::from_arena(arena, totals.heads)?;
        snapshot.records = totals.records;
        snapshot.foreign_records = totals.foreign_records;
        snapshot.damaged_lines = totals.damaged_lines;
        Some(builder)
    }
}
