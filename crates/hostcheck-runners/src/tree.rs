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

/// `path` without `.`, `..` and doubled slashes; `None` where it leaves the root.
pub(crate) fn normalise(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// What `path` names when it is written in `folder`; `None` where that is outside the tree.
pub(crate) fn resolve(folder: &str, path: &str) -> Option<String> {
    normalise(&join(folder, path)).filter(|_| !path.starts_with('/'))
}

/// Whether `path` is `folder` or lies below it.
pub(crate) fn within(folder: &str, path: &str) -> bool {
    folder == path || relative(folder, path).is_some()
}

/// `folder`, then each folder above it, down to the root.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| split(folder).0)
    })
}

/// The relative path from the folder `from` to `to`.
pub(crate) fn route(from: &str, to: &str) -> String {
    let shared = ancestors(from).enumerate().find(|(_, a)| within(a, to));
    let (up, shared) = shared.unwrap_or_default();
    let down = relative(shared, to).filter(|rest| !rest.is_empty());
    let parts: Vec<_> = std::iter::repeat_n("..", up).chain(down).collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}

/// A file's text, without a byte order mark.
pub(crate) fn read_text(tree: &dyn Tree, path: &str) -> Option<String> {
    let bytes = tree.read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_start_matches('\u{feff}').to_owned())
}
