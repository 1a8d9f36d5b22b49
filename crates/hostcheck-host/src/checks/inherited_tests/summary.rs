//! What one part of the check has to say, and the evidence that all parts come to.

use std::cmp::Reverse;

use hostcheck_protocol::{Evidence, Finding};
use hostcheck_review::Concern;

use crate::findings::{Inconclusive, counted};

#[derive(Default)]
pub(super) struct Summary {
    pub(super) findings: Vec<Finding>,
    /// What could not be judged.
    pub(super) open: Vec<Inconclusive>,
    /// What a pass should say of how it was reached.
    pub(super) remarks: Vec<String>,
    /// What a change to the suite may explain, each with the position of its finding if it has one.
    pub(super) concerns: Vec<(Option<usize>, Concern)>,
    /// The files with changed code that was never built, each group with what it leaves open.
    pub(super) never_built: Vec<(Vec<String>, Inconclusive)>,
}

impl Summary {
    pub(super) fn add(&mut self, other: Self) {
        let placed =
            |(at, concern): (Option<usize>, _)| (at.map(|at| at + self.findings.len()), concern);
        let concerns: Vec<_> = other.concerns.into_iter().map(placed).collect();
        self.concerns.extend(concerns);
        self.findings.extend(other.findings);
        self.never_built.extend(other.never_built);
        extend_with_new(&mut self.open, other.open);
        extend_with_new(&mut self.remarks, other.remarks);
    }

    /// Adds a finding that an approval of `concern` would lift.
    pub(super) fn push(&mut self, finding: Finding, concern: Option<Concern>) {
        let concern = concern.filter(|_| finding.severity.blocks());
        self.concerns
            .extend(concern.map(|it| (Some(self.findings.len()), it)));
        self.findings.push(finding);
    }

    /// Whether an approval could lift every finding that blocks, and nothing else is open. Whoever
    /// approves those is shown the code that was never built too, and answers for it.
    pub(super) fn may_pass(&self) -> bool {
        let liftable = self.concerns.iter().filter(|(at, _)| at.is_some()).count();
        self.blocking() == liftable
            && self.open.is_empty()
            && (liftable > 0 || self.never_built.is_empty())
    }

    pub(super) fn passes(&self) -> bool {
        self.blocking() == 0 && self.open.is_empty() && self.never_built.is_empty()
    }

    pub(super) fn into_evidence(mut self, if_it_passes: Evidence) -> Evidence {
        // A failing test explains a lost one more often than the reverse, so it comes first.
        self.findings
            .sort_by_key(|finding| (Reverse(finding.severity), finding.code == "shrank"));
        let blocking = self.blocking();
        let mut open = self
            .open
            .into_iter()
            .chain(self.never_built.into_iter().map(|(_, open)| open));
        let evidence = match blocking {
            0 => open
                .next()
                .map_or(if_it_passes, Inconclusive::into_evidence),
            1 => Evidence::fail(&self.findings[0].message),
            count => Evidence::fail(format!(
                "{}, and {}",
                self.findings[0].message,
                counted(count - 1, "more finding")
            )),
        };
        let also_open = open.map(|open| Finding::advisory("not-judged", open.reason));
        evidence
            .with_findings(self.findings)
            .with_findings(also_open)
    }

    pub(super) fn blocking(&self) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity.blocks())
            .count()
    }
}

fn extend_with_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
