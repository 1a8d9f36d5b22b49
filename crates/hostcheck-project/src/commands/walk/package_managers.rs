//! Following npm, pnpm, yarn and bun into the scripts of `package.json`.

use hostcheck_tree::ReadError;

use super::{Place, Walk};
use crate::commands::shell::{line, quote};
use crate::commands::trace::{Invocation, Program};
use crate::node::package::INSTALL_SCRIPTS;

/// Flags whose value is a folder to run in.
const FOLDER_FLAGS: &[&str] = &["--prefix", "-C", "--dir", "--cwd"];
/// Flags whose value picks workspaces.
const FILTER_FLAGS: &[&str] = &[
    "--workspace",
    "--filter",
    "--filter-prod",
    "-F",
    "--include",
];
const EVERY_WORKSPACE_FLAGS: &[&str] = &["--workspaces", "-ws", "--ws", "-r", "--recursive"];
/// Other flags that take their value from the next word.
const VALUE_FLAGS: &[&str] = &[
    "--package",
    "--reporter",
    "--loglevel",
    "--workspace-concurrency",
    "--jobs",
    "-j",
    "--registry",
    "--cache",
];
const INSTALL_COMMANDS: &[&str] = &[
    "ci",
    "install",
    "i",
    "add",
    "clean-install",
    "update",
    "rebuild",
];

