//! The base's Rust doctests, put back on the items that they document.

use std::collections::HashMap;

use hostcheck_syntax::rust::Doctest;
use hostcheck_syntax::suite::BlockKind;

use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles};
use crate::inline::edits::TextEdits;

/// The examples of production code, each with its item.
fn examples(sources: &RustFiles) -> impl Iterator<Item = (ItemId, &Doctest)> {
    let items = sources
        .production_files()
        .flat_map(|file| sources.items(file))
        .filter(|&id| !sources.is_test_code(id));
    items.flat_map(|id| {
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
            for docs in &item.docs {
                edits[id.0].replace(docs.clone(), "\n");
            }
            let after_mark = if self.unit.files[id.0].text.starts_with('\u{feff}') {
                3
            } else {
                0
            };
            let start = if id.1 == 0 {
                item.docs.first().map_or(after_mark, |docs| docs.start)
            } else {
                item.start
            };
            edits[id.0].insert(
                start,
                documentation(if id.1 == 0 { "//!" } else { "///" }, &doctests),
            );
        }
    }
}

/// A doc comment with these examples. It is never empty, for `#![deny(missing_docs)]`.
fn documentation(marker: &str, doctests: &[&Doctest]) -> String {
    let mut text = format!("\n{marker} Inherited examples.\n");
    for doctest in doctests {
        let longest = doctest
            .code
            .split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let block = format!("\n{fence}{}\n{}{fence}", doctest.attributes, doctest.code);
        text.extend(block.lines().map(|line| format!("{marker} {line}\n")));
    }
    text
}
