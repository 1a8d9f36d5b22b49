//! The test code of one revision, with everything that a test runs resolved into it.
//!
//! How a suite is divided into helpers, base classes, wrappers, hooks and fixtures says nothing of
//! what it checks. So each test is given the flat list of [`Check`]s that running it makes, and only
//! those lists are compared.
//!
//! ```text
//! function sumsTo(prices, sum) { equal(total(prices), sum); }
//! afterEach(() => ok(ledger.balanced()));
//! it("sums", () => { sumsTo([2, 3], 5); sumsTo([], 0); });
//! ```
//!
//! "sums" makes three checks. Two are the `equal`, one with the words `2`, `3` and `5` added to its
//! own and one with `0`. The third is the hook's `ok`.

mod checks;
mod inheritance;
mod lookup;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use checks::Check;
use hostcheck_syntax::suite::{
    Block, BlockKind, FunctionName, Mark, Suite, TestClaim, Word, doctest_name,
};
use lookup::Lookup;

use crate::{SourceLine, TestName};

/// How many blocks outward a name, a mark or a helper is looked for.
const MAX_NESTING: usize = 32;

/// The index of a scope, and that of a claim written in it.
pub(crate) type ClaimId = (usize, usize);

/// The blocks of all files of one revision, in one list. A scope is known by its index in it.
#[derive(Debug, Default)]
pub(crate) struct TestCode {
    pub(crate) files: Vec<ParsedFile>,
    pub(crate) scopes: Vec<Scope>,
    lookup: Lookup,
}

#[derive(Debug)]
pub(crate) struct ParsedFile {
    pub(crate) path: String,
    pub(crate) error_lines: Vec<u32>,
    aliases: Vec<(Word, Word)>,
    /// The scopes that are written in it.
    pub(crate) scopes: Range<usize>,
}

/// A file, group, test, helper or hook.
#[derive(Debug)]
pub(crate) struct Scope {
    pub(crate) file: usize,
    pub(crate) block: Block,
    pub(crate) children: Vec<usize>,
    /// Where it is written, if it is an inherited test or one that a helper declares.
    pub(crate) copy_of: Option<usize>,
    /// Whether other scopes are copies of it. Those are what runs.
    pub(crate) is_template: bool,
    /// What running it checks, without what its subtests do.
    pub(crate) checks: Vec<Check>,
    /// Its words, with those of its rows, helpers, fixtures and subtests. Sorted and distinct.
    pub(crate) words: Vec<Word>,
    /// The functions that are replaced while it runs, each with the byte of its file from which on.
    pub(crate) mocks: Vec<(FunctionName, usize)>,
    /// Whether it or a subtest asserts anything.
    pub(crate) asserts: bool,
}

/// A scope's words, and the key of each check with whether it is live.
pub(crate) type ScopeCode<'s> = (&'s [Word], Vec<(u64, bool)>);

impl Scope {
    fn new(file: usize, block: Block, copy_of: Option<usize>) -> Self {
        Self {
            file,
            block,
            copy_of,
            children: Vec::new(),
            is_template: false,
            checks: Vec::new(),
            words: Vec::new(),
            mocks: Vec::new(),
            asserts: false,
        }
    }

    pub(crate) fn is_test(&self) -> bool {
        matches!(self.block.kind, BlockKind::Test | BlockKind::Doctest)
    }

    /// Whether it runs only where it is called or asked for.
    pub(crate) fn is_helper(&self) -> bool {
        self.block.kind == BlockKind::Helper || self.block.on_request
    }

    /// Whether it runs only as a part of other scopes, or as their copies.
    pub(crate) fn is_building_block(&self) -> bool {
        self.is_helper() || self.is_template
    }

    /// What is equal for two scopes with the same code. Groups and empty scopes have none.
    pub(crate) fn body(&self) -> Option<ScopeCode<'_>> {
        let own = self.checks.iter().filter(|check| !check.incidental);
        let checks = own.map(|check| (check.key, check.is_live()));
        (!self.words.is_empty() && self.block.kind != BlockKind::Group)
            .then(|| (self.words.as_slice(), checks.collect()))
    }

    pub(crate) fn title(&self) -> &str {
        &self.block.title.text
    }
}

