//! A check that was red at the base: only what the unit added to it is blamed.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{Evidence, Manifest, Outcome, ProjectOverride, Workload};
use hostcheck_testkit::{BASE, TestRepo, tools};

use crate::support::{closeout, expect, expect_open, finding};

const LINT: &str = "run_checks:lint";

fn verify(repo: &TestRepo, command: &str, path: &str) -> Outcome {
    repo.commit("Change");
    let project = ProjectOverride::new(".").with_check("lint", command);
    let closeout = closeout(repo, &["run_checks"]).env("PATH", path);
    closeout
        .manifest(Manifest::new().with_project(project))
        .run()
        .unwrap()
}

/// Where the new diagnostics are.
fn places(evidence: &Evidence) -> Vec<(&str, Option<u32>)> {
    let new = evidence
        .findings
        .iter()
        .filter(|it| it.code == "new-diagnostic");
    new.flat_map(|it| &it.location)
        .map(|it| (it.path.as_str(), it.line))
        .collect()
}

/// A real tool, and a file with a fault that it reports.
struct Case<'a> {
    command: &'a str,
    file: &'a str,
    /// What the file starts with.
    head: &'a str,
    /// The fault. `NAME` stands for a name that differs each time.
    fault: &'a str,
    /// Lines that the tool has nothing against.
    harmless: &'a str,
}

impl Case<'_> {
    fn holds(&self, repo: &TestRepo, path: &str) {
        let Self {
            command,
            file,
            head,
            harmless,
            ..
        } = *self;
        let (old, new) = (
            self.fault.replace("NAME", "old"),
            self.fault.replace("NAME", "new"),
        );
        repo.write(file, [head, harmless].concat()).commit_base();
        let faulty = verify(
            repo.write(file, [head, harmless, &new].concat()),
            command,
            path,
        );
        let marked = places(expect(&faulty, LINT, Fail));
        let lines = [head, harmless, &new].concat().lines().count();
        let is_near = |line: usize| line <= lines && line + 4 > lines;
        assert!(
            matches!(marked[..], [(path, Some(line))] if path == file && is_near(line as usize)),
            "{command}: {marked:?}"
        );

        repo.write(file, [head, &old].concat()).commit("Red");
        repo.git(&["branch", "--force", BASE]);

        let moved = verify(
            repo.write(file, [head, harmless, &old].concat()),
            command,
            path,
        );
        finding(
            expect(&moved, LINT, Pass),
            "known-failure",
            "at the base too",
        );

        let redder = verify(
            repo.write(file, [head, &old, harmless, &new].concat()),
            command,
            path,
        );
        let new = finding(expect(&redder, LINT, Fail), "new-diagnostic", "");
        assert_eq!(new.location.as_ref().unwrap().path, file, "{command}");
        assert!(redder.repair_hint().contains("at the base too"));
    }
}

fn own_path() -> String {
    std::env::var("PATH").unwrap()
}

#[test]
fn eslint_and_tsc() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let path = tools::path_with(&modules.bin());
    let repo = TestRepo::new();
    repo.write(
        "eslint.config.mjs",
        "export default [{ rules: { 'no-var': 'error' } }];\n",
    );
    let eslint = Case {
        command: "eslint .",
        file: "src/(shop)/the cart.js",
        head: "",
        fault: "export var NAME = 1;\n",
        harmless: "// More.\n",
    };
    eslint.holds(&repo, &path);
    let tsc = Case {
        command: "tsc --noEmit --lib es5 src/cart.ts",
        file: "src/cart.ts",
        fault: "import NAMEs from './NAME';\n",
        ..eslint
    };
    tsc.holds(&TestRepo::new(), &path);
}

