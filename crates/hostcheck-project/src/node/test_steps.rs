//! The linters and type checkers among the steps of a test script.
//!
//! In `"test": "xo && npm run unit"`, a complaint of xo's keeps every test from starting. So each
//! linter there is also a check, and the script can be written without it, as `npm run unit`.
//! A type checker is a check too, but one that may build what the tests import still has to run.

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::{Files, ReadError};
use serde::{Deserialize, Serialize};

use super::checks::{TypeCheck, checker_of, is_linter, tests_types, type_check, watches};
use super::package::Package;
use super::roles::names::is_test_name;
use super::workspace::PackageCache;
use crate::commands::shell::{and_list, commands};
use crate::commands::{Program, ScriptCall, Trace, quote};
use crate::project::{CheckCommand, CheckOrigin, Project};
use crate::runners::program_name;

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// What may stand beside a linter, and only prints.
const PRINTERS: [&str; 2] = ["echo", "snazzy"];
/// tsc's status when it found errors and wrote all of its output nonetheless.
const BUILT_WITH_ERRORS: u8 = 2;
/// What asserts a type in a file that also has tests which run.
const TYPE_ASSERTIONS: [&str; 5] = [
    "@ts-expect-error",
    "assertType",
    "expectType",
    "satisfies",
    "tstyche",
];
/// Scripts can call each other without end.
const MAX_EXPANSIONS: usize = 32;

/// One command of an `&&` list.
struct Step {
    line: String,
    kind: StepKind,
    programs: Vec<Program>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    Lints,
    ChecksTypes(TypeCheck),
    /// It asks a registry for advisories, which come and go without any commit.
    Audits,
    Tests,
    Other,
}

/// The steps that a test script may go on without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Apart {
    /// Linters and audits.
    Linters,
    /// Those, and type checkers.
    AllCheckers,
}

/// A project's test command that neither its audits can fail, nor the steps that `checks` run too.
/// `None` where it has no such step, or cannot be taken apart.
pub fn without_checkers(
    files: &Files,
    project: &Project,
    checks: &[String],
    apart: Apart,
) -> Result<Option<String>, ReadError> {
    let mut cache = PackageCache::new(files);
    let checked = traces(&mut cache, project, checks.iter())?;
    let steps = steps(&mut cache, project)?;
    let rest = steps.iter().filter_map(|step| match step.kind {
        StepKind::Audits => None,
        StepKind::Lints if step.is_part_of(&checked) => None,
        StepKind::ChecksTypes(how) if apart == Apart::AllCheckers && step.is_part_of(&checked) => {
            let line = &step.line;
            (how == TypeCheck::Builds).then(|| format!("({line} || test $? = {BUILT_WITH_ERRORS})"))
        }
        _ => Some(step.line.clone()),
    });
    let rest = Vec::from_iter(rest);
    let is_changed = rest.iter().ne(steps.iter().map(|step| &step.line));
    let line = rest.join(" && ");
    // Only the package manager would set such a variable.
    let is_usable = is_changed && !line.is_empty() && !line.contains("npm_");
    Ok(is_usable.then_some(line))
}

/// Whether a file may hold tests that only a type checker judges.
pub fn may_test_types(files: &Files, path: &str) -> Result<bool, ReadError> {
    let name = path.to_lowercase();
    let is_typed = [".ts", ".tsx", ".mts", ".cts", ".flow"]
        .iter()
        .any(|it| name.ends_with(it));
    let is_named = is_test_name(path) || ["test", "spec"].iter().any(|it| name.contains(it));
    if !is_typed || !is_named {
        return Ok(false);
    }
    Ok(files.text(path)?.is_some_and(|text| {
        TYPE_ASSERTIONS.iter().any(|it| text.contains(it))
            || !read_usage(path, &text).is_ok_and(|it| it.declares_tests())
    }))
}

