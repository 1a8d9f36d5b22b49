//! The files and patterns that the base's commands and configuration name.

use std::collections::BTreeSet;

use hostcheck_tree::path::{ancestors, join, relative, resolve, split};
use hostcheck_tree::{Globs, ReadError, rooted};
use serde_json::Value;

use super::names::{is_config, is_script, is_tsconfig, is_vite_config, module_name};
use crate::commands::shell;
use crate::node::invoked::{loaded_files, tool_of};
use crate::node::package::{MANIFEST, Package};
use crate::node::restore::steering_keys;
use crate::project::{Ecosystem, Purpose};
use crate::roles::names::{
    extension, in_source_folder, is_installed, is_settings, is_test_data, mentions_tests,
};
use crate::roles::trees::{ParsedTree, Trees};
use crate::runners::Operands;
use crate::toml::Toml;
use crate::{jsonc, yaml};

/// Configuration keys whose values are files that a tool loads.
const LOADING_KEYS: &[&str] = &[
    "configFile",
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "environment",
    "runner",
    "testRunner",
    "reporter",
    "reporters",
    "testResultsProcessor",
    "testSequencer",
    "transform",
    "resolver",
    "preset",
    "presets",
    "plugins",
    "snapshotSerializers",
    "snapshotResolver",
    "require",
    "import",
    "loader",
    "file",
    "ui",
    "helpers",
    "extends",
    "projects",
    "workspace",
    "yarnPath",
    "parser",
    "preload",
];
/// Configuration keys whose values stand in for a module: the source itself, or a replacement for tests.
const ALIAS_KEYS: &[&str] = &["moduleNameMapper", "alias"];
/// Configuration keys whose values are patterns of test files.
const PATTERN_KEYS: &[&str] = &["spec", "testMatch", "spec_files", "testDir"];

/// What the commands of one purpose name.
pub(super) struct NamedFiles {
    /// The folders in which a command runs.
    folders: BTreeSet<String>,
    runs_vitest: bool,
    /// Modules that a tool loads, by their names without extension, so that a file which the
    /// unit adds to be found first is among them.
    loaded: BTreeSet<String>,
    patterns: Globs,
}

impl NamedFiles {
    pub(super) fn read(trees: &Trees<'_>, purpose: Purpose) -> Result<Self, ReadError> {
        let mut search = ConfigReader {
            base: &trees.base,
            purpose,
            loaded: BTreeSet::new(),
            patterns: Vec::new(),
            unread: Vec::new(),
            shared_settings: BTreeSet::new(),
        };
        let (mut folders, mut runs_vitest) = (BTreeSet::new(), false);
        for invocation in &trees.trace(purpose).invocations {
            let folder = invocation.folder.as_str();
            let program = invocation.argv().first().filter(|word| word.contains('/'));
            let program = program.map(String::as_str).filter(|word| is_script(word));
            for name in loaded_files(&invocation.words).into_iter().chain(program) {
                search.load(folder, name);
            }
            let Some(call) = tool_of(invocation) else {
                continue;
            };
            folders.insert(folder.to_owned());
            runs_vitest |= call.runner.is_some_and(|runner| runner.name == "vitest");
            for operand in call.operands() {
                match call.runner.map(|runner| runner.operands) {
                    None => search.load(folder, operand),
                    Some(Operands::Paths) => search.pattern(folder, operand),
                    Some(Operands::Filters) => {}
                }
            }
        }
        let mut manifests = Vec::new();
        for path in trees.base.files.paths() {
            let (folder, name) = split(path);
            // Most of a large tree is scripts with one dot, and no tool's settings are named so.
            if is_script(name)
                && !is_settings(name)
                && !name.contains("file.")
                && !name.contains("-preset")
                && name.matches('.').count() == 1
            {
                continue;
            }
            let is_read = name == MANIFEST
                || is_config(path, purpose)
                || is_vite_config(path)
                || purpose == Purpose::Checks && is_tsconfig(name);
            let is_searched =
                || trees.is_searched(Ecosystem::Node, folder) || folders.contains(folder);
            let own = || {
                relative(
                    trees.root_above(Ecosystem::Node, path).unwrap_or_default(),
                    path,
                )
            };
            if is_read && is_searched() && !is_installed(path) && !own().is_some_and(is_test_data) {
                match name {
                    MANIFEST => manifests.push(folder),
                    _ => search.unread.push(path.clone()),
                }
            }
        }
        for folder in manifests {
            let package = Package::read(trees.base.files, folder)?;
            runs_vitest |= package.depends_on("vitest");
            for value in steering_keys(purpose).filter_map(|key| package.json.get(key)) {
                search.settings(folder, value);
            }
        }
        search
            .unread
            .retain(|path| runs_vitest || purpose == Purpose::Checks || !is_vite_config(path));
        let mut read = BTreeSet::new();
        while let Some(path) = search.unread.pop() {
            if read.insert(path.clone()) {
                search.read(&path)?;
            }
        }
        Ok(Self {
            folders,
            runs_vitest,
            loaded: search.loaded,
            patterns: Globs::new(search.patterns),
        })
    }

    /// Whether a Node tool is started in `folder`.
    pub(super) fn starts_in(&self, folder: &str) -> bool {
        self.folders.contains(folder)
    }

    /// Whether any package uses vitest, which also loads vite's configuration.
    pub(super) fn runs_vitest(&self) -> bool {
        self.runs_vitest
    }

    pub(super) fn loads(&self, path: &str) -> bool {
        self.loaded.contains(module_name(path))
    }

    /// Whether a runner is told to run `path`, or the folder that it lies in.
    pub(super) fn selects(&self, path: &str) -> bool {
        self.patterns.covers(path)
    }
}

