//! Comparing two histories by their commits' own parent lines.
//!
//! The `shallow` file is not consulted, since a line there would hide commits as a graft does.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use gix::objs::{CommitRef, CommitRefIter, Kind};

use crate::error::{GitError, Result};
use crate::{ObjectId, Repository};

const FROM_BASE: u8 = 1;
const FROM_REVISION: u8 = 2;
const COMMON: u8 = FROM_BASE | FROM_REVISION;
/// An ancestor of a common commit, and so no merge base.
const SURPASSED: u8 = 4;
/// How many commits to walk past the point where their dates say that nothing more can change.
const ALLOWANCE_FOR_WRONG_CLOCKS: usize = 16;

/// Where two histories last met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MergeBase {
    /// They have a common ancestor.
    Found {
        /// The merge base. Of several it is the newest, as in `git diff base...revision`.
        commit: ObjectId,
        /// The other merge bases, which only criss-cross merges leave.
        rivals: Vec<ObjectId>,
    },
    /// Both histories are whole, and share no commit.
    Unrelated,
    /// History is cut off before they meet. `git fetch --unshallow` mends that.
    Shallow,
}

/// A commit's whole message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommitMessage {
    /// The commit.
    pub commit: ObjectId,
    /// Its subject and body. What is neither UTF-8 nor declared as Latin-1 is replaced.
    pub text: String,
    /// Whether it has more than one parent.
    pub is_merge: bool,
}

impl Repository {
    /// The merge base of two commits.
    pub fn merge_base(&self, base: ObjectId, revision: ObjectId) -> Result<MergeBase> {
        let mut walk = Walk::new(self, base, revision)?;
        walk.until_settled()?;
        let mut bases = walk.marked(COMMON);
        if bases.len() > 1 {
            // Wrong dates can leave an ancestor of another base among them, however far the walk went.
            while walk.step()? {}
            bases = walk.marked(COMMON);
        }
        Ok(match bases.split_first() {
            Some((&commit, rivals)) => MergeBase::Found {
                commit,
                rivals: rivals.to_vec(),
            },
            None if walk.missing.is_empty() => MergeBase::Unrelated,
            None => MergeBase::Shallow,
        })
    }

    /// The messages of the commits that `revision` has and `base` lacks, newest first.
    pub fn own_commits(&self, base: ObjectId, revision: ObjectId) -> Result<Vec<CommitMessage>> {
        let mut walk = Walk::new(self, base, revision)?;
        walk.until_settled()?;
        // An own commit may still turn out to be the base's, by way of commits as new as it is.
        let own = walk.marked(FROM_REVISION);
        if let Some(oldest) = own.last().map(|id| walk.nodes[id].time) {
            let mut allowance = ALLOWANCE_FOR_WRONG_CLOCKS;
            while allowance > 0 && walk.step()? {
                if walk.queue.peek().is_some_and(|next| next.0 < oldest) {
                    allowance -= 1;
                }
            }
        }
        let own = walk.marked(FROM_REVISION);
        own.into_iter().map(|id| self.message(id)).collect()
    }

    fn message(&self, commit: ObjectId) -> Result<CommitMessage> {
        self.objects().read(commit, Kind::Commit, |bytes| {
            let parsed = CommitRef::from_bytes(bytes, commit.0.kind())
                .map_err(|error| GitError::damaged(commit, error))?;
            let is_latin1 = parsed.encoding.is_some_and(|name| {
                let spellings = ["iso-8859-1", "iso8859-1", "latin1", "latin-1"];
                spellings
                    .iter()
                    .any(|s| name.eq_ignore_ascii_case(s.as_bytes()))
            });
            let text = match str::from_utf8(parsed.message) {
                Err(_) if is_latin1 => parsed.message.iter().copied().map(char::from).collect(),
                _ => String::from_utf8_lossy(parsed.message).into_owned(),
            };
            Ok(CommitMessage {
                commit,
                text,
                is_merge: parsed.parents.len() > 1,
            })
        })
    }
}

struct Node {
    time: i64,
    /// When the walk first met it, which orders commits of the same second.
    order: usize,
    parents: Vec<ObjectId>,
    marks: u8,
    queued: bool,
}

/// Spreads marks from two commits to their ancestors, newest first.
struct Walk<'a> {
    repo: &'a Repository,
    nodes: HashMap<ObjectId, Node>,
    queue: BinaryHeap<(i64, Reverse<usize>, ObjectId)>,
    /// How many queued commits are not surpassed.
    open: usize,
    missing: HashSet<ObjectId>,
}

impl<'a> Walk<'a> {
    fn new(repo: &'a Repository, base: ObjectId, revision: ObjectId) -> Result<Self> {
        let mut walk = Self {
            repo,
            nodes: HashMap::new(),
            queue: BinaryHeap::new(),
            open: 0,
            missing: HashSet::new(),
        };
        walk.mark(base, FROM_BASE)?;
        walk.mark(revision, FROM_REVISION)?;
        Ok(walk)
    }

    /// Walks until every merge base is marked, whatever the dates.
    fn until_settled(&mut self) -> Result<()> {
        while self.open > 0 && self.step()? {}
        Ok(())
    }

    /// Passes the newest queued commit's marks to its parents; `false` if there was none.
    fn step(&mut self) -> Result<bool> {
        let next = self.queue.pop();
        let Some(node) = next.and_then(|(_, _, id)| self.nodes.get_mut(&id)) else {
            return Ok(false);
        };
        node.queued = false;
        self.open -= usize::from(node.marks & SURPASSED == 0);
        let marks = match node.marks {
            COMMON => COMMON | SURPASSED,
            marks => marks,
        };
        for parent in node.parents.clone() {
            match self.mark(parent, marks) {
                Err(GitError::MissingObject { id }) => drop(self.missing.insert(id)),
                outcome => outcome?,
            }
        }
        Ok(true)
    }

    fn mark(&mut self, id: ObjectId, marks: u8) -> Result<()> {
        use std::collections::hash_map::Entry;

        let order = self.nodes.len();
        let node = match self.nodes.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(read_node(self.repo, id, order)?),
        };
        if node.marks & marks == marks {
            return Ok(());
        }
        if node.queued {
            self.open -= usize::from(node.marks & SURPASSED == 0);
        } else {
            node.queued = true;
            self.queue.push((node.time, Reverse(node.order), id));
        }
        node.marks |= marks;
        self.open += usize::from(node.marks & SURPASSED == 0);
        Ok(())
    }

    /// The commits with exactly these marks, newest first.
    fn marked(&self, marks: u8) -> Vec<ObjectId> {
        let mut found: Vec<_> = self.nodes.iter().filter(|n| n.1.marks == marks).collect();
        found.sort_by_key(|(_, node)| (Reverse(node.time), node.order));
        found.into_iter().map(|(&id, _)| id).collect()
    }
}

fn read_node(repo: &Repository, id: ObjectId, order: usize) -> Result<Node> {
    repo.objects().read(id, Kind::Commit, |bytes| {
        let commit = || CommitRefIter::from_bytes(bytes, id.0.kind());
        Ok(Node {
            // Old histories hold malformed signatures. A date only steers the walk.
            time: commit().committer().map_or(0, |who| who.seconds()),
            order,
            parents: commit().parent_ids().map(ObjectId).collect(),
            marks: 0,
            queued: false,
        })
    })
}
