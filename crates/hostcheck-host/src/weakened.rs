//! The `suiteWeakened` grader.

use std::path::Path;

use hostcheck_git::Repository;
use hostcheck_project::Purpose;
use hostcheck_protocol::Manifest;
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
    grade(&context).map_err(Error::unreadable)
}

fn grade(context: &Context<'_>) -> Result<SuiteWeakened, CheckError> {
    let (known, moves) = (known_roles(context, None)?, context.moves()?);
    let changed = changed_files(context, &roles(context, &known)?, Purpose::Tests)?;
    let comparison = compare_text(context, &changed, |_| false)?;
    let losses = comparison.losses().into_iter();
    let files: Vec<_> = losses
        .map(|loss| FileLoss {
            path: moves.old_path(&loss.path).to_owned(),
            tests: loss.tests,
            assertions: loss.assertions,
        })
        .collect();
    Ok(SuiteWeakened {
        score: files.iter().map(|file| file.tests + file.assertions).sum(),
        files,
        unreadable: comparison
            .unreadable()
            .iter()
            .map(|file| file.path.clone())
            .collect(),
    })
}