struct ConfigReader<'r> {
    base: &'r ParsedTree<'r>,
    purpose: Purpose,
    loaded: BTreeSet<String>,
    patterns: Vec<String>,
    unread: Vec<String>,
    /// The modules that a configuration file imports, which may hold settings too.
    shared_settings: BTreeSet<String>,
}

impl ConfigReader<'_> {
    fn load(&mut self, folder: &str, name: &str) {
        let Some(path) = resolve(folder, name.trim_start_matches("<rootDir>/")) else {
            return;
        };
        let module = module_name(&path);
        if module == folder {
            return;
        }
        let alike = self.base.starting_with(module).iter();
        let found: Vec<&String> = alike.filter(|file| module_name(file) == module).collect();
        // A bare word that names no file is a package, or the name of something built in.
        if !found.is_empty() || name.starts_with('.') {
            self.unread.extend(found.into_iter().cloned());
            self.loaded.insert(module.to_owned());
        }
    }

    /// A pattern that takes in every script of a source folder says nothing about any one of them.
    fn pattern(&mut self, folder: &str, pattern: &str) {
        let pattern = pattern
            .trim_start_matches("<rootDir>/")
            .trim_start_matches("./");
        let is_general = |part: &str| {
            part.starts_with('*') && !part.trim_start_matches(['*', '.']).contains('.')
        };
        let is_broad = in_source_folder(pattern) || pattern.starts_with(['*', '.', '{']);
        let last = split(pattern.trim_end_matches('/')).1;
        let is_particular = mentions_tests(pattern) || (last.contains('*') && !is_general(last));
        let holds_package = resolve(folder, pattern)
            .is_some_and(|path| self.base.files.contains(&join(&path, MANIFEST)));
        if !pattern.starts_with('!') && !holds_package && (!is_broad || is_particular) {
            self.patterns
                .extend(rooted(folder, &without_extended_globs(pattern)));
        }
    }

    /// Takes what one value names, if its key is one that names files.
    fn value(&mut self, folder: &str, key: &str, value: &str) {
        if LOADING_KEYS.contains(&key) {
            self.load(folder, value);
        } else if PATTERN_KEYS.contains(&key) {
            self.pattern(folder, value);
        } else if ALIAS_KEYS.contains(&key) && self.purpose == Purpose::Tests {
            let own = value
                .trim_start_matches("<rootDir>/")
                .trim_start_matches("./");
            if is_script(own) && !own.split('/').any(in_source_folder) {
                self.load(folder, value);
            }
        }
    }

    /// Takes what settings in JSON, YAML or TOML name.
    fn settings(&mut self, folder: &str, settings: &Value) {
        let mut pending = vec![("", settings)];
        while let Some((key, value)) = pending.pop() {
            match value {
                Value::String(text) => self.value(folder, key, text),
                // An object in a list holds a plugin's options, which name what it works on.
                Value::Array(items) => {
                    let key_of = |item: &Value| if item.is_object() { "" } else { key };
                    pending.extend(items.iter().map(|item| (key_of(item), item)));
                }
                Value::Object(entries) => {
                    let key_of = |own| {
                        if LOADING_KEYS.contains(&key) || ALIAS_KEYS.contains(&key) {
                            key
                        } else {
                            own
                        }
                    };
                    pending.extend(entries.iter().map(|(own, it)| (key_of(own.as_str()), it)));
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, path: &str) -> Result<(), ReadError> {
        let folder = split(path).0;
        let has_manifest = |folder: &&str| self.base.files.contains(&join(folder, MANIFEST));
        let package = ancestors(folder).find(has_manifest).unwrap_or_default();
        // Some tools resolve from the file's folder, and some from where they were started.
        let starts = BTreeSet::from([folder, package]);
        if !is_script(path) {
            let text = self.base.text(path)?;
            if extension(path) == "opts" {
                let words = shell::commands(&text).concat();
                let names = loaded_files(&words).into_iter();
                names.for_each(|name| self.load(package, name));
            }
            let settings = match extension(path) {
                "toml" => Toml::parse(text.as_bytes()).map(|toml| toml.get(&[]).clone()),
                _ => jsonc::parse(&text).or_else(|| yaml::parse(&text)),
            };
            for folder in starts {
                self.settings(folder, settings.as_ref().unwrap_or(&Value::Null));
            }
            return Ok(());
        }
        let is_settings = is_config(path, self.purpose)
            || split(path).1.contains("conf")
            || self.shared_settings.contains(module_name(path));
        if !is_settings {
            return Ok(());
        }
        let usage = self.base.usage(path)?;
        for string in &usage.strings {
            for (folder, key) in starts
                .iter()
                .flat_map(|it| string.keys.iter().map(move |key| (it, key)))
            {
                self.value(folder, key, &string.text);
            }
        }
        // Configuration may import the source too, for an alias or a version.
        for name in usage.imports.iter().filter(|name| name.starts_with('.')) {
            let target = resolve(folder, name).unwrap_or_default();
            if !relative(package, &target).is_some_and(in_source_folder) {
                self.shared_settings.insert(module_name(&target).to_owned());
                self.load(folder, name);
            }
        }
        Ok(())
    }
}

/// `+(a|b)`, `@(a|b)` and `?(a|b)` as the alternations that they nearly are.
fn without_extended_globs(pattern: &str) -> String {
    let mut plain = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('(')
        && let Some((choices, after)) = after.split_once(')')
    {
        let optional = before.ends_with(['?', '*']);
        plain.push_str(before.strip_suffix(['+', '@', '?', '*']).unwrap_or(before));
        plain.push_str(&if optional {
            "*".to_owned()
        } else {
            format!("{{{}}}", choices.replace('|', ","))
        });
        rest = after;
    }
    plain + rest
}
