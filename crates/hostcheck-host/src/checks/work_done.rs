//! `work-done`: the unit changed something, and left no stub.

use hostcheck_gaming::find_stubs;
use hostcheck_project::{RoleDecision, is_code, is_named_as_stand_in};
use hostcheck_protocol::{Evidence, EvidenceClass, Finding};

use super::changed_source::ChangedSource;
use crate::check::{Check, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::counted;
use crate::unit::Unit;

pub(super) struct WorkDone;

impl Check for WorkDone {
    fn record(&self) -> RegistryRecord {
        let purpose = "The revision's tree differs from the merge base's, and the unit added no function that only says that it is not implemented.";
        RegistryRecord::new("work-done", EvidenceClass::Command, purpose)
            .absorbing("A unit commits nothing, or commits a stub, and every test still passes.")
            .with_limitation("It does not know the task: any change at all counts as work, a comment too.")
            .with_limitation("A function that does nothing or returns a placeholder, without saying so, is not seen.")
            .with_limitation("A method of a class that has a base class is taken to be unimplemented on purpose.")
            .with_limitation("Stubs are found in JavaScript, TypeScript, Python, Rust and Go.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        let context = &unit.context;
        let changes = context.changes()?;
        if changes.is_empty() {
            let remedy =
                "the revision has the same files as the merge base; do the work, and commit it";
            let finding = Finding::blocking("nothing-changed", remedy);
            return Ok(vec![
                Evidence::fail("nothing changed").with_finding(finding),
            ]);
        }
        let files = counted(changes.len(), "file");
        let clean = match changes
            .iter()
            .any(|change| is_code(&change.path.to_string()))
        {
            true => format!("{files} changed, and no stub was added"),
            false => format!("{files} changed, but no code"),
        };
        let source = ChangedSource::read(context)?;
        // A fake that a package ships leaves out what its users do not need.
        let is_judged = |path: &str, _: &RoleDecision| !is_named_as_stand_in(path);
        let report = find_stubs(&source.files);
        Ok(vec![source.evidence(
            context,
            report,
            is_judged,
            ["stub", &clean],
        )?])
    }
}
