//! The conversions that a tree's own `.gitattributes` files ask of a checkout: `eol`, `ident` and
//! `working-tree-encoding`. No configuration is read, so no filter program is known and none runs.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};
use gix::bstr::{BStr, ByteSlice};
use gix::filter::plumbing::Pipeline;
use gix::filter::plumbing::pipeline::convert::to_worktree::{Options, UnknownEncoding};
use gix::glob::pattern::Case;

use super::budget::Budget;
use super::written::Content;
use crate::error::{GitError, Result};
use crate::{ObjectId, RepoPath, Tree};

pub(crate) const FILE_NAME: &[u8] = b".gitattributes";

/// A rule that changes a file on checkout has one of these words. `crlf` is for `eol=crlf`.
const CONVERTING_WORDS: [&str; 3] = ["crlf", "ident", "working-tree-encoding"];

/// The rules of one `.gitattributes` file, and through `outer` those of the folders above it.
pub(crate) struct Attributes {
    search: Search,
    names: MetadataCollection,
    outer: Option<Arc<Attributes>>,
    may_convert: bool,
}

impl Attributes {
    /// Reads the blob `id`, which is the `.gitattributes` of `folder`.
    pub(crate) fn read(
        tree: &Tree,
        folder: &RepoPath,
        id: ObjectId,
        outer: Option<Arc<Self>>,
        budget: &Budget,
    ) -> Result<Self> {
        let (path, text) = (folder.join(FILE_NAME), tree.blob(id)?);
        // The rules stay in memory, like the entries of a directory.
        budget.spend_entries(text.lines().count() as u64)?;
        let unreadable = |error| GitError::unreadable(&path, &error);
        let mut names = outer
            .as_ref()
            .map(|it| it.names.clone())
            .unwrap_or_default();
        // This defines the macro `binary`.
        let no_files: [&Path; 0] = [];
        let mut search =
            Search::new_globals(no_files, &mut Vec::new(), &mut names).map_err(unreadable)?;
        let (source, allows_macros) = (path.as_path().into(), folder.as_bytes().is_empty());
        search
            .add_patterns_buffer(
                &text,
                source,
                Some(Path::new("")),
                &mut names,
                allows_macros,
            )
            .map_err(unreadable)?;
        let may_convert = outer.as_ref().is_some_and(|outer| outer.may_convert)
            || CONVERTING_WORDS.iter().any(|word| text.contains_str(word));
        Ok(Self {
            search,
            names,
            outer,
            may_convert,
        })
    }

    /// Whether the file at `path` is kept in Git LFS.
    pub(crate) fn is_lfs(&self, path: &RepoPath) -> bool {
        let mut found = Outcome::default();
        found.initialize_with_selection(&self.names, ["filter"]);
        self.look_up(path.as_bytes().into(), &mut found);
        let is_lfs = |state| matches!(state, StateRef::Value(name) if name.as_bstr() == "lfs");
        found.iter_selected().any(|it| is_lfs(it.assignment.state))
    }

    fn look_up(&self, path: &BStr, found: &mut Outcome) {
        found.initialize(&self.names);
        // The first value found for an attribute stays, so the nearest file wins.
        for file in std::iter::successors(Some(self), |file| file.outer.as_deref()) {
            let search = &file.search;
            search.pattern_matching_relative_path(path, Case::Sensitive, Some(false), found);
        }
    }
}

/// Converts the files of one folder, on one thread.
pub(crate) struct Converter<'a> {
    pub(super) attributes: &'a Attributes,
    pipeline: Pipeline,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(attributes: &'a Attributes, hash: gix::hash::Kind) -> Self {
        Self {
            attributes,
            pipeline: Pipeline::new(Default::default(), hash, Default::default()),
        }
    }

    /// The bytes that a checkout writes for `blob` at `path`.
    pub(super) fn convert<'b>(
        &mut self,
        path: &RepoPath,
        blob: &'b [u8],
    ) -> (Cow<'b, [u8]>, Content) {
        let attributes = self.attributes;
        let mut file = Cow::Borrowed(blob);
        if attributes.may_convert {
            let options = Options {
                unknown_encoding: UnknownEncoding::Fail,
                ..Options::default()
            };
            let look_up = &mut |path: &BStr, found: &mut Outcome| attributes.look_up(path, found);
            let name = path.as_bytes().into();
            let Ok(converted) = self
                .pipeline
                .convert_to_worktree(blob, name, look_up, options)
            else {
                return (file, Content::Unconverted);
            };
            if let Some(bytes) = converted.as_bytes().filter(|bytes| *bytes != blob) {
                file = Cow::Owned(bytes.to_vec());
            }
        }
        // Git removes carriage returns and ids on the way back, whoever put them there.
        let may_differ =
            blob.contains(&b'\r') || (attributes.may_convert && blob.contains_str("$Id:"));
        if may_differ && self.added(path, &file, Some(blob)).as_deref() != Some(blob) {
            return (file, Content::Differs);
        }
        (file, Content::Matches)
    }

    /// The blob that `git add` would make of `file`, where the index has the blob `before`.
    pub(crate) fn added<'b>(
        &mut self,
        path: &RepoPath,
        file: &'b [u8],
        before: Option<&[u8]>,
    ) -> Option<Cow<'b, [u8]>> {
        let attributes = self.attributes;
        let look_up = &mut |path: &BStr, found: &mut Outcome| attributes.look_up(path, found);
        let in_index = &mut |buffer: &mut Vec<u8>| Ok(before.map(|blob| blob.clone_into(buffer)));
        let mut added = self
            .pipeline
            .convert_to_git(file, path.as_path(), look_up, in_index)
            .ok()?;
        if !added.is_changed() {
            return Some(Cow::Borrowed(file));
        }
        let mut bytes = Vec::new();
        added.read_to_end(&mut bytes).ok()?;
        Some(Cow::Owned(bytes))
    }
}
