//! The files of the suite in which a test may find its helpers, fixtures and base classes.

use std::collections::{BTreeSet, HashMap, VecDeque};

use hostcheck_syntax::usage::words_of;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, split};

use super::Roles;
use super::decision::{FileRole, WrittenTests};
use super::names::{Hint, is_code, is_installed};
use super::trees::ParsedTree;
use crate::project::Purpose;

/// Each file is parsed, and helpers are as a rule in one or two.
const MOST_FILES: usize = 64;

impl<'a> Roles<'a> {
    /// The base's test code that one of `users` can call at either revision, directly or through
    /// other such code. It has none of `users` themselves.
    pub fn helper_files(&self, users: &[&str]) -> Result<BTreeSet<&'a str>, ReadError> {
        let mut found = BTreeSet::new();
        if users.is_empty() {
            return Ok(found);
        }
        let by_name = self.modules_by_name();
        let mut pending = VecDeque::from_iter(users.iter().copied());
        let mut judged = BTreeSet::from_iter(users.iter().copied());
        while let Some(user) = pending.pop_front() {
            for path in self.within_reach(user, &by_name)? {
                if found.len() < MOST_FILES && judged.insert(path) && self.is_test_code(path)? {
                    found.insert(path);
                    pending.push_back(path);
                }
            }
        }
        Ok(found)
    }

    /// The base's code, by the last words of the name under which it is imported. There are two,
    /// since a module may go by the name of its folder.
    fn modules_by_name(&self) -> HashMap<&'a str, Vec<&'a str>> {
        let file_facts = &self.users.file_facts;
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let paths = file_facts.trees.base.files.paths().iter();
        for path in paths.filter(|path| is_code(path) && !is_installed(path)) {
            let Some(facts) = file_facts.language(path) else {
                continue;
            };
            let (folder, name) = split(facts.module_path(path));
            for word in [folder, name]
                .into_iter()
                .filter_map(|it| words_of(it).last())
            {
                by_name.entry(word).or_default().push(path.as_str());
            }
        }
        by_name
    }

    /// The code in the language of `user` that it imports, or sees without an import.
    fn within_reach(
        &self,
        user: &str,
        by_name: &HashMap<&'a str, Vec<&'a str>>,
    ) -> Result<BTreeSet<&'a str>, ReadError> {
        let (file_facts, mut reached) = (&self.users.file_facts, BTreeSet::new());
        let Some(facts) = file_facts.language(user) else {
            return Ok(reached);
        };
        let trees = &file_facts.trees;
        for tree in [&trees.base, &trees.unit] {
            let text = tree.text(user)?;
            let words = BTreeSet::from_iter(words_of(&text));
            let named = words.iter().filter_map(|word| by_name.get(word)).flatten();
            let above = ancestors(split(user).0).flat_map(|it| trees.base.files_in(it));
            for path in named
                .copied()
                .chain(above)
                .filter(|it| facts.is_own_code(it))
            {
                if facts.sees_unimported(user, &text, path) || self.imports(tree, user, path)? {
                    reached.insert(path);
                }
            }
        }
        Ok(reached)
    }

    fn imports(&self, tree: &ParsedTree<'a>, user: &str, path: &str) -> Result<bool, ReadError> {
        let file_facts = &self.users.file_facts;
        let Some(facts) = file_facts.language(user) else {
            return Ok(false);
        };
        for specifier in &tree.usage(user)?.imports {
            if facts.resolves(user, specifier, path)? {
                // A folder is imported without its tests.
                let role = file_facts.convention(path)?.map(|it| it.ruling.role);
                return Ok(!(facts.style().imports_folders && role == Some(FileRole::Test)));
            }
        }
        Ok(false)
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
