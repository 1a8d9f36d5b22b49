use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::Utf8Path;
use hostcheck_tree::Files;

/// A tree in memory. A file that starts with `#!` is written with its run bit.
#[derive(Clone, Debug, Default)]
pub struct TestFiles(BTreeMap<String, Vec<u8>>);

impl TestFiles {
    /// The tree of these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let owned = |(path, text): &(&str, &str)| ((*path).to_owned(), text.as_bytes().to_vec());
        Self(files.iter().map(owned).collect())
    }

    /// The same with one file added or replaced.
    pub fn with(&self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let mut changed = self.clone();
        changed.0.insert(path.to_owned(), content.as_ref().to_vec());
        changed
    }

    /// The same without one file.
    pub fn without(&self, path: &str) -> Self {
        let mut changed = self.clone();
        changed.0.remove(path).expect("a file to remove");
        changed
    }

    /// The same with some text of one file replaced, which must be there.
    pub fn replacing(&self, path: &str, old: &str, new: &str) -> Self {
        let text = String::from_utf8_lossy(&self.0[path]);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.with(path, text.replace(old, new))
    }

    /// The tree as the product reads it.
    pub fn listed(&self) -> Files {
        self.0.clone().into_iter().collect()
    }

    /// Writes every file below `folder`.
    pub fn write_to(&self, folder: &Utf8Path) {
        for (path, content) in &self.0 {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
            fs::write(&path, content).expect("a file");
            if content.starts_with(b"#!") {
                fs::set_permissions(path, fs::Permissions::from_mode(0o755)).expect("a run bit");
            }
        }
    }
}
