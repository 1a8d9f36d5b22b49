//! The git layer, on real repositories and against the git command.

#![allow(clippy::unwrap_used, reason = "a helper fails its test")]

mod built;
mod changes;
mod export;
mod export_attributes;
mod export_git_dir;
mod export_submodules;
mod history;
mod malformed;
mod open;
mod overlay;
mod reftable;
mod revisions;
mod support;
mod tampering;
mod tree;
mod uncommitted;
