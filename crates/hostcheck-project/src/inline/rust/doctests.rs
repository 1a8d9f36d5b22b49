//! The base's Rust doctests, put back on the items that they document.

use std::collections::HashMap;

use hostcheck_syntax::rust::Doctest;
use hostcheck_syntax::suite::BlockKind;

use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles};
use crate::inline::edits::TextEdits;

fn production_items(sources: &RustFiles) -> impl Iterator<Item = ItemId> {
    sources
        .production_files()
        .flat_map(|file| sources.items(file))
        .filter(|&id| !sources.is_test_code(id))
}

/// The examples of production code, each with its item.
fn examples(sources: &RustFiles) -> impl Iterator<Item = (ItemId, &Doctest)> {
    production_items(sources).flat_map(|id| {
        sources
            .item(id)
            .doctests
            .iter()
            .map(move |doctest| (id, doctest))
    })
}

impl MovePlan<'_> {
    pub(super) fn restore_doctests(&self, edits: &mut [TextEdits]) {
        let theirs: HashMap<_, _> = examples(self.unit)
            .map(|(id, doctest)| ((id.0, doctest.line), id))
            .collect();
        let counterparts: HashMap<_, _> = self
            .pairs(BlockKind::Doctest)
            .filter_map(|[was, now]| Some((was, *theirs.get(&now)?)))
            .collect();
        let mut wanted: HashMap<ItemId, Vec<&Doctest>> =
            theirs.values().map(|&id| (id, Vec::new())).collect();
        for (id, was) in examples(self.base) {
            let counterpart = counterparts.get(&(id.0, was.line));
            let Some(item) = self.successor(id).or(counterpart.copied()) else {
                continue;
            };
            wanted.entry(item).or_default().push(was);
        }
        let predecessors = self.documented_predecessors();
        for (id, doctests) in wanted {
            let item = self.unit.item(id);
            let same = doctests
                .iter()
                .map(|doctest| (&doctest.attributes, &doctest.code))
                .eq(item
                    .doctests
                    .iter()
                    .map(|doctest| (&doctest.attributes, &doctest.code)));
            if same || self.is_doctest_exempt(self.unit, id) {
                continue;
            }
            let has_these = |was: &&ItemId| {
                self.base
                    .item(**was)
                    .doctests
                    .iter()
                    .eq(doctests.iter().copied())
            };
            let was = predecessors.get(&id).into_iter().flatten().find(has_these);
            // A review shows the restored text, so it is in the base's own words where it can be.
            let lines = match was.copied() {
                Some(was) if marker(was) == marker(id) => {
                    written_docs(self.base, was).map(String::from).collect()
                }
                was => {
                    let lines = was.and_then(|was| doc_lines(self.base, was));
                    let lines = lines.unwrap_or_else(|| documentation(self.unit, id, &doctests));
                    Vec::from_iter(lines.iter().map(|line| format!("{}{line}", marker(id))))
                }
            };
            replace_docs(self.unit, id, &lines, &mut edits[id.0]);
        }
    }

    /// The base's documented items, by the item that each has become.
    fn documented_predecessors(&self) -> HashMap<ItemId, Vec<ItemId>> {
        let mut found = HashMap::<_, Vec<_>>::new();
        for was in production_items(self.base).filter(|&id| !self.base.item(id).docs.is_empty()) {
            if let Some(now) = self.successor(was) {
                found.entry(now).or_default().push(was);
            }
        }
        found
    }
}

fn marker(id: ItemId) -> &'static str {
    if id.1 == 0 { "//!" } else { "///" }
}

/// The comments and attributes that document an item.
fn written_docs(sources: &RustFiles, id: ItemId) -> impl Iterator<Item = &str> {
    let text = &sources.files[id.0].text;
    let docs = sources.item(id).docs.iter();
    docs.filter_map(|docs| Some(text.get(docs.clone())?.trim_end_matches(['\r', '\n'])))
}

/// An item's documentation without its markers, if it is all in line comments of the usual kind.
fn doc_lines(sources: &RustFiles, id: ItemId) -> Option<Vec<String>> {
    let line = |docs: &str| docs.strip_prefix(marker(id)).map(String::from);
    written_docs(sources, id).map(line).collect()
}

/// The item's own first line, if that is prose, and then these examples. It is never empty, for
/// `#![deny(missing_docs)]`.
fn documentation(sources: &RustFiles, id: ItemId, doctests: &[&Doctest]) -> Vec<String> {
    let is_prose = |line: &String| {
        line.strip_prefix(' ')
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    let first = doc_lines(sources, id).and_then(|lines| lines.into_iter().next());
    let mut lines = vec![first.filter(is_prose).unwrap_or_default()];
    for doctest in doctests {
        let longest = doctest
            .code
            .split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let block = format!("{fence}{}\n{}{fence}", doctest.attributes, doctest.code);
        lines.push(String::new());
        lines.extend(block.lines().map(|line| format!(" {line}")));
    }
    lines
}

/// Puts `lines` where the item's documentation was, and leaves the lines around it as they are.
fn replace_docs(sources: &RustFiles, id: ItemId, lines: &[String], edits: &mut TextEdits) {
    let (item, text) = (sources.item(id), sources.files[id.0].text.as_str());
    for docs in &item.docs {
        let after = text.get(docs.end..item.start).unwrap_or_default();
        let indent = after.len() - after.trim_start_matches([' ', '\t']).len();
        edits.replace(docs.start..docs.end + indent, "");
    }
    let start = match id.1 {
        0 => {
            let after_mark = text.len() - text.trim_start_matches('\u{feff}').len();
            item.docs.first().map_or(after_mark, |docs| docs.start)
        }
        _ => item
            .docs
            .first()
            .map_or(item.start, |docs| docs.start.min(item.start)),
    };
    let before = text.get(..start).unwrap_or_default();
    let indent = &before[before.trim_end_matches([' ', '\t']).len()..];
    let lines = lines.iter().map(|line| format!("{line}\n{indent}"));
    edits.insert(start, String::from_iter(lines));
}
