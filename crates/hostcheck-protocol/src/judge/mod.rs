//! The rules that turn evidence into an outcome. All are pure.

mod claims;
mod hint;
mod review;
mod standing;
mod verdict;

use std::collections::BTreeSet;

pub use hint::MAX_HINT_CHARS;

use crate::{
    Acceptance, Binding, Contract, Criterion, Evidence, OUTCOME_FORMAT, Outcome, Report, Revision,
    RulesPin, Standing, TechnicalVerdict,
};

/// All that an assessment depends on.
#[derive(Debug, Clone)]
pub struct Facts<'a> {
    /// The unit, commit and contract version being judged.
    pub binding: Binding,
    /// The commit that the base ref named.
    pub base: Revision,
    /// The commit that the revision was compared with.
    pub merge_base: Option<Revision>,
    /// A digest of the rules and the merge base.
    pub pin: RulesPin,
    /// The checks that the unit type names.
    pub checks: Vec<String>,
    /// What they observed, stamped.
    pub evidence: Vec<Evidence>,
    /// The unit's contract.
    pub contract: Option<&'a Contract>,
    /// The agent's report.
    pub report: Option<&'a Report>,
    /// Those of [`Report::cited_files`] that are in the commit, as a file or a folder.
    pub existing_files: BTreeSet<String>,
    /// People's decisions, oldest first. Those about another commit or contract version do not count.
    pub acceptances: &'a [Acceptance],
}

/// Judges a unit's commit.
///
/// The caller adds what plays no part in the judgment: `tree`, `workload`, `unit_type`, `projects`
/// and further `findings`. A store adds the id, the attempt and the recovery.
pub fn assess(facts: Facts<'_>) -> Outcome {
    let expectations = facts
        .contract
        .iter()
        .flat_map(|contract| &contract.expected_evidence);
    let mut outcome = Outcome {
        format: OUTCOME_FORMAT,
        verdict: TechnicalVerdict::Inconclusive,
        standing: Standing::Undecided,
        closeout: None,
        recorded_at: None,
        unit: facts.binding.unit,
        attempt: facts.binding.attempt,
        revision: facts.binding.revision,
        tree: None,
        base: facts.base,
        merge_base: facts.merge_base,
        pin: facts.pin,
        workload: None,
        unit_type: None,
        contract: facts.binding.contract,
        checks: facts.checks,
        projects: Vec::new(),
        evidence: facts.evidence,
        criteria: expectations.map(Criterion::unjudged).collect(),
        findings: Vec::new(),
        summary: None,
        claims: Vec::new(),
        report_findings: Vec::new(),
        omitted: 0,
        acceptances: Vec::new(),
        review: Vec::new(),
        approvals: Vec::new(),
        revises: None,
        recovery: None,
    };
    verdict::link_evidence_to_criteria(&mut outcome);
    standing::add_sign_off(&mut outcome);
    if let Some(report) = facts.report {
        outcome.summary.clone_from(&report.summary);
        outcome.claims = claims::judge(report, &outcome, &facts.existing_files);
        outcome.report_findings = claims::route(report);
    }
    outcome.findings = verdict::gaps(&outcome);
    outcome.derive_again(facts.acceptances);
    outcome
}

impl Outcome {
    /// Derives the criteria, the verdict and the standing from the evidence and approvals that
    /// this outcome holds, and from these decisions, oldest first.
    #[doc(hidden)]
    pub fn derive_again(&mut self, acceptances: &[Acceptance]) {
        review::apply_approvals(self);
        verdict::judge_criteria(self);
        self.verdict = verdict::derive(self);
        self.review = review::open_changes(self);
        standing::apply(self, acceptances);
        self.standing = standing::derive(self);
    }

    fn fresh_evidence(&self) -> impl Iterator<Item = &Evidence> {
        let binding = self.binding();
        self.evidence
            .iter()
            .filter(move |evidence| evidence.is_fresh(&binding))
    }
}
