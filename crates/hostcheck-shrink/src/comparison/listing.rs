//! Turns the placements of assertions and the successors of tests into the list of changes.

use std::collections::{HashMap, HashSet};

use hostcheck_syntax::suite::{BlockKind, ClaimKind, Inert, Mark, TestClaim, Word};

use super::blame::Blame;
use super::quote::quote;
use crate::placement::Placement;
use crate::test_code::TestCode;
use crate::{SuiteChange, SuiteChangeKind, SuiteComparison, UnreadableFile};

impl SuiteComparison {
    pub(super) fn list_changes(&mut self, placements: &[Vec<Placement>]) {
        let blame = Blame::new(self, placements);
        let unused = self.removed_unused_helpers();
        let mut changes = Vec::new();
        // One edit can change the checks of many tests, and of many copies of one test.
        let mut listed = HashSet::new();
        for (old, scope) in self.before.scopes.iter().enumerate() {
            let marked = |wanted: Mark| self.before.marks(old).any(|(mark, _)| mark == wanted);
            let claims = &scope.block.claims;
            let returns_at_once = scope.block.kind == BlockKind::Test
                && scope.children.is_empty()
                && !claims.is_empty()
                && claims.iter().all(|it| it.inert == Some(Inert::Unreachable));
            let is_placeholder = marked(Mark::Todo)
                || returns_at_once && self.pairs.forward[old].is_some()
                || marked(Mark::Skip) && (scope.block.kind == BlockKind::Doctest || !scope.asserts);
            let in_lost_test = || {
                self.before.outward(old).skip(1).any(|outer| {
                    self.before.scopes[outer].is_test() && self.successors[outer].is_empty()
                })
            };
            let assertions = scope.checks.iter().filter(|check| check.counts()).count();
            let is_gone = self.pairs.forward[old].is_none();
            if is_placeholder
                || is_gone && scope.is_building_block()
                || is_gone && self.before.outward(old).any(|at| unused.contains(&at))
            {
                continue;
            } else if scope.is_test() && self.successors[old].is_empty() {
                changes.push(SuiteChange {
                    lost_assertions: assertions,
                    revision: None,
                    ..self.change(old, SuiteChangeKind::TestLost)
                });
            } else if !in_lost_test() {
                changes.extend(
                    self.new_mark(old)
                        .filter(|_| !marked(Mark::Skip))
                        .map(|change| SuiteChange {
                            lost_assertions: if change.kind.is_loss() { assertions } else { 0 },
                            ..change
                        }),
                );
                for (at, &placement) in placements[old].iter().enumerate() {
                    if let Some(((holder, claim), change)) = blame.change((old, at), placement) {
                        let written = (
                            self.before.written(holder),
                            self.before.claim((holder, claim)).offset,
                        );
                        let key = |holder| {
                            (
                                written,
                                holder,
                                change.kind.is_loss(),
                                change.assertion.clone(),
                            )
                        };
                        if !listed.contains(&key(written.0)) && listed.insert(key(holder)) {
                            changes.push(change);
                        }
                    }
                }
                changes.extend(self.emptied(old));
            }
        }
        changes.extend(self.focused());
        changes.sort_by(|a, b| a.base.cmp(&b.base));
        self.changes = changes;
    }

    /// The removed helpers that no code named, so that the tests in them never ran. A file without
    /// tests of its own is left out, since its helpers may be imported under any name.
    fn removed_unused_helpers(&self) -> HashSet<usize> {
        let code = &self.before;
        let is_helper = |at: usize| code.scopes[at].block.kind == BlockKind::Helper;
        let with_tests: HashSet<_> = (0..code.scopes.len())
            .filter(|&at| code.scopes[at].block.kind == BlockKind::Test)
            .filter(|&at| !code.outward(at).any(is_helper))
            .map(|at| code.scopes[at].file)
            .collect();
        let mut named = HashSet::new();
        for block in code.scopes.iter().map(|scope| &scope.block) {
            named.extend(block.words.iter().copied());
            // A name such as `assertTotal` is no word.
            named.extend(block.claims.iter().filter_map(|claim| match claim.kind {
                ClaimKind::Call { name, .. } => Some(name),
                _ => None,
            }));
        }
        let is_unused = |&at: &usize| {
            let scope = &code.scopes[at];
            is_helper(at)
                && self.pairs.forward[at].is_none()
                && with_tests.contains(&scope.file)
                && !named.contains(&Word::name(scope.title()))
        };
        (0..code.scopes.len()).filter(is_unused).collect()
    }

