//! Holding the installed packages against the versions that a project asks for.

use std::collections::HashMap;

use camino::Utf8Path;
use hostcheck_project::python::requirements::{Requirement, declared, overridden};
use hostcheck_project::python::settings::Settings;
use hostcheck_tree::ReadError;
use pep440_rs::{Version, VersionSpecifiers};

use super::interpreter::package_folders;
use super::locate;
use super::uninstalled::remedy;
use crate::dependencies::{Need, Unmet};
use crate::staged::StagedProject;

/// Only packages that are installed are listed, since most extras and groups never are.
pub(super) fn unmet(staged: &StagedProject<'_>) -> Result<Vec<Unmet>, ReadError> {
    // What `prepare` installs is not known before it has run.
    let Some(environment) = locate::in_use(staged).filter(|_| staged.project.prepare.is_none())
    else {
        return Ok(Vec::new());
    };
    let mut installed = installed(&environment);
    let settings = Settings::read(staged.tree, &staged.project.root)?;
    for pinned in overridden(&settings) {
        installed.remove(&normal(&pinned.name));
    }
    let declared = declared(staged.tree, &settings)?;
    let excluded = |it: &Requirement| {
        let version = installed.get(&normal(&it.name))?;
        let wanted: VersionSpecifiers = it.versions().parse().ok()?;
        (!it.has_a_marker && !wanted.contains(version)).then_some(version)
    };
    // Extras and tox's environments may rule each other out, so any one of them will do.
    let is_binding = |it: &Requirement| {
        let mut namesakes =
            (declared.iter()).filter(|other| normal(&other.name) == normal(&it.name));
        it.is_always_needed || namesakes.all(|other| excluded(other).is_some())
    };
    let unmet = declared.iter().filter_map(|it| {
        let version = excluded(it).filter(|_| is_binding(it))?;
        Some(Unmet {
            name: it.name.clone(),
            wanted: it.versions().to_owned(),
            installed: Some(version.to_string()),
            need: match it.is_always_needed {
                true => Need::Product,
                false => Need::Optional,
            },
            remedy: remedy(staged, Some(&environment), &[it]),
        })
    });
    Ok(unmet.collect())
}

/// Each package's version, from its folder `name-version.dist-info`. One that was installed from a
/// folder or an address is left out: its code moves on without that name.
fn installed(environment: &Utf8Path) -> HashMap<String, Version> {
    let folders = package_folders(environment);
    let entries = folders.iter().flat_map(|it| it.read_dir_utf8()).flatten();
    let read = |entry: camino::Utf8DirEntry| {
        let (name, version) = (entry.file_name().strip_suffix(".dist-info")?).rsplit_once('-')?;
        let is_released = !entry.path().join("direct_url.json").exists();
        is_released.then_some((normal(name), version.parse().ok()?))
    };
    entries.flatten().filter_map(read).collect()
}

/// One spelling for the names that pip takes to be the same.
fn normal(name: &str) -> String {
    name.to_lowercase().replace(['-', '.'], "_")
}
