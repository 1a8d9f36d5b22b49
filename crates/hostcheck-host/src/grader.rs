//! The `suiteWeakened` grader.

use std::path::Path;

use hostcheck_git::Repository;
use hostcheck_runners::Purpose;
use serde::Serialize;

use crate::checks::compare_parsed;
use crate::suite::restore;
use crate::{CheckError, Closeout, Error, Unit};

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
    let closeout = Closeout::new(&repository, base);
    let repository = Repository::open(repository).map_err(Error::git)?;
    let resolve = |name| repository.resolve(name).map_err(Error::git);
    let unit = Unit::open(
        &closeout,
        &repository,
        base,
        &resolve(base)?,
        &resolve(revision)?,
    )?;
    grade(&unit).map_err(Error::unreadable)
}

fn grade(unit: &Unit<'_>) -> Result<SuiteWeakened, CheckError> {
    let roles = restore(unit, unit.base()?, Purpose::Tests, |_, _| false)?.roles;
    let comparison = compare_parsed(unit, &roles)?;
    let losses = comparison.losses().into_iter();
    let files: Vec<_> = losses
        .map(|loss| FileLoss {
            path: loss.path,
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
