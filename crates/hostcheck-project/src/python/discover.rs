//! Which folders are Python projects, and how their tests are run.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::usage::{TestForm, Usage};
use hostcheck_tree::path::{ancestors, join, route, split, within};
use hostcheck_tree::{Files, ReadError};

use super::parsed::ParsedFiles;
use super::requirements::requires_pytest;
use super::roles::test_files::{TestNames, is_named_for_tests, is_package};
use super::settings::Settings;
use super::{checks, ci_checks, leftovers, own_tests, pre_commit, switched_off, tasks};
use crate::commands::quote;
use crate::packages::{PYTHON_MANIFESTS, PackageMap};
use crate::project::{Ecosystem, Project};
use crate::runners::PYTEST_FILES;

/// How many test files are read to learn which runner they are written for.
const SAMPLED_FILES: usize = 200;

pub(crate) fn projects(
    tree: &Files,
    packages: &PackageMap<'_>,
    parsed: &ParsedFiles,
) -> Result<Vec<Project>, ReadError> {
    let modules = tree.paths().iter().filter(|path| path.ends_with(".py"));
    let mut modules = modules
        .filter(|path| !packages.leaves_out(split(path).0))
        .peekable();
    if modules.peek().is_none() {
        return Ok(Vec::new());
    }
    let folders = project_folders(tree, packages)?;
    let names: BTreeMap<&str, TestNames> = folders
        .iter()
        .map(|(folder, settings)| (*folder, TestNames::new(settings)))
        .collect();
    let mut owned = BTreeMap::<&str, Vec<&str>>::new();
    for path in modules {
        if let Some((folder, names)) = ancestors(path).find_map(|above| names.get_key_value(above))
        {
            let tests = owned.entry(folder).or_default();
            if names.matches(path) || is_unittest_file(tree, parsed, path)? {
                tests.push(path);
            }
        }
    }
    let mut projects = Vec::new();
    for (&folder, tests) in &owned {
        let settings = &folders[folder];
        let after = owned.range(folder..).skip(1).map(|(other, _)| *other);
        let nested = after.take_while(|other| other.starts_with(folder));
        let nested: Vec<&str> = nested.filter(|other| within(folder, other)).collect();
        let ignored = nested
            .iter()
            .map(|it| format!("--ignore={}", route(folder, it)));
        let ignored: Vec<String> = ignored.collect();
        let inferred = test_command(tree, parsed, packages, settings, tests, &ignored)?;
        let configured = checks::configured(tree, packages, settings);
        if inferred.is_none() && configured.is_empty() && !is_declared(tree, folder) {
            continue;
        }
        let mut configured = ci_checks::narrowed(tree, folder, configured)?;
        let mut tasks = tasks::read(tree, folder)?;
        let hooks = pre_commit::hooks(tree, folder)?;
        leftovers::drop_from(&mut configured, tree, settings, &tasks, &hooks)?;
        switched_off::drop_from(&mut configured, tree, folder)?;
        let mut commands = Vec::new();
        if let Some(inferred) = inferred {
            commands.extend(each_in_turn(&own_tests::of_tasks(
                tree, folder, &tasks, &ignored,
            )));
            commands.extend(own_tests::script(tree, folder)?);
            commands.push(inferred);
            commands.dedup();
        }
        // Only for the checks: CI may hand each of its jobs a part of the tests.
        ci_checks::hand_on_arguments(tree, folder, &mut tasks)?;
        let mut commands = commands.into_iter();
        let test = commands.next();
        projects.push(Project {
            has_known_tests: test.is_some(),
            test,
            fallback_test: commands.next(),
            checks: checks::all(&tasks, &hooks, configured),
            ..Project::new(folder, Ecosystem::Python)
        });
    }
    Ok(projects)
}

fn is_declared(tree: &Files, folder: &str) -> bool {
    let mut names = PYTHON_MANIFESTS.iter().chain(&PYTEST_FILES);
    names.any(|name| tree.contains(&join(folder, name)))
}

/// The root, and each folder with a manifest whose tests no project above it claims.
fn project_folders<'a>(
    tree: &'a Files,
    packages: &PackageMap<'a>,
) -> Result<BTreeMap<&'a str, Settings>, ReadError> {
    let files = tree.paths().iter().map(|path| split(path));
    let with_requirements =
        files.filter(|(folder, name)| *name == "requirements.txt" && !packages.leaves_out(folder));
    let mut marked = BTreeSet::from_iter(packages.folders(Ecosystem::Python));
    marked.extend(with_requirements.map(|(folder, _)| folder));
    let mut folders = BTreeMap::from([("", Settings::read(tree, "")?)]);
    for folder in marked {
        let mut above = ancestors(folder).filter_map(|above| folders.get(above));
        let Some(parent) = above.next().filter(|_| !folder.is_empty()) else {
            continue;
        };
        let overlaps = |path: &String| {
            let fixed = path
                .split('*')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/');
            fixed != parent.root && (within(folder, fixed) || within(fixed, folder))
        };
        let is_part = ancestors(folder).any(is_named_for_tests) && !packages.is_confirmed(folder)
            || packages.is_python_part(folder)
            || parent.test_paths().iter().any(overlaps)
            // A list of requirements marks a project only where nothing above it does.
            || !is_declared(tree, folder) && is_declared(tree, &parent.root);
        if !is_part {
            folders.insert(folder, Settings::read(tree, folder)?);
        }
    }
    Ok(folders)
}

