//! Following package managers and task runners into the scripts of `package.json`.

use super::{Invocation, Walk};
use crate::ecosystem::node::package::{INSTALL_SCRIPTS, Package, package_folders};
use crate::globs::Globs;
use crate::runner::shim::quote;
use crate::tree::{relative, resolve};

pub(super) const SCRIPT_RUNNERS: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "node",
    "npm-run-all",
    "npm-run-all2",
    "run-s",
    "run-p",
    "turbo",
    "lerna",
    "nx",
    "concurrently",
];
/// Flags whose value is a folder to run in.
const FOLDER_FLAGS: &[&str] = &["--prefix", "-C", "--dir", "--cwd"];
/// Flags whose value picks workspaces.
const FILTER_FLAGS: &[&str] = &["--workspace", "--filter", "-F", "--scope"];
const EVERY_WORKSPACE_FLAGS: &[&str] = &["--workspaces", "-ws", "--ws", "-r", "--recursive"];
const INSTALL_COMMANDS: &[&str] = &[
    "ci",
    "install",
    "i",
    "add",
    "clean-install",
    "update",
    "rebuild",
];

/// Scripts that a command runs, or would run if they were there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScriptCall {
    /// The folder of the package, or of the workspace root.
    pub(crate) folder: String,
    /// Whether it is made in the packages below that folder, not in the folder's own.
    pub(crate) in_workspaces: bool,
    /// A script's name, or a pattern such as `test:*`.
    pub(crate) pattern: String,
}

impl ScriptCall {
    pub(crate) fn is_made_in(&self, folder: &str) -> bool {
        match self.in_workspaces {
            true => folder != self.folder && relative(&self.folder, folder).is_some(),
            false => folder == self.folder,
        }
    }

    /// Whether it runs the script `name`, as itself or as a `pre` or `post` hook.
    pub(crate) fn runs(&self, name: &str) -> bool {
        let hooked = ["", "pre", "post"].map(|hook| name.strip_prefix(hook));
        let mut names = hooked.into_iter().flatten();
        if let Some(expression) = self.pattern.strip_prefix('/') {
            // pnpm takes a regular expression; its leading literal stands for it.
            let mut literal = expression
                .trim_start_matches('^')
                .split(|c| r".*+?[(\$/".contains(c));
            return name.contains(literal.next().unwrap_or_default());
        }
        if !self.pattern.contains(['*', '{']) {
            return names.any(|name| name == self.pattern);
        }
        let globs = Globs::new([&self.pattern]);
        names.any(|name| globs.matches(name))
    }
}

impl Invocation {
    /// Whether it installs Node packages.
    pub(crate) fn installs_packages(&self) -> bool {
        let mut words = self.argv().iter().skip_while(|word| *word == "corepack");
        let program = words.next().map(String::as_str);
        let call = Call::parse(&self.folder, words.map(String::as_str));
        match (program, call.operands.first()) {
            (Some("yarn"), None) => true,
            (Some("npm" | "pnpm" | "yarn"), Some(command)) => INSTALL_COMMANDS.contains(command),
            _ => false,
        }
    }
}

/// A package manager's arguments.
struct Call<'a> {
    folder: String,
    filters: Vec<&'a str>,
    in_workspaces: bool,
    operands: Vec<&'a str>,
    /// The words after the first operand, flags included.
    rest: Vec<&'a str>,
}

impl<'a> Call<'a> {
    fn parse(folder: &str, mut words: impl Iterator<Item = &'a str>) -> Self {
        let mut call = Self {
            folder: folder.to_owned(),
            filters: Vec::new(),
            in_workspaces: false,
            operands: Vec::new(),
            rest: Vec::new(),
        };
        while let Some(word) = words.next() {
            let (flag, attached) = word
                .split_once('=')
                .map_or((word, None), |(f, v)| (f, Some(v)));
            if FOLDER_FLAGS.contains(&flag) {
                let to = attached.or_else(|| words.next());
                call.folder = to.and_then(|to| resolve(folder, to)).unwrap_or(call.folder);
            } else if FILTER_FLAGS.contains(&flag) {
                call.filters.extend(attached.or_else(|| words.next()));
            } else if EVERY_WORKSPACE_FLAGS.contains(&flag) {
                call.in_workspaces = true;
            } else if word == "--" {
                call.rest.extend(words.by_ref());
            } else {
                if !call.operands.is_empty() {
                    call.rest.push(word);
                }
                if !word.starts_with('-') {
                    call.operands.push(word);
                }
            }
        }
        call
    }
}

