//! The packages of a workspace, and which of them a command's filters pick.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use hostcheck_tree::path::{ancestors, join, resolve, within};
use hostcheck_tree::{Files, Globs, ReadError, rooted};

use super::package::{MANIFEST, Package, package_folders};

/// The manifests of a tree, each read at most once.
pub(crate) struct PackageCache<'a> {
    tree: &'a Files,
    folders: Option<Vec<&'a str>>,
    packages: HashMap<String, Rc<Package>>,
    workspaces: HashMap<String, Rc<Workspace>>,
}

/// A folder's members. One that is no workspace root has none.
#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) root: String,
    /// By folder.
    pub(crate) members: BTreeMap<String, Rc<Package>>,
    by_name: HashMap<String, Rc<Package>>,
}

/// The members that some filters pick.
#[derive(Default)]
pub(crate) struct Picked {
    /// Each member by its folder, and whether it is certainly picked.
    pub(crate) members: BTreeMap<String, (Rc<Package>, bool)>,
    /// Whether a member that a unit adds could be picked too.
    pub(crate) is_open: bool,
}

impl<'a> PackageCache<'a> {
    pub(crate) fn new(tree: &'a Files) -> Self {
        Self {
            tree,
            folders: None,
            packages: HashMap::new(),
            workspaces: HashMap::new(),
        }
    }

    pub(crate) fn tree(&self) -> &'a Files {
        self.tree
    }

    pub(crate) fn get(&mut self, folder: &str) -> Result<Rc<Package>, ReadError> {
        if let Some(known) = self.packages.get(folder) {
            return Ok(Rc::clone(known));
        }
        let package = Rc::new(Package::read(self.tree, folder)?);
        self.packages.insert(folder.to_owned(), Rc::clone(&package));
        Ok(package)
    }

    /// The package that a command in `folder` belongs to.
    pub(crate) fn nearest(&mut self, folder: &str) -> Result<Option<Rc<Package>>, ReadError> {
        let folder = ancestors(folder).find(|it| self.tree.contains(&join(it, MANIFEST)));
        folder.map(|folder| self.get(folder)).transpose()
    }

    /// The workspace whose root is `folder`.
    pub(crate) fn workspace_at(&mut self, folder: &str) -> Result<Rc<Workspace>, ReadError> {
        if let Some(known) = self.workspaces.get(folder) {
            return Ok(Rc::clone(known));
        }
        let (tree, root) = (self.tree, self.get(folder)?);
        let folders = self.folders.get_or_insert_with(|| package_folders(tree));
        let mut workspace = Workspace {
            root: folder.to_owned(),
            ..Workspace::default()
        };
        for folder in root.members(tree, folders)? {
            let member = self.get(folder)?;
            workspace.by_name.extend(
                member
                    .name()
                    .map(|name| (name.to_owned(), Rc::clone(&member))),
            );
            workspace.members.insert(folder.to_owned(), member);
        }
        let workspace = Rc::new(workspace);
        self.workspaces
            .insert(folder.to_owned(), Rc::clone(&workspace));
        Ok(workspace)
    }

    /// The nearest workspace in or above `folder`, or else an empty one at `folder`.
    pub(crate) fn workspace_around(&mut self, folder: &str) -> Result<Rc<Workspace>, ReadError> {
        for above in ancestors(folder) {
            let workspace = self.workspace_at(above)?;
            if !workspace.members.is_empty() {
                return Ok(workspace);
            }
        }
        self.workspace_at(folder)
    }
}

impl Workspace {
    /// The members that `filters` pick; all where there is none.
    ///
    /// A filter is a name, a folder or a glob of either, and `!` turns it round. One that goes by
    /// dependencies or by changes, such as `app...` or `[main]`, may pick any member.
    pub(crate) fn pick(&self, filters: &[&str]) -> Picked {
        let (excluding, including): (Vec<&str>, Vec<&str>) =
            filters.iter().partition(|it| it.starts_with('!'));
        let mut picked = Picked::default();
        let mut add = |members: Vec<&Rc<Package>>, is_certain: bool| {
            for member in members {
                let entry = picked.members.entry(member.folder.clone());
                entry.or_insert_with(|| (Rc::clone(member), false)).1 |= is_certain;
            }
        };
        let everything = || self.members.values().collect();
        if including.is_empty() {
            add(everything(), true);
        }
        let mut is_open = including.is_empty();
        for filter in including {
            let name = filter.trim_start_matches("...").trim_end_matches("...");
            let matched = self.matching(name);
            let is_unsure = matched.is_empty() || name != filter;
            add(matched, true);
            if is_unsure {
                add(everything(), false);
            }
            is_open |= is_unsure || !self.by_name.contains_key(name);
        }
        for filter in excluding {
            let matched = self.matching(&filter[1..]);
            if matched.is_empty() && (filter.contains("...") || filter.contains('[')) {
                picked
                    .members
                    .values_mut()
                    .for_each(|(_, is_certain)| *is_certain = false);
            }
            for member in matched {
                picked.members.remove(&member.folder);
            }
        }
        Picked { is_open, ..picked }
    }

    fn matching(&self, filter: &str) -> Vec<&Rc<Package>> {
        if filter.contains('[') {
            return Vec::new();
        }
        let path = filter
            .strip_prefix('{')
            .and_then(|it| it.strip_suffix('}'))
            .unwrap_or(filter);
        let folder = resolve(&self.root, path);
        let by_folder = || self.members.get(folder.as_ref()?);
        if let Some(member) = self.by_name.get(filter).or_else(by_folder) {
            return vec![member];
        }
        let (names, folders) = (Globs::new([filter]), Globs::new(rooted(&self.root, path)));
        let matches = |member: &&Rc<Package>| {
            let name = member.name().unwrap_or_default();
            names.matches(name)
                || name
                    .split_once('/')
                    .is_some_and(|(_, unscoped)| names.matches(unscoped))
                || folders.matches(&member.folder)
                || folder
                    .as_ref()
                    .is_some_and(|it| *it != self.root && within(it, &member.folder))
        };
        self.members.values().filter(matches).collect()
    }
}
