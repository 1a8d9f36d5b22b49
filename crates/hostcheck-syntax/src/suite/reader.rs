//! What a walk has found so far: which block each node is in, and whether it can run.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::callbacks::{key_of, own_key, own_words, without};
use super::table::Tables;
use super::terms::Derivations;
use super::{
    Block, BlockKind, Branch, ClaimKind, Inert, Mark, Step, Subject, Suite, TestClaim, Title, Word,
};
use crate::flat::{FlatTree, Node};

/// What is true of a node because of the code around it.
#[derive(Clone, Copy, Default)]
pub(super) struct NodeContext {
    pub(super) block: usize,
    pub(super) inert: Option<Inert>,
    /// Assertions outside test code are the product's own, and are not recorded.
    pub(super) in_test_code: bool,
    pub(super) looped: bool,
    pub(super) conditional: bool,
    pub(super) is_tried: bool,
    pub(super) branch: Option<Branch>,
    /// The functions entered since the block began; its own body is the first.
    pub(super) functions: u8,
    /// The innermost statement. 0 outside any.
    pub(super) statement: usize,
}

impl NodeContext {
    /// Notes why assertions here cannot fail. The outermost cause is kept, unless it is `Bypassed`,
    /// which holds only on some runs.
    pub(super) fn disarm(&mut self, cause: Inert) {
        if matches!(self.inert, None | Some(Inert::Bypassed)) {
            self.inert = Some(cause);
        }
    }
}

pub(super) struct SuiteReader<'t> {
    /// The names that only methods have. Alone, such a name means something else.
    pub(super) methods: HashSet<&'t str>,
    pub(super) tree: &'t FlatTree<'t>,
    pub(super) blocks: Vec<Block>,
    pub(super) contexts: Vec<NodeContext>,
    pub(super) tables: Tables<'t>,
    pub(super) derivations: Derivations<'t>,
    /// The statements that assert something.
    pub(super) asserting: HashSet<usize>,
    /// Nodes that spell a block's title, which are not among its words.
    pub(super) titles: HashSet<usize>,
    /// For each imported name, the last name of its module.
    pub(super) modules: HashMap<&'t str, &'t str>,
}

impl<'t> SuiteReader<'t> {
    pub(super) fn new(tree: &'t FlatTree<'t>, in_test_code: bool) -> Self {
        Self {
            tree,
            blocks: vec![Block::new(BlockKind::File, Title::default(), None, 1)],
            contexts: vec![NodeContext {
                in_test_code,
                ..NodeContext::default()
            }],
            tables: Tables::default(),
            derivations: Derivations::new(),
            asserting: HashSet::new(),
            titles: HashSet::new(),
            methods: HashSet::new(),
            modules: HashMap::new(),
        }
    }

    pub(super) fn context(&self, node: Node<'t>) -> NodeContext {
        self.contexts[node.at]
    }

    pub(super) fn block_kind_at(&self, node: Node<'t>) -> BlockKind {
        self.blocks[self.context(node).block].kind
    }

    /// Begins a block that holds `node`. `name` is the node that spells its title.
    pub(super) fn open(
        &mut self,
        node: Node<'t>,
        kind: BlockKind,
        title: Title,
        name: Option<Node<'t>>,
    ) {
        let outer = self.context(node);
        let line = name.unwrap_or(node).line();
        let mut block = Block::new(kind, title, Some(outer.block), line);
        block.offset = node.bytes().start;
        if kind == BlockKind::Test
            && let Some(function) = node.inside().find(|part| part.is_function())
        {
            let code = function.field("parameters").or(function.field("body"));
            let start = code.unwrap_or(function).at;
            block.key = self.tree.fingerprint(&(start..function.extent().end));
        }
        block.generated = outer.looped || block.title.pieces.is_some();
        if kind != BlockKind::Helper && outer.inert == Some(Inert::Unreachable) {
            block.marks.push((Mark::Skip, line));
        }
        self.titles
            .extend(name.into_iter().flat_map(Node::inside).map(|part| part.at));
        self.contexts[node.at] = NodeContext {
            block: self.blocks.len(),
            in_test_code: outer.in_test_code || kind == BlockKind::Test,
            looped: outer.looped && kind != BlockKind::Helper,
            ..NodeContext::default()
        };
        self.blocks.push(block);
    }

    /// Begins a block whose title is an identifier.
    pub(super) fn open_named(&mut self, node: Node<'t>, kind: BlockKind, name: Node<'t>) {
        self.open(node, kind, Title::fixed(name.text()), Some(name));
    }

