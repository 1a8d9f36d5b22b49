//! Faults of the machine that make a sound suite fail: a full disk, and a port that is taken.

use camino::Utf8Path;
use hostcheck_runners::{Execution, RunEnding};

use super::project_run::ProjectRun;

/// With less room than this, writes are failing.
const NO_ROOM: u64 = 1 << 20;
/// A command that says that the disk is full is believed with this much left, since it may have tidied up.
const LITTLE_ROOM: u64 = 1 << 30;

/// Takes back the ending of a command that failed with the disk of its `stage` full.
pub(super) fn note_a_full_disk(run: &mut Execution, stage: &Utf8Path) -> bool {
    let Some(room) = hostcheck_tree::os::room(stage) else {
        return false;
    };
    let says_so = || says(&run.output, &["no space left on device", "enospc"]);
    let is_full = room < NO_ROOM || room < LITTLE_ROOM && says_so();
    if is_full {
        let folder = stage.parent().unwrap_or(stage);
        run.ending = RunEnding::Disturbed(format!(
            "the disk of {folder} is full; make room there, or set `TMPDIR` to a folder on another"
        ));
    }
    is_full
}

/// Whether a failing run says that it could not listen on a port. This earns a rerun, and no excuse.
pub(crate) fn found_a_port_taken(run: &ProjectRun) -> bool {
    let failures = run.tests().filter_map(|test| test.message.as_deref());
    let errors = run.errors().map(|error| error.message.as_str());
    let mut texts = failures.chain(errors).chain([&*run.command().output]);
    !run.is_clean() && texts.any(|text| says(text, &["address already in use", "eaddrinuse"]))
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
