//! Running a command under a deadline, locally, through a launcher or on another machine.
//!
//! An [`Executor`] runs a [`Command`] and streams its output to a writer, such as a
//! [`BoundedOutput`]. [`LocalExecutor`] runs it on this machine, [`WrappedExecutor`] behind a
//! sandbox or another launcher, and [`RemoteExecutor`] on a worker that OpenSSH or Slurm reaches.
//!
//! ```
//! use std::time::Duration;
//! use hostcheck_exec::{BoundedOutput, Command, Ending, Executor, LocalExecutor};
//!
//! let command = Command::new(["sh", "-c", "echo done; exit 3"], "/", Duration::from_secs(60));
//! let mut output = BoundedOutput::default();
//! let exit = LocalExecutor::new().execute(&command, &mut output)?;
//! assert_eq!(exit.ending, Ending::Exited(3));
//! assert_eq!(output.text(), "done\n");
//! # Ok::<(), hostcheck_exec::ExecError>(())
//! ```

mod bubblewrap;
mod cancel;
mod command;
mod envelope;
mod executor;
mod local;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod os;
mod output;
mod quote;
mod remote;
mod token;
mod wrapped;

pub use cancel::{Cancel, CancelGuard};
pub use command::Command;
pub use executor::{Ending, ExecError, Executor, Exit};
pub use local::LocalExecutor;
pub use output::BoundedOutput;
pub use remote::RemoteExecutor;
pub use wrapped::WrappedExecutor;
