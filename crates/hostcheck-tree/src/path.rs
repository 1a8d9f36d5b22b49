//! Paths from a tree's root, joined by `/`. The root itself is the empty string.

/// `name` inside `folder`, where the empty folder is the root.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// `path` as seen from `folder`, if it lies below it.
pub fn relative<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        Some(path)
    } else {
        path.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// A path's folder and its last component.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `path` without `.`, `..` and doubled slashes; `None` where it leaves the root.
pub fn normalise(path: &str) -> Option<String> {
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
pub fn resolve(folder: &str, path: &str) -> Option<String> {
    normalise(&join(folder, path)).filter(|_| !path.starts_with('/'))
}

/// Whether `path` is `folder` or lies below it.
pub fn within(folder: &str, path: &str) -> bool {
    folder == path || relative(folder, path).is_some()
}

/// `folder`, then each folder above it, down to the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| {
        (!folder.is_empty()).then(|| split(folder).0)
    })
}

/// The relative path from the folder `from` to `to`.
pub fn route(from: &str, to: &str) -> String {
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