    pub(super) fn mark(&mut self, node: Node<'t>, mark: Mark) {
        let block = self.context(node).block;
        self.blocks[block].marks.push((mark, node.line()));
    }

    /// Records a statement that skips the running test.
    pub(super) fn skip_from_inside(&mut self, node: Node<'t>) {
        let context = self.context(node);
        if context.inert != Some(Inert::Unreachable) {
            let always = !context.conditional && context.functions <= 1;
            self.mark(
                node,
                if always {
                    Mark::Skip
                } else {
                    Mark::ConditionalSkip
                },
            );
        }
    }

    /// Records a claim about `operands`, unless `node` is production code.
    pub(super) fn claim(
        &mut self,
        node: Node<'t>,
        kind: ClaimKind,
        key: u64,
        operands: &[Range<usize>],
    ) -> Option<&mut TestClaim> {
        self.claim_in(self.context(node), node, kind, key, operands)
    }

    /// The same, for a node that the walk has not reached.
    pub(super) fn claim_in(
        &mut self,
        context: NodeContext,
        node: Node<'t>,
        kind: ClaimKind,
        key: u64,
        operands: &[Range<usize>],
    ) -> Option<&mut TestClaim> {
        if !context.in_test_code {
            return None;
        }
        let mut words: Vec<_> = operands
            .iter()
            .flat_map(|nodes| own_words(self.tree, nodes))
            .collect();
        words.sort_unstable();
        words.dedup();
        if let ClaimKind::Assertion(_)
        | ClaimKind::Call {
            suggestive: true, ..
        } = kind
        {
            self.asserting.insert(context.statement);
        }
        let claims = &mut self.blocks[context.block].claims;
        claims.push(TestClaim {
            kind,
            line: node.line(),
            offset: node.bytes().start,
            text: node.excerpt(),
            key,
            words,
            inert: context.inert,
            looped: context.looped,
            fails_its_branch: false,
            branch: context.branch,
            is_tried: context.is_tried,
            statement_list: self.tree.node(context.statement).parent().at,
            subject: Subject::default(),
        });
        claims.last_mut()
    }

    /// Records code that fails the test in passing, whatever its callbacks do.
    pub(super) fn implied(&mut self, node: Node<'t>) {
        let parts = without(self.tree, &node.extent(), |_| true);
        self.claim(node, ClaimKind::Implied, key_of(self.tree, &parts), &parts);
    }

    /// Records a call of `name`, spelled by `nodes`.
    pub(super) fn call_over(
        &mut self,
        node: Node<'t>,
        nodes: Range<usize>,
        name: &str,
        suggestive: bool,
        for_effect: bool,
    ) {
        let kind = ClaimKind::Call {
            name: Word::name(name),
            suggestive,
            for_effect,
        };
        let mut subject = Subject::default();
        if for_effect && self.context(node).in_test_code {
            let call = self.tree.node(nodes.start);
            let mut results = call.arguments();
            let held = self.held_by(&results, node);
            results.retain(|&argument| self.origin(argument, node).is_call());
            subject = Subject {
                held,
                ..self.subject(node, &results, true)
            };
            let called = call.field("function").filter(|function| function.is_name());
            let made = called.map(|name| self.origin(name, node));
            let maker = made
                .and_then(|made| made.field("function"))
                .filter(|maker| maker.is_name());
            subject.maker = maker.map(|maker| Word::name(maker.text()));
            subject.tolerance = suggestive.then(|| self.tolerance_in(node, node)).flatten();
        }
        if let Some(claim) = self.claim(node, kind, own_key(self.tree, &nodes), &[nodes]) {
            claim.subject = subject;
        }
    }

    pub(super) fn call(&mut self, node: Node<'t>, name: &str) {
        let for_effect = self.is_for_effect(node);
        self.call_over(
            node,
            node.extent(),
            name,
            for_effect && suggests_assertion(name),
            for_effect,
        );
    }

    /// Whether an expression's result goes unused, or is only handed to the runner, as the wrapper
    /// in `it("adds", gives(5))` is.
    pub(super) fn is_for_effect(&self, node: Node<'t>) -> bool {
        let block = &self.blocks[self.context(node).block];
        let declaration = if node.parent().kind() == "assignment" {
            node.parent()
        } else {
            node.parent().parent()
        };
        is_unused(node)
            || block.kind != BlockKind::File
                && (declaration.is_call() || declaration.kind() == "assignment")
                && declaration.bytes().start == block.offset
    }

