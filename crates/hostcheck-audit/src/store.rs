use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hostcheck_ledger::{ChainReport, CheckLedger, Checkpoint, Entry, Journal, Writer};
use hostcheck_protocol::{
    Acceptance, Approval, CloseoutId, Decision, FailureCause, Outcome, Recovery, RecoveryPolicy,
    Revision, RulesPin, TechnicalVerdict, UnitId, Withdrawal,
};
use hostcheck_state::{CheckKind, CheckRecord, content_hash};

use crate::bound::{MAX_LINE_BYTES, bound};
use crate::conformance::{check_for, confirms};
use crate::past::Past;
use crate::{AuditEntry, AuditEvent, ListedUnit, StoreError, UnitHistory, UnitStatus};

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
        let past = Past::read(self.history_under(&writer, &outcome.unit)?)?;
        let outcome = past.complete(outcome, policy, hint);
        self.append(&mut writer, &past, None, outcome)
    }

    /// Completes an assessed closeout as [`record`](Self::record) would, and writes nothing.
    #[doc(hidden)]
    pub fn preview(
        &self,
        mut outcome: Outcome,
        policy: &RecoveryPolicy,
    ) -> Result<Outcome, StoreError> {
        policy.validate()?;
        let hint = outcome.repair_hint();
        bound(&mut outcome);
        Ok(Past::read(self.history(&outcome.unit)?)?.complete(outcome, policy, hint))
    }

    /// Gives a closeout its id, and writes it to both files, after the event that `led` to it.
    fn append(
        &self,
        writer: &mut Writer,
        past: &Past,
        led: Option<AuditEvent>,
        mut outcome: Outcome,
    ) -> Result<Outcome, StoreError> {
        let now = self.now();
        let id = closeout_id(&outcome, past.entries, now);
        outcome.closeout = Some(id.clone());
        outcome.recorded_at = Some(now.as_secs());
        let events = led
            .into_iter()
            .chain([AuditEvent::Closeout(Box::new(outcome.clone()))]);
        let entries = events.map(|event| AuditEntry::new(now.as_secs(), &outcome.unit, event));
        writer.append(&entries.collect::<Vec<_>>())?;
        if let Some((subject, check)) = check_for(&outcome, &id) {
            self.ledger.record(&subject, check)?;
        }
        Ok(outcome)
    }

    /// Takes the lock, and reads the unit's newest closeout under it.
    fn lock_newest(&self, unit: &UnitId) -> Result<(Writer, Outcome), StoreError> {
        let no_closeout = || StoreError::NoCloseout {
            unit: unit.clone(),
            store: self.folder.clone(),
        };
        // Taking the lock would create a store at a mistyped path.
        if self.history(unit)?.next().is_none() {
            return Err(no_closeout());
        }
        let writer = self.log.lock()?;
        let newest = self.history_under(&writer, unit)?.newest_outcome()?;
        Ok((writer, newest.ok_or_else(no_closeout)?))
    }

    fn ensure_confirmed(&self, newest: &Outcome) -> Result<(), StoreError> {
        let unit = newest.unit.clone();
        match confirms(self.newest_record(&unit)?.as_ref(), newest) {
            true => Ok(()),
            false => Err(StoreError::Unconfirmed { unit }),
        }
    }

    /// Records a person's decision on the unit's newest closeout, and returns that closeout with
    /// its new standing. Nothing is run, and the verdict stays as it was.
    pub fn decide(&self, unit: &UnitId, mut acceptance: Acceptance) -> Result<Outcome, StoreError> {
        let (mut writer, mut outcome) = self.lock_newest(unit)?;
        acceptance.validate(&outcome)?;
        if acceptance.decision == Decision::Accepted {
            self.ensure_confirmed(&outcome)?;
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

    /// Records a person's approval of changes in the unit's newest closeout. Nothing is run: that
    /// closeout's evidence is judged again, and the new result is recorded after it and returned.
    pub fn approve(&self, unit: &UnitId, mut approval: Approval) -> Result<Outcome, StoreError> {
        let (mut writer, newest) = self.lock_newest(unit)?;
        approval.validate(&newest)?;
        self.ensure_confirmed(&newest)?;
        approval.recorded_at = Some(self.now().as_secs());
        let mut past = Past::read(self.history_under(&writer, unit)?)?;
        past.approvals.push(approval.clone());
        let revised = past.revise(newest);
        self.append(
            &mut writer,
            &past,
            Some(AuditEvent::Approval(approval)),
            revised,
        )
    }

    /// Takes back approvals of the unit, and judges its newest closeout again without them.
    pub fn withdraw(&self, unit: &UnitId, withdrawal: Withdrawal) -> Result<Outcome, StoreError> {
        let (mut writer, newest) = self.lock_newest(unit)?;
        let mut past = Past::read(self.history_under(&writer, unit)?)?;
        let withdrawal = withdrawal.resolve(&past.approvals)?;
        withdrawal.apply(&mut past.approvals);
        let revised = past.revise(newest.clone());
        // Recording a pass anew would lift a later failure that someone wrote to the ledger.
        if revised.verdict == TechnicalVerdict::Pass {
            self.ensure_confirmed(&newest)?;
        }
        self.append(
            &mut writer,
            &past,
            Some(AuditEvent::Withdrawal(withdrawal)),
            revised,
        )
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

    /// Lists the units that have a closeout, by id, each as it stands at the revision and under the
    /// rules of its newest one. It reads the whole audit log, and fails where [`status`](Self::status) would.
    pub fn units(&self) -> Result<Vec<ListedUnit>, StoreError> {
        let mut ids = BTreeSet::new();
        for entry in self.log.read()?.lines() {
            match entry? {
                Entry::Line(line) => ids.extend(UnitId::new(line.key())),
                Entry::Damaged(damage) => {
                    ids.extend(damage.entities.into_iter().flatten().flat_map(UnitId::new));
                }
            }
        }
        let mut units = Vec::new();
        for unit in ids {
            if let Some(newest) = self.replay(&unit)? {
                let status = self.status(&unit, &newest.revision, &newest.pin)?;
                units.push(ListedUnit::new(newest, status.standing));
            }
        }
        Ok(units)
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

/// A store stands for its folder, so a closeout takes either.
impl AsRef<Path> for Store {
    fn as_ref(&self) -> &Path {
        self.path()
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
