//! Reading a patch: its commits, and which file each of their parts is about.

use diffy::Hunk;
use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use gix::bstr::ByteSlice;

use crate::error::{GitError, Result};
use crate::{RepoPath, Tree};

const GIT_HEADER: &[u8] = b"diff --git ";
const HUNK_HEADER: &[u8] = b"@@ -";
/// How the first line of each commit ends in the output of `git format-patch`.
const MAIL_DATE: &[u8] = b" Mon Sep 17 00:00:00 2001";

/// One file's part of a patch.
pub(super) struct Step<'a> {
    pub(super) patch: FilePatch<'a, [u8]>,
    /// `None` where it adds the file.
    pub(super) from: Option<RepoPath>,
    /// `None` where it deletes the file.
    pub(super) to: Option<RepoPath>,
}

/// The patch as git wrote it, one piece for each commit.
///
/// Editors and shells change a patch's encoding and line ends, and programs trim its last newline.
pub(super) fn commits(patch: &[u8]) -> Vec<Vec<u8>> {
    let wide = hostcheck_tree::text::decode_wide(patch);
    let patch = wide.as_ref().map_or(patch, |wide| wide.text.as_bytes());
    let patch = patch.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(patch);
    // A patch to a file with Windows line ends has them in its hunks, and never in its headers.
    let has_gained_returns = patch.lines_with_terminator().any(|line| {
        [GIT_HEADER, HUNK_HEADER]
            .iter()
            .any(|it| line.starts_with(it))
            && line.ends_with(b"\r\n")
    });
    let mut commits: Vec<Vec<u8>> = Vec::new();
    for line in patch.lines_with_terminator() {
        let mut line = line.strip_suffix(b"\n").unwrap_or(line);
        if has_gained_returns {
            line = line.strip_suffix(b"\r").unwrap_or(line);
        }
        match commits.last_mut() {
            Some(text) if !opens_a_mail(line) => {
                text.extend([line, b"\n"].concat());
            }
            _ => commits.push([line, b"\n"].concat()),
        }
    }
    // A mail's message may quote a diff, and a cover letter has none.
    for text in commits
        .iter_mut()
        .filter(|text| text.lines().next().is_some_and(opens_a_mail))
    {
        let start = text.find([b"\n", GIT_HEADER].concat());
        text.drain(..start.unwrap_or(text.len()));
    }
    commits.retain(|text| !text.trim().is_empty());
    commits
}

fn opens_a_mail(line: &[u8]) -> bool {
    line.starts_with(b"From ") && line.ends_with(MAIL_DATE)
}

/// The parts of one commit, with their paths in `tree`.
pub(super) fn steps<'a>(text: &'a [u8], tree: &Tree) -> Result<Vec<Step<'a>>> {
    let files = parse(text)?;
    let prefixes = usize::from(has_prefixes(text, &files));
    let exists = |path: &RepoPath| matches!(tree.entry(path), Ok(Some(_)));
    let step = |patch: FilePatch<'a, [u8]>| {
        let path = |path: &[u8]| Some(RepoPath::normalized(path));
        let (from, to) = match (patch.operation(), patch.operation().strip_prefix(prefixes)) {
            (FileOperation::Rename { from, to } | FileOperation::Copy { from, to }, _) => {
                (path(from), path(to))
            }
            (
                FileOperation::Modify {
                    modified: written, ..
                },
                FileOperation::Modify { original, modified },
            ) => {
                // In `diff -u x.orig x` and `diff -u x x.new`, one of the two is the file.
                let file = [path(&modified), path(&original)]
                    .into_iter()
                    .flatten()
                    .find(exists);
                let is_new =
                    file.is_none() && only_hunk(&patch).is_some_and(|it| it.old_range().end() == 0);
                let is_gone = only_hunk(&patch).is_some_and(|it| it.new_range().end() == 0)
                    && is_dated_absent(text, written);
                let file = file.or(path(&modified));
                (file.clone().filter(|_| !is_new), file.filter(|_| !is_gone))
            }
            (_, FileOperation::Delete(old)) => (path(&old), None),
            (_, FileOperation::Create(new)) => (None, path(&new)),
            _ => (None, None),
        };
        Step { patch, from, to }
    };
    Ok(files.into_iter().map(step).collect())
}

fn parse(text: &[u8]) -> Result<Vec<FilePatch<'_, [u8]>>> {
    let malformed = |cause: String| GitError::Patch { path: None, cause };
    let is_gits = text.lines().any(|line| line.starts_with(GIT_HEADER));
    // The parser passes over what it takes for prose, and part of a patch must not pass for all of it.
    let only_mentions_a_file = |line: &&[u8]| {
        line.starts_with(b"Only in ") && line.contains_str(": ")
            || line.starts_with(b"Binary files ") && line.ends_with(b" differ")
    };
    if let Some(line) = text.lines().find(only_mentions_a_file).filter(|_| !is_gits) {
        return Err(malformed(format!(
            "it lacks the content for \"{}\"; make it with `git diff --binary` or `diff -ruN`",
            line.as_bstr()
        )));
    }
    let options = if is_gits {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    let files = PatchSet::parse_bytes(text, options).collect::<Result<Vec<_>, _>>();
    let files = files.map_err(|error| malformed(error.to_string()))?;
    let texts = files.iter().filter_map(|file| file.patch().as_text());
    let read: usize = texts.map(|text| text.hunks().len()).sum();
    let written = text
        .lines()
        .filter(|it| it.starts_with(HUNK_HEADER))
        .count();
    if read < written {
        return Err(malformed(format!(
            "only {read} of its {written} hunks belong to a file; a header is missing, or has the wrong number of lines"
        )));
    }
    Ok(files)
}

/// Whether the paths begin with `a/` and `b/` or the like. Two spellings of one file tell: they are
/// the same, or they differ in just that first folder.
fn has_prefixes(text: &[u8], files: &[FilePatch<'_, [u8]>]) -> bool {
    let mut headers = text
        .lines()
        .filter_map(|line| line.strip_prefix(GIT_HEADER))
        .peekable();
    if headers.peek().is_some() {
        let halves = |paths: &[u8]| (paths.len() / 2, paths.len().div_ceil(2));
        return !headers.any(|paths| paths[..halves(paths).0] == paths[halves(paths).1..]);
    }
    let mut pairs = files.iter().filter_map(|file| match file.operation() {
        FileOperation::Modify { original, modified } => Some((original, modified)),
        _ => None,
    });
    match pairs.next() {
        Some((old, new)) => {
            let parts = old.split_once_str("/").zip(new.split_once_str("/"));
            parts.is_some_and(|(old, new)| old.0 != new.0 && old.1 == new.1)
        }
        None => files.iter().all(|file| match file.operation() {
            FileOperation::Create(path) => path.starts_with(b"b/"),
            FileOperation::Delete(path) => path.starts_with(b"a/"),
            _ => false,
        }),
    }
}

fn only_hunk<'a>(file: &'a FilePatch<'_, [u8]>) -> Option<&'a Hunk<'a, [u8]>> {
    match file.patch().as_text()?.hunks() {
        [only] => Some(only),
        _ => None,
    }
}

/// `diff -N` gives a file that is gone the date of the epoch, in the local time zone.
fn is_dated_absent(text: &[u8], path: &[u8]) -> bool {
    let header = |date: &str| [b"\n+++ ", path, b"\t", date.as_bytes()].concat();
    ["1970-01-01 ", "1969-12-31 "]
        .iter()
        .any(|date| text.contains_str(header(date)))
}
