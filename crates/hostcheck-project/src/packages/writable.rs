//! Whether a path lies in a package's own source or tests, decided from the folders above it alone.

use std::collections::HashMap;
use std::io;

use hostcheck_syntax::Language;
use hostcheck_tree::path::join;
use hostcheck_tree::{PathKind, ReadError, SourceTree};

use crate::jsonc;
use crate::toml::Toml;

/// The manifests whose folder has writable paths. They are fewer than those that mark a project,
/// some of which only configure a tool or gather the packages below.
const PACKAGE_FILES: &str = "CMakeLists.txt Cargo.toml Gemfile build.gradle build.gradle.kts deno.json \
    go.mod package.json pom.xml pyproject.toml setup.cfg setup.py";
const SOURCE_FOLDERS: [&str; 2] = ["src", "lib"];
const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
/// What lies in these is other people's writing.
const BORROWED_FOLDERS: [&str; 3] = ["node_modules", "third_party", "vendor"];
/// Scripts that configure a package rather than make it up.
const TOOLING: [&str; 5] = [
    "build.rs",
    "conftest.py",
    "gulpfile.js",
    "noxfile.py",
    "setup.py",
];

/// The paths that a unit is expected to write in: each package's `src`, `lib`, `test` and `tests`,
/// its importable Python packages, and the package's whole folder where its source lies there.
pub struct Writable<'a> {
    /// Both count, so that a unit cannot rearrange its way out of being read.
    trees: [&'a dyn SourceTree; 2],
    declared_roots: Vec<String>,
    folders: HashMap<String, Folder>,
}

#[derive(Clone, Copy, Default)]
struct Folder {
    is_package: bool,
    /// Whether a package here keeps its source in its own directory.
    holds_source: bool,
    /// Whether it is a package that Python imports.
    is_importable: bool,
}

impl<'a> Writable<'a> {
    /// Over the base's tree and the unit's. `declared_roots` are packages whatever they hold.
    pub fn new(trees: [&'a dyn SourceTree; 2], declared_roots: &[&str]) -> Self {
        Self {
            trees,
            declared_roots: declared_roots.iter().map(|&root| root.to_owned()).collect(),
            folders: HashMap::new(),
        }
    }

    /// Whether the file at `path` is writable.
    pub fn covers(&mut self, path: &str) -> Result<bool, ReadError> {
        let (mut start, mut in_own_directory, mut parent_is_package) = (0_usize, false, false);
        for name in path.split('/') {
            let is_folder = start + name.len() < path.len();
            let folder = self.folder(&path[..start.saturating_sub(1)])?;
            let is_conventional =
                is_folder && (SOURCE_FOLDERS.contains(&name) || TEST_FOLDERS.contains(&name));
            if folder.is_package && is_conventional || folder.is_importable && parent_is_package {
                return Ok(true);
            }
            if is_folder && (BORROWED_FOLDERS.contains(&name) || name.starts_with('.')) {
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

    fn folder(&mut self, path: &str) -> Result<Folder, ReadError> {
        if let Some(&known) = self.folders.get(path) {
            return Ok(known);
        }
        let mut folder = Folder {
            is_package: path.is_empty() || self.declared_roots.iter().any(|root| root == path),
            ..Folder::default()
        };
        for tree in self.trees {
            let seen = Folder::read(tree, path).map_err(|cause| ReadError::new(path, cause))?;
            folder.is_package |= seen.is_package;
            folder.holds_source |= seen.holds_source;
            folder.is_importable |= seen.is_importable;
        }
        self.folders.insert(path.to_owned(), folder);
        Ok(folder)
    }
}

impl Folder {
    fn read(tree: &dyn SourceTree, path: &str) -> io::Result<Self> {
        if !path.is_empty() && tree.kind(path)? != Some(PathKind::Folder) {
            return Ok(Self::default());
        }
        let names = tree.list(path)?;
        // A folder may have thousands of entries, so only a name that matters is looked up.
        let any = |is_folder: bool, matters: &dyn Fn(&str) -> bool| -> io::Result<bool> {
            for name in names.iter().filter(|name| matters(name)) {
                if (tree.kind(&join(path, name))? == Some(PathKind::Folder)) == is_folder {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let has = |wanted: &str| any(false, &|name| name == wanted);
        let is_package = any(false, &declares_a_package)?;
        let holds_source = has("go.mod")?
            || !any(true, &|name| SOURCE_FOLDERS.contains(&name))?
                && (any(false, &is_source)?
                    || is_package
                        && !has("pnpm-workspace.yaml")?
                        && !declares_workspace(tree, path)?);
        Ok(Self {
            is_package,
            holds_source,
            is_importable: has("__init__.py")?,
        })
    }
}

fn declares_a_package(name: &str) -> bool {
    PACKAGE_FILES.split(' ').any(|it| it == name) || name.ends_with(".gemspec")
}

fn is_source(name: &str) -> bool {
    let is_tooling = TOOLING.contains(&name) || name.starts_with('.') || name.contains(".config.");
    !is_tooling && Language::of_path(name).is_some_and(|language| language != Language::Shell)
}

fn declares_workspace(tree: &dyn SourceTree, folder: &str) -> io::Result<bool> {
    let read = |name| match join(folder, name) {
        path if tree.kind(&path)? == Some(PathKind::File) => tree.read(&path),
        _ => Ok(Vec::new()),
    };
    let toml = |name| read(name).map(|bytes| Toml::parse(&bytes).unwrap_or_default());
    let package =
        jsonc::parse(&String::from_utf8_lossy(&read("package.json")?)).unwrap_or_default();
    let pyproject = toml("pyproject.toml")?;
    let mut tools = pyproject.entries(&["tool"]);
    Ok(!package["workspaces"].is_null()
        || toml("Cargo.toml")?.has(&["workspace"])
        || tools.any(|(_, settings)| settings["workspace"].is_object()))
}
