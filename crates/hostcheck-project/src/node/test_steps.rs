//! The linters among the steps of a test script.
//!
//! In `"test": "xo && npm run unit"`, a complaint of xo's keeps every test from starting. So each
//! linter there is also a check, and the script can be written without it, as `npm run unit`.
//! Type checkers stay, since they may build what the tests import, or judge tests of types.

use hostcheck_tree::{Files, ReadError};

use super::checks::is_linter;
use super::package::Package;
use super::workspace::PackageCache;
use crate::commands::shell::{and_list, commands};
use crate::commands::{Program, Trace, quote};
use crate::project::{CheckCommand, Project};
use crate::runners::program_name;

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// What may stand beside a linter, and only prints.
const PRINTERS: [&str; 2] = ["echo", "snazzy"];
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
    /// It asks a registry for advisories, which come and go without any commit.
    Audits,
    Tests,
    Other,
}

/// A project's test command without its audits, and without the linters that `checks` run too.
/// `None` where it has neither, or cannot be taken apart.
pub fn without_linters(
    files: &Files,
    project: &Project,
    checks: &[String],
) -> Result<Option<String>, ReadError> {
    let mut cache = PackageCache::new(files);
    let checked = Trace::with_cache(&mut cache, &project.root, checks)?;
    let mut steps = steps(&mut cache, project)?;
    let count = steps.len();
    steps.retain(|step| match step.kind {
        StepKind::Lints => !step.is_part_of(&checked),
        kind => kind != StepKind::Audits,
    });
    let line = Vec::from_iter(steps.iter().map(|step| step.line.as_str())).join(" && ");
    // Only the package manager would set such a variable.
    let is_usable = (1..count).contains(&steps.len()) && !line.contains("npm_");
    Ok(is_usable.then_some(line))
}

/// Makes a check of each linter that only the test script runs.
pub(super) fn add_checks(
    cache: &mut PackageCache<'_>,
    project: &mut Project,
) -> Result<(), ReadError> {
    // A linter that follows a build may need its output.
    let steps = steps(cache, project)?.into_iter();
    let steps = steps.take_while(|step| step.kind != StepKind::Other);
    for step in steps.filter(|step| step.kind == StepKind::Lints && !step.line.contains("npm_")) {
        let lines = project.checks.iter().map(|check| &check.command);
        let checked = Trace::with_cache(cache, &project.root, lines)?;
        let linter = step.programs.iter().find(|it| is_linter(it));
        let Some(linter) = linter.filter(|_| !step.is_part_of(&checked)) else {
            continue;
        };
        let tool = program_name(&linter.words[0]);
        let numbered = (2..).map(|number| format!("{tool}-{number}"));
        let mut names = [tool.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| project.checks.iter().all(|it| it.name != *name));
        project.checks.push(CheckCommand {
            name: name.unwrap_or_default(),
            command: step.line,
            // Where the tool is missing, the test command says so.
            is_inferred: true,
        });
    }
    Ok(())
}

impl Step {
    fn is_part_of(&self, trace: &Trace) -> bool {
        let mut linters = self.programs.iter().filter(|it| is_linter(it));
        linters.all(|own| {
            let mut all = trace.programs.iter();
            all.any(|it| it.folder == own.folder && it.words == own.words)
        })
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
    reader.steps(test)
}

struct Reader<'r, 'a> {
    cache: &'r mut PackageCache<'a>,
    package: &'r Package,
    expansions: usize,
}

impl Reader<'_, '_> {
    /// `line` as one step, unless it calls scripts in which a linter stands beside something else.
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
        let is_apart = |step: &Step| matches!(step.kind, StepKind::Lints | StepKind::Audits);
        if inner.iter().any(is_apart) {
            return Ok(inner);
        }
        Ok(vec![Step {
            line: line.to_owned(),
            kind: kind_of(line, &trace),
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
    let only_prints = |it: &Program| PRINTERS.contains(&program_name(&it.words[0]));
    if !trace.expected_runners().is_empty() {
        StepKind::Tests
    } else if programs.iter().any(is_linter)
        && programs.iter().all(|it| is_linter(it) || only_prints(it))
    {
        StepKind::Lints
    } else if is_audit(line) {
        StepKind::Audits
    } else {
        StepKind::Other
    }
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
