use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::id::text_newtype;

/// A path or glob from the repository's root, in one spelling.
///
/// `./docs/`, `/docs` and `docs\` all read as `docs`, and the root itself as `.`. A rule that
/// silently missed its file over a spelling would be a false pass.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "String")]
#[schemars(inline, description = "A path from the repository's root.")]
pub struct RepoPath(String);

text_newtype!(RepoPath);

impl RepoPath {
    /// Returns the path, or the empty string for the root.
    pub fn as_prefix(&self) -> &str {
        if self.0 == "." { "" } else { &self.0 }
    }

    /// Says why the path names nothing inside a repository.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        if self.0.is_empty() {
            Some("it is blank")
        } else if self.0.split('/').any(|part| part == "..") {
            Some("`..` may lead out of the repository; write the path from its root")
        } else if self.0.contains('\0') {
            Some("it holds a NUL character")
        } else if matches!(
            self.0.as_bytes(),
            [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]
        ) {
            Some("it starts at a drive; write the path from the repository's root")
        } else {
            None
        }
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        let text = text.trim();
        let parts: Vec<_> = text
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let is_root = parts.is_empty() && !text.is_empty();
        Self(if is_root {
            ".".to_owned()
        } else {
            parts.join("/")
        })
    }
}

impl From<String> for RepoPath {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

pub(crate) fn repo_paths(
    paths: impl IntoIterator<Item = impl AsRef<str>>,
) -> impl Iterator<Item = RepoPath> {
    paths.into_iter().map(|path| path.as_ref().into())
}
