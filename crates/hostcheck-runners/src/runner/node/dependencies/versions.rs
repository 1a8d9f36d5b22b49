//! Holding the installed packages, and Node itself, against the versions that a project asks for.

use std::collections::{BTreeSet, HashSet};

use hostcheck_project::node::package::{MANIFEST, Package, package_folders};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::ancestors;
use nodejs_semver::{Range, Version};
use serde_json::Value;

use super::installed::Installed;
use super::uninstalled::remedy;
use crate::dependencies::{Need, Unmet};
use crate::runner::report_file;
use crate::staged::StagedProject;

/// `lent` is `None` where the project installs its own packages.
pub(super) fn unmet(
    staged: &StagedProject<'_>,
    lent: Option<&[Installed]>,
    node: Option<&str>,
) -> Result<Vec<Unmet>, ReadError> {
    let (tree, root) = (staged.tree, staged.project.root.as_str());
    let folders = package_folders(tree);
    let mut asking = BTreeSet::from([root]);
    // The stage has its own copy of a workspace, and an override outranks what a package asks for.
    let mut settled = HashSet::new();
    for folder in ancestors(root) {
        let package = Package::read(tree, folder)?;
        let members = package.members(tree, &folders)?;
        if folder == root {
            asking.extend(&members);
        } else if members.contains(&root) {
            asking.insert(folder);
        }
        settled.extend(package.overridden(tree)?);
        for member in members {
            settled.extend(Package::read(tree, member)?.name().map(str::to_owned));
        }
    }

    let mut found = Vec::new();
    for folder in asking {
        let package = Package::read(tree, folder)?;
        found.extend(unsuited_node(&package.json, node, "the project"));
        let Some(lent) = lent else { continue };
        let remedy = remedy(tree, folder)?;
        for (name, wanted) in package.dependencies() {
            let Some(range) = range(wanted).filter(|_| !settled.contains(name)) else {
                continue;
            };
            let manifest = manifest_of(lent, folder, name);
            found.extend(unsuited_node(&manifest, node, name));
            let installed = manifest["version"].as_str();
            let is_unmet = match installed {
                Some(version) => excludes(&range, version),
                None => manifest.is_null() && package.json["optionalDependencies"][name].is_null(),
            };
            found.extend(is_unmet.then(|| Unmet {
                name: name.to_owned(),
                wanted: wanted.to_owned(),
                installed: installed.map(str::to_owned),
                need: match package.json["dependencies"][name] == wanted {
                    true => Need::Product,
                    false => Need::Optional,
                },
                remedy: remedy.clone(),
            }));
        }
    }
    Ok(found)
}

/// The manifest of the package that `folder` finds under `name`, or null.
fn manifest_of(lent: &[Installed], folder: &str, name: &str) -> Value {
    let places = ancestors(folder).filter_map(|it| lent.iter().find(|one| one.folder == it));
    let mut texts = places.map(|one| report_file::read(&one.real.join(name).join(MANIFEST)));
    let text = texts.find_map(Result::ok).unwrap_or_default();
    serde_json::from_slice(&text).unwrap_or_default()
}

/// The version of Node that `manifest` asks for, if this one will not do.
fn unsuited_node(manifest: &Value, node: Option<&str>, asker: &str) -> Option<Unmet> {
    let (wanted, node) = (manifest["engines"]["node"].as_str()?, node?);
    excludes(&range(wanted)?, node).then(|| Unmet {
        name: "node".to_owned(),
        wanted: wanted.to_owned(),
        installed: Some(node.to_owned()),
        need: Need::Runtime,
        remedy: format!("put a Node that suits {asker} first on the `PATH`"),
    })
}

/// `None` for a tag, a path, an address or an alias.
fn range(wanted: &str) -> Option<Range> {
    Range::parse(wanted)
        .ok()
        .filter(|_| !wanted.contains([':', '/']))
}

fn excludes(range: &Range, version: &str) -> bool {
    Version::parse(version).is_ok_and(|it| !range.satisfies_with_prerelease(&it, true))
}
