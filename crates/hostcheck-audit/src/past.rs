//! What a unit's earlier entries mean for its next one.

use std::collections::{BTreeSet, HashMap};

use hostcheck_ledger::LedgerError;
use hostcheck_protocol::{
    Acceptance, Approval, ChangeId, Decision, FailureCause, Finding, Outcome, Recovery,
    RecoveryAction, RecoveryPolicy, TechnicalVerdict,
};

use crate::{AuditEvent, StoreError, UnitHistory};

#[derive(Debug, Default)]
pub(crate) struct Past {
    pub(crate) entries: u64,
    /// People's decisions that still count, oldest first.
    decisions: Vec<Acceptance>,
    /// The approvals that are in force, oldest first.
    pub(crate) approvals: Vec<Approval>,
    /// Says which line could not be read, if any.
    damage: Option<Finding>,
    attempts_spent: u32,
    since_a_pass: Streak,
}

/// What has gone wrong since the unit last passed.
#[derive(Debug, Default)]
struct Streak {
    /// The attempts that were spent before it began.
    earlier_attempts: u32,
    failures: HashMap<FailureCause, u32>,
    /// The changes that each refusal showed for review.
    reviews: Vec<BTreeSet<ChangeId>>,
}

impl Past {
    /// Damage does not stop a new closeout: that is the only way to clear it.
    pub(crate) fn read(history: UnitHistory) -> Result<Self, StoreError> {
        let mut past = Self::default();
        for entry in history {
            past.entries += 1;
            match entry.map(|entry| entry.event) {
                Ok(AuditEvent::Closeout(outcome)) => past.note(*outcome),
                Ok(AuditEvent::Approval(approval)) => past.approvals.push(approval),
                Ok(AuditEvent::Withdrawal(withdrawal)) => withdrawal.apply(&mut past.approvals),
                Ok(AuditEvent::Failure(recovery)) => past.count(recovery),
                Ok(AuditEvent::Acceptance(acceptance)) => past.decisions.push(acceptance),
                Err(StoreError::Ledger(LedgerError::Damaged { damage, .. })) => {
                    // The line may have been a rejection or a withdrawal of something before it.
                    past.approvals.clear();
                    past.decisions
                        .retain(|earlier| earlier.decision == Decision::Rejected);
                    let message = format!(
                        "in the audit log, {damage}; acceptances and approvals before it no longer count, and failures may be undercounted"
                    );
                    past.damage = Some(Finding::advisory("audit-damage", message));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(past)
    }

    fn note(&mut self, outcome: Outcome) {
        // Judging the same evidence again is no attempt of the agent's.
        if outcome.revises.is_none() {
            self.attempts_spent = outcome.attempt.unwrap_or(1).saturating_sub(1);
            self.since_a_pass.reviews.push(review_ids(&outcome));
            outcome.recovery.into_iter().for_each(|it| self.count(it));
        }
        if outcome.verdict == TechnicalVerdict::Pass {
            self.since_a_pass = Streak {
                earlier_attempts: self.attempts_spent,
                ..Streak::default()
            };
        }
    }

    fn count(&mut self, recovery: Recovery) {
        self.attempts_spent = recovery.attempt;
        *self
            .since_a_pass
            .failures
            .entry(recovery.cause)
            .or_default() += 1;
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
        let streak = &self.since_a_pass;
        let earlier = streak.failures.get(&cause).copied().unwrap_or(0);
        // A harness that numbers the attempts itself may have begun again at 1.
        let spent = streak.earlier_attempts.min(attempt.saturating_sub(1));
        let ceiling = policy.attempt_ceiling.saturating_add(spent);
        let policy = policy.clone().with_attempt_ceiling(ceiling);
        policy.decide(cause, earlier.saturating_add(1), attempt, hint)
    }

    /// What follows a closeout. Sending the agent back cannot settle changes that it has declared,
    /// or that it has been told of and has kept.
    pub(crate) fn recover_from(
        &self,
        outcome: &Outcome,
        policy: &RecoveryPolicy,
        hint: &str,
    ) -> Option<Recovery> {
        let attempt = outcome.attempt.unwrap_or(self.current_attempt());
        let mut recovery = self.recover(policy, outcome.failure_cause()?, attempt, hint);
        let review = review_ids(outcome);
        let is_meant =
            outcome.declares_a_deviation() || self.since_a_pass.reviews.contains(&review);
        if is_meant && !review.is_empty() {
            recovery.action = RecoveryAction::Escalate;
        }
        Some(recovery)
    }

    /// Gives a new closeout its attempt, the decisions and approvals that hold, and its recovery.
    /// `hint` was written before its findings were cut to size.
    pub(crate) fn complete(
        &self,
        mut outcome: Outcome,
        policy: &RecoveryPolicy,
        mut hint: String,
    ) -> Outcome {
        let attempt = outcome
            .attempt
            .filter(|given| *given > 0)
            .unwrap_or(self.current_attempt());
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
        outcome.findings.extend(self.damage.clone());
        outcome.approvals.clone_from(&self.approvals);
        outcome.derive_again(&self.decisions);
        if !outcome.approvals.is_empty() {
            hint = outcome.repair_hint();
        }
        outcome.recovery = self.recover_from(&outcome, policy, &hint);
        outcome
    }

    /// Judges a closeout's evidence again under the approvals that are now in force.
    pub(crate) fn revise(&self, mut outcome: Outcome) -> Outcome {
        outcome.revises = outcome.closeout.take();
        outcome.approvals.clone_from(&self.approvals);
        outcome.derive_again(&self.decisions);
        let hint = outcome.repair_hint();
        // A unit that a person has turned back is theirs to send on, so no policy is asked.
        let turned_back = || {
            let mut recovery = self.recover_from(&outcome, &RecoveryPolicy::default(), &hint)?;
            recovery.action = RecoveryAction::Escalate;
            Some(recovery)
        };
        let mut recovery = outcome.recovery.clone().or_else(turned_back);
        recovery.iter_mut().for_each(|it| it.hint.clone_from(&hint));
        outcome.recovery = outcome.failure_cause().and(recovery);
        outcome
    }
}

fn review_ids(outcome: &Outcome) -> BTreeSet<ChangeId> {
    outcome.review.iter().map(|it| it.id.clone()).collect()
}
