//! The throwaway environment in which `prepare` runs, so that it changes no other.

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::commands::{Invocation, Trace};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::split;

use super::interpreter::interpreter;
use crate::digest::digest;
use crate::probe;
use crate::runner::shim::quote;
use crate::staged::StagedProject;

const INSTALLERS: [&str; 6] = ["pdm", "pip", "pip3", "pipenv", "poetry", "uv"];

pub(super) struct Overlay {
    pub(super) folder: Utf8PathBuf,
    /// `prepare` installs packages, so the borrowed ones are out of its sight.
    pub(super) is_isolated: bool,
    /// The shell words that start the borrowed interpreter.
    python: String,
    readable: Vec<Utf8PathBuf>,
}

impl Overlay {
    /// `None` where the interpreter cannot make one.
    pub(super) fn new(
        staged: &StagedProject<'_>,
        prepare: &str,
        borrowed: Option<&Utf8Path>,
        readable: &[Utf8PathBuf],
    ) -> Result<Option<Self>, ReadError> {
        let trace = Trace::new(staged.tree, &staged.project.root, [prepare])?;
        let mut words = trace.invocations.iter().flat_map(|it| &it.words);
        // With that flag, the caller asks for a build with the packages that are there.
        let needs_borrowed = words.any(|it| it == "--no-build-isolation");
        let name = format!("venv-{}", &digest([&staged.project.root])[..8]);
        let overlay = Self {
            folder: staged.scratch.join(name),
            is_isolated: trace.invocations.iter().any(installs) && !needs_borrowed,
            python: interpreter(staged, borrowed)?,
            readable: readable.to_vec(),
        };
        let is_made = overlay.ask(
            staged,
            if overlay.is_isolated {
                "isolated"
            } else {
                "shared"
            },
        );
        Ok(is_made.then_some(overlay))
    }

    /// Lends those of these packages that `prepare` did not install, with what they depend on.
    pub(super) fn lend<'n>(
        &self,
        staged: &StagedProject<'_>,
        names: impl Iterator<Item = &'n str>,
    ) -> bool {
        let names: String = names.map(|name| format!(" {}", quote(name))).collect();
        self.ask(staged, &format!("lend{names}"))
    }

    fn ask(&self, staged: &StagedProject<'_>, request: &str) -> bool {
        let (script, folder) = (
            quote(include_str!("overlay.py")),
            quote(self.folder.as_str()),
        );
        let line = format!("{} -B -c {script} {folder} {request}", self.python);
        probe::ask(staged, &line, &self.readable).is_some()
    }
}

fn installs(invocation: &Invocation) -> bool {
    let mut words = invocation.words.iter().map(|word| split(word).1);
    words.any(|word| INSTALLERS.contains(&word))
        && words.any(|word| ["install", "sync"].contains(&word))
}
