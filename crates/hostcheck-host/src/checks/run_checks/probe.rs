//! Whether a command that fails at the base too has read the source at all.
//!
//! A tool that stops at its configuration names that file, in the same words whatever the unit
//! wrote. That looks just like a linter with a known complaint about the same file. So where no
//! diagnostic is at a line of source, the command runs on altered source, and its answer must change.

use std::collections::BTreeSet;

use hostcheck_git::Overlay;
use hostcheck_project::packages::may_hold_settings;
use hostcheck_project::{FileRole, Purpose, is_code, is_installed};
use hostcheck_runners::{Diagnostic, Diagnostics};

use super::known::{Paths, known_and_new};
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::inherited::{known_roles, roles};
use crate::runs::CheckRun;

/// No language takes this.
const GARBLED: &str = "}{ )( ][ : : \"\n";
/// Each file's role has to be worked out, and one file that the tool reads is enough.
const MOST_GARBLED: usize = 64;

/// `ran` failed in `tree`. `run` starts it in another tree, and gives nothing if it was cut short.
pub(super) fn reads_the_source(
    context: &Context<'_>,
    tree: &Snapshot,
    ran: &CheckRun,
    paths: &dyn Paths,
    mut run: impl FnMut(&Snapshot) -> Result<Option<Diagnostics>, CheckError>,
) -> Result<bool, CheckError> {
    let known = known_roles(context, None)?;
    let roles = roles(context, &known)?;
    let is_source = |path: &str| -> Result<bool, CheckError> {
        Ok(!paths.is_script(path) && roles.of(Purpose::Checks, path)?.role == FileRole::Source)
    };
    let said = &ran.diagnostics.located;
    let mut named_source = BTreeSet::new();
    for Diagnostic { path, line, .. } in said {
        if !may_hold_settings(path) && is_source(path)? {
            if line.is_some() {
                return Ok(true);
            }
            named_source.insert(path.as_str());
        }
    }
    let mut run_with = |files: &BTreeSet<&str>, text: &str| {
        let mut overlay = Overlay::new();
        for path in files {
            overlay.write(path, text);
        }
        match overlay.is_empty() {
            true => Ok(None),
            false => run(&tree.with(&overlay)?),
        }
    };

    // A formatter's complaint goes with the file's text. An echo of the command line stays.
    if let Some(answer) = run_with(&named_source, "")? {
        let is_emptied = |it: &&Diagnostic| named_source.contains(it.path.as_str());
        let (gone, new) = differences(said, &answer.located, paths);
        if gone.iter().any(is_emptied) && new.iter().all(is_emptied) {
            return Ok(true);
        }
    }

    // The complaints must stay: tsc reports bad syntax in place of the option that it stops at.
    let mut garbled = BTreeSet::new();
    for path in candidates(tree.files()?.below(&ran.project.root), said, paths) {
        if is_source(path)? {
            garbled.insert(path);
        }
    }
    Ok(run_with(&garbled, GARBLED)?.is_some_and(|answer| {
        let (gone, new) = differences(said, &answer.located, paths);
        gone.is_empty() && new.iter().any(|it| garbled.contains(it.path.as_str()))
    }))
}

/// The diagnostics that only `before` has, and those that only `after` has.
fn differences<'d>(
    before: &'d [Diagnostic],
    after: &'d [Diagnostic],
    paths: &dyn Paths,
) -> (Vec<&'d Diagnostic>, Vec<&'d Diagnostic>) {
    let only_in = |these, those| {
        let mut only = known_and_new(those, these, paths).1;
        only.retain(|it| !paths.is_script(&it.path));
        only
    };
    (only_in(before, after), only_in(after, before))
}

/// Files that the tool has not named and may read: code, and those of a type that it has named.
/// Some are the unit's, and the rest are spread over the project.
fn candidates<'f>(files: &'f [String], said: &[Diagnostic], paths: &dyn Paths) -> Vec<&'f str> {
    fn extension(path: &str) -> Option<&str> {
        path.rsplit_once('.').map(|(_, end)| end)
    }
    let named: BTreeSet<&str> = said.iter().map(|it| it.path.as_str()).collect();
    let types: BTreeSet<&str> = named.iter().filter_map(|it| extension(it)).collect();
    let may_be_read =
        |path: &str| is_code(path) || extension(path).is_some_and(|it| types.contains(it));
    let files = files.iter().map(String::as_str);
    let files = files.filter(|it| may_be_read(it) && !named.contains(it) && !is_installed(it));
    let files: Vec<&str> = files.collect();
    let changed = files.iter().filter(|it| paths.is_changed(it));
    let spread = files.iter().step_by(files.len() / MOST_GARBLED + 1);
    changed.take(MOST_GARBLED).chain(spread).copied().collect()
}
