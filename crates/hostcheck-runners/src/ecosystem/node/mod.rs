//! Projects that npm, pnpm or yarn manage.

mod borrow;
mod discovery;
mod imports;
mod install;
mod installed;
mod invoked;
mod layout;
mod named;
mod names;
mod object;
pub(crate) mod package;
mod restore;
pub(crate) mod script;

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use super::{Conventions, ProjectLayout, Provision, probe};
use crate::reach::{Invocation, Reach};
use crate::text::digest;
use crate::tree::{ancestors, join, within};
use crate::{Ecosystem, Fingerprint, Project, Site, Tree, Unready};

/// Settings that keep a package manager from looking for updates or reinstalling before a script.
const QUIET_SETTINGS: &[(&str, &str)] = &[
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
];
/// The user's files that change how scripts run.
const USER_SETTINGS: &[&str] = &[".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc"];

pub(crate) struct Node;

impl Conventions for Node {
    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Node
    }

    fn discover(&self, tree: &dyn Tree) -> Vec<Project> {
        discovery::discover(tree)
    }

    fn layout<'a>(
        &self,
        project: &'a Project,
        base: &'a dyn Tree,
        unit: &'a dyn Tree,
    ) -> Box<dyn ProjectLayout + 'a> {
        Box::new(layout::NodeLayout::new(project, base, unit))
    }

    fn provide(&self, site: &Site<'_>) -> Result<Box<dyn Provision>, Unready> {
        let programs = ancestors(&site.project.root)
            .map(|folder| site.stage.join(join(folder, "node_modules/.bin")));
        let mut modules = Modules {
            programs: programs.collect(),
            ..Modules::default()
        };
        let prepare = site.project.prepare.as_deref();
        if let Some((line, _)) = prepare.and_then(install::leading_install) {
            let tools = format!(
                "{} {}",
                toolchain(site).unwrap_or_default(),
                user_setup(site)
            );
            let was_cached = install::install(site, line, &tools)?;
            let how = if was_cached {
                ", cached by lock file"
            } else {
                ""
            };
            modules.note = Some(format!("node_modules installed by `{line}`{how}"));
            modules.has_installed = true;
        } else if prepare_installs(site) {
            // An installation over borrowed packages would write through the links.
            modules.note = Some("node_modules installed by `prepare`".to_owned());
        } else {
            let installed = installed::find(site);
            let borrowed = borrow::borrow(site, &installed);
            modules.readable =
                borrowed.map_err(Unready::io("borrow the worktree's node_modules"))?;
            modules.note = note(site, &installed);
        }
        Ok(Box::new(modules))
    }

    fn fingerprint(&self, site: &Site<'_>) -> Fingerprint {
        let toolchain = toolchain(site);
        let stamps = if prepare_installs(site) {
            ancestors(&site.project.root)
                .any(|folder| install::is_locked(site, folder))
                .then(Vec::new)
        } else {
            Some(
                installed::find(site)
                    .iter()
                    .flat_map(|one| one.stamps())
                    .collect(),
            )
        };
        let stamps = stamps.filter(|_| toolchain.is_some());
        Fingerprint {
            toolchain: toolchain.unwrap_or_default(),
            dependencies: stamps.map(|stamps| digest(stamps.into_iter().chain([user_setup(site)]))),
        }
    }
}

fn prepare_installs(site: &Site<'_>) -> bool {
    let reach = Reach::new(site.tree, &site.project.root, &site.project.prepare);
    reach.invocations.iter().any(Invocation::installs_packages)
}

fn note(site: &Site<'_>, installed: &[installed::Installed]) -> Option<String> {
    let root = &site.project.root;
    if installed
        .iter()
        .any(|one| within(root, &one.folder) || within(&one.folder, root))
    {
        return Some("node_modules borrowed from the worktree".to_owned());
    }
    let has_needs = package::Package::read(site.tree, root)
        .dependencies()
        .next()
        .is_some();
    has_needs.then(|| "no node_modules to borrow: install the dependencies in the worktree, or give a `prepare` command".to_owned())
}

fn toolchain(site: &Site<'_>) -> Option<String> {
    probe::ask(site, "node --version", &[]).map(|version| format!("node {version}"))
}

/// A digest of the package managers on the `PATH` and of the user's settings for them.
fn user_setup(site: &Site<'_>) -> String {
    let managers = ["npm", "pnpm", "yarn"].map(|name| probe::program(site.setting.env, name));
    let managers = managers
        .into_iter()
        .flatten()
        .map(|path| probe::stamp(path).into_bytes());
    let home = site.setting.env.get("HOME").map(Utf8Path::new);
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
        // Last, so that a package's program never stands in for the system's.
        if let Some(path) = command.env.get_mut("PATH") {
            path.extend(self.programs.iter().map(|folder| format!(":{folder}")));
        }
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }

    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        match install::leading_install(line) {
            Some((_, rest)) if self.has_installed => rest,
            _ => Some(line),
        }
    }
}
