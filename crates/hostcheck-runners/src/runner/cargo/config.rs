//! The runner and the rustc wrapper that cargo would use, were ours not in their place.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Executor, LocalExecutor};
use hostcheck_project::toml::Toml;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join};

use crate::probe;
use crate::staged::StagedProject;

/// The executor's machine need not be this one, so each likely target gets our runner.
pub(super) const TARGETS: [&str; 6] = [
    "x86_64-unknown-linux-gnu",
    "x86_64-unknown-linux-musl",
    "x86_64-apple-darwin",
    "aarch64-unknown-linux-gnu",
    "aarch64-unknown-linux-musl",
    "aarch64-apple-darwin",
];
const FILE_NAMES: [&str; 2] = ["config", "config.toml"];

/// The variable that names the runner for a target.
pub(super) fn runner_variable(target: &str) -> String {
    let target = target.to_uppercase().replace('-', "_");
    format!("CARGO_TARGET_{target}_RUNNER")
}

/// The paths at which a tree can configure cargo for the project at `root`, nearest first.
pub(super) fn paths(root: &str) -> impl Iterator<Item = (&str, String)> {
    ancestors(root)
        .flat_map(|folder| FILE_NAMES.map(|name| (folder, join(folder, &format!(".cargo/{name}")))))
}

/// Cargo's configuration for one project.
pub(super) struct Config<'a> {
    env: &'a BTreeMap<String, String>,
    /// The files, strongest first, each with the folder from which its paths start.
    files: Vec<(Utf8PathBuf, Toml)>,
}

impl<'a> Config<'a> {
    pub(super) fn read(staged: &StagedProject<'a>) -> Result<Self, ReadError> {
        let mut files = Vec::new();
        for (folder, path) in paths(&staged.project.root) {
            files.push((staged.stage.join(folder), Toml::read(staged.tree, &path)?));
        }
        // A sandbox is not shown the user's own files.
        if staged.settings.executor.name() == LocalExecutor::new().name()
            && let Some(home) = probe::home(staged, "CARGO_HOME", ".cargo")
        {
            let own = FILE_NAMES.map(|name| Toml::parse(&fs::read(home.join(name)).ok()?));
            files.extend(own.into_iter().flatten().map(|own| (home.join(".."), own)));
        }
        let env = staged.settings.env;
        Ok(Self { env, files })
    }

    pub(super) fn rustc_wrapper(&self) -> Option<String> {
        let variables = ["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"];
        let set = variables.iter().find_map(|name| self.env.get(*name));
        set.cloned().or_else(|| {
            self.files.iter().find_map(|(folder, file)| {
                let named = file.get(&["build", "rustc-wrapper"]).as_str()?;
                Some(program(folder, named))
            })
        })
    }

    /// The words of the runner for this machine; none where test binaries start by themselves.
    pub(super) fn runner(&self) -> Vec<String> {
        let system = if OS == "macos" { "darwin" } else { OS };
        let is_native = |target: &str| target.starts_with(ARCH) && target.contains(system);
        let mut native = TARGETS.into_iter().filter(|target| is_native(target));
        if let Some(line) = native.find_map(|target| self.env.get(&runner_variable(target))) {
            return line.split_whitespace().map(String::from).collect();
        }
        let conditions = [
            "cfg(all())",
            "cfg(unix)",
            "cfg(not(windows))",
            "cfg(target_family=\"unix\")",
            &format!("cfg(target_os=\"{OS}\")"),
            &format!("cfg(target_arch=\"{ARCH}\")"),
        ];
        for (folder, file) in &self.files {
            let targets = file.entries(&["target"]).map(|(target, _)| target);
            let mut runners = targets
                .filter(|t| is_native(t) || conditions.contains(&t.replace(' ', "").as_str()))
                .map(|target| file.words(&["target", target, "runner"]));
            if let Some([first, rest @ ..]) = runners.find(|words| !words.is_empty()).as_deref() {
                let rest = rest.iter().map(|word| (*word).to_owned());
                return [program(folder, first)].into_iter().chain(rest).collect();
            }
        }
        Vec::new()
    }
}

/// A name with a slash is a path from `folder`. Any other is looked for on the `PATH`.
fn program(folder: &Utf8Path, name: &str) -> String {
    if name.contains('/') {
        folder.join(name).into_string()
    } else {
        name.to_owned()
    }
}
