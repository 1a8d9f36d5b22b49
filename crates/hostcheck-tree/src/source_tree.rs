use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::ops::Bound;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::{fs, str};

/// No larger file is parsed.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// A tree of files.
///
/// Paths are relative, joined by `/`, and free of `.`, `..` and links. The root is `""`.
pub trait SourceTree {
    /// What is at a path, if anything. A link is reported, not followed.
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>>;

    /// A file's content. Of one over 8 MiB, any start of it that is over 8 MiB will do.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names in a folder.
    fn list(&self, path: &str) -> io::Result<Vec<String>>;
}

/// What a [`SourceTree`] has at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link, with its target.
    Link(String),
    /// Something whose content is not at hand, such as a submodule.
    Opaque,
}

/// Files held in memory, collected from pairs of a path and a content.
#[derive(Clone, Debug, Default)]
pub struct MemoryTree(BTreeMap<String, Vec<u8>>);

impl<P: Into<String>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryTree {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        Self(
            files
                .into_iter()
                .map(|(path, content)| (path.into(), content.into()))
                .collect(),
        )
    }
}

impl MemoryTree {
    pub(crate) fn paths_under(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let from = self
            .0
            .range::<String, _>((Bound::Included(prefix.clone()), Bound::Unbounded));
        from.map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl SourceTree for MemoryTree {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        let file = self.0.get(path).map(|_| PathKind::File);
        Ok(file.or_else(|| self.paths_under(path).next().map(|_| PathKind::Folder)))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0
            .get(path)
            .cloned()
            .ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names: Vec<_> = self
            .paths_under(path)
            .filter_map(|it| it.split('/').next())
            .map(str::to_owned)
            .collect();
        names.dedup();
        Ok(names)
    }
}

/// The files under a folder on disk.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The tree whose root is `root`.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self(root.into())
    }
}

impl SourceTree for Folder {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        let path = self.0.join(path);
        Ok(Some(match fs::symlink_metadata(&path) {
            Ok(found) if found.is_file() => PathKind::File,
            Ok(found) if found.is_dir() => PathKind::Folder,
            Ok(found) if found.is_symlink() => {
                let target = fs::read_link(path)?;
                PathKind::Link(target.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
            }
            Ok(_) => PathKind::Opaque,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::InvalidFilename | ErrorKind::InvalidInput
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        }))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        fs::File::open(self.0.join(path))?
            .take(MAX_SOURCE_BYTES as u64 + 1)
            .read_to_end(&mut content)?;
        Ok(content)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.0.join(path))?;
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect()
    }
}
