//! The host checks, their registry and the closeout.
//!
//! A [`Closeout`] resolves its documents against the [`Registry`], hands each [`Check`] the
//! [`Unit`], assesses the evidence and records the outcome.
//!
//! Each module builds only on those before it: `context` (commits, rules, projects), `runs`,
//! [`comparison`], `findings`, `inherited` (the base's suite over the unit's source), `checks`, `closeout`,
//! `harness` (the stop hook and the grader).

mod check;
mod check_error;
mod checks;
mod closeout;
pub mod comparison;
mod context;
mod error;
mod findings;
mod harness;
mod inherited;
mod plan;
mod progress;
mod registry;
mod runs;
mod unit;
mod weakened;

pub use check::{Check, CheckOption, Options, RegistryRecord};
pub use check_error::CheckError;
pub use closeout::{Closeout, default_store};
pub use error::{Error, RepositoryError};
pub use harness::{Agent, Grade, GradedTest, Grader, Hook, UnknownAgent};
pub use hostcheck_project::FileRole;
pub use plan::{Plan, PlannedFile, PlannedRole};
pub use progress::{Progress, ProgressEvent};
pub use registry::Registry;
pub use unit::{ChangedFile, CommandOutput, SuiteOutput, Unit};
pub use weakened::{FileLoss, SuiteWeakened, compare_revisions, suite_weakened};
