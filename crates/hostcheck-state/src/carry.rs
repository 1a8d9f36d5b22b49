use std::collections::HashMap;

use crate::{
    CarriedFrom, CheckRecord, CheckState, Damage, Extra, RecordKind, Subject, Verdict,
    derive_state_pinned,
};

/// Copies `latest` to `new_hash`, if it is an ok that is fresh for `before` and the hash moved.
pub fn transition_copy(
    latest: CheckRecord,
    before: &Subject<'_>,
    new_hash: &str,
) -> Option<CheckRecord> {
    let state = derive_state_pinned(Some(&latest), before.hash(), before.pin());
    (state == CheckState::CheckedOk && before.hash() != new_hash).then(|| CheckRecord {
        entity_hash: new_hash.to_owned(),
        carried_from: Some(CarriedFrom {
            hash: before.hash().to_owned(),
            reason: "transition".to_owned(),
        }),
        ..latest
    })
}

/// Decides which records a rename copies.
///
/// A copy is as old as the line that it descends from, its *origin*. Per kind, only records
/// younger than the new id's newest are copied: so none arrives twice, and none buries a newer one.
#[derive(Debug, Default)]
pub struct RenamePlanner {
    records: Vec<Traced>,
    origins: HashMap<(String, String), Origin>,
    damage: Vec<Damage>,
}

#[derive(Debug)]
struct Traced {
    record: CheckRecord,
    line: u64,
    origin: Origin,
}

/// How old a record is. A transition's copy is as old as its check, and younger than that alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    checked: u64,
    carried: u64,
}

impl RenamePlanner {
    /// Takes the next record, in file order, of either id or of one that they were renamed from.
    pub fn record(&mut self, line: u64, record: CheckRecord) {
        let act = act_of(&record);
        let source = record
            .renamed_from
            .clone()
            .map(|entity| (entity, act.clone()));
        let origin = source
            .and_then(|source| self.origins.get(&source).copied())
            .unwrap_or_else(|| Origin {
                checked: self.first_checked(&record).unwrap_or(line),
                carried: line,
            });
        self.origins.insert((record.entity.clone(), act), origin);
        self.records.push(Traced {
            record,
            line,
            origin,
        });
    }

    /// The line of the check that a transition's copy descends from.
    fn first_checked(&self, copy: &CheckRecord) -> Option<u64> {
        let from = copy.carried_from.as_ref()?;
        let is_source = |earlier: &&Traced| {
            let CheckRecord {
                entity,
                kind,
                entity_hash,
                ..
            } = &earlier.record;
            (entity, kind, entity_hash) == (&copy.entity, &copy.kind, &from.hash)
        };
        Some(self.records.iter().rfind(is_source)?.origin.checked)
    }

    /// Takes a damaged line that might concern either id.
    pub fn damage(&mut self, damage: Damage) {
        self.damage.push(damage);
    }

    /// Returns the copies to append, or the damage that an ok would be carried across.
    pub fn plan(self, old: &str, new: &str) -> Result<Vec<CheckRecord>, Damage> {
        let (sources, targets) = (self.newest_by_kind(old), self.newest_by_kind(new));
        let is_younger = |traced: &Traced| {
            targets
                .get(&traced.record.kind)
                .is_none_or(|target| traced.origin > target.origin)
        };
        // Where the new id's own ok would stand, the old id's damage may be a failure that is owed to it.
        for (kind, target) in targets
            .iter()
            .filter(|(_, target)| target.record.verdict == Verdict::Ok)
        {
            let source = sources.get(kind);
            let since = source
                .map_or(0, |source| source.line)
                .max(target.origin.checked);
            let follows = |damage: &&Damage| damage.line > since && damage.might_concern(old, kind);
            if source.is_none_or(|source| !is_younger(source))
                && let Some(damage) = self.damage.iter().find(follows)
            {
                return Err(damage.clone());
            }
        }
        let mut copies = Vec::new();
        for traced in self
            .records
            .iter()
            .filter(|traced| traced.record.entity == old)
        {
            let Some(newest) = sources.get(&traced.record.kind) else {
                continue;
            };
            if !is_younger(traced) || !is_younger(newest) {
                continue;
            }
            if traced.line == newest.line
                && let Some(damage) = self.damage_after_ok(newest, new)
            {
                return Err(damage.clone());
            }
            copies.push(CheckRecord {
                entity: new.to_owned(),
                renamed_from: Some(old.to_owned()),
                ..traced.record.clone()
            });
        }
        Ok(copies)
    }

    fn newest_by_kind(&self, entity: &str) -> HashMap<&RecordKind, &Traced> {
        let own = self
            .records
            .iter()
            .filter(|traced| traced.record.entity == entity);
        own.map(|traced| (&traced.record.kind, traced)).collect()
    }

    fn damage_after_ok(&self, newest: &Traced, new: &str) -> Option<&Damage> {
        let CheckRecord {
            entity: old,
            kind,
            verdict,
            ..
        } = &newest.record;
        self.damage
            .iter()
            .filter(|_| *verdict == Verdict::Ok)
            .find(|damage| {
                (damage.line > newest.line && damage.might_concern(old, kind))
                    || (damage.line > newest.origin.checked && damage.might_concern(new, kind))
            })
    }
}

/// What a record and its copies have in common. memstead's copies lose the extra keys.
fn act_of(record: &CheckRecord) -> String {
    let act = CheckRecord {
        entity: String::new(),
        renamed_from: None,
        extra: Extra::default(),
        ..record.clone()
    };
    format!("{act:?}")
}
