use std::hash::{BuildHasher, RandomState};
use std::process;

/// The variable that marks every process of one run.
pub(crate) const MARKER_VARIABLE: &str = "HOSTCHECK_RUN";

/// A word that no other run uses.
pub(crate) fn unique() -> String {
    // Each `RandomState` has keys of its own, seeded by the operating system.
    let random = || RandomState::new().hash_one(process::id());
    format!("{:016x}{:016x}", random(), random())
}
