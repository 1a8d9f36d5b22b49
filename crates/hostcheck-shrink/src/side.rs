//! The test code of one revision, with calls resolved to the helpers that they run.

use std::collections::HashMap;
use std::ops::Range;

use hostcheck_syntax::suite::{Block, Claim, ClaimKind, Inert, Mark, Role, Strength, Suite, Word};

use crate::{Location, TestName};

/// How many blocks outward a name, a mark or a helper is looked for.
const MAX_NESTING: usize = 32;
/// How many helpers deep assertions are counted.
const MAX_CALL_DEPTH: usize = 4;
const MAX_WEIGHT: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Side {
    pub(crate) files: Vec<File>,
    pub(crate) scopes: Vec<Scope>,
}

#[derive(Debug)]
pub(crate) struct File {
    pub(crate) path: String,
    pub(crate) error_lines: Vec<u32>,
    pub(crate) scopes: Range<usize>,
}

/// A block among those of all files. Its claims have moved to `checks`.
#[derive(Debug)]
pub(crate) struct Scope {
    pub(crate) file: usize,
    pub(crate) block: Block,
    pub(crate) children: Vec<usize>,
    pub(crate) checks: Vec<Check>,
    /// The assertions that running it makes.
    pub(crate) weight: usize,
    /// Whether any of them says more than truth or existence.
    pub(crate) strong: bool,
}

#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) claim: Claim,
    pub(crate) helper: Option<usize>,
    /// The assertions that it stands for. A claim that asserts nothing weighs nothing.
    pub(crate) weight: usize,
}

impl Check {
    /// Whether it can fail its test, on some machine at least.
    pub(crate) fn is_live(&self) -> bool {
        matches!(self.claim.inert, None | Some(Inert::Bypassed))
    }

    pub(crate) fn counts(&self) -> bool {
        self.weight > 0 && self.is_live()
    }

    /// Whether it only makes sure that nothing went wrong.
    pub(crate) fn is_guard(&self) -> bool {
        self.claim.kind == ClaimKind::Assertion(Strength::Success)
    }

    pub(crate) fn is_row(&self) -> bool {
        matches!(self.claim.kind, ClaimKind::Row { .. })
    }
}

/// A scope's words, and the key of each check with whether it is live.
pub(crate) type Body<'s> = (&'s [Word], Vec<(u64, bool)>);

impl Scope {
    pub(crate) fn is_test(&self) -> bool {
        matches!(self.block.role, Role::Test | Role::Doctest)
    }

    /// What is equal for two scopes with the same code. Groups and empty scopes have none.
    pub(crate) fn body(&self) -> Option<Body<'_>> {
        let checks = self
            .checks
            .iter()
            .map(|check| (check.claim.key, check.is_live()));
        (!self.block.words.is_empty() && self.block.role != Role::Group)
            .then(|| (self.block.words.as_slice(), checks.collect()))
    }

    pub(crate) fn title(&self) -> &str {
        &self.block.title.text
    }
}

