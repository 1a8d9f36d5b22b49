//! What the two commits say about the files that diagnostics name.

use std::cell::RefCell;
use std::collections::HashMap;

use hostcheck_project::Moves;
use hostcheck_project::commands::Trace;
use hostcheck_runners::Diagnostic;

use super::known::Paths;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::findings::read_source;
use crate::runs::CheckRun;

/// A minified file is one line, with a diagnostic at every turn.
const COMPARED_CHARS: usize = 200;

pub(super) struct ChangedPaths<'a> {
    moves: &'a Moves,
    /// Each changed file, and whether both sides have it.
    changed: HashMap<String, bool>,
    trace: Trace,
    base: &'a Snapshot,
    unit: &'a Snapshot,
    /// The lines of each file that was read, and whether it is the base's.
    read: RefCell<HashMap<(String, bool), Vec<String>>>,
}

impl<'a> ChangedPaths<'a> {
    /// For a command that `ran` in the tree `unit`.
    pub(super) fn new(
        context: &'a Context<'_>,
        unit: &'a Snapshot,
        ran: &CheckRun,
    ) -> Result<Self, CheckError> {
        let origin = context.origin()?;
        let changed = origin.changes.iter().map(|change| {
            (
                change.path.to_string(),
                change.old.is_some() && change.new.is_some(),
            )
        });
        Ok(Self {
            moves: context.moves()?,
            changed: changed.collect(),
            trace: Trace::new(
                origin.tree.files()?,
                &ran.project.root,
                [&ran.check.command],
            )?,
            base: &origin.tree,
            unit,
            read: RefCell::default(),
        })
    }
}

impl Paths for ChangedPaths<'_> {
    fn shared_name(&self, path: &str, is_base: bool) -> String {
        let path = if is_base {
            self.moves.new_path(path)
        } else {
            path.to_owned()
        };
        match self.changed.get(&path) {
            Some(false) => String::new(),
            _ => path,
        }
    }

    fn is_changed(&self, path: &str) -> bool {
        self.changed.contains_key(path)
    }

    fn is_script(&self, path: &str) -> bool {
        self.trace.reads(path)
    }

    fn source_line(&self, diagnostic: &Diagnostic, is_base: bool) -> Option<String> {
        let index = diagnostic.line?.checked_sub(1)?;
        let mut read = self.read.borrow_mut();
        let lines = read.entry((diagnostic.path.clone(), is_base));
        let lines = lines.or_insert_with(|| {
            let tree = if is_base { self.base } else { self.unit };
            let bytes = read_source(tree, &diagnostic.path).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let start = |line: &str| line.trim().chars().take(COMPARED_CHARS).collect();
            text.lines().map(start).collect()
        });
        lines.get(index as usize).cloned()
    }
}
