//! What a command line leads to, through the scripts and recipes of a tree.

mod packages;
mod recipes;
pub(crate) mod shell;

use std::collections::BTreeSet;

use crate::ecosystem::node::package::Package;
use crate::ecosystem::node::script::is_script;
use crate::tree::{join, read_text, relative, resolve, split};
use crate::{Project, Purpose, Tree};
pub(crate) use packages::ScriptCall;
use recipes::{JUSTFILES, MAKEFILES, Recipes};

const MAX_LINES: usize = 5_000;
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", ".", "source"];
const INTERPRETERS: &[&str] = &[
    "node", "python", "python3", "ruby", "perl", "php", "lua", "pwsh",
];
/// Words that come before the program that does the work.
const PREFIXES: &[&str] = &[
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "exec", "env",
    "command", "nice", "timeout", "xvfb-run", "export",
];

/// One simple command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Invocation {
    /// Where it runs, from the repository's root.
    pub(crate) folder: String,
    /// Its words, with any assignments and wrappers before the program.
    pub(crate) words: Vec<String>,
}

impl Invocation {
    /// The program and its arguments.
    pub(crate) fn argv(&self) -> &[String] {
        let leads = |word: &&String| {
            PREFIXES.contains(&word.as_str())
                || word.contains('=')
                || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        };
        &self.words[self.words.iter().take_while(leads).count()..]
    }
}

/// Everything that some command lines start, as far as their text tells.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    /// The scripts, Makefiles and justfiles that are read, or would be if they were there.
    pub(crate) files: BTreeSet<String>,
    pub(crate) invocations: BTreeSet<Invocation>,
    pub(crate) scripts: BTreeSet<ScriptCall>,
}

impl Reach {
    /// The reach of a project's commands for `purpose`.
    pub(crate) fn of(tree: &dyn Tree, project: &Project, purpose: Purpose) -> Self {
        let lines: Vec<&String> = match purpose {
            Purpose::Tests => project.test.iter().collect(),
            Purpose::Checks => project.checks.iter().map(|check| &check.command).collect(),
        };
        Self::new(tree, &project.root, lines)
    }

    /// The reach of shell lines that run in `folder`.
    pub(crate) fn new(
        tree: &dyn Tree,
        folder: &str,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let mut walk = Walk {
            tree,
            reach: Self::default(),
            pending: Vec::new(),
        };
        lines.into_iter().for_each(|line| walk.queue(folder, line));
        for _ in 0..MAX_LINES {
            let Some((folder, text)) = walk.pending.pop() else {
                break;
            };
            walk.text(folder, &text);
        }
        walk.reach
    }
}

struct Walk<'a> {
    tree: &'a dyn Tree,
    reach: Reach,
    pending: Vec<(String, String)>,
}