impl Side {
    pub(crate) fn new<'a>(suites: impl IntoIterator<Item = (&'a str, Suite)>) -> Self {
        let mut side = Self::default();
        for (path, suite) in suites {
            let start = side.scopes.len();
            for mut block in suite.blocks {
                block.parent = block.parent.map(|parent| start + parent);
                if let Some(parent) = block.parent {
                    let child = side.scopes.len();
                    side.scopes[parent].children.push(child);
                }
                let checks = block
                    .claims
                    .drain(..)
                    .map(|claim| Check {
                        claim,
                        helper: None,
                        weight: 0,
                    })
                    .collect();
                side.scopes.push(Scope {
                    file: side.files.len(),
                    block,
                    children: Vec::new(),
                    checks,
                    weight: 0,
                    strong: false,
                });
            }
            side.files.push(File {
                path: path.to_owned(),
                error_lines: suite.error_lines,
                scopes: start..side.scopes.len(),
            });
        }
        side.resolve_calls();
        for _ in 0..MAX_CALL_DEPTH {
            side.weigh();
        }
        side.weigh_rows();
        side.gather_words();
        side
    }

    /// A scope, then those around it.
    pub(crate) fn outward(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&at| self.scopes[at].block.parent).take(MAX_NESTING)
    }

    pub(crate) fn path(&self, scope: usize) -> &str {
        &self.files[self.scopes[scope].file].path
    }

    pub(crate) fn location(&self, scope: usize, line: u32) -> Location {
        Location {
            path: self.path(scope).to_owned(),
            line,
        }
    }

    /// The groups and tests around a scope, outermost first.
    pub(crate) fn groups(&self, scope: usize) -> Vec<&Scope> {
        let outer = self.outward(scope).skip(1).map(|at| &self.scopes[at]);
        let mut groups: Vec<_> = outer
            .filter(|outer| matches!(outer.block.role, Role::Group | Role::Test))
            .collect();
        groups.reverse();
        groups
    }

    pub(crate) fn test_name(&self, scope: usize) -> TestName {
        let path = self.path(scope);
        let mut groups: Vec<_> = self
            .groups(scope)
            .iter()
            .map(|group| group.title().to_owned())
            .collect();
        let mut name = self.scopes[scope].title().to_owned();
        if self.scopes[scope].block.role == Role::Doctest {
            if path.ends_with(".py") {
                name = python_doctest_name(path, &name);
            } else {
                groups.push("doc".to_owned());
            }
        }
        TestName {
            file: path.to_owned(),
            groups,
            name,
        }
    }

    /// The marks that bear on a scope: its own and those around it.
    pub(crate) fn marks(&self, scope: usize) -> impl Iterator<Item = (Mark, u32)> {
        let outer = self.outward(scope).map(|at| &self.scopes[at].block);
        outer
            .take_while(|block| block.role != Role::Helper)
            .flat_map(|block| block.marks.iter().copied())
    }

    fn resolve_calls(&mut self) {
        let mut by_parent = HashMap::new();
        let mut by_file = HashMap::new();
        let mut by_folder = HashMap::new();
        let mut shared = HashMap::new();
        let folder =
            |path: &str| Word::name(path.rsplit_once('/').map_or("", |(folder, _)| folder));
        let language = |path: &str| {
            [".py", ".rs", ".go"]
                .iter()
                .position(|extension| path.ends_with(extension))
        };
        for (index, file) in self.files.iter().enumerate() {
            let has_tests = self.scopes[file.scopes.clone()]
                .iter()
                .any(|scope| scope.block.role == Role::Test);
            for at in file
                .scopes
                .clone()
                .filter(|&at| self.scopes[at].block.role == Role::Helper)
            {
                let (name, parent) = (
                    Word::name(self.scopes[at].title()),
                    self.scopes[at].block.parent.unwrap_or(at),
                );
                by_parent.entry((parent, name)).or_insert(at);
                if matches!(self.scopes[parent].block.role, Role::File | Role::Group) {
                    by_file.entry((index, name)).or_insert(at);
                    if !has_tests {
                        shared.entry((language(&file.path), name)).or_insert(at);
                    } else if file.path.ends_with(".go") {
                        by_folder.entry((folder(&file.path), name)).or_insert(at);
                    }
                }
            }
        }
        for at in 0..self.scopes.len() {
            let outward: Vec<_> = self.outward(at).collect();
            let (file, folder, language) = (
                self.scopes[at].file,
                folder(self.path(at)),
                language(self.path(at)),
            );
            for check in &mut self.scopes[at].checks {
                if let ClaimKind::Call { name, .. } = check.claim.kind {
                    let helper = (outward
                        .iter()
                        .find_map(|&scope| by_parent.get(&(scope, name))))
                    .or_else(|| by_file.get(&(file, name)))
                    .or_else(|| by_folder.get(&(folder, name)))
                    .or_else(|| shared.get(&(language, name)));
                    check.helper = helper.copied().filter(|&helper| helper != at);
                }
            }
        }
    }

    /// Counts assertions one call deeper than before.
    fn weigh(&mut self) {
        for at in (0..self.scopes.len()).rev() {
            let mut checks = std::mem::take(&mut self.scopes[at].checks);
            let inner = self.scopes[at]
                .children
                .iter()
                .map(|&child| &self.scopes[child])
                .filter(|child| child.block.role != Role::Helper);
            let (mut weight, mut strong) = inner.fold((0, false), |(weight, strong), child| {
                (weight + child.weight, strong || child.strong)
            });
            for check in &mut checks {
                let guards_setup = check.is_guard() && self.scopes[at].block.role == Role::File;
                check.weight = if guards_setup {
                    0
                } else {
                    self.weight_of(check)
                };
                if check.counts() {
                    weight += check.weight;
                    strong |= self.is_strong(check);
                }
            }
            let scope = &mut self.scopes[at];
            (scope.checks, scope.weight, scope.strong) = (checks, weight.min(MAX_WEIGHT), strong);
        }
    }

    fn weight_of(&self, check: &Check) -> usize {
        match (
            &check.claim.kind,
            check.helper.map(|helper| &self.scopes[helper]),
        ) {
            (ClaimKind::Assertion(_), _) => 1,
            (&ClaimKind::Call { suggestive, .. }, None) => usize::from(suggestive),
            (
                &ClaimKind::Call {
                    suggestive,
                    for_effect,
                    ..
                },
                Some(helper),
            ) if suggestive || for_effect => {
                let may_fail = suggestive
                    && helper
                        .checks
                        .iter()
                        .any(|check| check.claim.kind == ClaimKind::Implied && check.is_live());
                helper.weight.max(usize::from(may_fail))
            }
            _ => 0,
        }
    }

    /// Whether a check says more than that something is true or there.
    pub(crate) fn is_strong(&self, check: &Check) -> bool {
        match check.claim.kind {
            ClaimKind::Assertion(Strength::Truth(None) | Strength::Existence)
            | ClaimKind::Implied => false,
            _ => check.helper.is_none_or(|helper| self.scopes[helper].strong),
        }
    }

    /// A row weighs as much as the assertions that it runs.
    fn weigh_rows(&mut self) {
        for scope in &mut self.scopes {
            let mut before = vec![0];
            before.extend(scope.checks.iter().scan(0, |sum, check| {
                *sum += if check.counts() { check.weight } else { 0 };
                Some(*sum)
            }));
            let offsets: Vec<_> = scope
                .checks
                .iter()
                .map(|check| check.claim.offset)
                .collect();
            let weight_before =
                |offset: usize| before[offsets.partition_point(|&start| start < offset)];
            for check in &mut scope.checks {
                if let ClaimKind::Row { drives } = &check.claim.kind {
                    let declares = scope.block.generated && drives.contains(&scope.block.offset);
                    check.weight = if declares {
                        scope.weight.max(1)
                    } else {
                        weight_before(drives.end) - weight_before(drives.start)
                    };
                }
            }
        }
    }

    /// A test is also about what its subtests and its own helpers are about.
    fn gather_words(&mut self) {
        for at in (0..self.scopes.len()).rev() {
            let depth = self.outward(at).count();
            let scope = &mut self.scopes[at];
            scope.block.words.sort_unstable();
            scope.block.words.dedup();
            if let Some(parent) = scope.block.parent
                && depth < MAX_NESTING
                && self.scopes[parent].block.role == Role::Test
            {
                let words = self.scopes[at].block.words.clone();
                self.scopes[parent].block.words.extend(words);
            }
        }
    }
}

/// The dotted name under which pytest reports the examples of a docstring.
pub(crate) fn python_doctest_name(path: &str, owner: &str) -> String {
    let module = path
        .trim_start_matches("src/")
        .trim_end_matches(".py")
        .trim_end_matches("/__init__")
        .replace('/', ".");
    if owner.is_empty() {
        module
    } else {
        format!("{module}.{owner}")
    }
}
