//! Which of a package's scripts are its lint, type check and build.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_tree::path::{ancestors, resolve};
use hostcheck_tree::{Files, ReadError};

use super::package::Package;
use super::workspace::PackageCache;
use crate::commands::{Program, Trace, quote, shell};
use crate::project::{CheckCommand, CheckOrigin};
use crate::runners::program_name;

const LINT: &str = "lint";
const TYPECHECK: &str = "typecheck";

/// Each check, with the names of the scripts that declare it, the likeliest first.
const USUAL_NAMES: &[(&str, &[&str])] = &[
    (LINT, &["lint"]),
    (
        TYPECHECK,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "tsc",
        ],
    ),
    ("build", &["build"]),
];
/// The commands that make a script a check under any name: a program, and a word that must follow it.
const CHECKERS: &[(&str, &[&str])] = &[
    (
        TYPECHECK,
        &[
            "tsc",
            "tsgo",
            "vue-tsc",
            "svelte-check",
            "astro check",
            "flow check",
            "nuxt typecheck",
            "nuxi typecheck",
            "deno check",
            "node --check",
            "node -c",
        ],
    ),
    (
        LINT,
        &[
            "eslint",
            "oxlint",
            "biome check",
            "biome lint",
            "biome ci",
            "xo",
            "standard",
            "semistandard",
            "ts-standard",
            "jshint",
            "tslint",
            "stylelint",
            "next lint",
            "deno lint",
        ],
    ),
];
/// What such a script may run besides. Anything else could publish, deploy or serve.
const HARMLESS: &[&str] = &[
    "echo",
    "exit",
    "true",
    "set",
    "export",
    "dirname",
    "prettier",
    "svelte-kit sync",
    "astro sync",
    "next typegen",
    "react-router typegen",
];
/// With these a checker sets itself up or reports on itself, and checks nothing.
const IDLE_FLAGS: &[&str] = &[
    "--init",
    "--version",
    "-v",
    "--help",
    "--clean",
    "--showConfig",
    "--print-config",
    "--inspect-config",
    "--noCheck",
];

/// The runners whose tests are of types.
pub(super) const TYPE_TESTERS: [&str; 2] = ["tsd", "tstyche"];

/// What a project's checks already do for the members of its workspace.
#[derive(Default)]
pub(super) struct CheckedScripts {
    /// The checks that it has under their usual names. Each stands for its members' too.
    usual: Vec<&'static str>,
    /// The kinds of the checks that it has under other names.
    recognised: Vec<&'static str>,
    /// The folder and name of each script that they call.
    called: BTreeSet<(String, String)>,
}

/// One start of a type checker or linter.
struct CheckerRun {
    kind: &'static str,
    program: &'static str,
    /// The files and folders that it is given, or else the folder that it runs in.
    paths: Vec<String>,
    rewrites: bool,
}

/// Whether the script `name` does something. `npm init` writes one that only says there are no tests.
pub(super) fn has_script(package: &Package, name: &str) -> bool {
    package.script(name).is_some_and(|line| {
        let commands = shell::commands(line);
        let only_speaks = commands
            .iter()
            .all(|words| ["echo", "exit"].contains(&words[0].as_str()));
        !(line.trim().is_empty() || only_speaks && line.to_lowercase().contains("no test"))
    })
}

