//! Comparing the changed files' tests as text.

use hostcheck_project::inline::suite_files;
use hostcheck_project::{FileRole, Roles, WrittenTests};
use hostcheck_shrink::{SuiteComparison, compare_suites};
use hostcheck_syntax::suite::{CodeKind, SuiteFile, can_hold_tests};

use super::restore::Changed;
use crate::check_error::CheckError;
use crate::context::Context;

/// What became of the tests and assertions of `changed`. `ran_tests` says whether a runner reported
/// declared tests from a file, which makes them tests wherever they stand.
pub(crate) fn compare_text(
    context: &Context<'_>,
    roles: &Roles<'_>,
    changed: &[Changed<'_>],
    ran_tests: impl Fn(&str) -> bool,
) -> Result<SuiteComparison, CheckError> {
    let trees = [context.origin()?.tree.files()?, context.revision.files()?];
    let (mut test_code, mut source) = (Vec::new(), Vec::new());
    for Changed { path, decision, .. } in changed {
        match (decision.written_tests, decision.role) {
            (WrittenTests::Ignored, _) => {}
            (WrittenTests::CountIfRun, _) if ran_tests(path) => test_code.push(path.as_str()),
            (_, FileRole::Source) => source.push(path.as_str()),
            _ => test_code.push(path.as_str()),
        }
    }
    let helpers = roles.helper_files(&test_code)?;
    let helpers = helpers.iter().map(String::as_str);
    test_code.extend(helpers.filter(|path| changed.iter().all(|it| it.path != *path)));
    let mut sides = suite_files(&source, trees[0], trees[1])?;
    for (files, tree) in sides.iter_mut().zip(trees) {
        for path in test_code.iter().filter(|path| can_hold_tests(path)) {
            files.extend(
                tree.read(path)?
                    .map(|bytes| SuiteFile::new(*path, bytes, CodeKind::Test)),
            );
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
    }
    Ok(compare_suites(&sides[0], &sides[1]))
}
