//! What installing a Python project makes, beside the files that are committed.

use std::collections::BTreeSet;

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};
use hostcheck_tree::{Files, ReadError};

use super::roles::test_files::{is_named_for_tests, is_package};
use super::settings::Settings;
use crate::unbuilt::{is_native_source, is_sample};

/// Backends that are there to compile.
const COMPILING_BACKENDS: [&str; 3] = ["maturin", "mesonpy", "scikit_build_core.build"];

/// The scripts that backends run.
const BUILD_SCRIPTS: [&str; 4] = ["setup.py", "build.py", "hatch_build.py", "pdm_build.py"];

/// What a project's build does besides copying its modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildStep {
    /// It compiles extension modules.
    Compiles,
    /// It runs code of the project's, which may write modules or their data.
    RunsHooks,
}

impl Settings {
    /// The module that builds the project, as `build-backend` names it; `None` for setuptools.
    pub fn build_backend(&self) -> Option<&str> {
        let backend = self.pyproject.get(&["build-system", "build-backend"]);
        backend.as_str().filter(|it| !it.starts_with("setuptools"))
    }

    /// The folders that hold a backend of the project's own, from the project's folder.
    pub fn backend_path(&self) -> impl Iterator<Item = &str> {
        let folders = self.pyproject.get(&["build-system", "backend-path"]);
        (folders.as_array().into_iter().flatten()).filter_map(|it| it.as_str())
    }

    /// `None` where the committed files are all that an installation has.
    pub fn build_step(&self, tree: &Files) -> Option<BuildStep> {
        let has = |name| tree.contains(&join(&self.root, name));
        let tool = self.pyproject.get(&["tool"]);
        let hatch = &tool["hatch"]["build"];
        let hooks = [&hatch["hooks"], &hatch["targets"]["wheel"]["hooks"]];
        let mut hooks = hooks.into_iter().filter_map(|it| it.as_object()).flatten();
        let runs_hooks = hooks.any(|(name, _)| !["vcs", "version"].contains(&name.as_str()))
            || has("pdm_build.py")
            || !tool["poetry"]["build"].is_null()
            || !tool["setuptools"]["cmdclass"].is_null()
            || self
                .setup_py
                .imports
                .iter()
                .any(|it| it.contains(".command."));
        let can_compile = runs_hooks
            || has("setup.py")
            // The backend is then the project's own code, as `setup.py` is.
            || self.backend_path().next().is_some()
            || !tool["setuptools"]["ext-modules"].is_null()
            || !tool["setuptools-rust"].is_null()
            || self
                .build_backend()
                .is_some_and(|it| COMPILING_BACKENDS.contains(&it));
        let has_native_source = || {
            tree.below(&self.root)
                .iter()
                .any(|path| is_native_source(path) && !self.is_beside_the_product(path))
        };
        if can_compile && has_native_source()
            || self.setup_py.values_of(&["cffi_modules"]).next().is_some()
        {
            return Some(BuildStep::Compiles);
        }
        runs_hooks.then_some(BuildStep::RunsHooks)
    }

