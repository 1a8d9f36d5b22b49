//! The refused words in comments that the unit added, as against those that it only moved.

use std::collections::HashMap;
use std::hash::Hash;

use hostcheck_git::{Change, Entry, ObjectId, RepoPath, added_lines};
use hostcheck_glossary::{Glossary, Hit, Unread};
use hostcheck_project::packages::Writable;
use hostcheck_syntax::{CommentSyntax, MAX_SOURCE_BYTES, decode};
use hostcheck_tree::parallel;

use crate::check_error::CheckError;
use crate::unit::Unit;

#[derive(Default)]
pub(super) struct Comments {
    pub(super) hits: Vec<(String, Hit)>,
    /// How many files were read.
    pub(super) read: usize,
    /// How many changed files lie outside the writable prefixes.
    pub(super) outside: usize,
    /// Files in no language that can be read.
    pub(super) foreign: Vec<String>,
    /// Files in such a language that are past a limit.
    pub(super) unjudged: Vec<(String, Unread)>,
}

pub(super) fn comments(unit: &Unit<'_>, glossary: &Glossary) -> Result<Comments, CheckError> {
    let changes = unit.context.changes()?;
    let manifest = unit.manifest();
    let declared: Vec<&str> = manifest
        .projects
        .iter()
        .map(|project| project.root.as_prefix())
        .collect();
    // Both trees count, so that a unit cannot rearrange its way out of being read.
    let mut found = Writable::new(
        [&unit.context.base()?.git, &unit.context.revision.git],
        &declared,
    );
    let mut is_writable = |path: &RepoPath| match &manifest.writable_paths[..] {
        [] => found.covers(&path.to_string()),
        prefixes => Ok(prefixes
            .iter()
            .any(|prefix| path.is_under(prefix.as_prefix()))),
    };
    let mut comments = Comments::default();
    let is_vacated =
        |change: &&Change| file(change.new).is_none_or(|id| Some(id) == file(change.old));
    let mut departed = Pool::of(
        changes
            .iter()
            .filter(is_vacated)
            .filter_map(|change| file(change.old)),
    );
    let mut written = Vec::new();
    let mut moved = Vec::new();
    for change in changes {
        let Some(id) = file(change.new) else { continue };
        if departed.take(&id) {
            moved.push(id);
        } else if is_writable(&change.path)? {
            written.push(change);
        } else {
            comments.outside += 1;
        }
    }
    let added: Vec<_> = parallel::map(&written, |change| {
        hits_on_new_lines(unit, glossary, change, change.old, change.new)
    });
    for (change, hits) in written.iter().zip(added) {
        let path = change.path.to_string();
        match hits? {
            Ok(hits) => {
                comments.read += 1;
                comments
                    .hits
                    .extend(hits.into_iter().map(|hit| (path.clone(), hit)));
            }
            Err(Unread::UnknownLanguage) => comments.foreign.push(path),
            Err(reason) => comments.unjudged.push((path, reason)),
        }
    }
    if !comments.hits.is_empty() {
        let mut removed = removed_uses(unit, glossary, changes, Pool::of(moved))?;
        comments
            .hits
            .retain(|(_, hit)| !removed.take(&(hit.found.clone(), hit.context.clone())));
    }
    Ok(comments)
}

/// The uses on lines that the unit took away. One that turns up again was moved or re-indented.
fn removed_uses(
    unit: &Unit<'_>,
    glossary: &Glossary,
    changes: &[Change],
    mut moved: Pool<ObjectId>,
) -> Result<Pool<(String, String)>, CheckError> {
    let edited: Vec<_> = changes
        .iter()
        .filter(|change| file(change.old).is_some_and(|id| !moved.take(&id)))
        .collect();
    let removed: Vec<_> = parallel::map(&edited, |change| {
        hits_on_new_lines(unit, glossary, change, change.new, change.old)
    });
    let hits = removed
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .flatten();
    Ok(Pool::of(hits.map(|hit| (hit.found, hit.context))))
}

/// The hits in `after` that touch a line which `before` lacks.
fn hits_on_new_lines(
    unit: &Unit<'_>,
    glossary: &Glossary,
    change: &Change,
    before: Option<Entry>,
    after: Option<Entry>,
) -> Result<Result<Vec<Hit>, Unread>, CheckError> {
    if unit.is_cancelled() {
        return Err(CheckError::new("the closeout was cancelled"));
    }
    let path = change.path.to_string();
    let source = match content(unit, after)? {
        Ok(source) => source,
        Err(_) if CommentSyntax::of_file(&path, b"").is_none() => {
            return Ok(Err(Unread::UnknownLanguage));
        }
        Err(size) => return Ok(Err(Unread::TooLarge(size))),
    };
    let mut hits = match glossary.lint_source(&path, &source) {
        Ok(hits) if !hits.is_empty() => hits,
        // A binary file under a source file's name only matters if it may be hiding a word.
        Err(Unread::NotText)
            if glossary
                .lint_text(&String::from_utf8_lossy(&source))
                .is_empty() =>
        {
            return Ok(Err(Unread::UnknownLanguage));
        }
        other => return Ok(other),
    };
    let earlier = content(unit, before)?.unwrap_or_default();
    let [earlier, source] = [&earlier, &source].map(|bytes| decode(bytes).unwrap_or_default());
    let new_lines = added_lines(earlier.as_bytes(), source.as_bytes());
    hits.retain(|hit| {
        let next = new_lines.partition_point(|lines| lines.end as usize <= hit.line);
        new_lines
            .get(next)
            .is_some_and(|lines| lines.start as usize <= hit.end_line)
    });
    Ok(Ok(hits))
}

/// A file's bytes, or its size if that is past the limit. What is no file is empty.
fn content(unit: &Unit<'_>, entry: Option<Entry>) -> Result<Result<Vec<u8>, usize>, CheckError> {
    let Some(id) = file(entry) else {
        return Ok(Ok(Vec::new()));
    };
    let size = usize::try_from(unit.context.revision.git.blob_size(id)?)?;
    Ok(if size > MAX_SOURCE_BYTES {
        Err(size)
    } else {
        Ok(unit.context.revision.git.blob(id)?)
    })
}

fn file(entry: Option<Entry>) -> Option<ObjectId> {
    entry
        .filter(|entry| entry.kind.is_file())
        .map(|entry| entry.id)
}

/// Things that can each be claimed once.
struct Pool<T>(HashMap<T, usize>);

impl<T: Hash + Eq> Pool<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut counts = HashMap::new();
        items
            .into_iter()
            .for_each(|item| *counts.entry(item).or_default() += 1);
        Self(counts)
    }

    fn take(&mut self, item: &T) -> bool {
        self.0
            .get_mut(item)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    }
}
