//! The commands that a script starts.

mod sessions;
mod statements;
mod words;

pub use sessions::{SessionCommand, read_session_commands};
pub use statements::{SimpleCommand, read_commands};
