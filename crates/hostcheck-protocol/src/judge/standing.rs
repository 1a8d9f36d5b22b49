//! The standing: the verdict together with people's decisions.

use super::verdict::rests_on_people;
use crate::{
    Acceptance, Criterion, CriterionId, CriterionStatus, Decision, EvidenceClass, Expectation,
    Outcome, SIGN_OFF, Standing, TechnicalVerdict,
};

/// A unit type with no checks is ready only by acceptance, so it needs something to accept.
pub(super) fn add_sign_off(outcome: &mut Outcome) {
    if !outcome.checks.is_empty()
        || outcome
            .criteria
            .iter()
            .any(|c| c.required && c.needs_person())
    {
        return;
    }
    let mut id = SIGN_OFF.to_owned();
    while outcome
        .criteria
        .iter()
        .any(|criterion| criterion.id == id.as_str())
    {
        id.insert_str(0, "unit-");
    }
    let sign_off = Expectation::new(id, EvidenceClass::Semantic)
        .with_description("a person vouches for the unit, since its type runs no check");
    outcome.criteria.push(Criterion::unjudged(&sign_off));
}

pub(super) fn apply(outcome: &mut Outcome, acceptances: &[Acceptance]) {
    let binding = outcome.binding();
    let approved_files = super::review::approved_files(outcome);
    let mut applied = Vec::new();
    let newest_on = |id: &CriterionId| {
        acceptances.iter().rfind(|acceptance| {
            acceptance.criterion == *id
                && acceptance
                    .binding
                    .as_ref()
                    .is_some_and(|own| own.same_subject(&binding))
        })
    };
    let mut newest = |id: &CriterionId| {
        let acceptance = newest_on(id)?;
        applied.push(acceptance.clone());
        let status = match acceptance.decision {
            Decision::Accepted => CriterionStatus::Accepted,
            Decision::Rejected => CriterionStatus::Rejected,
        };
        Some((status, format!("{status} by {}", acceptance.by)))
    };
    for criterion in outcome
        .criteria
        .iter_mut()
        .filter(|criterion| criterion.needs_person())
    {
        (criterion.status, criterion.reason) = newest(&criterion.id).unwrap_or_else(|| {
            (
                CriterionStatus::Waiting,
                "no host can observe it".to_owned(),
            )
        });
    }
    for finding in &mut outcome.report_findings {
        let decided = newest(&finding.id).map(|(status, _)| status);
        // Approving a change also answers the deviation that declares it.
        let declared = finding.reference.as_ref();
        let approved = declared.filter(|file| approved_files.contains(*file));
        finding.status = decided
            .or(approved.map(|_| CriterionStatus::Accepted))
            .or(finding
                .severity
                .blocks()
                .then_some(CriterionStatus::Waiting));
    }
    // A rejection outlives what it was about, or a report that kept quiet would lift it.
    for id in acceptances.iter().map(|acceptance| &acceptance.criterion) {
        if applied.iter().all(|acceptance| acceptance.criterion != *id) {
            applied.extend(
                newest_on(id)
                    .filter(|newest| newest.decision == Decision::Rejected)
                    .cloned(),
            );
        }
    }
    outcome.acceptances = applied;
}

pub(super) fn derive(outcome: &Outcome) -> Standing {
    let rejected = outcome
        .acceptances
        .iter()
        .any(|a| a.decision == Decision::Rejected);
    let waiting: Vec<_> = outcome.waiting_for().collect();
    match outcome.verdict {
        _ if rejected => Standing::Refused,
        TechnicalVerdict::Fail => Standing::Refused,
        TechnicalVerdict::Inconclusive if !rests_on_people(outcome) => Standing::Undecided,
        // Nothing was checked and nobody was asked anything; the sign-off is only the way out.
        TechnicalVerdict::Inconclusive if matches!(waiting[..], [id] if *id == SIGN_OFF) => {
            Standing::Undecided
        }
        _ if waiting.is_empty() => Standing::Ready,
        _ => Standing::Waiting,
    }
}

impl Outcome {
    /// Returns the required criteria and blocking report findings that nobody has decided.
    pub fn waiting_for(&self) -> impl Iterator<Item = &CriterionId> {
        let criteria = self
            .criteria
            .iter()
            .filter(|c| c.required && c.status == CriterionStatus::Waiting);
        let findings = self
            .report_findings
            .iter()
            .filter(|f| f.status == Some(CriterionStatus::Waiting));
        criteria
            .map(|criterion| &criterion.id)
            .chain(findings.map(|finding| &finding.id))
    }
}
