//! What a command line leads to, through the scripts and recipes of a tree.

mod expected;
pub(crate) mod recipes;
mod replaced;
pub mod shell;
mod trace;
mod walk;

pub use crate::node::test_steps::{Apart, may_test_types, without_checkers};
pub use expected::{ExpectedRunner, expected_runners};
pub use replaced::dropped_linters;
pub use shell::quote;
pub use trace::{Invocation, Trace};
pub(crate) use trace::{Program, ScriptCall};
pub(crate) use walk::nox::{chosen_sessions, nox_runs};
