//! What a program of a recipe does. One that is not known is taken to do harm.

use hostcheck_tree::Files;
use hostcheck_tree::path::resolve;

use crate::commands::trace::{Invocation, Program, Trace};
use crate::node::checks::checker_of;
use crate::project::Ecosystem::{self, Cargo, Go, Node, Python};
use crate::runners::{Runner, program_name};

/// Each check's name, how its tool is started, and the flags of which it needs one to only look.
const CHECKERS: &[(Ecosystem, &str, &str, &str)] = &[
    (Cargo, "clippy", "cargo clippy", ""),
    (Cargo, "rustfmt", "cargo fmt", "--check"),
    (Cargo, "cargo-check", "cargo check", ""),
    (Go, "vet", "go vet", ""),
    (Go, "staticcheck", "staticcheck", ""),
    (Go, "golangci-lint", "golangci-lint run", ""),
    (Go, "gofmt", "gofmt", "-l -d"),
    (Python, "ruff", "ruff check", ""),
    (Python, "ruff-format", "ruff format", "--check --diff"),
    (Python, "flake8", "flake8", ""),
    (Python, "black", "black", "--check"),
    (Python, "isort", "isort", "--check --check-only -c"),
    (Python, "mypy", "mypy", ""),
    (Python, "pyright", "pyright", ""),
    (Python, "pylint", "pylint", ""),
];
/// Programs that only read, print or steer the shell.
const QUIET: &str = ": [ [[ true false exit set export unset echo printf test cat head tail grep egrep \
    cut sort uniq tr wc ls pwd dirname basename date uname nproc which tput diff cmp \
    go.env go.list go.version git.describe git.rev-parse git.ls-files git.diff git.status git.log \
    cargo.metadata";
/// Programs that write the files that they are given, which must lie in the stage.
const WRITERS: &str = "mkdir touch cp mv ln rm chmod tee";
/// Programs that build or run the tree's own code.
const BUILDERS: &str = "cargo.build cargo.run go.build go.generate go.run coverage.report \
    coverage.erase coverage.xml coverage.html coverage.combine cc gcc";
const INTERPRETERS: [&str; 4] = ["python", "python3", "node", "perl"];
/// Programs that may install or publish, and that a trace follows or takes for wrappers.
const FETCHERS: &str = "npm npx pnpm pnpx yarn bunx corepack uv uvx pipx poetry pipenv pdm hatch rye pixi conda tox nox rustup";
const CONTAINERS: &str =
    "docker docker-compose podman podman-compose nerdctl kind kubectl minikube";
/// With these a tool rewrites, installs, never ends, or builds for another machine.
const BAD_FLAGS: &str = "--fix --write --apply -w --watch --watchAll --looponfail --pdb --install-types \
    -u --update --snapshot-update -update -fuzz -bench --target";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It runs tests.
    Tests(Ecosystem),
    /// It makes the check of this name.
    Checks(Ecosystem, &'static str),
    /// It makes files in the stage, or runs a program of the tree.
    Builds,
    None,
    /// It may install, publish, serve, or write outside the stage.
    Unknown,
}

pub(super) fn effect(tree: &Files, program: &Program) -> Effect {
    let [first, arguments @ ..] = &program.words[..] else {
        return Effect::None;
    };
    let name = program_name(first);
    let second = arguments.first().map_or("", String::as_str);
    let is_in = |list: &str| lists(list, name) || lists(list, &format!("{name}.{second}"));
    let has_flag = |list| has_one_of(arguments, list);
    let is_in_tree =
        |word: &str| resolve(&program.folder, word).is_some_and(|path| tree.contains(&path));
    let stays_in_stage = |word: &String| {
        !word.starts_with(['/', '~'])
            && !word.contains(['$', '`'])
            && resolve(&program.folder, word).is_some()
    };
    if is_in(QUIET) && !has_flag("-w -u") {
        return Effect::None;
    }
    // A tool in a folder of the recipe's own is one that the recipe installs. So is a toolchain
    // after `+`, and a Go package with a version.
    let is_installed = name == first || first.contains("node_modules/");
    let fetches = second.starts_with('+') || name == "go" && program.words.join("").contains('@');
    if !is_installed || fetches || has_flag(BAD_FLAGS) {
        return Effect::Unknown;
    }
    if let Some((runner, arguments)) = Runner::started_by(&program.words) {
        return match runner.runs_tests_with(arguments) {
            true => Effect::Tests(runner.ecosystem),
            false => Effect::Builds,
        };
    }
    let builds = is_in(BUILDERS)
        || is_in(WRITERS) && arguments.iter().all(stays_in_stage)
        || INTERPRETERS.contains(&name) && is_in_tree(second)
        || first.contains('/') && is_in_tree(first);
    check_made_by(program)
        .map(|(ecosystem, check)| Effect::Checks(ecosystem, check))
        .unwrap_or(if builds {
            Effect::Builds
        } else {
            Effect::Unknown
        })
}

/// The name of the check that a program makes, if it is a linter or a type checker that we know.
pub(crate) fn check_made_by(program: &Program) -> Option<(Ecosystem, &'static str)> {
    let (first, arguments) = program.words.split_first()?;
    let (name, second) = (
        program_name(first),
        arguments.first().map_or("", String::as_str),
    );
    let checker = CHECKERS.iter().find(|(_, _, start, looking)| {
        let is_started = *start == name || start.split_once(' ') == Some((name, second));
        is_started && (looking.is_empty() || has_one_of(arguments, looking))
    });
    let checker = checker.map(|(ecosystem, check, ..)| (*ecosystem, *check));
    checker.or_else(|| checker_of(program).map(|(kind, _)| (Node, kind)))
}

fn has_one_of(arguments: &[String], flags: &str) -> bool {
    let mut given = arguments.iter().filter_map(|it| it.split('=').next());
    given.any(|flag| lists(flags, flag))
}

/// Whether all that a command starts is known, and none of it is forbidden to a checker.
pub(super) fn is_harmless(tree: &Files, trace: &Trace) -> bool {
    let is_forbidden = |it: &Invocation| {
        let is_for_other_machine =
            |word: &String| word.starts_with("GOOS=") || word.starts_with("GOARCH=");
        starts_one_of(it, FETCHERS)
            || it.installs_packages()
            || it.words.iter().any(is_for_other_machine)
    };
    !trace.has_gaps
        && !trace.invocations.iter().any(is_forbidden)
        && (trace.programs.iter()).all(|it| effect(tree, it) != Effect::Unknown)
}

/// Whether it starts a container, which its tests may then need.
pub(super) fn starts_containers(trace: &Trace) -> bool {
    (trace.invocations.iter()).any(|it| starts_one_of(it, CONTAINERS))
}

fn starts_one_of(invocation: &Invocation, programs: &str) -> bool {
    (invocation.argv().first()).is_some_and(|it| lists(programs, program_name(it)))
}

/// Whether `word` is one of the words of `list`.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}
