//! What a piece of code says itself, apart from the assertions in its callbacks.
//!
//! ```text
//! onEachStore(t, func(s *Store) { assert.Equal(t, 5, s.Total()) })
//! ```
//!
//! The assertion is a claim of its own. If its words were the call's too, deleting it would make the
//! call look new, and the checks in `onEachStore` could then seem to take its place.

use std::ops::Range;

use super::Word;
use crate::flat::{FlatTree, Node};

/// Equal for code that differs only in its format, or inside callbacks that assert.
pub(super) fn own_key(tree: &FlatTree<'_>, nodes: &Range<usize>) -> u64 {
    key_of(tree, &without(tree, nodes, may_assert))
}

/// The names and values of some code, without those of its callbacks that assert.
pub(super) fn own_words(tree: &FlatTree<'_>, nodes: &Range<usize>) -> Vec<Word> {
    let parts = without(tree, nodes, may_assert);
    parts.iter().flat_map(|part| tree.words(part)).collect()
}

/// The pieces of some code around those of its callbacks for which `is_left_out` holds.
pub(super) fn without(
    tree: &FlatTree<'_>,
    nodes: &Range<usize>,
    is_left_out: impl Fn(Node<'_>) -> bool,
) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut at) = (Vec::new(), nodes.start, nodes.start);
    while at < nodes.end {
        let node = tree.node(at);
        if !node.is_function() {
            at += 1;
            continue;
        }
        at = node.extent().end;
        if is_left_out(node) {
            parts.push(start..node.at);
            start = at;
        }
    }
    parts.push(start..nodes.end);
    parts
}

/// One key for several pieces. That of a single piece is its fingerprint.
pub(super) fn key_of(tree: &FlatTree<'_>, parts: &[Range<usize>]) -> u64 {
    let hashes = parts.iter().map(|nodes| tree.fingerprint(nodes));
    hashes.fold(0, |key: u64, hash| key.rotate_left(17) ^ hash)
}

/// The walk has not reached the callback yet, so its names must tell.
fn may_assert(callback: Node<'_>) -> bool {
    let asserts = |name: Node<'_>| match name.text() {
        // The handle may also be passed to something that only prepares the test.
        "t" => !matches!(name.parent().kind(), "argument_list" | "arguments"),
        "require" => name.field_name() == "operand",
        "expect" | "should" => true,
        other => other.starts_with("assert") || other.starts_with("Fatal"),
    };
    let body = callback.field("body");
    body.is_some_and(|body| body.kind().ends_with("block"))
        && (callback.inside()).any(|it| it.is_name() && asserts(it))
}
