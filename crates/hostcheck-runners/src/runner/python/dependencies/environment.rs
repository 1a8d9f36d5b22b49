//! The interpreter and the installed packages that a stage uses.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use camino::Utf8PathBuf;
use hostcheck_exec::Command;
use hostcheck_project::Purpose;
use hostcheck_project::commands::Trace;
use hostcheck_project::python::requirements::declared;
use hostcheck_project::python::settings::Settings;
use hostcheck_tree::os::symlink;
use hostcheck_tree::{ReadError, path::split};

use super::build::{Build, build};
use super::install::Installation;
use super::interpreter::{interpreter_home, version_files};
use super::locate::{self, LOCAL_NAMES, is_environment};
use super::overlay::Overlay;
use super::uninstalled;
use crate::dependencies::Provision;
use crate::prepare::first_step;
use crate::results::SuiteRun;
use crate::runner::python::startup::Startup;
use crate::runner::shim::prepend;
use crate::staged::{StagedProject, Unready};

/// The project's own environment, or else the interpreter on the `PATH`.
pub(super) struct Environment {
    startup: Startup,
    /// The borrowed environment.
    found: Option<Utf8PathBuf>,
    overlay: Option<Overlay>,
    /// The usual places in which `prepare` may make an environment of its own, the preferred one last.
    prepared: Vec<Utf8PathBuf>,
    readable: Vec<Utf8PathBuf>,
    import_roots: Vec<Utf8PathBuf>,
    borrowed: Vec<String>,
    /// The first step of `prepare` has been taken.
    has_installed: bool,
    build: OnceLock<Build>,
}

impl Environment {
    pub(super) fn new(staged: &StagedProject<'_>) -> Result<Self, Unready> {
        let settings = Settings::read(staged.tree, &staged.project.root)?;
        let roots = settings.import_roots(staged.tree);
        let found = locate::find(staged);
        let mut environment = Self {
            startup: Startup::new(staged).map_err(Unready::io("set Python up"))?,
            found: found.as_ref().map(|it| it.folder.clone()),
            overlay: None,
            prepared: Vec::new(),
            readable: Vec::new(),
            import_roots: roots.iter().map(|root| in_stage(staged, root)).collect(),
            borrowed: Vec::new(),
            has_installed: false,
            build: OnceLock::new(),
        };
        for (path, bytes) in version_files(staged, &settings, environment.found.as_deref()) {
            let file = File::create_new(staged.stage.join(&path));
            file.and_then(|mut file| file.write_all(&bytes))
                .map_err(Unready::io("copy a version file from the worktree"))?;
            environment.borrowed.push(path);
        }
        if let Some(locate::Found { folder, name }) = found {
            let known_as = name.as_deref().unwrap_or(folder.as_str());
            environment
                .borrowed
                .push(format!("the virtual environment {known_as}"));
            if let Some(name) = name.filter(|_| staged.project.prepare.is_none())
                && is_named_by_a_command(staged, split(&name).1)?
            {
                // Where the tree has something of that name, the command gets that.
                let _ = symlink(&folder, staged.stage.join(name));
            }
            environment.readable.extend(interpreter_home(&folder));
            environment.readable.push(folder);
        }
        if let Some(prepare) = &staged.project.prepare {
            environment.make_ready_for(staged, prepare)?;
        }
        Ok(environment)
    }

    /// What `prepare` installs must not reach the worktree's or the machine's packages.
    fn make_ready_for(&mut self, staged: &StagedProject<'_>, prepare: &str) -> Result<(), Unready> {
        self.overlay = Overlay::new(staged, prepare, self.found.as_deref(), &self.readable)?;
        if self.overlay.is_none() && self.found.is_some() {
            let problem = "the worktree's virtual environment cannot make another for `prepare`";
            return Err(Unready::Environment(problem.to_owned()));
        }
        if let Some(overlay) = &self.overlay
            && let Some(installation) = Installation::of(staged)?
        {
            installation.run(
                staged,
                &overlay.folder,
                &self.shell(staged, installation.line),
            )?;
            self.has_installed = true;
        }
        let usual = LOCAL_NAMES[..2]
            .iter()
            .rev()
            .map(|name| staged.folder().join(name));
        self.prepared = usual.filter(|venv| !venv.exists()).collect();
        Ok(())
    }

    fn shell(&self, staged: &StagedProject<'_>, line: &str) -> Command {
        let mut command = staged.shell(line);
        self.activate(&mut command);
        command
    }

