//! Reading the commits and test files of someone else's repository.

use std::error::Error;
use std::process::Command;

use hostcheck_shrink::{CodeKind, can_hold_tests};

/// A value, or whatever stopped the tool.
pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// What a file's name suggests that it is. A closeout knows better, from the project and its runs.
pub fn kind_by_name(path: &str) -> Option<CodeKind> {
    let has_inline_tests = path.ends_with(".rs") || path.ends_with(".py");
    let is_data = path
        .split('/')
        .any(|folder| ["testdata", "fixtures", "__fixtures__", "node_modules"].contains(&folder));
    // A Python package may ship a `testclient.py`.
    let is_shipped =
        |word: &str| path.ends_with(&format!("{word}.py")) && !["test", "tests"].contains(&word);
    let is_test_code = path.split(['/', '.', '_', '-']).any(|word| {
        word.starts_with("test") && !is_shipped(word)
            || word == "conftest"
            || !has_inline_tests && word.starts_with("spec")
    });
    if is_data || !can_hold_tests(path) || path.ends_with("-d.ts") {
        None
    } else if is_test_code {
        Some(CodeKind::Test)
    } else {
        has_inline_tests.then_some(CodeKind::Production)
    }
}

/// The files that hold code.
pub const CODE: &[&str] = &[
    "*.go", "*.js", "*.cjs", "*.mjs", "*.jsx", "*.py", "*.rs", "*.ts", "*.tsx",
];

/// The id and subject of each commit that changes one of `paths` and has a parent, among those that the options
/// of `git log` select.
pub fn commits(
    repository: &str,
    options: &[String],
    paths: &[&str],
) -> Outcome<Vec<(String, String)>> {
    let mut log = vec!["log", "--min-parents=1", "--format=%H %s"];
    log.extend(options.iter().map(String::as_str));
    log.push("--");
    log.extend(paths);
    let log = git(repository, &log)?;
    let log = String::from_utf8_lossy(&log);
    let commits = log.lines().filter_map(|line| line.split_once(' '));
    Ok(commits
        .map(|(id, subject)| (id.to_owned(), subject.to_owned()))
        .collect())
}

/// What a git command prints.
pub fn git(repository: &str, arguments: &[&str]) -> Outcome<Vec<u8>> {
    let output = Command::new("git")
        .args(["-C", repository])
        .args(arguments)
        .output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
