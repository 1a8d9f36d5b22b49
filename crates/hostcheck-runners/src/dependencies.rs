//! How each ecosystem gives a stage its dependencies.

use hostcheck_exec::Command;
use hostcheck_project::Project;
use hostcheck_tree::{Files, ReadError};

use crate::results::SuiteRun;
use crate::staged::{Fingerprint, StagedProject, Unready};

/// One ecosystem's provider.
pub(crate) trait Dependencies: Sync {
    /// Gives the stage its dependencies.
    fn provide(&self, staged: &StagedProject<'_>) -> Result<Box<dyn Provision>, Unready>;

    /// Called on every closeout, so it takes milliseconds. `staged.stage` may still be empty.
    fn fingerprint(&self, staged: &StagedProject<'_>) -> Fingerprint;

    /// Whether a run of the base stores builds that save the project's other runs much time.
    fn fills_the_cache(&self, _files: &Files, _project: &Project) -> Result<bool, ReadError> {
        Ok(false)
    }

    /// Whether a run can use the builds of an earlier one whose stage had the same path.
    fn keeps_builds(&self) -> bool {
        false
    }

    /// The files of borrowed packages that differ from their install records. It runs nothing.
    fn edited_files(&self, _staged: &StagedProject<'_>) -> Result<Vec<EditedFile>, ReadError> {
        Ok(Vec::new())
    }

    /// What the project asks for and would not be lent. A tool that fetches its own has none.
    fn unmet(&self, _staged: &StagedProject<'_>) -> Result<Vec<Unmet>, ReadError> {
        Ok(Vec::new())
    }
}

/// A package or a runtime that a project asks for, and that is installed in another version or not at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    /// Its name.
    pub name: String,
    /// The versions that would do, as they were written.
    pub wanted: String,
    /// The version that is installed.
    pub installed: Option<String>,
    /// What it is needed for.
    pub need: Need,
    /// What would meet it, such as "run `npm install`".
    pub remedy: String,
}

/// Why a project asks for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is a package that every installation of the product has.
    Product,
    /// It is a package for tests, tools or an optional part.
    Optional,
    /// It is what runs the code, such as Node.
    Runtime,
}

/// A file of an installed package that is not as the package has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EditedFile {
    /// The package's name.
    pub package: String,
    /// The file, from the folder that holds the packages.
    pub path: String,
    /// A digest of what it holds now.
    pub digest: String,
}

/// Called after a command, with whether it succeeded.
pub(crate) type Afterwards<'a> = Box<dyn FnOnce(bool) + 'a>;

/// Dependencies in place for one stage. Dropping it releases what it holds.
pub(crate) trait Provision: Send + Sync {
    /// Points a command at the dependencies.
    fn apply(&self, command: &mut Command);

    /// Where the dependencies came from, for the evidence.
    fn note(&self) -> Option<String>;

    /// What is left to run of the `prepare` line, given what was provided.
    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        Some(line)
    }

    /// Completes the dependencies, once `prepare` has installed what it will.
    fn after_prepare(&self, _staged: &StagedProject<'_>) -> Result<(), Unready> {
        Ok(())
    }

    /// Puts back what an earlier run of `line` built.
    fn around<'a>(&self, _staged: &StagedProject<'a>, _line: &str) -> Option<Afterwards<'a>> {
        None
    }

    /// Builds what only tests need. It is called before each run of them.
    fn before_tests(&self, _staged: &StagedProject<'_>) -> Result<(), Unready> {
        Ok(())
    }

    /// Adds what it knows of a run's failures. An error means that the machine is at fault.
    fn after_tests(&self, _staged: &StagedProject<'_>, _run: &mut SuiteRun) -> Result<(), Unready> {
        Ok(())
    }
}
