//! The checks that running a scope makes, through its calls, fixtures and hooks.

use hostcheck_syntax::suite::{BlockKind, ClaimKind, FunctionName, Inert, Strength, Word};

use super::lookup::Named;
use super::{ClaimId, MAX_NESTING, TestCode};

/// How many calls deep helpers are followed.
const MAX_CALL_DEPTH: usize = 6;
/// How many claims and words are taken from helpers, for one scope and for all. Helpers that call
/// each other would otherwise multiply without bound. Past that, a call stands for itself.
const MAX_WORK_IN_SCOPE: usize = 200_000;
const MAX_WORK: usize = 20_000_000;

/// One assertion or row as one scope runs it, or a call that cannot be followed.
#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) claim: ClaimId,
    /// The calls that lead to it, outermost first.
    pub(crate) calls: Vec<ClaimId>,
    /// Equal for the same claim, reached with the same arguments.
    pub(crate) key: u64,
    /// The words of the claim and of the calls. Sorted and distinct.
    pub(crate) words: Vec<Word>,
    pub(crate) inert: Option<Inert>,
    pub(crate) looped: bool,
    /// How many assertions it is: 1 for an assertion, those that it drives for a row, else 0.
    pub(crate) weight: usize,
    /// Whether it comes with a hook, or with a helper that is used for its result. The scope is not
    /// there to make such a check and may stop making it. It must stay where it is written.
    pub(crate) incidental: bool,
}

impl Check {
    /// Whether it can fail its test, on some machine at least.
    pub(crate) fn is_live(&self) -> bool {
        matches!(self.inert, None | Some(Inert::Bypassed))
    }

    /// Whether it can be passed by, where the check that it continues could not.
    pub(crate) fn is_newly_bypassed(&self, old: &Self) -> bool {
        old.inert.is_none() && self.inert == Some(Inert::Bypassed)
    }

    /// Whether its scope would lose something with it.
    pub(crate) fn counts(&self) -> bool {
        self.weight > 0 && self.is_live() && !self.incidental
    }

    /// The calls that lead to it, then its claim.
    pub(crate) fn chain(&self) -> impl Iterator<Item = ClaimId> {
        self.calls.iter().copied().chain([self.claim])
    }

    /// How many branches it stands in, with those around the calls that lead to it.
    pub(crate) fn depth(&self, code: &TestCode) -> usize {
        let branches = self.chain().filter_map(|link| code.claim(link).branch);
        branches.map(|branch| branch.depth).sum()
    }

    /// Whether its scope repeats it, and not only a helper that the scope calls once.
    pub(crate) fn is_in_own_loop(&self, code: &TestCode) -> bool {
        self.looped && (self.calls.is_empty() || code.claim(self.site()).looped)
    }

    /// The first link of its chain.
    pub(crate) fn site(&self) -> ClaimId {
        self.calls.first().copied().unwrap_or(self.claim)
    }
}

/// How a piece of code was reached from the scope that is being resolved.
#[derive(Clone, Default)]
struct Route {
    calls: Vec<ClaimId>,
    key: u64,
    words: Vec<Word>,
    inert: Option<Inert>,
    looped: bool,
    incidental: bool,
    /// Whether the last call is of what a fixture or helper returns.
    calls_result: bool,
}

struct Resolver<'s> {
    code: &'s TestCode,
    root: usize,
    /// The class of the root and its bases. Their methods come before any function outside them.
    lineage: Vec<usize>,
    work_left: usize,
    checks: Vec<Check>,
    /// The helpers, fixtures and hooks that were entered, and whether each is a hook's doing.
    entered: Vec<(usize, bool)>,
    in_hook: bool,
}

impl TestCode {
    /// Children come after their parents, so going backwards finishes each subtest before its test.
    pub(super) fn resolve_checks(&mut self) {
        let mut work_left = MAX_WORK;
        for at in (0..self.scopes.len()).rev() {
            let allowed = work_left.min(MAX_WORK_IN_SCOPE);
            let resolver = Resolver::run(self, at, allowed);
            work_left -= allowed - resolver.work_left;
            let (words, mocks) = (resolver.words(), resolver.mocks());
            let mut checks = resolver.checks;
            let asserts = checks.iter().any(Check::counts)
                || self
                    .running_children(at)
                    .any(|child| self.scopes[child].asserts);
            // A row that declares a test counts, whether or not that test asserts.
            let block = &self.scopes[at].block;
            if block.generated {
                let below = self.running_children(at);
                let below = below.flat_map(|child| &self.scopes[child].checks);
                let in_subtests = below.filter(|check| check.counts()).count();
                let declares_it = |check: &&mut Check| match &self.claim(check.claim).kind {
                    ClaimKind::Row { drives } => {
                        check.claim.0 == at && drives.contains(&block.offset)
                    }
                    _ => false,
                };
                for row in checks.iter_mut().filter(declares_it) {
                    row.weight = (row.weight + in_subtests).max(1);
                }
            }
            let scope = &mut self.scopes[at];
            (scope.checks, scope.words, scope.mocks, scope.asserts) =
                (checks, words, mocks, asserts);
        }
    }

