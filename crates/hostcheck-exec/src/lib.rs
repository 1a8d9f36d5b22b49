//! Running a command under a deadline, locally or through a launcher.

mod cancel;
mod command;
mod executor;

pub use cancel::Cancel;
pub use command::Command;
pub use executor::{Ending, ExecError, Executor, Exit};
