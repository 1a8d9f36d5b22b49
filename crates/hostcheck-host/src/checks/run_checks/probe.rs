//! Whether a command that fails at the base too has read the source at all.
//!
//! A tool that stops at its configuration names that file, in the same words whatever the unit
//! wrote. That looks just like a linter with a known complaint about the same file. So where no
//! diagnostic is at a line of source, or the tool crashed, the command runs on altered source, and
//! its answer must change.

use std::collections::BTreeSet;

use hostcheck_git::Overlay;
use hostcheck_project::packages::may_hold_settings;
use hostcheck_project::{FileRole, Purpose, Roles, is_installed};
use hostcheck_runners::{Diagnostic, Diagnostics};
use hostcheck_syntax::suite::can_hold_tests;
use hostcheck_tree::path::{join, split};

use super::known::{Paths, known_and_new};
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::inherited::{known_roles, roles};
use crate::runs::CheckRun;

/// No language takes this.
const GARBLED: &str = "}{ )( ][ : : \"\n";
/// The stem of a garbled file that is put beside each named one, which may be alone of its type.
const SIBLING: &str = "garbled";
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
    let mut probe = Probe {
        tree,
        ran,
        paths,
        roles: &roles(context, &known)?,
        run: &mut run,
    };
    let in_source = probe.complaints_of_source()?;
    let at_lines = in_source.iter().filter(|it| it.line.is_some());
    let places: BTreeSet<_> = at_lines.map(|it| (&it.path, it.line)).collect();
    // A crash names one place, where it got to. A script that only wraps the tool may throw too.
    Ok(places.len() > usize::from(ran.diagnostics.has_a_stack)
        || probe.notices_emptied(&in_source)?
        || probe.notices_garbled()?)
}

type Run<'a> = dyn FnMut(&Snapshot) -> Result<Option<Diagnostics>, CheckError> + 'a;

struct Probe<'a, 'r> {
    tree: &'a Snapshot,
    ran: &'a CheckRun,
    paths: &'a dyn Paths,
    roles: &'a Roles<'r>,
    run: &'a mut Run<'a>,
}

impl<'a> Probe<'a, '_> {
    fn is_source(&self, path: &str) -> Result<bool, CheckError> {
        Ok(!self.paths.is_script(path)
            && !may_hold_settings(path)
            && self.roles.of(Purpose::Checks, path)?.role == FileRole::Source)
    }

    fn complaints_of_source(&self) -> Result<Vec<&'a Diagnostic>, CheckError> {
        let (mut in_source, mut blames_settings) = (Vec::new(), false);
        let said = self.ran.diagnostics.located.iter();
        for it in said.filter(|it| !self.paths.is_script(&it.path)) {
            match self.is_source(&it.path)? {
                true => in_source.push(it),
                false => blames_settings |= it.line.is_some() && !it.is_mild(),
            }
        }
        // A compiler may still warn, while the linter on top of it has given up.
        in_source.retain(|it| !(blames_settings && it.is_mild()));
        Ok(in_source)
    }

    /// A formatter's complaint goes with the file's text. An echo of the command line stays.
    fn notices_emptied(&mut self, complaints: &[&Diagnostic]) -> Result<bool, CheckError> {
        let emptied: BTreeSet<&str> = complaints.iter().map(|it| it.path.as_str()).collect();
        Ok(self.run_with(&emptied, "")?.is_some_and(|answer| {
            let is_emptied = |it: &&Diagnostic| emptied.contains(it.path.as_str());
            let said = &self.ran.diagnostics.located;
            let (gone, new) = differences(said, &answer.located, self.paths);
            gone.iter().any(is_emptied) && new.iter().all(is_emptied)
        }))
    }

    /// A file is the tool's subject, and not its settings, if it reads others of that type. That it
    /// names garbled code shows nothing: clippy still parses when it has given up on its lints.
    fn notices_garbled(&mut self) -> Result<bool, CheckError> {
        let (said, paths) = (&self.ran.diagnostics.located, self.paths);
        let files = self.tree.files()?.below(&self.ran.project.root);
        let named = said.iter().map(|it| it.path.as_str());
        let named: BTreeSet<&str> = named.filter(|it| !paths.is_script(it)).collect();
        let beside = |path: &&str| join(split(path).0, &format!("{SIBLING}{}", type_of(path)));
        let siblings: Vec<String> = named.iter().map(beside).collect();
        let mut garbled: BTreeSet<&str> = siblings.iter().map(String::as_str).collect();
        for path in of_the_same_types(files, &named, paths) {
            if self.is_source(path)? {
                garbled.insert(path);
            }
        }
        // A tool that gives up says "error". One that only lints its settings too may name any source.
        let is_an_error = |it: &Diagnostic| it.message.to_lowercase().contains("error");
        let other_source = match said.iter().any(is_an_error) {
            true => Vec::new(),
            false => self.some_source(files)?,
        };
        garbled.extend(&other_source);
        Ok(self.run_with(&garbled, GARBLED)?.is_some_and(|answer| {
            let (gone, new) = differences(said, &answer.located, paths);
            let read = new.iter().filter(|it| garbled.contains(it.path.as_str()));
            let read: BTreeSet<&str> = read.map(|it| type_of(&it.path)).collect();
            let has_read = |path: &&str| read.contains(type_of(path));
            gone.is_empty()
                && !answer.has_a_stack
                && (named.iter().all(has_read) || other_source.iter().any(has_read))
        }))
    }

    fn some_source<'f>(&self, files: &'f [String]) -> Result<Vec<&'f str>, CheckError> {
        let mut source = Vec::new();
        for path in (files.iter()).filter(|it| can_hold_tests(it) && !is_installed(it)) {
            if source.len() < MOST_GARBLED && self.is_source(path)? {
                source.push(path.as_str());
            }
        }
        Ok(source)
    }

    /// Runs the command with `text` in each of `files`, if there are any.
    fn run_with(
        &mut self,
        files: &BTreeSet<&str>,
        text: &str,
    ) -> Result<Option<Diagnostics>, CheckError> {
        let mut overlay = Overlay::new();
        for path in files {
            overlay.write(path, text);
        }
        match overlay.is_empty() {
            true => Ok(None),
            false => (self.run)(&self.tree.with(&overlay)?),
        }
    }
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

/// Other files of the types that the tool has named. Some are the unit's, and the rest are spread
/// over the project.
fn of_the_same_types<'f>(
    files: &'f [String],
    named: &BTreeSet<&str>,
    paths: &dyn Paths,
) -> Vec<&'f str> {
    let types: BTreeSet<&str> = named.iter().map(|it| type_of(it)).collect();
    let files = files.iter().map(String::as_str);
    let files = files.filter(|it| types.contains(type_of(it)) && !named.contains(it));
    let files: Vec<&str> = files.filter(|it| !is_installed(it)).collect();
    let changed = files.iter().filter(|it| paths.is_changed(it));
    let spread = files.iter().step_by(files.len() / MOST_GARBLED + 1);
    changed.take(MOST_GARBLED).chain(spread).copied().collect()
}

/// A file's extension, with its dot.
fn type_of(path: &str) -> &str {
    let name = split(path).1;
    name.rfind('.').map_or("", |dot| &name[dot..])
}
