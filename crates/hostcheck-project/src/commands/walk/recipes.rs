//! What make and just share: their command lines, and the files that they read.

use std::collections::BTreeMap;

use hostcheck_tree::path::{join, resolve};
use hostcheck_tree::{Globs, ReadError, rooted};

use super::{Place, Walk};
use crate::commands::trace::RecipeLine;

/// A variable that a conditional sets has several values. This many readings of a text are kept.
pub(super) const MAX_READINGS: usize = 16;
pub(super) const MAX_READING_BYTES: usize = 64 << 10;

/// Stands in a reading for text that cannot be worked out, such as the result of `$(patsubst ...)`.
pub(super) const GAP: &str = "\0";

/// One reading of a line of a recipe.
pub(super) struct Reading {
    pub(super) text: String,
    pub(super) is_conditional: bool,
    /// Whether this is the reading to run in the line's place, and the recipe fails if it does.
    pub(super) stands_for_line: bool,
}

impl Reading {
    /// Takes off the signs that may lead a line. After `-`, a failure is ignored.
    pub(super) fn new(line: &str, is_conditional: bool, is_likeliest: bool) -> Self {
        let text = line.trim_start_matches([' ', '\t', '@', '-', '+']);
        Self {
            text: text.to_owned(),
            is_conditional,
            stands_for_line: is_likeliest && !line[..line.len() - text.len()].contains('-'),
        }
    }
}

/// Each start followed by each end.
pub(super) fn product(starts: &[String], ends: &[String]) -> Vec<String> {
    let joined = starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
    joined
        .take(MAX_READINGS)
        .filter(|it| it.len() < MAX_READING_BYTES)
        .collect()
}

/// The arguments of `make` or `just`.
pub(super) struct RecipeCall {
    pub(super) place: Place,
    /// The files to read, from the repository's root.
    pub(super) files: Vec<String>,
    /// The `NAME=value` words, which win over the files' own assignments.
    pub(super) variables: BTreeMap<String, String>,
    /// The targets, and for just their arguments.
    pub(super) operands: Vec<String>,
}

impl RecipeCall {
    pub(super) fn parse(place: &Place, arguments: &[String], default_files: &[&str]) -> Self {
        let (mut place, mut names) = (place.clone(), Vec::new());
        let (mut variables, mut operands) = (BTreeMap::new(), Vec::new());
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None if word.len() > 2 && word.starts_with("-C") => ("-C", word.get(2..)),
                None => (word.as_str(), None),
            };
            let mut value = || attached.or_else(|| words.next().map(String::as_str));
            match (flag, attached) {
                ("-C" | "--directory" | "--working-directory", _) => {
                    place = place.entering(value().unwrap_or("."))
                }
                ("-f" | "--file" | "--makefile" | "--justfile", _) => names.extend(value()),
                _ if word.starts_with('-') || word.parse::<u32>().is_ok() => {}
                (name, Some(value)) => {
                    drop(variables.insert(name.trim_end_matches(':').to_owned(), value.to_owned()))
                }
                (_, None) => operands.push(word.clone()),
            }
        }
        let files = match &names[..] {
            [] => default_files
                .iter()
                .map(|name| join(&place.folder, name))
                .collect(),
            _ => names
                .iter()
                .filter_map(|name| resolve(&place.folder, name))
                .collect(),
        };
        place.script = None;
        Self {
            place,
            files,
            variables,
            operands,
        }
    }
}

impl Walk<'_, '_> {
    pub(super) fn queue_readings(&mut self, place: &Place, readings: Vec<Reading>) {
        for reading in readings {
            let place = place.conditional_if(reading.is_conditional);
            let has_gap = reading.text.contains(GAP);
            self.trace.has_gaps |= has_gap;
            let text = reading.text.replace(GAP, "");
            if reading.stands_for_line && !place.is_conditional && !has_gap && !text.is_empty() {
                self.trace.recipe_lines.push(RecipeLine {
                    folder: place.folder.clone(),
                    text: text.clone(),
                });
            }
            self.queue(&place, text);
        }
    }

    /// Notes that a file of recipes is read, and gives its text with continued lines joined.
    pub(super) fn recipe_text(&mut self, path: &str) -> Result<String, ReadError> {
        self.trace.files.insert(path.to_owned());
        let text = self.tree.text(path)?.unwrap_or_default();
        Ok(text.replace("\r\n", "\n").replace("\\\n", " "))
    }

    /// The files that `name`, which may be a glob, includes from `folder`.
    pub(super) fn included(&mut self, folder: &str, name: &str) -> Vec<String> {
        if !name.contains(['*', '?', '[']) {
            return Vec::from_iter(resolve(folder, name));
        }
        let pattern = rooted(folder, name);
        let globs = Globs::new(&pattern);
        self.trace.file_patterns.extend(pattern);
        self.tree
            .paths()
            .iter()
            .filter(|path| globs.matches(path))
            .cloned()
            .collect()
    }
}
