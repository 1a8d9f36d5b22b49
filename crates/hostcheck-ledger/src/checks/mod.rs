mod carry;
mod quick;
mod read;
mod snapshot;

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use hostcheck_state::{
    Check, CheckRecord, CheckState, Health, RecordKind, Snapshot, Subject, derive_state_pinned,
};
pub use read::History;

use crate::journal::{Dialect, Proof};
use crate::{ChainReport, Checkpoint, Journal, LedgerError};

/// The longest line of a check ledger, in bytes: 4 MiB. A longer one is neither written nor read.
pub const MAX_LINE_BYTES: usize = 4 << 20;

/// Returns where a workspace keeps its check ledger, which is where memstead keeps it.
pub fn check_ledger_path(workspace_root: impl AsRef<Path>) -> PathBuf {
    workspace_root
        .as_ref()
        .join(".memstead/state/checks/checks.jsonl")
}

/// Makes the ledger at `path` on a journal that `adjust` has changed, for tests of its insides.
pub fn adjusted_ledger(
    path: impl AsRef<Path>,
    adjust: impl FnOnce(Journal) -> Journal,
) -> CheckLedger {
    let ledger = CheckLedger::at(path);
    CheckLedger {
        journal: adjust(ledger.journal),
        ..ledger
    }
}

/// An append-only file of check records, and the states derived from it.
///
/// The handle holds no file and no lock. Any number of threads and processes may use one ledger.
#[derive(Debug, Clone)]
pub struct CheckLedger {
    journal: Journal,
    clock: fn() -> SystemTime,
}

impl CheckLedger {
    /// Names the ledger at [`check_ledger_path`]. Nothing is created before the first record.
    pub fn for_workspace(workspace_root: impl AsRef<Path>) -> Self {
        Self::at(check_ledger_path(workspace_root))
    }

    /// Names the ledger in the file at `path`. Nothing is created before the first record.
    pub fn at(path: impl AsRef<Path>) -> Self {
        let dialect = Dialect {
            quick_key: |line| quick::brief(line).map(|brief| brief.entity),
            legible_kind: read::legible_kind,
        };
        let journal = Journal::new(path, "entity")
            .line_limit(MAX_LINE_BYTES)
            .dialect(dialect);
        Self {
            journal,
            clock: SystemTime::now,
        }
    }

    /// Makes every answer come from the whole file. Reads neither use nor write the index beside it.
    #[must_use]
    pub fn without_index(self) -> Self {
        Self {
            journal: self.journal.indexed(false),
            ..self
        }
    }

    /// Stamps records from `clock` in place of the system's.
    #[must_use]
    pub fn with_clock(self, clock: fn() -> SystemTime) -> Self {
        Self { clock, ..self }
    }

    /// Returns the file's path.
    pub fn path(&self) -> &Path {
        self.journal.path()
    }

    /// Records a check of `subject`, and returns the record once it is on the disk.
    pub fn record(&self, subject: &Subject<'_>, check: Check) -> Result<CheckRecord, LedgerError> {
        let mut records = self.record_batch([(subject, check)])?;
        Ok(records.swap_remove(0))
    }

    /// Records several checks with one sync: all of them, or on an error none.
    pub fn record_batch<'a>(
        &self,
        checks: impl IntoIterator<Item = (impl Borrow<Subject<'a>>, Check)>,
    ) -> Result<Vec<CheckRecord>, LedgerError> {
        let now = (self.clock)()
            .duration_since(UNIX_EPOCH)
            .map_or(0, |since| since.as_secs());
        let stamped = checks
            .into_iter()
            .map(|(subject, check)| check.stamp(subject.borrow(), now));
        let records = stamped.collect::<Result<Vec<_>, _>>()?;
        self.journal.append(&records)?;
        Ok(records)
    }

    /// Returns the newest record of one entity and kind.
    ///
    /// If that is an ok, and a damaged line after it might have superseded it, the answer is
    /// [`LedgerError::Damaged`] until the entity is checked again.
    pub fn latest(
        &self,
        entity: &str,
        kind: impl Into<RecordKind>,
    ) -> Result<Option<CheckRecord>, LedgerError> {
        read::latest(&self.journal.read()?, entity, &kind.into())
    }

    /// Derives the state of `subject` from its [`latest`](Self::latest) record.
    pub fn state(
        &self,
        subject: &Subject<'_>,
        kind: impl Into<RecordKind>,
    ) -> Result<CheckState, LedgerError> {
        let latest = self.latest(subject.entity(), kind)?;
        Ok(derive_state_pinned(
            latest.as_ref(),
            subject.hash(),
            subject.pin(),
        ))
    }

    /// Streams an entity's records.
    pub fn history(&self, entity: &str) -> Result<History, LedgerError> {
        self.journal.read()?.lines_of(entity).map(History)
    }

    /// Reads the ledger once, on all cores, to answer the states of many entities.
    ///
    /// The lines that the index has summed up are not parsed again.
    pub fn snapshot(&self) -> Result<Snapshot, LedgerError> {
        snapshot::take(&self.journal.read()?, Proof::StampOrChecksum)
    }

    /// Sums up how the `current` subjects stand. Records of other entities get no state.
    pub fn health<'a>(
        &self,
        current: impl IntoIterator<Item = impl Borrow<Subject<'a>>>,
    ) -> Result<Health, LedgerError> {
        self.health_of(Some(current))
    }

    /// Sums up the newest verdicts, as if no entity had changed since its check.
    pub fn health_as_recorded(&self) -> Result<Health, LedgerError> {
        self.health_of(None::<[Subject<'_>; 0]>)
    }

    fn health_of<'a>(
        &self,
        current: Option<impl IntoIterator<Item = impl Borrow<Subject<'a>>>>,
    ) -> Result<Health, LedgerError> {
        let view = self.journal.read()?;
        let snapshot = snapshot::take(&view, Proof::Checksum)?;
        hostcheck_state::health(&snapshot, current, |at| read::record_at(&view, at))
    }

    /// Returns a token for everything recorded so far, to keep elsewhere and verify against.
    pub fn checkpoint(&self) -> Result<Checkpoint, LedgerError> {
        self.journal.checkpoint()
    }

    /// Checks every link of the chain, and that the ledger still holds all that `checkpoint` covers.
    pub fn verify(&self, checkpoint: Option<&Checkpoint>) -> Result<ChainReport, LedgerError> {
        self.journal.verify(checkpoint)
    }
}
