use hostcheck_ledger::{Entry, Journal, KeyLines, View};
use hostcheck_protocol::{Acceptance, Approval, Outcome, Recovery, UnitId, Withdrawal};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::StoreError;

/// The version of the audit log's lines. Keys may be added within a version.
pub const AUDIT_FORMAT: u32 = 1;

/// One line of the audit log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditEntry {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    /// When it was recorded, in epoch seconds. Position in the file, not this, orders entries.
    pub ts: u64,
    /// The unit that it is about.
    #[serde(rename = "subject")]
    pub unit: UnitId,
    /// What happened.
    pub event: AuditEvent,
}

/// What an audit entry records.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AuditEvent {
    /// A closeout, as it was returned to its caller.
    Closeout(Box<Outcome>),
    /// A person's decision.
    Acceptance(Acceptance),
    /// A failure that the harness reported, and what the policy made of it.
    Failure(Recovery),
    /// A person's approval of changes. The closeout that follows it has the result.
    Approval(Approval),
    /// The taking back of approvals. The closeout that follows it has the result.
    Withdrawal(Withdrawal),
}

impl AuditEntry {
    pub(crate) fn new(ts: u64, unit: &UnitId, event: AuditEvent) -> Self {
        Self {
            format: AUDIT_FORMAT,
            ts,
            unit: unit.clone(),
            event,
        }
    }
}

/// A line of a later format might mean anything, so it is damage to this reader.
fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        AUDIT_FORMAT => Ok(AUDIT_FORMAT),
        other => Err(de::Error::custom(format!(
            "it is of format {other}, and this version of hostcheck reads format {AUDIT_FORMAT}"
        ))),
    }
}

/// One unit's audit entries, oldest first, read as they are asked for.
///
/// A damaged line that might be the unit's is an error in its place, and the rest still follow.
#[derive(Debug)]
pub struct UnitHistory {
    log: Journal,
    lines: KeyLines,
}

impl UnitHistory {
    pub(crate) fn of(log: &Journal, view: &View, unit: &UnitId) -> Result<Self, StoreError> {
        Ok(Self {
            log: log.clone(),
            lines: view.lines_of(unit.as_str())?,
        })
    }

    fn interpret(&self, entry: Entry) -> Result<AuditEntry, StoreError> {
        let parsed = match entry {
            Entry::Line(line) => line.parse(),
            Entry::Damaged(damage) => Err(damage),
        };
        Ok(parsed.map_err(|damage| self.log.damaged(damage))?)
    }

    /// Reads back to the newest closeout, and judges it again with the decisions that follow it.
    pub(crate) fn newest_outcome(self) -> Result<Option<Outcome>, StoreError> {
        let (mut later, mut withdrawals) = (Vec::new(), Vec::new());
        for entry in self.rev() {
            match entry?.event {
                AuditEvent::Acceptance(acceptance) => later.push(acceptance),
                // A crash can cut off the closeout that follows these two. A withdrawal counts even so.
                AuditEvent::Withdrawal(withdrawal) => withdrawals.push(withdrawal),
                AuditEvent::Approval(_) | AuditEvent::Failure(_) => {}
                AuditEvent::Closeout(mut outcome) => {
                    for withdrawal in &withdrawals {
                        withdrawal.apply(&mut outcome.approvals);
                    }
                    let mut decisions = std::mem::take(&mut outcome.acceptances);
                    decisions.extend(later.into_iter().rev());
                    outcome.derive_again(&decisions);
                    return Ok(Some(*outcome));
                }
            }
        }
        Ok(None)
    }
}

impl Iterator for UnitHistory {
    type Item = Result<AuditEntry, StoreError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.lines.next().map(|entry| self.interpret(entry?))
    }
}

impl DoubleEndedIterator for UnitHistory {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.lines.next_back().map(|entry| self.interpret(entry?))
    }
}
