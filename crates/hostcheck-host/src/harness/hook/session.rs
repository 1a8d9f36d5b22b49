//! What a hook remembers of one session, between events that each come to a new process.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use hostcheck_git::{EntryKind, ObjectId, Overlay, Tree};
use hostcheck_protocol::ChangeId;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::check_error::CheckError;

const FILE: &str = "session.json";
/// A session that has been quiet for this long is removed when another starts.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub(super) struct Session {
    #[serde(skip)]
    folder: PathBuf,
    /// The commit that was checked out when it began.
    pub(super) base: String,
    /// What was uncommitted then, which is not the agent's work.
    edits: Vec<Edit>,
    /// The worktree's tree then.
    pub(super) first_tree: String,
    /// The tree at which the last turn ended.
    pub(super) last_tree: String,
    /// The time that the hook had for that tree, if it could not judge it.
    pub(super) undecided_within: Option<Duration>,
    /// How often the agent has been sent back in this turn.
    pub(super) blocks: u32,
    /// The changes to review that the agent was last told of.
    pub(super) shown: Vec<ChangeId>,
}

#[derive(Serialize, Deserialize)]
struct Edit {
    path: Vec<u8>,
    /// The mode and the id. A blob's content is in the session's folder, under its id.
    entry: Option<(String, String)>,
}

impl Session {
    /// Notes a session that begins at `worktree`, which is built on `head`.
    pub(super) fn begin(folder: &Path, head: &Tree, worktree: &Tree) -> Result<Self, CheckError> {
        folder.parent().into_iter().for_each(remove_old_sessions);
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
        let mut edits = Vec::new();
        for change in head.changes(worktree)? {
            if let Some(new) = change.new.filter(|new| new.kind.is_blob()) {
                let written = fs::write(folder.join(new.id.to_string()), worktree.blob(new.id)?);
                written.map_err(|error| unwritable(folder, &error))?;
            }
            edits.push(Edit {
                path: change.path.as_bytes().to_owned(),
                entry: change
                    .new
                    .map(|new| (new.kind.mode().to_owned(), new.id.to_string())),
            });
        }
        let session = Self {
            folder: folder.to_owned(),
            base: head.commit().to_string(),
            edits,
            first_tree: worktree.id().to_string(),
            last_tree: worktree.id().to_string(),
            undecided_within: None,
            blocks: 0,
            shown: Vec::new(),
        };
        session.save().map(|()| session)
    }

    pub(super) fn find(folder: &Path) -> Result<Option<Self>, CheckError> {
        let path = folder.join(FILE);
        let read = fs::read(&path).and_then(|json| Ok(serde_json::from_slice::<Self>(&json)?));
        match read {
            Ok(session) => Ok(Some(Self {
                folder: folder.to_owned(),
                ..session
            })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(CheckError::new(format!(
                "cannot read {}: {error}",
                path.display()
            ))),
        }
    }

    pub(super) fn save(&self) -> Result<(), CheckError> {
        let save = || {
            let file = NamedTempFile::new_in(&self.folder)?;
            fs::write(&file, serde_json::to_vec(self)?)?;
            Ok(file.persist(self.folder.join(FILE))?)
        };
        save()
            .map(drop)
            .map_err(|error| unwritable(&self.folder, &error))
    }

    /// Turns the base's tree into the one that the session began with.
    pub(super) fn edits(&self) -> Result<Overlay, CheckError> {
        use EntryKind::{Executable, File, Submodule, Symlink};

        let mut overlay = Overlay::new();
        for Edit { path, entry } in &self.edits {
            let entry = entry.as_ref().and_then(|(mode, id)| {
                let mut kinds = [File, Executable, Symlink, Submodule].into_iter();
                Some((
                    kinds.find(|kind| kind.mode() == mode)?,
                    ObjectId::from_hex(id)?,
                ))
            });
            match entry {
                None => overlay.remove(path),
                Some((kind @ Submodule, id)) => {
                    overlay.copy(path, hostcheck_git::Entry { kind, id })
                }
                Some((kind, id)) => {
                    overlay.write_as(path, fs::read(self.folder.join(id.to_string()))?, kind)
                }
            };
        }
        Ok(overlay)
    }
}

fn unwritable(folder: &Path, error: &io::Error) -> CheckError {
    CheckError::new(format!("cannot write to {}: {error}", folder.display()))
}

/// A fault here costs only room on the disk.
fn remove_old_sessions(sessions: &Path) {
    for folder in fs::read_dir(sessions).into_iter().flatten().flatten() {
        let saved = folder
            .path()
            .join(FILE)
            .metadata()
            .and_then(|it| it.modified());
        if saved.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > LIFETIME)) {
            fs::remove_dir_all(folder.path()).ok();
        }
    }
}
