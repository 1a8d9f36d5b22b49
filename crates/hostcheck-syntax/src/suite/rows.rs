//! Recording the rows of a file's tables as claims.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::callbacks::own_key;
use super::reader::SuiteReader;
use super::table::{Tables, is_spread};
use super::{BlockKind, ClaimKind, Word};
use crate::flat::Node;

/// The most rows that one file yields by sharing a table between tests.
const MAX_SHARED_ROWS: usize = 200_000;

impl<'t> SuiteReader<'t> {
    /// Notes what a helper returns, since a loop may run over that.
    pub(super) fn note_result(&mut self, node: Node<'t>) {
        if node.kind() != "return_statement" {
            return;
        }
        let context = self.context(node);
        let block = &self.blocks[context.block];
        // Go wraps even a single result in a list.
        let value = node.first().map(|value| match value.first() {
            Some(only) if value.kind() == "expression_list" && only.next().is_none() => only,
            _ => value,
        });
        if let Some(value) =
            value.filter(|_| block.kind == BlockKind::Helper && context.functions == 1)
        {
            self.tables
                .results
                .insert(Word::name(&block.title.text), value);
        }
    }

    pub(super) fn add_rows(&mut self) {
        let tables = std::mem::take(&mut self.tables);
        self.tables.disables_row = tables.disables_row;
        let names = self.names_of_lists(&tables);
        let (mut used, mut shared_rows) = (HashSet::new(), 0);
        for &(list, code) in tables
            .uses
            .iter()
            .filter(|(_, code)| self.contexts[code.at].in_test_code)
            .collect::<Vec<_>>()
        {
            let owner = self.owner_of(code);
            let (lists, elsewhere) = tables.parts(list);
            self.blocks[owner].tables.extend(elsewhere);
            let from = self.blocks[owner].claims.len();
            for list in lists {
                if !used.insert(list.at) {
                    if shared_rows > MAX_SHARED_ROWS {
                        continue;
                    }
                    shared_rows += list.children().count();
                }
                self.add_rows_of(list, owner, code.bytes(), names.get(&list.at).copied());
            }
            for row in &mut self.blocks[owner].claims[from..] {
                row.subject.is_handed = tables.handing.contains(&code.at);
            }
        }
        // Rows that no loop in this file uses are recorded too: the table may have moved here from
        // the file that uses it.
        for (&at, &name) in &names {
            if used.insert(at) {
                self.add_rows_of(self.tree.node(at), 0, 0..0, Some(name));
            }
        }
    }

    /// The name of each list at the top of the file, by the list's node.
    fn names_of_lists(&self, tables: &Tables<'t>) -> BTreeMap<usize, Word> {
        let bound = (tables.bindings.iter())
            .flat_map(|(&name, values)| values.iter().map(move |&value| (value, name)));
        let mut at_top: Vec<_> = bound
            .filter(|(value, _)| self.context(*value).block == 0)
            .collect();
        // A list that a later table takes in is known by its own name.
        at_top.sort_by_key(|(value, _)| Reverse(value.at));
        let named = at_top.into_iter().flat_map(|(value, name)| {
            let lists = tables.lists(value).into_iter();
            lists.map(move |list| (list.at, Word::name(name)))
        });
        named.collect()
    }

    fn add_rows_of(
        &mut self,
        list: Node<'t>,
        owner: usize,
        drives: std::ops::Range<usize>,
        name: Option<Word>,
    ) {
        let from = self.blocks[owner].claims.len();
        for row in list.children().filter(|&row| !is_spread(row)) {
            self.add_row(row, owner, drives.clone());
        }
        for row in &mut self.blocks[owner].claims[from..] {
            row.subject.maker = name;
        }
    }

    pub(super) fn add_row(&mut self, row: Node<'t>, owner: usize, drives: std::ops::Range<usize>) {
        let home = std::mem::replace(&mut self.contexts[row.at].block, owner);
        let key = own_key(self.tree, &row.extent());
        let is_disabled = |disables| row.arguments().into_iter().any(disables);
        let skipped = row.is_call() && self.tables.disables_row.is_some_and(is_disabled);
        if let Some(claim) = self.claim(row, ClaimKind::Row { drives }, key, &[row.extent()])
            && skipped
        {
            claim.inert = Some(super::Inert::Unreachable);
        }
        self.contexts[row.at].block = home;
    }

    /// The first test or group that a loop declares, or else the block that it is in.
    fn owner_of(&self, code: Node<'t>) -> usize {
        let bytes = code.bytes();
        let first = self
            .blocks
            .partition_point(|block| block.offset < bytes.start);
        (first..self.blocks.len())
            .take_while(|&at| self.blocks[at].offset < bytes.end)
            .find(|&at| matches!(self.blocks[at].kind, BlockKind::Test | BlockKind::Group))
            .unwrap_or(self.context(code).block)
    }
}