impl Invocation {
    /// Whether it installs Node packages.
    pub fn installs_packages(&self) -> bool {
        let argv = self.argv();
        let words = argv.strip_prefix(&["corepack".to_owned()]).unwrap_or(argv);
        words.split_first().is_some_and(|(program, arguments)| {
            ["npm", "pnpm", "yarn", "bun"].contains(&program.as_str())
                && Call::parse(program, arguments).action == Action::Install
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Action {
    /// No subcommand was given, as in `yarn jest`.
    #[default]
    Unsaid,
    Run,
    Execute,
    Install,
}

/// A package manager's arguments.
#[derive(Default)]
struct Call<'a> {
    action: Action,
    folders: Vec<&'a str>,
    filters: Vec<String>,
    in_workspaces: bool,
    at_workspace_root: bool,
    /// The script or program, and its arguments.
    words: Vec<String>,
}

impl<'a> Call<'a> {
    fn parse(manager: &str, arguments: &'a [String]) -> Self {
        let mut call = Self::default();
        let mut words = arguments.iter().map(String::as_str);
        // npm reads its flags up to `--`. The others hand all after the script's name to the script.
        while let Some(word) = (manager == "npm" || call.words.is_empty())
            .then(|| words.next())
            .flatten()
        {
            let (flag, attached) = word
                .split_once('=')
                .map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || attached.or_else(|| words.next());
            let expects_subcommand = call.action == Action::Unsaid && call.words.is_empty();
            match flag {
                "--" => break,
                _ if FOLDER_FLAGS.contains(&flag) => call.folders.extend(value()),
                "-w" if manager == "npm" => call.filters.extend(value().map(str::to_owned)),
                "-w" | "--workspace-root" | "-T" | "--top-level" => call.at_workspace_root = true,
                _ if FILTER_FLAGS.contains(&flag) => {
                    call.filters.extend(value().map(str::to_owned))
                }
                "--exclude" => call.filters.extend(value().map(|it| format!("!{it}"))),
                "--since" => call.filters.push("[since]".to_owned()),
                _ if EVERY_WORKSPACE_FLAGS.contains(&flag) => call.in_workspaces = true,
                _ if VALUE_FLAGS.contains(&flag) => drop(value()),
                _ if word.starts_with('-') => {}
                _ if !expects_subcommand => call.words.push(word.to_owned()),
                "workspace" => call.filters.extend(value().map(str::to_owned)),
                "workspaces" | "foreach" | "recursive" => call.in_workspaces = true,
                "run" | "run-script" => call.action = Action::Run,
                "exec" | "dlx" | "x" => call.action = Action::Execute,
                "t" | "tst" => call.words.push("test".to_owned()),
                _ if INSTALL_COMMANDS.contains(&word) => call.action = Action::Install,
                _ => call.words.push(word.to_owned()),
            }
        }
        call.words
            .extend(words.skip_while(|it| *it == "--").map(str::to_owned));
        if manager == "yarn" && call.action == Action::Unsaid && call.words.is_empty() {
            call.action = Action::Install;
        }
        call
    }
}

impl Walk<'_, '_> {
    pub(super) fn package_manager(
        &mut self,
        place: &Place,
        manager: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let call = Call::parse(manager, arguments);
        let mut place = call
            .folders
            .iter()
            .fold(place.clone(), |place, to| place.entering(to));
        if call.at_workspace_root {
            place
                .folder
                .clone_from(&self.packages.workspace_around(&place.folder)?.root);
        }
        let itself = |place: &Place| Program {
            folder: place.folder.clone(),
            words: [&[manager.to_owned()], arguments].concat(),
            is_conditional: place.is_conditional,
        };
        if call.action == Action::Install {
            self.trace.programs.push(itself(&place));
            return self.install(&place);
        }
        let Some((name, rest)) = call.words.split_first() else {
            return Ok(());
        };
        let mut places = vec![place.clone()];
        let is_script = if call.in_workspaces || !call.filters.is_empty() {
            let workspace = self.packages.workspace_around(&place.folder)?;
            let picked = workspace.pick(&Vec::from_iter(call.filters.iter().map(String::as_str)));
            let members = picked.members.iter();
            places = members
                .map(|(it, (_, is_certain))| place.in_folder(it).conditional_if(!is_certain))
                .collect();
            call.action != Action::Execute
                && self.run_in_members(&place.in_folder(&workspace.root), &picked, name, rest)
        } else {
            call.action != Action::Execute && self.run_in_nearest(&place, name, rest)?
        };
        // All but npm run an installed program where no script has its name.
        if call.action == Action::Execute || !is_script && manager != "npm" {
            places
                .iter()
                .for_each(|place| self.queue(place, line(&call.words)));
        } else if !is_script {
            self.trace.programs.push(itself(&place));
        }
        Ok(())
    }

    /// `node --run name`.
    pub(super) fn node_run(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let mut words = arguments.iter().flat_map(|word| word.splitn(2, '='));
        let name = words
            .find(|word| *word == "--run")
            .and_then(|_| words.next());
        name.map_or(Ok(()), |name| {
            self.run_in_nearest(place, name, &[]).map(drop)
        })
    }

    /// `npm-run-all` and its short forms, whose operands are patterns with optional arguments.
    pub(super) fn run_all(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        for operand in arguments.iter().filter(|it| !it.starts_with('-')) {
            let words = shlex::split(operand).unwrap_or_default();
            if let Some((pattern, rest)) = words.split_first() {
                self.run_in_nearest(
                    place,
                    pattern,
                    rest.strip_prefix(&["--".to_owned()]).unwrap_or(rest),
                )?;
            }
        }
        Ok(())
    }

    /// `concurrently`, whose operands are shell lines or short forms such as `npm:test:*`.
    pub(super) fn concurrently(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            match word
                .split_once(':')
                .filter(|(manager, _)| !manager.contains(' '))
            {
                _ if [
                    "-n",
                    "--names",
                    "-c",
                    "--prefix-colors",
                    "-p",
                    "--prefix",
                    "-s",
                    "--success",
                    "-m",
                ]
                .contains(&word.as_str()) =>
                {
                    words.next();
                }
                _ if word.starts_with('-') => {}
                Some((manager, script)) => {
                    self.queue(place, format!("{manager} run {}", quote(script)))
                }
                None => self.queue(place, word),
            }
        }
        Ok(())
    }

    /// Installing runs the lifecycle scripts of the package and its members, unless it is told not to.
    fn install(&mut self, place: &Place) -> Result<(), ReadError> {
        let Some(package) = self.packages.nearest(&place.folder)? else {
            return Ok(());
        };
        let place = place.in_folder(&package.folder).conditional_if(true);
        let picked = self.packages.workspace_at(&package.folder)?.pick(&[]);
        for name in INSTALL_SCRIPTS {
            self.run_scripts(&place, &package, name, &[], true);
            self.run_in_members(&place, &picked, name, &[]);
        }
        Ok(())
    }
}
