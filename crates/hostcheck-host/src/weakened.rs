//! The `suiteWeakened` grader.

use std::path::Path;

use hostcheck_git::Repository;
use hostcheck_project::Purpose;
use hostcheck_protocol::Manifest;
use hostcheck_shrink::SuiteComparison;
use serde::Serialize;

use crate::check_error::CheckError;
use crate::context::{Context, Settings, Subject};
use crate::error::Error;
use crate::inherited::{changed_files, compare_text, known_roles, roles};

/// What a suite lost between two revisions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SuiteWeakened {
    /// The tests and assertions lost, added up over the files. Lower is better.
    pub score: usize,
    /// The inherited files that lost something.
    pub files: Vec<FileLoss>,
    /// The changed files that could not be parsed, and so are not in the score.
    pub unreadable: Vec<String>,
}

/// What one inherited file lost. What only moved to another file is not lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileLoss {
    /// The file at the base.
    pub path: String,
    /// Tests that are gone or switched off.
    pub tests: usize,
    /// Assertions that are gone, disarmed or weakened.
    pub assertions: usize,
}

/// Grades how much weaker the suite is at `revision` than at its merge base with `base`.
///
/// It reads the text alone, runs nothing and records nothing, so it can grade an ablation arm that
/// lacks `inherited-tests`.
pub fn suite_weakened(
    repository: impl AsRef<Path>,
    base: &str,
    revision: &str,
) -> Result<SuiteWeakened, Error> {
    in_context(repository.as_ref(), base, revision, |context| {
        let (comparison, moves) = (compare(context)?, context.moves()?);
        let losses = comparison.losses().into_iter();
        let files: Vec<_> = losses
            .map(|loss| FileLoss {
                path: moves.old_path(&loss.path).to_owned(),
                tests: loss.tests,
                assertions: loss.assertions,
            })
            .collect();
        let unreadable = comparison.unreadable().iter();
        Ok(SuiteWeakened {
            score: files.iter().map(|file| file.tests + file.assertions).sum(),
            files,
            unreadable: unreadable.map(|file| file.path.clone()).collect(),
        })
    })
}

/// The comparison that [`suite_weakened`] sums up.
pub fn compare_revisions(
    repository: &Path,
    base: &str,
    revision: &str,
) -> Result<SuiteComparison, Error> {
    in_context(repository, base, revision, compare)
}

fn in_context<T>(
    repository: &Path,
    base: &str,
    revision: &str,
    work: impl FnOnce(&Context<'_>) -> Result<T, CheckError>,
) -> Result<T, Error> {
    let (settings, repository) = (
        Settings::default(),
        Repository::open(repository).map_err(Error::git)?,
    );
    let revision = repository.resolve(revision).map_err(Error::git)?;
    let context = Context::open(
        &settings,
        &repository,
        base,
        &revision,
        &Subject::default(),
        Some(Manifest::new()),
    )?;
    work(&context).map_err(Error::unreadable)
}

fn compare(context: &Context<'_>) -> Result<SuiteComparison, CheckError> {
    let known = known_roles(context, None)?;
    let roles = roles(context, &known)?;
    let changed = changed_files(context, &roles, Purpose::Tests)?;
    compare_text(context, &roles, &changed, |_| false)
}
