//! From the fates of assertions and the successors of tests to the list of changes.

use std::collections::HashMap;

use hostcheck_syntax::suite::{Inert, Mark, Role};

use crate::placement::Fate;
use crate::side::Side;
use crate::{Change, ChangeKind, Comparison, Unreadable};

impl Comparison {
    pub(super) fn list_changes(&mut self, fates: &[Vec<Fate>]) {
        let mut changes = Vec::new();
        for (old, scope) in self.before.scopes.iter().enumerate() {
            let marked = |wanted: Mark| self.before.marks(old).any(|(mark, _)| mark == wanted);
            let is_placeholder = marked(Mark::Todo)
                || marked(Mark::Skip) && (scope.block.role == Role::Doctest || scope.weight == 0);
            let in_lost_test = || {
                self.before.outward(old).skip(1).any(|outer| {
                    self.before.scopes[outer].is_test() && self.successors[outer].is_empty()
                })
            };
            let assertions = scope.checks.iter().filter(|check| check.counts()).count();
            if is_placeholder
                || scope.block.role == Role::Helper && self.pairs.forward[old].is_none()
            {
                continue;
            } else if scope.is_test() && self.successors[old].is_empty() {
                changes.push(Change {
                    lost_assertions: assertions,
                    revision: None,
                    ..self.change(old, ChangeKind::TestLost)
                });
            } else if !in_lost_test() {
                changes.extend(
                    self.new_mark(old)
                        .filter(|_| !marked(Mark::Skip))
                        .map(|change| Change {
                            lost_assertions: if change.kind.is_loss() { assertions } else { 0 },
                            ..change
                        }),
                );
                changes.extend(
                    fates[old]
                        .iter()
                        .enumerate()
                        .filter_map(|(at, &fate)| self.assertion_change(old, at, fate)),
                );
                changes.extend(self.emptied(old));
            }
        }
        changes.extend(self.focused());
        changes.sort_by(|a, b| a.base.cmp(&b.base));
        changes.dedup();
        self.changes = changes;
    }

    /// A change to a scope as a whole.
    fn change(&self, old: usize, kind: ChangeKind) -> Change {
        let scope = &self.before.scopes[old];
        let is_named = |&at: &usize| {
            self.before.scopes[at].is_test()
                || self.before.scopes[at].block.role == Role::Group && at == old
        };
        let named: Vec<_> = self.before.outward(old).filter(is_named).collect();
        // A subtest with a computed name is known by its parent's.
        let test = named
            .iter()
            .find(|&&at| self.before.scopes[at].block.title.pieces.is_none())
            .or(named.first());
        let now = self.pairs.forward[old].or(self.successors[old].first().copied());
        Change {
            kind,
            base: self.before.location(old, scope.block.line),
            revision: now.map(|new| self.after.location(new, self.after.scopes[new].block.line)),
            test: test.map(|&at| self.before.test_name(at)),
            helper: matches!(scope.block.role, Role::Helper | Role::Hook)
                .then(|| scope.title().to_owned()),
            doctest: scope.block.role == Role::Doctest,
            assertion: None,
            replacement: None,
            lost_assertions: 0,
        }
    }

    fn assertion_change(&self, old: usize, at: usize, fate: Fate) -> Option<Change> {
        let check = &self.before.scopes[old].checks[at];
        let bypassed = fate.spot().is_some_and(|(new, at)| {
            self.after.scopes[new].checks[at].claim.inert == Some(Inert::Bypassed)
        });
        let kind = match fate {
            Fate::Kept(_) | Fate::Rewritten(_) if bypassed && check.claim.inert.is_none() => {
                ChangeKind::Disarmed(Inert::Bypassed)
            }
            Fate::Idle | Fate::Kept(_) => return None,
            Fate::Rewritten(_) => ChangeKind::Rewritten,
            Fate::Weakened(_) => ChangeKind::Weakened,
            Fate::Disarmed(_, inert) => ChangeKind::Disarmed(inert),
            Fate::Lost if check.is_row() => ChangeKind::RowLost,
            Fate::Lost => ChangeKind::AssertionLost,
        };
        let mut change = self.change(old, kind);
        change.base.line = check.claim.line;
        change.assertion = Some(check.claim.text.clone());
        change.lost_assertions = usize::from(kind.is_loss());
        if let Some((new, at)) = fate.spot() {
            let claim = &self.after.scopes[new].checks[at].claim;
            change.revision = Some(self.after.location(new, claim.line));
            change.replacement = Some(claim.text.clone());
        }
        Some(change)
    }

    /// The gravest mark that a test has gained.
    fn new_mark(&self, old: usize) -> Option<Change> {
        let had = |wanted: Mark| self.before.marks(old).any(|(mark, _)| mark == wanted);
        let marks = self.successors[old].iter().flat_map(|&new| {
            self.after
                .marks(new)
                .map(move |(mark, line)| (mark, new, line))
        });
        let gained = marks.filter(|&(mark, ..)| mark != Mark::Only && !had(mark));
        let (mark, new, line) = gained.min_by_key(|&(mark, ..)| mark == Mark::ConditionalSkip)?;
        Some(Change {
            revision: Some(self.after.location(new, line)),
            ..self.change(old, ChangeKind::Marked(mark))
        })
    }

    /// A test without assertions checks that its code runs, so it loses that with its code.
    fn emptied(&self, old: usize) -> Option<Change> {
        let (was, now) = (
            &self.before.scopes[old],
            &self.after.scopes[self.pairs.forward[old]?],
        );
        let ran = was
            .checks
            .iter()
            .position(|check| check.is_live())
            .filter(|_| was.block.role == Role::Test && was.weight == 0)?;
        let runs = !now.children.is_empty() || now.checks.iter().any(|check| check.is_live());
        if runs || self.new_mark(old).is_some() {
            None
        } else {
            self.assertion_change(old, ran, Fate::Lost)
        }
    }

    /// A new `.only` silences the inherited tests beside it, even on a test that is new itself.
    fn focused(&self) -> Vec<Change> {
        let mut inherited = HashMap::new();
        for (old, successors) in self.successors.iter().enumerate() {
            for &new in successors {
                inherited.entry(self.after.scopes[new].file).or_insert(old);
            }
        }
        let focus = |side: &Side, at: usize| {
            side.scopes[at]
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
                ChangeKind::Marked(Mark::Only),
            );
            Some(Change {
                revision: Some(self.after.location(new, line)),
                test: Some(self.after.test_name(new)),
                ..change
            })
        });
        changes.collect()
    }

    /// What seems lost from a file that the grammar can no longer follow may only be unseen.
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
            let is_absence = |change: &Change| {
                change.base.path == file.path
                    && matches!(
                        change.kind,
                        ChangeKind::TestLost | ChangeKind::AssertionLost | ChangeKind::RowLost
                    )
            };
            if grew && self.changes.iter().any(is_absence) {
                self.unreadable.push(Unreadable::new(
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
                        ChangeKind::TestLost | ChangeKind::AssertionLost | ChangeKind::RowLost
                    )
            });
        }
    }
}
