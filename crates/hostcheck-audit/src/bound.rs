//! Cuts an outcome down to a size that can be recorded. No cut touches what the verdict or the
//! standing is derived from.

use std::borrow::Cow;
use std::cmp::Reverse;

use hostcheck_protocol::{ClaimStatus, Evidence, Finding, Outcome, ReviewChange, shorten};

/// The longest line of an audit log.
pub(crate) const MAX_LINE_BYTES: usize = 32 << 20;

const TARGET_BYTES: usize = 2 << 20;

/// Tried in turn until the outcome is within [`TARGET_BYTES`].
const LIMITS: [Limits; 4] = [
    Limits {
        items: 1_000,
        chars: 8_000,
    },
    Limits {
        items: 200,
        chars: 2_000,
    },
    Limits {
        items: 40,
        chars: 500,
    },
    Limits {
        items: 5,
        chars: 200,
    },
];

#[derive(Clone, Copy)]
struct Limits {
    items: usize,
    chars: usize,
}

pub(crate) fn bound(outcome: &mut Outcome) {
    for limits in LIMITS {
        limits.outcome(outcome);
        if size(outcome) <= TARGET_BYTES {
            return;
        }
    }
}

fn size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}

impl Limits {
    fn outcome(self, outcome: &mut Outcome) {
        outcome
            .evidence
            .iter_mut()
            .for_each(|evidence| self.evidence(evidence));
        self.changes(&mut outcome.review);
        outcome.omitted += self.findings(&mut outcome.findings);
        outcome.omitted += self.keep_foremost(&mut outcome.claims, |claim| {
            claim.status == ClaimStatus::Contradicted
        });
        for claim in &mut outcome.claims {
            self.texts([&mut claim.reference, &mut claim.reason]);
            self.texts(
                claim
                    .observation
                    .iter_mut()
                    .chain(&mut claim.source_revision),
            );
        }
        self.texts(&mut outcome.summary);
        self.texts(outcome.report_findings.iter_mut().flat_map(|finding| {
            [&mut finding.message]
                .into_iter()
                .chain(&mut finding.reference)
        }));
        self.texts(
            outcome
                .criteria
                .iter_mut()
                .flat_map(|criterion| &mut criterion.description),
        );
        for project in &mut outcome.projects {
            self.texts(
                project
                    .checks
                    .values_mut()
                    .chain(&mut project.test)
                    .chain(&mut project.prepare),
            );
        }
    }

    fn evidence(self, evidence: &mut Evidence) {
        self.texts([&mut evidence.observation]);
        evidence.omitted_findings += self.findings(&mut evidence.findings);
        self.changes(&mut evidence.changes);
        for run in &mut evidence.commands {
            self.texts(
                [&mut run.label, &mut run.command]
                    .into_iter()
                    .chain(&mut run.toolchain),
            );
        }
    }

    /// Every change stays, since the verdict rests on their ids.
    fn changes(self, changes: &mut [ReviewChange]) {
        for change in changes {
            self.texts([&mut change.summary]);
            change.omitted += self.keep_foremost(&mut change.differences, |_| ());
            for difference in &mut change.differences {
                self.texts([&mut difference.before, &mut difference.after]);
                self.texts(&mut difference.test);
            }
        }
    }

    fn findings(self, findings: &mut Vec<Finding>) -> u64 {
        let omitted = self.keep_foremost(findings, |finding| finding.severity);
        for finding in findings {
            self.texts([&mut finding.code, &mut finding.message]);
            self.texts(
                [&mut finding.snippet, &mut finding.test, &mut finding.detail]
                    .into_iter()
                    .flatten(),
            );
            self.texts(finding.location.as_mut().map(|location| &mut location.path));
            // Half an exemption would be a wrong one.
            finding
                .exemption
                .take_if(|exemption| size(exemption) > 4 * self.chars);
        }
        omitted
    }

    /// Keeps the items that matter most, and returns how many it dropped.
    fn keep_foremost<T, K: Ord>(self, items: &mut Vec<T>, weight: impl Fn(&T) -> K) -> u64 {
        let excess = items.len().saturating_sub(self.items);
        if excess > 0 {
            items.sort_by_key(|item| Reverse(weight(item)));
            items.truncate(self.items);
        }
        excess as u64
    }

    fn texts<'a>(self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            if let Cow::Owned(cut) = shorten(text, self.chars) {
                *text = cut;
            }
        }
    }
}
