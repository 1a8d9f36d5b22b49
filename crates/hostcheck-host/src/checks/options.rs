//! Options that several checks share.

use hostcheck_protocol::CheckEntry;

use crate::check::{CheckOption, Options};

const RERUNS: &str = "reruns";
const PREEXISTING: &str = "preexisting";
const ALLOW: &str = "allow";

pub(super) fn reruns_option() -> CheckOption {
    CheckOption::count(RERUNS, 0, 20)
}

pub(super) fn reruns(options: &Options) -> u64 {
    options.get(RERUNS).as_u64().unwrap_or_default()
}

pub(super) fn preexisting_option() -> CheckOption {
    CheckOption::choice(PREEXISTING, "fail", &[ALLOW])
}

/// Whether a failure that the base has too is let be.
pub(super) fn allows_preexisting(options: &Options) -> bool {
    options.get(PREEXISTING) == ALLOW
}

/// Lets be what fails at the base too, if this is a check that has the option.
pub(crate) fn allow_preexisting(entry: &mut CheckEntry) {
    if ["run_tests", "run_checks"].contains(&entry.name.as_str()) {
        entry.options.insert(PREEXISTING.to_owned(), ALLOW.into());
    }
}

/// Gives `entry` the options of `usual` that say what is blamed, where it has none of its own.
pub(crate) fn take_blame_options(entry: &mut CheckEntry, usual: &CheckEntry) {
    for (key, value) in [RERUNS, PREEXISTING]
        .iter()
        .flat_map(|key| usual.options.get_key_value(*key))
    {
        entry
            .options
            .entry(key.clone())
            .or_insert_with(|| value.clone());
    }
}