    /// A helper that is passed by name runs as surely as one that is called.
    pub(super) fn add_mentions(&mut self) {
        // Each helper's name, with the block that it is written in. Many tests may have a namesake.
        let helpers: HashSet<(Word, usize)> = (self.blocks.iter())
            .filter(|block| block.kind == BlockKind::Helper)
            .map(|block| (Word::name(&block.title.text), block.parent.unwrap_or(0)))
            .collect();
        for node in self.tree.nodes().filter(|node| node.is_name()) {
            let passed = matches!(
                node.parent().kind(),
                "arguments" | "argument_list" | "object" | "decorator" | "return_statement"
            ) || node.field_name() == "value"
                && node.parent().kind() != "field_expression";
            let withdrawn = || {
                node.parent()
                    .parent()
                    .callee()
                    .is_some_and(|(_, name)| name == "off" || name.starts_with("remove"))
            };
            let is_a_helper = || {
                let outward = std::iter::successors(Some(self.context(node).block), |&at| {
                    self.blocks[at].parent
                });
                let name = Word::name(node.text());
                outward
                    .take(16)
                    .chain([0])
                    .any(|home| helpers.contains(&(name, home)))
            };
            if passed
                && !helpers.is_empty()
                && !self.methods.contains(node.text())
                && is_a_helper()
                && !withdrawn()
            {
                // What a fixture returns runs only if the test calls it.
                let is_handed_over = node.parent().kind() == "return_statement"
                    && self.blocks[self.context(node).block].on_request;
                let spelling = self.with_arguments_to_come(node);
                self.call_over(node, spelling, node.text(), false, !is_handed_over);
            }
        }
    }

    /// A function's name, and where it is a test's body what follows it, as in `test("adds", gives, 5)`.
    fn with_arguments_to_come(&self, name: Node<'t>) -> Range<usize> {
        let is_a_body = self.block_kind_at(name) == BlockKind::Test && self.is_for_effect(name);
        let last = name.parent().children().last().filter(|_| is_a_body);
        name.at..last.unwrap_or(name).extent().end
    }

    pub(super) fn is_within(&self, block: usize, outer: usize) -> bool {
        outer == 0
            || std::iter::successors(Some(block), |&at| self.blocks[at].parent)
                .take(16)
                .any(|at| at == outer)
    }
}

impl Block {
    pub(super) fn new(kind: BlockKind, title: Title, parent: Option<usize>, line: u32) -> Self {
        Self {
            kind,
            title,
            parent,
            line,
            offset: 0,
            marks: Vec::new(),
            generated: false,
            words: Vec::new(),
            wording: Vec::new(),
            key: 0,
            claims: Vec::new(),
            steps: Vec::new(),
            tables: Vec::new(),
            mocks: Vec::new(),
            bases: Vec::new(),
            on_request: false,
        }
    }

    /// Takes in the code of an example, which was parsed alone and starts after line `line`, at
    /// byte `offset`.
    pub(super) fn absorb(&mut self, example: Suite, line: u32, offset: usize) {
        for block in example.blocks {
            self.words.extend(block.words);
            self.wording.extend(block.wording);
            self.steps.extend(block.steps.into_iter().map(|step| Step {
                offset: step.offset + offset,
                ..step
            }));
            self.claims
                .extend(block.claims.into_iter().map(|claim| TestClaim {
                    line: claim.line + line,
                    offset: claim.offset + offset,
                    kind: match claim.kind {
                        ClaimKind::Row { drives } => ClaimKind::Row {
                            drives: drives.start + offset..drives.end + offset,
                        },
                        other => other,
                    },
                    ..claim
                }));
        }
        self.words.sort_unstable();
        self.words.dedup();
        self.claims.sort_by_key(|claim| claim.offset);
        self.steps.sort_by_key(|step| step.offset);
    }
}

/// Whether an expression's result goes unused, or is only handed back.
fn is_unused(node: Node<'_>) -> bool {
    let mut outer = node.parent();
    if matches!(
        outer.kind(),
        "await_expression" | "await" | "try_expression" | "as_pattern"
    ) {
        outer = outer.parent();
    }
    matches!(
        outer.kind(),
        "expression_statement"
            | "block"
            | "return_statement"
            | "arrow_function"
            | "closure_expression"
            | "lambda"
            | "defer_statement"
            | "match_arm"
            | "with_item"
            | "decorator"
            | "source_file"
            | "declaration_list"
    )
}

/// Whether a function is named like an assertion: `assertTotal`, `check_rows`, `mustEqual`.
pub(super) fn suggests_assertion(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_ascii_lowercase();
    name.contains("assert") && name != "assertionerror"
        || ["expect", "verify", "should", "check"]
            .iter()
            .any(|verb| name.starts_with(verb))
            && !["checkout", "check_call", "check_output", "checkpoint"]
                .iter()
                .any(|other| name.starts_with(other))
}
