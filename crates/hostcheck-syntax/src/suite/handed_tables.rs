//! Tables that a test hands to a helper, which loops over them.
//!
//! ```text
//! def parses(inputs):
//!     for it in inputs: assert parse(it)
//! def test_urls():
//!     parses(["a.com", "b.org"])
//! ```
//!
//! The list has two rows, and the call is the code that runs for them.

use std::collections::{BTreeSet, HashMap};

use super::reader::SuiteReader;
use super::{BlockKind, Word};
use crate::flat::Node;

impl SuiteReader<'_> {
    pub(super) fn note_handed_tables(&mut self) {
        // For each helper, the positions of the parameters that it loops over.
        let mut looped: HashMap<&str, BTreeSet<usize>> = HashMap::new();
        for &(list, code) in &self.tables.uses {
            let block = &self.blocks[self.context(code).block];
            let is_helper = block.kind == BlockKind::Helper && self.context(code).functions == 1;
            let Some(function) = code.enclosing_function().filter(|_| is_helper) else {
                continue;
            };
            let names = self.tables.parts(list).1;
            let is_looped = |it: &Node<'_>| names.contains(&Word::name(it.text()));
            let position = parameters(function).iter().position(is_looped);
            looped
                .entry(&block.title.text)
                .or_default()
                .extend(position);
        }
        looped.retain(|_, positions| !positions.is_empty());
        let calls = self.tree.nodes().filter(|_| !looped.is_empty());
        for call in calls.filter(|node| node.is_call()) {
            let positions = call.callee().and_then(|(_, name)| looped.get(name));
            self.tables.handing.extend(positions.map(|_| call.at));
            for &position in positions.into_iter().flatten() {
                (self.tables).drive(call.arguments().get(position).copied(), call);
            }
        }
    }
}

/// The names of the parameters that a call gives in its brackets.
fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    for parameter in function
        .field("parameters")
        .into_iter()
        .flat_map(Node::children)
    {
        // Go may give one type to several names.
        let named = parameter.children().filter(|it| it.field_name() == "name");
        let from = names.len();
        names.extend(named);
        if names.len() == from {
            names.push(
                parameter
                    .inside()
                    .find(|it| it.is_name())
                    .unwrap_or(parameter),
            );
        }
    }
    names.retain(|name| !matches!(name.text(), "self" | "&self" | "&mut self" | "cls"));
    names
}