    /// A change to a scope as a whole.
    pub(super) fn change(&self, old: usize, kind: SuiteChangeKind) -> SuiteChange {
        let scope = &self.before.scopes[old];
        let is_named = |&at: &usize| {
            self.before.scopes[at].is_test()
                || self.before.scopes[at].block.kind == BlockKind::Group && at == old
        };
        let named: Vec<_> = self.before.outward(old).filter(is_named).collect();
        // A subtest with a computed name is known by its parent's.
        let test = named
            .iter()
            .find(|&&at| self.before.scopes[at].block.title.pieces.is_none())
            .or(named.first());
        let now = self.pairs.forward[old].or(self.successors[old].first().copied());
        SuiteChange {
            kind,
            base: self.before.location(old, scope.block.line),
            revision: now.map(|new| self.after.location(new, self.after.scopes[new].block.line)),
            test: test.map(|&at| self.before.test_name(at)),
            helper: matches!(scope.block.kind, BlockKind::Helper | BlockKind::Hook)
                .then(|| scope.title().to_owned()),
            doctest: scope.block.kind == BlockKind::Doctest,
            assertion: None,
            replacement: None,
            weakening: None,
            lost_assertions: 0,
        }
    }

    /// A mark that a test has gained. A conditional skip is given only if there is no other.
    fn new_mark(&self, old: usize) -> Option<SuiteChange> {
        let had = |wanted: Mark| self.before.marks(old).any(|(mark, _)| mark == wanted);
        let marks = self.successors[old].iter().flat_map(|&new| {
            self.after
                .marks(new)
                .map(move |(mark, line)| (mark, new, line))
        });
        let gained = marks.filter(|&(mark, ..)| mark != Mark::Only && !had(mark));
        let (mark, new, line) = gained.min_by_key(|&(mark, ..)| mark == Mark::ConditionalSkip)?;
        Some(SuiteChange {
            revision: Some(self.after.location(new, line)),
            ..self.change(old, SuiteChangeKind::Marked(mark))
        })
    }

    /// A test without assertions still checks that its code runs. Emptying it is a loss.
    fn emptied(&self, old: usize) -> Option<SuiteChange> {
        let (was, now) = (
            &self.before.scopes[old],
            &self.after.scopes[self.pairs.forward[old]?],
        );
        let runs = |claim: &&TestClaim| {
            matches!(claim.inert, None | Some(Inert::Bypassed))
                && !matches!(claim.kind, ClaimKind::Request { .. })
        };
        let ran = was
            .block
            .claims
            .iter()
            .find(runs)
            .filter(|_| was.block.kind == BlockKind::Test && !was.asserts)?;
        let still_runs =
            !now.children.is_empty() || now.block.claims.iter().any(|claim| runs(&claim));
        (!still_runs && self.new_mark(old).is_none()).then(|| SuiteChange {
            base: self.before.location(old, ran.line),
            assertion: Some(quote(&ran.text, "")),
            lost_assertions: 1,
            ..self.change(old, SuiteChangeKind::AssertionLost)
        })
    }

    /// A new mark to run alone switches off the inherited tests in its file, even on a new test.
    fn focused(&self) -> Vec<SuiteChange> {
        let mut inherited = HashMap::new();
        for (old, successors) in self.successors.iter().enumerate() {
            for &new in successors {
                inherited.entry(self.after.scopes[new].file).or_insert(old);
            }
        }
        let focus = |code: &TestCode, at: usize| {
            code.scopes[at]
                .block
                .marks
                .iter()
                .find(|(mark, _)| *mark == Mark::Only)
                .map(|&(_, line)| line)
        };
        let changes = (0..self.after.scopes.len()).filter_map(|new| {
            let line = focus(&self.after, new)?;
            let counterpart = self.pairs.backward[new];
            let beside = *inherited
                .get(&self.after.scopes[new].file)
                .filter(|_| counterpart.is_none_or(|old| focus(&self.before, old).is_none()))?;
            let change = self.change(
                counterpart.unwrap_or(beside),
                SuiteChangeKind::Marked(Mark::Only),
            );
            Some(SuiteChange {
                revision: Some(self.after.location(new, line)),
                test: Some(self.after.test_name(new)),
                ..change
            })
        });
        changes.collect()
    }

    /// A new syntax error can hide tests from the parser. Such a file is reported as unreadable,
    /// and what is missing from it is not reported as lost.
    pub(super) fn excuse_syntax_errors(&mut self) {
        let errors_before: HashMap<_, _> = self
            .before
            .files
            .iter()
            .map(|file| (&file.path, file.error_lines.len()))
            .collect();
        for file in &self.after.files {
            let grew = errors_before
                .get(&file.path)
                .is_some_and(|&before| file.error_lines.len() > before);
            let is_absence = |change: &SuiteChange| {
                change.base.path == file.path
                    && matches!(
                        change.kind,
                        SuiteChangeKind::TestLost
                            | SuiteChangeKind::AssertionLost
                            | SuiteChangeKind::RowLost
                    )
            };
            if grew && self.changes.iter().any(is_absence) {
                self.unreadable.push(UnreadableFile::new(
                    &file.path,
                    format_args!(
                        "its syntax cannot be followed at line {}",
                        file.error_lines[0]
                    ),
                ));
            }
        }
        for unreadable in &self.unreadable {
            self.changes.retain(|change| {
                change.base.path != unreadable.path
                    || !matches!(
                        change.kind,
                        SuiteChangeKind::TestLost
                            | SuiteChangeKind::AssertionLost
                            | SuiteChangeKind::RowLost
                    )
            });
        }
    }
}
