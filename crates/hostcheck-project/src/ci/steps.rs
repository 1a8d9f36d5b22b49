//! The commands and actions of GitHub's workflows and GitLab's pipelines.

use std::collections::BTreeSet;

use hostcheck_syntax::shell::read_commands;
use hostcheck_tree::path::{resolve, split};
use hostcheck_tree::{Files, ReadError};
use serde_json::Value;

use crate::commands::shell::line;
use crate::yaml;

const WORKFLOWS: &str = ".github/workflows";
const PIPELINE: &str = ".gitlab-ci.yml";
/// The events by which a workflow sees a change before or as it lands.
const CHANGE_EVENTS: [&str; 5] = [
    "push",
    "pull_request",
    "pull_request_target",
    "merge_group",
    "workflow_call",
];
/// Stands for an expression such as `${{ matrix.command }}`.
pub(super) const EXPRESSION: &str = "EXPRESSION";

/// One simple command, or one use of an action or of another workflow.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub(super) path: String,
    pub(super) folder: String,
    pub(super) command: String,
    pub(super) is_action: bool,
    /// Whether it runs for a change, and its failure fails the run.
    pub(super) is_required: bool,
}

/// Whether a file defines CI steps that we read.
pub fn is_ci_file(path: &str) -> bool {
    path == PIPELINE
        || split(path).0 == WORKFLOWS && (path.ends_with(".yml") || path.ends_with(".yaml"))
}

/// A malformed file has no steps, since CI would not run it either.
pub(super) fn steps(tree: &Files) -> Result<BTreeSet<Step>, ReadError> {
    let mut steps = BTreeSet::new();
    let paths = tree.below(WORKFLOWS).iter().map(String::as_str);
    for path in paths.chain([PIPELINE]).filter(|path| is_ci_file(path)) {
        let document = tree
            .text(path)?
            .and_then(|text| yaml::parse(&text))
            .unwrap_or_default();
        let mut reader = Reader {
            path,
            steps: &mut steps,
        };
        match path {
            PIPELINE => reader.pipeline(&document),
            _ => reader.workflow(&document),
        }
    }
    Ok(steps)
}

struct Reader<'a> {
    path: &'a str,
    steps: &'a mut BTreeSet<Step>,
}

impl Reader<'_> {
    fn workflow(&mut self, workflow: &Value) {
        let events = &workflow["on"];
        let sees_changes = CHANGE_EVENTS.iter().any(|event| {
            events.get(event).is_some() || yaml::strings(events).any(|it| it == *event)
        });
        let counts = |part: &Value| {
            constant(&part["continue-on-error"]) != Some(true)
                && constant(&part["if"]) != Some(false)
        };
        for job in workflow["jobs"]
            .as_object()
            .into_iter()
            .flat_map(|jobs| jobs.values())
        {
            let steps = job["steps"].as_array().into_iter().flatten();
            for step in steps.chain([job]) {
                let is_required = sees_changes && counts(job) && counts(step);
                let places = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
                let folder = places
                    .iter()
                    .find_map(|it| it["working-directory"].as_str());
                let folder = folder.and_then(|it| resolve("", it)).unwrap_or_default();
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                match step["uses"].as_str().and_then(|it| it.split('@').next()) {
                    Some("actions-rs/cargo") => {
                        let [command, arguments] =
                            ["command", "args"].map(|key| text(&step["with"][key]));
                        self.script(
                            &folder,
                            &format!("cargo {command} {arguments}"),
                            is_required,
                        );
                    }
                    Some(action) => self.add(folder, action.to_owned(), true, is_required),
                    None => self.script(&folder, &text(&step["run"]), is_required),
                }
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Value) {
        if !pipeline["include"].is_null() {
            self.add(
                String::new(),
                format!("include .gitlab/{}", pipeline["include"]),
                true,
                true,
            );
        }
        for (name, job) in pipeline.as_object().into_iter().flatten() {
            let parents = yaml::strings(&job["extends"]).map(|parent| &pipeline[parent]);
            let lineage: Vec<&Value> = parents.chain([job]).collect();
            let setting = |key: &str| {
                lineage
                    .iter()
                    .rev()
                    .find_map(|it| it.get(key))
                    .unwrap_or(&Value::Null)
            };
            // A name that starts with a dot is a template.
            let is_required = !name.starts_with('.')
                && *setting("allow_failure") != true
                && !matches!(setting("when").as_str(), Some("manual" | "never"));
            for text in yaml::strings(setting("script")) {
                self.script("", text, is_required);
            }
        }
    }

    fn script(&mut self, folder: &str, text: &str, is_required: bool) {
        let text = without_expressions(text).replace("\\\n", " ");
        let excused: Vec<_> = text.lines().flat_map(excused_commands).collect();
        for command in read_commands(&text).unwrap_or_default() {
            let enter = |folder: String, next: &String| resolve(&folder, next).unwrap_or(folder);
            let folder = command.folders.iter().fold(folder.to_owned(), enter);
            let may_fail = excused.contains(&command.words)
                || command.words.iter().any(|it| it == "--exit-zero");
            self.add(
                folder,
                line(&command.words),
                false,
                is_required && !may_fail,
            );
        }
    }

    fn add(&mut self, folder: String, command: String, is_action: bool, is_required: bool) {
        self.steps.insert(Step {
            path: self.path.to_owned(),
            folder,
            command,
            is_action,
            is_required,
        });
    }
}

/// The commands of a line that ends in `|| true`, or in anything else that cannot fail.
fn excused_commands(line: &str) -> Vec<Vec<String>> {
    let commands = |text| {
        read_commands(text)
            .unwrap_or_default()
            .into_iter()
            .map(|it| it.words)
    };
    let succeeds = |words: Vec<String>| match words.first().map(String::as_str) {
        Some("exit") => words.get(1).is_some_and(|status| status == "0"),
        program => matches!(program, Some("true" | ":" | "echo" | "printf")),
    };
    match line.rsplit_once("||") {
        Some((tried, otherwise)) if commands(otherwise).next_back().is_some_and(succeeds) => {
            commands(tried).collect()
        }
        _ => Vec::new(),
    }
}

/// The value of `true`, `"false"` or `${{ false }}`.
fn constant(value: &Value) -> Option<bool> {
    let written = || {
        value
            .as_str()?
            .trim_matches(['$', '{', '}', ' '])
            .parse()
            .ok()
    };
    value.as_bool().or_else(written)
}

fn without_expressions(text: &str) -> String {
    let mut pieces = text.split("${{");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        text + EXPRESSION + piece.split_once("}}").map_or(piece, |(_, rest)| rest)
    })
}
