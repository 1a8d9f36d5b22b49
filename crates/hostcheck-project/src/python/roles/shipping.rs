//! What a Python project ships.

use std::collections::BTreeSet;

use hostcheck_tree::Files;
use hostcheck_tree::path::{join, relative, split};

use super::test_files::{is_named_for_tests, is_package};
use crate::python::settings::Settings;
use crate::roles::ecosystem::{Shipped, Shipping};
use crate::roles::names::{Hint, hint_of, in_development_folder, in_source_folder};

/// The modules and packages that a project's manifests declare.
pub(super) struct Distribution {
    root: String,
    import_roots: Vec<String>,
    /// The project's name, as a module would spell it.
    name: String,
    /// The modules that are listed singly or as entry points, with `/` between their parts.
    modules: BTreeSet<String>,
    /// The top-level packages that are listed.
    packages: BTreeSet<String>,
    /// Whether the product is a plugin of pytest.
    pub(super) is_plugin: bool,
}

impl Distribution {
    pub(super) fn new(base: &Files, settings: &Settings) -> Self {
        let (toml, cfg, script) = (&settings.pyproject, &settings.setup_cfg, &settings.setup_py);
        let option = |key| {
            cfg.get("options", key)
                .unwrap_or_default()
                .split([',', '\n', ' '])
        };
        let names = [
            toml.get(&["project", "name"]).as_str(),
            toml.get(&["tool", "poetry", "name"]).as_str(),
            cfg.get("metadata", "name"),
            script.values_of(&["name"]).next(),
        ];
        let name = names.into_iter().flatten().next().unwrap_or_default();

        let groups = toml
            .entries(&["project", "entry-points"])
            .map(|(_, group)| group);
        let scripts = [
            &["project", "scripts"][..],
            &["project", "gui-scripts"],
            &["tool", "poetry", "scripts"],
        ];
        let tables = groups.chain(scripts.map(|keys| toml.get(keys)));
        let entries = tables.filter_map(|it| it.as_object()).flatten();
        let targets = entries.filter_map(|(_, target)| target.as_str());
        let targets = targets.chain(script.values_of(&["entry_points"]));
        let modules = (targets.filter_map(|it| it.rsplit('=').next()?.split(':').next()))
            .chain(toml.words(&["tool", "setuptools", "py-modules"]))
            .chain(option("py_modules"))
            .chain(script.values_of(&["py_modules"]));

        let poetry = toml.items(&["tool", "poetry", "packages"]).iter();
        let hatch = toml.words(&["tool", "hatch", "build", "targets", "wheel", "packages"]);
        let packages = (toml.words(&["tool", "setuptools", "packages"]).into_iter())
            .chain(toml.words(&["tool", "setuptools", "packages", "find", "include"]))
            .chain(toml.words(&["tool", "flit", "module", "name"]))
            .chain(hatch.into_iter().map(|path| split(path).1))
            .chain(poetry.filter_map(|package| package["include"].as_str()))
            .chain(option("packages"))
            .chain(script.values_of(&["packages"]));
        let tops = packages.filter_map(|name| name.split(['.', '*', '/']).next());
        let is_name =
            |top: &&str| !top.is_empty() && !top.ends_with(':') && !is_named_for_tests(top);
        Self {
            root: settings.root.clone(),
            import_roots: settings.import_roots(base),
            name: name.to_lowercase().replace(['-', '.'], "_"),
            modules: modules.map(|it| it.trim().replace('.', "/")).collect(),
            packages: tops.filter(is_name).map(String::from).collect(),
            is_plugin: toml.has(&["project", "entry-points", "pytest11"])
                || toml.has(&["tool", "poetry", "plugins", "pytest11"])
                || cfg.get("options.entry_points", "pytest11").is_some()
                || script.values_of(&["pytest11"]).next().is_some(),
        }
    }

    /// Whether `folder` is a top-level package that the project is named after.
    pub(super) fn is_own_package(&self, folder: &str) -> bool {
        let mut roots = self.import_roots.iter();
        roots.any(|root| join(root, &self.name) == folder)
    }

    pub(super) fn shipping(&self, files: &Files, path: &str) -> Shipping {
        let mut roots = self.import_roots.iter().chain([&self.root]);
        let Some((root, inside)) = roots.find_map(|it| Some((it, relative(it, path)?))) else {
            return Shipping::new(Shipped::No, &self.root);
        };
        let module = inside
            .strip_suffix(".py")
            .map(|it| it.trim_end_matches("/__init__"));
        let top = inside.split_once('/').map_or("", |(top, _)| top);
        let is_declared =
            !top.is_empty() && (top.to_lowercase() == self.name || self.packages.contains(top));
        let folder = if is_declared { &join(root, top) } else { root };
        // Without a list of packages, a build takes every one that it finds.
        let is_found = !top.is_empty()
            && self.packages.is_empty()
            && is_package(files, &join(root, top))
            && hint_of(top) == Hint::None
            && !in_development_folder(&join(top, ""));
        let shipped = if module.is_some_and(|it| it == self.name || self.modules.contains(it)) {
            Shipped::EntryPoint
        } else if is_declared || is_found || *root != self.root {
            Shipped::Packaged
        } else if in_source_folder(inside) {
            Shipped::Likely
        } else {
            Shipped::No
        };
        Shipping::new(shipped, folder)
    }
}