impl Walk<'_> {
    /// Follows `program` if it runs scripts.
    pub(super) fn package_scripts(&mut self, folder: &str, program: &str, arguments: &[String]) {
        let words = arguments.iter().map(|word| match (program, word.as_str()) {
            ("npm", "-w") => "--workspace",
            (_, word) => word,
        });
        let mut call = Call::parse(folder, words);
        let operands = call.operands.clone();
        match (program, operands.as_slice()) {
            ("node", _) => {
                let mut words = arguments.iter().flat_map(|word| word.splitn(2, '='));
                if let Some(name) = words
                    .find(|word| *word == "--run")
                    .and_then(|_| words.next())
                {
                    self.call(&Call::parse(folder, std::iter::empty()), name);
                }
            }
            ("yarn", ["workspace", filter, rest @ ..]) => {
                call.filters.push(filter);
                self.script_operand(call, rest);
            }
            ("yarn", ["workspaces", .., name]) => {
                (call.in_workspaces, call.rest) = (true, Vec::new());
                self.call(&call, name);
            }
            ("npm" | "pnpm" | "yarn", [name, ..])
                if SCRIPT_RUNNERS.contains(name) || *name == "exec" =>
            {
                let inner = arguments
                    .iter()
                    .skip_while(|word| word != name)
                    .skip(usize::from(*name == "exec"));
                self.queue(
                    folder,
                    inner.map(|word| quote(word) + " ").collect::<String>(),
                );
            }
            ("npm" | "pnpm" | "yarn" | "bun", operands) => self.script_operand(call, operands),
            ("npm-run-all" | "npm-run-all2" | "run-s" | "run-p", names) => {
                let call = Call::parse(folder, std::iter::empty());
                let names = names.iter().filter_map(|name| name.split(' ').next());
                names.for_each(|name| self.call(&call, name));
            }
            ("turbo" | "lerna" | "nx", _) => {
                let mut call = Call::parse(folder, std::iter::empty());
                call.in_workspaces = true;
                let names = arguments.iter().flat_map(|word| word.split(['=', ',']));
                names.for_each(|name| self.call(&call, name));
            }
            ("concurrently", lines) => {
                for line in lines {
                    let short = line
                        .split_once(':')
                        .filter(|(manager, _)| !manager.contains(' '));
                    let long = short.map(|(manager, name)| format!("{manager} run '{name}'"));
                    self.queue(folder, long.as_deref().unwrap_or(line));
                }
            }
            _ => {}
        }
    }

    fn script_operand(&mut self, mut call: Call<'_>, operands: &[&str]) {
        let name = match operands {
            ["run" | "run-script", name, ..] => *name,
            ["t" | "tst", ..] => "test",
            [name, ..] if !INSTALL_COMMANDS.contains(name) => *name,
            _ => {
                call.rest.clear();
                for in_workspaces in [false, true] {
                    call.in_workspaces = in_workspaces;
                    INSTALL_SCRIPTS
                        .iter()
                        .for_each(|name| self.call(&call, name));
                }
                return;
            }
        };
        if let Some(position) = call.rest.iter().position(|word| *word == name) {
            call.rest.drain(..=position);
        }
        self.call(&call, name);
    }

    fn call(&mut self, call: &Call<'_>, pattern: &str) {
        let Some(package) = Package::nearest(self.tree, &call.folder) else {
            return;
        };
        let made_in = |folder: &str, in_workspaces| ScriptCall {
            folder: folder.to_owned(),
            in_workspaces,
            pattern: pattern.to_owned(),
        };
        if !call.in_workspaces && call.filters.is_empty() {
            self.reach.scripts.insert(made_in(&package.folder, false));
            return self.run_scripts(&package, &made_in(&package.folder, false), &call.rest);
        }
        let folders = package.members(self.tree, &package_folders(self.tree));
        let members: Vec<_> = folders
            .iter()
            .map(|f| Package::read(self.tree, f))
            .collect();
        let named = call.filters.iter().map(|filter| {
            let folder = resolve(&package.folder, filter);
            let mut members = members.iter();
            members.find(|m| m.name() == Some(filter) || Some(&m.folder) == folder.as_ref())
        });
        // A filter that is no plain name may pick any workspace.
        let named: Option<Vec<&Package>> = named.collect();
        let named = named.filter(|named| !named.is_empty());
        if named.is_none() {
            self.reach.scripts.insert(made_in(&package.folder, true));
        }
        for member in named.unwrap_or_else(|| members.iter().collect()) {
            self.reach.scripts.insert(made_in(&member.folder, false));
            self.run_scripts(member, &made_in(&member.folder, false), &call.rest);
        }
    }

    fn run_scripts(&mut self, package: &Package, call: &ScriptCall, arguments: &[&str]) {
        for (name, line) in package.scripts().filter(|(name, _)| call.runs(name)) {
            let passed = arguments.iter().filter(|_| name == call.pattern);
            let quoted: String = passed.map(|word| format!(" {}", quote(word))).collect();
            // A script that calls itself with arguments would otherwise grow for ever.
            let line = if quoted.len() < 1024 {
                format!("{line}{quoted}")
            } else {
                line.to_owned()
            };
            self.queue(&package.folder, line);
        }
    }
}
