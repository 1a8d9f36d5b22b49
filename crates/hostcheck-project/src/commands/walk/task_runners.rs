//! Following turbo, nx and lerna into the scripts of a workspace's members.

use std::collections::BTreeSet;

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{join, relative, split};
use serde_json::Value;

use super::{Place, Walk};
use crate::commands::shell::line;
use crate::jsonc;
use crate::node::workspace::Workspace;

/// One task, and the filters that pick its members.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    name: String,
    filters: Vec<String>,
}

/// A filter that may pick any member, as `--affected` does.
const ANY_MEMBER: &str = "[any]";
/// turbo's name for the workspace's root.
const ROOT: &str = "//";

/// The tasks of a command line, and the words after its `--`.
fn parse<'w>(program: &str, arguments: &'w [String]) -> (Vec<Task>, &'w [String]) {
    let end = arguments
        .iter()
        .position(|it| it == "--")
        .unwrap_or(arguments.len());
    let (mut names, mut filters, mut flag) = (Vec::new(), Vec::new(), "");
    for word in &arguments[..end] {
        let value = match word.split_once('=').filter(|_| word.starts_with('-')) {
            Some((name, value)) => {
                flag = name;
                value
            }
            None if word.starts_with('-') => {
                flag = word;
                filters.extend(
                    ["--affected", "--since"]
                        .contains(&flag)
                        .then(|| ANY_MEMBER.to_owned()),
                );
                continue;
            }
            None => word,
        };
        let values = value.split(',').map(str::to_owned);
        match flag {
            "--filter" | "-F" | "--scope" => filters.push(value.to_owned()),
            "--projects" | "-p" => filters.extend(values),
            "--exclude" | "--ignore" => filters.extend(values.map(|it| format!("!{it}"))),
            "--since" => filters.push(ANY_MEMBER.to_owned()),
            _ => names.extend(values),
        }
        // Only nx's flags take several words.
        if program != "nx" || word.contains('=') {
            flag = "";
        }
    }
    match (program, &names[..]) {
        ("nx", [first, ..]) if first == "affected" => filters.push(ANY_MEMBER.to_owned()),
        ("nx", [first, target, ..]) if first == "run" => names = vec![target.replacen(':', "#", 1)],
        ("nx", [target, project, ..]) if target != "run-many" => {
            names = vec![format!("{project}#{target}")]
        }
        _ => {}
    }
    names.retain(|name| !["run", "run-many", "affected"].contains(&name.as_str()));
    let tasks = names.iter().map(|name| Task::new(name, &filters)).collect();
    (tasks, arguments.get(end + 1..).unwrap_or_default())
}

impl Task {
    /// `build` runs in the same members, `^build` in their dependencies, and `app#build` in `app`.
    fn new(written: &str, filters: &[String]) -> Self {
        let (name, filters) = match (written.strip_prefix('^'), written.split_once('#')) {
            (Some(name), _) => (name, vec![ANY_MEMBER.to_owned()]),
            (None, Some((member, name))) => (name, vec![member.to_owned()]),
            (None, None) => (written, filters.to_vec()),
        };
        Self {
            name: name.to_owned(),
            filters,
        }
    }

    /// The tasks that one configuration file says must run before this one.
    fn needs(&self, settings: &Value, is_the_roots: bool) -> Vec<Self> {
        let tables =
            ["tasks", "pipeline", "targetDefaults", "targets"].map(|key| settings[key].as_object());
        let any = [ANY_MEMBER.to_owned()];
        let mut needed = Vec::new();
        for (key, task) in tables.into_iter().flatten().flatten() {
            if key.rsplit('#').next() != Some(&self.name) {
                continue;
            }
            for entry in task["dependsOn"].as_array().into_iter().flatten() {
                let is_general = is_the_roots && *key == self.name && entry.is_string();
                let filters = if is_general { &self.filters[..] } else { &any };
                needed.extend(
                    entry
                        .as_str()
                        .or(entry["target"].as_str())
                        .map(|it| Self::new(it, filters)),
                );
            }
            if key.starts_with(ROOT) {
                needed.push(Self::new(key, &[]));
            }
        }
        needed
    }
}

impl Walk<'_, '_> {
    pub(super) fn task_runner(
        &mut self,
        place: &Place,
        program: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let workspace = self.packages.workspace_around(&place.folder)?;
        let (mut pending, passed) = parse(program, arguments);
        // Started inside a member, these tools choose the members by themselves.
        let is_filtered =
            place.folder != workspace.root || pending.iter().any(|it| !it.filters.is_empty());
        let root = place.in_folder(&workspace.root).conditional_if(is_filtered);
        if program == "lerna" && pending.first().is_some_and(|it| it.name == "exec") {
            for folder in workspace.members.keys() {
                self.queue(&root.in_folder(folder), line(passed));
            }
            return Ok(());
        }
        let settings = self.task_settings(program, &workspace)?;
        let requested = BTreeSet::from_iter(pending.clone());
        let mut seen = BTreeSet::new();
        while let Some(task) = pending.pop() {
            if !seen.insert(task.clone()) {
                continue;
            }
            let is_requested = requested.contains(&task);
            let (place, passed) = (
                root.conditional_if(!is_requested),
                if is_requested { passed } else { &[] },
            );
            if workspace.members.is_empty() || task.filters == [ROOT] {
                self.run_in_nearest(&place, &task.name, passed)?;
            } else {
                let filters = Vec::from_iter(task.filters.iter().map(String::as_str));
                self.run_in_members(&place, &workspace.pick(&filters), &task.name, passed);
            }
            for (path, file) in &settings {
                pending.extend(task.needs(file, split(path).0 == workspace.root));
                self.nx_commands(&root, path, &file["targets"][&task.name]);
            }
        }
        Ok(())
    }

    /// The files that define a tool's tasks, at the workspace's root and in its members.
    fn task_settings(
        &self,
        program: &str,
        workspace: &Workspace,
    ) -> Result<Vec<(String, Value)>, ReadError> {
        let names = match program {
            "turbo" => ["turbo.json", "turbo.jsonc"],
            _ => ["nx.json", "project.json"],
        };
        let mut settings = Vec::new();
        for path in self.tree.below(&workspace.root) {
            if names.contains(&split(path).1) && !path.contains("node_modules/") {
                let text = self.tree.text(path)?.unwrap_or_default();
                settings.extend(jsonc::parse(&text).map(|file| (path.clone(), file)));
            }
        }
        Ok(settings)
    }

    /// A target of nx's `project.json` holds its shell lines itself.
    fn nx_commands(&mut self, root: &Place, path: &str, target: &Value) {
        let options = &target["options"];
        let listed = options["commands"].as_array().into_iter().flatten();
        let commands = listed
            .chain([target, options])
            .filter_map(|it| it.as_str().or(it["command"].as_str()));
        let own = join(
            ".",
            relative(&root.folder, split(path).0).unwrap_or_default(),
        );
        let filled = |text: &str| {
            text.replace("{projectRoot}", &own)
                .replace("{workspaceRoot}", ".")
        };
        let place = root
            .entering(&filled(options["cwd"].as_str().unwrap_or(".")))
            .conditional_if(true);
        for command in commands {
            self.queue(&place, filled(command));
        }
        if target.is_object() {
            self.trace.files.insert(path.to_owned());
        }
    }
}
