//! Adding runs that build a change: with other Cargo features, with Go's build tags, or of a package
//! that the test command leaves out.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::path::{join, within};
use hostcheck_tree::{Files, ReadError};
use serde_json::Value;

use super::go::module_of;
use super::targets::package_of;
use super::{Unbuilt, UnbuiltCause, go_tags};
use crate::cargo::MANIFEST;
use crate::commands::shell::{each_of, in_folder, line};
use crate::go::discover::test_line;
use crate::toml::Toml;
use crate::{Ecosystem, Project, ProjectId, Substitute};

/// What the projects' test commands lack to build some code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// By the folder of their package.
    packages: BTreeMap<String, Wanted>,
    /// Go's lists of build tags, by the folder of their module.
    tags: BTreeMap<String, BTreeSet<String>>,
    /// What runs in place of a project's own command.
    substitutes: BTreeMap<ProjectId, Substitute>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Wanted {
    on: BTreeSet<String>,
    off: BTreeSet<String>,
    /// What must stay on in the run without the default features.
    kept: BTreeSet<String>,
    /// Whether the project's own command builds nothing of the package.
    is_left_out: bool,
}

impl Wanted {
    /// A run with the features that should be on, and one without those that should be off.
    fn commands(&self, declared: &BTreeSet<&str>) -> Vec<String> {
        let is_declared = |name: &&String| declared.contains(name.as_str());
        let command = |flags: &[&str], names: Vec<&String>| {
            let names = Vec::from_iter(names.into_iter().cloned()).join(",");
            let features = ["--features", &names];
            let features = if names.is_empty() { &[][..] } else { &features };
            line(&[&["cargo", "test", "--no-fail-fast"], flags, features].concat())
        };
        let on = || self.on.iter().filter(is_declared);
        let with =
            (self.is_left_out || on().next().is_some()).then(|| command(&[], on().collect()));
        let without = self.off.iter().find(is_declared).map(|_| {
            let rest = self.on.union(&self.kept).filter(is_declared);
            let rest = rest.filter(|name| !self.off.contains(*name));
            command(&["--no-default-features"], rest.collect())
        });
        with.into_iter().chain(without).collect()
    }
}

impl Features {
    /// Whether any of the `changed` files has a build constraint, or is in a package that has features
    /// or is not at the root of one of the tested `projects`.
    pub fn may_hide(
        files: &Files,
        projects: &[Project],
        changed: &[&str],
    ) -> Result<bool, ReadError> {
        let may_be_unbuilt = |(package, manifest): (&str, Toml)| {
            let is_its_own = |it: &Project| is_tested(it, Ecosystem::Cargo) && it.root == package;
            !declared(&manifest).is_empty() || !projects.iter().any(is_its_own)
        };
        for path in changed {
            if path.ends_with(".rs") && package_of(files, path)?.is_some_and(may_be_unbuilt)
                || go_tags::is_constrained(files, path)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// These, and the features by which some of `unbuilt` was left out. Only the CI of the `base`
    /// says which tags may be tried.
    pub fn and_those_of(
        &self,
        base: &Files,
        files: &Files,
        unbuilt: &[Unbuilt],
    ) -> Result<Self, ReadError> {
        let mut all = self.clone();
        for code in unbuilt {
            match &code.cause {
                UnbuiltCause::FeatureOff(name) => {
                    all.want(files, code, |it| it.on.extend([name.clone()]))?;
                }
                UnbuiltCause::FeatureOn { name, needed } => all.want(files, code, |it| {
                    it.off.insert(name.clone());
                    it.kept.extend(needed.iter().cloned());
                })?,
                UnbuiltCause::PackageLeftOut(_) => {
                    all.want(files, code, |it| it.is_left_out = true)?
                }
                UnbuiltCause::GoConstraint(Some(constraint))
                    if go_tags::is_constrained(files, &code.path)?
                        && let Some(module) = module_of(files, &code.path) =>
                {
                    for list in go_tags::tested_by_ci(base, constraint)? {
                        all.tags.entry(module.to_owned()).or_default().insert(list);
                    }
                }
                _ => {}
            }
        }
        Ok(all)
    }

    /// Notes what is wanted of the package that holds `code`.
    fn want(
        &mut self,
        files: &Files,
        code: &Unbuilt,
        note: impl FnOnce(&mut Wanted),
    ) -> Result<(), ReadError> {
        if let Some((package, _)) = package_of(files, &code.path)? {
            note(self.packages.entry(package.to_owned()).or_default());
        }
        Ok(())
    }

    /// These, for runs that go beside the substitutes of some projects' commands. Once a run with
    /// features passes tests, nothing shows that the command before it did not get going.
    #[must_use]
    pub fn beside(mut self, substitutes: impl Iterator<Item = (ProjectId, Substitute)>) -> Self {
        self.substitutes.extend(substitutes);
        self
    }

    /// Makes each project's command also test its packages with, or without, those of the features that
    /// `files` declare. A command that the caller gave stays as it is.
    pub fn turn_on(&self, files: &Files, projects: &mut [Project]) -> Result<(), ReadError> {
        for (package, wanted) in &self.packages {
            let manifest = Toml::read(files, &join(package, MANIFEST))?;
            // The base lacks a package that the unit added.
            if manifest.has(&["package"]) {
                let more = wanted.commands(&declared(&manifest));
                self.extend(projects, Ecosystem::Cargo, package, &more);
            }
        }
        for (module, lists) in &self.tags {
            let kind = self
                .substitutes
                .get(&Project::new(module, Ecosystem::Go).id());
            let lenient = (kind == Some(&Substitute::Lenient)).then_some("-vet=off");
            let tagged = |list: &String| {
                let flags = lenient.into_iter().chain(["-tags", list]);
                test_line(files, module, &Vec::from_iter(flags))
            };
            let more: Vec<_> = lists.iter().map(tagged).collect::<Result<_, _>>()?;
            self.extend(projects, Ecosystem::Go, module, &more);
        }
        Ok(())
    }

    /// Has the tested project that holds `folder` run `more` there too.
    fn extend(
        &self,
        projects: &mut [Project],
        ecosystem: Ecosystem,
        folder: &str,
        more: &[String],
    ) {
        let around = projects
            .iter_mut()
            .filter(|it| is_tested(it, ecosystem) && within(&it.root, folder));
        let holder = around.max_by_key(|project| project.root.len());
        let Some(project) = holder.filter(|it| !it.given_test && !more.is_empty()) else {
            return;
        };
        let more = more.iter().map(|it| in_folder(&project.root, folder, it));
        let kind = self.substitutes.get(&project.id());
        let substitute = kind.and_then(|kind| project.substitute(*kind)).cloned();
        let own = substitute.or(project.test.take());
        project.test = own.map(|own| each_of(&Vec::from_iter([own].into_iter().chain(more))));
        // Neither has the features.
        (project.fallback_test, project.lenient_test) = (None, None);
    }
}

fn is_tested(project: &Project, ecosystem: Ecosystem) -> bool {
    project.ecosystem == ecosystem && project.test.is_some()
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