/// The checks of a package, given what its test command runs and what the workspaces above check.
///
/// Scripts with the usual names come first. Any other script is a check if all that it runs is
/// type checkers and linters, and one of them looks at something new. Of `"lint": "eslint ."`,
/// `"fix": "eslint --fix ."`, `"types": "tsc"` and `"dev": "tsc -w"`, the checks are `lint` and
/// `types`, and the second is given the name `typecheck`.
pub(super) fn checks(
    cache: &mut PackageCache<'_>,
    package: &Package,
    manager: &str,
    tests: &Trace,
    outer: &[&CheckedScripts],
) -> Result<(Vec<CheckCommand>, CheckedScripts), ReadError> {
    let (tree, folder) = (cache.tree(), package.folder.as_str());
    let command = |script: &str| format!("{manager} run {}", quote(script));
    let is_called = |script: &str| {
        outer
            .iter()
            .any(|it| it.called.contains(&(folder.to_owned(), script.to_owned())))
    };
    let (mut checks, mut checked) = (Vec::new(), CheckedScripts::default());
    let mut done = CheckedPaths::default();
    done.add(checker_runs(tree, tests));
    for &(name, scripts) in USUAL_NAMES {
        for script in scripts.iter().filter(|script| has_script(package, script)) {
            let trace = Trace::with_cache(cache, folder, [command(script)])?;
            if trace.programs.iter().any(watches) {
                continue;
            }
            done.add(checker_runs(tree, &trace));
            if !is_called(script) && !outer.iter().any(|it| it.usual.contains(&name)) {
                checks.push(CheckCommand {
                    origin: CheckOrigin::Declared,
                    name: name.to_owned(),
                    command: command(script),
                });
                checked.usual.push(name);
                checked.called.extend(trace.chosen_scripts);
            }
            break;
        }
    }
    let mut candidates = Vec::new();
    for (script, _) in package
        .scripts()
        .filter(|(script, line)| may_check(line) && !is_called(script))
    {
        let trace = Trace::with_cache(cache, folder, [command(script)])?;
        let is_safe = |it: &Program| {
            !watches(it)
                && (checker_of(it).is_some() || HARMLESS.iter().any(|start| starts(it, start)))
        };
        if trace.programs.iter().all(is_safe) {
            candidates.push((script, checker_runs(tree, &trace), trace.chosen_scripts));
        }
    }
    // A script that only looks is better than one that rewrites, and one that does one job than a chain.
    candidates.sort_by_key(|(script, runs, _)| {
        (runs.iter().any(|it| it.rewrites), runs.len(), script.len())
    });
    for (script, runs, called) in candidates {
        let is_outers = |kind: &&str| {
            outer
                .iter()
                .any(|it| it.usual.contains(kind) || it.recognised.contains(kind))
        };
        let is_new = |run: &&CheckerRun| !is_outers(&run.kind) && !done.cover(run);
        let Some(kind) = runs.iter().find(is_new).map(|run| run.kind) else {
            continue;
        };
        let is_taken = |name: &str| checks.iter().any(|it| it.name == name);
        let name = if is_taken(kind) { script } else { kind };
        if !is_taken(name) {
            checks.push(CheckCommand {
                origin: CheckOrigin::Declared,
                name: name.to_owned(),
                command: command(script),
            });
            checked.recognised.push(kind);
            checked.called.extend(called);
            done.add(runs);
        }
    }
    Ok((checks, checked))
}

/// Following a script takes parsing, which most do not need: they name no checker and no other script.
fn may_check(line: &str) -> bool {
    let checkers = CHECKERS.iter().flat_map(|(_, starts)| *starts);
    let mut signs = checkers.filter_map(|start| start.split(' ').next_back());
    signs.any(|sign| line.contains(sign))
        || [
            "run", "npm", "yarn", "sh", "make", "just", "turbo", "nx", "./",
        ]
        .iter()
        .any(|it| line.contains(it))
}

fn starts(program: &Program, start: &str) -> bool {
    let (name, word) = start.split_once(' ').unzip();
    program_name(&program.words[0]) == name.unwrap_or(start)
        && word.is_none_or(|word| program.words.get(1).is_some_and(|it| it == word))
}

fn has_flag(program: &Program, flags: &[&str]) -> bool {
    program
        .words
        .iter()
        .any(|word| flags.contains(&word.as_str()))
}

/// The kind of check that a program makes, and how it is started.
pub(crate) fn checker_of(program: &Program) -> Option<(&'static str, &'static str)> {
    let mut all = CHECKERS
        .iter()
        .flat_map(|(kind, starts)| starts.iter().map(move |it| (*kind, *it)));
    all.find(|(_, start)| starts(program, start) && !has_flag(program, IDLE_FLAGS))
}

