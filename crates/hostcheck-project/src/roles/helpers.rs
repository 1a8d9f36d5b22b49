//! The files of the suite in which a test may find its helpers, fixtures and base classes.

use std::collections::{BTreeSet, HashMap, VecDeque};

use hostcheck_syntax::usage::words_of;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::split;

use super::Roles;
use super::decision::{FileRole, WrittenTests};
use super::names::{Hint, is_code, is_installed};
use crate::project::Purpose;

/// Each file is parsed, and helpers are as a rule in one or two.
const MOST_FILES: usize = 64;
/// How many words of a module's name it is looked up by.
const MOST_WORDS: usize = 4;

/// The base's code, by the words of the name under which it is imported.
type Modules<'a> = HashMap<String, Vec<&'a str>>;

impl Roles<'_> {
    /// The base's test code that one of `users` can call at either revision, directly or through
    /// other such code. It has none of `users` themselves.
    pub fn helper_files(&self, users: &[&str]) -> Result<Vec<String>, ReadError> {
        if users.is_empty() {
            return Ok(Vec::new());
        }
        let (modules, mut found) = (self.modules(), Vec::new());
        let mut pending = VecDeque::from_iter(users.iter().map(|&it| it.to_owned()));
        let mut judged = BTreeSet::from_iter(pending.clone());
        while let Some(user) = pending.pop_front() {
            for path in self.within_reach(&user, &modules)? {
                if found.len() == MOST_FILES {
                    return Ok(found);
                } else if judged.insert(path.clone()) && self.is_test_code(&path)? {
                    found.push(path.clone());
                    pending.push_back(path);
                }
            }
        }
        Ok(found)
    }

    fn modules(&self) -> Modules<'_> {
        let file_facts = &self.users.file_facts;
        let mut modules = Modules::new();
        let paths = file_facts.trees.base.files.paths().iter();
        for path in paths.filter(|path| is_code(path) && !is_installed(path)) {
            if let Some(facts) = file_facts.language(path) {
                let words = words_of(split(facts.module_path(path)).1).take(MOST_WORDS);
                modules.entry(words.collect()).or_default().push(path);
            }
        }
        modules
    }

    /// The base's code in the language of `user` that it imports, or sees without an import.
    fn within_reach(
        &self,
        user: &str,
        modules: &Modules<'_>,
    ) -> Result<BTreeSet<String>, ReadError> {
        let (file_facts, mut reached) = (&self.users.file_facts, BTreeSet::new());
        let Some(facts) = file_facts.language(user) else {
            return Ok(reached);
        };
        // A folder is imported without its tests.
        let stays_behind = |path: &str| -> Result<bool, ReadError> {
            Ok(facts.style().imports_folders
                && file_facts
                    .convention(path)?
                    .is_some_and(|it| it.ruling.role == FileRole::Test))
        };
        let trees = &file_facts.trees;
        for tree in [&trees.base, &trees.unit] {
            reached.extend(facts.unimported_modules(user, &tree.text(user)?));
            for specifier in &tree.usage(user)?.imports {
                for path in named_in(specifier, modules) {
                    if facts.resolves(user, specifier, path)? && !stays_behind(path)? {
                        reached.insert(path.to_owned());
                    }
                }
            }
        }
        reached.retain(|path| facts.is_own_code(path) && trees.base.files.contains(path));
        Ok(reached)
    }

    fn is_test_code(&self, path: &str) -> Result<bool, ReadError> {
        // Working out the role of a module that nothing marks can mean reading the whole project.
        let file_facts = &self.users.file_facts;
        let convention = file_facts.convention(path)?;
        let is_marked = convention.is_some_and(|it| it.ruling.role.is_suite())
            || file_facts.loaded(Purpose::Tests, path)?.is_some()
            || file_facts.place(path)?.hint != Hint::None;
        if !is_marked {
            return Ok(false);
        }
        let decision = self.of(Purpose::Tests, path)?;
        Ok(decision.role != FileRole::Source && decision.written_tests == WrittenTests::Count)
    }
}

/// The modules whose names stand somewhere in an import.
fn named_in<'a>(specifier: &str, modules: &Modules<'a>) -> BTreeSet<&'a str> {
    let words = Vec::from_iter(words_of(specifier));
    let names = (1..=MOST_WORDS).flat_map(|length| words.windows(length));
    let found = names.filter_map(|name| modules.get(&name.concat()));
    found.flatten().copied().collect()
}
