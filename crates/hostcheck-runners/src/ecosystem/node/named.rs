//! The files and patterns that the base's commands and configuration name.

use std::collections::BTreeSet;

use super::invoked::{Tool, loaded_files, tool_of};
use super::names::{in_source_folder, is_any_config, is_config, is_tsconfig, mentions_tests};
use super::package::{MANIFEST, Package, yaml_sections, yaml_values};
use super::restore::steering_keys;
use super::script::{Script, is_script, module_name};
use crate::globs::{Globs, rooted};
use crate::reach::{Reach, shell};
use crate::tree::{ancestors, join, read_text, relative, resolve, split};
use crate::{Project, Purpose, Tree};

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
];
/// Configuration keys whose values are patterns of test files.
const PATTERN_KEYS: &[&str] = &["spec", "testMatch", "spec_files", "testDir"];

/// What one purpose's commands name.
pub(super) struct Named {
    pub(super) reach: Reach,
    pub(super) uses_vitest: bool,
    /// Modules that a tool loads, by their names without extension, so that a file which the
    /// unit adds to be found first is among them.
    loaded: BTreeSet<String>,
    patterns: Globs,
}

impl Named {
    pub(super) fn new(base: &dyn Tree, project: &Project, purpose: Purpose) -> Self {
        let mut reach = Reach::of(base, project, purpose);
        reach
            .scripts
            .extend(Reach::new(base, &project.root, &project.prepare).scripts);
        let mut search = Search {
            base,
            loaded: BTreeSet::new(),
            patterns: Vec::new(),
            unread: Vec::new(),
            shared_settings: BTreeSet::new(),
        };
        let mut uses_vitest = false;
        let mut folders: BTreeSet<&str> = ancestors(&project.root).collect();
        for invocation in &reach.invocations {
            let folder = invocation.folder.as_str();
            folders.insert(folder);
            let program = invocation.argv().first().filter(|word| word.contains('/'));
            let loaded = loaded_files(&invocation.words)
                .into_iter()
                .chain(program.map(String::as_str));
            loaded.for_each(|name| search.load(folder, name));
            if let Some(call) = tool_of(invocation) {
                uses_vitest |= call.tool == Tool::Vitest;
                for operand in call.operands() {
                    match call.tool {
                        Tool::Node => search.load(folder, operand),
                        // Their operands are filters, which source files match as well.
                        Tool::Jest | Tool::Vitest => {}
                        _ => search.pattern(folder, operand),
                    }
                }
            }
        }
        uses_vitest |= Package::read(base, &project.root).depends_on("vitest");
        for path in base.files() {
            let (folder, name) = split(path);
            let is_near = relative(&project.root, path).is_some() || folders.contains(folder);
            if !is_near || path.contains("node_modules/") {
                continue;
            }
            if name == MANIFEST {
                let json = Package::read(base, folder).json;
                for value in steering_keys(purpose).filter_map(|key| json.get(key)) {
                    search.settings(folder, &Script::new(&value.to_string()));
                }
            } else if is_config(path, purpose, uses_vitest)
                || purpose == Purpose::Checks && is_tsconfig(name)
            {
                search.unread.push(path.clone());
            }
        }
        let mut read = BTreeSet::new();
        while let Some(path) = search.unread.pop() {
            if read.insert(path.clone()) {
                search.read(&path);
            }
        }
        Self {
            loaded: search.loaded,
            patterns: Globs::new(search.patterns),
            uses_vitest,
            reach,
        }
    }

    /// Whether the type checker is what runs some of the tests.
    pub(super) fn tests_types(&self) -> bool {
        let mut words = self
            .reach
            .invocations
            .iter()
            .flat_map(|invocation| &invocation.words);
        words.any(|word| {
            word.starts_with("--typecheck") || ["tsd", "tstyche"].contains(&word.as_str())
        })
    }

    pub(super) fn loads(&self, path: &str) -> bool {
        self.loaded.contains(module_name(path))
    }

    /// Whether a runner is told to run `path`, or the folder that it lies in.
    pub(super) fn selects(&self, path: &str) -> bool {
        self.patterns.covers(path)
    }
}

struct Search<'a> {
    base: &'a dyn Tree,
    loaded: BTreeSet<String>,
    patterns: Vec<String>,
    unread: Vec<String>,
    /// The modules that a configuration file imports, which may hold settings too.
    shared_settings: BTreeSet<String>,
}

impl Search<'_> {
    fn load(&mut self, folder: &str, name: &str) {
        let Some(path) = resolve(folder, name.trim_start_matches("<rootDir>/")) else {
            return;
        };
        let module = module_name(&path);
        let files = self.base.files();
        let alike = files[files.partition_point(|file| file.as_str() < module)..].iter();
        let alike = alike.take_while(|file| file.starts_with(module));
        let found: Vec<&String> = alike.filter(|file| module_name(file) == module).collect();
        // A bare word that names no file is a package, or the name of something built in.
        if module != folder && (!found.is_empty() || name.starts_with('.')) {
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
        let is_particular =
            pattern.split('/').any(mentions_tests) || (last.contains('*') && !is_general(last));
        let holds_package =
            resolve(folder, pattern).is_some_and(|path| self.base.contains(&join(&path, MANIFEST)));
        if !pattern.starts_with('!') && !holds_package && (!is_broad || is_particular) {
            self.patterns
                .extend(rooted(folder, &without_extended_globs(pattern)));
        }
    }

    fn settings(&mut self, folder: &str, script: &Script) {
        script
            .values_of(LOADING_KEYS)
            .into_iter()
            .for_each(|name| self.load(folder, name));
        script
            .values_of(PATTERN_KEYS)
            .into_iter()
            .for_each(|pattern| self.pattern(folder, pattern));
    }

    fn read(&mut self, path: &str) {
        let (folder, name) = split(path);
        let package = Package::nearest(self.base, folder)
            .map(|package| package.folder)
            .unwrap_or_default();
        let text = read_text(self.base, path).unwrap_or_default();
        let script = Script::new(&text);
        let is_settings = is_any_config(path)
            || !is_script(path)
            || name.contains("conf")
            || self.shared_settings.contains(module_name(path));
        if name.ends_with(".opts") {
            let words = shell::commands(&text).concat();
            loaded_files(&words)
                .into_iter()
                .for_each(|name| self.load(&package, name));
        } else if name.ends_with(".yml") || name.ends_with(".yaml") {
            for (key, section) in yaml_sections(&text) {
                if LOADING_KEYS.contains(&key) {
                    yaml_values(section).for_each(|name| self.load(&package, name));
                } else if PATTERN_KEYS.contains(&key) {
                    yaml_values(section).for_each(|pattern| self.pattern(&package, pattern));
                }
            }
        } else if is_settings {
            // Some tools resolve from the file's folder, and some from where they were started.
            for folder in BTreeSet::from([folder, &package]) {
                self.settings(folder, &script);
            }
        }
        // A setup file or script imports the source too, so only its neighbours are followed.
        for name in script.imports().filter(|name| name.starts_with('.')) {
            let target = resolve(folder, name).unwrap_or_default();
            let is_neighbour = folder != package && relative(folder, &target).is_some();
            let is_source = relative(&package, &target).is_some_and(in_source_folder);
            if (is_settings || is_neighbour) && !is_source {
                self.shared_settings
                    .extend(is_settings.then(|| module_name(&target).to_owned()));
                self.load(folder, name);
            }
        }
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
