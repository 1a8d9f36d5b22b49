//! The facts of Python projects.

mod layout;
mod shipping;
pub(crate) mod test_files;

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};
use hostcheck_tree::{Files, ReadError};

use super::checks::TOOLS;
use super::manifest;
use crate::project::{Ecosystem, Purpose};
use crate::roles::decision::{FileRole, WrittenTests};
use crate::roles::ecosystem::{Convention, EcosystemFacts, LanguageStyle, Shipping, manifest_role};
use crate::roles::names::{extension, is_any_of, mentions_tests};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::Trees;
use crate::runners::Runner;
use crate::toml::Toml;
use layout::{PythonLayout, imports_framework};
use test_files::is_package;

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const TASK_FILES: [&str; 2] = ["noxfile.py", "tox.toml"];
const TEST_CONFIG: [&str; 3] = ["conftest.py", ".coveragerc", ".coveragerc.toml"];
const CHECK_CONFIG: [&str; 3] = [".gitignore", ".ignore", super::pre_commit::CONFIG];
/// What the runners and common plugins import. A new top-level module of such a name would be loaded.
const RUNNER_IMPORTS: &str = "\
    __init__ _hypothesis_pytestplugin _pytest anyio argparse ast bdb code coverage dataclasses \
    difflib doctest exceptiongroup execnet faker faulthandler fnmatch getopt gettext hypothesis \
    importlib iniconfig inspect json linecache locale logging mock packaging pathlib pdb pkgutil \
    platform pluggy pprint py pygments pytest runpy shlex shutil signal syrupy tempfile textwrap \
    tokenize tomli tomllib traceback typeguard unittest uuid warnings xdist";

pub(crate) struct PythonFacts<'a> {
    trees: Arc<Trees<'a>>,
    layouts: OnceMap<String, PythonLayout<'a>>,
}

