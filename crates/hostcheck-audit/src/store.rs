use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hostcheck_ledger::{ChainReport, CheckLedger, Checkpoint, Journal, Writer};
use hostcheck_protocol::{
    Acceptance, CloseoutId, Decision, FailureCause, Outcome, Recovery, RecoveryPolicy, Revision,
    RulesPin, UnitId,
};
use hostcheck_state::{CheckKind, CheckRecord, content_hash};

use crate::bound::{MAX_LINE_BYTES, bound};
use crate::conformance::{check_for, confirms};
use crate::past::Past;
use crate::{AuditEntry, AuditEvent, StoreError, UnitHistory, UnitStatus};

/// A folder that holds an audit log and a check ledger.
///
/// The handle holds no file and no lock. Any number of threads and processes may use one store,
/// and what a call costs does not grow with the history of other units.
#[derive(Debug, Clone)]
pub struct Store {
    folder: PathBuf,
    log: Journal,
    ledger: CheckLedger,
    clock: fn() -> SystemTime,
}

impl Store {
    /// Names the store in `folder`. Nothing is created before the first write.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        Self {
            log: Journal::new(folder.join("audit.jsonl"), "subject").line_limit(MAX_LINE_BYTES),
            ledger: CheckLedger::at(folder.join("checks.jsonl")),
            clock: SystemTime::now,
            folder,
        }
    }

    /// Stamps entries and records from `clock` in place of the system's.
    #[must_use]
    pub fn with_clock(self, clock: fn() -> SystemTime) -> Self {
        Self {
            clock,
            ledger: self.ledger.with_clock(clock),
            ..self
        }
    }

    /// Returns the store's folder.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Returns the check ledger, where each pass and fail is a conformance record of its unit.
    pub fn ledger(&self) -> &CheckLedger {
        &self.ledger
    }

    /// Creates and opens both files for writing, so that a bad store is known before a long run.
    pub fn ensure_writable(&self) -> Result<(), StoreError> {
        let _log = self.log.lock()?;
        Journal::new(self.ledger.path(), "entity").lock()?;
        Ok(())
    }

    /// Completes an assessed closeout and records it.
    ///
    /// It gains its id, its attempt unless it has one, earlier decisions on the same commit and
    /// contract version, and a recovery. It goes to the audit log, then to the check ledger, and
    /// the call fails if either write does.
    #[doc(hidden)]
    pub fn record(
        &self,
        mut outcome: Outcome,
        policy: &RecoveryPolicy,
    ) -> Result<Outcome, StoreError> {
        policy.validate()?;
        let hint = outcome.repair_hint();
        bound(&mut outcome);

        // Held across both writes, so that the two files order a unit's closeouts alike.
        let mut writer = self.log.lock()?;
        let mut past = Past::read(self.history_under(&writer, &outcome.unit)?)?;
        let now = self.now();
        let attempt = outcome
            .attempt
            .filter(|given| *given > 0)
            .unwrap_or(past.current_attempt());
        let id = closeout_id(&outcome, past.entries, now);
        outcome.closeout = Some(id.clone());
        outcome.recorded_at = Some(now.as_secs());
        outcome.attempt = Some(attempt);
        let subject = outcome.binding();
        for binding in outcome
            .evidence
            .iter_mut()
            .flat_map(|evidence| &mut evidence.binding)
        {
            if binding.same_subject(&subject) {
                binding.attempt.get_or_insert(attempt);
            }
        }
        outcome.findings.extend(past.damage.take());
        outcome.derive_again(&past.decisions);
        outcome.recovery = outcome
            .failure_cause()
            .map(|cause| past.recover(policy, cause, attempt, &hint));

        let event = AuditEvent::Closeout(Box::new(outcome.clone()));
        writer.append(&[AuditEntry::new(now.as_secs(), &outcome.unit, event)])?;
        if let Some((subject, check)) = check_for(&outcome, &id) {
            self.ledger.record(&subject, check)?;
        }
        Ok(outcome)
    }

    /// Records a person's decision on the unit's newest closeout, and returns that closeout with
    /// its new standing. Nothing is run, and the verdict stays as it was.
    pub fn decide(&self, unit: &UnitId, mut acceptance: Acceptance) -> Result<Outcome, StoreError> {
        let no_closeout = || StoreError::NoCloseout {
            unit: unit.clone(),
            store: self.folder.clone(),
        };
        // Taking the lock would create a store at a mistyped path.
        if self.history(unit)?.next().is_none() {
            return Err(no_closeout());
        }
        let mut writer = self.log.lock()?;
        let mut outcome = self
            .history_under(&writer, unit)?
            .newest_outcome()?
            .ok_or_else(no_closeout)?;
        acceptance.validate(&outcome)?;
        if acceptance.decision == Decision::Accepted
            && !confirms(self.newest_record(unit)?.as_ref(), &outcome)
        {
            return Err(StoreError::Unconfirmed { unit: unit.clone() });
        }
        let now = self.now().as_secs();
        acceptance.binding = Some(outcome.binding());
        acceptance.recorded_at = Some(now);
        writer.append(&[AuditEntry::new(
            now,
            unit,
            AuditEvent::Acceptance(acceptance.clone()),
        )])?;

        let mut decisions = std::mem::take(&mut outcome.acceptances);
        decisions.push(acceptance);
        outcome.derive_again(&decisions);
        Ok(outcome)
    }

    /// Records a failure that the harness saw for itself, such as `no-report`, and returns what
    /// the policy makes of it. It spends an attempt, and leaves the unit's standing alone.
    pub fn record_failure(
        &self,
        unit: &UnitId,
        cause: impl Into<FailureCause>,
        hint: &str,
        policy: &RecoveryPolicy,
    ) -> Result<Recovery, StoreError> {
        policy.validate()?;
        let mut writer = self.log.lock()?;
        let past = Past::read(self.history_under(&writer, unit)?)?;
        let recovery = past.recover(policy, cause.into(), past.current_attempt(), hint);
        let event = AuditEvent::Failure(recovery.clone());
        writer.append(&[AuditEntry::new(self.now().as_secs(), unit, event)])?;
        Ok(recovery)
    }

    /// Streams a unit's audit entries.
    pub fn history(&self, unit: &UnitId) -> Result<UnitHistory, StoreError> {
        UnitHistory::of(&self.log, &self.log.read()?, unit)
    }

    /// Derives the unit's newest closeout again from the audit log alone: its verdict from the
    /// recorded evidence, and its standing from that and the decisions made since.
    ///
    /// It speaks of the commit that it judged. [`status`](Self::status) speaks of the current one.
    pub fn replay(&self, unit: &UnitId) -> Result<Option<Outcome>, StoreError> {
        self.history(unit)?.newest_outcome()
    }

    /// Says where a unit stands at its current commit and rules. Nothing is run or recorded.
    ///
    /// A damaged line after the newest closeout is an error until the unit closes out again.
    pub fn status(
        &self,
        unit: &UnitId,
        revision: &Revision,
        pin: &RulesPin,
    ) -> Result<UnitStatus, StoreError> {
        let mut outcome = self.replay(unit)?;
        loop {
            let record = self.newest_record(unit)?;
            if !outcome
                .as_ref()
                .is_some_and(|outcome| confirms(record.as_ref(), outcome))
            {
                // Another closeout may have landed between the two reads.
                let again = self.replay(unit)?;
                if again != outcome {
                    outcome = again;
                    continue;
                }
            }
            return Ok(UnitStatus::derive(outcome, record.as_ref(), revision, pin));
        }
    }

    /// Returns a token for everything in the audit log so far, to keep elsewhere.
    pub fn audit_checkpoint(&self) -> Result<Checkpoint, StoreError> {
        Ok(self.log.checkpoint()?)
    }

    /// Checks the audit log's hash chain, and that the log still holds all that `checkpoint` covers.
    pub fn verify_audit(&self, checkpoint: Option<&Checkpoint>) -> Result<ChainReport, StoreError> {
        Ok(self.log.verify(checkpoint)?)
    }

    fn history_under(&self, writer: &Writer, unit: &UnitId) -> Result<UnitHistory, StoreError> {
        UnitHistory::of(&self.log, writer.view(), unit)
    }

    fn newest_record(&self, unit: &UnitId) -> Result<Option<CheckRecord>, StoreError> {
        Ok(self.ledger.latest(unit.as_str(), CheckKind::Conformance)?)
    }

    fn now(&self) -> Duration {
        (self.clock)()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
    }
}

/// The unit and its number of entries are unique within a store, and the time between stores.
fn closeout_id(outcome: &Outcome, entries: u64, now: Duration) -> CloseoutId {
    let Outcome {
        unit,
        revision,
        pin,
        ..
    } = outcome;
    let mut id = content_hash(format!(
        "{unit}\n{entries}\n{revision}\n{pin}\n{}",
        now.as_nanos()
    ));
    id.truncate(32);
    id.into()
}
