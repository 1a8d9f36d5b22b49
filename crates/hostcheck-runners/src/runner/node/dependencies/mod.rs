//! Projects that npm, pnpm or yarn manage.

mod borrow;
mod edited;
mod install;
mod installed;
mod own_packages;
mod typescript;
mod uninstalled;
mod versions;

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use crate::dependencies::{Afterwards, Dependencies, EditedFile, Provision, Unmet};
use crate::digest::digest;
use crate::probe;
use crate::results::SuiteRun;
use crate::staged::{Fingerprint, StagedProject, Unready};
use hostcheck_project::commands::{Invocation, Trace};
use hostcheck_project::node::package::Package;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, within};

/// Settings that keep a package manager from looking for updates or reinstalling before a script.
const QUIET_SETTINGS: &[(&str, &str)] = &[
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("TURBO_NO_UPDATE_NOTIFIER", "1"),
];
/// Settings that make a task runner run each task itself, now, with the command's environment.
/// A task that is replayed from a cache reports nothing, and a daemon outlives its stage.
const TASK_SETTINGS: &[(&str, &str)] = &[
    // The code cache of eslint 7 and others. It lies outside the stage, and its loader crashes on
    // the ES modules that Node 20.19 lets `require` find.
    ("DISABLE_V8_COMPILE_CACHE", "1"),
    ("NX_DAEMON", "false"),
    ("NX_SKIP_NX_CACHE", "true"),
    ("TURBO_DAEMON", "false"),
    ("TURBO_ENV_MODE", "loose"),
    ("TURBO_FORCE", "true"),
];
/// The user's files that change how scripts run.
const USER_SETTINGS: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".config/pnpm/rc",
    ".bunfig.toml",
];

pub(crate) struct Node;

impl Dependencies for Node {
    fn provide(&self, staged: &StagedProject<'_>) -> Result<Box<dyn Provision>, Unready> {
        let programs = ancestors(&staged.project.root)
            .map(|folder| staged.stage.join(join(folder, "node_modules/.bin")));
        let mut modules = Modules {
            programs: programs.collect(),
            ..Modules::default()
        };
        let prepare = staged.project.prepare.as_deref();
        if let Some((line, _)) = prepare.and_then(install::leading_install) {
            let tools = format!(
                "{} {}",
                toolchain(staged).unwrap_or_default(),
                user_setup(staged)
            );
            let was_cached = install::install(staged, line, &tools)?;
            let how = if was_cached {
                ", cached by lock file"
            } else {
                ""
            };
            modules.note = Some(format!("node_modules installed by `{line}`{how}"));
            modules.has_installed = true;
        } else if prepare_installs(staged)? {
            // An installation over borrowed packages would write through the links.
            modules.note = Some("node_modules installed by `prepare`".to_owned());
        } else {
            let installed = installed::find(staged);
            let borrowed = borrow::borrow(staged, &installed);
            modules.readable =
                borrowed.map_err(Unready::io("borrow the worktree's node_modules"))?;
            modules.note = note(staged, &installed)?;
        }
        if staged.settings.cache.is_some() && typescript::is_wanted(staged) {
            modules.typescript_key = self.fingerprint(staged).dependencies;
        }
        Ok(Box::new(modules))
    }

    fn fingerprint(&self, staged: &StagedProject<'_>) -> Fingerprint {
        let toolchain = toolchain(staged);
        let stamps = match prepare_installs(staged) {
            Ok(true) => ancestors(&staged.project.root)
                .any(|folder| install::is_locked(staged, folder))
                .then(Vec::new),
            Ok(false) => Some(
                installed::find(staged)
                    .iter()
                    .flat_map(|one| one.stamps())
                    .collect(),
            ),
            // The run is then not cached, and meets the same error.
            Err(_) => None,
        };
        let stamps = stamps.filter(|_| toolchain.is_some());
        Fingerprint {
            toolchain: toolchain.unwrap_or_default(),
            dependencies: stamps
                .map(|stamps| digest(stamps.into_iter().chain([user_setup(staged)]))),
        }
    }

