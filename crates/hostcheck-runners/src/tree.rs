/// The files of one revision. Paths start at the repository's root and use `/`.
pub trait Tree: Sync {
    /// Every file and link, sorted.
    fn files(&self) -> &[String];

    /// A file's bytes, or `None` where there is no such file or it is too large to be configuration.
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    /// Whether `path` is a file or a link.
    fn contains(&self, path: &str) -> bool {
        self.files()
            .binary_search_by(|file| file.as_str().cmp(path))
            .is_ok()
    }

    /// The files at any depth below `folder`; the empty string is the root.
    fn below(&self, folder: &str) -> &[String] {
        let files = self.files();
        if folder.is_empty() {
            return files;
        }
        let prefix = format!("{folder}/");
        let rest = &files[files.partition_point(|file| *file < prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }
}

/// `name` inside `folder`, where the empty folder is the root.
pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// `path` as seen from `folder`, if it lies below it.
pub(crate) fn relative<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        Some(path)
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// A path's folder and its last component.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
