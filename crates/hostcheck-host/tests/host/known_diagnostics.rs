//! A check that was red at the base: only what the unit added to it is blamed.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{Evidence, Manifest, Outcome, ProjectOverride, Workload};
use hostcheck_testkit::{BASE, TestRepo, tools};

use crate::support::{closeout, expect, expect_open, finding};

pub(crate) const LINT: &str = "run_checks:lint";

pub(crate) fn verify(repo: &TestRepo, command: &str, path: &str) -> Outcome {
    repo.commit("Change");
    let project = ProjectOverride::new(".").with_check("lint", command);
    let closeout = closeout(repo, &["run_checks"]).env("PATH", path);
    closeout
        .manifest(Manifest::new().with_project(project))
        .run()
        .unwrap()
}

/// Where the new diagnostics are.
pub(crate) fn places(evidence: &Evidence) -> Vec<(&str, Option<u32>)> {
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

pub(crate) fn own_path() -> String {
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
fn the_layout_of_xo() {
    let packages = ["eslint@10.17.0", "eslint-formatter-pretty@6.0.1"];
    let Some(modules) = tools::npm_packages(&packages) else {
        return;
    };
    let repo = TestRepo::new();
    modules.link_into(repo.path());
    let rules = "export default [{ rules: { 'no-var': 'error', 'no-empty': 'warn' } }];\n";
    repo.write(".gitignore", "node_modules\n")
        .write("eslint.config.mjs", rules);
    let xo = Case {
        command: "eslint --format pretty .",
        file: "src/cart.js",
        head: "",
        fault: "export var NAME = 1;\n",
        harmless: "// More.\n",
    };
    let path = tools::path_with(&modules.bin());
    repo.write("package.json", "{}");
    xo.holds(&repo, &path);

    repo.git(&["branch", "--force", BASE]);
    let warned = verify(repo.write("src/a.js", "if (1) {}\n"), xo.command, &path);
    expect(&warned, LINT, Pass);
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
fn ruff_and_mypy() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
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

pub(crate) const NO_VAR: &str = "! grep -rn var src";

pub(crate) fn with_a_known_fault() -> TestRepo {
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

#[test]
fn a_linter_that_nothing_runs_may_repeat_a_complaint_that_the_project_lives_with() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let verdict = |more: &[(&str, &str)], added: &str| {
        let repo = TestRepo::new();
        repo.write(
            "pyproject.toml",
            "[project]\nname = 'shop'\nversion = '1'\n[tool.ruff]\nlint.select = ['S101', 'F821']\n",
        )
        .write("test_cart.py", "def test_total():\n    assert 2 + 3 == 5\n");
        for (file, text) in more {
            repo.write(file, text);
        }
        repo.commit_base();
        repo.write("test_tax.py", added).commit("Work");
        let closeout = closeout(&repo, &["run_checks"]).env("PATH", tools::path_with(&venv.bin()));
        closeout.run().unwrap().evidence[0].verdict
    };
    let workflow = ".github/workflows/ci.yml";
    let only_tests = (
        workflow,
        "on: push\njobs:\n  all:\n    steps: [run: pytest]\n",
    );
    let lints = (
        workflow,
        "on: push\njobs:\n  all:\n    steps: [run: pytest, run: ruff check]\n",
    );
    let hook = (".pre-commit-config.yaml", "repos: [hooks: [id: ruff]]\n");
    let asserts = "def test_tax():\n    assert 50 * 2 == 100\n";

    assert_eq!(verdict(&[only_tests], asserts), Pass);
    assert_eq!(
        verdict(&[only_tests], "def test_tax():\n    assert tax\n"),
        Fail
    );
    assert_eq!(verdict(&[lints], asserts), Fail);
    assert_eq!(verdict(&[only_tests, hook], asserts), Fail);
    assert_eq!(verdict(&[], asserts), Fail);
}