#[test]
fn a_tool_whose_configuration_needs_a_missing_package_has_checked_nothing() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let (repo, path) = (TestRepo::new(), tools::path_with(&modules.bin()));
    repo.write("eslint.config.mjs", "import 'absent-plugin';\n")
        .write("a.ts", "import { b } from 'absent-library';\n")
        .commit_base();
    repo.append("a.ts", "// More.\n");
    let outcome = verify(&repo, "eslint .", &path);
    expect_open(&outcome, LINT, &["cannot start", "absent-plugin"]);

    repo.append("a.ts", "// And more.\n");
    expect(
        &verify(&repo, "tsc --noEmit --lib es5 a.ts", &path),
        LINT,
        Pass,
    );
}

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
fn a_file_in_the_echo_of_a_command_is_no_error_that_hides_new_warnings() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let path = tools::path_with(&modules.bin());
    let lint = "eslint -c eslint.config.mjs --max-warnings 0 a.js";
    let repo = TestRepo::new();
    repo.write(
        "eslint.config.mjs",
        "export default [{ rules: { 'no-var': 'warn' } }];\n",
    )
    .write(
        "package.json",
        format!(r#"{{"scripts":{{"lint":"{lint}"}}}}"#),
    )
    .write("Makefile", format!("lint:\n\t{lint}\n"))
    .write("a.js", "var a;\n")
    .commit_base();
    for command in ["npm run lint", "make lint"] {
        let outcome = verify(repo.write("a.js", "var a;\n// More.\n"), command, &path);
        expect(&outcome, LINT, Pass);
        let outcome = verify(repo.write("a.js", "var a;\nvar b;\n"), command, &path);
        assert_eq!(places(expect(&outcome, LINT, Fail)), [("a.js", Some(2))]);
    }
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
    let Some(venv) = tools::pip_packages(&["ruff==0.17.8", "mypy==1.15.0"]) else {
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

#[test]
fn ruff_and_mypy() {
    let Some(venv) = tools::pip_packages(&["ruff==0.17.8", "mypy==1.15.0"]) else {
        return;
    };
    let path = tools::path_with(&venv.bin());
    let ruff = Case {
        command: "ruff check --select F821",
        file: "shop/cart.py",
        head: "",
        fault: "print(NAME)\n",
        harmless: "# More.\n",
    };
    ruff.holds(&TestRepo::new(), &path);
    let mypy = Case {
        command: "mypy shop",
        ..ruff
    };
    mypy.holds(&TestRepo::new(), &path);
}

#[test]
fn clippy_and_rustfmt() {
    let clippy = Case {
        command: "cargo clippy -- -D warnings",
        file: "src/lib.rs",
        head: "//! Carts.\n\n",
        fault: "pub fn NAME() -> u8 {\n    return 1;\n}\n",
        harmless: "// 1\n// 2\n// 3\n// 4\n// 5\n// 6\n// 7\n// 8\n",
    };
    let rustfmt = Case {
        command: "cargo fmt --check",
        fault: "pub fn NAME()->u8{1}\n",
        ..clippy
    };
    for case in [clippy, rustfmt] {
        let repo = TestRepo::new();
        repo.write(
            "Cargo.toml",
            "[package]\nname = \"cart\"\nedition = \"2021\"\n",
        );
        case.holds(&repo, &own_path());
    }
}

#[test]
fn go_vet() {
    let Some(go) = tools::go() else { return };
    let repo = TestRepo::new();
    repo.write("go.mod", "module example.com/cart\n\ngo 1.19\n");
    let vet = Case {
        command: "go vet ./...",
        file: "cart/cart.go",
        head: "package cart\n\n",
        fault: "func NAMEs(n int) int { n = n; return n }\n",
        harmless: "// More.\n",
    };
    vet.holds(&repo, &tools::path_with(go.parent().unwrap()));
}

const NO_VAR: &str = "! grep -rn var src";

fn with_a_known_fault() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/a.js", "var a;\n")
        .write("src/b.js", "1;\n")
        .commit_base();
    repo
}

#[test]
fn a_renamed_file_keeps_its_diagnostics() {
    let repo = with_a_known_fault();
    expect(
        &verify(repo.rename("src/a.js", "src/c.js"), NO_VAR, &own_path()),
        LINT,
        Pass,
    );
    let copied = verify(repo.write("src/d.js", "var a;\n"), NO_VAR, &own_path());
    expect(&copied, LINT, Fail);
}

#[test]
fn what_the_diagnostics_do_not_account_for_is_no_pass() {
    let hidden = [
        (
            "grep -rn var src; grep -q 2 src/b.js && echo 'error: linking failed'; exit 1",
            "names no file",
        ),
        (
            "grep -rn var src; echo \"Found $(cut -c1 src/b.js) errors.\"; exit 1",
            "counts more",
        ),
        (
            "grep -rn var src; exit $(cut -c1 src/b.js)",
            "statuses differ",
        ),
        ("echo cannot build; exit 1", "no file at fault"),
    ];
    let repo = with_a_known_fault();
    for (command, why) in hidden {
        let outcome = verify(repo.write("src/b.js", "2;\n"), command, &own_path());
        expect_open(&outcome, LINT, &["at the base too", why]);
    }
}

#[test]
fn mending_the_first_stage_is_not_blamed_for_what_the_second_finds() {
    let repo = with_a_known_fault();
    let two_stages = "! grep -rn var src && ! grep -rn '1;' src";
    let outcome = verify(repo.write("src/a.js", "let a;\n"), two_stages, &own_path());
    expect(&outcome, LINT, Inconclusive);
}

#[test]
fn a_new_warning_beside_known_errors_is_not_blamed() {
    let repo = with_a_known_fault();
    let command = "grep -rn var src; grep -rn '^warning' src; exit 1";
    expect(
        &verify(repo.write("src/b.js", "warning\n"), command, &own_path()),
        LINT,
        Pass,
    );
}

#[test]
fn a_released_workload_fails_and_says_that_the_base_does_too() {
    let repo = with_a_known_fault();
    repo.write("src/b.js", "2;\n").commit("Change");
    let manifest =
        Manifest::new().with_project(ProjectOverride::new(".").with_check("lint", NO_VAR));
    let closeout = closeout(&repo, &["run_checks"])
        .manifest(manifest)
        .workload(Workload::software());
    let outcome = closeout.run().unwrap();
    finding(expect(&outcome, LINT, Fail), "command", "at the base too");
    assert!(outcome.repair_hint().contains("at the base too"));
    expect(&closeout.allow_known_failures().run().unwrap(), LINT, Pass);
}

#[test]
fn a_fault_added_above_a_known_one_is_found_at_its_own_line() {
    let repo = with_a_known_fault();
    repo.write("src/a.js", "1;\nvar b;\nvar a;\n")
        .commit("Change");
    let command = "! grep -rno var src";
    let manifest =
        Manifest::new().with_project(ProjectOverride::new(".").with_check("lint", command));
    for workload in [
        Workload::standard(),
        Workload::software(),
        Workload::finance(),
    ] {
        let unit_type = workload
            .unit_types
            .iter()
            .find(|it| it.checks.iter().any(|it| it.name == "run_checks"));
        let closeout = closeout(&repo, &["run_checks"])
            .manifest(manifest.clone())
            .unit_type(&unit_type.unwrap().name);
        let outcome = closeout.workload(workload).run().unwrap();
        assert_eq!(
            places(expect(&outcome, LINT, Fail)),
            [("src/a.js", Some(2))]
        );
    }
}

fn with_no_fault() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/a.js", "1;\n").commit_base();
    repo
}

