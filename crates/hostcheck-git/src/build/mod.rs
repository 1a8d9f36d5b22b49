//! Trees that no commit holds: a worktree's files, a patched tree and a merge. Each is built in
//! memory, and has the id that git would give it.

mod binary_patch;
mod merge;
mod patch;
mod patch_text;
mod worktree;
