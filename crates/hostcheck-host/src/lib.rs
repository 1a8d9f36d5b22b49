//! The host checks, their registry and the closeout.
//!
//! A [`Closeout`] resolves its documents against the [`Registry`], hands each [`Check`] the
//! [`Unit`], assesses the evidence and records the outcome.

mod check;
mod checks;
mod closeout;
mod error;
mod grader;
mod progress;
mod registry;
mod suite;
mod unit;

pub use check::{Check, CheckError};
pub use closeout::{Closeout, default_store};
pub use error::{Error, RepositoryError};
pub use grader::{FileLoss, SuiteWeakened, suite_weakened};
pub use progress::Progress;
pub use registry::{CheckOption, Options, Registry, RegistryRecord};
pub use unit::{ChangedFile, CommandOutput, Unit};
