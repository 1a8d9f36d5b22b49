use std::collections::{BTreeMap, HashSet};

use hostcheck_state::{InvalidCheck, RecordKind, RenamePlanner, Subject, transition_copy};

use super::{CheckLedger, read};
use crate::{LedgerError, Writer};

impl CheckLedger {
    /// Copies the records of `old` to its new id, and returns how many there were to copy.
    ///
    /// Per kind, only records newer than the newest that `new` has are copied. So renaming twice,
    /// or there and back, adds nothing, and old history never overrides a newer check.
    pub fn carry_rename(&self, old: &str, new: &str) -> Result<usize, LedgerError> {
        require("new entity id", new)?;
        let Some(mut writer) = self.lock_existing()? else {
            return Ok(0);
        };

        // A copy's age is its original's, which lies under an id that it was renamed from.
        let mut lines = BTreeMap::new();
        let mut wanted = vec![old.to_owned(), new.to_owned()];
        let mut seen = HashSet::new();
        while let Some(entity) = wanted.pop() {
            if !seen.insert(entity.clone()) {
                continue;
            }
            for entry in writer.view().lines_of(&entity)? {
                match read::interpret(entry?) {
                    Ok((line, record)) => {
                        wanted.extend(record.renamed_from.clone());
                        lines.insert(line, Ok(record));
                    }
                    Err(damage) => _ = lines.insert(damage.line, Err(damage)),
                }
            }
        }
        let mut planner = RenamePlanner::default();
        for (line, reading) in lines {
            match reading {
                Ok(record) => planner.record(line, record),
                Err(damage) => planner.damage(damage),
            }
        }
        let copies = planner
            .plan(old, new)
            .map_err(|damage| self.journal.damaged(damage))?;
        writer.append(&copies)?;
        Ok(copies.len())
    }

    /// Copies the check that licensed a write to the hash that the write produced.
    ///
    /// Only an ok that is fresh for `before` is carried. Returns whether there was one.
    pub fn carry_transition(
        &self,
        before: &Subject<'_>,
        kind: impl Into<RecordKind>,
        new_hash: &str,
    ) -> Result<bool, LedgerError> {
        require("new hash", new_hash)?;
        let Some(mut writer) = self.lock_existing()? else {
            return Ok(false);
        };
        let latest = read::latest(writer.view(), before.entity(), &kind.into())?;
        let copy = latest.and_then(|latest| transition_copy(latest, before, new_hash));
        writer.append(copy.as_slice())?;
        Ok(copy.is_some())
    }

    /// A missing ledger has nothing to carry, and locking would create it.
    fn lock_existing(&self) -> Result<Option<Writer>, LedgerError> {
        let exists = self
            .path()
            .try_exists()
            .map_err(|cause| self.journal.unreadable(cause))?;
        exists.then(|| self.journal.lock()).transpose()
    }
}

fn require(field: &'static str, value: &str) -> Result<(), InvalidCheck> {
    if value.trim().is_empty() {
        Err(InvalidCheck::Blank(field))
    } else {
        Ok(())
    }
}
