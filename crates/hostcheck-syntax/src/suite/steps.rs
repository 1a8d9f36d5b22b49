//! What a test does between its assertions.

use std::collections::BTreeMap;

use super::reader::SuiteReader;
use super::{BlockKind, Step, Word};
use crate::flat::Node;

pub(super) fn holds_statements(node: Node<'_>) -> bool {
    let kind = node.kind();
    matches!(
        kind,
        "block" | "statement_block" | "statement_list" | "program" | "module"
    )
}

impl SuiteReader<'_> {
    pub(super) fn add_steps(&mut self) {
        // By block, then by statement.
        let mut steps: BTreeMap<(usize, usize), Step> = BTreeMap::new();
        let place_of = |at: usize| {
            let context = self.contexts[at];
            let is_step = context.in_test_code
                && context.statement > 0
                && self.blocks[context.block].kind != BlockKind::Group
                && !self.asserting.contains(&context.statement);
            is_step.then_some((context.block, context.statement))
        };
        for node in self.tree.nodes() {
            if let Some(word) = node.word()
                && let Some(place) = place_of(node.at)
            {
                steps.entry(place).or_default().words.push(word);
            }
        }
        for (name, given) in &self.derivations {
            for place in given.iter().filter_map(|&(at, _)| place_of(at)) {
                steps.entry(place).or_default().binds.push(Word::name(name));
            }
        }
        for ((block, statement), step) in steps {
            let offset = self.tree.node(statement).bytes().start;
            self.blocks[block].steps.push(Step { offset, ..step });
        }
    }
}
