//! The commands of a project's tox environments and nox sessions.
//!
//! tox and nox would install an environment for each interpreter, which takes minutes and a
//! network. So their commands are read out, and run in the environment that the project has.

use std::collections::BTreeMap;

use hostcheck_syntax::shell::read_session_commands;
use hostcheck_tree::path::{join, resolve, route};
use hostcheck_tree::{Files, ReadError};

use super::tox::{TOX_FILES, Tox, substitute};
use crate::commands::shell::line;
use crate::commands::{Trace, quote};

/// Stands for a value that only tox or nox would know, such as a temporary folder.
const UNKNOWN: &str = "$_";
/// Stands for the project's folder.
const ROOT: &str = "$TOX_ROOT";
/// How deep substitutions may nest, as in `{posargs:{env:TESTS:{toxinidir}/tests}}`.
const MAX_NESTING: usize = 4;
const MAX_TASKS: usize = 64;
/// Variables for the installers and the coverage run that are left out, and the `PATH`.
const DROPPED_VARIABLES: [&str; 5] = ["COVERAGE_", "PATH", "PIP_", "UV_", "VIRTUALENV_"];

/// One tox environment or nox session.
pub(super) struct Task {
    pub(super) name: String,
    pub(super) kind: TaskKind,
    pub(super) steps: Vec<Step>,
}

/// The likeliest to be the project's usual run comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TaskKind {
    /// A bare `tox` runs it.
    ToxDefault,
    /// tox runs it when it is asked for by name.
    ToxNamed,
    /// Its steps may lie in branches that exclude each other.
    Nox,
}

/// One command, without wrappers such as `uv run` and `coverage run`.
#[derive(Clone, Default)]
pub(super) struct Step {
    /// Where it runs, from the project's folder; `None` for that folder itself.
    folder: Option<String>,
    variables: Vec<(String, String)>,
    /// The interpreter's options that turn warnings into errors, such as `-W error`.
    pub(super) python_options: Vec<String>,
    /// The program and its arguments.
    pub(super) words: Vec<String>,
    /// Whether more arguments may follow, as in `session.run("flake8", *session.posargs)`.
    pub(super) takes_arguments: bool,
}

impl Step {
    /// The shell line that runs `words` in this step's folder and with its variables.
    pub(super) fn line(&self, words: &[String]) -> String {
        let (entering, root) = match &self.folder {
            Some(folder) => (format!("cd {} && ", quote(folder)), "\"$OLDPWD\""),
            None => (String::new(), "\"$PWD\""),
        };
        let assignment = |(name, value): &(String, String)| {
            let parts = value.split(ROOT).map(|part| match part {
                "" => String::new(),
                part => quote(part),
            });
            format!("{name}={} ", parts.collect::<Vec<_>>().join(root))
        };
        let assignments: String = self.variables.iter().map(assignment).collect();
        format!("{entering}{assignments}{}", line(words))
    }

    pub(super) fn changes_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// This step with what `words` start. `None` where that cannot be told from their text.
    pub(super) fn starting(
        mut self,
        tree: &Files,
        root: &str,
        words: &[String],
    ) -> Result<Option<Self>, ReadError> {
        if words
            .first()
            .is_none_or(|program| program.contains(UNKNOWN))
        {
            return Ok(None);
        }
        let folder = resolve(root, self.folder.as_deref().unwrap_or(".")).unwrap_or_default();
        let words = known_words(words, &route(&folder, root));
        let programs = Trace::new(tree, &folder, [line(&words)])?.programs;
        let mut inner = programs
            .into_iter()
            .filter(|it| it.folder == folder && words.ends_with(&it.words));
        let Some(program) = inner.next() else {
            return Ok(None);
        };
        let mut wrappers = words[..words.len() - program.words.len()].iter();
        while let Some(word) = wrappers.next() {
            if word.starts_with("-W") || word.starts_with("-X") {
                let value = (word.len() == 2).then(|| wrappers.next()).flatten();
                self.python_options
                    .extend([word].into_iter().chain(value).cloned());
            } else if let Some((name, value)) = word.split_once('=') {
                self.variables.push((name.to_owned(), value.to_owned()));
            }
        }
        self.variables.retain(|(name, value)| {
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && name.starts_with(|c: char| !c.is_ascii_digit());
            is_name
                && !value.contains(UNKNOWN)
                && !DROPPED_VARIABLES
                    .iter()
                    .any(|it| name == it || it.ends_with('_') && name.starts_with(it))
        });
        Ok(Some(Self {
            words: program.words,
            ..self
        }))
    }
}

/// `words` without those that are unknown, nor a flag whose value may be.
fn known_words(words: &[String], root: &str) -> Vec<String> {
    let is_unknown = |at: usize| words.get(at).is_some_and(|word| word.contains(UNKNOWN));
    let lacks_its_value = |at: usize| {
        let is_open_flag = words[at].starts_with('-') && !words[at].contains('=');
        is_open_flag && is_unknown(at + 1) && !words[at + 1].starts_with('-')
    };
    let kept = (0..words.len()).filter(|at| !is_unknown(*at) && !lacks_its_value(*at));
    kept.map(|at| words[at].replace(ROOT, root)).collect()
}