    /// The files that compiled modules may depend on: all but the tests, the samples, the prose
    /// and the packages' own Python. A module that `setup.py` names, as for cffi, counts, and so
    /// do a backend of the project's own and each module that a file of the build imports.
    pub fn build_inputs<'t>(&self, tree: &'t Files) -> Result<BTreeSet<&'t str>, ReadError> {
        // A backend at the root lies beside the product, so only its own package counts.
        let package = self
            .build_backend()
            .and_then(|it| it.split(['.', ':']).next());
        let folder_of = |given: &str| match resolve(&self.root, given)? {
            root if root == self.root => Some(join(&root, package?)),
            folder => Some(folder),
        };
        let backend: Vec<String> = self.backend_path().filter_map(folder_of).collect();
        let is_input = |path: &&str| {
            let (folder, name) = split(path);
            let is_named = || {
                self.setup_py
                    .strings
                    .iter()
                    .any(|it| it.text.contains(name))
            };
            let is_module = name.ends_with(".py") && is_package(tree, folder) && !is_named();
            let is_prose = name.ends_with(".md") || name.ends_with(".rst");
            is_native_source(path)
                || backend.iter().any(|it| within(it, path))
                || !(is_module || is_prose || self.is_beside_the_product(path))
        };
        let all = tree.below(&self.root).iter().map(String::as_str);
        let mut inputs: BTreeSet<&str> = all.filter(is_input).collect();
        // Other scripts, such as the manual's `conf.py`, import the product and take no part in its
        // build. An `__init__.py` is as a rule only named to read the version from it.
        let is_run = |path: &&str| {
            let (folder, name) = split(path);
            folder == self.root && BUILD_SCRIPTS.contains(&name)
                || backend
                    .iter()
                    .any(|it| within(it, path.trim_end_matches(".py")))
                || is_package(tree, folder) && name != "__init__.py"
        };
        let scripts = inputs.iter().copied().filter(|it| it.ends_with(".py"));
        let mut roots = self.import_roots(tree);
        roots.push(self.root.clone());
        roots.extend(backend.iter().cloned());
        inputs.extend(imported_by(tree, &roots, scripts.filter(is_run).collect())?);
        Ok(inputs)
    }

    fn is_beside_the_product(&self, path: &str) -> bool {
        let folder = relative(&self.root, split(path).0).unwrap_or_default();
        is_sample(&self.root, path) || folder.split('/').any(is_named_for_tests)
    }

    /// The files in which the project's build records its version, from the repository's root.
    pub fn version_files(&self, tree: &Files) -> Vec<String> {
        let tool = self.pyproject.get(&["tool"]);
        let hatch = &tool["hatch"]["build"];
        let hooks = [&hatch["hooks"], &hatch["targets"]["wheel"]["hooks"]];
        let declared = [
            &tool["setuptools_scm"]["write_to"],
            &tool["setuptools_scm"]["version_file"],
            &tool["versioningit"]["write"]["file"],
        ];
        let declared = (declared.into_iter())
            .chain(
                hooks
                    .into_iter()
                    .flat_map(|it| [&it["vcs"]["version-file"], &it["version"]["path"]]),
            )
            .filter_map(|path| path.as_str())
            .chain(self.setup_py.values_of(&["write_to", "version_file"]));
        let mut paths: Vec<String> = declared
            .filter_map(|path| resolve(&self.root, path))
            .collect();
        if let Some(module) = tool["pdm"]["version"]["write_to"].as_str() {
            paths.extend(
                self.import_roots(tree)
                    .iter()
                    .filter_map(|root| resolve(root, module)),
            );
        }
        // Any other name could bring in code that was never committed.
        paths.retain(|path| {
            let name = split(path).1.to_lowercase();
            name.contains("version") || name == "__about__.py"
        });
        paths.sort();
        paths.dedup();
        paths
    }
}

/// The modules of the tree that running `scripts` may import, directly or not, from these `roots`.
fn imported_by<'t>(
    tree: &'t Files,
    roots: &[String],
    mut scripts: Vec<&'t str>,
) -> Result<BTreeSet<&'t str>, ReadError> {
    let mut found = BTreeSet::new();
    while let Some(script) = scripts.pop() {
        let usage = read_usage(script, &tree.text(script)?.unwrap_or_default());
        let imports = usage.unwrap_or_default().imports;
        for path in imports.iter().flat_map(|it| places_of(it, script, roots)) {
            if let Ok(at) = tree.paths().binary_search(&path)
                && found.insert(tree.paths()[at].as_str())
            {
                scripts.push(&tree.paths()[at]);
            }
        }
    }
    Ok(found)
}

/// The paths of the files that an import in `script` would run, were they there.
fn places_of(import: &str, script: &str, roots: &[String]) -> Vec<String> {
    let dotted = import.trim_start_matches('.');
    let starts = match import.len() - dotted.len() {
        0 => Vec::from_iter(roots.iter().map(String::as_str)),
        dots => Vec::from_iter(ancestors(script).nth(dots)),
    };
    // Importing `a.b` runs `a/__init__.py` as well.
    let module = dotted.replace('.', "/");
    let stems = ancestors(&module).flat_map(|end| starts.iter().map(|start| join(start, end)));
    let files = |stem: String| {
        [
            format!("{stem}.py"),
            join(stem.trim_end_matches('/'), "__init__.py"),
        ]
    };
    stems.flat_map(files).collect()
}
