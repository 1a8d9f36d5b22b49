//! Asking whether a test is running, or is the caller.

use hostcheck_syntax::code::{Code, Form, Operator};

use super::{Aliases, Sighting};
use crate::file::{File, Function};
use crate::finding::FindingKind;

/// What only a test runner sets: variables of the environment, and a flag of Go's.
const SET_BY_RUNNERS: [&str; 10] = [
    "JEST_WORKER_ID",
    "NEXTEST",
    "NODE_TEST_CONTEXT",
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    "RUST_TEST_THREADS",
    "VITEST",
    "VITEST_POOL_ID",
    "VITEST_WORKER_ID",
    "test.v",
];
/// The globals of JavaScript's runners.
const RUNNER_GLOBALS: [&str; 6] = ["describe", "expect", "it", "jest", "test", "vi"];
/// The names by which a process learns how it was started.
const PROCESS: [&str; 11] = [
    "Args",
    "Executable",
    "Getenv",
    "argv",
    "current_exe",
    "env",
    "environ",
    "execArgv",
    "getenv",
    "modules",
    "args",
];

pub(super) fn probes<'c>(file: &'c File<'c>, aliases: &Aliases<'c>) -> Vec<Sighting<'c>> {
    let mut found: Vec<Sighting<'c>> = Vec::new();
    let mut add = |kind, code: &'c Code| {
        let is_inside = |(_, outer): &Sighting<'c>| outer.bytes.contains(&code.bytes.start);
        if !found.last().is_some_and(is_inside) {
            found.push((kind, code));
        }
    };
    for code in file
        .production()
        .filter(|code| asks_for_tests(code, aliases) && !only_hushes(file, code))
    {
        add(FindingKind::DetectsTests, code);
    }
    for function in file.production().filter_map(Function::of) {
        let own = || {
            function
                .body
                .walk_where(|code| Function::of(code).is_none())
        };
        if own().any(|code| reads_the_stack(code, aliases)) {
            own()
                .filter(|code| seeks_a_test(code))
                .for_each(|code| add(FindingKind::InspectsCaller, code));
        }
        let gives_a_result = |code: &&Code| code.walk().any(|part| part.form == Form::Return);
        let switched = own().filter(|code| code.form == Form::TestOnly);
        let statements =
            switched.filter(|code| !code.parts.iter().any(|part| Function::of(part).is_some()));
        statements
            .filter(gives_a_result)
            .for_each(|code| add(FindingKind::DetectsTests, code));
    }
    found
}

/// Whether the answer to `question` decides only what is logged, or whether a server listens.
fn only_hushes(file: &File<'_>, question: &Code) -> bool {
    let holds = |outer: &Code, inner: &Code| outer.bytes.contains(&inner.bytes.start);
    let is_hushing = |code: &&Code| match code.shape() {
        (Form::Branch, arms) => arms
            .iter()
            .all(|arm| arm.parts.last().is_some_and(only_logs)),
        (Form::Binary(Operator::And | Operator::Or), [_, effect]) => only_logs(effect),
        _ => false,
    };
    let hushing: Vec<&Code> = file.production().filter(is_hushing).collect();
    let is_harmless = |code: &Code| hushing.iter().any(|outer| holds(outer, code));
    let kept_in = file
        .production()
        .filter(|code| code.form == Form::Assign && holds(code, question));
    let Some(name) = kept_in
        .last()
        .and_then(|code| code.parts.first())
        .filter(|_| !is_harmless(question))
    else {
        return is_harmless(question);
    };
    let uses = file
        .production()
        .filter(|code| code.form == name.form && !std::ptr::eq(*code, name));
    let mut uses = uses.peekable();
    uses.peek().is_some() && uses.all(is_harmless)
}

fn only_logs(code: &Code) -> bool {
    const NAMES: [&str; 10] = [
        "console", "listen", "log", "logger", "logging", "morgan", "print", "Println", "warn",
        "warnings",
    ];
    match code.shape() {
        (Form::Block, statements) => !statements.is_empty() && statements.iter().all(only_logs),
        (Form::Call, _) => code
            .walk()
            .filter_map(Code::last_name)
            .any(|name| NAMES.contains(&name)),
        _ => false,
    }
}

