//! Who uses a file: production code, or only tests and scripts.

use std::collections::{BTreeSet, VecDeque};

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, relative, split, within};

use super::decision::FileRole;
use super::ecosystem::Firmness;
use super::file_facts::FileFacts;
use super::literals::{Asker, Reference, reference, stands_for};
use super::mentions::Mentions;
use super::names::{
    Hint, extension, hint_of, in_development_folder, in_source_folder, is_code, is_installed,
    is_settings, stem,
};
use super::once_map::OnceMap;
use super::trees::ParsedTree;
use super::user_kind::{UserKind, builds_product, user_kind};
use crate::project::Purpose;

/// A folder with more files than this is no shortcut to a file's users.
const MOST_NEIGHBOURS: usize = 200;

/// Which files a search reads. The narrow scopes spare most searches from reading everything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SearchScope {
    /// The files in the same folder.
    Neighbours,
    /// The scripts and configuration of the checks, and the folders of scripts.
    Scripts,
    /// Those of the tests too, and all that may be a test or a helper.
    Suite,
    /// All the code of the outermost project around the file.
    All,
}

/// Searches for the users of files, and remembers what it has read.
pub(super) struct Users<'a> {
    pub(super) file_facts: FileFacts<'a>,
    /// By whether the tree is the base, the scope and its folder.
    mentions: OnceMap<(bool, SearchScope, String), Mentions<'a>>,
    kinds: OnceMap<&'a str, UserKind>,
}

impl<'a> Users<'a> {
    pub(super) fn new(file_facts: FileFacts<'a>) -> Self {
        Self {
            file_facts,
            mentions: OnceMap::default(),
            kinds: OnceMap::default(),
        }
    }

