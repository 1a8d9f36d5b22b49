//! Which helper, method, fixture or class a name stands for.

use std::collections::HashMap;

use hostcheck_syntax::Language;
use hostcheck_syntax::suite::{BlockKind, ClaimKind, Word, conventions_of};
use hostcheck_tree::path::split;

use super::{ClaimId, TestCode};

/// How many base classes of one class, and how many hooks of one test, are followed.
const MAX_RELATIVES: usize = 16;

/// The kinds of name, which do not hide each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Function,
    Fixture,
    Class,
    /// A test, which another can call.
    Test,
}

/// From where a name can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reach {
    Scope(usize),
    File(usize),
    Folder(Word),
    Everywhere(Language),
}

#[derive(Debug, Default)]
pub(super) struct Lookup {
    names: HashMap<(Reach, Named, Word), usize>,
    /// For each file, where its names are looked for once its scopes do not have them.
    reaches: Vec<[Reach; 3]>,
    /// The hooks that run by themselves, by the scope that holds them.
    hooks: HashMap<usize, Vec<usize>>,
}

impl Lookup {
    pub(super) fn new(code: &TestCode) -> Self {
        let mut lookup = Self::default();
        for (index, file) in code.files.iter().enumerate() {
            let conventions = conventions_of(&file.path);
            let folder = Reach::Folder(Word::name(split(&file.path).0));
            let everywhere = Reach::Everywhere(conventions.language());
            lookup
                .reaches
                .push([Reach::File(index), folder, everywhere]);
            let has_tests = file.scopes.clone().any(|at| {
                code.scopes[at].block.kind == BlockKind::Test
                    && code
                        .outward(at)
                        .all(|outer| code.scopes[outer].block.kind != BlockKind::Helper)
            });
            for at in file.scopes.clone() {
                let block = &code.scopes[at].block;
                let parent = block.parent.unwrap_or(at);
                let named = match block.kind {
                    BlockKind::Helper => Named::Function,
                    BlockKind::Group => Named::Class,
                    BlockKind::Test => Named::Test,
                    BlockKind::Hook if block.on_request => Named::Fixture,
                    BlockKind::Hook => {
                        lookup.hooks.entry(parent).or_default().push(at);
                        continue;
                    }
                    BlockKind::File | BlockKind::Doctest => continue,
                };
                let name = Word::name(&block.title.text);
                let mut add = |reach, name| {
                    lookup.names.entry((reach, named, name)).or_insert(at);
                };
                add(Reach::Scope(parent), name);
                let outer = code.scopes[parent].block.kind;
                if named != Named::Test && matches!(outer, BlockKind::File | BlockKind::Group) {
                    add(Reach::File(index), name);
                    if !has_tests || named == Named::Class {
                        add(
                            everywhere,
                            conventions.name_in_other_files(&file.path, &block.title.text),
                        );
                    } else if conventions.shares_helpers_in_folder() {
                        add(folder, name);
                    }
                }
            }
        }
        lookup.add_aliases(code);
        lookup
    }

    fn add_aliases(&mut self, code: &TestCode) {
        for (file, &[here, _, everywhere]) in code.files.iter().zip(&self.reaches) {
            for &(alias, name) in &file.aliases {
                if let Some(&helper) = self.names.get(&(everywhere, Named::Function, name)) {
                    let key = (here, Named::Function, alias);
                    self.names.entry(key).or_insert(helper);
                }
            }
        }
    }
}

impl TestCode {
    /// What a name means in `scope`. It is looked for in the scopes around, then in the file, then
    /// in the test files of its folder where the language allows that, then in files without tests.
    pub(super) fn find(&self, named: Named, name: Word, scope: usize) -> Option<usize> {
        let scope = self.written(scope);
        let mut reaches = (self.outward(scope).map(Reach::Scope))
            .chain(self.lookup.reaches[self.scopes[scope].file]);
        reaches.find_map(|reach| self.lookup.names.get(&(reach, named, name)).copied())
    }

    /// The function of the test code that a plain name means in `scope`.
    pub(crate) fn helper_named(&self, name: Word, scope: usize) -> Option<usize> {
        self.find(Named::Function, name, scope)
    }

    /// What runs when a test calls a value and not a function: the fixture or the helper that made
    /// the value, or the method through which an object is called or used in a `with`.
    pub(super) fn behind_value(&self, call: ClaimId) -> Option<usize> {
        let claim = self.claim(call);
        let ClaimKind::Call { name, .. } = claim.kind else {
            return None;
        };
        let method = |class: Word, method: &str| {
            let lineage = self.lineage(self.find(Named::Class, class, call.0)?);
            lineage
                .into_iter()
                .find_map(|class| self.member(class, Named::Function, Word::name(method)))
        };
        match claim.subject.maker {
            Some(maker) => self
                .helper_named(maker, call.0)
                .or_else(|| method(maker, "__call__")),
            None => self
                .find(Named::Fixture, name, call.0)
                .or_else(|| method(name, "__exit__")),
        }
    }

    pub(super) fn member(&self, class: usize, named: Named, name: Word) -> Option<usize> {
        self.lookup
            .names
            .get(&(Reach::Scope(class), named, name))
            .copied()
    }

    /// A class, then those that it inherits from, nearest first.
    pub(super) fn lineage(&self, class: usize) -> Vec<usize> {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&heir) = lineage.get(next) {
            for &name in &self.scopes[heir].block.bases {
                let base = self.find(Named::Class, name, heir);
                lineage.extend(
                    base.filter(|base| !lineage.contains(base) && lineage.len() < MAX_RELATIVES),
                );
            }
            next += 1;
        }
        lineage
    }

    /// The hooks that run around a test without being asked for.
    pub(crate) fn hooks_around(&self, test: usize) -> Vec<usize> {
        if self.lookup.hooks.is_empty() {
            return Vec::new();
        }
        let holders = self
            .outward(test)
            .flat_map(|outer| self.lineage(self.written(outer)));
        let hooks = holders.filter_map(|holder| self.lookup.hooks.get(&holder));
        hooks.flatten().copied().take(MAX_RELATIVES).collect()
    }
}
