//! The walk that every language shares: which block each node is in, and whether it can run.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::table::Tables;
use super::tree::{Node, Tree};
use super::{Block, Claim, ClaimKind, Inert, Mark, Role, Suite, Title, Word};

const MAX_TEXT_CHARS: usize = 160;

/// What holds for a node because of where it stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) block: usize,
    pub(super) inert: Option<Inert>,
    /// Production code makes no claims.
    pub(super) in_test_code: bool,
    pub(super) looped: bool,
    pub(super) conditional: bool,
    /// The functions entered since the block began; its own body is the first.
    pub(super) functions: u8,
}

impl Place {
    /// The first cause stands, unless it was only a possible one.
    pub(super) fn disarm(&mut self, cause: Inert) {
        if matches!(self.inert, None | Some(Inert::Bypassed)) {
            self.inert = Some(cause);
        }
    }
}

pub(super) struct Reader<'t> {
    pub(super) tree: &'t Tree<'t>,
    pub(super) blocks: Vec<Block>,
    pub(super) places: Vec<Place>,
    pub(super) tables: Tables<'t>,
    /// Nodes that spell a block's title, which are not among its words.
    titles: HashSet<usize>,
}

impl<'t> Reader<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, in_test_code: bool) -> Self {
        Self {
            tree,
            blocks: vec![Block::new(Role::File, Title::default(), None, 1)],
            places: vec![Place {
                in_test_code,
                ..Place::default()
            }],
            tables: Tables::default(),
            titles: HashSet::new(),
        }
    }

    /// Shows each node to `visit`, in source order.
    pub(super) fn walk(&mut self, mut visit: impl FnMut(&mut Self, Node<'t>)) {
        for node in self.tree.nodes().skip(1) {
            let place = self.enter(node);
            self.places.push(place);
            visit(self, node);
            self.follow_flow(node);
            let place = self.place(node);
            if let Some(word) = node.word()
                && place.in_test_code
                && !self.titles.contains(&node.at)
            {
                self.blocks[place.block].words.push(word);
            }
        }
    }

    pub(super) fn finish(mut self) -> Suite {
        self.add_mentions();
        self.add_rows();
        for block in &mut self.blocks {
            block.words.sort_unstable();
            block.words.dedup();
            block.claims.sort_by_key(|claim| claim.offset);
        }
        Suite {
            blocks: self.blocks,
            error_lines: self.tree.error_lines.clone(),
        }
    }

    pub(super) fn place(&self, node: Node<'t>) -> Place {
        self.places[node.at]
    }

    pub(super) fn role_at(&self, node: Node<'t>) -> Role {
        self.blocks[self.place(node).block].role
    }

    /// Begins a block that holds `node`. `name` is the node that spells its title.
    pub(super) fn open(
        &mut self,
        node: Node<'t>,
        role: Role,
        title: Title,
        name: Option<Node<'t>>,
    ) {
        let outer = self.place(node);
        let line = name.unwrap_or(node).line();
        let mut block = Block::new(role, title, Some(outer.block), line);
        block.offset = node.bytes().start;
        block.generated = outer.looped || block.title.pieces.is_some();
        if role != Role::Helper && outer.inert == Some(Inert::Unreachable) {
            block.marks.push((Mark::Skip, line));
        }
        self.titles
            .extend(name.into_iter().flat_map(Node::inside).map(|part| part.at));
        self.places[node.at] = Place {
            block: self.blocks.len(),
            in_test_code: outer.in_test_code || role == Role::Test,
            looped: outer.looped && role != Role::Helper,
            ..Place::default()
        };
        self.blocks.push(block);
    }

    /// Begins a block whose title is an identifier.
    pub(super) fn open_named(&mut self, node: Node<'t>, role: Role, name: Node<'t>) {
        self.open(node, role, Title::fixed(name.text()), Some(name));
    }

    pub(super) fn mark(&mut self, node: Node<'t>, mark: Mark) {
        let block = self.place(node).block;
        self.blocks[block].marks.push((mark, node.line()));
    }

    /// Records a statement that skips the running test.
    pub(super) fn skip_from_inside(&mut self, node: Node<'t>) {
        let place = self.place(node);
        if place.inert != Some(Inert::Unreachable) {
            let always = !place.conditional && place.functions <= 1;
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
    ) -> Option<&mut Claim> {
        let place = self.place(node);
        if !place.in_test_code {
            return None;
        }
        let mut words: Vec<_> = operands
            .iter()
            .flat_map(|nodes| self.tree.words(nodes))
            .collect();
        words.sort_unstable();
        words.dedup();
        let claims = &mut self.blocks[place.block].claims;
        claims.push(Claim {
            kind,
            line: node.line(),
            offset: node.bytes().start,
            text: one_line(node.text()),
            key,
            words,
            inert: place.inert,
            looped: place.looped,
        });
        claims.last_mut()
    }

    pub(super) fn implied(&mut self, node: Node<'t>) {
        self.claim(
            node,
            ClaimKind::Implied,
            self.tree.fingerprint(&node.extent()),
            &[node.extent()],
        );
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
        self.claim(node, kind, self.tree.fingerprint(&nodes), &[nodes]);
    }

    pub(super) fn call(&mut self, node: Node<'t>, name: &str) {
        let for_effect = is_for_effect(node);
        self.call_over(
            node,
            node.extent(),
            name,
            for_effect && suggests_assertion(name),
            for_effect,
        );
    }

    /// A helper that is passed by name runs as surely as one that is called.
    fn add_mentions(&mut self) {
        let helpers: HashMap<Word, usize> = (self.blocks.iter())
            .filter(|block| block.role == Role::Helper)
            .map(|block| (Word::name(&block.title.text), block.parent.unwrap_or(0)))
            .collect();
        for node in self.tree.nodes().filter(|node| node.is_name()) {
            let passed = matches!(
                node.parent().kind(),
                "arguments" | "argument_list" | "object"
            ) || node.role() == "value" && node.parent().kind() != "field_expression";
            let withdrawn = || {
                node.parent()
                    .parent()
                    .callee()
                    .is_some_and(|(_, name)| name == "off" || name.starts_with("remove"))
            };
            if passed
                && let Some(&home) = helpers.get(&Word::name(node.text()))
                && self.is_within(self.place(node).block, home)
                && !withdrawn()
            {
                self.call_over(node, node.extent(), node.text(), false, true);
            }
        }
    }

    fn is_within(&self, block: usize, outer: usize) -> bool {
        outer == 0
            || std::iter::successors(Some(block), |&at| self.blocks[at].parent)
                .take(16)
                .any(|at| at == outer)
    }
}

impl Block {
    pub(super) fn new(role: Role, title: Title, parent: Option<usize>, line: u32) -> Self {
        Self {
            role,
            title,
            parent,
            line,
            offset: 0,
            marks: Vec::new(),
            generated: false,
            words: Vec::new(),
            claims: Vec::new(),
        }
    }

    /// Takes in the code of an example, which was parsed alone and starts after line `line`.
    pub(super) fn absorb(&mut self, example: Suite, line: u32) {
        for block in example.blocks {
            self.words.extend(block.words);
            self.claims
                .extend(block.claims.into_iter().map(|claim| Claim {
                    line: claim.line + line,
                    ..claim
                }));
        }
        self.words.sort_unstable();
        self.words.dedup();
        self.claims.sort_by_key(|claim| claim.offset);
    }
}

/// Whether an expression's result goes unused, or is only handed back to the runner.
pub(super) fn is_for_effect(node: Node<'_>) -> bool {
    let mut outer = node.parent();
    if matches!(
        outer.kind(),
        "await_expression" | "await" | "try_expression"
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
            | "defer_statement"
            | "match_arm"
            | "with_item"
            | "source_file"
            | "declaration_list"
    )
}

/// Whether a function is named like an assertion: `assertTotal`, `check_rows`, `mustEqual`.
pub(super) fn suggests_assertion(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_ascii_lowercase();
    name.contains("assert")
        || ["expect", "verify", "should", "check"]
            .iter()
            .any(|verb| name.starts_with(verb))
            && !["checkout", "check_call", "check_output", "checkpoint"]
                .iter()
                .any(|other| name.starts_with(other))
}

pub(super) fn one_line(text: &str) -> String {
    let mut line = String::new();
    for (count, c) in text.chars().enumerate() {
        if line.len() >= MAX_TEXT_CHARS || count >= 8 * MAX_TEXT_CHARS {
            line.push('…');
            break;
        } else if !c.is_whitespace() {
            line.push(c);
        } else if !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line
}