    /// Chooses the interpreter.
    fn activate(&self, command: &mut Command) {
        let overlay = self.overlay.iter().map(|it| &it.folder);
        let all = self.found.iter().chain(overlay).chain(&self.prepared);
        for folder in all.filter(|it| is_environment(it)) {
            prepend(command, "PATH", &folder.join("bin"));
            let is_virtual = folder.join("pyvenv.cfg").is_file();
            let variable = if is_virtual {
                "VIRTUAL_ENV"
            } else {
                "CONDA_PREFIX"
            };
            command.env.insert(variable.into(), folder.to_string());
        }
        // `uv run` would install the stage into the environment that this names.
        command.env.remove("UV_PROJECT_ENVIRONMENT");
        command
            .env
            .insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
        command.readable.extend_from_slice(&self.readable);
    }
}

impl Provision for Environment {
    fn apply(&self, command: &mut Command) {
        self.startup.apply(command);
        self.activate(command);
        for root in self.import_roots.iter().rev() {
            prepend(command, "HOSTCHECK_PYTHON_ROOTS", root);
        }
    }

    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        match first_step(line) {
            Some((_, rest)) if self.has_installed => rest,
            _ => Some(line),
        }
    }

    /// `pip install .` brings no test runner, so that and the declared packages are still lent.
    fn after_prepare(&self, staged: &StagedProject<'_>) -> Result<(), Unready> {
        let Some(overlay) = self.overlay.as_ref().filter(|it| it.is_isolated) else {
            return Ok(());
        };
        let packages = declared(
            staged.tree,
            &Settings::read(staged.tree, &staged.project.root)?,
        )?;
        let names = packages.iter().map(|it| it.name.as_str());
        let is_lent = overlay.lend(staged, names.chain(["pytest"]));
        let problem = "the declared packages cannot be lent to the environment of `prepare`";
        is_lent
            .then_some(())
            .ok_or_else(|| Unready::Environment(problem.to_owned()))
    }

    fn before_tests(&self, staged: &StagedProject<'_>) -> Result<(), Unready> {
        if self.build.get().is_none() {
            let outcome = build(staged, &|line| self.shell(staged, line))?;
            self.build.get_or_init(|| outcome);
        }
        Ok(())
    }

    fn after_tests(&self, staged: &StagedProject<'_>, run: &mut SuiteRun) -> Result<(), Unready> {
        // First, or a module that only the build lacks would be taken for one that the tests lack.
        let shell = |line: &str| self.shell(staged, line);
        let problem = uninstalled::explain(staged, run, self.found.as_deref(), &shell)?;
        if let Some(Build::Failed(words)) = self.build.get() {
            let errors = run.reports.iter_mut().flat_map(|it| &mut it.errors);
            errors
                .take(1)
                .for_each(|it| it.message += &format!("\n\nThe project's build failed:\n{words}"));
        }
        problem.map_or(Ok(()), |it| Err(Unready::Environment(it)))
    }

    fn note(&self) -> Option<String> {
        let borrowed = self.borrowed.join(" and ");
        let borrowed =
            (!borrowed.is_empty()).then(|| format!("borrowed from the worktree: {borrowed}"));
        let built =
            match self.build.get() {
                Some(Build::Made(files)) => files.split_first().map(|(first, others)| match others
                    .len()
                {
                    0 => format!("built {first}"),
                    more => format!("built {first} and {more} more"),
                }),
                Some(Build::Failed(words)) => Some(format!(
                    "the project's build failed: {}",
                    words.lines().next_back().unwrap_or_default()
                )),
                _ => None,
            };
        borrowed
            .into_iter()
            .chain(built)
            .reduce(|one, other| format!("{one}; {other}"))
    }
}

fn in_stage(staged: &StagedProject<'_>, path: &str) -> Utf8PathBuf {
    staged.stage.join(path).components().collect()
}

/// Whether a command starts a program by a path such as `.venv/bin/pytest`.
fn is_named_by_a_command(staged: &StagedProject<'_>, venv: &str) -> Result<bool, ReadError> {
    let programs = format!("{venv}/bin/");
    for purpose in [Purpose::Tests, Purpose::Checks] {
        let trace = Trace::of(staged.tree, staged.project, purpose)?;
        let mut words = trace.invocations.iter().flat_map(|it| &it.words);
        if words.any(|word| word.contains(&programs)) {
            return Ok(true);
        }
    }
    Ok(false)
}
