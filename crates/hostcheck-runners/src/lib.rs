//! Project discovery and per-test results from test runners.
//!
//! [`discover`] finds the [`Project`]s of a [`Tree`]. A [`Layout`] says which of their files
//! belong to the suite or steer a check. A [`Workbench`] gives a staged project its dependencies
//! and runs its commands; a test command yields a [`SuiteRun`].
//!
//! An ecosystem (how projects are declared, laid out and installed) and a runner (how results
//! are obtained) are separate things, because one test command can start any number of runners.

mod cache;
mod discover;
mod ecosystem;
mod folder;
mod globs;
mod layout;
mod project;
mod reach;
mod results;
mod runner;
mod site;
mod text;
mod tree;
mod workbench;

pub use cache::Cache;
pub use discover::discover;
pub use folder::remove as remove_folder;
pub use layout::{Layout, Purpose, Role};
pub use project::{CheckCommand, Ecosystem, Override, Project};
pub use results::{
    CommandRun, LoadError, Mode, RunEnding, RunnerKind, RunnerReport, Status, SuiteRun, TestId,
    TestResult,
};
pub use site::{Fingerprint, Setting, Site, Unready};
pub use tree::Tree;
pub use workbench::{Workbench, fingerprint};
