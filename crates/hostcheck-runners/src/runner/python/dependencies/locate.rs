//! Finding the environment that holds a project's packages, wherever its tool keeps it.
//!
//! Poetry, Pipenv and hatch name an environment for a hash of the project's path. So none of them
//! is started here: that would take a second, and may create an environment.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::python::requirements::conda_name;
use hostcheck_project::toml::Toml;
use hostcheck_tree::path::{ancestors, join};
use sha2::{Digest, Sha256};

use crate::probe;
use crate::staged::StagedProject;

/// The usual names of an environment in a project's folder.
pub(super) const LOCAL_NAMES: [&str; 8] = [
    ".venv",
    "venv",
    "env",
    ".env",
    ".conda",
    ".pixi/envs/test",
    ".pixi/envs/dev",
    ".pixi/envs/default",
];
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// A virtual environment, or one of conda's.
pub(super) struct Found {
    /// Its folder, without links.
    pub(super) folder: Utf8PathBuf,
    /// Its path from the checkout's root, where it lies in one.
    pub(super) name: Option<String>,
}

pub(super) fn is_environment(folder: &Utf8Path) -> bool {
    let is_marked = folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir();
    is_marked && folder.join("bin/python").exists()
}

/// The environment that is active on the `PATH`.
pub(super) fn active(staged: &StagedProject<'_>) -> Option<Utf8PathBuf> {
    let python = probe::program(staged.settings.env, "python3")?;
    Some(python.parent()?.parent()?.to_owned()).filter(|home| is_environment(home))
}

/// The environment whose packages a stage borrows.
pub(super) fn in_use(staged: &StagedProject<'_>) -> Option<Utf8PathBuf> {
    find(staged).map(|it| it.folder).or_else(|| active(staged))
}

/// The worktree's environment for the project or a folder above it, or else the main checkout's.
pub(super) fn find(staged: &StagedProject<'_>) -> Option<Found> {
    let places = || {
        staged.settings.checkouts().flat_map(|checkout| {
            ancestors(&staged.project.root).map(move |folder| (checkout, folder))
        })
    };
    let own = places().find_map(|(checkout, folder)| {
        let mut names = LOCAL_NAMES.into_iter().map(|name| join(folder, name));
        let local = names.find_map(|name| {
            // One that is committed is the unit's word on what Python is.
            let is_committed = !staged.tree.below(&join(&name, "bin")).is_empty()
                || staged.tree.contains(&join(&name, "pyvenv.cfg"));
            let path = staged.in_checkout(checkout, &name)?;
            (!is_committed && is_environment(&path)).then_some((path, Some(name)))
        });
        local.or_else(|| {
            Some((
                kept_elsewhere(
                    staged,
                    &staged
                        .in_checkout(checkout, folder)?
                        .canonicalize_utf8()
                        .ok()?,
                )?,
                None,
            ))
        })
    });
    // What tox or nox left behind is the last resort, and never outranks the caller's choice.
    let left_behind = || {
        let homes = places().flat_map(|(checkout, folder)| {
            [".tox", ".nox"].map(|name| (checkout, join(folder, name)))
        });
        let mut homes = homes.filter(|(_, home)| staged.tree.below(home).is_empty());
        let found = homes.find_map(|(checkout, home)| {
            let is_for_tests = |name: &str| name.starts_with("py") || name.starts_with("test");
            best(entries(&staged.in_checkout(checkout, &home)?, is_for_tests))
        });
        found
            .filter(|_| active(staged).is_none())
            .map(|path| (path, None))
    };
    let (path, name) = own.or_else(left_behind)?;
    Some(Found {
        folder: path.canonicalize_utf8().ok()?,
        name,
    })
}

/// The environment that a tool keeps for the project at `project`, outside the usual places.
fn kept_elsewhere(staged: &StagedProject<'_>, project: &Utf8Path) -> Option<Utf8PathBuf> {
    let tools = Tools { staged, project };
    let has = |name| project.join(name).is_file();
    let by_pyproject = || {
        tools
            .uv()
            .or_else(|| tools.poetry())
            .or_else(|| tools.hatch())
            .or_else(|| tools.pdm())
    };
    (has("pyproject.toml").then(by_pyproject).flatten())
        .or_else(|| has("Pipfile").then(|| tools.pipenv())?)
        .or_else(|| tools.conda())
}

struct Tools<'a> {
    staged: &'a StagedProject<'a>,
    project: &'a Utf8Path,
}

