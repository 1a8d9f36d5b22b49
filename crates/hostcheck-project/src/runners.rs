//! The test runners that the model knows. A runner is one entry of [`RUNNERS`], and its hook.

use hostcheck_tree::path::split;

use crate::project::Ecosystem;

/// All that the model knows of one test runner.
#[derive(Debug, PartialEq, Eq)]
pub struct Runner {
    /// Its name, as reports give it.
    pub name: &'static str,
    /// Whose projects use it.
    pub ecosystem: Ecosystem,
    /// How a command line starts it. The first that fits is taken.
    pub starts: &'static [Start],
    /// Flags with which it runs no test, besides `--help` and `--version`.
    pub idle_flags: &'static [&'static str],
    /// Subcommands with which it runs no test.
    pub idle_subcommands: &'static [&'static str],
    /// The packages or scopes that install it, the main one first. Empty if it comes with the toolchain.
    pub packages: &'static [&'static str],
    /// The modules whose import marks a file as a test.
    pub modules: &'static [&'static str],
    /// The files that it loads unasked. A name stands for itself with any extension too.
    pub config_files: &'static [&'static str],
    /// The keys that configure it in `package.json`, or under `tool` in `pyproject.toml`.
    pub manifest_keys: &'static [&'static str],
    /// What its operands are.
    pub operands: Operands,
    /// Whether, given no operand, it looks for tests in every folder.
    pub searches: bool,
    /// The command for a project that has its tests and declares none.
    pub default_command: Option<&'static str>,
    /// The file that reports its tests. `None` for a runner that is known only by name.
    pub hook: Option<&'static str>,
    /// Whether it runs scripts itself and loads no preload of Node's, so that its hook must start it.
    pub is_runtime: bool,
}