fn imports(usage: &Usage, package: &str) -> bool {
    let mut modules = usage.imports.iter();
    modules.any(|module| module.split('.').next() == Some(package))
}

/// unittest also loads names such as `tests.py` and `testing.py`, which source files have too.
fn is_unittest_file(tree: &Files, parsed: &ParsedFiles, path: &str) -> Result<bool, ReadError> {
    let name = split(path).1;
    if !name.starts_with("test") && !name.ends_with("_tests.py") {
        return Ok(false);
    }
    let usage = parsed.usage(tree, path)?;
    Ok(usage.tests.contains(&TestForm::DerivedClass)
        || usage.declares_tests() && (imports(&usage, "unittest") || imports(&usage, "pytest")))
}

/// Whether a file uses pytest, or has tests that only pytest would run. A class without a base
/// may also be a mixin of the file's unittest cases.
fn needs_pytest(usage: &Usage) -> bool {
    let has = |form| usage.tests.contains(&form);
    imports(usage, "pytest")
        || has(TestForm::Function)
        || has(TestForm::PlainClass) && !has(TestForm::DerivedClass)
}

fn test_command(
    tree: &Files,
    parsed: &ParsedFiles,
    packages: &PackageMap<'_>,
    settings: &Settings,
    tests: &[&str],
    ignored: &[String],
) -> Result<Option<String>, ReadError> {
    let root = settings.root.as_str();
    let is_chosen = settings
        .pytest("addopts")
        .any(|word| word.starts_with("--doctest"))
        || settings.pytest("python_files").next().is_some();
    // Without a manifest, a script that is merely named like a test makes no project.
    let mut is_suite = is_chosen || is_declared(tree, root) && !tests.is_empty();
    if !is_suite && tests.is_empty() {
        return Ok(None);
    }
    let mut uses_pytest =
        settings.configures_pytest() || requires_pytest(tree, packages, settings)?;
    // From Python 3.12 a discovery that finds nothing fails, so `load_test.py` must not get one.
    let mut with_cases = Vec::new();
    for (position, &path) in tests.iter().enumerate() {
        if is_suite && uses_pytest {
            break;
        }
        if position >= SAMPLED_FILES && split(path).1.starts_with("test") {
            with_cases.push(path);
            continue;
        }
        let usage = parsed.usage(tree, path)?;
        is_suite |= usage.declares_tests();
        uses_pytest |= needs_pytest(&usage);
        // A file may also get its cases from a `load_tests` function, as doctests do.
        let has_cases =
            usage.declares_tests() || imports(&usage, "doctest") || imports(&usage, "unittest");
        with_cases.extend(has_cases.then_some(path));
    }
    let starts_django = || {
        let usage = parsed.usage(tree, &join(root, "manage.py"))?;
        let mut strings = usage.strings.iter();
        Ok(imports(&usage, "django") || strings.any(|it| it.text == "DJANGO_SETTINGS_MODULE"))
    };
    Ok(if !is_suite {
        None
    } else if uses_pytest {
        let ignored = ignored.iter().map(|it| format!(" {}", quote(it)));
        Some(format!("python3 -m pytest{}", ignored.collect::<String>()))
    } else if starts_django()? {
        Some("python3 manage.py test --no-input".to_owned())
    } else {
        let cases = if with_cases.is_empty() {
            tests
        } else {
            &with_cases
        };
        unittest_command(tree, root, cases)
    })
}

/// unittest searches only packages and one pattern at a time, so it may be started several times.
fn unittest_command(tree: &Files, root: &str, tests: &[&str]) -> Option<String> {
    let searches: BTreeSet<(String, &str)> = tests
        .iter()
        .map(|path| {
            let (folder, name) = split(path);
            let start = ancestors(folder).find(|above| *above == root || !is_package(tree, above));
            let pattern = match name {
                _ if name.starts_with("test") => "",
                _ if name.ends_with("_tests.py") => " -p '*_tests.py'",
                _ => " -p '*_test.py'",
            };
            (route(root, start.unwrap_or(root)), pattern)
        })
        .collect();
    let line = |(start, pattern): &(String, &str)| match start.as_str() {
        "." => format!("python3 -m unittest discover{pattern}"),
        start => format!("python3 -m unittest discover -s {}{pattern}", quote(start)),
    };
    each_in_turn(&searches.iter().map(line).collect::<Vec<_>>())
}

/// A line that runs all of `lines`, and fails if any does.
fn each_in_turn(lines: &[String]) -> Option<String> {
    let step = |line: &String| match line.starts_with("cd ") {
        true => format!("({line}) || failed=1; "),
        false => format!("{line} || failed=1; "),
    };
    match lines {
        [] | [_] => lines.first().cloned(),
        _ => Some(format!(
            "failed=0; {}exit $failed",
            lines.iter().map(step).collect::<String>()
        )),
    }
}
