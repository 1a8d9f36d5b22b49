//! What a unit's earlier entries mean for its next one.

use std::collections::HashMap;

use hostcheck_ledger::LedgerError;
use hostcheck_protocol::{Acceptance, Decision, FailureCause, Finding, Recovery, RecoveryPolicy};

use crate::{AuditEvent, StoreError, UnitHistory};

#[derive(Debug, Default)]
pub(crate) struct Past {
    pub(crate) entries: u64,
    /// People's decisions that still count, oldest first.
    pub(crate) decisions: Vec<Acceptance>,
    /// Says which line could not be read, if any.
    pub(crate) damage: Option<Finding>,
    attempts_spent: u32,
    failures: HashMap<FailureCause, u32>,
}

impl Past {
    /// Damage does not stop a new closeout: that is the only way to clear it.
    pub(crate) fn read(history: UnitHistory) -> Result<Self, StoreError> {
        let mut past = Self::default();
        for entry in history {
            past.entries += 1;
            match entry.map(|entry| entry.event) {
                Ok(AuditEvent::Closeout(outcome)) => {
                    past.attempts_spent = outcome.attempt.unwrap_or(1).saturating_sub(1);
                    outcome
                        .recovery
                        .into_iter()
                        .for_each(|recovery| past.count(recovery));
                }
                Ok(AuditEvent::Failure(recovery)) => past.count(recovery),
                Ok(AuditEvent::Acceptance(acceptance)) => past.decisions.push(acceptance),
                Err(StoreError::Ledger(LedgerError::Damaged { damage, .. })) => {
                    // The line may have been a rejection of something accepted before it.
                    past.decisions
                        .retain(|earlier| earlier.decision == Decision::Rejected);
                    let message = format!(
                        "in the audit log, {damage}; acceptances before it no longer count, and failures may be undercounted"
                    );
                    past.damage = Some(Finding::advisory("audit-damage", message));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(past)
    }

    fn count(&mut self, recovery: Recovery) {
        self.attempts_spent = recovery.attempt;
        *self.failures.entry(recovery.cause).or_default() += 1;
    }

    /// Only a failure spends an attempt: a pass, or a wait for a person, leaves the number as it is.
    pub(crate) fn current_attempt(&self) -> u32 {
        self.attempts_spent.saturating_add(1)
    }

    pub(crate) fn recover(
        &self,
        policy: &RecoveryPolicy,
        cause: FailureCause,
        attempt: u32,
        hint: &str,
    ) -> Recovery {
        let earlier = self.failures.get(&cause).copied().unwrap_or(0);
        policy.decide(cause, earlier.saturating_add(1), attempt, hint)
    }
}
