//! Tests as SWE-bench names them, and the command that runs only their files.
//!
//! The benchmark's ids are whatever its parser cut out of each project's log:
//!
//! | Runner | Id |
//! |---|---|
//! | pytest | `tests/test_cart.py::test_tax[half]`, cut at its first space |
//! | Django's | `test_tax (cart.tests.TaxTests)`, or the first line of the test's docstring |
//! | sympy's | `test_tax` |

use std::collections::BTreeSet;

use hostcheck_syntax::shell::read_commands;
use hostcheck_syntax::suite::TestName;
use hostcheck_tree::Files;
use hostcheck_tree::path::{join, normalise, route, split, within};

use crate::commands::quote;
use crate::project::{Ecosystem, Project};
use crate::python::own_tests::test_words;
use crate::test_names::spellings;

/// A filter of names longer than this would not fit on a command line.
const LONGEST_FILTER: usize = 64 << 10;

/// Every id that the benchmark may have given a test. Several tests can share one.
pub fn ids_of(test: &TestName, occurrence: u32, description: Option<&str>) -> Vec<String> {
    let mut ids = spellings(test, occurrence);
    let whole = test.qualified();
    let cut = whole.split_whitespace().next().unwrap_or_default();
    ids.extend([cut.to_owned(), with_short_path(cut)]);
    ids.extend(description.map(str::to_owned));
    // A module's dotted name starts at whichever folder the runner put on its path.
    let modules = test.file.strip_suffix(".py").into_iter().flat_map(|path| {
        let path = path.trim_end_matches("/__init__");
        let starts = [0]
            .into_iter()
            .chain(path.match_indices('/').map(|(at, _)| at + 1));
        starts.map(|start| path[start..].replace('/', "."))
    });
    let (name, class) = (&test.name, test.groups.join("."));
    for module in modules {
        ids.extend([
            format!("{name} ({module}.{class})"),
            format!("{name} ({module}.{class}.{name})"),
        ]);
    }
    ids
}

/// Some of the parsers end an id at its last bracket, and keep only the end of a path in it.
fn with_short_path(id: &str) -> String {
    let parts = id
        .split_once('[')
        .and_then(|(name, rest)| Some((name, rest.rsplit_once(']')?.0)));
    match parts {
        Some((name, case))
            if case.starts_with('/') && !case.starts_with("//") && !case.contains('*') =>
        {
            format!("{name}[/{}]", split(case).1)
        }
        Some((name, case)) => format!("{name}[{case}]"),
        None => id.to_owned(),
    }
}

/// Whether an id is a mark of pytest's progress, such as `[100%]`, that a parser took for a test.
pub fn is_progress_mark(id: &str) -> bool {
    id == "[" || id.starts_with('[') && id.trim_end_matches('-').ends_with("%]")
}

/// The files that hold the tests `ids`. An id that names none means one of `patched`, the files
/// with tests that the task's own patch changes.
pub fn files_of<'a>(files: &'a Files, ids: &[&str], patched: &'a [String]) -> Vec<&'a str> {
    let named: BTreeSet<Option<String>> = ids.iter().map(|id| file_in(id)).collect();
    let mut found = BTreeSet::new();
    for name in named {
        let is_it = |path: &&String| {
            name.as_ref().is_some_and(|name| {
                path.strip_suffix(name.as_str())
                    .is_some_and(|start| start.is_empty() || start.ends_with('/'))
            })
        };
        let own = patched.iter().find(is_it);
        match own.or_else(|| {
            files
                .paths()
                .iter()
                .filter(is_it)
                .min_by_key(|path| path.len())
        }) {
            Some(path) => drop(found.insert(path.as_str())),
            None => found.extend(patched.iter().map(String::as_str)),
        }
    }
    found.into_iter().collect()
}

/// The end of the path of the file that an id names.
fn file_in(id: &str) -> Option<String> {
    if let Some((file, _)) = id.split_once("::") {
        return Some(file.to_owned());
    }
    let (name, owner) = id.strip_suffix(')')?.split_once(" (")?;
    let class = owner.strip_suffix(&format!(".{name}")).unwrap_or(owner);
    Some(format!(
        "{}.py",
        class.rsplit_once('.')?.0.replace('.', "/")
    ))
}

/// A command for `project` that runs only `files`; `None` where its own must run whole.
pub fn command_for(project: &Project, files: &[&str], ids: &[&str]) -> Option<String> {
    if files.is_empty() || !files.iter().all(|file| file.ends_with(".py")) {
        return None;
    }
    let line = project.test.as_deref().unwrap_or_default();
    let own = last_runner(line, &project.root);
    let with = |line: &str, operands: Vec<String>| {
        let operands = operands.iter().map(|it| format!(" {}", quote(it)));
        Some(format!(
            "{}{}",
            line.trim_end(),
            operands.collect::<String>()
        ))
    };
    let paths = |folder: &str| {
        files
            .iter()
            .map(|file| route(folder, file))
            .collect::<Vec<_>>()
    };
    let module = own
        .as_ref()
        .filter(|(words, _)| words[0] == "-m")
        .map(|(words, _)| words[1].as_str());
    match (&own, module) {
        // Django's runner, behind a script of the project's or not, takes modules.
        (Some((words, folder)), None | Some("django")) => {
            let script = words.iter().find(|word| word.ends_with(".py"));
            let start = normalise(&join(folder, script.map_or("", |it| split(it).0)))?;
            let label = |file: &&str| {
                let path = route(if within(&start, file) { &start } else { folder }, file);
                path.trim_end_matches(".py").replace('/', ".")
            };
            with(line, files.iter().map(label).collect())
        }
        (Some((words, folder)), _) if project.given_test => {
            let names_tests = words
                .iter()
                .any(|word| word.contains(".py") || word == "discover");
            with(line, paths(folder)).filter(|_| !names_tests)
        }
        _ if project.given_test || project.ecosystem != Ecosystem::Python => None,
        (_, Some("unittest")) => with("python3 -m unittest", paths(&project.root)),
        _ => with(
            "python3 -m pytest",
            [paths(&project.root), name_filter(ids)].concat(),
        ),
    }
}

/// If `line` ends in a Python runner: the interpreter's arguments for it, and its folder.
fn last_runner(line: &str, root: &str) -> Option<(Vec<String>, String)> {
    let last = read_commands(line).ok()?.pop()?;
    let words = match &last.words[..] {
        [.., end] if !line.trim_end().ends_with(end.as_str()) => return None,
        [_, option, module @ ..] if option == "-m" => module,
        words => words,
    };
    let folder = last
        .folders
        .iter()
        .fold(root.to_owned(), |from, to| join(&from, to));
    Some((test_words(words)?, normalise(&folder)?))
}

/// Bare names come from sympy's own runner, which leaves out the slow tests that pytest would run.
fn name_filter(ids: &[&str]) -> Vec<String> {
    let is_bare = |id: &&str| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let filter = ids.join(" or ");
    match ids.iter().all(is_bare) && filter.len() <= LONGEST_FILTER {
        true => vec!["-k".to_owned(), filter],
        false => Vec::new(),
    }
}
