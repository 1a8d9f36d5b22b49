use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Revision;
use crate::names::wire_names;

/// A tree that a closeout built in memory, and judged like a commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BuiltTree {
    /// The id that git gives the tree of these files.
    pub id: Revision,
    /// The commit that it was built on.
    pub commit: Revision,
    /// What was done to that commit's tree, in order.
    pub steps: Vec<TreeStep>,
}

impl BuiltTree {
    #[doc(hidden)]
    pub fn new(id: Revision, commit: Revision, steps: Vec<TreeStep>) -> Self {
        Self { id, commit, steps }
    }
}

/// One step from a commit to a [`BuiltTree`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TreeStep {
    /// The worktree's tracked and unignored files were taken.
    Worktree,
    /// A patch was applied.
    Patch,
    /// It was merged into the base.
    Merge,
}

wire_names!(TreeStep { Worktree => "worktree", Patch => "patch", Merge => "merge" });
