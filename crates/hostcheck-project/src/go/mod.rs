//! Go modules, alone or in a workspace.

pub(crate) mod directives;
pub(crate) mod discover;
pub(crate) mod roles;

pub use directives::module_path;
