use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

/// A temporary folder with a canonical UTF-8 path, removed when dropped.
#[derive(Debug)]
pub struct Scratch {
    path: Utf8PathBuf,
    _folder: TempDir,
}

impl Scratch {
    /// Makes an empty folder.
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("hostcheck-test-").expect("a temporary folder");
        let path = Utf8Path::from_path(folder.path())
            .expect("a UTF-8 temporary folder")
            .canonicalize_utf8()
            .expect("a canonical path");
        Self {
            path,
            _folder: folder,
        }
    }

    /// The folder.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// A path inside the folder, which need not exist.
    pub fn join(&self, name: &str) -> Utf8PathBuf {
        self.path.join(name)
    }

    /// Makes a folder inside this one.
    pub fn folder(&self, name: &str) -> Utf8PathBuf {
        let path = self.join(name);
        fs::create_dir_all(&path).unwrap_or_else(|error| panic!("cannot make {path}: {error}"));
        path
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}
