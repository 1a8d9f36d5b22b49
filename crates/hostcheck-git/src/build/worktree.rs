//! The tree that `git add --all` would make of a worktree.
//!
//! Every file is read, because the times and flags in the index are the agent's to set.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use camino::Utf8Path;
use gix::dir::entry::{Kind as DiskKind, Status};
use gix::dir::walk::{EmissionMode, delegate::Collect};
use gix::index::entry::{Flags, Mode};
use gix::objs::Kind;
use hostcheck_tree::parallel;

use crate::error::{GitError, Result};
use crate::export::attributes::{self, Attributes, Converter};
use crate::export::budget::Budget;
use crate::export::lfs;
use crate::{Entry, EntryKind, Limit, ObjectId, Overlay, RepoPath, Repository, Tree};

/// Where a path of the worktree gets its content.
#[derive(Clone, Copy)]
enum Origin {
    Disk,
    /// A submodule, or a path that a sparse checkout leaves out.
    Known(Entry),
}

enum Edit {
    Set(Entry),
    Write(Vec<u8>, EntryKind),
}

impl Tree {
    /// This tree, which should be `HEAD`'s, with the worktree's tracked and unignored files in place
    /// of its own. No filter runs and nothing is written.
    ///
    /// A file at or below one of `left_out` is taken only if this tree has it.
    pub fn with_worktree(&self, left_out: &[RepoPath]) -> Result<Tree> {
        let root = self.repo.worktree_dir().ok_or(GitError::Unsupported {
            path: self.repo.common_dir().into(),
            cause: "it is bare, so it has no worktree to judge",
        })?;
        let gix = self.repo.gix();
        let mut paths = list(&gix, root)
            .map_err(|error| GitError::unreadable("the worktree's files", &error))?;
        paths.retain(|path, _| {
            !left_out.iter().any(|it| path.is_under(it)) || !matches!(self.entry(path), Ok(None))
        });
        let mut removals = Overlay::new();
        for file in self.files()? {
            let is_sparse = |path: &RepoPath| matches!(paths.get(path), Some(Origin::Known(_)));
            if !paths.contains_key(&file.path) && !file.path.folders().any(|it| is_sparse(&it)) {
                removals.remove(&file.path);
            }
        }
        let mut reader = Reader {
            head: self,
            root,
            has_run_bits: gix.config_snapshot().boolean("core.fileMode") != Some(false),
            attributes: HashMap::new(),
            held: AtomicU64::new(0),
        };
        // The attributes come first, since they say how to read the other files.
        let rules = paths.extract_if(.., |path, _| path.file_name() == attributes::FILE_NAME);
        let rules: Vec<_> = rules.collect();
        let tree = self.with(&removals)?.with(&reader.edits(&rules)?)?;
        reader.read_attributes(&tree, rules.iter().map(|(path, _)| path))?;
        tree.with(&reader.edits(&Vec::from_iter(paths))?)
    }
}

fn list(gix: &gix::Repository, root: &Utf8Path) -> gix::Result<BTreeMap<RepoPath, Origin>> {
    let index = gix.index_or_empty()?;
    let mut paths = BTreeMap::new();
    for entry in index.entries() {
        let path = RepoPath::normalized(entry.path(&index));
        let folder = root.as_std_path().join(path.as_path());
        let id = ObjectId(entry.id);
        let known = if entry.mode == Mode::COMMIT && folder.is_dir() {
            let checked_out = Repository::open_git_dir(&folder.join(".git"))
                .and_then(|submodule| submodule.resolve("HEAD"));
            let id = checked_out.map_or(id, |head| head.commit());
            Some((EntryKind::Submodule, id))
        } else if entry.flags.contains(Flags::SKIP_WORKTREE) {
            (entry.mode.to_tree_entry_mode()).map(|mode| (EntryKind::of(mode), id))
        } else {
            None
        };
        paths.extend(known.map(|(kind, id)| (path, Origin::Known(Entry { kind, id }))));
    }
    let options = gix.dirwalk_options()?.emit_tracked(true);
    let options = options.emit_untracked(EmissionMode::Matching);
    let (mut found, never) = (Collect::default(), AtomicBool::new(false));
    gix.dirwalk(&index, None::<&str>, &never, options, &mut found)?;
    for (entry, _) in found.unorded_entries {
        if matches!(entry.status, Status::Tracked | Status::Untracked)
            && matches!(entry.disk_kind, Some(DiskKind::File | DiskKind::Symlink))
        {
            paths.insert(RepoPath::from(&**entry.rela_path), Origin::Disk);
        }
    }
    Ok(paths)
}

