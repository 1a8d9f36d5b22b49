//! pytest and unittest. Their hooks write to the shared report folder, a file for each start.

mod dependencies;
mod startup;

use std::io;

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::Ecosystem;
use hostcheck_syntax::Language;

use super::{Listener, Registration, Runner, shim};
use crate::export_probe::ExportProbe;
use crate::probe;
use crate::staged::StagedProject;
use startup::Startup;

/// A line such as `PYTHONPATH=src pytest` drops the startup modules, so these put them back.
const PROGRAMS: [&str; 7] = [
    "python", "python3", "pytest", "py.test", "coverage", "uv", "poetry",
];

pub(super) const REGISTRATION: Registration = Registration {
    ecosystem: Ecosystem::Python,
    dependencies: &dependencies::Python,
    runner: &PythonRunners,
    variables: &[
        "CONDA_ENVS_PATH",
        "HATCH_DATA_DIR",
        "MAMBA_ROOT_PREFIX",
        "PIP_CERT",
        "POETRY_CACHE_DIR",
        "POETRY_VIRTUALENVS_PATH",
        "PYENV_ROOT",
        "PYENV_VERSION",
        "REQUESTS_CA_BUNDLE",
        "UV_CACHE_DIR",
        "UV_PROJECT_ENVIRONMENT",
        "WORKON_HOME",
    ],
    export_probe: Some(ExportProbe {
        ecosystem: Ecosystem::Python,
        language: Language::Python,
        interpreter: "python3 -c",
        script: include_str!("probe.py"),
        count_optional: None,
    }),
};

struct PythonRunners;

impl Runner for PythonRunners {
    /// The hooks, like coverage.py, take what lies below these for an installed package.
    fn is_misled_by_folder(&self, name: &str) -> bool {
        ["site-packages", "dist-packages"].contains(&name)
    }

    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        if !staged.tree.paths().iter().any(|path| path.ends_with(".py")) {
            return Ok(None);
        }
        let startup = Startup::new(staged)?;
        startup.apply(command);
        let first = shim::quote(startup.folder().as_str());
        for name in PROGRAMS {
            if probe::program(&command.env, name).is_some() {
                let body = format!(
                    "case :$PYTHONPATH: in :{first}:*) ;; *) PYTHONPATH={first}${{PYTHONPATH:+:$PYTHONPATH}} ;; esac\n\
                     export PYTHONPATH\nexec {name} \"$@\"\n"
                );
                shim::install(reports, command, name, &body)?;
            }
        }
        Ok(None)
    }
}