    /// Production code in `scope` that uses `path`, directly or through files that may be helpers.
    /// To overrule a test folder, it must be shipped, and must import the file or name it exactly.
    pub(super) fn production(
        &self,
        path: &str,
        scope: SearchScope,
        against: Firmness,
    ) -> Result<Option<&'a str>, ReadError> {
        let tree = self.file_facts.trees.deciding(path);
        let is_strict = against > Firmness::Name;
        let may_be_input =
            !is_strict && !is_code(path) && self.file_facts.place(path)?.hint == Hint::None;
        let (mut pending, mut seen) = (VecDeque::from([path]), BTreeSet::from([path]));
        while let Some(used) = pending.pop_front() {
            let least = match (is_strict, is_code(used)) {
                (true, true) => Reference::Import,
                (true, false) | (false, true) => Reference::File,
                (false, false) => Reference::Folder,
            };
            for user in self.candidates(tree, scope, used)? {
                if seen.contains(user)
                    || self.reference(tree, user, used, Asker::Production)? < Some(least)
                {
                    continue;
                }
                seen.insert(user);
                match self.kind(user)? {
                    _ if used == path
                        && may_be_input
                        && builds_product(&self.file_facts, user)? =>
                    {
                        return Ok(Some(user));
                    }
                    UserKind::Shipped => return Ok(Some(user)),
                    UserKind::Unmarked if !is_strict => return Ok(Some(user)),
                    UserKind::Unmarked | UserKind::Undecided => pending.push_back(user),
                    UserKind::Suite => {}
                }
            }
        }
        Ok(None)
    }

    /// Production code anywhere that uses `path`.
    pub(super) fn any_production(
        &self,
        path: &str,
        against: Firmness,
    ) -> Result<Option<&'a str>, ReadError> {
        match self.production(path, SearchScope::Neighbours, against)? {
            None => self.production(path, SearchScope::All, against),
            found => Ok(found),
        }
    }

    /// A test, script or configuration file of `purpose` that uses `path` in at least the way
    /// `least`, directly or through helpers.
    pub(super) fn test_or_script(
        &self,
        tree: &ParsedTree<'a>,
        purpose: Purpose,
        path: &str,
        least: Reference,
    ) -> Result<Option<&'a str>, ReadError> {
        self.test_or_script_but(None, tree, purpose, path, least)
    }

    /// The same, other than the file `except`.
    pub(super) fn test_or_script_but(
        &self,
        except: Option<&str>,
        tree: &ParsedTree<'a>,
        purpose: Purpose,
        path: &str,
        least: Reference,
    ) -> Result<Option<&'a str>, ReadError> {
        let scope = match purpose {
            Purpose::Tests => SearchScope::Suite,
            Purpose::Checks => SearchScope::Scripts,
        };
        let (mut pending, mut seen) = (VecDeque::from([(path, least)]), BTreeSet::from([path]));
        while let Some((used, least)) = pending.pop_front() {
            for user in self.candidates(tree, scope, used)? {
                let refers = |by| Ok(self.reference(tree, user, used, by)? >= Some(least));
                if seen.contains(user) || except == Some(user) {
                    continue;
                } else if purpose == Purpose::Tests
                    && self.file_facts.style(user).has_inline_tests
                    && refers(Asker::InlineTests)?
                {
                    return Ok(Some(user));
                } else if !refers(Asker::TestOrScript)? {
                    continue;
                }
                seen.insert(user);
                let kind = self.kind(user)?;
                if kind != UserKind::Shipped && self.is_test_or_script(purpose, user)? {
                    return Ok(Some(user));
                } else if kind == UserKind::Undecided {
                    pending.push_back((user, Reference::Import));
                }
            }
        }
        Ok(None)
    }

    fn is_test_or_script(&self, purpose: Purpose, path: &str) -> Result<bool, ReadError> {
        let file_facts = &self.file_facts;
        if file_facts.is_named(purpose, path)? || file_facts.loaded(purpose, path)?.is_some() {
            return Ok(true);
        } else if purpose == Purpose::Checks {
            return Ok(file_facts.settled.role(purpose, path) == Some(FileRole::Config));
        }
        let role = file_facts.convention(path)?.map(|it| it.ruling.role);
        Ok(role.is_some_and(FileRole::is_suite) || file_facts.is_selected(path)?)
    }

    fn kind(&self, path: &'a str) -> Result<UserKind, ReadError> {
        let decide = || user_kind(&self.file_facts, path);
        Ok(*self.kinds.get(path, decide)?)
    }

    /// The strongest way in which `user`, or the part of it that `by` says, refers to `path`.
    fn reference(
        &self,
        tree: &ParsedTree<'a>,
        user: &str,
        path: &str,
        by: Asker,
    ) -> Result<Option<Reference>, ReadError> {
        let in_tests = by == Asker::InlineTests;
        let Some(facts) = self.file_facts.language(user) else {
            // Without a reader for its language, it is enough that the text has the file's name.
            let name = split(path).1;
            let text = tree.text(user)?;
            // Recipes are followed, and most serve other targets. Not so what a variable reads.
            let has_recipes = !is_code(user) && !text.starts_with("#!");
            let is_read =
                |line: &&str| !has_recipes || line.contains("$(shell") || line.contains('`');
            let is_gap = |c: char| c.is_whitespace() || "\"'`/()<>=;,".contains(c);
            let mut words = text
                .lines()
                .filter(is_read)
                .flat_map(|line| line.split(is_gap));
            return Ok(words.any(|word| word == name).then_some(Reference::File));
        };
        let usage = tree.usage(user)?;
        if !in_tests {
            for specifier in &usage.imports {
                if facts.resolves(user, specifier, path)? {
                    return Ok(Some(Reference::Import));
                }
            }
        }
        let is_test_module = facts.is_test_module(tree, user)?;
        let strings = usage.strings.iter();
        let strings = strings.filter(|it| (it.is_in_test || is_test_module) == in_tests);
        let found = strings.filter_map(|it| reference(user, it, path));
        let counts = |(how, named): &(Reference, &str)| {
            // Settings list folders to include or ignore, which they do not read.
            *how > Reference::Folder || !is_settings(user) && stands_for(tree, named, path, by)
        };
        Ok(found.filter(counts).map(|(how, _)| how).max())
    }

    /// The files in `scope` whose text may refer to `path`, the nearest first.
    fn candidates(
        &self,
        tree: &ParsedTree<'a>,
        scope: SearchScope,
        path: &str,
    ) -> Result<Vec<&'a str>, ReadError> {
        let outermost = self.file_facts.trees.projects_above(path).last();
        let folder = match scope {
            SearchScope::Neighbours => split(path).0,
            // A command may start a script that lies outside its project.
            SearchScope::Scripts => "",
            SearchScope::Suite | SearchScope::All => outermost.map_or("", |project| &project.root),
        };
        let read = || Mentions::read(tree.files, &self.files_in(tree, scope, folder)?);
        let key = (tree.is_base, scope, folder.to_owned());
        let mentions = self.mentions.get(key, read)?;

        let mut names = vec![stem(path), split(path).1];
        let language = self.file_facts.language(path);
        names.extend(language.map(|facts| split(facts.module_path(path)).1));
        let own = relative(self.file_facts.root(path), path).unwrap_or(path);
        names.extend(
            split(own)
                .0
                .split('/')
                .filter(|folder| match is_code(path) {
                    true => hint_of(folder) != Hint::None,
                    false => !in_source_folder(folder),
                }),
        );
        let users: BTreeSet<&str> = names.iter().flat_map(|name| mentions.of(name)).collect();
        let mut users = Vec::from_iter(users);
        users.sort_by_cached_key(|user| ancestors(path).position(|above| within(above, user)));
        Ok(users)
    }

    fn files_in(
        &self,
        tree: &ParsedTree<'a>,
        scope: SearchScope,
        folder: &str,
    ) -> Result<Vec<&'a str>, ReadError> {
        if scope == SearchScope::Neighbours {
            let mut paths = tree.files_in(folder);
            paths.retain(|path| is_code(path));
            paths.truncate(MOST_NEIGHBOURS);
            return Ok(paths);
        }
        let (file_facts, mut paths) = (&self.file_facts, Vec::new());
        for path in tree
            .files
            .below(folder)
            .iter()
            .filter(|it| !is_installed(it))
        {
            let own = relative(file_facts.root(path), path).unwrap_or(path);
            let is_script = |purpose| {
                let is_readable = is_code(path) || ["", "mk"].contains(&extension(path));
                let is_near = is_code(path) && (is_settings(path) || in_development_folder(own));
                Ok::<_, ReadError>(is_near || is_readable && file_facts.is_named(purpose, path)?)
            };
            let is_wanted = match scope {
                SearchScope::Scripts => is_script(Purpose::Checks)?,
                SearchScope::Suite if !is_code(path) => is_script(Purpose::Tests)?,
                SearchScope::Suite => {
                    file_facts.style(path).has_inline_tests
                        || hint_of(own) != Hint::None
                        || file_facts.is_selected(path)?
                        || is_script(Purpose::Tests)?
                }
                SearchScope::Neighbours | SearchScope::All => is_code(path),
            };
            paths.extend(is_wanted.then_some(path.as_str()));
        }
        Ok(paths)
    }
}
