//! Which folders are Cargo projects, and their commands.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split};
use hostcheck_tree::{Files, ReadError};

use super::MANIFEST;
use crate::packages::PackageMap;
use crate::project::{CheckCommand, CheckOrigin, Ecosystem, Project};
use crate::toml::Toml;

pub(crate) const CLIPPY_FILES: [&str; 2] = ["clippy.toml", ".clippy.toml"];
pub(crate) const RUSTFMT_FILES: [&str; 2] = ["rustfmt.toml", ".rustfmt.toml"];
/// A package below one of these folders of another is something that the other's tests use.
const AUXILIARY_FOLDERS: [&str; 5] = ["tests", "test", "benches", "fuzz", "target"];

/// One `Cargo.toml`.
struct Manifest {
    toml: Toml,
    members: BTreeSet<String>,
    excluded: BTreeSet<String>,
}

type Manifests<'a> = BTreeMap<&'a str, Manifest>;

impl Manifest {
    fn read(tree: &Files, folder: &str) -> Result<Self, ReadError> {
        let toml = Toml::read(tree, &join(folder, MANIFEST))?;
        let [members, excluded] = ["members", "exclude"].map(|key| {
            let listed = toml.words(&["workspace", key]).into_iter();
            listed.filter_map(|path| resolve(folder, path)).collect()
        });
        Ok(Self {
            toml,
            members,
            excluded,
        })
    }

    /// Cargo takes each package below a workspace for a member, unless it is excluded.
    fn claims(&self, folder: &str) -> bool {
        let is_in = |listed: &BTreeSet<String>| ancestors(folder).any(|it| listed.contains(it));
        self.toml.has(&["workspace"]) && (is_in(&self.members) || !is_in(&self.excluded))
    }
}

pub(crate) fn projects(tree: &Files, packages: &PackageMap<'_>) -> Result<Vec<Project>, ReadError> {
    let read = |folder| Ok((folder, Manifest::read(tree, folder)?));
    let folders = packages.folders(Ecosystem::Cargo).into_iter();
    let manifests: Manifests<'_> = folders.map(read).collect::<Result<_, _>>()?;
    let mut projects = Vec::new();
    for (&folder, Manifest { toml, .. }) in &manifests {
        let mut above = ancestors(folder).skip(1).filter_map(|it| manifests.get(it));
        let is_workspace = toml.has(&["workspace"]);
        let is_member = toml.has(&["package", "workspace"]) || above.any(|it| it.claims(folder));
        if is_auxiliary(folder, toml) || is_member && !is_workspace {
            continue;
        }
        let is_partial = toml.has(&["workspace", "default-members"]);
        let scope = if is_workspace && !is_partial {
            " --workspace"
        } else {
            ""
        };
        let has_known_tests = has_tests(tree, folder, &manifests)?;
        let is_tested = has_known_tests || manifests.len() == 1 && folder.is_empty();
        // One member that does not build here, such as a fuzzer for the nightly compiler, stops the
        // whole workspace. Without the flag, cargo tests the root's package.
        let has_own_tests = is_tested && !scope.is_empty() && toml.has(&["package"]);
        projects.push(Project {
            lenient_test: has_own_tests.then(|| "cargo test --no-fail-fast".to_owned()),
            test: is_tested.then(|| format!("cargo test{scope} --no-fail-fast")),
            checks: checks(tree, folder, &manifests, scope),
            has_known_tests,
            ..Project::new(folder, Ecosystem::Cargo)
        });
    }
    Ok(projects)
}

fn is_auxiliary(folder: &str, manifest: &Toml) -> bool {
    let parents = split(folder).0;
    let is_fixture = parents
        .split('/')
        .any(|name| AUXILIARY_FOLDERS.contains(&name));
    is_fixture || manifest.has(&["package", "metadata", "cargo-fuzz"])
}

/// Whether the folder's command would find a test or a doctest.
fn has_tests(tree: &Files, folder: &str, all: &Manifests<'_>) -> Result<bool, ReadError> {
    let manifest = &all[folder];
    let is_own = |path: &&String| {
        let package = ancestors(path).find(|above| all.contains_key(above));
        package.is_some_and(|package| package == folder || manifest.claims(package))
    };
    let sources = || {
        let files = tree.below(folder).iter();
        files.filter(|path| path.ends_with(".rs")).filter(is_own)
    };
    let in_tests = |path: &String| {
        relative(folder, split(path).0).is_some_and(|f| f.split('/').any(|name| name == "tests"))
    };
    if manifest.toml.has(&["test"]) || sources().any(in_tests) {
        return Ok(true);
    }
    for path in sources() {
        let text = tree.text(path)?.unwrap_or_default();
        // Parsing is slow, and no test or doctest can be written without one of these.
        if !["test", "```", "include_str"]
            .iter()
            .any(|it| text.contains(it))
        {
            continue;
        }
        // What cannot be parsed may hold tests, and so may a Markdown file that is included.
        let holds_tests = read_usage(path, &text).map_or(true, |usage| {
            let mut embedded = usage.strings.iter().filter(|it| it.is_embedded);
            !usage.tests.is_empty()
                || !usage.test_modules.is_empty()
                || embedded.any(|it| it.text.ends_with(".md"))
        });
        if holds_tests {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A plain build is no check: the project does not declare it, and `cargo test` builds.
fn checks(tree: &Files, folder: &str, all: &Manifests<'_>, scope: &str) -> Vec<CheckCommand> {
    let configured = |names: [&str; 2]| {
        ancestors(folder).any(|above| names.iter().any(|name| tree.contains(&join(above, name))))
    };
    let sets_lints =
        |toml: &Toml| toml.has(&["lints", "clippy"]) || toml.has(&["workspace", "lints", "clippy"]);
    let manifest = &all[folder];
    let member_sets_lints = || {
        let below = all
            .range(folder..)
            .take_while(|(it, _)| it.starts_with(folder));
        let mut members = below.filter(|(it, _)| relative(folder, it).is_some());
        members.any(|(member, it)| sets_lints(&it.toml) && manifest.claims(member))
    };
    let mut checks = Vec::new();
    let mut add = |name: &str, command: String| {
        let name = name.to_owned();
        checks.push(CheckCommand {
            name,
            command,
            origin: CheckOrigin::Inferred,
        });
    };
    if configured(CLIPPY_FILES) || sets_lints(&manifest.toml) || member_sets_lints() {
        add("clippy", format!("cargo clippy{scope}"));
    }
    if configured(RUSTFMT_FILES) {
        let scope = if scope.is_empty() { "" } else { " --all" };
        add("rustfmt", format!("cargo fmt{scope} --check"));
    }
    checks
}
