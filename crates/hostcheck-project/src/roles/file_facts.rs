//! What can be said of one file without a search for its users.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use hostcheck_tree::path::{relative, split};
use hostcheck_tree::{Globs, ReadError};

use super::decision::{FileRole, KnownRoles, WrittenTests};
use super::ecosystem::{Convention, EcosystemFacts, Firmness, LanguageStyle, Shipped, Shipping};
use super::given::{GivenRoles, usual_convention};
use super::names::{
    Hint, hint_of, hint_of_data, in_data_folder, is_code, is_snapshot, is_test_word,
    mentions_tests, stem, words,
};
use super::once_map::OnceMap;
use super::trees::Trees;
use crate::project::{Ecosystem, Project, Purpose};

/// Every ecosystem's facts.
pub(super) type Ecosystems<'a> = Vec<(Ecosystem, Box<dyn EcosystemFacts + 'a>)>;

/// Files that may be tests, by the words of what they would be named after.
type TestsBySubject<'a> = HashMap<Vec<String>, Vec<&'a str>>;

/// Puts each question about a file to the ecosystem and project that own it.
pub(super) struct FileFacts<'a> {
    pub(super) trees: Arc<Trees<'a>>,
    pub(super) settled: GivenRoles,
    pub(super) ran_as_tests: &'a BTreeSet<String>,
    ecosystems: Ecosystems<'a>,
    /// The files that the test commands, and then the checks, read by name and by pattern; in lower case.
    command_files: [(BTreeSet<String>, Globs); 2],
    /// By whether the tree is the base, and the folder.
    tests_by_subject: OnceMap<(bool, &'a str), TestsBySubject<'a>>,
}

/// Where a file lies in its package.
pub(super) struct PackagePlace<'p> {
    pub(super) shipped: Shipped,
    /// The path from the package's folder.
    pub(super) own: &'p str,
    /// The same; for a module, as an import spells it.
    pub(super) name: &'p str,
    pub(super) hint: Hint,
}

impl<'a> FileFacts<'a> {
    pub(super) fn new(
        trees: Arc<Trees<'a>>,
        ecosystems: Ecosystems<'a>,
        projects: &'a [Project],
        known: &'a KnownRoles,
    ) -> Self {
        let command_files = [Purpose::Tests, Purpose::Checks].map(|purpose| {
            let trace = trees.trace(purpose);
            let files = trace.files.iter().map(|path| path.to_lowercase());
            let patterns = trace.file_patterns.iter().map(|it| it.to_lowercase());
            (files.collect(), Globs::new(patterns))
        });
        Self {
            trees,
            settled: GivenRoles::new(projects, known),
            ran_as_tests: &known.ran_as_tests,
            ecosystems,
            command_files,
            tests_by_subject: OnceMap::default(),
        }
    }

    /// The facts of the language that a file is written in.
    pub(super) fn language(&self, path: &str) -> Option<&(dyn EcosystemFacts + 'a)> {
        let mut all = self.ecosystems.iter().map(|(_, facts)| &**facts);
        all.find(|facts| facts.is_own_code(path))
    }

    /// The style of a file's language; the default for data and for other languages.
    pub(super) fn style(&self, path: &str) -> LanguageStyle {
        self.language(path).map(|it| it.style()).unwrap_or_default()
    }

