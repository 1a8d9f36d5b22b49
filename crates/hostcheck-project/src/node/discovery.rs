//! Which folders are Node projects, and their commands.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{ancestors, join, relative, resolve, split, within};
use hostcheck_tree::{Files, ReadError};

use super::built_first::Builds;
use super::checks::{CheckedScripts, checks, has_script};
use super::invoked::tool_of;
use super::package::{MANIFEST, Package};
use super::roles::names::{in_test_folder, is_script, is_test_name};
use super::test_steps;
use super::workspace::PackageCache;
use crate::commands::Trace;
use crate::packages::PackageMap;
use crate::project::{Ecosystem, Project};
use crate::runners::Runner;

/// Modules with which a plain script checks its results.
const ASSERTION_MODULES: [&str; 4] = ["assert", "chai", "expect", "should"];
/// How many test files are opened to learn their runner, and whether they import a build.
const MAX_PROBED_FILES: usize = 50;

/// A package that has been looked at, as the packages below it need it.
struct Outer {
    manager: &'static str,
    has_test: bool,
    tested: TestedFolders,
    checked: CheckedScripts,
}

pub(crate) fn projects(tree: &Files, packages: &PackageMap<'_>) -> Result<Vec<Project>, ReadError> {
    let mut cache = PackageCache::new(tree);
    let root = cache.get("")?;
    let mut members = BTreeSet::from_iter(cache.workspace_at("")?.members.keys().cloned());
    let mut seen = BTreeMap::<&str, Outer>::new();
    let mut projects = Vec::new();
    let folders = packages.folders(Ecosystem::Node);
    let builds = Builds::read(&mut cache, &folders)?;
    for folder in folders {
        let is_member = members.contains(folder);
        let above: Vec<&Outer> = ancestors(folder).filter_map(|it| seen.get(it)).collect();
        let parent = ancestors(folder).find(|it| seen.contains_key(it));
        let own = parent.and_then(|it| relative(it, folder)).unwrap_or(folder);
        if in_test_folder(&join(own, MANIFEST)) && !is_member {
            continue;
        }
        let package = cache.get(folder)?;
        members.extend(cache.workspace_at(folder)?.members.keys().cloned());
        let inherited = above
            .first()
            .map(|outer| outer.manager)
            .or_else(|| root.manager(tree));
        let manager = package.manager(tree).or(inherited).unwrap_or("npm");
        let mut project = Project::new(folder, Ecosystem::Node);
        project.test = declared_test(&package, manager);
        if project.test.is_none() && above.iter().all(|outer| !outer.has_test) {
            project.test = undeclared_test(tree, packages, &package)?;
        }
        let trace = Trace::with_cache(&mut cache, folder, &project.test)?;
        let runners: Vec<_> = trace
            .invocations
            .iter()
            .filter_map(|it| Some(tool_of(it)?.runner))
            .collect();
        if above
            .iter()
            .any(|outer| outer.tested.covers(folder, is_member, &runners))
        {
            project.test = None;
        }
        project.has_known_tests = project.test.is_some() && trace.promises_a_report(tree)?;
        if project.test.is_some() {
            let files = test_files(tree, packages, folder);
            project.prepare = builds.before_tests(&mut cache, folder, files, &trace, manager)?;
        }
        // A package that is neither a workspace nor tested, such as a documentation site, is left alone.
        let mut checked = CheckedScripts::default();
        if is_member || parent.is_none() || project.test.is_some() {
            let outer = above
                .iter()
                .filter(|_| is_member)
                .map(|outer| &outer.checked);
            (project.checks, checked) = checks(
                &mut cache,
                &package,
                manager,
                &trace,
                &Vec::from_iter(outer),
            )?;
            test_steps::add_checks(&mut cache, &mut project)?;
        }
        let has_test = project.test.is_some();
        let tested = if has_test {
            TestedFolders::of(&trace)
        } else {
            TestedFolders::default()
        };
        seen.insert(
            folder,
            Outer {
                manager,
                has_test,
                tested,
                checked,
            },
        );
        if parent.is_none() || has_test || !project.checks.is_empty() {
            projects.push(project);
        }
    }
    if !tree.contains(MANIFEST)
        && let Some(test) = undeclared_test(tree, packages, &root)?
    {
        projects.push(Project {
            test: Some(test),
            has_known_tests: true,
            ..Project::new("", Ecosystem::Node)
        });
    }
    Ok(projects)
}

fn declared_test(package: &Package, manager: &str) -> Option<String> {
    // `bun test` is bun's own runner, not the script.
    let run = if manager == "bun" { " run" } else { "" };
    has_script(package, "test").then(|| format!("{manager}{run} test"))
}

