//! The hooks of `.pre-commit-config.yaml`, as commands on the paths that they are for.

use std::collections::BTreeSet;

use hostcheck_tree::path::{ancestors, join, relative, route, split};
use hostcheck_tree::{Files, ReadError};
use regex_lite::Regex;
use serde_json::Value;

use super::tasks::Step;
use crate::commands::quote;
use crate::yaml;

pub(crate) const CONFIG: &str = ".pre-commit-config.yaml";

/// The hooks that the tools publish: each one's id, its command, and its arguments unless the
/// project gives others.
const PUBLISHED: [(&str, &str, &str); 13] = [
    ("ruff", "ruff check", ""),
    ("ruff-check", "ruff check", ""),
    ("ruff-format", "ruff format", ""),
    ("black", "black", ""),
    ("black-jupyter", "black", ""),
    ("yapf", "yapf", ""),
    ("autopep8", "autopep8", ""),
    ("isort", "isort", ""),
    ("flake8", "flake8", ""),
    (
        "mypy",
        "mypy",
        "--ignore-missing-imports --scripts-are-modules",
    ),
    ("pyright", "pyright", ""),
    ("basedpyright", "basedpyright", ""),
    ("pylint", "pylint", ""),
];

/// One hook that runs on each commit.
pub(super) struct Hook {
    pub(super) step: Step,
    /// The shell words for the files that pre-commit would hand it, each after a space.
    pub(super) operands: String,
}

/// The hooks of the nearest configuration that are for files of the project in `root`.
pub(super) fn hooks(tree: &Files, root: &str) -> Result<Vec<Hook>, ReadError> {
    let path = |folder| join(folder, CONFIG);
    let Some(home) = ancestors(root).find(|folder| tree.contains(&path(folder))) else {
        return Ok(Vec::new());
    };
    let config = yaml::parse(&tree.text(&path(home))?.unwrap_or_default()).unwrap_or_default();
    let repositories = config["repos"].as_array().into_iter().flatten();
    let mut hooks = Vec::new();
    for hook in repositories
        .filter_map(|it| it["hooks"].as_array())
        .flatten()
    {
        let is_manual = hook["stages"]
            .as_array()
            .is_some_and(|stages| stages.iter().all(|it| it == "manual"));
        let words = words(hook).filter(|_| !is_manual).unwrap_or_default();
        // A hook's paths start at the configuration's folder, and ours at the project's.
        if home != root && words.iter().any(|word| word.contains(['/', '.'])) {
            continue;
        }
        let Some(step) = Step::default().starting(tree, root, &words)? else {
            continue;
        };
        let Some(filters) = [&config, hook]
            .into_iter()
            .map(Filter::of)
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let modules = tree
            .below(root)
            .iter()
            .filter(|path| path.ends_with(".py") || path.ends_with(".pyi"));
        let (chosen, others): (Vec<_>, Vec<_>) = modules.partition(|path| {
            filters
                .iter()
                .all(|it| it.lets_in(relative(home, path).unwrap_or(path)))
        });
        if hook["pass_filenames"] == false {
            hooks.push(Hook {
                step,
                operands: String::new(),
            });
        } else if !chosen.is_empty() {
            hooks.push(Hook {
                step,
                operands: operands(root, &chosen, &others),
            });
        }
    }
    Ok(hooks)
}

fn words(hook: &Value) -> Option<Vec<String>> {
    let published = PUBLISHED.iter().find(|(id, ..)| hook["id"] == *id);
    let mut words = shlex::split(hook["entry"].as_str().or(published.map(|it| it.1))?)?;
    match (hook["args"].as_array(), published) {
        (Some(arguments), _) => words.extend(
            arguments
                .iter()
                .map(|it| it.as_str().map_or_else(|| it.to_string(), String::from)),
        ),
        (None, Some((.., usual))) if hook["entry"].is_null() => {
            words.extend(usual.split_whitespace().map(String::from))
        }
        _ => {}
    }
    Some(words)
}

/// The `files` and `exclude` of a hook, or of the whole configuration.
struct Filter {
    files: Regex,
    exclude: Regex,
}

impl Filter {
    /// `None` for an expression that only Python can read, such as one that looks ahead.
    fn of(settings: &Value) -> Option<Self> {
        let pattern = |key, default| Regex::new(settings[key].as_str().unwrap_or(default)).ok();
        Some(Self {
            files: pattern("files", "")?,
            exclude: pattern("exclude", "^$")?,
        })
    }

    fn lets_in(&self, path: &str) -> bool {
        self.files.is_match(path) && !self.exclude.is_match(path)
    }
}

/// The fewest words that name the `chosen` files and none of the `others`.
///
/// The base's command also runs on the unit's files. So whole folders and `*.py` are named where
/// they can be, which takes in new files, and a single file is named only if it is still there.
fn operands(root: &str, chosen: &[&String], others: &[&String]) -> String {
    let mixed: BTreeSet<&str> = others.iter().flat_map(|path| ancestors(path)).collect();
    let beside_others: BTreeSet<&str> = others.iter().map(|path| split(path).0).collect();
    let (mut folders, mut files) = (BTreeSet::new(), BTreeSet::new());
    for path in chosen {
        let folder = split(path).0;
        let above =
            ancestors(folder).take_while(|it| it.len() >= root.len() && !mixed.contains(it));
        let name = |path| quote(&route(root, path));
        match above.last() {
            Some(whole) => folders.insert(name(whole)),
            // The shell would split such a name where `ls` prints it.
            None if path.contains(char::is_whitespace) => folders.insert(name(path)),
            None if beside_others.contains(folder) || path.ends_with(".pyi") => {
                files.insert(name(path))
            }
            None => files.insert(format!("{}/*.py", name(folder))),
        };
    }
    let mut words: String = folders.iter().map(|it| format!(" {it}")).collect();
    if !files.is_empty() {
        words += &format!(" $(ls {} 2>/dev/null)", Vec::from_iter(files).join(" "));
    }
    words
}
