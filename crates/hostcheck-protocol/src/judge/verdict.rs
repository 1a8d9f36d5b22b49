//! The technical verdict, from evidence and criteria alone.

use crate::names::FILE;
use crate::{
    Criterion, CriterionStatus, Evidence, EvidenceVerdict, FailureCause, Finding,
    InconclusiveCause, Outcome, TechnicalVerdict, some_of,
};

/// Writes down the criteria that evidence answers by its kind or class, so the record shows them.
pub(super) fn link_evidence_to_criteria(outcome: &mut Outcome) {
    let binding = outcome.binding();
    for evidence in &mut outcome.evidence {
        if evidence.criteria.is_empty() && evidence.is_fresh(&binding) {
            let answered = outcome
                .criteria
                .iter()
                .filter(|c| c.is_answered_by(evidence));
            evidence.criteria = answered.map(|criterion| criterion.id.clone()).collect();
        }
    }
}

pub(super) fn judge_criteria(outcome: &mut Outcome) {
    let mut criteria = std::mem::take(&mut outcome.criteria);
    for criterion in criteria
        .iter_mut()
        .filter(|criterion| !criterion.needs_person())
    {
        (criterion.status, criterion.reason) = judge(criterion, outcome);
    }
    outcome.criteria = criteria;
}

fn judge(criterion: &Criterion, outcome: &Outcome) -> (CriterionStatus, String) {
    let answers: Vec<_> = outcome
        .fresh_evidence()
        .filter(|e| criterion.is_answered_by(e))
        .collect();
    let worst_first = [
        (EvidenceVerdict::Fail, CriterionStatus::Failed, "failed"),
        (
            EvidenceVerdict::Inconclusive,
            CriterionStatus::Inconclusive,
            "could not judge",
        ),
        (EvidenceVerdict::Pass, CriterionStatus::Met, "passed"),
        (
            EvidenceVerdict::Skipped,
            CriterionStatus::Inconclusive,
            "had nothing to check",
        ),
    ];
    for (verdict, status, words) in worst_first {
        let checks: Vec<_> = answers
            .iter()
            .filter(|e| e.verdict == verdict)
            .map(|e| e.check.as_str())
            .collect();
        if !checks.is_empty() {
            return (status, format!("{} {words}", some_of(&checks)));
        }
    }
    let reason = match &criterion.kind {
        _ if outcome.evidence.iter().any(|e| criterion.is_answered_by(e)) => {
            "its evidence is about another commit or contract version".to_owned()
        }
        Some(kind) if kind != FILE && !outcome.checks.contains(kind) => {
            format!("it needs {kind}, which is not among the checks run")
        }
        Some(kind) => format!("{kind} gave no evidence for it"),
        None => format!("no check of class {} was run", criterion.class),
    };
    (CriterionStatus::Inconclusive, reason)
}

/// Returns the fresh evidence that bears on the verdict.
///
/// That is all of it, but for what no named check gave and only optional criteria asked for.
pub(super) fn counted(outcome: &Outcome) -> impl Iterator<Item = &Evidence> {
    outcome.fresh_evidence().filter(|evidence| {
        let answers = |required| {
            outcome
                .criteria
                .iter()
                .any(|c| c.required == required && c.is_answered_by(evidence))
        };
        outcome
            .checks
            .iter()
            .any(|name| name == evidence.check_name())
            || answers(true)
            || !answers(false)
    })
}

fn silent_checks(outcome: &Outcome) -> impl Iterator<Item = &String> {
    outcome
        .checks
        .iter()
        .filter(|name| !outcome.fresh_evidence().any(|e| e.check_name() == *name))
}

fn any_counted(outcome: &Outcome, verdict: EvidenceVerdict) -> bool {
    counted(outcome).any(|evidence| evidence.verdict == verdict)
}

/// Tells whether something that a host was asked to observe is still open.
fn has_open_question(outcome: &Outcome) -> bool {
    any_counted(outcome, EvidenceVerdict::Inconclusive)
        || silent_checks(outcome).next().is_some()
        || outcome.unsettled_criteria().next().is_some()
}

/// Tells whether acceptance alone can make a unit ready that has no passing verdict.
pub(super) fn rests_on_people(outcome: &Outcome) -> bool {
    outcome.checks.is_empty() && !has_open_question(outcome)
}

pub(super) fn derive(outcome: &Outcome) -> TechnicalVerdict {
    if any_counted(outcome, EvidenceVerdict::Fail) {
        TechnicalVerdict::Fail
    } else if has_open_question(outcome) || !any_counted(outcome, EvidenceVerdict::Pass) {
        TechnicalVerdict::Inconclusive
    } else {
        TechnicalVerdict::Pass
    }
}

/// Explains what is missing where no evidence or criterion would show it.
pub(super) fn gaps(outcome: &Outcome) -> Vec<Finding> {
    let binding = outcome.binding();
    let stale = outcome.evidence.iter().filter(|evidence| !evidence.is_fresh(&binding)).map(|evidence| {
        let message = format!("evidence from {} is about another unit, commit or contract version, and satisfies nothing", evidence.check);
        Finding::advisory("stale-evidence", message)
    });
    let silent = silent_checks(outcome).map(|name| {
        Finding::advisory(
            "no-evidence",
            format!("{name} gave no evidence about this commit"),
        )
    });
    let mut findings: Vec<_> = stale.chain(silent).collect();
    if counted(outcome).all(|evidence| evidence.verdict == EvidenceVerdict::Skipped) {
        let why = if outcome.checks.is_empty() {
            "the unit type names no check"
        } else {
            "no check had anything to judge"
        };
        findings.push(Finding::advisory(
            "nothing-checked",
            format!("nothing was checked: {why}"),
        ));
    }
    findings
}

impl Outcome {
    /// Returns the required criteria that a host can observe and that are not met.
    #[doc(hidden)]
    pub fn unsettled_criteria(&self) -> impl Iterator<Item = &Criterion> {
        self.criteria
            .iter()
            .filter(|c| c.required && !c.needs_person() && c.status != CriterionStatus::Met)
    }

    /// Returns the cause that this outcome brings to a recovery policy.
    ///
    /// A pass has none, and nor has a unit with no checks that only a person can settle.
    pub fn failure_cause(&self) -> Option<FailureCause> {
        let timed_out = |evidence: &Evidence| evidence.cause == Some(InconclusiveCause::Timeout);
        match self.verdict {
            TechnicalVerdict::Pass => None,
            TechnicalVerdict::Fail => Some(FailureCause::CheckFailure),
            TechnicalVerdict::Inconclusive if rests_on_people(self) => None,
            TechnicalVerdict::Inconclusive if counted(self).any(timed_out) => {
                Some(FailureCause::Timeout)
            }
            TechnicalVerdict::Inconclusive => Some(FailureCause::Environment),
        }
    }
}
