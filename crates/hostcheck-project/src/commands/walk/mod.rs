//! Following shell lines into the scripts and recipes that they start. Each kind of program that
//! can be followed has a child module.

mod flags;
mod just;
mod make;
pub(super) mod nox;
mod package_managers;
mod package_scripts;
mod recipes;
mod scripts;
mod task_runners;
mod tox;
mod wrappers;

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_syntax::shell::{SimpleCommand, read_commands};
use hostcheck_tree::path::resolve;
use hostcheck_tree::{Files, ReadError};

use super::shell::line;
use super::trace::{Invocation, Program, Trace};
use crate::node::workspace::PackageCache;
use crate::project::{Project, Purpose};
use crate::runners::{Runner, program_name};
pub(super) use {just::JUSTFILES, make::MAKEFILES, wrappers::unwrap};

/// Scripts can call each other without end, each time with other arguments.
const MAX_TEXTS: usize = 20_000;

impl Trace {
    /// What a project's commands for `purpose` start.
    pub fn of(tree: &Files, project: &Project, purpose: Purpose) -> Result<Self, ReadError> {
        Self::of_with_cache(&mut PackageCache::new(tree), project, purpose)
    }

    /// As [`Trace::of`], for a caller that follows the commands of many projects.
    pub(crate) fn of_with_cache(
        packages: &mut PackageCache<'_>,
        project: &Project,
        purpose: Purpose,
    ) -> Result<Self, ReadError> {
        let lines: Vec<&String> = match purpose {
            Purpose::Tests => project.test.iter().collect(),
            Purpose::Checks => project.checks.iter().map(|check| &check.command).collect(),
        };
        Self::with_cache(packages, &project.root, lines)
    }

    /// What shell lines that run in `folder` start.
    pub fn new(
        tree: &Files,
        folder: &str,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, ReadError> {
        Self::with_cache(&mut PackageCache::new(tree), folder, lines)
    }

    /// As [`Trace::new`], for a caller that follows the commands of many packages.
    pub(crate) fn with_cache(
        packages: &mut PackageCache<'_>,
        folder: &str,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, ReadError> {
        let mut walk = Walk {
            tree: packages.tree(),
            packages,
            trace: Self::default(),
            pending: Vec::new(),
            seen: BTreeSet::new(),
        };
        let start = Place {
            folder: folder.to_owned(),
            script: None,
            is_conditional: false,
        };
        lines.into_iter().for_each(|line| walk.queue(&start, line));
        for _ in 0..MAX_TEXTS {
            let Some((place, text)) = walk.pending.pop() else {
                break;
            };
            walk.text(&place, &text)?;
        }
        Ok(walk.trace)
    }
}

/// Where a shell text runs, and whether it is sure to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    folder: String,
    /// The file that the text comes from, which is its `$0`.
    script: Option<String>,
    is_conditional: bool,
}

impl Place {
    fn in_folder(&self, folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            ..self.clone()
        }
    }

    /// After changing to `path`, unless that leaves the tree.
    fn entering(&self, path: &str) -> Self {
        self.in_folder(resolve(&self.folder, path).as_ref().unwrap_or(&self.folder))
    }

    fn conditional_if(&self, is_conditional: bool) -> Self {
        Self {
            is_conditional: self.is_conditional || is_conditional,
            ..self.clone()
        }
    }
}

struct Walk<'w, 'a> {
    tree: &'a Files,
    packages: &'w mut PackageCache<'a>,
    trace: Trace,
    pending: Vec<(Place, String)>,
    seen: BTreeSet<(Place, String)>,
}

/// Follows one kind of program, given its name and arguments.
type Follower<'w, 'a> = fn(&mut Walk<'w, 'a>, &Place, &str, &[String]) -> Result<(), ReadError>;

impl<'w, 'a> Walk<'w, 'a> {
    fn queue(&mut self, place: &Place, text: impl Into<String>) {
        let entry = (place.clone(), text.into());
        if self.seen.insert(entry.clone()) {
            self.pending.push(entry);
        }
    }

