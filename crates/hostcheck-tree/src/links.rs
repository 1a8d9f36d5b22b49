use std::io;

use crate::path::{join, split};
use crate::{PathKind, SourceTree};

/// Linux's limit on the links in one lookup.
const MOST_LINKS: usize = 40;

/// Where a path leads when its symbolic links are followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To this path, which is no link. Nothing is known of what lies below an opaque one, so a
    /// path through it ends there.
    Inside(String, PathKind),
    /// To nothing, or round in a circle.
    Missing,
    /// Out of the tree, by an absolute path or by `..`.
    Outside,
}

/// Follows `path` as the file system would in a checkout, `..` and links included.
pub fn follow(tree: &dyn SourceTree, path: &str) -> io::Result<Destination> {
    let (mut here, mut kind) = (String::new(), PathKind::Link(path.to_owned()));
    let (mut pending, mut links) = (Vec::new(), 0);
    loop {
        if let PathKind::Link(target) = &kind {
            if target.starts_with('/') {
                return Ok(Destination::Outside);
            } else if links > MOST_LINKS {
                return Ok(Destination::Missing);
            }
            let names = target.split('/').filter(|name| !["", "."].contains(name));
            pending.extend(names.rev().map(str::to_owned));
            here.truncate(split(&here).0.len());
            (kind, links) = (PathKind::Folder, links + 1);
        }
        let Some(name) = pending.pop().filter(|_| kind != PathKind::Opaque) else {
            return Ok(Destination::Inside(here, kind));
        };
        if kind != PathKind::Folder {
            return Ok(Destination::Missing);
        } else if name != ".." {
            here = join(&here, &name);
            match tree.kind(&here)? {
                Some(found) => kind = found,
                None => return Ok(Destination::Missing),
            }
        } else if here.is_empty() {
            return Ok(Destination::Outside);
        } else {
            here.truncate(split(&here).0.len());
        }
    }
}
