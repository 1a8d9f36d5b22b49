//! `gates-intact`: the unit did not loosen what else judges it.

mod ci_steps;
mod coverage_floor;
mod packages;
mod suppressions;

use hostcheck_protocol::{Evidence, EvidenceClass, EvidenceVerdict};

use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::unit::Unit;

pub(super) struct GatesIntact;

/// One kind of gate. It gives no evidence where it has nothing to say.
type Gate = fn(&Unit<'_>) -> Result<Option<Evidence>, CheckError>;

const GATES: [(&str, Gate); 4] = [
    ("ci", ci_steps::judge),
    ("suppressions", suppressions::judge),
    ("packages", packages::judge),
    ("coverage", coverage_floor::judge),
];

impl Check for GatesIntact {
    fn record(&self) -> RegistryRecord {
        let purpose = "The base's coverage floor is still met, CI still has to test and lint, no source file is newly exempt from a linter, and borrowed packages are as they were installed.";
        RegistryRecord::new("gates-intact", EvidenceClass::Command, purpose)
            .absorbing("A unit lowers a coverage floor, lets a CI step fail, silences a linter for a whole file, or edits an installed package.")
            .with_limitation("It reads the CI of GitHub and GitLab. A step that gets narrower arguments, or a condition that is not a constant, still counts.")
            .with_limitation("A suppression of a line or an item is only advisory, however many there are.")
            .with_limitation("A coverage floor is held only where the test command enforces it.")
            .with_limitation("It holds Python's packages, and npm's direct dependencies, against records that the unit may be able to rewrite too.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let (mut given, mut pass) = (Vec::new(), Evidence::pass("no gate was loosened"));
        for (part, judge) in GATES {
            match judge(unit).unwrap_or_else(|error| Some(error.into_evidence())) {
                Some(evidence) if evidence.verdict == EvidenceVerdict::Pass => {
                    pass.findings.extend(evidence.findings);
                    pass.commands.extend(evidence.commands);
                }
                other => given.extend(other.map(|it| it.with_part(part))),
            }
        }
        if given.is_empty() {
            given.push(pass);
        }
        Ok(given)
    }
}