    /// The children of a scope that run when it does.
    fn running_children(&self, scope: usize) -> impl Iterator<Item = usize> {
        let children = self.scopes[scope].children.iter().copied();
        children.filter(|&child| self.scopes[child].block.kind != BlockKind::Helper)
    }
}

impl<'s> Resolver<'s> {
    fn run(code: &'s TestCode, root: usize, work_left: usize) -> Self {
        let scope = &code.scopes[root];
        let class = scope
            .block
            .parent
            .filter(|&parent| !code.scopes[parent].block.bases.is_empty());
        let mut resolver = Self {
            code,
            root,
            lineage: class.map(|class| code.lineage(class)).unwrap_or_default(),
            work_left,
            checks: Vec::new(),
            entered: Vec::new(),
            in_hook: false,
        };
        // A class's attributes are to an inherited test what arguments are to a helper.
        let attributes = class
            .filter(|_| scope.copy_of.is_some())
            .map(|class| code.scopes[class].block.words.clone());
        resolver.take(
            root,
            &Route {
                words: attributes.unwrap_or_default(),
                ..Route::default()
            },
        );
        if scope.block.kind == BlockKind::Test {
            resolver.in_hook = true;
            for hook in code.hooks_around(root) {
                resolver.enter(
                    hook,
                    &Route {
                        incidental: true,
                        ..Route::default()
                    },
                );
            }
        }
        let is_row = |check: &Check| matches!(code.claim(check.claim).kind, ClaimKind::Row { .. });
        // A fixture with parameters runs all of the test once for each.
        if resolver.checks.iter().any(|check| {
            is_row(check) && check.claim.0 != root && code.scopes[check.claim.0].block.on_request
        }) {
            let driven = resolver
                .checks
                .iter()
                .filter(|check| check.counts() && !is_row(check))
                .count();
            for check in &mut resolver.checks {
                check.looped = true;
                if is_row(check) && code.scopes[check.claim.0].block.on_request {
                    (check.weight, check.incidental) = (driven.max(1), false);
                }
            }
        }
        resolver
    }

    /// Adds the checks of a helper, fixture or hook, and of the subtests that it starts.
    fn enter(&mut self, helper: usize, route: &Route) {
        let mut pending = vec![helper];
        while let Some(scope) = pending.pop().filter(|_| self.work_left > 0) {
            let block = &self.code.scopes[scope].block;
            let work = 1 + block.words.len() + block.claims.len() * (1 + route.words.len());
            self.work_left = self.work_left.saturating_sub(work);
            self.entered.push((scope, self.in_hook));
            self.take(scope, route);
            pending.extend(self.code.running_children(scope));
        }
    }

    /// Adds the checks that the claims of one scope make.
    fn take(&mut self, scope: usize, route: &Route) {
        let block = &self.code.scopes[scope].block;
        let mut rows = Vec::new();
        // For each claim, how many assertions the claims before it make.
        let mut made = vec![0];
        for (at, claim) in block.claims.iter().enumerate() {
            let from = self.checks.len();
            match claim.kind {
                ClaimKind::Assertion(Strength::Success) if block.kind == BlockKind::File => {
                    self.add((scope, at), route, 0)
                }
                ClaimKind::Assertion(_) => self.add((scope, at), route, 1),
                ClaimKind::Implied if !route.incidental => self.add((scope, at), route, 0),
                ClaimKind::Implied => {}
                ClaimKind::Row { ref drives } => {
                    rows.push((from, drives));
                    self.add((scope, at), route, 0);
                }
                ClaimKind::Call { .. } | ClaimKind::Request { .. } => {
                    self.follow((scope, at), route)
                }
            }
            let counted = self.checks[from..].iter().filter(|check| {
                check.weight > 0 && check.is_live() && check.incidental == route.incidental
            });
            let declares = self.code.declaring_helper((scope, at)).is_some();
            made.push(made[at] + counted.count().max(usize::from(declares)));
        }
        let made_before =
            |offset: usize| made[block.claims.partition_point(|claim| claim.offset < offset)];
        for (row, drives) in rows {
            self.checks[row].weight = made_before(drives.end) - made_before(drives.start);
        }
    }