impl TestCode {
    /// The scopes as they are written. They have no checks until they are resolved.
    pub(crate) fn new<'a>(suites: impl IntoIterator<Item = (&'a str, Suite)>) -> Self {
        let mut code = Self::default();
        for (path, suite) in suites {
            let start = code.scopes.len();
            for mut block in suite.blocks {
                block.parent = block.parent.map(|parent| start + parent);
                code.add(Scope::new(code.files.len(), block, None));
            }
            code.files.push(ParsedFile {
                path: path.to_owned(),
                error_lines: suite.error_lines,
                aliases: suite.aliases,
                scopes: start..code.scopes.len(),
            });
        }
        code.lookup = Lookup::new(&code);
        code
    }

    /// Gives each scope of two revisions its checks.
    pub(crate) fn resolve(sides: &mut [Self; 2]) {
        let [before, after] = sides.each_ref().map(|code| {
            let helpers = code
                .scopes
                .iter()
                .filter(|scope| scope.block.kind == BlockKind::Helper);
            helpers
                .map(|helper| Word::name(helper.title()))
                .collect::<HashSet<_>>()
        });
        let lasting = &before & &after;
        let resolve = |code: &mut Self| {
            code.copy_shared_tests(&lasting);
            code.resolve_checks();
        };
        let [before, after] = sides;
        std::thread::scope(|scope| {
            scope.spawn(|| resolve(before));
            resolve(after);
        });
    }

    fn add(&mut self, scope: Scope) -> usize {
        let at = self.scopes.len();
        if let Some(parent) = scope.block.parent {
            self.scopes[parent].children.push(at);
        }
        self.scopes.push(scope);
        at
    }

    pub(crate) fn claim(&self, (scope, at): ClaimId) -> &TestClaim {
        &self.scopes[scope].block.claims[at]
    }

    /// A scope, then those around it.
    pub(crate) fn outward(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&at| self.scopes[at].block.parent).take(MAX_NESTING)
    }

    /// The scope that holds the text of this one: itself, unless it is a copy.
    pub(crate) fn written(&self, scope: usize) -> usize {
        self.scopes[scope].copy_of.unwrap_or(scope)
    }

    /// The file under which a scope runs.
    pub(crate) fn path(&self, scope: usize) -> &str {
        &self.files[self.scopes[scope].file].path
    }

    pub(crate) fn location(&self, scope: usize, line: u32) -> SourceLine {
        SourceLine {
            path: self.path(self.written(scope)).to_owned(),
            line,
        }
    }

    /// The groups and tests around a scope, outermost first.
    pub(crate) fn groups(&self, scope: usize) -> Vec<&Scope> {
        let outer = self.outward(scope).skip(1).map(|at| &self.scopes[at]);
        let mut groups: Vec<_> = outer
            .filter(|outer| matches!(outer.block.kind, BlockKind::Group | BlockKind::Test))
            .collect();
        groups.reverse();
        groups
    }

    pub(crate) fn test_name(&self, scope: usize) -> TestName {
        let path = self.path(scope);
        let title = self.scopes[scope].title();
        if self.scopes[scope].block.kind == BlockKind::Doctest {
            return doctest_name(path, title);
        }
        let groups = self.groups(scope).into_iter();
        TestName {
            file: path.to_owned(),
            groups: groups.map(|group| group.title().to_owned()).collect(),
            name: title.to_owned(),
        }
    }

    /// The marks that apply to a scope: its own, and those of the groups around it.
    pub(crate) fn marks(&self, scope: usize) -> impl Iterator<Item = (Mark, u32)> {
        let outer = self.outward(scope).map(|at| &self.scopes[at].block);
        outer
            .take_while(|block| block.kind != BlockKind::Helper)
            .flat_map(|block| block.marks.iter().copied())
    }
}
