//! What the ecosystems share in caching the installation that a `prepare` line starts with.

use std::{fs, io};

use camino::Utf8Path;

const MAX_SCRIPT_BYTES: u64 = 64 << 10;
/// In a cache entry, the file that says where the installation was made.
pub(super) const ORIGIN: &str = "origin";

/// A line's first step and what follows it after `&&`, if the two can be run apart.
pub(super) fn first_step(line: &str) -> Option<(&str, Option<&str>)> {
    let (first, rest) = line
        .split_once("&&")
        .map_or((line, None), |(first, rest)| (first, Some(rest.trim())));
    // `a && b || c` runs `c` where `a` fails.
    let is_chain = rest.is_none_or(|rest| !rest.contains("||") && !rest.contains([';', '\n']));
    is_chain.then_some((first.trim(), rest))
}

/// Makes a package manager's script, written for packages under `from`, use those under `to`.
pub(super) fn repoint_program(script: &Utf8Path, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let is_small = script
        .symlink_metadata()
        .is_ok_and(|m| m.is_file() && m.len() <= MAX_SCRIPT_BYTES);
    let from = format!("{from}/");
    match is_small.then(|| fs::read_to_string(script)) {
        Some(Ok(text)) if from != "//" && text.contains(&from) => {
            fs::write(script, text.replace(&from, &format!("{to}/")))
        }
        _ => Ok(()),
    }
}
