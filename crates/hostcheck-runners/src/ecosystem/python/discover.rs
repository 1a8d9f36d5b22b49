//! Which folders are Python projects, and how their tests are run.

use std::collections::{BTreeMap, BTreeSet};

use super::checks;
use super::settings::{PYTEST_FILES, Settings};
use super::test_files::{TestNames, declares_tests, is_named_for_tests, is_package, needs_pytest};
use crate::discover::{folders_with, is_skipped};
use crate::runner::shim::quote;
use crate::tree::{ancestors, join, read_text, route, split, within};
use crate::{Ecosystem, Project, Tree};

const MANIFESTS: [&str; 6] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "manage.py",
    "Pipfile",
];
/// How many test files are read to learn which runner they are written for.
const SAMPLED_FILES: usize = 200;

pub(super) fn projects(tree: &dyn Tree) -> Vec<Project> {
    let modules: Vec<&str> = tree
        .files()
        .iter()
        .map(String::as_str)
        .filter(|p| p.ends_with(".py"))
        .collect();
    if modules.is_empty() {
        return Vec::new();
    }
    let folders = project_folders(tree);
    let names: BTreeMap<&str, TestNames> = folders
        .iter()
        .map(|(folder, settings)| (*folder, TestNames::new(settings)))
        .collect();
    let mut owned = BTreeMap::<&str, Vec<&str>>::new();
    for path in modules
        .into_iter()
        .filter(|path| !is_skipped(split(path).0))
    {
        if let Some((folder, names)) = ancestors(path).find_map(|above| names.get_key_value(above))
        {
            owned
                .entry(folder)
                .or_default()
                .extend(names.is_test(tree, path).then_some(path));
        }
    }
    let mut projects = Vec::new();
    for (folder, tests) in &owned {
        let settings = &folders[folder];
        let nested = owned
            .keys()
            .filter(|other| other != &folder && within(folder, other));
        let mut project = Project::new(*folder, Ecosystem::Python);
        project.test = test_command(tree, settings, tests, nested.copied().collect());
        project.checks = checks::configured(tree, settings);
        if project.test.is_some() || !project.checks.is_empty() || is_declared(tree, folder) {
            projects.push(project);
        }
    }
    projects
}

fn is_declared(tree: &dyn Tree, folder: &str) -> bool {
    MANIFESTS
        .iter()
        .chain(&PYTEST_FILES)
        .any(|name| tree.contains(&join(folder, name)))
}

/// The root, and each folder with a manifest whose tests no project above it claims.
fn project_folders(tree: &dyn Tree) -> BTreeMap<&str, Settings> {
    let mut folders = BTreeMap::from([("", Settings::read(tree, ""))]);
    let markers = [&MANIFESTS[..], &PYTEST_FILES, &["requirements.txt"]].concat();
    for folder in folders_with(tree, &markers) {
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
        let is_part = ancestors(folder).any(is_named_for_tests)
            || is_package(tree, folder) && !tree.contains(&join(folder, "manage.py"))
            || parent.test_paths().iter().any(overlaps)
            // A list of requirements marks a project only where nothing above it does.
            || !is_declared(tree, folder) && is_declared(tree, &parent.root);
        if !is_part {
            folders.insert(folder, Settings::read(tree, folder));
        }
    }
    folders
}

fn test_command(
    tree: &dyn Tree,
    settings: &Settings,
    tests: &[&str],
    nested: Vec<&str>,
) -> Option<String> {
    let root = settings.root.as_str();
    let texts = || {
        tests
            .iter()
            .take(SAMPLED_FILES)
            .filter_map(|path| read_text(tree, path))
    };
    let chosen = settings
        .pytest("addopts")
        .any(|word| word.starts_with("--doctest"))
        || settings.pytest("python_files").next().is_some();
    // Without a manifest, a script that is merely named like a test makes no project.
    let is_suite = match is_declared(tree, root) {
        true => !tests.is_empty(),
        false => texts().any(|text| declares_tests(&text)),
    };
    if !is_suite && !chosen {
        return None;
    }
    let uses_pytest = settings.configures_pytest()
        || requires_pytest(tree, root)
        || texts().any(|text| needs_pytest(&text));
    if uses_pytest {
        let ignored = nested
            .iter()
            .map(|folder| quote(&format!("--ignore={}", route(root, folder))));
        let words: Vec<String> = ["python3 -m pytest".to_owned()]
            .into_iter()
            .chain(ignored)
            .collect();
        Some(words.join(" "))
    } else if read_text(tree, &join(root, "manage.py")).is_some_and(|text| text.contains("django"))
    {
        Some("python3 manage.py test --no-input".to_owned())
    } else {
        // From Python 3.12 a discovery that finds nothing fails, so `load_test.py` must not get one.
        let has_cases = |path: &&str| {
            let text = read_text(tree, path).unwrap_or_default();
            declares_tests(&text) && text.contains("class ")
                || ["TestCase", "load_tests"]
                    .iter()
                    .any(|word| text.contains(word))
        };
        let cases: Vec<&str> = tests.iter().copied().filter(has_cases).collect();
        Some(unittest_command(
            tree,
            root,
            if cases.is_empty() { tests } else { &cases },
        ))
    }
}

/// Whether the project has a `conftest.py`, or lists pytest among what it needs.
fn requires_pytest(tree: &dyn Tree, root: &str) -> bool {
    let lists_it = |path: &str| {
        let text = read_text(tree, path).unwrap_or_default();
        let lines = text
            .lines()
            .map(|line| line.split('#').next().unwrap_or_default());
        let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
        lines
            .flat_map(|line| line.split(|c| !is_word(c)))
            .any(|word| word == "pytest")
    };
    tree.below(root).iter().any(|path| {
        let (folder, name) = split(path);
        let is_list = name.ends_with(".txt") && path.contains("requirements");
        let is_near = folder == root || is_list && split(folder).0 == root;
        name == "conftest.py" && !is_skipped(folder)
            || is_near && (is_list || MANIFESTS.contains(&name)) && lists_it(path)
    })
}

/// unittest searches only packages and one pattern at a time, so it may be started several times.
fn unittest_command(tree: &dyn Tree, root: &str, tests: &[&str]) -> String {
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
    match &searches.iter().map(line).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        all => format!(
            "failed=0; {} || failed=1; exit $failed",
            all.join(" || failed=1; ")
        ),
    }
}