    fn text(&mut self, start: &Place, text: &str) -> Result<(), ReadError> {
        let mut variables = BTreeMap::<String, Vec<String>>::new();
        for command in read_commands(text).unwrap_or_default() {
            let folder = self.folder_after(start, &command.folders);
            let place = start
                .in_folder(&folder)
                .conditional_if(command.is_conditional);
            note_variables(&command, &mut variables);
            // A variable in the program's place stands for each value that the text gives it.
            if let Some((program, arguments)) = command.words.split_first()
                && let Some(values) = values_of(program, &variables)
            {
                for value in &values {
                    self.queue(
                        &place.conditional_if(values.len() > 1),
                        format!("{value} {}", line(arguments)),
                    );
                }
            } else {
                self.command(place, &command.words)?;
            }
            let words = [command.assignments, command.words].concat();
            self.trace.invocations.insert(Invocation { folder, words });
        }
        Ok(())
    }

    /// Takes wrappers off a command until it can be followed, or is a program that does the work.
    fn command(&mut self, mut place: Place, mut words: &[String]) -> Result<(), ReadError> {
        while let Some((program, arguments)) = words.split_first() {
            let name = program_name(program);
            let is_runner = Runner::started_by(words).is_some();
            if !self.script_of(&place, program, arguments)? {
                if let Some(follow) = Self::follower(name, arguments).filter(|_| !is_runner) {
                    return follow(self, &place, name, arguments);
                }
                if let Some(inner) = wrappers::unwrap(words).filter(|_| !is_runner) {
                    (place, words) = (place.entering(inner.folder), inner.words);
                    continue;
                }
                self.trace.programs.push(Program {
                    folder: place.folder.clone(),
                    words: words.to_vec(),
                    is_conditional: place.is_conditional,
                });
            }
            // A script, or a program that we do not know, may start what its arguments name.
            let can_be_followed =
                |words: &[String]| Self::follower(program_name(&words[0]), &words[1..]).is_some();
            match wrappers::guess_inner(words, can_be_followed).filter(|_| !is_runner) {
                Some(inner) => (place, words) = (place.conditional_if(true), inner),
                None => break,
            }
        }
        Ok(())
    }

    fn follower(program: &str, arguments: &[String]) -> Option<Follower<'w, 'a>> {
        let has_run_flag = || {
            arguments
                .iter()
                .any(|it| it.split('=').next() == Some("--run"))
        };
        Some(match program {
            "make" | "gmake" => Self::make,
            "just" => Self::just,
            "tox" => Self::tox,
            "nox" => Self::nox,
            "npm" | "pnpm" | "yarn" | "bun" => Self::package_manager,
            "node" if has_run_flag() => Self::node_run,
            "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => Self::run_all,
            "concurrently" => Self::concurrently,
            "turbo" | "lerna" | "nx" => Self::task_runner,
            _ => return None,
        })
    }
}

fn note_variables(command: &SimpleCommand, variables: &mut BTreeMap<String, Vec<String>>) {
    let assignments = match command.words.split_first() {
        None => &command.assignments[..],
        Some((first, rest)) if ["export", "readonly", "local"].contains(&first.as_str()) => rest,
        Some(_) => &[],
    };
    for (name, value) in assignments.iter().filter_map(|it| it.split_once('=')) {
        let values = variables.entry(name.to_owned()).or_default();
        values.retain(|_| command.is_conditional);
        values.push(value.to_owned());
    }
}

/// What `$NAME`, `${NAME}` or `${NAME:-default}` may stand for, where the text tells.
fn values_of(word: &str, variables: &BTreeMap<String, Vec<String>>) -> Option<Vec<String>> {
    let name = word.strip_prefix('$')?;
    let name = name
        .strip_prefix('{')
        .and_then(|it| it.strip_suffix('}'))
        .unwrap_or(name);
    match name.split_once(":-") {
        Some((name, default)) => variables
            .get(name)
            .cloned()
            .or(Some(vec![default.to_owned()])),
        None => variables.get(name).cloned(),
    }
}
