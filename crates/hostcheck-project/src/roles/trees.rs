//! The two trees, their projects and the base's commands, as the rules and every ecosystem see them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hostcheck_syntax::usage::{Usage, read_usage};
use hostcheck_tree::path::{ancestors, join, within};
use hostcheck_tree::{Files, ReadError};

use super::once_map::OnceMap;
use crate::commands::Trace;
use crate::node::workspace::PackageCache;
use crate::packages::PackageMap;
use crate::project::{Ecosystem, Project, Purpose};

/// One tree, with what has been parsed of it.
pub(crate) struct ParsedTree<'a> {
    pub(crate) files: &'a Files,
    pub(crate) is_base: bool,
    usages: OnceMap<String, Usage>,
}

impl<'a> ParsedTree<'a> {
    fn new(files: &'a Files, is_base: bool) -> Self {
        Self {
            files,
            is_base,
            usages: OnceMap::default(),
        }
    }

    /// A file's text; empty where there is no such file.
    pub(crate) fn text(&self, path: &str) -> Result<String, ReadError> {
        Ok(self.files.text(path)?.unwrap_or_default())
    }

    /// What a file imports, names and declares. One that is too large to parse uses nothing.
    pub(crate) fn usage(&self, path: &str) -> Result<Arc<Usage>, ReadError> {
        let read = || Ok(read_usage(path, &self.text(path)?).unwrap_or_default());
        self.usages.get(path.to_owned(), read)
    }

    /// The same, for a question whose answer is "no" unless the text has one of `words`.
    /// Most source has none, and is then not parsed.
    pub(crate) fn usage_with<'w>(
        &self,
        path: &str,
        words: impl IntoIterator<Item = &'w str>,
    ) -> Result<Arc<Usage>, ReadError> {
        let text = self.text(path)?;
        if words.into_iter().any(|word| text.contains(word)) {
            self.usage(path)
        } else {
            Ok(Arc::default())
        }
    }

    /// The files directly in `folder`.
    pub(crate) fn files_in(&self, folder: &str) -> Vec<&'a str> {
        let name_start = join(folder, "").len();
        let (mut rest, mut found) = (self.files.below(folder), Vec::new());
        while let Some(path) = rest.first() {
            let skipped = match path[name_start..].find('/') {
                Some(end) => self.files.below(&path[..name_start + end]).len(),
                None => {
                    found.push(path.as_str());
                    1
                }
            };
            rest = rest.get(skipped.max(1)..).unwrap_or_default();
        }
        found
    }

    /// The files whose paths start with `prefix`.
    pub(crate) fn starting_with(&self, prefix: &str) -> &'a [String] {
        let paths = self.files.paths();
        let rest = &paths[paths.partition_point(|path| path.as_str() < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }
}

/// What every rule starts from.
pub(crate) struct Trees<'a> {
    pub(crate) base: ParsedTree<'a>,
    pub(crate) unit: ParsedTree<'a>,
    projects: BTreeMap<&'a str, Vec<&'a Project>>,
    roots: BTreeSet<(Ecosystem, String)>,
    /// What all projects' test commands lead to.
    tests: Trace,
    /// What all projects' checks lead to.
    checks: Trace,
    packages: OnceMap<(), PackageMap<'a>>,
}

impl<'a> Trees<'a> {
    pub(crate) fn new(
        projects: &'a [Project],
        base: &'a Files,
        unit: &'a Files,
    ) -> Result<Self, ReadError> {
        // A member's script may name other members, and so lead to reading every manifest.
        let mut manifests = PackageCache::new(base);
        let mut trace = |purpose| {
            let mut all = Trace::default();
            for project in projects {
                let own = Trace::of_with_cache(&mut manifests, project, purpose)?;
                let prepared = Trace::with_cache(&mut manifests, &project.root, &project.prepare)?;
                all.files.extend(own.files);
                all.file_patterns.extend(own.file_patterns);
                all.invocations.extend(own.invocations);
                all.scripts.extend(own.scripts);
                all.scripts.extend(prepared.scripts);
            }
            Ok::<_, ReadError>(all)
        };
        let mut by_root: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for project in projects {
            by_root.entry(&*project.root).or_default().push(project);
        }
        let roots = projects.iter().map(|it| (it.ecosystem, it.root.clone()));
        Ok(Self {
            base: ParsedTree::new(base, true),
            unit: ParsedTree::new(unit, false),
            projects: by_root,
            roots: roots.collect(),
            tests: trace(Purpose::Tests)?,
            checks: trace(Purpose::Checks)?,
            packages: OnceMap::default(),
        })
    }

    pub(crate) fn trace(&self, purpose: Purpose) -> &Trace {
        match purpose {
            Purpose::Tests => &self.tests,
            Purpose::Checks => &self.checks,
        }
    }

    /// The tree that says what a file or folder is: the base, unless only the unit has it.
    pub(crate) fn deciding(&self, path: &str) -> &ParsedTree<'a> {
        let base = self.base.files;
        if base.contains(path) || !base.below(path).is_empty() {
            &self.base
        } else {
            &self.unit
        }
    }

    /// What a file uses, as the base has it or else as the unit added it.
    pub(crate) fn usage(&self, path: &str) -> Result<Arc<Usage>, ReadError> {
        self.deciding(path).usage(path)
    }

    /// Whether a package of the base lists `folder` as a member, or depends on it.
    pub(crate) fn is_member(&self, folder: &str) -> Result<bool, ReadError> {
        let packages = self
            .packages
            .get((), || PackageMap::read(self.base.files))?;
        Ok(packages.is_confirmed(folder))
    }

    /// The projects at or above `path`, the nearest first.
    pub(crate) fn projects_above(&self, path: &str) -> impl Iterator<Item = &'a Project> {
        let found = ancestors(path).filter_map(|folder| self.projects.get(folder));
        found.flatten().copied()
    }

    /// The folder of the nearest project of an ecosystem at or above `path`.
    pub(crate) fn root_above(&self, ecosystem: Ecosystem, path: &str) -> Option<&'a str> {
        let mut projects = self.projects_above(path);
        let project = projects.find(|project| project.ecosystem == ecosystem)?;
        Some(&project.root)
    }

    /// The folders of an ecosystem's projects in or below `folder`.
    pub(crate) fn roots_below(
        &self,
        ecosystem: Ecosystem,
        folder: &str,
    ) -> impl Iterator<Item = &str> {
        let from = self.roots.range((ecosystem, folder.to_owned())..);
        let alike = from.take_while(move |it| it.0 == ecosystem && it.1.starts_with(folder));
        let roots = alike.map(|(_, root)| root.as_str());
        roots.filter(move |root| within(folder, root))
    }

    /// Whether an ecosystem's tools look in `folder`: it is in one of its projects, or above one.
    pub(crate) fn is_searched(&self, ecosystem: Ecosystem, folder: &str) -> bool {
        self.root_above(ecosystem, folder).is_some()
            || self.roots_below(ecosystem, folder).next().is_some()
    }
}
