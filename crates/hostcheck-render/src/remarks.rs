//! A result as one flat list of findings, for the formats that put each at a place in the code.

use hostcheck_protocol::{
    ClaimStatus, CriterionStatus, Decision, Evidence, EvidenceVerdict, Finding, Location, Outcome,
    Severity, Side,
};

use crate::{review, words};

/// A finding, and who made it.
pub(crate) struct Remark<'o> {
    /// A check with its part, as in `run_checks:lint`; or `closeout`, `review`, `criterion` or `report`.
    pub(crate) source: &'o str,
    pub(crate) finding: Finding,
}

impl Remark<'_> {
    /// The source without its part.
    pub(crate) fn family(&self) -> &str {
        self.source.split(':').next().unwrap_or_default()
    }

    /// Names the kind of finding: `run_checks/new-diagnostic`.
    pub(crate) fn rule(&self) -> String {
        format!("{}/{}", self.family(), self.finding.code)
    }

    /// The line to mark. A line of the base is another in the revision, which is what a viewer opens.
    pub(crate) fn span(&self) -> Option<Span> {
        let location = self.finding.location.as_ref()?;
        let line = location
            .line
            .filter(|line| *line > 0 && location.side == Side::Revision)?;
        let column = location.column.filter(|column| *column > 0);
        Some(Span {
            line,
            column,
            length: column.and(location.length),
        })
    }

    /// All that the finding says, with its place where `tells_place` wants that. It is not escaped yet.
    pub(crate) fn text(&self, tells_place: fn(&Location) -> bool) -> String {
        let finding = &self.finding;
        let place = finding.location.iter().filter(|it| tells_place(it));
        let mut lines = vec![finding.message.clone()];
        lines.extend(place.map(|location| format!("At {}", words::place(location))));
        lines.extend(words::unnamed_test(finding).map(|test| format!("Test: {test}")));
        lines.extend(finding.detail.clone());
        lines.extend(
            finding
                .exemption
                .iter()
                .map(|exemption| format!("A contract allows this with {exemption}")),
        );
        lines.join("\n")
    }
}

/// A line of the revision, or a part of one.
pub(crate) struct Span {
    pub(crate) line: u32,
    pub(crate) column: Option<u32>,
    pub(crate) length: Option<u32>,
}

/// Every finding of the result, and one for each reason to refuse that has none.
pub(crate) fn of(outcome: &Outcome) -> Vec<Remark<'_>> {
    let mut list = List(Vec::new());
    for evidence in &outcome.evidence {
        list.evidence(evidence);
    }
    for finding in &outcome.findings {
        list.add("closeout", finding.clone());
    }
    for change in &outcome.review {
        list.add("review", review::as_finding(change));
    }
    list.people_and_claims(outcome);
    list.0
}

struct List<'o>(Vec<Remark<'o>>);

impl<'o> List<'o> {
    fn add(&mut self, source: &'o str, finding: Finding) {
        self.0.push(Remark { source, finding });
    }

    fn evidence(&mut self, evidence: &'o Evidence) {
        let is_explained = evidence.findings.iter().any(|it| it.severity.blocks());
        if evidence.verdict == EvidenceVerdict::Fail && !is_explained {
            let observed = format!("{}: {}", evidence.check, evidence.observation);
            self.add(&evidence.check, Finding::blocking("failed", observed));
        }
        for finding in &evidence.findings {
            self.add(&evidence.check, finding.clone());
        }
    }

    fn people_and_claims(&mut self, outcome: &Outcome) {
        for criterion in &outcome.criteria {
            let is_open = criterion.required && criterion.status == CriterionStatus::Waiting;
            if is_open || criterion.status == CriterionStatus::Rejected {
                let text = format!("{}: {}", criterion.id, words::criterion(criterion));
                self.add(
                    "criterion",
                    Finding::blocking(criterion.status.as_str(), text),
                );
            }
        }
        // A rejection outlives the finding that it was about.
        for decided in outcome
            .acceptances
            .iter()
            .filter(|decided| decided.decision == Decision::Rejected)
        {
            let id = &decided.criterion;
            let is_shown = outcome
                .criteria
                .iter()
                .any(|c| c.id == *id && c.status == CriterionStatus::Rejected)
                || outcome
                    .report_findings
                    .iter()
                    .any(|routed| routed.id == *id);
            if !is_shown {
                let text = format!("{id}: rejected by {}", decided.by);
                self.add("criterion", Finding::blocking("rejected", text));
            }
        }
        for routed in &outcome.report_findings {
            let severity = match routed.status {
                Some(CriterionStatus::Accepted) => Severity::Info,
                Some(CriterionStatus::Rejected) => Severity::Blocking,
                _ => routed.severity,
            };
            self.add(
                "report",
                Finding::new(
                    severity,
                    &routed.code,
                    format!("{} ({})", routed.message, routed.id),
                ),
            );
        }
        for claim in outcome
            .claims
            .iter()
            .filter(|claim| claim.status == ClaimStatus::Contradicted)
        {
            let text = format!(
                "the agent cited \"{}\", but {}",
                claim.reference, claim.reason
            );
            self.add("report", Finding::advisory("contradicted-claim", text));
        }
    }
}
