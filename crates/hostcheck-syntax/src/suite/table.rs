//! Test tables: lists whose rows each run the same assertions.

use std::collections::{HashMap, HashSet};

use super::reader::Reader;
use super::tree::Node;
use super::{ClaimKind, Role};

/// How many names and adapters are followed from a loop to its list.
const MAX_STEPS: usize = 12;
/// The most rows that one file yields by sharing a table between tests.
const MAX_SHARED_ROWS: usize = 200_000;

#[derive(Default)]
pub(super) struct Tables<'t> {
    /// The values given to each name, in source order.
    bindings: HashMap<&'t str, Vec<Node<'t>>>,
    /// Each list, and the code that runs for its rows.
    uses: Vec<(Node<'t>, Node<'t>)>,
}

impl<'t> Tables<'t> {
    pub(super) fn bind(&mut self, name: Option<Node<'t>>, value: Option<Node<'t>>) {
        if let (Some(name), Some(value)) = (name.filter(|name| name.is_name()), value) {
            self.bindings.entry(name.text()).or_default().push(value);
        }
    }

    /// Notes that `code` runs once for each row of `list`.
    pub(super) fn drive(&mut self, list: Option<Node<'t>>, code: Node<'t>) {
        self.uses.extend(list.map(|list| (list, code)));
    }

    /// The value that a name last took, or else the one that it takes later.
    pub(super) fn value_of(&self, name: &str, used: Node<'t>) -> Option<Node<'t>> {
        let values = self.bindings.get(name)?;
        let earlier = values.partition_point(|value| value.at < used.at);
        values.get(earlier.saturating_sub(1)).copied()
    }

    /// The literal lists that an expression is made of.
    fn lists(&self, list: Node<'t>) -> Vec<Node<'t>> {
        let (mut pending, mut lists) = (vec![list], Vec::new());
        for _ in 0..MAX_STEPS {
            let Some(node) = pending.pop().map(Node::bare) else {
                break;
            };
            match node.kind() {
                "array" | "object" | "list" | "tuple" | "set" | "dictionary"
                | "array_expression" | "expression_list" | "literal_value" => {
                    pending.extend(
                        node.children()
                            .filter(|&row| is_spread(row))
                            .filter_map(Node::first),
                    );
                    lists.push(node);
                }
                "composite_literal" => pending.extend(node.field("body")),
                "identifier" => pending.extend(self.value_of(node.text(), node)),
                "binary_operator" => pending.extend(node.children()),
                "keyword_argument" => pending.extend(node.field("value")),
                "attribute" => pending.extend(self.value_of(node.field_text("attribute"), node)),
                _ => match node.callee() {
                    Some((
                        _,
                        "entries" | "values" | "keys" | "enumerate" | "sorted" | "list" | "from",
                    )) if !node.arguments().is_empty() => {
                        pending.extend(node.arguments().first());
                    }
                    Some((
                        owner,
                        "iter" | "into_iter" | "enumerate" | "items" | "entries" | "copied"
                        | "cloned" | "map" | "concat",
                    )) => pending.extend(owner),
                    _ => {}
                },
            }
        }
        lists
    }
}

fn is_spread(row: Node<'_>) -> bool {
    matches!(row.kind(), "spread_element" | "list_splat")
}

impl<'t> Reader<'t> {
    pub(super) fn add_rows(&mut self) {
        let tables = std::mem::take(&mut self.tables);
        let (mut used, mut shared_rows) = (HashSet::new(), 0);
        for &(list, code) in tables
            .uses
            .iter()
            .filter(|(_, code)| self.places[code.at].in_test_code)
            .collect::<Vec<_>>()
        {
            let owner = self.owner_of(code);
            for list in tables.lists(list) {
                if !used.insert(list.at) {
                    if shared_rows > MAX_SHARED_ROWS {
                        continue;
                    }
                    shared_rows += list.children().count();
                }
                self.add_rows_of(list, owner, code.bytes());
            }
        }
        // A table that nothing here uses may have moved here from the file that does.
        let mut idle: Vec<_> = tables
            .bindings
            .values()
            .flatten()
            .filter(|value| self.place(**value).block == 0)
            .collect();
        idle.sort_by_key(|value| value.at);
        for list in idle.into_iter().flat_map(|&value| tables.lists(value)) {
            if used.insert(list.at) {
                self.add_rows_of(list, 0, 0..0);
            }
        }
    }

    fn add_rows_of(&mut self, list: Node<'t>, owner: usize, drives: std::ops::Range<usize>) {
        for row in list.children().filter(|&row| !is_spread(row)) {
            self.add_row(row, owner, drives.clone());
        }
    }

    pub(super) fn add_row(&mut self, row: Node<'t>, owner: usize, drives: std::ops::Range<usize>) {
        let home = std::mem::replace(&mut self.places[row.at].block, owner);
        let key = self.tree.fingerprint(&row.extent());
        let skipped = row.is_call()
            && row
                .arguments()
                .iter()
                .any(|&argument| super::python::disables_row(argument));
        if let Some(claim) = self.claim(row, ClaimKind::Row { drives }, key, &[row.extent()])
            && skipped
        {
            claim.inert = Some(super::Inert::Unreachable);
        }
        self.places[row.at].block = home;
    }

    /// The first test or group that a loop declares, or else the block that it is in.
    fn owner_of(&self, code: Node<'t>) -> usize {
        let bytes = code.bytes();
        let first = self
            .blocks
            .partition_point(|block| block.offset < bytes.start);
        (first..self.blocks.len())
            .take_while(|&at| self.blocks[at].offset < bytes.end)
            .find(|&at| matches!(self.blocks[at].role, Role::Test | Role::Group))
            .unwrap_or(self.place(code).block)
    }
}
