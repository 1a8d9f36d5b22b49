//! Turning on the Cargo features that a change lies behind.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::path::{join, within};
use hostcheck_tree::{Files, ReadError};
use serde_json::Value;

use super::targets::package_of;
use super::{Unbuilt, UnbuiltCause};
use crate::cargo::MANIFEST;
use crate::commands::shell::{each_of, in_folder, line};
use crate::toml::Toml;
use crate::{Ecosystem, Project, ProjectId, Substitute};

/// Features that the projects' test commands leave off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// By the folder of their package.
    names: BTreeMap<String, BTreeSet<String>>,
    /// What runs in place of a project's own command.
    substitutes: BTreeMap<ProjectId, Substitute>,
}

impl Features {
    /// Whether any of the `changed` files is in a package that has features.
    pub fn may_hide(files: &Files, changed: &[&str]) -> Result<bool, ReadError> {
        for path in changed.iter().filter(|path| path.ends_with(".rs")) {
            if package_of(files, path)?.is_some_and(|(_, manifest)| !declared(&manifest).is_empty())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// These, and the features for want of which some of `unbuilt` was left out.
    pub fn and_those_of(&self, files: &Files, unbuilt: &[Unbuilt]) -> Result<Self, ReadError> {
        let mut all = self.clone();
        for code in unbuilt {
            if let UnbuiltCause::FeatureOff(name) = &code.cause
                && let Some((package, _)) = package_of(files, &code.path)?
            {
                all.names
                    .entry(package.to_owned())
                    .or_default()
                    .insert(name.clone());
            }
        }
        Ok(all)
    }

    /// These, for runs that go beside the substitutes of some projects' commands. Once a run with
    /// features passes tests, nothing shows that the command before it did not get going.
    #[must_use]
    pub fn beside(mut self, substitutes: impl Iterator<Item = (ProjectId, Substitute)>) -> Self {
        self.substitutes.extend(substitutes);
        self
    }

    /// Makes each project's command also test its packages with those of the features that
    /// `files` declare. A command that the caller gave stays as it is.
    pub fn turn_on(&self, files: &Files, projects: &mut [Project]) -> Result<(), ReadError> {
        for (package, wanted) in &self.names {
            let manifest = Toml::read(files, &join(package, MANIFEST))?;
            let declared = declared(&manifest);
            let names: Vec<&str> = wanted
                .iter()
                .map(String::as_str)
                .filter(|it| declared.contains(it))
                .collect();
            let around = projects
                .iter_mut()
                .filter(|it| it.ecosystem == Ecosystem::Cargo && within(&it.root, package));
            let holder = around.max_by_key(|project| project.root.len());
            let Some(project) = holder.filter(|it| !it.given_test && !names.is_empty()) else {
                continue;
            };
            let more = line(&[
                "cargo",
                "test",
                "--no-fail-fast",
                "--features",
                &names.join(","),
            ]);
            let more = in_folder(&project.root, package, &more);
            let kind = self.substitutes.get(&project.id());
            let substitute = kind.and_then(|kind| project.substitute(*kind)).cloned();
            let own = substitute.or(project.test.take());
            project.test = own.map(|own| each_of(&[own, more]));
            // Neither has the features.
            (project.fallback_test, project.lenient_test) = (None, None);
        }
        Ok(())
    }
}

/// The package's features. An optional dependency is one too.
fn declared(manifest: &Toml) -> BTreeSet<&str> {
    let optional = manifest
        .entries(&["dependencies"])
        .filter(|(_, it)| it["optional"] == Value::Bool(true));
    let all = manifest
        .entries(&["features"])
        .chain(optional)
        .map(|(name, _)| name);
    all.filter(|name| *name != "default").collect()
}