/// Makes a check of each linter and type checker that only the test script runs.
pub(super) fn add_checks(
    cache: &mut PackageCache<'_>,
    project: &mut Project,
) -> Result<(), ReadError> {
    // One that follows a build may need its output.
    let mut steps = steps(cache, project)?;
    let may_build = |step: &Step| {
        matches!(
            step.kind,
            StepKind::Other | StepKind::ChecksTypes(TypeCheck::Builds)
        )
    };
    steps.truncate(
        steps
            .iter()
            .position(may_build)
            .map_or(usize::MAX, |at| at + 1),
    );
    steps.retain(|step| step.is_a_checker() && !step.line.contains("npm_"));
    for step in steps {
        let lines = project.checks.iter().map(|check| &check.command);
        let checked = traces(cache, project, lines)?;
        let Some(checker) = step.workers().next().filter(|_| !step.is_part_of(&checked)) else {
            continue;
        };
        let tool = program_name(&checker.words[0]);
        let numbered = (2..).map(|number| format!("{tool}-{number}"));
        let mut names = [tool.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| project.checks.iter().all(|it| it.name != *name));
        project.checks.push(CheckCommand {
            name: name.unwrap_or_default(),
            command: step.line,
            // Where the tool is missing, the test command says so.
            origin: CheckOrigin::Inferred,
        });
    }
    Ok(())
}

fn traces<'l>(
    cache: &mut PackageCache<'_>,
    project: &Project,
    lines: impl Iterator<Item = &'l String>,
) -> Result<Vec<Trace>, ReadError> {
    lines
        .map(|line| Trace::with_cache(cache, &project.root, [line]))
        .collect()
}

impl Step {
    fn is_a_checker(&self) -> bool {
        matches!(self.kind, StepKind::Lints | StepKind::ChecksTypes(_))
    }

    fn workers(&self) -> impl Iterator<Item = &Program> {
        self.programs.iter().filter(|it| !only_prints(it))
    }

    /// Whether these checks run all that it does. A type checker counts only as a check's first
    /// checker, since a red one before it would hide what it finds.
    fn is_part_of(&self, checks: &[Trace]) -> bool {
        let is_in = |own: &Program, check: &Trace| {
            let is_same = |it: &Program| it.folder == own.folder && it.words == own.words;
            let mut checkers = check
                .programs
                .iter()
                .filter(|it| is_linter(it) || checker_of(it).is_some());
            match self.kind {
                StepKind::ChecksTypes(_) => checkers.next().is_some_and(is_same),
                _ => check.programs.iter().any(is_same),
            }
        };
        self.workers()
            .all(|own| checks.iter().any(|check| is_in(own, check)))
    }
}

fn steps(cache: &mut PackageCache<'_>, project: &Project) -> Result<Vec<Step>, ReadError> {
    let Some(test) = &project.test else {
        return Ok(Vec::new());
    };
    let package = cache.get(&project.root)?;
    let mut reader = Reader {
        cache,
        package: &package,
        expansions: 0,
    };
    let mut steps = reader.steps(test)?;
    // Without a runner beside it, the type checker may be the suite.
    if steps.iter().all(|step| step.kind != StepKind::Tests) {
        let checks_types = |step: &&mut Step| matches!(step.kind, StepKind::ChecksTypes(_));
        steps
            .iter_mut()
            .filter(checks_types)
            .for_each(|step| step.kind = StepKind::Other);
    }
    Ok(steps)
}

struct Reader<'r, 'a> {
    cache: &'r mut PackageCache<'a>,
    package: &'r Package,
    expansions: usize,
}

impl Reader<'_, '_> {
    /// `line` as one step, unless it calls scripts in which a checker stands beside something else.
    fn steps(&mut self, line: &str) -> Result<Vec<Step>, ReadError> {
        let trace = Trace::with_cache(self.cache, &self.package.folder, [line])?;
        let mut inner = Vec::new();
        if self.expansions < MAX_EXPANSIONS {
            let parts = self.parts(line).unwrap_or_default();
            self.expansions += usize::from(!parts.is_empty());
            for part in parts {
                inner.extend(self.steps(&part)?);
            }
        }
        let is_apart = |step: &Step| step.is_a_checker() || step.kind == StepKind::Audits;
        if inner.iter().any(is_apart) {
            return Ok(inner);
        }
        Ok(vec![Step {
            line: line.to_owned(),
            kind: match kind_of(line, &trace) {
                StepKind::Other if !trace.test_files_run(self.cache.tree())?.is_empty() => {
                    StepKind::Tests
                }
                kind => kind,
            },
            programs: trace.programs,
        }])
    }

