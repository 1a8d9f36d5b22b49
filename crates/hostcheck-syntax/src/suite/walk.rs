//! The walk over a file that every language shares.

use super::Suite;
use super::reader::SuiteReader;
use crate::flat::Node;

impl<'t> SuiteReader<'t> {
    /// Shows each node to `visit`, in source order.
    pub(super) fn walk(&mut self, mut visit: impl FnMut(&mut Self, Node<'t>)) {
        for node in self.tree.nodes().skip(1) {
            let context = self.enter(node);
            self.contexts.push(context);
            visit(self, node);
            self.follow_flow(node);
            let context = self.context(node);
            if context.in_test_code {
                self.note_mocks(node);
                self.note_derivation(node);
                self.note_result(node);
            }
            if let Some(word) = node.word()
                && context.in_test_code
                && !self.titles.contains(&node.at)
            {
                let block = &mut self.blocks[context.block];
                block.words.push(word);
                block.wording.push(word);
            }
        }
    }

    pub(super) fn finish(mut self) -> Suite {
        self.add_mentions();
        self.note_handed_tables();
        self.add_rows();
        self.add_steps();
        for block in &mut self.blocks {
            block.words.sort_unstable();
            block.words.dedup();
            block.claims.sort_by_key(|claim| claim.offset);
        }
        Suite {
            blocks: self.blocks,
            aliases: Vec::new(),
            error_lines: self.tree.error_lines.clone(),
        }
    }
}