/// The tasks of the project in `root`, the plainest of each kind first.
pub(super) fn read(tree: &Files, root: &str) -> Result<Vec<Task>, ReadError> {
    let mut tasks = Vec::new();
    for name in TOX_FILES {
        if let Some(tox) = Tox::read(tree, &join(root, name))? {
            tasks = tox_tasks(tree, root, &tox)?;
            break;
        }
    }
    let noxfile = tree.text(&join(root, "noxfile.py"))?;
    let commands = noxfile.and_then(|text| read_session_commands(&text).ok());
    let mut sessions = BTreeMap::<String, Vec<Step>>::new();
    for command in commands.into_iter().flatten() {
        if let Some(session) = command.session {
            let step = Step {
                variables: command.variables,
                // Beside other paths that are unknown, those of the caller would narrow the step.
                takes_arguments: command.takes_arguments
                    && command.words.iter().filter(|it| *it == UNKNOWN).count() == 1,
                ..Step::default()
            };
            sessions.entry(session).or_default().extend(step.starting(
                tree,
                root,
                &command.words,
            )?);
        }
    }
    tasks.extend(sessions.into_iter().map(|(name, steps)| Task {
        name,
        kind: TaskKind::Nox,
        steps,
    }));
    Ok(tasks)
}

pub(super) fn tox_tasks(tree: &Files, root: &str, tox: &Tox) -> Result<Vec<Task>, ReadError> {
    let defaults = tox.default_environments().into_iter();
    let named = tox
        .named_environments()
        .into_iter()
        .chain(["py".to_owned()]);
    let mut names: Vec<_> = (defaults.map(|name| (TaskKind::ToxDefault, name)))
        .chain(named.map(|name| (TaskKind::ToxNamed, name)))
        .collect();
    names.sort_by_cached_key(|(kind, name)| {
        (
            *kind,
            name.split('-').count(),
            name.starts_with("pypy"),
            name.clone(),
        )
    });
    let (mut tasks, mut seen) = (Vec::new(), Vec::new());
    for (kind, name) in names {
        let setting = |keys: &[&str]| -> Vec<String> {
            keys.iter().flat_map(|key| tox.lines(&name, key)).collect()
        };
        let settings = [
            &["set_env", "setenv"][..],
            &["change_dir", "changedir"],
            &["commands"],
        ]
        .map(setting);
        let is_ignored = setting(&["ignore_outcome"])
            .iter()
            .any(|it| it.eq_ignore_ascii_case("true"));
        // A matrix has hundreds of environments that differ only in their packages.
        let key = (is_for_tests(&name), settings);
        if is_ignored || seen.contains(&key) || seen.len() >= MAX_TASKS {
            continue;
        }
        let [variables, folder, commands] = &key.1;
        let pairs = variables.iter().filter_map(|it| it.split_once('='));
        let given: BTreeMap<&str, &str> = pairs
            .map(|(name, value)| (name.trim(), value.trim()))
            .collect();
        let folder = folder
            .first()
            .and_then(|it| resolve(root, &filled(it, &given).replace(ROOT, ".")));
        let step = Step {
            folder: folder
                .filter(|it| it != root && !tree.below(it).is_empty())
                .map(|it| route(root, &it)),
            variables: given
                .iter()
                .map(|(name, value)| ((*name).to_owned(), filled(value, &given)))
                .collect(),
            ..Step::default()
        };
        let mut steps = Vec::new();
        // tox ignores or inverts the status of a command that starts with one of these.
        for command in commands.iter().filter(|it| !it.starts_with(['-', '!'])) {
            let mut words = shlex::split(&filled(command, &given)).unwrap_or_default();
            // The old spelling of `{posargs}`.
            words.retain(|word| !["[]", ""].contains(&word.as_str()));
            steps.extend(step.clone().starting(tree, root, &words)?);
        }
        tasks.push(Task { name, kind, steps });
        seen.push(key);
    }
    Ok(tasks)
}

/// Whether a task is named for an interpreter or for the tests, as `py312-django5` and `tests` are.
pub(super) fn is_for_tests(name: &str) -> bool {
    name.split(['-', '_']).any(|factor| {
        let stem = factor.split(|c: char| c.is_ascii_digit()).next();
        matches!(
            stem,
            Some("" | "py" | "pypy" | "python" | "pytest" | "test" | "tests" | "unit" | "unittest")
        )
    })
}

/// `text` with tox's substitutions made, for a run without arguments.
fn filled(text: &str, variables: &BTreeMap<&str, &str>) -> String {
    let value = |whole: &str| {
        let (name, rest) = whole.split_once(':').unwrap_or((whole, ""));
        let value = match name.replace('_', "").as_str() {
            "" => ":",
            "/" => "/",
            "posargs" => rest,
            "envpython" | "basepython" => "python",
            "envbindir" => "bin",
            "toxinidir" | "toxroot" => ROOT,
            "tty" => rest.split_once(':').map_or("", |(_, without)| without),
            "env" => {
                let (name, default) = rest.split_once(':').unwrap_or((rest, ""));
                // A variable that names itself means the caller's value.
                let given = variables
                    .get(name)
                    .filter(|it| !it.contains(&format!("env:{name}")));
                given.copied().unwrap_or(default)
            }
            _ => UNKNOWN,
        };
        Some(value.to_owned())
    };
    let text = (0..MAX_NESTING).try_fold(text.to_owned(), |text, _| {
        // Variables that name each other multiply.
        (text.len() < 16 << 10).then(|| substitute(&text, &value))
    });
    text.unwrap_or_else(|| UNKNOWN.to_owned())
}
