//! A stage's lock file and its own target folder.

use std::fs::File;
use std::io::{self, Read, Write};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use super::own_crates::OwnCrates;
use super::warm::Warm;
use super::{LOCK_FILE, MANIFEST};
use crate::digest::digest;
use crate::execute::execute;
use crate::missing::refuse_if_unfetched;
use crate::results::SuiteRun;
use crate::runner::cargo::compiler::Compiler;
use crate::runner::cargo::config::{self, Config};
use crate::runner::report_file;
use crate::staged::{Fingerprint, StagedProject, Unready};
use crate::{dependencies::Provision, folder, probe};
use hostcheck_project::Project;
use hostcheck_project::cargo::packages::{DEVELOPMENT, NORMAL, Packages, dependencies};
use hostcheck_project::toml::Toml;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join};

/// The variables that send cargo's output elsewhere. They outrank every configuration file.
const FOLDER_VARIABLES: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/// A target folder that no other run shares. It starts with copies of the builds that still hold.
pub(super) struct TargetFolder {
    path: Utf8PathBuf,
    /// The stage and its scratch folder.
    private: [Utf8PathBuf; 2],
    tools: Vec<Utf8PathBuf>,
    compiler: Compiler,
    borrowed_lock: bool,
    /// It is dropped first, while the libraries that it names are still in the folder.
    own_crates: Option<OwnCrates>,
    warm: Option<Warm>,
}

impl TargetFolder {
    pub(super) fn new(staged: &StagedProject<'_>) -> Result<Self, Unready> {
        // Tests may count on the usual place, but what a tree brings there is no build of ours.
        let mut path = staged.folder().join("target");
        if path.symlink_metadata().is_ok() {
            path = staged
                .scratch
                .join(format!("target-{}", digest([&staged.project.root])));
        }
        let lock = worktree_lock(staged);
        if let Some(bytes) = &lock {
            let file = File::create_new(staged.folder().join(LOCK_FILE));
            file.and_then(|mut file| file.write_all(bytes))
                .map_err(Unready::io("copy Cargo.lock from the worktree"))?;
        }
        let config = Config::read(staged)?;
        let compiler = Compiler::install(staged, &config);
        let mut target = Self {
            compiler: compiler.map_err(Unready::io("set up the rustc wrapper"))?,
            private: [staged.stage, staged.scratch].map(Utf8Path::to_owned),
            tools: tool_folders(staged),
            borrowed_lock: lock.is_some(),
            own_crates: None,
            warm: None,
            path,
        };
        let (key, has_dependencies) = (cache_key(staged)?, needs_registry(staged)?);
        if has_dependencies {
            if !staged.folder().join(LOCK_FILE).exists() {
                // Where this fails, the dependencies are not here and cargo goes to the network.
                target.run(staged, "cargo generate-lockfile --offline");
            }
            target.warm = Warm::seed(staged, key.clone(), &target.path, &target.compiler);
        }
        // The records of kept builds say what was compiled, which holds only for the same commands.
        let Project { prepare, test, .. } = staged.project;
        let key = format!("{key} in {} for {prepare:?} {test:?}", staged.stage);
        target.own_crates = match OwnCrates::seed(staged, key, &target.path, &target.compiler) {
            Ok(own_crates) => own_crates,
            Err(_) => {
                let start_cold = folder::remove(&target.path).and(target.compiler.forget());
                start_cold.map_err(Unready::io("empty the target folder"))?;
                None
            }
        };
        // Lints run on units alone, so the base builds what they need of the dependencies.
        let mut checks = staged.project.checks.iter();
        if checks.any(|check| check.command.contains("cargo clippy"))
            && staged.is_base
            && target.warm.as_ref().is_some_and(Warm::is_filling)
        {
            target.run(staged, "cargo check --workspace");
        }
        Ok(target)
    }

    fn run(&self, staged: &StagedProject<'_>, line: &str) {
        let mut command = staged.shell(line);
        self.apply(&mut command);
        execute(staged, line, &command, &mut |_| {});
    }
}

impl Provision for TargetFolder {
    fn apply(&self, command: &mut Command) {
        for variable in FOLDER_VARIABLES {
            // Of several projects that one command builds, the first has the folder.
            let set = command.env.get(variable).map(Utf8Path::new);
            if !set.is_some_and(|set| self.private.iter().any(|own| set.starts_with(own))) {
                command.env.insert(variable.into(), self.path.to_string());
            }
        }
        let (name, value) = match &self.own_crates {
            Some(own) => ("HOSTCHECK_INCREMENTAL", own.incremental_folder().into()),
            // No later run would read the state.
            None => ("CARGO_INCREMENTAL", "0".to_owned()),
        };
        command.env.entry(name.into()).or_insert(value);
        command.readable.extend_from_slice(&self.tools);
        self.compiler.watch(command);
    }

    fn after_tests(&self, _: &StagedProject<'_>, run: &mut SuiteRun) -> Result<(), Unready> {
        refuse_if_unfetched(
            run,
            &[
                "error: failed to download",
                "failed to clone into",
                "failed to fetch into",
                "spurious network error",
                "offline mode",
            ],
            "cargo fetch",
        )
    }

    fn note(&self) -> Option<String> {
        let note = "Cargo.lock, which is not in the commit, was borrowed from the worktree";
        self.borrowed_lock.then(|| note.to_owned())
    }
}

