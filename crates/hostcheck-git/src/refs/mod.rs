//! A repository's refs, in either of git's formats. gix reads loose and packed refs only.

mod reftable;

use std::path::Path;

use gix::bstr::{BString, ByteSlice};

use self::reftable::{Table, Value};
use crate::error::{GitError, Result};
use crate::{ObjectId, Repository};

/// Git's limit on a chain of symbolic refs.
const MOST_SYMBOLIC_REFS: usize = 5;

/// The refs as they are now.
pub(crate) enum Refs {
    Files(Box<gix::Repository>),
    Reftable(Table),
}

/// Where a ref leads.
pub(crate) enum Target {
    /// To this object, by way of the ref with this full name.
    Object(ObjectId, BString),
    /// To a branch that has no commit yet.
    Unborn,
}

impl Repository {
    pub(crate) fn refs(&self) -> Result<Refs> {
        let gix = self.gix();
        let common = self.common_dir().as_std_path();
        if !common.join("reftable/tables.list").exists() {
            return Ok(Refs::Files(Box::new(gix)));
        }
        let read = |git_dir: &Path| {
            reftable::read_stack(&git_dir.join("reftable"), gix.object_hash())
                .map_err(|error| GitError::unreadable("the reftable", &error))
        };
        let mut table = read(common)?;
        // A linked worktree has a stack of its own, for `HEAD` and the like.
        if gix.git_dir() != gix.common_dir() {
            let own = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"];
            table.retain(|name, _| {
                name.starts_with_str("refs/") && !own.iter().any(|it| name.starts_with_str(it))
            });
            table.extend(read(gix.git_dir())?);
        }
        Ok(Refs::Reftable(table))
    }
}

impl Refs {
    /// Follows the ref with exactly this name, if there is one.
    pub(crate) fn find(&self, full_name: &str) -> Result<Option<Target>> {
        match self {
            Self::Files(gix) => {
                let found = gix.try_find_reference(full_name);
                let found = found.map_err(|error| GitError::unreadable(full_name, &error))?;
                // The lookup tries prefixes of its own.
                let found = found.filter(|found| found.name().as_bstr() == full_name);
                Ok(found.map(|mut found| match found.follow_to_object() {
                    Ok(id) => Target::Object(ObjectId(id.detach()), found.name().as_bstr().into()),
                    Err(_) => Target::Unborn,
                }))
            }
            Self::Reftable(table) => {
                let mut name = BString::from(full_name);
                for step in 0..=MOST_SYMBOLIC_REFS {
                    match table.get(&name) {
                        Some(Value::Object(id)) => return Ok(Some(Target::Object(*id, name))),
                        Some(Value::Symbolic(next)) => name.clone_from(next),
                        None if step == 0 => return Ok(None),
                        None => break,
                    }
                }
                Ok(Some(Target::Unborn))
            }
        }
    }

    /// Each tag's full name and object, sorted. Like git, it passes over broken ones.
    pub(crate) fn tags(&self) -> Result<Vec<(BString, ObjectId)>> {
        match self {
            Self::Files(gix) => {
                let unreadable = |error: gix::Error| GitError::unreadable("the tags", &error);
                let references = gix.references().map_err(unreadable)?;
                let tags = references.tags().map_err(unreadable)?.flatten();
                let tags = tags.filter_map(|tag| {
                    Some((
                        tag.name().as_bstr().into(),
                        ObjectId(tag.try_id()?.detach()),
                    ))
                });
                Ok(tags.collect())
            }
            Self::Reftable(table) => {
                let is_tag = |name: &BString| {
                    name.starts_with_str("refs/tags/")
                        && gix::validate::reference::name(name.as_bstr()).is_ok()
                };
                let tags = table.iter().filter_map(|(name, value)| match value {
                    Value::Object(id) if is_tag(name) => Some((name.clone(), *id)),
                    _ => None,
                });
                Ok(tags.collect())
            }
        }
    }
}