/// One way to start a runner.
#[derive(Debug, PartialEq, Eq)]
pub enum Start {
    /// A program of its own, as in `jest`.
    Program(&'static str),
    /// A program and the words that follow it, as in `go test`.
    Subcommand(&'static str, &'static [&'static str]),
    /// A program and a flag, as in `node --test`.
    Flag(&'static str, &'static str),
}

/// What a runner makes of the arguments that are no flag's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    /// Files, folders or globs, all of which it runs as tests.
    Paths,
    /// Patterns that choose among the tests that it finds. Source files may match them too.
    Filters,
}

/// The files that are pytest's alone, in the order in which it prefers them.
pub(crate) const PYTEST_FILES: [&str; 4] =
    ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"];

/// What an entry leaves unsaid.
const PLAIN: Runner = Runner {
    name: "",
    ecosystem: Ecosystem::Node,
    starts: &[],
    idle_flags: &[],
    idle_subcommands: &[],
    packages: &[],
    modules: &[],
    config_files: &[],
    manifest_keys: &[],
    operands: Operands::Paths,
    searches: false,
    default_command: None,
    hook: None,
    is_runtime: false,
};

/// Every known runner. Where a project could use several, the earlier one is chosen.
pub const RUNNERS: &[Runner] = &[
    Runner {
        name: "node:test",
        starts: &[
            Start::Flag("node", "--test"),
            Start::Flag("tsx", "--test"),
            Start::Flag("ts-node", "--test"),
            Start::Flag("babel-node", "--test"),
        ],
        modules: &["node:test"],
        config_files: &["node.config"],
        searches: true,
        default_command: Some("node --test"),
        hook: Some("node-test.cjs"),
        ..PLAIN
    },
    Runner {
        name: "vitest",
        starts: &[
            Start::Subcommand("vitest", &["run"]),
            Start::Program("vitest"),
        ],
        idle_flags: &["-v", "--merge-reports", "--clearCache"],
        idle_subcommands: &["list", "bench", "init"],
        packages: &["vitest", "@vitest"],
        modules: &["vitest"],
        config_files: &["vitest.config", "vitest.workspace", "vitest.projects"],
        operands: Operands::Filters,
        searches: true,
        default_command: Some("vitest run"),
        hook: Some("vitest.cjs"),
        ..PLAIN
    },
    Runner {
        name: "jest",
        starts: &[Start::Program("jest")],
        idle_flags: &["-v", "--listTests", "--showConfig", "--clearCache"],
        packages: &["jest", "@jest", "ts-jest", "babel-jest"],
        modules: &["@jest/globals"],
        config_files: &["jest.config", "jest-preset"],
        manifest_keys: &["jest", "jest-junit"],
        operands: Operands::Filters,
        searches: true,
        default_command: Some("jest"),
        hook: Some("jest.cjs"),
        ..PLAIN
    },
    Runner {
        name: "mocha",
        starts: &[
            Start::Program("mocha"),
            Start::Program("_mocha"),
            Start::Program("ts-mocha"),
        ],
        idle_flags: &["-V", "--list-reporters", "--list-interfaces"],
        idle_subcommands: &["init"],
        packages: &["mocha"],
        config_files: &[".mocharc", "mocha.opts"],
        manifest_keys: &["mocha"],
        default_command: Some("mocha"),
        hook: Some("mocha.cjs"),
        ..PLAIN
    },
    Runner {
        name: "ava",
        starts: &[Start::Program("ava")],
        idle_subcommands: &["reset-cache"],
        packages: &["ava", "@ava"],
        modules: &["ava"],
        config_files: &["ava.config"],
        manifest_keys: &["ava"],
        searches: true,
        default_command: Some("ava"),
        hook: Some("ava.cjs"),
        ..PLAIN
    },
    Runner {
        name: "bun",
        starts: &[Start::Subcommand("bun", &["test"])],
        modules: &["bun:test"],
        config_files: &["bunfig"],
        operands: Operands::Filters,
        searches: true,
        default_command: Some("bun test"),
        hook: Some("bun.cjs"),
        is_runtime: true,
        ..PLAIN
    },
    Runner {
        name: "node-tap",
        starts: &[Start::Subcommand("tap", &["run"]), Start::Program("tap")],
        idle_flags: &["-v", "--versions"],
        idle_subcommands: &["build", "config", "list", "plugin", "replay", "report"],
        packages: &["tap", "@tapjs"],
        modules: &["tap"],
        config_files: &[".taprc"],
        manifest_keys: &["tap"],
        searches: true,
        default_command: Some("tap"),
        hook: Some("node-tap.cjs"),
        ..PLAIN
    },
    Runner {
        name: "uvu",
        starts: &[Start::Program("uvu")],
        idle_flags: &["-v"],
        packages: &["uvu"],
        modules: &["uvu"],
        operands: Operands::Filters,
        searches: true,
        default_command: Some("uvu"),
        hook: Some("uvu.cjs"),
        ..PLAIN
    },
    Runner {
        name: "tape",
        starts: &[Start::Program("tape")],
        packages: &["tape"],
        modules: &["tape"],
        ..PLAIN
    },
    Runner {
        name: "jasmine",
        starts: &[Start::Program("jasmine")],
        packages: &["jasmine"],
        config_files: &["jasmine.json"],
        ..PLAIN
    },
    Runner {
        name: "qunit",
        starts: &[Start::Program("qunit")],
        packages: &["qunit"],
        ..PLAIN
    },
    Runner {
        name: "borp",
        starts: &[Start::Program("borp")],
        packages: &["borp"],
        config_files: &[".borp"],
        ..PLAIN
    },
    Runner {
        name: "pytest",
        ecosystem: Ecosystem::Python,
        starts: &[Start::Program("pytest"), Start::Program("py.test")],
        idle_flags: &["-V", "--collect-only", "--co", "--fixtures", "--markers"],
        packages: &["pytest"],
        modules: &["pytest"],
        config_files: &PYTEST_FILES,
        manifest_keys: &["pytest"],
        searches: true,
        default_command: Some("python3 -m pytest"),
        hook: Some("hostcheck_pytest.py"),
        ..PLAIN
    },
    Runner {
        name: "unittest",
        ecosystem: Ecosystem::Python,
        starts: &[
            Start::Subcommand("unittest", &["discover"]),
            Start::Program("unittest"),
        ],
        modules: &["unittest"],
        default_command: Some("python3 -m unittest discover"),
        hook: Some("hostcheck_unittest.py"),
        ..PLAIN
    },
    Runner {
        name: "cargo test",
        ecosystem: Ecosystem::Cargo,
        starts: &[
            Start::Subcommand("cargo", &["test"]),
            Start::Subcommand("cargo", &["t"]),
            Start::Subcommand("cargo", &["nextest", "run"]),
        ],
        idle_flags: &["--no-run", "--list"],
        operands: Operands::Filters,
        default_command: Some("cargo test"),
        hook: Some("binary.sh"),
        ..PLAIN
    },
    Runner {
        name: "go test",
        ecosystem: Ecosystem::Go,
        starts: &[Start::Subcommand("go", &["test"])],
        idle_flags: &["-c", "-n", "-list", "--list"],
        modules: &["testing"],
        default_command: Some("go test ./..."),
        hook: Some("go.sh"),
        ..PLAIN
    },
];

/// Flags that may come before a subcommand, and take the next word as their value.
const EARLY_VALUE_FLAGS: &[&str] = &[
    "-C",
    "-Z",
    "-c",
    "--color",
    "--config",
    "--cwd",
    "--project",
    "--root",
];

impl Runner {
    /// The runners of one ecosystem.
    pub fn all_of(ecosystem: Ecosystem) -> impl Iterator<Item = &'static Self> {
        RUNNERS.iter().filter(move |it| it.ecosystem == ecosystem)
    }

    /// The runner that the first of `words` starts, and its arguments after any subcommand.
    pub fn started_by(words: &[String]) -> Option<(&'static Self, &[String])> {
        let (program, arguments) = words.split_first()?;
        let program = program_name(program);
        RUNNERS.iter().find_map(|runner| {
            let mut starts = runner.starts.iter();
            let rest = starts.find_map(|start| start.arguments(program, arguments))?;
            Some((runner, rest))
        })
    }

    /// Whether importing `module`, which may be a path inside a package, marks a file as its test.
    pub fn is_imported_as(&self, module: &str) -> bool {
        let mut rests = self.modules.iter().filter_map(|it| module.strip_prefix(it));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
    }

    /// Whether it runs tests when it gets `arguments`, as opposed to listing or only building them.
    pub fn runs_tests_with(&self, arguments: &[String]) -> bool {
        let is_idle = |word: &String| {
            let flag = word.split('=').next().unwrap_or(word);
            ["--help", "-h", "--version"].contains(&flag) || self.idle_flags.contains(&flag)
        };
        let first = arguments.first().map_or("", String::as_str);
        !arguments.iter().any(is_idle) && !self.idle_subcommands.contains(&first)
    }
}

impl Start {
    fn arguments<'w>(&self, program: &str, arguments: &'w [String]) -> Option<&'w [String]> {
        match *self {
            Self::Program(name) => (name == program).then_some(arguments),
            Self::Subcommand(name, words) if name == program => {
                let mut rest = arguments;
                while let [flag, after @ ..] = rest
                    && flag.starts_with(['-', '+'])
                {
                    rest = after.get(usize::from(EARLY_VALUE_FLAGS.contains(&flag.as_str()))..)?;
                }
                let (leading, rest) = rest.split_at_checked(words.len())?;
                (leading == words).then_some(rest)
            }
            // After the script, as in `node cli.js --test`, the flag is the script's.
            Self::Flag(name, flag) if name == program => {
                let before = &arguments[..arguments.iter().position(|word| word == flag)?];
                let is_flag = |at: usize| before[at].starts_with('-');
                let is_value =
                    |at: usize| at > 0 && is_flag(at - 1) && !before[at - 1].contains('=');
                let has_script = (0..before.len()).any(|at| !is_flag(at) && !is_value(at));
                (!has_script).then_some(arguments)
            }
            _ => None,
        }
    }
}

/// The name under which a word starts an installed program: `node_modules/jest/bin/jest.js` and
/// `jest@30` both give `jest`. Any other path is a file of the project, and stays as it is.
pub(crate) fn program_name(word: &str) -> &str {
    if word.contains("node_modules/") || word.contains("bin/") {
        let name = split(word).1;
        let mut stems = [".js", ".cjs", ".mjs"].into_iter();
        stems.find_map(|end| name.strip_suffix(end)).unwrap_or(name)
    } else {
        word.split('@').next().unwrap_or(word)
    }
}
