//! The build that has to come before a project's tests, because they import its output.
//!
//! Output is what git ignores and the commit lacks. Tests reach it by a path such as
//! `../dist/cart.js`, or through a package of the tree that has an entry point there.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};
use hostcheck_tree::{Files, Globs, ReadError};

use super::package::{MANIFEST, Package};
use super::workspace::PackageCache;
use crate::commands::shell::in_folder;
use crate::commands::{Invocation, Trace};

const BUILD_SCRIPTS: [&str; 2] = ["build", "compile"];
/// With one of these, a package's name may lead to its source and not to its entry points.
const ALIAS_KEYS: [&str; 4] = ["moduleNameMapper", "alias", "\"paths\"", "tsconfigPaths"];
const ALIAS_FILES: [&str; 5] = [
    MANIFEST,
    "tsconfig",
    "jest.config",
    "vite.config",
    "vitest.",
];

/// Dependencies are followed by recursion, and a chain of them may be as long as the tree is large.
const MAX_CHAIN: usize = 200;

/// The builds of one tree.
pub(super) struct Builds<'a> {
    tree: &'a Files,
    /// The packages that have a build script, by folder, each with that script's name.
    scripts: BTreeMap<&'a str, &'static str>,
    /// The folders of the packages that cannot be imported before a build, by name.
    unbuilt: BTreeMap<String, &'a str>,
    /// The same for those of which some entry point needs one, such as that for `import`.
    partly_unbuilt: BTreeMap<String, &'a str>,
}

impl<'a> Builds<'a> {
    pub(super) fn read(
        cache: &mut PackageCache<'a>,
        folders: &[&'a str],
    ) -> Result<Self, ReadError> {
        let mut builds = Self {
            tree: cache.tree(),
            scripts: BTreeMap::new(),
            unbuilt: BTreeMap::new(),
            partly_unbuilt: BTreeMap::new(),
        };
        for &folder in folders {
            let package = cache.get(folder)?;
            let mut scripts = BUILD_SCRIPTS.into_iter();
            let script = scripts.find(|it| package.script(it).is_some());
            builds.scripts.extend(script.map(|it| (folder, it)));
            if builds.builder_of(folder).is_some() {
                builds.note_entry_points(&package, folder)?;
            }
        }
        Ok(builds)
    }

    /// The line that builds what the tests of the project at `root` import, unless `tests` does.
    pub(super) fn before_tests(
        &self,
        cache: &mut PackageCache<'_>,
        root: &str,
        test_files: impl Iterator<Item = &'a String>,
        tests: &Trace,
        manager: &str,
    ) -> Result<Option<String>, ReadError> {
        if self.scripts.is_empty() {
            return Ok(None);
        }
        let mut needed = Vec::new();
        if !self.unbuilt.is_empty() && !self.has_aliases(root)? {
            let members = cache.workspace_at(root)?;
            for user in members.members.keys().map(String::as_str).chain([root]) {
                self.add_dependencies(cache, user, &mut BTreeSet::new(), &mut needed)?;
            }
        }
        for path in test_files {
            needed.extend(self.imported_by(path, root)?);
        }
        let mut lines = Vec::new();
        // A workspace's own build knows the order of its members' builds.
        let is_whole = |it: &&str| needed.len() > 1 && needed.iter().all(|own| within(it, own));
        let whole = ancestors(root)
            .filter_map(|it| self.builder_of(it))
            .find(is_whole);
        for folder in whole.map_or(needed.clone(), |it| vec![it]) {
            let Some(folder) = self.builder_of(folder) else {
                continue;
            };
            let build = format!("{manager} run {}", self.scripts[folder]);
            let trace = Trace::with_cache(cache, folder, [&build])?;
            let is_done = |it| tests.programs.contains(it);
            let line = match in_folder(root, folder, &build) {
                line if line == build => line,
                line => format!("({line})"),
            };
            if !trace.programs.iter().all(is_done)
                && !trace.programs.iter().any(super::checks::watches)
                && !trace.invocations.iter().any(Invocation::installs_packages)
                && !lines.contains(&line)
            {
                lines.push(line);
            }
        }
        Ok((!lines.is_empty()).then(|| lines.join(" && ")))
    }

    /// Adds the unbuilt packages that `user` depends on, each after its own dependencies.
    fn add_dependencies(
        &self,
        cache: &mut PackageCache<'_>,
        user: &str,
        seen: &mut BTreeSet<&'a str>,
        needed: &mut Vec<&'a str>,
    ) -> Result<(), ReadError> {
        for (name, _) in cache.get(user)?.dependencies() {
            if let Some(&folder) = self.unbuilt.get(name)
                && folder != user
                && !needed.contains(&folder)
                && seen.len() < MAX_CHAIN
                && seen.insert(folder)
            {
                self.add_dependencies(cache, folder, seen, needed)?;
                needed.push(folder);
            }
        }
        Ok(())
    }

    /// The package whose output a test file imports.
    fn imported_by(&self, path: &str, root: &str) -> Result<Option<&'a str>, ReadError> {
        let text = self.tree.text(path)?.unwrap_or_default();
        // Parsing is slow, so it only confirms that a string which leads there is an import.
        for word in BTreeSet::from_iter(text.split(['\'', '"'])) {
            let builder = match resolve(split(path).0, word).filter(|_| word.starts_with('.')) {
                Some(target)
                    if self.unbuilt.values().any(|it| *it == target)
                        || self.is_output(&target)? =>
                {
                    self.builder_of(&target)
                }
                Some(_) => None,
                // A package's name, perhaps with a path in it.
                None => match ancestors(word)
                    .find_map(|name| self.partly_unbuilt.get(name).filter(|_| !name.is_empty()))
                {
                    Some(folder) if !self.has_aliases(root)? => self.builder_of(folder),
                    _ => None,
                },
            };
            let imports = || read_usage(path, &text).unwrap_or_default().imports;
            if builder.is_some() && imports().iter().any(|it| it == word) {
                return Ok(builder);
            }
        }
        Ok(None)
    }