/// Whether a program lints, or checks formatting.
pub(super) fn is_linter(program: &Program) -> bool {
    let checks_format = match program_name(&program.words[0]) {
        "prettier" => has_flag(program, &["--check", "-c", "--list-different", "-l"]),
        // The flag alone is not enough: another tool may check golden files, or what the tests wrote.
        name => name.ends_with("fmt") && !name.contains('/') && has_flag(program, &["--check"]),
    };
    !watches(program) && (checks_format || checker_of(program).is_some_and(|it| it.0 == LINT))
}

/// What a type checker does besides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeCheck {
    OnlyLooks,
    /// It may write output, and its status says whether it did, as tsc's does.
    Builds,
}

/// `None` for any other program, and for `tsc --build`, whose status hides the projects that it skipped.
pub(super) fn type_check(program: &Program) -> Option<TypeCheck> {
    let (_, start) = checker_of(program).filter(|it| it.0 == TYPECHECK && !watches(program))?;
    let from_the_flag = program.words.iter().skip_while(|it| *it != "--noEmit");
    let emits = match Vec::from_iter(from_the_flag.take(2))[..] {
        [] => ["tsc", "tsgo", "vue-tsc"].contains(&start),
        [.., last] => last == "false",
    };
    match emits {
        true if has_flag(program, &["-b", "--build"]) => None,
        true => Some(TypeCheck::Builds),
        false => Some(TypeCheck::OnlyLooks),
    }
}

/// Whether a program runs tests of types.
pub(super) fn tests_types(program: &Program) -> bool {
    TYPE_TESTERS.iter().any(|name| starts(program, name))
}

pub(super) fn watches(program: &Program) -> bool {
    has_flag(program, &["--watch", "--watch=true"])
        || checker_of(program).is_some() && has_flag(program, &["-w"])
}

fn checker_runs(tree: &Files, trace: &Trace) -> Vec<CheckerRun> {
    let run = |program: &Program| {
        let (kind, checker) = checker_of(program)?;
        let operands = program.words[1..].iter().filter(|it| !it.starts_with('-'));
        let literal = operands.map(|it| {
            it.split(['*', '{'])
                .next()
                .unwrap_or(it)
                .trim_end_matches("tsconfig.json")
        });
        let paths = literal.filter_map(|it| resolve(&program.folder, it));
        let mut paths: Vec<String> = paths
            .filter(|it| tree.contains(it) || !tree.below(it).is_empty())
            .collect();
        if paths.is_empty() {
            paths.push(program.folder.clone());
        }
        let rewrites = has_flag(program, &["--fix", "--write", "--apply"]);
        Some(CheckerRun {
            kind,
            program: checker.split(' ').next()?,
            paths,
            rewrites,
        })
    };
    trace.programs.iter().filter_map(run).collect()
}

/// The paths that each checker has been run on.
#[derive(Default)]
struct CheckedPaths(BTreeMap<&'static str, BTreeSet<String>>);

impl CheckedPaths {
    fn add(&mut self, runs: Vec<CheckerRun>) {
        for run in runs {
            self.0.entry(run.program).or_default().extend(run.paths);
        }
    }

    /// Whether `run` would tell nothing more. A linter takes in all below a folder, while each
    /// project file of a type checker chooses its own sources.
    fn cover(&self, run: &CheckerRun) -> bool {
        self.0.get(run.program).is_some_and(|seen| {
            let is_seen = |path: &String| {
                seen.contains(path)
                    || run.kind == LINT && ancestors(path).any(|it| seen.contains(it))
            };
            run.rewrites || run.paths.iter().all(is_seen)
        })
    }
}

/// Whether a program of this name checks code, and never runs tests.
pub(crate) fn is_checker(program: &str) -> bool {
    ["biome", "prettier"].contains(&program)
        || CHECKERS.iter().any(|(_, lines)| lines.contains(&program))
}