/// The worktree's lock file, where the tree has none.
fn worktree_lock(staged: &StagedProject<'_>) -> Option<Vec<u8>> {
    let path = join(&staged.project.root, LOCK_FILE);
    if staged.tree.contains(&path) || !staged.tree.contains(&join(&staged.project.root, MANIFEST)) {
        return None;
    }
    let mut bytes = Vec::new();
    let file = report_file::open(&staged.in_worktree(&path)?);
    let read: io::Result<usize> = file.and_then(|mut file| file.read_to_end(&mut bytes));
    read.ok().and(Toml::parse(&bytes)).map(|_| bytes)
}

/// Whether any package depends on something outside the tree.
fn needs_registry(staged: &StagedProject<'_>) -> Result<bool, ReadError> {
    let tables = [&NORMAL[..], &DEVELOPMENT].concat();
    let packages = Packages::read(staged.tree, &staged.project.root)?;
    Ok(packages.iter().any(|(_, manifest)| {
        let own = dependencies(manifest, &tables)
            .into_iter()
            .map(|d| d.source);
        let shared = manifest.entries(&["workspace", "dependencies"]);
        let mut sources = own.chain(shared.map(|(_, source)| source));
        sources.any(|source| {
            let path = source["path"].as_str();
            source["workspace"].is_null() && path.is_none_or(|path| path.starts_with('/'))
        })
    }))
}

/// What a sandbox must show of the toolchain. Cargo's home also holds credentials.
fn tool_folders(staged: &StagedProject<'_>) -> Vec<Utf8PathBuf> {
    let cargo = probe::home(staged, "CARGO_HOME", ".cargo");
    let parts = cargo
        .iter()
        .flat_map(|home| ["bin", "registry", "git"].map(|f| home.join(f)));
    parts
        .chain(probe::home(staged, "RUSTUP_HOME", ".rustup"))
        .collect()
}

/// Changes with the installed toolchains and the user's cargo configuration.
fn installation(staged: &StagedProject<'_>) -> Vec<String> {
    let mut files = Vec::from_iter(
        ["cargo", "rustc"]
            .iter()
            .flat_map(|name| probe::program(staged.settings.env, name)),
    );
    if let Some(home) = probe::home(staged, "CARGO_HOME", ".cargo") {
        files.extend(["config", "config.toml"].map(|name| home.join(name)));
    }
    if let Some(home) = probe::home(staged, "RUSTUP_HOME", ".rustup") {
        let toolchains = home.join("toolchains").read_dir_utf8();
        let toolchains = toolchains.into_iter().flatten().flatten();
        files.extend(toolchains.map(|toolchain| toolchain.path().join("bin/rustc")));
        files.push(home.join("settings.toml"));
    }
    files.sort();
    files.iter().map(probe::stamp).collect()
}

/// Revisions of one project share an entry. Cargo itself judges which of its builds still serve.
fn cache_key(staged: &StagedProject<'_>) -> Result<String, ReadError> {
    let root = &staged.project.root;
    let packages = Packages::read(staged.tree, root)?;
    let mut names = packages
        .iter()
        .map(|(_, toml)| toml.get(&["package", "name"]));
    let first_name = names.find_map(|name| name.as_str()).unwrap_or_default();
    // A build script may read a variable without telling cargo so.
    let variables = staged
        .settings
        .env
        .iter()
        .map(|(name, value)| format!("{name}={value}"));
    let configuration =
        config::paths(root).filter_map(|(_, path)| staged.tree.text(&path).transpose());
    let configuration = configuration.collect::<Result<Vec<_>, _>>()?;
    let identity = [
        root.clone(),
        first_name.to_owned(),
        staged.settings.executor.name(),
    ];
    let parts = identity
        .into_iter()
        .chain(installation(staged))
        .chain(variables);
    Ok(format!(
        "cargo builds {}",
        digest(parts.chain(configuration))
    ))
}

pub(super) fn fingerprint(staged: &StagedProject<'_>) -> Result<Fingerprint, ReadError> {
    let choice = match pinned_toolchain(staged)? {
        Some(channel) => format!("RUSTUP_TOOLCHAIN=${{RUSTUP_TOOLCHAIN:-{channel}}} "),
        None => String::new(),
    };
    let version = probe::ask_once(
        staged,
        &format!("RUSTUP_AUTO_INSTALL=0 {choice}rustc --version"),
        &tool_folders(staged),
    );
    let lock = worktree_lock(staged);
    let is_locked = lock.is_some()
        || staged.tree.contains(&join(&staged.project.root, LOCK_FILE))
        || !needs_registry(staged)?;
    let parts = installation(staged).into_iter().map(String::into_bytes);
    Ok(Fingerprint {
        dependencies: (is_locked && version.is_some()).then(|| digest(parts.chain(lock))),
        toolchain: version.unwrap_or_default(),
    })
}

/// The channel that the tree's `rust-toolchain` file names.
fn pinned_toolchain(staged: &StagedProject<'_>) -> Result<Option<String>, ReadError> {
    let text = ancestors(&staged.project.root)
        .flat_map(|folder| ["rust-toolchain", "rust-toolchain.toml"].map(|name| join(folder, name)))
        .find_map(|path| staged.tree.text(&path).transpose());
    Ok(text.transpose()?.and_then(|text| channel(&text)))
}

fn channel(text: &str) -> Option<String> {
    let channel = match Toml::parse(text.as_bytes()) {
        Some(toml) => toml.get(&["toolchain", "channel"]).as_str()?.to_owned(),
        None => text.trim().to_owned(),
    };
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    channel.chars().all(is_name).then_some(channel)
}