    /// The nearest package at or above `path` that has a build script.
    fn builder_of(&self, path: &str) -> Option<&'a str> {
        ancestors(path).find_map(|it| Some(*self.scripts.get_key_value(it)?.0))
    }

    /// Notes whether a package's `main` and `exports` lead to output: all of them, or some.
    fn note_entry_points(&mut self, package: &Package, folder: &'a str) -> Result<(), ReadError> {
        let mut entries = package.paths_under(&["main", "exports"]);
        entries.retain(|it| !it.ends_with(".json") && !it.ends_with(".d.ts"));
        let name = package.name().unwrap_or(folder);
        for entry in &entries {
            if self.is_output(entry)? {
                self.partly_unbuilt.insert(name.to_owned(), folder);
                if !entries.iter().any(|it| self.tree.contains(it)) {
                    self.unbuilt.insert(name.to_owned(), folder);
                }
                break;
            }
        }
        Ok(())
    }

    /// Whether `path` lies in a folder that the commit lacks and that a `.gitignore` names.
    fn is_output(&self, path: &str) -> Result<bool, ReadError> {
        let is_absent = |it: &&str| !self.tree.contains(it) && self.tree.below(it).is_empty();
        let Some(outermost) = ancestors(path).take_while(is_absent).last() else {
            return Ok(false);
        };
        let name = split(outermost).1;
        for folder in ancestors(split(outermost).0).filter(|_| name != "node_modules") {
            let text = self
                .tree
                .text(&join(folder, ".gitignore"))?
                .unwrap_or_default();
            let lines = text.lines().map(|it| {
                it.trim()
                    .trim_end_matches("/**")
                    .trim_end_matches("/*")
                    .trim_matches('/')
            });
            let last_name = |line: &&str| split(line).1 == name;
            let globs = Globs::new(lines.filter(last_name));
            if globs.matches(name)
                || relative(folder, outermost).is_some_and(|it| globs.matches(it))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_aliases(&self, root: &str) -> Result<bool, ReadError> {
        for folder in ancestors(root) {
            for start in ALIAS_FILES.map(|name| join(folder, name)) {
                let paths = self.tree.paths();
                let after = paths[paths.partition_point(|it| *it < start)..].iter();
                for path in after.take_while(|it| it.starts_with(&start)) {
                    let text = self.tree.text(path)?.unwrap_or_default();
                    if ALIAS_KEYS.iter().any(|key| text.contains(key)) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}