/// The first files of the package in `folder` that are named or placed like tests.
fn test_files<'a>(
    tree: &'a Files,
    packages: &PackageMap<'_>,
    folder: &str,
) -> impl Iterator<Item = &'a String> {
    let candidates = tree.below(folder).iter().filter(move |path| {
        let own = relative(folder, path).unwrap_or(path);
        let mut inner = ancestors(split(path).0).take_while(|it| *it != folder);
        is_script(own)
            && (in_test_folder(own) || is_test_name(own))
            && !packages.leaves_out(split(path).0)
            && !inner.any(|it| tree.contains(&join(it, MANIFEST)))
    });
    candidates.take(MAX_PROBED_FILES)
}

/// The command for test files that no script runs.
fn undeclared_test(
    tree: &Files,
    packages: &PackageMap<'_>,
    package: &Package,
) -> Result<Option<String>, ReadError> {
    let folder = package.folder.as_str();
    let (mut imports, mut has_files, mut declares_tests) = (BTreeSet::new(), false, false);
    for path in test_files(tree, packages, folder) {
        let usage = read_usage(path, &tree.text(path)?.unwrap_or_default()).unwrap_or_default();
        (has_files, declares_tests) = (true, declares_tests || usage.declares_tests());
        imports.extend(usage.imports);
    }
    let runners = || Runner::all_of(Ecosystem::Node).filter(|it| it.default_command.is_some());
    let is_installed = |runner: &Runner| runner.packages.first().map(|it| package.depends_on(it));
    let is_imported = |runner: &Runner| imports.iter().any(|it| runner.is_imported_as(it));
    let imported = runners().find(|it| is_imported(it) && is_installed(it) != Some(false));
    let installed = runners().find(|it| has_files && is_installed(it) == Some(true));
    // Node's own runner takes each script under `test` for one test.
    let is_assertion = |it: &String| {
        ASSERTION_MODULES
            .iter()
            .any(|module| within(module, it.trim_start_matches("node:")))
    };
    let are_plain_scripts = !declares_tests
        && imports.iter().any(is_assertion)
        && !tree.below(&join(folder, "test")).is_empty();
    let command = imported.or(installed).and_then(|it| it.default_command);
    Ok(command
        .or(are_plain_scripts.then_some("node --test"))
        .map(str::to_owned))
}

/// Where a project's test command runs tests.
#[derive(Default)]
struct TestedFolders {
    /// The packages whose own test script it calls.
    called: BTreeSet<String>,
    /// The paths that it hands to runners.
    named: BTreeMap<String, Vec<&'static Runner>>,
    /// The folders in which it starts runners that search by themselves.
    searched: BTreeMap<String, Vec<&'static Runner>>,
}

impl TestedFolders {
    fn of(trace: &Trace) -> Self {
        let calls = trace
            .chosen_scripts
            .iter()
            .filter(|(_, name)| name.starts_with("test"));
        let mut tested = Self {
            called: calls.map(|(folder, _)| folder.clone()).collect(),
            ..Self::default()
        };
        for invocation in &trace.invocations {
            let Some((call, runner)) =
                tool_of(invocation).and_then(|call| call.runner.map(|it| (call, it)))
            else {
                continue;
            };
            let operands = call.operands();
            for path in &operands {
                let literal = path.split(['*', '{']).next().unwrap_or(path);
                if let Some(path) = resolve(&invocation.folder, literal) {
                    tested.named.entry(path).or_default().push(runner);
                }
            }
            if operands.is_empty() && runner.searches {
                tested
                    .searched
                    .entry(invocation.folder.clone())
                    .or_default()
                    .push(runner);
            }
        }
        tested
    }

    /// Whether the tests of the package in `folder` are among them. `own` are the runners of that
    /// package's own command, with `None` for a plain script.
    fn covers(&self, folder: &str, is_member: bool, own: &[Option<&Runner>]) -> bool {
        let is_own = |runner: &'static Runner| own.contains(&Some(runner));
        // Without operands the runner's configuration decides, which is taken to cover only
        // workspaces that use the same runner.
        self.called.contains(folder)
            || overlapping(&self.named, folder).any(|it| is_member || is_own(it))
            || is_member
                && overlapping(&self.searched, folder).any(|it| own.is_empty() || is_own(it))
    }
}

/// The runners of the paths that lie above, at or below `folder`.
fn overlapping<'a>(
    paths: &'a BTreeMap<String, Vec<&'static Runner>>,
    folder: &'a str,
) -> impl Iterator<Item = &'static Runner> + 'a {
    let above = ancestors(folder).filter_map(|it| paths.get(it));
    let after = paths.range(format!("{folder}/")..);
    let below = after.take_while(move |(path, _)| within(folder, path));
    above
        .chain(below.map(|(_, runners)| runners))
        .flatten()
        .copied()
}