impl Walk<'_> {
    fn queue(&mut self, folder: &str, text: impl Into<String>) {
        self.pending.push((folder.to_owned(), text.into()));
    }

    fn text(&mut self, start: String, text: &str) {
        // Subshells are not tracked, so a `cd` that leads nowhere is tried from the start.
        let mut folder = start.clone();
        for words in shell::commands(text) {
            let invocation = Invocation {
                folder: folder.clone(),
                words,
            };
            if let [program, to, ..] = invocation.argv()
                && ["cd", "pushd"].contains(&program.as_str())
            {
                let mut targets = [&folder, &start]
                    .map(|f| resolve(f, to))
                    .into_iter()
                    .flatten();
                let entered = targets.find(|target| !self.tree.below(target).is_empty());
                folder = entered.unwrap_or_else(|| start.clone());
            } else if self.reach.invocations.insert(invocation.clone()) {
                self.invocation(&invocation);
            }
        }
    }

    fn invocation(&mut self, invocation: &Invocation) {
        let (folder, argv) = (invocation.folder.as_str(), invocation.argv());
        let Some((program, arguments)) = argv.split_first() else {
            return;
        };
        let operand = arguments.iter().find(|word| !word.starts_with('-'));
        let inline = |word: &String| word.starts_with('-') && word.ends_with(['c', 'm']);
        let inline = arguments
            .iter()
            .take_while(|w| Some(*w) != operand)
            .any(inline);
        if program.contains('/') {
            self.script(folder, program, false);
        }
        // A package manager may stand behind any number of wrappers, such as `c8` or `cross-env`.
        let mut words = argv.iter().map(|word| split(word).1).enumerate();
        if let Some((at, name)) = words.find(|(_, name)| packages::SCRIPT_RUNNERS.contains(name))
            && program != "echo"
        {
            self.package_scripts(folder, name, &argv[at + 1..]);
        }
        match (split(program).1, operand) {
            ("make" | "gmake", _) => self.recipes(folder, arguments, MAKEFILES),
            ("just", _) => self.recipes(folder, arguments, JUSTFILES),
            (name, Some(line)) if SHELLS.contains(&name) && inline => self.queue(folder, line),
            (name, Some(path)) if SHELLS.contains(&name) => self.script(folder, path, true),
            (name, Some(path)) if INTERPRETERS.contains(&name) && !inline => {
                self.script(folder, path, false);
            }
            _ => {}
        }
    }

    /// A program under `src` or `lib` is the thing being checked, not part of the command.
    fn script(&mut self, folder: &str, word: &str, by_shell: bool) {
        let Some(path) = self.locate(folder, word) else {
            return;
        };
        let from_here = relative(folder, &path).unwrap_or(&path);
        if from_here.starts_with("src/") || from_here.starts_with("lib/") {
            return;
        }
        // Within a package, the Node layout can tell its scripts from its source.
        if is_script(&path) && Package::nearest(self.tree, folder).is_some() {
            return;
        }
        if self.reach.files.insert(path.clone())
            && let Some(text) = read_text(self.tree, &path)
        {
            let first = text.lines().next().unwrap_or_default();
            let shebang = first.starts_with("#!") && first.split(' ').any(|w| w.ends_with("sh"));
            if by_shell || shebang || path.ends_with(".sh") {
                self.queue(folder, text);
            }
        }
    }

    /// The file that `word` names. After a variable, as in `$dir/run.sh`, the rest is looked for
    /// from the working folder, the root and the folders of the scripts seen so far.
    fn locate(&self, folder: &str, word: &str) -> Option<String> {
        let Some((_, variable)) = word.rsplit_once('$') else {
            return resolve(folder, word).filter(|path| self.tree.contains(path));
        };
        let (_, rest) = variable.split_once('/')?;
        let beside = self.reach.files.iter().map(|file| split(file).0);
        let folders = beside.chain([folder, ""]);
        folders
            .filter_map(|folder| resolve(folder, rest))
            .find(|path| self.tree.contains(path))
    }

    fn recipes(&mut self, folder: &str, arguments: &[String], defaults: &[&str]) {
        let (mut folder, mut names, mut targets) = (folder.to_owned(), Vec::new(), Vec::new());
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (word.as_str(), None),
            };
            let mut value = || attached.or_else(|| words.next().map(String::as_str));
            match flag {
                "-C" | "--directory" | "--working-directory" => {
                    folder = value()
                        .and_then(|to| resolve(&folder, to))
                        .unwrap_or(folder);
                }
                "-f" | "--file" | "--makefile" | "--justfile" => names.extend(value()),
                _ if word.starts_with('-') || attached.is_some() => {}
                _ if word.parse::<u32>().is_ok() => {}
                _ => targets.push(word.clone()),
            }
        }
        let mut files: Vec<String> = match names.as_slice() {
            [] => defaults.iter().map(|name| join(&folder, name)).collect(),
            _ => names
                .iter()
                .flat_map(|name| resolve(&folder, name))
                .collect(),
        };
        let (mut recipes, mut seen) = (Recipes::default(), BTreeSet::new());
        while let Some(file) = files.pop() {
            if seen.insert(file.clone()) {
                let included = recipes.read(&read_text(self.tree, &file).unwrap_or_default());
                files.extend(included.iter().flat_map(|name| resolve(&folder, name)));
            }
        }
        self.reach.files.extend(seen);
        for line in recipes.lines(targets) {
            self.queue(&folder, line);
        }
    }
}
