//! What is learnt by following a command line.

use std::collections::BTreeSet;

use hostcheck_tree::Globs;
use hostcheck_tree::path::relative;
use regex_lite::Regex;

/// Words that come before the program that does the work.
const PREFIXES: &[&str] = &[
    "time", "exec", "env", "command", "nice", "timeout", "xvfb-run", "export",
];

/// One simple command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    /// Where it runs, from the repository's root.
    pub folder: String,
    /// Its words, with any assignments and wrappers before the program.
    pub words: Vec<String>,
}

impl Invocation {
    /// The program and its arguments.
    pub fn argv(&self) -> &[String] {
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
pub struct Trace {
    /// The scripts, Makefiles and justfiles that are read, or would be if they were there.
    pub(crate) files: BTreeSet<String>,
    /// The patterns by which more such files are read, as in `include mk/*.mk`.
    pub(crate) file_patterns: BTreeSet<String>,
    /// Every simple command.
    pub invocations: BTreeSet<Invocation>,
    /// The package scripts that are run, or would be if they were there.
    pub(crate) scripts: BTreeSet<ScriptCall>,
    /// The folder and name of each package script that is there, and that no filter may leave out.
    pub(crate) chosen_scripts: BTreeSet<(String, String)>,
    /// The folder and the arguments of each start of nox.
    pub(crate) nox_starts: BTreeSet<(String, Vec<String>)>,
    /// The programs that do the work.
    pub(crate) programs: Vec<Program>,
    /// The lines of make's and just's recipes that always run, must succeed, and are known to the letter.
    pub(crate) recipe_lines: Vec<RecipeLine>,
    /// The shell texts that make may run while it reads its files, as in `REV := $(shell git describe)`.
    pub(crate) setup_lines: BTreeSet<RecipeLine>,
    /// Whether a recipe may run something that its text does not show.
    pub(crate) has_gaps: bool,
}

/// A shell text of a recipe, with its variables filled in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RecipeLine {
    pub(crate) folder: String,
    pub(crate) text: String,
}

impl Trace {
    /// Whether the file at `path` is read as a script or as recipes, or would be if it were there.
    pub fn reads(&self, path: &str) -> bool {
        self.files.contains(path)
            || !self.file_patterns.is_empty() && Globs::new(&self.file_patterns).matches(path)
    }
}

/// A command that cannot be followed further, without its wrappers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    pub(crate) folder: String,
    /// The program and its arguments.
    pub(crate) words: Vec<String>,
    /// Whether the command line can succeed without starting it.
    pub(crate) is_conditional: bool,
}

/// Scripts that a command runs, or would run if they were there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScriptCall {
    /// The folder of the package, or of the workspace root.
    pub(crate) folder: String,
    /// Whether it is made in the packages below that folder, not in the folder's own.
    pub(crate) in_workspaces: bool,
    /// A script's name, a glob such as `test:*`, or pnpm's regular expression such as `/^test:/`.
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
        let mut names = ["", "pre", "post"]
            .into_iter()
            .filter_map(|hook| name.strip_prefix(hook));
        names.any(|name| self.selects(name))
    }

    /// Whether the pattern matches `name`. An expression that we cannot compile may match any.
    pub(crate) fn selects(&self, name: &str) -> bool {
        let between_slashes = self
            .pattern
            .strip_prefix('/')
            .and_then(|it| it.strip_suffix('/'));
        match between_slashes {
            Some(expression) => Regex::new(expression).map_or(true, |it| it.is_match(name)),
            None if self.pattern.contains(['*', '{']) => Globs::new([&self.pattern]).matches(name),
            None => name == self.pattern,
        }
    }
}
