//! Whether a command failed to start or to load in the same way as it does at the base.
//!
//! Such a failure is the machine's. It makes a check inconclusive, and never passes one.

use hostcheck_runners::{Execution, LoadError};

use super::runs::how_it_ended;
use crate::runs::ProjectRun;

/// What `run` says is missing, if the base's run misses the same.
pub(crate) fn is_missing_like<'a>(run: &'a Execution, base: &Execution) -> Option<&'a str> {
    let (line, at_base) = (run.missing.as_deref()?, base.missing.as_deref()?);
    (run.ending == base.ending && reads_alike(line, at_base)).then_some(line)
}

/// Why `run` failed to start or to load, if the base's failed in the same way.
pub(crate) fn fails_to_load_like(run: &ProjectRun, base: &ProjectRun) -> Option<String> {
    let Some(first) = run.errors().next() else {
        let unprepared =
            run.unprepared && base.unprepared && run.command().ending == base.command().ending;
        let missing = is_missing_like(run.command(), base.command()).map(str::to_owned);
        return missing.or_else(|| unprepared.then(|| how_it_ended(run.command())));
    };
    let is_at_base = |error: &LoadError| {
        base.errors().any(|known| {
            known.scope == error.scope && reads_alike(known.headline(), error.headline())
        })
    };
    run.errors()
        .all(is_at_base)
        .then(|| first.headline().to_owned())
}

/// Whether both commands ended before any runner started, alike in status and in words.
pub(crate) fn stops_short_like(run: &ProjectRun, base: &ProjectRun) -> bool {
    !run.is_recognised() && !base.is_recognised() && fails_like(run.command(), base.command())
}

/// Whether both commands ended alike in status and in words.
pub(crate) fn fails_like(run: &Execution, base: &Execution) -> bool {
    run.ending == base.ending && reads_alike(&run.output, &base.output)
}

/// Equal but for numbers, since line numbers, process ids and times move.
fn reads_alike(one: &str, other: &str) -> bool {
    let is_letter = |c: &char| c.is_alphabetic();
    one.chars()
        .filter(is_letter)
        .eq(other.chars().filter(is_letter))
}
