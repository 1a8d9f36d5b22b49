//! The unit's source under the base's suite.

mod exemptions;
mod restore;
mod rewire;
mod text;
mod withheld;

use hostcheck_project::inline::{self, InlineTests};
use hostcheck_project::{FileRole, KnownRoles, Purpose, Roles};
use hostcheck_protocol::{ExpectationCheck, InheritedTests};
use hostcheck_runners::TestKind;
use hostcheck_syntax::suite::TestName;

pub(crate) use exemptions::{FilePatterns, TestPatterns, unused_exemption};
pub(crate) use restore::{Changed, Restoration, changed_files, submodule_role};
pub(crate) use rewire::changed_text;
pub(crate) use text::compare_text;
pub(crate) use withheld::{WITHHELD_AT_BASE, WithheldSuite};

use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::runs::TreeRun;

/// The name of the check, and of the kind of expectation that holds its terms.
pub(crate) const INHERITED_TESTS: &str = "inherited-tests";

/// What the contract exempts from the inherited suite, and requires of it.
pub(crate) struct Terms<'a> {
    pub(crate) exempt_files: FilePatterns<'a>,
    pub(crate) exempt_tests: TestPatterns<'a>,
    /// The tests that must now pass, and those that must keep passing.
    pub(crate) must_pass: TestPatterns<'a>,
    /// The second kind alone.
    pub(crate) must_keep_passing: TestPatterns<'a>,
}

impl<'a> Terms<'a> {
    pub(crate) fn of(context: &'a Context<'_>) -> Result<Self, CheckError> {
        let expectations = context.expectations(INHERITED_TESTS);
        let all: Vec<&InheritedTests> = expectations
            .filter_map(|expectation| match &expectation.check {
                Some(ExpectationCheck::InheritedTests(terms)) => Some(terms),
                _ => None,
            })
            .collect();
        let moves = context.moves()?;
        let kept = || all.iter().flat_map(|terms| &terms.must_keep_passing);
        Ok(Self {
            exempt_files: FilePatterns::new(all.iter().flat_map(|terms| &terms.exempt), moves),
            exempt_tests: TestPatterns::new(
                all.iter().flat_map(|terms| &terms.exempt_tests),
                moves,
            ),
            must_pass: TestPatterns::new(
                all.iter().flat_map(|terms| &terms.must_pass).chain(kept()),
                moves,
            ),
            must_keep_passing: TestPatterns::new(kept(), moves),
        })
    }
}

/// What the manifest says of files' roles, and what a run of the base has shown.
pub(crate) fn known_roles(
    context: &Context<'_>,
    base: Option<&TreeRun>,
) -> Result<KnownRoles, CheckError> {
    let tests = base.into_iter().flat_map(TreeRun::tests);
    // A script that ran may be a helper, and a file with a doctest is as a rule source.
    let declared = tests.filter(|test| test.kind == TestKind::Declared && !test.id.file.is_empty());
    let mut files: Vec<&String> = declared.map(|test| &test.id.file).collect();
    files.dedup();
    Ok(KnownRoles {
        settled: context.settled_roles()?,
        ran_as_tests: files.into_iter().cloned().collect(),
    })
}

/// The roles of files under the base's projects.
pub(crate) fn roles<'a>(
    context: &'a Context<'_>,
    known: &'a KnownRoles,
) -> Result<Roles<'a>, CheckError> {
    let origin = context.origin()?;
    Ok(Roles::new(
        &origin.projects,
        origin.tree.files()?,
        context.revision.files()?,
        known,
    )?)
}

/// The base's whole suite, inline tests and doctests included, over the unit's source.
pub(crate) struct Inherited<'a> {
    pub(crate) tree: Snapshot,
    /// Every changed file.
    pub(crate) changed: Vec<Changed<'a>>,
    /// The paths at which the tree differs from the revision.
    pub(crate) restored: Vec<String>,
    pub(crate) inline: InlineTests,
}

impl<'a> Inherited<'a> {
    /// `base` is the tree that `roles` were decided on. `may_exempt` says which of the files that
    /// the contract exempts are really left as they are.
    pub(crate) fn new(
        context: &'a Context<'_>,
        base: &Snapshot,
        roles: &Roles<'_>,
        terms: &Terms<'_>,
        may_exempt: impl Fn(&Changed<'_>) -> bool,
    ) -> Result<Self, CheckError> {
        let changed = changed_files(context, roles, Purpose::Tests)?;
        let is_exempt = |path: &str| terms.exempt_files.covers(path);
        let to_restore = changed
            .iter()
            .filter(|file| !(is_exempt(&file.path) && may_exempt(file)));
        let mut restoration = Restoration::new(context, roles, Purpose::Tests, to_restore)?;

        let sources = changed
            .iter()
            .filter(|file| file.decision.role == FileRole::Source && !is_exempt(&file.path));
        let sources: Vec<&str> = sources.map(|file| file.path.as_str()).collect();
        let is_test_exempt = |test: &TestName| !terms.exempt_tests.naming(&[test], 0).is_empty();
        let (base, unit) = (base.files()?, context.revision.files()?);
        let inline = inline::restore(
            &sources,
            base,
            unit,
            &is_test_exempt,
            hostcheck_shrink::pair_tests,
        )?;
        for (path, bytes) in inline.files.iter().filter(|(path, _)| !is_exempt(path)) {
            restoration.write(path, bytes.as_deref());
        }
        Ok(Self {
            tree: context.revision.with(&restoration.overlay)?,
            changed,
            restored: restoration.paths,
            inline,
        })
    }
}
