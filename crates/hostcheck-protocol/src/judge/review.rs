//! What approvals do to evidence, and which changes still wait for one.
//!
//! A check that fails lists `changes` only if they are its whole reason to fail. So approving them
//! all is the same as exempting them beforehand, and nothing has to run again. Every step here can
//! be undone, since a withdrawal judges the recorded evidence once more.

use std::collections::HashSet;

use super::verdict;
use crate::approval::keep_changes;
use crate::{
    ChangeId, Evidence, EvidenceVerdict, Outcome, ReportFinding, ReviewChange, Severity,
    TechnicalVerdict, some_of,
};

/// Passes the evidence whose changes are all approved, and keeps the approvals that are of use.
pub(super) fn apply_approvals(outcome: &mut Outcome) {
    outcome.evidence.iter_mut().for_each(refuse_again);
    let reviewable = outcome.evidence.iter().filter(|it| is_reviewable(it));
    let present: HashSet<&ChangeId> = reviewable.flat_map(ids).collect();
    keep_changes(&mut outcome.approvals, |id| present.contains(id));

    for evidence in outcome.evidence.iter_mut().filter(|it| is_reviewable(it)) {
        let approver = |id| {
            let mut approvals = outcome.approvals.iter();
            Some(&approvals.rfind(|it| it.changes.contains(id))?.by)
        };
        if let Some(mut names) = ids(evidence).map(approver).collect::<Option<Vec<_>>>() {
            names.sort();
            names.dedup();
            approve(evidence, &some_of(&names));
        }
    }
}

/// The changes that are not approved yet, if approving them would make the verdict a pass.
pub(super) fn open_changes(outcome: &Outcome) -> Vec<ReviewChange> {
    if outcome.verdict != TechnicalVerdict::Fail || !outcome.evidence.iter().any(is_reviewable) {
        return Vec::new();
    }
    let mut trial = outcome.clone();
    for evidence in trial.evidence.iter_mut().filter(|it| is_reviewable(it)) {
        approve(evidence, "");
    }
    verdict::judge_criteria(&mut trial);
    if verdict::derive(&trial) != TechnicalVerdict::Pass {
        return Vec::new();
    }
    let mut seen: HashSet<_> = outcome
        .approvals
        .iter()
        .flat_map(|it| &it.changes)
        .collect();
    let refusing = verdict::counted(outcome).filter(|it| is_reviewable(it));
    let changes = refusing.flat_map(|evidence| &evidence.changes);
    changes.filter(|it| seen.insert(&it.id)).cloned().collect()
}

/// The files of the changes that approvals have let pass.
pub(super) fn approved_files(outcome: &Outcome) -> HashSet<String> {
    let approved = outcome.evidence.iter().filter(|it| it.refusal.is_some());
    let changes = approved.flat_map(|evidence| &evidence.changes);
    let differences = changes.flat_map(|change| &change.differences);
    differences.map(|it| it.location.path.clone()).collect()
}

impl Outcome {
    /// Tells whether the agent's report says that it departed from what was asked.
    #[doc(hidden)]
    pub fn declares_a_deviation(&self) -> bool {
        let mut findings = self.report_findings.iter();
        findings.any(|finding| finding.code == ReportFinding::DEVIATION)
    }
}

fn ids(evidence: &Evidence) -> impl Iterator<Item = &ChangeId> {
    evidence.changes.iter().map(|change| &change.id)
}

/// Nobody can approve what is withheld, since nobody is shown it.
fn is_reviewable(evidence: &Evidence) -> bool {
    evidence.verdict == EvidenceVerdict::Fail && !evidence.withheld && !evidence.changes.is_empty()
}

fn approve(evidence: &mut Evidence, by: &str) {
    let summaries: Vec<_> = evidence.changes.iter().map(|it| &it.summary).collect();
    let observation = format!("approved by {by}: {}", some_of(&summaries));
    evidence.refusal = Some(std::mem::replace(&mut evidence.observation, observation));
    evidence.verdict = EvidenceVerdict::Pass;
    for finding in &mut evidence.findings {
        if finding.severity.blocks() {
            (finding.severity, finding.approved) = (Severity::Advisory, true);
        }
    }
}

fn refuse_again(evidence: &mut Evidence) {
    let Some(observation) = evidence.refusal.take() else {
        return;
    };
    (evidence.verdict, evidence.observation) = (EvidenceVerdict::Fail, observation);
    for finding in evidence.findings.iter_mut().filter(|it| it.approved) {
        (finding.severity, finding.approved) = (Severity::Blocking, false);
    }
}
