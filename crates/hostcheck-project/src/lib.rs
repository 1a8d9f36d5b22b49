//! What a repository's projects are, which commands they have, and what each file is to them.
//!
//! [`discover`] finds the [`Project`]s among a revision's files. [`Roles`] says which files belong
//! to the suite or steer a check, and why. Nothing here starts a process or touches a disk: files
//! come from a [`Files`](hostcheck_tree::Files), and a failed read is an error.

pub mod benchmark;
pub mod cargo;
pub mod ci;
pub mod commands;
mod discover;
pub mod go;
pub mod inline;
mod jsonc;
mod moves;
pub mod node;
mod oldest_version;
pub mod packages;
mod project;
pub mod python;
mod roles;
pub mod runners;
pub mod test_names;
pub mod toml;
pub mod unbuilt;
mod yaml;

pub use discover::*;
pub use moves::*;
pub use project::*;
pub use roles::*;