impl<'a> PythonFacts<'a> {
    pub(crate) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            trees,
            layouts: OnceMap::default(),
        }
    }

    fn layout(&self, root: &str) -> Result<Arc<PythonLayout<'a>>, ReadError> {
        let read = || PythonLayout::read(Arc::clone(&self.trees), root);
        self.layouts.get(root.to_owned(), read)
    }

    /// The folders on the import path of the project that `path` is in.
    fn import_roots(&self, path: &str) -> Result<Vec<String>, ReadError> {
        Ok(match self.trees.root_above(Ecosystem::Python, path) {
            Some(root) => self.layout(root)?.import_roots.iter().cloned().collect(),
            None => Vec::new(),
        })
    }

    /// Whether Python or a tool would load `path` by itself, because it lies on the import path.
    fn is_loaded_from_the_path(&self, purpose: Purpose, path: &str) -> Result<bool, ReadError> {
        let base = self.trees.base.files;
        for root in self.import_roots(path)? {
            let inside = relative(&root, path).unwrap_or_default();
            let top = inside.split('/').next().unwrap_or_default();
            let module = top.split('.').next().unwrap_or_default();
            let is_new = !base.contains(&join(&root, &format!("{module}.py")))
                && base.below(&join(&root, module)).is_empty();
            let is_tool = match purpose {
                Purpose::Tests => {
                    module.starts_with("pytest_")
                        || RUNNER_IMPORTS.split(' ').any(|it| it == module)
                }
                Purpose::Checks => TOOLS.iter().any(|tool| tool.name == module),
            };
            let is_startup = is_any_of(module, &["sitecustomize", "usercustomize"]);
            let is_code = is_any_of(extension(path), &["py", "pyc", "so"]);
            // Metadata beside the code can declare plugins. A binary `.pth` is a model's weights.
            if is_any_of(extension(top), &["dist-info", "egg-info"])
                || is_code && (is_startup || is_new && is_tool)
                || is_any_of(extension(top), &["pth"])
                    && !self.trees.deciding(path).text(path)?.contains('\0')
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl EcosystemFacts for PythonFacts<'_> {
    fn is_own_code(&self, path: &str) -> bool {
        extension(path) == "py"
    }

    fn style(&self) -> LanguageStyle {
        LanguageStyle {
            package_files: &["pyproject.toml", "setup.py"],
            ..LanguageStyle::default()
        }
    }

    fn loaded_role(&self, purpose: Purpose, path: &str) -> Result<Option<FileRole>, ReadError> {
        let (folder, name) = split(path);
        if !self.trees.is_searched(Ecosystem::Python, folder) {
            return Ok(None);
        }
        let is_named = |names: &[&str]| is_any_of(name, names);
        let is_config = match purpose {
            Purpose::Tests => {
                let mut runners = Runner::all_of(Ecosystem::Python);
                is_named(&TEST_CONFIG) || runners.any(|runner| is_named(runner.config_files))
            }
            Purpose::Checks => {
                is_named(&CHECK_CONFIG) || TOOLS.iter().any(|tool| is_named(tool.files))
            }
        };
        if is_config || is_named(&TASK_FILES) || self.is_loaded_from_the_path(purpose, path)? {
            return Ok(Some(FileRole::Config));
        }
        Ok(manifest_role(name, &MANIFESTS))
    }

    fn is_named(&self, purpose: Purpose, path: &str) -> Result<bool, ReadError> {
        if purpose == Purpose::Tests || extension(path) != "toml" {
            return Ok(false);
        }
        let Some(root) = self.trees.root_above(Ecosystem::Python, path) else {
            return Ok(false);
        };
        Ok(extended_by_ruff(self.trees.base.files, root)?.contains(path))
    }

    fn convention(&self, root: &str, path: &str) -> Result<Option<Convention>, ReadError> {
        self.layout(root)?.convention(path)
    }

    fn is_selected(&self, root: &str, path: &str) -> Result<bool, ReadError> {
        Ok(self.layout(root)?.names.matches(path))
    }

    fn shipping(&self, root: &str, path: &str) -> Result<Shipping, ReadError> {
        let files = self.trees.deciding(path).files;
        Ok(self.layout(root)?.distribution.shipping(files, path))
    }

    fn module_path<'p>(&self, path: &'p str) -> &'p str {
        let module = path.trim_end_matches(".py");
        module.strip_suffix("/__init__").unwrap_or(module)
    }

    fn resolves(&self, user: &str, specifier: &str, path: &str) -> Result<bool, ReadError> {
        if !self.is_own_code(path) {
            return Ok(false);
        }
        let (module, dotted) = (self.module_path(path), specifier.trim_start_matches('.'));
        let imported = dotted.replace('.', "/");
        // Importing `a.b` runs `a/__init__.py` as well.
        let mut imported = ancestors(&imported).filter(|it| !it.is_empty() || dotted.is_empty());
        if dotted.len() < specifier.len() {
            let start = ancestors(user).nth(specifier.len() - dotted.len());
            let is_module = |start, end| join(start, end).trim_end_matches('/') == module;
            return Ok(start.is_some_and(|start| imported.any(|end| is_module(start, end))));
        }
        let starts = imported.filter_map(|end| module.strip_suffix(end));
        for start in starts.filter(|start| start.is_empty() || start.ends_with('/')) {
            let start = start.trim_end_matches('/');
            // A script's own folder is on the path, and tests put others there.
            let may_be_root = !is_package(self.trees.deciding(path).files, start)
                && (within(start, user) || mentions_tests(user));
            if may_be_root || self.import_roots(path)?.iter().any(|root| root == start) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn imports_from_outside(&self, root: &str, folder: &str, user: &str, specifier: &str) -> bool {
        let dots = specifier.len() - specifier.trim_start_matches('.').len();
        if dots > 0 {
            return ancestors(user)
                .nth(dots)
                .is_some_and(|it| !within(folder, it));
        }
        let files = self.trees.deciding(user).files;
        let top = specifier.split('.').next().unwrap_or_default();
        let modules = [join(root, top), join(root, &join("src", top))];
        let exists =
            |it: &String| files.contains(&format!("{it}.py")) || !files.below(it).is_empty();
        modules.iter().any(exists)
    }

    fn written_tests(&self, path: &str, role: FileRole) -> Result<WrittenTests, ReadError> {
        Ok(match role {
            // Fixtures and hooks are written there.
            FileRole::Config if split(path).1 == "conftest.py" => WrittenTests::Count,
            FileRole::Source if self.is_own_code(path) => WrittenTests::CountIfRun,
            _ => WrittenTests::Ignored,
        })
    }

    fn unimported_modules(&self, user: &str, _: &str) -> Vec<String> {
        let folders = ancestors(split(user).0);
        folders.map(|it| join(it, "conftest.py")).collect()
    }

    fn imports_framework(&self, path: &str) -> Result<bool, ReadError> {
        imports_framework(self.trees.deciding(path), path)
    }

    fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Result<Option<Vec<u8>>, ReadError> {
        let [old, new] = [base, unit].map(Option::unwrap_or_default);
        Ok(manifest::restore(purpose, split(path).1, old, new).or(unit.map(<[u8]>::to_vec)))
    }
}

/// The settings files that ruff reads for the project at `root`, through `extend`.
fn extended_by_ruff(base: &Files, root: &str) -> Result<BTreeSet<String>, ReadError> {
    let own = ["pyproject.toml", "ruff.toml", ".ruff.toml"].map(|name| join(root, name));
    let (mut unread, mut found) = (Vec::from(own), BTreeSet::new());
    while let Some(path) = unread.pop() {
        let Some(toml) = base.read(&path)?.and_then(|bytes| Toml::parse(&bytes)) else {
            continue;
        };
        let values = [toml.get(&["extend"]), toml.get(&["tool", "ruff", "extend"])];
        let paths = values
            .iter()
            .filter_map(|it| resolve(split(&path).0, it.as_str()?));
        unread.extend(paths.filter(|path| found.insert(path.clone())));
    }
    Ok(found)
}
