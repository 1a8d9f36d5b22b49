//! Cargo packages and workspaces.

pub(crate) mod discover;
mod manifest;
pub mod packages;
pub(crate) mod roles;

/// The name of a package's or a workspace's manifest.
pub const MANIFEST: &str = "Cargo.toml";
