//! The Python files that discovery has parsed.

use std::sync::Arc;

use hostcheck_syntax::usage::{Usage, read_usage};
use hostcheck_tree::{Files, ReadError};

use crate::roles::once_map::OnceMap;

/// By path and text, so that a file which two trees share is parsed once.
#[derive(Default)]
pub(crate) struct ParsedFiles(OnceMap<(String, String), Usage>);

impl ParsedFiles {
    /// What a file imports and declares. One that is absent, or too large to parse, uses nothing.
    pub(super) fn usage(&self, tree: &Files, path: &str) -> Result<Arc<Usage>, ReadError> {
        let text = tree.text(path)?.unwrap_or_default();
        let read = || Ok(read_usage(path, &text).unwrap_or_default());
        self.0.get((path.to_owned(), text.clone()), read)
    }
}
