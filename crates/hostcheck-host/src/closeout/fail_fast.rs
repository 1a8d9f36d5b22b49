//! Stopping at the first failure, and looking first for one that needs no run.

use std::time::Instant;

use hostcheck_audit::AuditEvent;
use hostcheck_protocol::{Evidence, EvidenceVerdict, InconclusiveCause};

use super::resolved::Resolved;
use crate::error::Error;
use crate::inherited::INHERITED_TESTS;
use crate::registry::Selected;

impl Resolved<'_> {
    /// Each check's evidence, if one of the built-in checks fails while no command may start.
    pub(super) fn fail_without_a_run(&self) -> Result<Option<Vec<Vec<Evidence>>>, Error> {
        let hold = &self.unit.context.hold;
        let try_check = |selected: &Selected<'_>| {
            let refusals = hold.refusals();
            // A harness's own check may be slow or have effects, so it is never asked twice.
            let given = match selected.registered.is_built_in {
                true => self.run_check(selected, Instant::now()),
                false => return self.not_run(selected),
            };
            match hold.refusals() == refusals || given.iter().any(has_failed) {
                true => given,
                false => self.not_run(selected),
            }
        };
        let given: Vec<_> = hold.during(|| self.checks.iter().map(try_check).collect());

        let mut history = self.store.history(&self.binding.unit)?;
        let has_approvals =
            history.any(|entry| entry.is_ok_and(|it| matches!(it.event, AuditEvent::Approval(_))));
        // An approval may lift a failure, and then the runs decide.
        let is_final = |it: &Evidence| {
            has_failed(it)
                && (!has_approvals || cannot_be_approved(it) && it.check != INHERITED_TESTS)
        };
        Ok(given.iter().flatten().any(is_final).then_some(given))
    }

    /// The evidence of a check that was left out. It must not be `skipped`, which blocks nothing.
    pub(super) fn not_run(&self, selected: &Selected<'_>) -> Vec<Evidence> {
        let record = &selected.registered.record;
        let evidence = Evidence::inconclusive(
            InconclusiveCause::Environment,
            "not run, since another check had failed and the closeout was to fail fast",
        );
        vec![evidence.stamped(&record.name, record.class, &self.binding)]
    }
}

/// A failure that no review could lift, so that the other checks cannot change the answer.
pub(super) fn cannot_be_approved(evidence: &Evidence) -> bool {
    has_failed(evidence) && evidence.changes.is_empty()
}

fn has_failed(evidence: &Evidence) -> bool {
    evidence.verdict == EvidenceVerdict::Fail
}
