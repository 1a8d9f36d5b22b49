//! A tool that is red at the base has checked nothing unless it gets as far as the source.

use hostcheck_protocol::EvidenceVerdict::Pass;
use hostcheck_protocol::Outcome;
use hostcheck_testkit::{TestRepo, tools};

use crate::known_diagnostics::{LINT, own_path, verify};
use crate::support::{expect, expect_open, finding};

const UNREAD: &[&str] = &["at the base too", "before it reads the source"];

/// Judges a harmless change to `source` in a repository of these files.
fn with_a_comment(files: &[(&str, &str)], source: &str, command: &str, path: &str) -> Outcome {
    let repo = TestRepo::new();
    for (file, text) in files {
        repo.write(file, text);
    }
    repo.commit_base();
    let mark = if source.ends_with(".py") { "#" } else { "//" };
    verify(
        repo.append(source, &format!("{mark} More.\n")),
        command,
        path,
    )
}

#[test]
fn eslint_or_tsc_that_stops_at_its_configuration_has_checked_nothing() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let path = tools::path_with(&modules.bin());
    let judge = |command, source, files: &[(&str, &str)]| {
        let files = [&[(source, "let a = 1;\n")], files].concat();
        with_a_comment(&files, source, command, &path)
    };
    let config = "eslint.config.js";
    let throws = (config, "throw new Error('no');\n");
    let clash =
        r#"{"compilerOptions":{"module":"commonjs","moduleResolution":"bundler","lib":["es5"]}}"#;
    let crashes = "const r = { create: () => ({ Program() { throw new Error('no'); } }) };\n\
        module.exports = [{ plugins: { p: { rules: { r } } }, rules: { 'p/r': 2 } }];\n";
    for outcome in [
        judge("eslint .", "a.js", &[(config, "module.exports = [{]\n")]),
        // The crash names the line that the rule had got to.
        judge("eslint a.js", "a.js", &[(config, crashes)]),
        judge("echo Linting a.js; eslint .", "a.js", &[throws]),
        judge("tsc --noEmit", "a.ts", &[("tsconfig.json", clash)]),
    ] {
        expect_open(&outcome, LINT, UNREAD);
    }

    let untidy = "var rules = { 'no-var': 'error' };\nmodule.exports = [{ rules }];\n";
    let outcome = judge("eslint .", "a.js", &[(config, untidy)]);
    finding(expect(&outcome, LINT, Pass), "known-failure", "");
}

#[test]
fn clippy_that_cannot_read_its_settings_has_linted_nothing() {
    let files = [
        (
            "Cargo.toml",
            "[package]\nname = \"cart\"\nedition = \"2021\"\n",
        ),
        ("clippy.toml", "nope = 1\n"),
        ("src/lib.rs", "pub fn a() {\n    let unused = 1;\n}\n"),
        ("src/main.rs", "fn main() {}\n"),
    ];
    let outcome = with_a_comment(&files, "src/lib.rs", "cargo clippy", &own_path());
    expect_open(&outcome, LINT, UNREAD);
}

#[test]
fn ruff_or_mypy_that_stops_at_its_configuration_has_checked_nothing() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let path = tools::path_with(&venv.bin());
    let files = [
        (
            "pyproject.toml",
            "[tool.ruff]\nnope = 1\n[tool.mypy]\nplugins = ['os']\n",
        ),
        ("a.py", "a = 1\n"),
    ];
    for command in ["ruff check .", "mypy a.py"] {
        let outcome = with_a_comment(&files, "a.py", command, &path);
        expect_open(&outcome, LINT, UNREAD);
    }

    // Here the settings are one more file that ruff lints.
    let untidy = "[project]\nname = 1\n[tool.ruff]\nlint.select = ['RUF200']\n";
    let files = [("pyproject.toml", untidy), files[1]];
    let outcome = with_a_comment(&files, "a.py", "ruff check .", &path);
    finding(expect(&outcome, LINT, Pass), "known-failure", "");
}

#[test]
fn a_tool_that_only_names_files_keeps_its_known_ones() {
    let outcome = with_a_comment(
        &[("src/a.js", "var a;\n")],
        "src/a.js",
        "! grep -rl var src",
        &own_path(),
    );
    finding(expect(&outcome, LINT, Pass), "known-failure", "");
}