    /// What `line` runs in turn, if it only calls scripts of this package.
    fn parts(&self, line: &str) -> Option<Vec<String>> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_plain = |word: &&str| !["-s", "--silent", "--serial"].contains(word);
        let words: Vec<&str> = words.into_iter().filter(is_plain).collect();
        let name = match words[..] {
            ["run-s" | "npm-run-all", ref names @ ..] => {
                let call = |name: &&str| {
                    let script = self.package.script(name);
                    script.map(|_| format!("npm run {}", quote(name)))
                };
                return names.iter().map(call).collect();
            }
            // pnpm starts these side by side, so none needs another.
            ["pnpm", "run", word]
                if let pattern = word.trim_matches(['"', '\''])
                    && pattern.starts_with('/') =>
            {
                let call = ScriptCall {
                    folder: self.package.folder.clone(),
                    in_workspaces: false,
                    pattern: pattern.to_owned(),
                };
                let names = self.package.scripts().map(|(name, _)| name);
                let chosen = names.filter(|name| call.selects(name));
                let lines = chosen.map(|name| format!("pnpm run {}", quote(name)));
                return Some(lines.collect());
            }
            [manager, "run" | "run-script", name] if MANAGERS.contains(&manager) => name,
            ["npm", name @ "test"] | ["pnpm" | "yarn", name] => name,
            _ => return None,
        };
        let hook = |when: &str| self.package.script(&format!("{when}{name}"));
        let scripts = [hook("pre"), Some(self.package.script(name)?), hook("post")];
        let mut parts = Vec::new();
        for script in scripts.into_iter().flatten() {
            match and_list(script) {
                Some(list) => parts.extend(list.into_iter().map(str::to_owned)),
                None => parts.push(format!("sh -c {}", quote(script))),
            }
        }
        Some(parts)
    }
}

fn kind_of(line: &str, trace: &Trace) -> StepKind {
    let programs = &trace.programs;
    if !trace.expected_runners().is_empty() {
        StepKind::Tests
    } else if programs.iter().any(is_linter)
        && programs.iter().all(|it| is_linter(it) || only_prints(it))
    {
        StepKind::Lints
    } else if let [only] = &programs[..]
        && let Some(how) = type_check(only)
    {
        StepKind::ChecksTypes(how)
    } else if is_audit(line) {
        StepKind::Audits
    } else if programs.len() == 1 && is_called_lint(trace) {
        StepKind::Lints
    } else {
        StepKind::Other
    }
}

fn only_prints(program: &Program) -> bool {
    PRINTERS.contains(&program_name(&program.words[0]))
}

/// Whether the project calls it a linter, by the name of the one script that runs it.
fn is_called_lint(trace: &Trace) -> bool {
    let is_lint = |name: &str| name.split(':').next() == Some("lint");
    let is_unknown = |it: &Program| {
        !only_prints(it) && !watches(it) && checker_of(it).is_none() && !tests_types(it)
    };
    matches!(Vec::from_iter(&trace.chosen_scripts)[..], [(_, name)] if is_lint(name))
        && trace.programs.iter().all(is_unknown)
}

fn is_audit(line: &str) -> bool {
    let [words] = &commands(line)[..] else {
        return false;
    };
    let names = words.iter().map(|word| program_name(word));
    match Vec::from_iter(names.skip_while(|name| *name == "npx"))[..] {
        [manager, "audit", ..] => MANAGERS.contains(&manager),
        _ => false,
    }
}
