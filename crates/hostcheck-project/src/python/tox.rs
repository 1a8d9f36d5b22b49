//! tox's configuration.

use std::sync::LazyLock;

use hostcheck_tree::{Files, ReadError};
use regex_lite::{Captures, Regex};
use serde_json::Value;

use super::ini::Ini;
use crate::commands::shell::line;
use crate::toml::Toml;

pub(crate) const TOX_FILES: [&str; 4] = ["tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"];
/// A list such as `py{311,312}-django{4,5}` multiplies.
const MAX_EXPANSIONS: usize = 1_000;

/// A line's condition, as in `py312,!lint: pytest`.
static FACTORS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^([\w!,.-]|\{[\w!,. -]*\})+:\s+").ok());
static SUBSTITUTION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{([^{}]*)\}").ok());

/// tox's configuration in either of its two forms.
pub(crate) enum Tox {
    Ini(Ini),
    Toml(Value),
}

impl Tox {
    pub(crate) fn read(tree: &Files, path: &str) -> Result<Option<Self>, ReadError> {
        if !path.ends_with(".toml") {
            let ini = Ini::read(tree, path)?;
            let is_own = path.ends_with("tox.ini") && tree.contains(path);
            return Ok((is_own || ini.section("tox:tox").is_some()).then_some(Self::Ini(ini)));
        }
        let toml = Toml::read(tree, path)?;
        let table = toml.get(if path.ends_with("tox.toml") {
            &[]
        } else {
            &["tool", "tox"]
        });
        Ok(match table["legacy_tox_ini"].as_str() {
            Some(text) => Some(Self::Ini(Ini::parse(text.as_bytes()))),
            None => table.is_object().then(|| Self::Toml(table.clone())),
        })
    }

    pub(crate) fn default_environments(&self) -> Vec<String> {
        let keys = ["env_list", "envlist"];
        match self {
            Self::Ini(ini) => {
                let mut lists = ["tox", "tox:tox"]
                    .into_iter()
                    .flat_map(|section| keys.map(|key| ini.get(section, key)));
                environments(lists.find_map(|list| list).unwrap_or_default())
            }
            Self::Toml(table) => {
                let names = keys
                    .iter()
                    .filter_map(|key| table[key].as_array())
                    .flatten();
                names.filter_map(Value::as_str).map(str::to_owned).collect()
            }
        }
    }

    pub(crate) fn named_environments(&self) -> Vec<String> {
        match self {
            Self::Ini(ini) => {
                let names = ini
                    .sections
                    .iter()
                    .filter_map(|it| it.name.strip_prefix("testenv:"));
                names.flat_map(environments).collect()
            }
            Self::Toml(table) => table["env"]
                .as_object()
                .into_iter()
                .flat_map(|it| it.keys().cloned())
                .collect(),
        }
    }

    /// The lines of one setting that apply to an environment: its own, or else the shared ones.
    pub(crate) fn lines(&self, environment: &str, key: &str) -> Vec<String> {
        match self {
            Self::Ini(ini) => {
                let is_own = |name: &str| {
                    name.strip_prefix("testenv:")
                        .is_some_and(|it| environments(it).iter().any(|it| it == environment))
                };
                let own = ini
                    .sections
                    .iter()
                    .filter(|it| is_own(&it.name))
                    .find_map(|it| it.get(key));
                let text = own.or(ini.get("testenv", key)).unwrap_or_default();
                let text = substitute(text, &|name| {
                    let (section, key) = name.strip_prefix('[')?.split_once(']')?;
                    ini.get(section, key).map(str::to_owned)
                });
                let applying = |text: &str| match FACTORS.as_ref().and_then(|it| it.find(text)) {
                    Some(factors) => applies(factors.as_str(), environment)
                        .then(|| text[factors.end()..].to_owned()),
                    None => Some(text.to_owned()),
                };
                let text = text.replace("\\\n", " ");
                text.lines()
                    .filter(|it| !it.is_empty())
                    .filter_map(applying)
                    .collect()
            }
            Self::Toml(table) => {
                let own = &table["env"][environment][key];
                match if own.is_null() {
                    &table["env_run_base"][key]
                } else {
                    own
                } {
                    Value::String(text) => vec![text.clone()],
                    Value::Bool(flag) => vec![flag.to_string()],
                    Value::Array(commands) => commands.iter().map(toml_command).collect(),
                    Value::Object(variables) => {
                        let assignment = |(name, value): (_, &Value)| {
                            Some(format!("{name}={}", value.as_str()?))
                        };
                        variables.iter().filter_map(assignment).collect()
                    }
                    _ => Vec::new(),
                }
            }
        }
    }
}

/// A command of the TOML form, as the INI form would write it.
fn toml_command(command: &Value) -> String {
    let strings = |list: &Value| line(&Vec::from_iter(crate::yaml::strings(list)));
    let word = |word: &Value| match word["replace"].as_str() {
        Some("posargs") => format!("{{posargs:{}}}", strings(&word["default"])),
        _ => line(word.as_str().as_slice()),
    };
    let words: Vec<String> = command.as_array().into_iter().flatten().map(word).collect();
    words.join(" ")
}

/// The names in a list such as `lint, py{311,312}`.
pub(crate) fn environments(list: &str) -> Vec<String> {
    let mut in_braces = false;
    let names = list.split(|c| {
        in_braces = c == '{' || in_braces && c != '}';
        !in_braces && (c == ',' || c == '\n')
    });
    let mut pending: Vec<String> = names.map(|name| name.replace(' ', "")).collect();
    let mut found = Vec::new();
    for _ in 0..MAX_EXPANSIONS {
        let Some(name) = pending.pop() else { break };
        match name
            .split_once('{')
            .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            Some((before, (choices, after))) => {
                pending.extend(choices.split(',').map(|it| format!("{before}{it}{after}")))
            }
            None => found.extend((!name.is_empty()).then_some(name)),
        }
    }
    found
}

/// `text` with each innermost `{name}` that `value` knows replaced.
pub(crate) fn substitute(text: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let replacement =
        |found: &Captures<'_>| value(&found[1]).unwrap_or_else(|| found[0].to_owned());
    SUBSTITUTION
        .as_ref()
        .map_or(text.into(), |it| it.replace_all(text, replacement))
        .into_owned()
}

/// Whether a condition such as `py312-!lint,docs: ` holds for the environment `name`.
fn applies(condition: &str, name: &str) -> bool {
    let has = |factor: &str| name.split('-').any(|it| it == factor);
    let holds = |factor: &str| {
        factor
            .strip_prefix('!')
            .map_or_else(|| has(factor), |it| !has(it))
    };
    let choices = environments(condition.trim_end().trim_end_matches(':'));
    choices.iter().any(|choice| choice.split('-').all(holds))
}
