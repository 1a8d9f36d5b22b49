//! What the examples share that record a person's decision.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use hostcheck::{Format, Outcome, Store, default_store};

use crate::{fail, print};

/// The store in `folder`, or else the repository's own.
pub fn open_store(repository: &Path, folder: Option<&Path>) -> Result<Store, hostcheck::Error> {
    folder.map_or_else(|| default_store(repository), |it| Ok(Store::at(it)))
}

/// Refuses a decision about another commit than that of the unit's `newest` closeout.
pub fn ensure_reviewed(newest: &Outcome, reviewed: &str) -> Result<(), String> {
    let revision = &newest.revision;
    match reviewed.len() >= 7 && revision.as_str().starts_with(reviewed) {
        true => Ok(()),
        false => Err(format!(
            "the unit's newest closeout is of {revision}, not of {reviewed:?}"
        )),
    }
}

/// Prints the result of a decision, or why there is none.
pub fn print_decided(decided: Result<Outcome, Box<dyn Error>>, format: Format) -> ExitCode {
    // The status says whether it was recorded, whether or not anyone is still reading.
    match decided {
        Ok(outcome) => {
            print(&format.render(&outcome)).ok();
            ExitCode::SUCCESS
        }
        Err(error) => fail(error),
    }
}
