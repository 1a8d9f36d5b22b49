use gix::objs::{Kind, TagRefIter};

use crate::error::{GitError, Result};
use crate::refs::{Refs, Target};
use crate::{ObjectId, Repository};

/// Where git looks for a short name, as what it puts before and after it.
const REF_PATTERNS: [(&str, &str); 6] = [
    ("", ""),
    ("refs/", ""),
    ("refs/tags/", ""),
    ("refs/heads/", ""),
    ("refs/remotes/", ""),
    ("refs/remotes/", "/HEAD"),
];

/// A commit, and how it was named.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    commit: ObjectId,
    given_as_id: bool,
    branch: Option<String>,
}

impl Revision {
    /// The commit.
    pub fn commit(&self) -> ObjectId {
        self.commit
    }

    /// Whether it was reached from an object id, so that moving a ref cannot change it.
    pub fn given_as_id(&self) -> bool {
        self.given_as_id
    }

    /// The local or remote branch that the name stands for, such as the current one for `HEAD`.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }
}

/// One thing that a name can mean.
struct Meaning {
    /// A ref's full name, or a full id.
    spelling: String,
    revision: Revision,
}

impl Repository {
    /// Finds the commit that `name` stands for: a branch, a tag, a full or short id, or one of those
    /// with a suffix such as `~2`.
    ///
    /// Where git would warn and prefer a tag to the branch or short id of the same name, this
    /// refuses, since the agent can add a tag. A full id or full ref name is never ambiguous.
    pub fn resolve(&self, name: &str) -> Result<Revision> {
        let (gix, refs) = (self.gix(), self.refs()?);
        let suffix_start = [name.find(['~', '^', ':']), name.find("@{")];
        let suffix_start = suffix_start.into_iter().flatten().min();
        let (stem, suffix) = name.split_at(suffix_start.unwrap_or(name.len()));
        if name.is_empty() || stem.contains("..") {
            return Err(unknown(name, "it is not the name of one revision"));
        }
        let follows_a_remote = |mark: &&str| suffix.to_ascii_lowercase().starts_with(*mark);
        if ["@{u}", "@{upstream}", "@{push}"]
            .iter()
            .any(follows_a_remote)
        {
            return Err(unknown(
                name,
                "the repository's remotes are not read; name the branch, such as origin/main",
            ));
        }
        let is_reftable = matches!(refs, Refs::Reftable(_));
        if is_reftable && suffix.starts_with("@{") {
            return Err(unknown(
                name,
                "the logs of a reftable are not read; give the commit's id",
            ));
        }
        let (spelling, given_as_id) = if stem.is_empty() {
            (String::new(), false)
        } else {
            let Meaning { spelling, revision } = self.only_meaning(&gix, &refs, name, stem)?;
            if suffix.is_empty() {
                return Ok(revision);
            }
            // gix applies the suffix, and could not look a name up in a reftable.
            let spelling = if is_reftable {
                revision.commit.to_string()
            } else {
                spelling
            };
            (spelling, revision.given_as_id)
        };
        let target = gix
            .rev_parse_single(format!("{spelling}{suffix}").as_str())
            .map_err(|error| unknown(name, error.probable_cause()))?;
        Ok(Revision {
            commit: self.peel(name, ObjectId(target.detach()))?,
            given_as_id,
            branch: None,
        })
    }

