//! How a unit's command differs from the base's, where the base's cannot run.

use std::collections::BTreeSet;

use hostcheck_tree::{Files, ReadError};

use super::trace::Trace;
use crate::node::checks::is_checker;
use crate::project::{Project, Purpose};
use crate::runners::program_name;

/// Programs that look at nothing.
const IDLE: &[&str] = &[":", "echo", "exit", "printf", "true"];

/// The linters that the base's test command starts from `PATH`, and the unit's no longer does.
///
/// A program that only the test command starts may be a test runner, so it counts only if it is a
/// linter that we know.
pub fn dropped_linters(
    (base_files, base): (&Files, &Project),
    (unit_files, unit): (&Files, &Project),
) -> Result<Vec<String>, ReadError> {
    let at_base = Trace::of(base_files, base, Purpose::Tests)?;
    let in_checks = Trace::of(base_files, base, Purpose::Checks)?;
    let in_unit = Trace::of(unit_files, unit, Purpose::Tests)?;
    let (in_checks, in_unit) = (in_checks.program_names(), in_unit.program_names());
    let dropped = at_base
        .program_names()
        .into_iter()
        .filter(|name| !name.contains('/') && !in_unit.contains(name))
        .filter(|name| in_checks.contains(name) || is_checker(name));
    Ok(dropped.map(str::to_owned).collect())
}

impl Trace {
    /// Whether the command starts nothing that could find a fault, as `echo skipped` does not.
    pub fn is_idle(&self) -> bool {
        self.program_names().iter().all(|name| IDLE.contains(name))
    }

    fn program_names(&self) -> BTreeSet<&str> {
        let words = self.programs.iter().filter_map(|it| it.words.first());
        words.map(|word| program_name(word)).collect()
    }
}
