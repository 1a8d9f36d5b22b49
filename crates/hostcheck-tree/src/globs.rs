use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Patterns over repository paths. `*` stays within a folder and `**` crosses folders.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    /// Matches what the patterns match. One that is malformed is taken literally.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let build = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).build();
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref();
            if let Ok(glob) = build(pattern).or_else(|_| build(&globset::escape(pattern))) {
                set.add(glob);
            }
        }
        Self(set.build().unwrap_or_default())
    }

    /// Whether a pattern matches the whole of `path`.
    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    /// Whether `path` or a folder above it matches.
    pub fn covers(&self, path: &str) -> bool {
        crate::path::ancestors(path).any(|path| self.matches(path))
    }
}

/// `pattern`, written in `folder`, as a pattern from the repository's root.
pub fn rooted(folder: &str, pattern: &str) -> Option<String> {
    crate::path::resolve(&globset::escape(folder), pattern)
}