    fn only_meaning(
        &self,
        gix: &gix::Repository,
        refs: &Refs,
        name: &str,
        stem: &str,
    ) -> Result<Meaning> {
        let mut meanings = Vec::new();
        let ids = ids_that_fit(gix, stem)?;
        for &id in &ids {
            let commit = match self.peel(name, id) {
                Ok(commit) => commit,
                // Git, too, takes a short id for the commit among the objects that share it.
                Err(GitError::UnknownRevision { .. }) if !self.is_full_id(stem) => continue,
                Err(error) => return Err(error),
            };
            let revision = Revision {
                commit,
                given_as_id: true,
                branch: None,
            };
            let spelling = id.to_string();
            meanings.push(Meaning { spelling, revision });
        }
        if !self.is_full_id(stem) {
            let stem = if stem == "@" { "HEAD" } else { stem };
            for (before, after) in REF_PATTERNS {
                let full_name = format!("{before}{stem}{after}");
                let meaning = self.exact_ref(refs, name, full_name)?;
                let is_exact = meaning.is_some() && before.is_empty();
                meanings.extend(meaning);
                if is_exact {
                    break;
                }
            }
        }
        let commit_of = |meaning: &Meaning| meaning.revision.commit;
        if meanings
            .windows(2)
            .any(|pair| commit_of(&pair[0]) != commit_of(&pair[1]))
        {
            return Err(GitError::AmbiguousRevision {
                name: name.to_owned(),
                meanings: meanings.into_iter().map(|m| m.spelling).collect(),
            });
        }
        if meanings.is_empty()
            && let Some(id) = described_id(stem)
        {
            return self.only_meaning(gix, refs, name, id);
        }
        let first = meanings.into_iter().next();
        first.ok_or_else(|| unknown(name, "the repository has no such branch, tag or commit"))
    }

    fn is_full_id(&self, text: &str) -> bool {
        ObjectId::from_hex(text).is_some_and(|id| id.0.kind() == self.objects().hash_kind())
    }

    fn exact_ref(&self, refs: &Refs, name: &str, full: String) -> Result<Option<Meaning>> {
        let is_pseudo = full.ends_with("HEAD") && !full.contains('/');
        let is_full = is_pseudo || full.starts_with("refs/");
        let fits_a_file = full.split('/').all(|part| part.len() <= 255);
        if !is_full || !fits_a_file || gix::refs::FullName::try_from(full.as_str()).is_err() {
            return Ok(None);
        }
        let (target, last_name) = match refs.find(&full)? {
            None => return Ok(None),
            Some(Target::Unborn) => return Err(unknown(name, "its branch has no commit yet")),
            Some(Target::Object(id, last_name)) => (id, last_name.to_string()),
        };
        let branch = ["refs/heads/", "refs/remotes/"]
            .into_iter()
            .find_map(|prefix| last_name.strip_prefix(prefix));
        let revision = Revision {
            commit: self.peel(name, target)?,
            given_as_id: false,
            branch: branch.map(str::to_owned),
        };
        Ok(Some(Meaning {
            spelling: full,
            revision,
        }))
    }

    fn peel(&self, name: &str, mut id: ObjectId) -> Result<ObjectId> {
        loop {
            id = match self.objects().header(id)?.kind {
                Kind::Commit => return Ok(id),
                Kind::Tag => self.objects().read(id, Kind::Tag, |bytes| {
                    let target = TagRefIter::from_bytes(bytes, id.0.kind()).target_id();
                    target.map(ObjectId).map_err(|e| GitError::damaged(id, e))
                })?,
                other => return Err(unknown(name, format_args!("it is a {other}"))),
            };
        }
    }
}

/// The objects whose ids start with `text`, if it is hexadecimal and long enough.
fn ids_that_fit(gix: &gix::Repository, text: &str) -> Result<Vec<ObjectId>> {
    let fits = text.len() <= gix.object_hash().len_in_hex();
    let Some(prefix) = gix::hash::Prefix::from_hex(text).ok().filter(|_| fits) else {
        return Ok(Vec::new());
    };
    let mut found = Default::default();
    gix.objects
        .lookup_prefix(prefix, Some(&mut found))
        .map_err(|error| GitError::unreadable("the object store", &error))?;
    let mut ids: Vec<_> = found.into_iter().map(ObjectId).collect();
    ids.sort();
    Ok(ids)
}

/// The id at the end of what `git describe` prints, such as `v1.2-3-gabc1234`.
fn described_id(name: &str) -> Option<&str> {
    let (_, id) = name.rsplit_once("-g")?;
    gix::hash::Prefix::from_hex(id).is_ok().then_some(id)
}

fn unknown(name: &str, cause: impl ToString) -> GitError {
    GitError::UnknownRevision {
        name: name.to_owned(),
        cause: cause.to_string(),
    }
}
