//! Projects that npm, pnpm, yarn or bun manage.

mod built_first;
pub(crate) mod checks;
pub(crate) mod discovery;
mod invoked;
pub mod package;
mod restore;
pub(crate) mod roles;
pub(crate) mod test_steps;
pub(crate) mod workspace;

pub use roles::names::is_tool_package;