    /// Adds the checks behind a call or a request.
    fn follow(&mut self, call: ClaimId, route: &Route) {
        let code = self.code;
        let (named, name, suggestive, for_effect) = match code.claim(call).kind {
            ClaimKind::Call {
                name,
                suggestive,
                for_effect,
            } => (Named::Function, name, suggestive, for_effect),
            ClaimKind::Request { name, for_effect } => (Named::Fixture, name, false, for_effect),
            _ => return,
        };
        let is_running = |scope: usize| {
            route
                .calls
                .iter()
                .chain([&call])
                .any(|&(caller, _)| code.written(caller) == scope)
        };
        let methods = self
            .lineage
            .iter()
            .flat_map(|&class| [named, Named::Test].map(|named| code.member(class, named, name)));
        // A test is a function too, and another may call it with a case of its own.
        let as_test = || {
            code.find(Named::Test, name, call.0)
                .filter(|&test| for_effect && code.scopes[test].title().starts_with("test_"))
        };
        let found = code.find(named, name, call.0);
        // A function that is written inside another hides the method of that name.
        let local = found.filter(|&helper| {
            let mut outer = code.outward(helper).skip(1);
            outer.next().is_some_and(|outer| {
                !matches!(
                    code.scopes[outer].block.kind,
                    BlockKind::File | BlockKind::Group
                )
            })
        });
        let behind_value = for_effect.then(|| code.behind_value(call)).flatten();
        let helper = (local.into_iter())
            .chain(methods.flatten())
            .chain(found.or_else(as_test))
            .chain(behind_value)
            .find(|&helper| !is_running(helper));
        let can_follow = route.calls.len() < MAX_CALL_DEPTH && self.work_left > 0;
        let Some(helper) = helper.filter(|_| can_follow) else {
            if suggestive || for_effect && route.calls.is_empty() && !route.incidental {
                self.add(call, route, usize::from(suggestive));
            }
            return;
        };
        // The tests that a helper declares are compared as tests: where they are written, with the
        // call standing for all of them, or else as their copies.
        if code.declaring_helper(call).is_some() {
            let is_copied = code
                .running_children(helper)
                .take(MAX_NESTING)
                .any(|child| code.scopes[child].is_template);
            return self.add(call, route, usize::from(!is_copied));
        }
        let mut inner = self.through(route, call);
        let is_that_result = route.calls_result && local == Some(helper);
        inner.incidental |= !(suggestive || for_effect || is_that_result);
        inner.calls_result = behind_value == Some(helper);
        let from = self.checks.len();
        self.enter(helper, &inner);
        // A helper that is named like an assertion may do its work with `unwrap()` alone.
        let found = &mut self.checks[from..];
        if suggestive
            && !found
                .iter()
                .any(|check| check.weight > 0 && check.is_live())
        {
            let implied = found.iter_mut().find(|check| {
                check.is_live() && code.claim(check.claim).kind == ClaimKind::Implied
            });
            if let Some(check) = implied {
                check.weight = 1;
            }
        }
    }

    /// A route that goes on through one more claim.
    fn through(&self, route: &Route, link: ClaimId) -> Route {
        let claim = self.code.claim(link);
        let mut words = [&route.words[..], &claim.words].concat();
        if !route.words.is_empty() {
            words.sort_unstable();
            words.dedup();
        }
        // A call without arguments adds nothing to what the assertions behind it say.
        let is_bare = match claim.kind {
            ClaimKind::Call { name, .. } => claim.words.iter().all(|&word| word == name),
            ClaimKind::Request { .. } => true,
            _ => false,
        };
        // `a == a` is how a suite tests an equality of its own, so an inherited one counts.
        let inert = claim
            .inert
            .filter(|&inert| inert != Inert::Tautology || claim.subject.echo.is_none());
        Route {
            calls: route.calls.iter().copied().chain([link]).collect(),
            key: if is_bare {
                route.key
            } else {
                route.key.rotate_left(11) ^ claim.key
            },
            words,
            inert: match route.inert {
                None | Some(Inert::Bypassed) => inert.or(route.inert),
                certain => certain,
            },
            looped: route.looped || claim.looped,
            incidental: route.incidental,
            calls_result: false,
        }
    }

    fn add(&mut self, claim: ClaimId, route: &Route, weight: usize) {
        let Route {
            words,
            inert,
            looped,
            incidental,
            ..
        } = self.through(route, claim);
        let key = route.key.rotate_left(11) ^ self.code.claim(claim).key;
        let calls = route.calls.clone();
        self.checks.push(Check {
            claim,
            calls,
            key,
            words,
            inert,
            looped,
            weight,
            incidental,
        });
    }

    fn words(&self) -> Vec<Word> {
        let (scopes, root) = (&self.code.scopes, &self.code.scopes[self.root]);
        let mut words = root.block.words.clone();
        for &(helper, _) in self.entered.iter().filter(|(_, in_hook)| !in_hook) {
            words.extend(&scopes[helper].block.words);
        }
        let is_elsewhere = |check: &&Check| {
            !check.calls.is_empty()
                || root.copy_of.is_some()
                || matches!(self.code.claim(check.claim).kind, ClaimKind::Row { .. })
        };
        words.extend(
            self.checks
                .iter()
                .filter(is_elsewhere)
                .flat_map(|check| &check.words),
        );
        if root.block.kind == BlockKind::Test && self.code.outward(self.root).count() < MAX_NESTING
        {
            words.extend(root.children.iter().flat_map(|&child| &scopes[child].words));
        }
        words.sort_unstable();
        words.dedup();
        words
    }

    /// A scope's own mock holds from where it is made. Any other is taken to hold throughout.
    fn mocks(&self) -> Vec<(FunctionName, usize)> {
        let mocks_of = |scope: usize| self.code.scopes[scope].block.mocks.iter().copied();
        let others = (self.code.outward(self.root).skip(1))
            .chain(self.entered.iter().map(|&(scope, _)| scope));
        let throughout = others.flat_map(mocks_of).map(|(function, _)| (function, 0));
        mocks_of(self.root).chain(throughout).take(256).collect()
    }
}