struct Reader<'a> {
    head: &'a Tree,
    root: &'a Utf8Path,
    has_run_bits: bool,
    /// The rules of each folder that has a `.gitattributes`.
    attributes: HashMap<RepoPath, Arc<Attributes>>,
    /// The bytes of the files that differ, which stay in memory.
    held: AtomicU64,
}

impl Reader<'_> {
    fn read_attributes<'p>(
        &mut self,
        tree: &Tree,
        files: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<()> {
        let mut files: Vec<_> = files.collect();
        files.sort_by_key(|path| path.as_bytes().len());
        let budget = Budget::new(&|| false);
        for path in files {
            let folder = path.folders().next().unwrap_or_default();
            if let Some(file) = tree.entry(path)?.filter(|it| it.kind.is_file()) {
                let outer = self.attributes_of(path).cloned();
                let own = Attributes::read(tree, &folder, file.id, outer, &budget)?;
                self.attributes.insert(folder, Arc::new(own));
            }
        }
        Ok(())
    }

    fn attributes_of(&self, path: &RepoPath) -> Option<&Arc<Attributes>> {
        path.folders().find_map(|it| self.attributes.get(&it))
    }

    fn edits(&self, paths: &[(RepoPath, Origin)]) -> Result<Overlay> {
        let edits: Result<Vec<_>> = parallel::map(paths, |(path, origin)| {
            let old = self.head.entry(path)?;
            let edit = match origin {
                Origin::Known(entry) => Edit::Set(*entry),
                Origin::Disk => self.read(path, old)?,
            };
            Ok(Some(edit).filter(|edit| !matches!(edit, Edit::Set(new) if Some(*new) == old)))
        });
        let mut overlay = Overlay::new();
        for ((path, _), edit) in paths.iter().zip(edits?) {
            match edit {
                Some(Edit::Set(entry)) => overlay.copy(path, entry),
                Some(Edit::Write(bytes, kind)) => overlay.write_as(path, bytes, kind),
                None => continue,
            };
        }
        Ok(overlay)
    }

    fn read(&self, path: &RepoPath, old: Option<Entry>) -> Result<Edit> {
        let place = self.root.as_std_path().join(path.as_path());
        let unreadable = |error: io::Error| GitError::unreadable(place.display(), &error);
        let metadata = gix::index::fs::Metadata::from_path_no_follow(&place).map_err(unreadable)?;
        let is_executable = match self.has_run_bits {
            true => metadata.is_executable(),
            false => old.is_some_and(|old| old.kind == EntryKind::Executable),
        };
        let kind = match (metadata.is_symlink(), is_executable) {
            (true, _) => EntryKind::Symlink,
            (false, true) => EntryKind::Executable,
            (false, false) => EntryKind::File,
        };
        let old = old.filter(|old| old.kind.is_blob()).map(|old| old.id);
        let attributes = self.attributes_of(path).filter(|_| kind.is_file());
        if let Some(id) = old.filter(|_| attributes.is_some_and(|it| it.is_lfs(path)))
            && lfs::points_to(
                &self.head.blob(id)?,
                File::open(&place).map_err(unreadable)?,
            )
        {
            return Ok(Edit::Set(Entry { kind, id }));
        }

        let too_large = |error: GitError| GitError::unreadable(place.display(), &error);
        Limit::UncommittedBytes
            .check(metadata.len())
            .map_err(too_large)?;
        let bytes = match kind {
            EntryKind::Symlink => {
                fs::read_link(&place).map(|it| it.into_os_string().into_encoded_bytes())
            }
            _ => fs::read(&place),
        };
        let mut bytes = bytes.map_err(unreadable)?;
        let as_before = |bytes: &[u8]| {
            let id = self.head.repo.objects().id_of(Kind::Blob, bytes)?;
            Ok::<_, GitError>((Some(id) == old).then_some(Entry { kind, id }))
        };
        let mut same = as_before(&bytes)?;
        if let Some(attributes) = attributes.filter(|_| same.is_none()) {
            let before = old.map(|id| self.head.blob(id)).transpose()?;
            let mut converter = Converter::new(attributes, self.head.root.0.kind());
            // Git refuses a file that is not in its declared encoding. Here it is judged as it is.
            if let Some(added) = converter.added(path, &bytes, before.as_deref()) {
                bytes = added.into_owned();
                same = as_before(&bytes)?;
            }
        }
        if let Some(entry) = same {
            return Ok(Edit::Set(entry));
        }
        let size = bytes.len() as u64;
        Limit::UncommittedBytes
            .check(self.held.fetch_add(size, Ordering::Relaxed) + size)
            .map_err(too_large)?;
        Ok(Edit::Write(bytes, kind))
    }
}