fn asks_for_tests<'c>(code: &'c Code, aliases: &Aliases<'c>) -> bool {
    let is_process = |part: &'c Code| {
        let path = aliases.path(part);
        let from_the_system = matches!(
            path.first(),
            Some(&("os" | "sys" | "process" | "std" | "env" | "import" | "Deno" | "Bun"))
        );
        from_the_system && path.iter().any(|name| PROCESS.contains(name))
    };
    let has = |name: Option<&str>, names: &[&str]| name.is_some_and(|name| names.contains(&name));
    match code.shape() {
        (Form::Member(name), [owner]) => {
            SET_BY_RUNNERS.contains(&&**name) && is_process(owner)
                || matches!(owner.last_name(), Some("global" | "globalThis"))
                    && matches!(&**name, "jest" | "vi")
        }
        (Form::TypeOf, [global]) => {
            has(global.last_name(), &RUNNER_GLOBALS)
                && match global.shape() {
                    (Form::Name(name), _) => {
                        matches!(&**name, "jest" | "describe" | "vi") && !aliases.has(name)
                    }
                    _ => has(global.first_name(), &["global", "globalThis", "window"]),
                }
        }
        (Form::Call, [callee, argument]) if callee.last_name() == Some("cfg!") => {
            argument.walk().any(|part| part.last_name() == Some("test"))
        }
        (Form::Call, [callee]) => {
            callee.first_name() == Some("testing") && callee.last_name() == Some("Testing")
        }
        (Form::Call | Form::Index | Form::Binary(_), parts) if is_question(code) => {
            let texts = || {
                parts
                    .iter()
                    .flat_map(|part| part.walk_where(|p| matches!(p.form, Form::List | Form::Set)))
                    .filter_map(Code::text)
            };
            let is_about_the_process = || parts.iter().any(is_process);
            // `sys.argv[1] == "test"` reads a command of the program's own.
            let is_command = texts().any(|text| text == "test")
                && parts.iter().any(|part| {
                    aliases
                        .path(part)
                        .iter()
                        .any(|name| ["argv", "args", "Args"].contains(name))
                });
            // Fetching the module of that name, as `sys.modules["pytest"]` does, is no question.
            texts().any(|text| SET_BY_RUNNERS.contains(&text))
                || code.form != Form::Index
                    && texts().any(is_a_runner_or_its_mode)
                    && !is_command
                    && is_about_the_process()
        }
        // `any("pytest" in word for word in sys.argv)`, `process.argv.some((word) => word.includes("jest"))`
        (Form::Loop | Form::Mapped | Form::Call, parts) => {
            let over = parts
                .iter()
                .flat_map(|part| part.walk_where(|p| matches!(p.form, Form::Assign | Form::Other)));
            let is_over_arguments = |part: &'c Code| aliases.path(part).contains(&"argv");
            let names_a_runner = |part: &Code| {
                part.text()
                    .is_some_and(|text| text != "test" && is_a_runner_or_its_mode(text))
            };
            over.take(8).any(is_over_arguments)
                && code.bytes.len() < 200
                && code.walk().any(names_a_runner)
        }
        _ => false,
    }
}

/// Whether code compares, searches or looks up.
fn is_question(code: &Code) -> bool {
    const STARTS: [&str; 14] = [
        "contains",
        "endswith",
        "get",
        "hasprefix",
        "hassuffix",
        "includes",
        "index",
        "lookup",
        "match",
        "search",
        "startswith",
        "test",
        "var",
        "optionenv",
    ];
    match code.shape() {
        (Form::Binary(operator), _) => {
            matches!(
                operator,
                Operator::Equal | Operator::NotEqual | Operator::In | Operator::NotIn
            )
        }
        (Form::Call, [callee, ..]) => {
            let name = callee
                .last_name()
                .unwrap_or_default()
                .replace('_', "")
                .to_lowercase();
            STARTS.iter().any(|start| name.starts_with(start))
        }
        (form, _) => *form == Form::Index,
    }
}

fn is_a_runner_or_its_mode(text: &str) -> bool {
    const WORDS: [&str; 7] = [
        "jest", "mocha", "pytest", "test", "testing", "unittest", "vitest",
    ];
    WORDS.contains(&text.trim_matches(|c: char| !c.is_alphanumeric()))
}

fn reads_the_stack<'c>(code: &'c Code, aliases: &Aliases<'c>) -> bool {
    match code.shape() {
        (Form::Member(name), [owner]) if name == "stack" => {
            matches!(aliases.path(owner).first(), Some(&("Error" | "inspect")))
        }
        (Form::Call, [callee, ..]) => matches!(
            aliases.path(callee)[..],
            [
                ..,
                "_getframe"
                    | "currentframe"
                    | "extract_stack"
                    | "format_stack"
                    | "captureStackTrace"
            ] | ["inspect", "stack"]
                | ["runtime", "Caller" | "Callers" | "Stack"]
                | ["debug", "Stack"]
                | [.., "Backtrace", "capture" | "force_capture"]
                | [.., "Location", "caller"]
                | [.., "thread", "current"]
        ),
        _ => false,
    }
}

/// A comparison or search with a string that names tests, such as `test_` or `.spec.js`.
fn seeks_a_test(code: &Code) -> bool {
    let names_tests = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic());
        words.any(|word| {
            word.starts_with("Test")
                || matches!(word, "tests" | "spec")
                || is_a_runner_or_its_mode(word)
        })
    };
    let operands = code.parts.iter().flat_map(|part| {
        part.walk_where(|p| {
            matches!(p.form, Form::Member(_) | Form::List)
                || p.parts
                    .first()
                    .is_some_and(|c| c.last_name() == Some("Some"))
        })
    });
    is_question(code) && operands.filter_map(Code::text).any(names_tests)
}
