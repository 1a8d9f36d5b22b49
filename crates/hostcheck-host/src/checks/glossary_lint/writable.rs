//! Whether a path lies under a writable prefix, decided from the folders above it alone.

use std::collections::HashMap;

use hostcheck_git::{EntryKind, RepoPath, Tree};
use hostcheck_syntax::Language;

use crate::{CheckError, Unit};

/// Files that make their folder a package.
const PACKAGE_FILES: &[&str] = &[
    "CMakeLists.txt",
    "Cargo.toml",
    "Gemfile",
    "build.gradle",
    "build.gradle.kts",
    "deno.json",
    "go.mod",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
];
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];
const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
/// What lies in these is other people's writing.
const BORROWED_FOLDERS: [&str; 3] = ["node_modules", "third_party", "vendor"];
/// Scripts that configure a package rather than make it up.
const TOOLING: &[&str] = &[
    "build.rs",
    "conftest.py",
    "gulpfile.js",
    "noxfile.py",
    "setup.py",
];

pub(super) struct Writable<'u> {
    unit: &'u Unit<'u>,
    /// Both count, so that a unit cannot rearrange its way out of being read.
    trees: [&'u Tree; 2],
    folders: HashMap<Vec<u8>, Folder>,
}

#[derive(Clone, Copy, Default)]
struct Folder {
    is_package: bool,
    /// Whether a package here keeps its source in its own directory.
    holds_source: bool,
    /// Whether it is a package that Python imports.
    is_importable: bool,
}

impl<'u> Writable<'u> {
    pub(super) fn new(unit: &'u Unit<'u>) -> Result<Self, CheckError> {
        Ok(Self {
            unit,
            trees: [&unit.base()?.tree, &unit.revision.tree],
            folders: HashMap::new(),
        })
    }

    pub(super) fn covers(&mut self, path: &RepoPath) -> Result<bool, CheckError> {
        let declared = &self.unit.manifest().writable_paths;
        if !declared.is_empty() {
            return Ok(declared
                .iter()
                .any(|prefix| path.is_under(prefix.as_prefix())));
        }
        let bytes = path.as_bytes();
        let (mut start, mut in_own_directory, mut parent_is_package) = (0_usize, false, false);
        for name in bytes.split(|&byte| byte == b'/') {
            let is_one_of = |names: &[&str]| names.iter().any(|it| it.as_bytes() == name);
            let is_folder = start + name.len() < bytes.len();
            let folder = self.folder(&bytes[..start.saturating_sub(1)])?;
            let is_conventional =
                is_folder && (is_one_of(&SOURCE_FOLDERS) || is_one_of(&TEST_FOLDERS));
            if folder.is_package && is_conventional || folder.is_importable && parent_is_package {
                return Ok(true);
            }
            if is_folder && (is_one_of(&BORROWED_FOLDERS) || name.starts_with(b".")) {
                return Ok(false);
            }
            // The nearest package decides, since a workspace's root does not hold its members' source.
            if folder.is_package {
                in_own_directory = folder.holds_source;
            }
            (start, parent_is_package) = (start + name.len() + 1, folder.is_package);
        }
        Ok(in_own_directory)
    }

    fn folder(&mut self, path: &[u8]) -> Result<Folder, CheckError> {
        if let Some(&known) = self.folders.get(path) {
            return Ok(known);
        }
        let is_declared = self
            .unit
            .manifest()
            .projects
            .iter()
            .any(|project| project.root.as_prefix().as_bytes() == path);
        let mut folder = Folder {
            is_package: path.is_empty() || is_declared,
            ..Folder::default()
        };
        for tree in self.trees {
            let entries = tree.list(path)?;
            let names = |is_folder: bool| {
                let of_kind = entries
                    .iter()
                    .filter(move |it| (it.entry.kind == EntryKind::Directory) == is_folder);
                of_kind.filter_map(|it| str::from_utf8(it.path.file_name()).ok())
            };
            let has = |name| names(false).any(|it| it == name);
            let is_marked = names(false)
                .any(|name| PACKAGE_FILES.contains(&name) || name.ends_with(".gemspec"));
            folder.is_package |= is_marked;
            folder.is_importable |= has("__init__.py");
            if has("go.mod") {
                folder.holds_source = true;
            } else if !names(true).any(|name| SOURCE_FOLDERS.contains(&name)) {
                folder.holds_source |= names(false).any(is_source)
                    || is_marked && !has("pnpm-workspace.yaml") && !declares_workspace(tree, path)?;
            }
        }
        self.folders.insert(path.to_owned(), folder);
        Ok(folder)
    }
}

fn is_source(name: &str) -> bool {
    let is_tooling = TOOLING.contains(&name) || name.starts_with('.') || name.contains(".config.");
    !is_tooling && Language::of_path(name).is_some_and(|language| language != Language::Shell)
}

fn declares_workspace(tree: &Tree, folder: &[u8]) -> Result<bool, CheckError> {
    for (name, key) in [
        ("package.json", "\"workspaces\""),
        ("Cargo.toml", "[workspace"),
        ("pyproject.toml", ".workspace]"),
    ] {
        let path = if folder.is_empty() {
            name.into()
        } else {
            [folder, b"/", name.as_bytes()].concat()
        };
        if tree
            .read(path)?
            .is_some_and(|text| String::from_utf8_lossy(&text).contains(key))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