    fn edited_files(&self, staged: &StagedProject<'_>) -> Result<Vec<EditedFile>, ReadError> {
        match prepare_installs(staged)? {
            true => Ok(Vec::new()),
            false => edited::edited_files(staged),
        }
    }

    fn unmet(&self, staged: &StagedProject<'_>) -> Result<Vec<Unmet>, ReadError> {
        let lent = (!prepare_installs(staged)?).then(|| installed::find(staged));
        versions::unmet(staged, lent.as_deref(), node_version(staged).as_deref())
    }
}

fn prepare_installs(staged: &StagedProject<'_>) -> Result<bool, ReadError> {
    let trace = Trace::new(staged.tree, &staged.project.root, &staged.project.prepare)?;
    Ok(trace.invocations.iter().any(Invocation::installs_packages))
}

fn note(
    staged: &StagedProject<'_>,
    installed: &[installed::Installed],
) -> Result<Option<String>, ReadError> {
    let root = &staged.project.root;
    if installed
        .iter()
        .any(|one| within(root, &one.folder) || within(&one.folder, root))
    {
        return Ok(Some("node_modules borrowed from the worktree".to_owned()));
    }
    let has_needs = Package::read(staged.tree, root)?
        .dependencies()
        .next()
        .is_some();
    let note = "no node_modules to borrow: install the dependencies in the worktree, or give a `prepare` command";
    Ok(has_needs.then(|| note.to_owned()))
}

fn toolchain(staged: &StagedProject<'_>) -> Option<String> {
    node_version(staged).map(|version| format!("node {version}"))
}

fn node_version(staged: &StagedProject<'_>) -> Option<String> {
    probe::ask_once(staged, "node --version", &[])
}

/// A digest of the package managers on the `PATH` and of the user's settings for them.
fn user_setup(staged: &StagedProject<'_>) -> String {
    let managers =
        ["npm", "pnpm", "yarn", "bun"].map(|name| probe::program(staged.settings.env, name));
    let managers = managers
        .into_iter()
        .flatten()
        .map(|path| probe::stamp(path).into_bytes());
    let home = staged.settings.env.get("HOME").map(Utf8Path::new);
    let settings = USER_SETTINGS.iter().map(|name| {
        home.and_then(|home| fs::read(home.join(name)).ok())
            .unwrap_or_default()
    });
    digest(managers.chain(settings))
}

#[derive(Default)]
struct Modules {
    programs: Vec<Utf8PathBuf>,
    readable: BTreeSet<Utf8PathBuf>,
    has_installed: bool,
    /// Names the installed packages, where tsc's output is to be kept.
    typescript_key: Option<String>,
    note: Option<String>,
}

impl Provision for Modules {
    fn apply(&self, command: &mut Command) {
        command.readable.extend(self.readable.iter().cloned());
        for (name, value) in QUIET_SETTINGS {
            command
                .env
                .entry((*name).to_owned())
                .or_insert_with(|| (*value).to_owned());
        }
        let tasks = TASK_SETTINGS.iter();
        command
            .env
            .extend(tasks.map(|&(name, value)| (name.into(), value.into())));
        // Last, so that a package's program never stands in for the system's.
        if let Some(path) = command.env.get_mut("PATH") {
            path.extend(self.programs.iter().map(|folder| format!(":{folder}")));
        }
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }

    fn around<'a>(&self, staged: &StagedProject<'a>, line: &str) -> Option<Afterwards<'a>> {
        let (packages, settings) = (self.typescript_key.as_ref()?, staged.settings);
        let conditions = (&staged.project.root, settings.env, settings.executor.name());
        let key = format!("tsc {line:?} {packages} {conditions:?}");
        let incremental = typescript::Incremental::seed(staged, key)?;
        Some(Box::new(|has_succeeded| incremental.finish(has_succeeded)))
    }

    fn after_tests(&self, staged: &StagedProject<'_>, run: &mut SuiteRun) -> Result<(), Unready> {
        uninstalled::explain(staged, run)?.map_or(Ok(()), |it| Err(Unready::Environment(it)))
    }

    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        match install::leading_install(line) {
            Some((_, rest)) if self.has_installed => rest,
            _ => Some(line),
        }
    }
}
