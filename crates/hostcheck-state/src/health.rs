use std::borrow::Borrow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::derive::derive;
use crate::{
    Brief, CheckKind, CheckRecord, CheckState, Damage, Independence, Position, Snapshot, Subject,
    Verdict, independence,
};

/// How a whole ledger stands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Health {
    /// The number of readable records.
    pub records: u64,
    /// The entities in each verification state.
    pub verification: StateCounts,
    /// The entities in each conformance state.
    pub conformance: StateCounts,
    /// Each foreign kind in the ledger, by name.
    pub foreign: BTreeMap<String, ForeignCounts>,
    /// The records, with their findings, that leave an engine kind `check_failed`; oldest first.
    pub failures: Vec<CheckRecord>,
    /// The independence of each `checked_ok` whose subject names its authors.
    pub independence: IndependenceCounts,
    /// The number of damaged lines.
    pub damaged_lines: u64,
    /// The first thousand of them.
    pub damage: Vec<Damage>,
}

/// How many entities are in each state of one kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StateCounts {
    /// Those with no record.
    pub never_checked: u64,
    /// Those that stand passed.
    pub checked_ok: u64,
    /// Those that stand failed.
    pub check_failed: u64,
    /// Those that have moved since their check.
    pub check_stale: u64,
    /// Those with no state, because a damaged line follows their ok.
    pub behind_damage: u64,
}

/// How much a foreign kind was used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ForeignCounts {
    /// Its records, superseded ones included.
    pub records: u64,
    /// The entities whose newest record of it is an ok that no damage follows.
    pub ok: u64,
    /// The entities whose newest record of it is a failure.
    pub failed: u64,
}

/// How many checks have each [`Independence`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IndependenceCounts {
    /// Made by someone other than the authors.
    pub confirmed_independent: u64,
    /// Made by an author.
    pub self_checked: u64,
    /// Not known to be either.
    pub unconfirmable: u64,
}

/// Sums up `snapshot` for the `current` subjects. Without them, every newest record counts as fresh.
///
/// `fetch` returns the whole record at a position, and is called only where one is needed.
pub fn health<'a, E>(
    snapshot: &Snapshot,
    current: Option<impl IntoIterator<Item = impl Borrow<Subject<'a>>>>,
    mut fetch: impl FnMut(Position) -> Result<CheckRecord, E>,
) -> Result<Health, E> {
    let mut tally = Tally {
        snapshot,
        health: Health::default(),
        failed: Vec::new(),
    };
    for (name, &records) in &snapshot.foreign_records {
        tally.health.foreign.insert(
            name.clone(),
            ForeignCounts {
                records,
                ok: 0,
                failed: 0,
            },
        );
    }
    for newest @ (position, brief) in snapshot.all_newest() {
        match CheckKind::from_wire(brief.kind) {
            None => tally.count_foreign(position, &brief),
            Some(kind) if current.is_none() => {
                tally.count(kind, Some(newest), brief.hash, brief.pin);
            }
            Some(_) => {}
        }
    }
    for subject in current.into_iter().flatten() {
        let subject = subject.borrow();
        for kind in [CheckKind::Verification, CheckKind::Conformance] {
            let newest = snapshot.newest(subject.entity(), kind.as_str());
            let state = tally.count(kind, newest, subject.hash(), subject.pin());
            if let (Some(CheckState::CheckedOk), Some((position, _))) = (state, newest)
                && subject.authors().len() > 0
            {
                tally.count_independence(independence(&fetch(position)?, subject.authors()));
            }
        }
    }
    tally.failed.sort_unstable();
    Ok(Health {
        records: snapshot.records,
        failures: tally
            .failed
            .into_iter()
            .map(fetch)
            .collect::<Result<_, E>>()?,
        damaged_lines: snapshot.damaged_lines,
        damage: snapshot.damage.clone(),
        ..tally.health
    })
}

struct Tally<'a> {
    snapshot: &'a Snapshot,
    health: Health,
    failed: Vec<Position>,
}

impl Tally<'_> {
    fn count(
        &mut self,
        kind: CheckKind,
        newest: Option<(Position, Brief<'_>)>,
        hash: &str,
        pin: Option<&str>,
    ) -> Option<CheckState> {
        let counts = match kind {
            CheckKind::Verification => &mut self.health.verification,
            CheckKind::Conformance => &mut self.health.conformance,
        };
        if newest.is_some_and(|(position, brief)| self.snapshot.doubt(position, &brief).is_some()) {
            counts.behind_damage += 1;
            return None;
        }
        let state = derive(newest.map(|(_, brief)| brief), hash, pin);
        match state {
            CheckState::NeverChecked => counts.never_checked += 1,
            CheckState::CheckedOk => counts.checked_ok += 1,
            CheckState::CheckStale => counts.check_stale += 1,
            CheckState::CheckFailed => {
                counts.check_failed += 1;
                self.failed.extend(newest.map(|(position, _)| position));
            }
        }
        Some(state)
    }

    fn count_foreign(&mut self, position: Position, brief: &Brief<'_>) {
        let Some(counts) = self.health.foreign.get_mut(brief.kind) else {
            return;
        };
        match brief.verdict {
            Verdict::Failed => counts.failed += 1,
            Verdict::Ok if self.snapshot.doubt(position, brief).is_none() => counts.ok += 1,
            Verdict::Ok => {}
        }
    }

    fn count_independence(&mut self, reading: Independence) {
        let counts = &mut self.health.independence;
        *match reading {
            Independence::ConfirmedIndependent => &mut counts.confirmed_independent,
            Independence::SelfChecked => &mut counts.self_checked,
            Independence::Unconfirmable => &mut counts.unconfirmable,
        } += 1;
    }
}