#[test]
fn a_newly_red_command_has_its_diagnostics_located_and_said_once() {
    let repo = with_no_fault();
    repo.write("src/a.js", "1;\nvar a;\n")
        .write("src/new.js", "2;\n");
    let command = format!("ls src/* | sed 's/^/checking /'; echo 'src/a.js:1: old news'; {NO_VAR}");
    let outcome = verify(&repo, &command, &own_path());
    let evidence = expect(&outcome, LINT, Fail);
    assert_eq!(evidence.findings[0].code, "command");
    assert_eq!(places(evidence), [("src/a.js", Some(2))]);
    let located = finding(evidence, "new-diagnostic", "var a");
    assert!(located.restates && located.severity.blocks());
    assert_eq!(located.snippet.as_deref(), Some("var a;"));
    assert_eq!(outcome.repair_hint().matches("var a").count(), 1);
}

#[test]
fn a_tool_that_only_names_files_has_the_changed_ones_marked() {
    let repo = with_no_fault();
    let outcome = verify(
        repo.write("src/b.js", "var b;\n"),
        "! grep -rl var src",
        &own_path(),
    );
    assert_eq!(places(expect(&outcome, LINT, Fail)), [("src/b.js", None)]);
}

#[test]
fn a_flood_of_diagnostics_is_cut_and_counted() {
    for repo in [with_no_fault(), with_a_known_fault()] {
        repo.write("src/c.js", "var c;\n".repeat(250));
        let outcome = verify(&repo, NO_VAR, &own_path());
        let evidence = expect(&outcome, LINT, Fail);
        assert_eq!(
            (places(evidence).len(), evidence.omitted_findings),
            (200, 50)
        );
    }
}
