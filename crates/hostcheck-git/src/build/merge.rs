//! A three-way merge of trees, with git's detection of renames. No merge driver runs.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use gix::attrs::search::MetadataCollection;
use gix::diff::blob as diff;
use gix::merge::{blob, plumbing as merge};
use gix::objs::{Data, Header, Kind, WriteTo};
use gix::worktree::Stack;
use gix::worktree::stack::{State, state};

use crate::directory::Directory;
use crate::error::{GitError, Result};
use crate::export::attributes::FILE_NAME;
use crate::extent::Extents;
use crate::tree::Added;
use crate::{ObjectId, RepoPath, Repository, Tree};

impl Tree {
    /// What merging this tree into `base` would give, where both come from `ancestor`. Only the
    /// base's attributes count, so this tree cannot ask for its own conflicts to be overlooked.
    pub fn merged_into(&self, base: &Tree, ancestor: &Tree) -> Result<Tree> {
        for tree in [self, ancestor] {
            Extents::of(tree, tree.root)?;
        }
        let objects = Objects {
            repo: &self.repo,
            added: RefCell::new(Added::clone(&self.added)),
        };
        let (mut differ, mut merger) = platforms(base)?;
        let options = merge::tree::Options {
            rewrites: Some(Default::default()),
            ..Default::default()
        };
        let mut merged = merge::tree(
            &ancestor.root.0,
            &base.root.0,
            &self.root.0,
            Default::default(),
            &objects,
            |bytes| objects.add_blob(bytes).map_err(gix::Error::from_error),
            &mut Default::default(),
            &mut differ,
            &mut merger,
            merge::tree::Context { submodule: None },
            options,
        )
        .map_err(|error| GitError::unreadable("the trees to merge", &error))?;

        let conflicts = merged.conflicts.iter();
        let mut paths: Vec<_> = conflicts
            .filter(|it| it.is_unresolved(merge::tree::TreatAsUnresolved::git()))
            .flat_map(|it| [it.ours.location(), it.theirs.location()])
            .map(|path| RepoPath::from(&**path))
            .collect();
        paths.sort();
        paths.dedup();
        if !paths.is_empty() {
            return Err(GitError::Conflict { paths });
        }
        let root = merged.tree.write(|tree| objects.add_directory(tree))?;
        Ok(Tree {
            root: ObjectId(root),
            added: Arc::new(objects.added.take()),
            ..self.clone()
        })
    }
}

/// What gix needs to compare and to merge files, made from no configuration.
fn platforms(base: &Tree) -> Result<(diff::Platform, blob::Platform)> {
    let mut files = base.files()?;
    files.retain(|file| file.path.file_name() == FILE_NAME && file.entry.kind.is_file());
    let files = files.iter();
    let files = files.map(|file| (file.path.as_bytes().into(), file.entry.id.0));
    let mut names = MetadataCollection::default();
    let macros = gix::attrs::Search::new_globals([] as [&Path; 0], &mut Vec::new(), &mut names)
        .map_err(|error| GitError::unreadable("the built-in attributes", &error))?;
    let attributes =
        state::Attributes::new(macros, None, state::attributes::Source::IdMapping, names);
    let stack = Stack::new(
        base.repo.common_dir(),
        State::AttributesStack(attributes),
        gix::glob::pattern::Case::Sensitive,
        Vec::new(),
        files.collect(),
    );
    let hash = base.root.0.kind();
    let filter =
        || gix::filter::plumbing::Pipeline::new(Default::default(), hash, Default::default());
    let differ = diff::Platform::new(
        Default::default(),
        diff::Pipeline::new(Default::default(), filter(), Vec::new(), Default::default()),
        diff::pipeline::Mode::ToGit,
        stack.clone(),
    );
    let merger = blob::Platform::new(
        blob::Pipeline::new(Default::default(), filter(), Default::default()),
        blob::pipeline::Mode::ToGit,
        stack,
        Vec::new(),
        Default::default(),
    );
    Ok((differ, merger))
}

/// The repository's objects, checked as they are read, and those that exist only in memory.
struct Objects<'a> {
    repo: &'a Repository,
    added: RefCell<Added>,
}

impl Objects<'_> {
    fn add_blob(&self, bytes: &[u8]) -> Result<gix::ObjectId> {
        let id = self.repo.objects().id_of(Kind::Blob, bytes)?;
        self.added.borrow_mut().blobs.insert(id, bytes.into());
        Ok(id.0)
    }

    fn add_directory(&self, tree: &gix::objs::Tree) -> Result<gix::ObjectId> {
        let mut bytes = Vec::new();
        let written = tree.write_to(&mut bytes);
        written.map_err(|error| GitError::unreadable("a merged folder", &error))?;
        let id = self.repo.objects().id_of(Kind::Tree, &bytes)?;
        let directory = Arc::new(Directory::parse(id, &bytes)?);
        self.added.borrow_mut().directories.insert(id, directory);
        Ok(id.0)
    }

    fn in_memory(&self, id: ObjectId) -> Option<(Kind, Vec<u8>)> {
        let added = self.added.borrow();
        let blob = added.blobs.get(&id).map(|it| (Kind::Blob, it.to_vec()));
        blob.or_else(|| Some((Kind::Tree, added.directories.get(&id)?.encode())))
            .or_else(|| id.0.is_empty_tree().then(|| (Kind::Tree, Vec::new())))
    }

    fn read(&self, id: ObjectId) -> Result<(Kind, Vec<u8>)> {
        if let Some(object) = self.in_memory(id) {
            return Ok(object);
        }
        let objects = self.repo.objects();
        let kind = objects.header(id)?.kind;
        objects.read(id, kind, |bytes| Ok((kind, bytes.to_vec())))
    }
}

impl gix::objs::Find for Objects<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<Data<'a>>> {
        let (kind, bytes) = self
            .read(ObjectId(id.into()))
            .map_err(gix::Error::from_error)?;
        *buffer = bytes;
        Ok(Some(Data {
            kind,
            object_hash: id.kind(),
            data: buffer,
        }))
    }
}

impl gix::objs::FindHeader for Objects<'_> {
    fn try_header(&self, id: &gix::oid) -> gix::Result<Option<Header>> {
        let id = ObjectId(id.into());
        let header = match self.in_memory(id) {
            Some((kind, bytes)) => Ok(Header {
                kind,
                size: bytes.len() as u64,
            }),
            None => self.repo.objects().header(id),
        };
        header.map(Some).map_err(gix::Error::from_error)
    }
}