impl Tools<'_> {
    fn uv(&self) -> Option<Utf8PathBuf> {
        best([self.project.join(self.variable("UV_PROJECT_ENVIRONMENT")?)])
    }

    /// `<virtualenvs.path>/<name>-<hash>-py3.12`
    fn poetry(&self) -> Option<Utf8PathBuf> {
        let global = self.user_folders("XDG_CONFIG_HOME", ".config", "Application Support");
        let files = [self.project.join("poetry.toml")]
            .into_iter()
            .chain(global.iter().map(|it| it.join("pypoetry/config.toml")));
        let settings: Vec<Toml> = files
            .filter_map(|it| Toml::parse(read(&it)?.as_bytes()))
            .collect();
        let setting = |variable, keys: &[&str]| {
            self.variable(variable)
                .or_else(|| settings.iter().find_map(|it| it.get(keys).as_str()))
        };
        let caches = match setting("POETRY_CACHE_DIR", &["cache-dir"]) {
            Some(cache) => vec![self.path(cache)],
            None => self
                .user_folders("XDG_CACHE_HOME", ".cache", "Caches")
                .iter()
                .map(|it| it.join("pypoetry"))
                .collect(),
        };
        let path = setting("POETRY_VIRTUALENVS_PATH", &["virtualenvs", "path"]);
        let path = path.unwrap_or("{cache-dir}/virtualenvs");
        let homes = caches
            .iter()
            .map(|cache| self.path(&path.replace("{cache-dir}", cache.as_str())));
        let mark = format!("-{}-py", hash(self.project));
        best(homes.flat_map(|home| entries(&home, |name| name.contains(&mark))))
    }

    /// `<data>/env/virtual/<name>/<hash>/<environment>`
    fn hatch(&self) -> Option<Utf8PathBuf> {
        let data = match self.variable("HATCH_DATA_DIR") {
            Some(data) => vec![self.path(data)],
            None => self
                .user_folders("XDG_DATA_HOME", ".local/share", "Application Support")
                .iter()
                .map(|it| it.join("hatch"))
                .collect(),
        };
        let projects = data
            .iter()
            .flat_map(|it| entries(&it.join("env/virtual"), |_| true));
        let hash = hash(self.project);
        best(projects.flat_map(|it| entries(&it.join(&hash), |name| !name.ends_with("-build"))))
    }

    fn pdm(&self) -> Option<Utf8PathBuf> {
        let python = self.path(read(&self.project.join(".pdm-python"))?.trim());
        best([python.parent()?.parent()?.to_owned()])
    }

    /// `<WORKON_HOME>/<name>-<hash of the Pipfile's path>`
    fn pipenv(&self) -> Option<Utf8PathBuf> {
        let home = match self.variable("WORKON_HOME") {
            Some(home) => self.path(home),
            None => probe::home(self.staged, "XDG_DATA_HOME", ".local/share")?.join("virtualenvs"),
        };
        let mark = format!("-{}", hash(&self.project.join("Pipfile")));
        best(entries(&home, |name| name.contains(&mark)))
    }

    /// The one that `environment.yml` names, among those that conda or mamba has made.
    fn conda(&self) -> Option<Utf8PathBuf> {
        let files = ["environment-dev.yml", "environment.yml", "environment.yaml"].into_iter();
        let mut names = files.filter_map(|it| conda_name(&read(&self.project.join(it))?));
        names.find_map(|name| {
            let listed = read(&self.path("~/.conda/environments.txt")).unwrap_or_default();
            let listed = listed
                .lines()
                .map(Utf8PathBuf::from)
                .filter(|it| it.file_name() == Some(&name));
            let homes = self
                .variable("CONDA_ENVS_PATH")
                .into_iter()
                .flat_map(|it| it.split(':').map(Utf8PathBuf::from));
            let homes = homes.chain(
                self.variable("MAMBA_ROOT_PREFIX")
                    .map(|it| self.path(it).join("envs")),
            );
            best(listed.chain(homes.map(|home| home.join(&name))))
        })
    }

    fn variable(&self, name: &str) -> Option<&str> {
        let value = self.staged.settings.env.get(name);
        value.map(String::as_str).filter(|it| !it.is_empty())
    }

    /// A path of a setting, which may start at the project or at `~`.
    fn path(&self, text: &str) -> Utf8PathBuf {
        match (text.strip_prefix("~/"), self.variable("HOME")) {
            (Some(rest), Some(home)) => Utf8Path::new(home).join(rest),
            _ => self.project.join(text),
        }
    }

    /// One of the user's folders, as Linux and as macOS have it.
    fn user_folders(&self, variable: &str, on_linux: &str, in_library: &str) -> Vec<Utf8PathBuf> {
        let on_macos = self.path("~/Library").join(in_library);
        probe::home(self.staged, variable, on_linux)
            .into_iter()
            .chain([on_macos])
            .collect()
    }
}

/// Of several environments, one with pytest, and of those the one that was made last.
fn best(folders: impl IntoIterator<Item = Utf8PathBuf>) -> Option<Utf8PathBuf> {
    let environments = folders.into_iter().filter(|it| is_environment(it));
    environments.max_by_key(|it| {
        let made = it.join("bin").metadata().and_then(|bin| bin.modified());
        (it.join("bin/pytest").exists(), made.ok())
    })
}

fn entries(folder: &Utf8Path, is_wanted: impl Fn(&str) -> bool) -> Vec<Utf8PathBuf> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries
        .filter(|it| is_wanted(it.file_name()))
        .map(camino::Utf8DirEntry::into_path)
        .collect()
}

/// A small file of settings. Without it, the environment is looked for in the other places.
fn read(path: &Utf8Path) -> Option<String> {
    let file = path.metadata().ok()?;
    (file.is_file() && file.len() <= MAX_SETTINGS_BYTES).then(|| fs::read_to_string(path).ok())?
}

fn hash(path: &Utf8Path) -> String {
    URL_SAFE.encode(&Sha256::digest(path.as_str())[..6])
}
