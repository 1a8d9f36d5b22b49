//! Giving located findings their source lines.

use std::collections::HashMap;

use hostcheck_protocol::{Finding, Location, Side};
use hostcheck_tree::{Destination, PathKind, SourceTree, follow};

use crate::context::Snapshot;

/// Findings past this many are not shown with source anywhere.
const MAX_SNIPPETS: usize = 200;
/// A longer line is generated, and helps nobody.
const MAX_LINE_BYTES: usize = 1000;

/// `tree` gives the tree of a location's side. A finding stands without a line that cannot be read.
pub(crate) fn add_snippets<'t>(
    findings: &mut [Finding],
    tree: impl Fn(Side) -> Option<&'t Snapshot>,
) {
    let read = |location: &Location| read_source(tree(location.side)?, &location.path);
    let mut files = HashMap::new();
    for finding in findings
        .iter_mut()
        .take(MAX_SNIPPETS)
        .filter(|f| f.snippet.is_none())
    {
        let Some(location) = &finding.location else {
            continue;
        };
        let Some(index) = location.line.and_then(|line| line.checked_sub(1)) else {
            continue;
        };
        let bytes = files
            .entry((location.side, location.path.clone()))
            .or_insert_with(|| read(location));
        let line = bytes
            .as_ref()
            .and_then(|b| b.split(|byte| *byte == b'\n').nth(index as usize));
        finding.snippet = line
            .filter(|line| line.len() <= MAX_LINE_BYTES)
            .map(|line| String::from_utf8_lossy(line).trim_end().to_owned());
    }
}

/// A file's bytes, through any links inside the tree. For showing and placing, never for judging.
pub(crate) fn read_source(tree: &Snapshot, path: &str) -> Option<Vec<u8>> {
    let Destination::Inside(path, PathKind::File) = follow(&tree.git, path).ok()? else {
        return None;
    };
    SourceTree::read(&tree.git, &path).ok()
}
