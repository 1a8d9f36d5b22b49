//! Reading withheld tests, from a folder or from a patch.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use hostcheck_git::{EntryKind, GitError, Tree};
use hostcheck_tree::os;

use crate::error::Error;

const MAX_FILES: usize = 100_000;
const MAX_BYTES: u64 = 1 << 30;
/// What tools leave in a folder of tests.
const LITTER: [&str; 4] = [".git", ".DS_Store", ".pytest_cache", "__pycache__"];

/// Files that the agent never saw, by their paths in the repository.
#[derive(Default)]
pub(crate) struct Withheld {
    pub(crate) files: BTreeMap<String, WithheldFile>,
    /// The files that a patch to the tests deletes.
    pub(crate) removed: Vec<String>,
}

pub(crate) struct WithheldFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) kind: EntryKind,
}

impl Withheld {
    pub(crate) fn read(root: &Path) -> Result<Self, Error> {
        let mut withheld = Self::default();
        let mut bytes = 0;
        let mut pending = vec![String::new()];
        while let Some(path) = pending.pop() {
            let place = if path.is_empty() {
                root.to_owned()
            } else {
                root.join(&path)
            };
            withheld
                .visit(&place, path, &mut pending, &mut bytes)
                .map_err(|cause| Error::Withheld { path: place, cause })?;
        }
        if withheld.files.is_empty() {
            let cause = io::Error::other("the folder holds no file");
            return Err(Error::Withheld {
                path: root.to_owned(),
                cause,
            });
        }
        Ok(withheld)
    }

    /// What `patch` changes in `base`.
    pub(crate) fn from_patch(base: &Tree, patch: &[u8]) -> Result<Self, GitError> {
        let (mut withheld, patched) = (Self::default(), base.patched(patch)?);
        for change in base.changes(&patched)? {
            let path = change.path.to_string();
            match change.new.filter(|new| new.kind.is_blob()) {
                Some(new) => {
                    let (bytes, kind) = (patched.blob(new.id)?, new.kind);
                    withheld.files.insert(path, WithheldFile { bytes, kind });
                }
                None => withheld.removed.push(path),
            }
        }
        Ok(withheld)
    }

    /// Links are followed; the system refuses a circle of them.
    fn visit(
        &mut self,
        place: &Path,
        path: String,
        pending: &mut Vec<String>,
        bytes: &mut u64,
    ) -> io::Result<()> {
        let metadata = fs::metadata(place)?;
        if metadata.is_file() && !path.is_empty() {
            *bytes += metadata.len();
            if *bytes > MAX_BYTES || self.files.len() >= MAX_FILES {
                let limit = format!("the limit is {MAX_FILES} files and {} GiB", MAX_BYTES >> 30);
                return Err(io::Error::other(limit));
            }
            let executable = os::is_executable(&metadata);
            self.files.insert(
                path,
                WithheldFile {
                    bytes: fs::read(place)?,
                    kind: if executable {
                        EntryKind::Executable
                    } else {
                        EntryKind::File
                    },
                },
            );
            return Ok(());
        }
        for entry in fs::read_dir(place)? {
            let name = entry?.file_name().into_string();
            let name = name.map_err(|name| io::Error::other(format!("{name:?} is not UTF-8")))?;
            if !LITTER.contains(&name.as_str()) {
                pending.push(if path.is_empty() {
                    name
                } else {
                    format!("{path}/{name}")
                });
            }
        }
        Ok(())
    }
}
