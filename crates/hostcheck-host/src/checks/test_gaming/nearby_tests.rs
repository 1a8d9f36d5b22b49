//! The base's tests that a change could answer, found without listing the repository.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use hostcheck_gaming::{SourceChange, TestFile};
use hostcheck_git::EntryKind;
use hostcheck_project::{is_installed, mentions_tests};
use hostcheck_syntax::code::is_readable;
use hostcheck_tree::parallel;
use hostcheck_tree::path::{ancestors, split};

use crate::check_error::CheckError;
use crate::checks::changed_source::text;
use crate::context::Context;

/// How many files of tests are read, besides those that are named after a changed file.
const MOST_TESTS: usize = 400;

/// The files and folders that are named as tests and lie in a folder above a changed file, and the
/// manifest's test paths. The number is that of the files past a limit.
pub(super) fn nearby_tests(
    context: &Context<'_>,
    changed: &[SourceChange],
) -> Result<(Vec<TestFile>, usize), CheckError> {
    if changed.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let tree = &context.base()?.git;
    let folders = changed
        .iter()
        .flat_map(|file| ancestors(split(&file.path).0));
    let folders: BTreeSet<&str> = folders.collect();
    let mut found = Vec::new();
    for folder in &folders {
        for entry in tree.list(folder)? {
            let path = entry.path.to_string();
            match entry.entry.kind {
                _ if !mentions_tests(split(&path).1) => {}
                EntryKind::Directory => found.extend(tree.files_under(&path)?),
                _ => found.push(entry),
            }
        }
    }
    for path in context
        .manifest
        .projects
        .iter()
        .flat_map(|project| &project.test_paths)
    {
        found.extend(tree.files_under(path.as_prefix())?);
    }
    let found = found
        .into_iter()
        .map(|file| (file.path.to_string(), file.entry));
    let found: BTreeMap<_, _> = found
        .filter(|(path, _)| is_readable(path) && !is_installed(path))
        .collect();

    // `cart.js` is most likely answered in `cart.test.js`, and then in the tests closest to it.
    let words: HashSet<&str> = changed
        .iter()
        .flat_map(|file| words_of(&file.path))
        .collect();
    let is_namesake = |path: &str| words_of(path).any(|word| words.contains(word));
    let closeness = |path: &str| {
        ancestors(path)
            .find(|folder| folders.contains(folder))
            .map(str::len)
    };
    let mut ranked: Vec<_> = found.into_iter().collect();
    ranked.sort_by_cached_key(|(path, _)| Reverse((is_namesake(path), closeness(path))));
    let all = ranked.len();
    ranked.truncate(ranked.partition_point(|(path, _)| is_namesake(path)) + MOST_TESTS);

    let texts: Result<Vec<_>, CheckError> =
        parallel::map(&ranked, |(_, entry)| text(tree, Some(*entry)));
    let files = ranked.into_iter().zip(texts?);
    let files: Vec<_> = files
        .filter_map(|((path, _), text)| Some(TestFile::new(path, text.ok()?)))
        .collect();
    let unread = all - files.len();
    Ok((files, unread))
}

/// The words of a file's name, without its extensions.
fn words_of(path: &str) -> impl Iterator<Item = &str> {
    let stem = split(path).1.split('.').next().unwrap_or_default();
    stem.split(['_', '-']).filter(|word| !word.is_empty())
}