    /// The files that make a folder a package, in any ecosystem.
    pub(super) fn package_files(&self) -> impl Iterator<Item = &'static str> {
        let styles = self.ecosystems.iter().map(|(_, facts)| facts.style());
        styles.flat_map(|style| style.package_files).copied()
    }

    /// Whether a file that has `role`, and is no part of the suite, holds tests all the same.
    pub(super) fn written_tests(
        &self,
        path: &str,
        role: FileRole,
    ) -> Result<WrittenTests, ReadError> {
        for (_, facts) in &self.ecosystems {
            match facts.written_tests(path, role)? {
                WrittenTests::Ignored => {}
                found => return Ok(found),
            }
        }
        Ok(WrittenTests::Ignored)
    }

    fn facts_of(&self, project: &Project) -> Option<&(dyn EcosystemFacts + 'a)> {
        let mut all = self.ecosystems.iter();
        let (_, facts) = all.find(|(ecosystem, _)| *ecosystem == project.ecosystem)?;
        Some(&**facts)
    }

    /// The nearest project of the file's own language, or else the nearest.
    pub(super) fn owner(&self, path: &str) -> Option<&'a Project> {
        let above = || self.trees.projects_above(path);
        let is_own = |it: &&Project| self.facts_of(it).is_some_and(|it| it.is_own_code(path));
        above().find(is_own).or_else(|| above().next())
    }

    /// The folder of the file's project, or the repository's root.
    pub(super) fn root(&self, path: &str) -> &'a str {
        self.owner(path).map_or("", |project| &project.root)
    }

    /// The facts that may apply to a file, each with its project's folder: those of the file's
    /// language, then those of the nearest projects, to which it may be data or a sample.
    fn applying(&self, path: &str) -> Vec<(&(dyn EcosystemFacts + 'a), &'a str)> {
        let above = || self.trees.projects_above(path);
        let Some(nearest) = above().next() else {
            return Vec::new();
        };
        let own = self.language(path).map(|facts| (facts, self.root(path)));
        let sharing = above().take_while(|project| project.root == nearest.root);
        let others = sharing.filter_map(|project| self.facts_of(project));
        let others = others.filter(|facts| !facts.is_own_code(path));
        let others = others.map(|facts| (facts, nearest.root.as_str()));
        own.into_iter().chain(others).collect()
    }

    /// The role of a manifest or of a file that a tool loads unasked, and whose tool that is.
    pub(super) fn loaded(
        &self,
        purpose: Purpose,
        path: &str,
    ) -> Result<Option<(FileRole, Ecosystem, &(dyn EcosystemFacts + 'a))>, ReadError> {
        for (ecosystem, facts) in &self.ecosystems {
            if let Some(role) = facts.loaded_role(purpose, path)? {
                return Ok(Some((role, *ecosystem, &**facts)));
            }
        }
        Ok(None)
    }

    /// Whether a command starts or reads the file, or configuration has a tool load it.
    pub(super) fn is_named(&self, purpose: Purpose, path: &str) -> Result<bool, ReadError> {
        let (files, patterns) = &self.command_files[usize::from(purpose == Purpose::Checks)];
        let lower = path.to_lowercase();
        let mut is_named = files.contains(&lower) || patterns.matches(&lower);
        for (_, facts) in &self.ecosystems {
            is_named = is_named || facts.is_named(purpose, path)?;
        }
        Ok(is_named)
    }

    /// Whether a runner was seen to run the file, or is told to. Its text is not read.
    pub(super) fn is_selected(&self, path: &str) -> Result<bool, ReadError> {
        let mut is_selected = self.ran_as_tests.contains(path)
            || self.settled.is_test_path(path)
            || self
                .settled
                .role(Purpose::Tests, path)
                .is_some_and(|role| role != FileRole::Source);
        if let Some(facts) = self.language(path) {
            is_selected = is_selected || facts.is_selected(self.root(path), path)?;
        }
        Ok(is_selected)
    }

    /// What convention makes of a file, for the tests.
    pub(super) fn convention(&self, path: &str) -> Result<Option<Convention>, ReadError> {
        let mut by_name = None;
        for (facts, root) in self.applying(path) {
            match facts.convention(root, path)? {
                Some(found) if found.firmness > Firmness::Name => return Ok(Some(found)),
                found => by_name = by_name.or(found),
            }
        }
        if self.owner(path).is_none() {
            // A toolchain's own rule for test files needs no manifest.
            let found = self.language(path).map(|facts| facts.convention("", path));
            let is_a_rule = |it: &Convention| {
                (it.ruling.role, it.firmness) == (FileRole::Test, Firmness::Final)
            };
            return Ok(found.transpose()?.flatten().filter(is_a_rule));
        } else if is_snapshot(path) {
            return Ok(Some(Convention::new(FileRole::Support, Firmness::Final)));
        } else if in_data_folder(self.place(path)?.own) {
            return Ok(Some(Convention::new(FileRole::Support, Firmness::Folder)));
        }
        let projects = self.trees.projects_above(path);
        let mut given = projects.filter(|project| project.given_test);
        let usual = given.find_map(|project| usual_convention(&project.root, path));
        Ok(by_name.or(usual))
    }

    pub(super) fn place<'p>(&self, path: &'p str) -> Result<PackagePlace<'p>, ReadError> {
        let (root, language) = (self.root(path), self.language(path));
        let mut shipping = Shipping::new(Shipped::No, root);
        if let Some(facts) = language {
            shipping = facts.shipping(root, path)?;
        } else {
            for (facts, root) in self.applying(path) {
                let found = facts.shipping(root, path)?;
                if (found.shipped, found.folder.len()) > (shipping.shipped, shipping.folder.len()) {
                    shipping = found;
                }
            }
        }
        let module = language.map_or(path, |facts| facts.module_path(path));
        let name = relative(&shipping.folder, module).unwrap_or_default();
        Ok(PackagePlace {
            shipped: shipping.shipped,
            own: relative(&shipping.folder, path).unwrap_or(path),
            name,
            hint: match is_code(path) {
                true => hint_of(name),
                false => hint_of_data(name),
            },
        })
    }

    pub(super) fn imports_framework(&self, path: &str) -> Result<bool, ReadError> {
        let language = self.language(path);
        language.map_or(Ok(false), |facts| facts.imports_framework(path))
    }

    /// A test file of the same project that is named after this file, as `test_cart.py` is after
    /// `cart.py`. `cart.test.js` is not named after `mocks/cart.js`, unless it lies beside it, nor
    /// after `cart.json` where there is a `cart.js`.
    pub(super) fn test_named_after(&self, path: &str) -> Result<Option<&'a str>, ReadError> {
        let (tree, root) = (self.trees.deciding(path), self.root(path));
        let index = || Ok(tests_by_subject(root, tree.files.below(root)));
        let tests = self.tests_by_subject.get((tree.is_base, root), index)?;
        let (language, by_folder) = (self.language(path), self.style(path).imports_folders);
        let (folder, module) = split(self.place(path)?.name);
        let subjects = match language {
            Some(_) if by_folder => vec![module, stem(path)],
            Some(_) => vec![module],
            None => vec![stem(path)],
        };
        let is_namesake = |other: &String| stem(other) == stem(path) && is_code(other);
        for &test in subjects
            .iter()
            .filter_map(|it| tests.get(&words(it)))
            .flatten()
        {
            let is_beside = split(test).0 == split(path).0;
            let fits = test != path
                && (is_beside || !by_folder && hint_of(folder) == Hint::None)
                && match language {
                    Some(facts) => facts.is_own_code(test),
                    None => !tree.files.below(root).iter().any(is_namesake),
                };
            let is_test = |it: Convention| it.ruling.role == FileRole::Test;
            if fits
                && self.convention(test)?.is_some_and(is_test)
                && (mentions_tests(split(test).1) || tree.usage(test)?.declares_tests())
            {
                return Ok(Some(test));
            }
        }
        Ok(None)
    }
}

fn tests_by_subject<'a>(root: &str, paths: &'a [String]) -> TestsBySubject<'a> {
    let mut tests = TestsBySubject::new();
    let may_be_test = |path: &&String| {
        // Splitting every path of a large tree into words would be slow.
        let own = relative(root, path).unwrap_or(path);
        (own.contains("est") || own.contains("pec")) && is_code(own) && mentions_tests(own)
    };
    for path in paths.iter().filter(may_be_test) {
        let mut subject = words(split(path).1);
        subject.pop();
        if subject.last().is_some_and(|word| is_test_word(word)) {
            subject.pop();
        } else if subject.first().is_some_and(|word| is_test_word(word)) {
            subject.remove(0);
        }
        if !subject.is_empty() {
            tests.entry(subject).or_default().push(path);
        }
    }
    tests
}
