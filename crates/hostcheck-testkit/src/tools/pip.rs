use std::os::unix::fs::symlink;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use super::{cache, python};

/// The pinned pytest.
pub const PYTEST: &str = "pytest==9.2.0";
/// The pinned ruff.
pub const RUFF: &str = "ruff==0.17.8";
/// The pinned mypy.
pub const MYPY: &str = "mypy==1.15.0";

/// A Python virtual environment that tests share, and so must not change.
#[derive(Clone, Debug)]
pub struct Venv {
    path: Utf8PathBuf,
}

/// These packages, each given as `name==version`, in one virtual environment.
pub fn pip_packages(packages: &[&str]) -> Option<Venv> {
    let python = python()?;
    let path = cache::installed("pip", packages, |folder| {
        cache::run(Command::new(python).args(["-m", "venv", folder.as_str()]));
        if !packages.is_empty() {
            cache::run(
                Command::new(folder.join("bin/python"))
                    .args(["-m", "pip", "install", "--disable-pip-version-check"])
                    .args(packages),
            );
        }
    });
    Some(Venv { path })
}

impl Venv {
    /// The environment's root.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The folder of its programs.
    pub fn bin(&self) -> Utf8PathBuf {
        self.path.join("bin")
    }

    /// Its interpreter.
    pub fn python(&self) -> Utf8PathBuf {
        self.bin().join("python")
    }

    /// Links it into `project` as `.venv`. The project should ignore that name, without a slash.
    pub fn link_into(&self, project: &Utf8Path) {
        symlink(&self.path, project.join(".venv")).expect("a link to the environment");
    }
}
