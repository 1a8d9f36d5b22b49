use std::fmt;
use std::path::Path;

/// A path from a tree's root, as git holds it: any bytes, with `/` between components.
///
/// It displays as its text, with `\xNN` for each byte that is not UTF-8.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Box<[u8]>);

impl RepoPath {
    /// The exact bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path, if it is UTF-8.
    pub fn to_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }

    /// The same bytes as a relative path of the file system.
    pub fn as_path(&self) -> &Path {
        hostcheck_tree::os::path_of(&self.0)
    }

    /// The last component.
    pub fn file_name(&self) -> &[u8] {
        components(&self.0).next_back().unwrap_or_default()
    }

    /// Whether this is `prefix` or lies below it, comparing whole components. `vendor`, `vendor/`
    /// and `./vendor` mean the same, and the empty prefix covers everything.
    pub fn is_under(&self, prefix: impl AsRef<[u8]>) -> bool {
        let mut own = components(&self.0);
        components(prefix.as_ref()).all(|component| own.next() == Some(component))
    }

    /// The folders that hold it, from the nearest to the root.
    pub(crate) fn folders(&self) -> impl Iterator<Item = Self> {
        let slashes = (0..self.0.len()).rev().filter(|&at| self.0[at] == b'/');
        slashes.chain([0]).map(|end| self.0[..end].into())
    }

    pub(crate) fn normalized(path: &[u8]) -> Self {
        Self(components(path).collect::<Vec<_>>().join(&b'/').into())
    }

    pub(crate) fn join(&self, name: &[u8]) -> Self {
        if self.0.is_empty() {
            return name.into();
        }
        Self([&self.0, &b"/"[..], name].concat().into())
    }
}

/// The components of a path, less empty ones and `.`.
pub(crate) fn components(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/')
        .filter(|component| !matches!(*component, [] | b"."))
}

impl From<&[u8]> for RepoPath {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl AsRef<[u8]> for RepoPath {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq<&str> for RepoPath {
    fn eq(&self, text: &&str) -> bool {
        *self.0 == *text.as_bytes()
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            write!(
                formatter,
                "{}{}",
                chunk.valid(),
                chunk.invalid().escape_ascii()
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\"{}\"", self.0.escape_ascii())
    }
}
