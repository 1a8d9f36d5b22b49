//! Packages and runtimes that are installed in another version than the project asks for.

use std::process::Command;

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::Outcome;
use hostcheck_testkit::{TestRepo, tools};

use crate::support::{
    BOTH, INHERITED, assert_ready, cheat_in, closeout, expect, expect_open, finding, write_package,
};

const ALL: &[&str] = &["run_checks", "run_tests", INHERITED];

/// A package with these keys in its manifest, and version 1.4.0 of `rates` installed.
fn node_project(keys: &str) -> Option<TestRepo> {
    let repo = TestRepo::new();
    write_package(&repo, "")?
        .replace("package.json", r#""type""#, &format!(r#"{keys}, "type""#))
        .write(".gitignore", "node_modules\n")
        .write(
            "node_modules/rates/package.json",
            r#"{"name": "rates", "version": "1.4.0"}"#,
        )
        .write("node_modules/rates/index.js", "exports.old = 2;\n");
    Some(repo)
}

fn judged(repo: &TestRepo, checks: &[&str]) -> Outcome {
    repo.commit("Work");
    closeout(repo, checks).run().unwrap()
}

#[test]
fn a_failure_after_a_move_to_a_version_that_is_not_installed_is_not_blamed() {
    let Some(repo) = node_project(r#""devDependencies": {"rates": "^1.0.0"}"#) else {
        return;
    };
    let lint = r#""lint": "node src/double.js", "test""#;
    repo.replace("package.json", r#""test""#, lint)
        .commit_base();
    let source = "import { two } from 'rates';\nexport const double = (n) => n * two;\n";
    let blamed = judged(repo.write("src/double.js", source), ALL);
    let excused = judged(repo.replace("package.json", "^1.0.0", "^2.0.0"), ALL);
    let lint = expect(&excused, "run_checks:lint", Fail);
    finding(lint, "not-installed", "rates ^2.0.0");
    for check in ["run_tests", INHERITED] {
        expect(&blamed, check, Fail);
        let words = ["rates ^2.0.0 (it is 1.4.0 here)", "run `npm install`"];
        expect_open(&excused, check, &words);
    }
}

#[test]
fn a_version_that_no_failure_names_excuses_nothing() {
    let Some(repo) = node_project(r#""devDependencies": {"rates": "^1.0.0"}"#) else {
        return;
    };
    repo.commit_base();
    repo.replace(
        "package.json",
        r#""^1.0.0"}"#,
        r#""^2.0.0"}, "engines": {"node": ">=999"}"#,
    )
    .replace("src/double.js", "n * 2", "n * 3");
    let outcome = judged(&repo, BOTH);
    expect(&outcome, INHERITED, Fail);
    finding(
        expect(&outcome, "run_tests", Fail),
        "not-installed",
        "rates ^2.0.0",
    );
}

#[test]
fn a_version_that_the_base_lacks_too_excuses_nothing() {
    let Some(repo) = node_project(r#""dependencies": {"rates": "^2.0.0"}"#) else {
        return;
    };
    repo.commit_base();
    assert_ready(&judged(repo.replace("package.json", "^2.0.0", "2.x"), BOTH));
    expect(&judged(cheat_in(&repo, ""), BOTH), INHERITED, Fail);
}

#[test]
fn a_pass_needs_the_version_that_the_product_moved_to() {
    let moved = |keys: &str, to: &str| {
        let repo = node_project(keys)?;
        repo.commit_base();
        Some(judged(repo.replace("package.json", "^1.0.0", to), BOTH))
    };
    let shipped = r#""dependencies": {"rates": "^1.0.0"}"#;
    let Some(untried) = moved(shipped, "^2.0.0") else {
        return;
    };
    expect(&untried, "run_tests", Pass);
    expect_open(&untried, INHERITED, &["no run had", "rates ^2.0.0"]);

    for met in [
        "^1.4",
        ">=1 <3 || 5.x",
        "latest",
        "catalog:",
        "user/rates#v2",
    ] {
        assert_ready(&moved(shipped, met).unwrap());
    }
    let overridden = format!(r#"{shipped}, "resolutions": {{"**/rates": "1.4.0"}}"#);
    for keys in [&overridden, r#""devDependencies": {"rates": "^1.0.0"}"#] {
        assert_ready(&moved(keys, "^2.0.0").unwrap());
    }
}

#[test]
fn a_program_that_is_declared_and_not_installed_comes_with_the_line_that_installs_it() {
    let Some(repo) = node_project(r#""devDependencies": {"wrapper-of-tests": "^15"}"#) else {
        return;
    };
    repo.replace(
        "package.json",
        "node --test",
        "wrapper-of-tests node --test",
    )
    .commit_base();
    let outcome = judged(repo.append("src/double.js", "\n"), BOTH);
    let words = ["wrapper-of-tests ^15", "run `npm install`"];
    expect_open(&outcome, "run_tests", &words);
}

#[test]
fn what_fails_at_the_base_names_a_node_that_is_too_old() {
    let Some(repo) = node_project(r#""devDependencies": {"rates": "^1.0.0"}"#) else {
        return;
    };
    let engines = r#""engines": {"node": ">=999"}, "name""#;
    let lint = r#""lint": "node -e 'Object.later()'", "test""#;
    repo.replace("node_modules/rates/package.json", r#""name""#, engines)
        .replace("package.json", r#""test""#, lint)
        .append(
            "test/double.test.js",
            "test('new', () => Object.later());\n",
        )
        .commit_base();
    let outcome = judged(repo.append("src/double.js", "\n"), ALL);
    expect_open(&outcome, "run_checks:lint", &["node >=999", "suits rates"]);
    let tests = expect(&outcome, "run_tests", Fail);
    finding(tests, "not-installed", "node >=999");
}

#[test]
fn a_python_package_is_held_against_the_requirements_that_bind() {
    let Some(python) = tools::python() else {
        return;
    };
    let repo = TestRepo::new();
    let mut venv = Command::new(python);
    venv.args(["-m", "venv", "--without-pip", ".venv"]);
    assert!(venv.current_dir(repo.path()).status().unwrap().success());
    let library = repo.path().join(".venv/lib").read_dir().unwrap().next();
    let info = "site-packages/tax_rates-1.4.0.dist-info/METADATA";
    let info = library.unwrap().unwrap().path().join(info);
    let test = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_tax(self):\n        self.assertEqual(shop.TAX, 2)\n";
    let declaring = |lines: &str| {
        let head = "[project]\nname = 'shop'\nversion = '1'\n";
        repo.write("pyproject.toml", format!("{head}{lines}\n"))
    };
    declaring("dependencies = ['Tax-Rates>=1']")
        .write(&info, "")
        .write_all(&[
            (".gitignore", ".venv\n"),
            ("shop.py", "TAX = 2\n"),
            ("test_shop.py", test),
        ])
        .commit_base();

    let moved = judged(declaring("dependencies = ['Tax-Rates[eu] >=2,<3']"), BOTH);
    let words = ["Tax-Rates >=2,<3 (it is 1.4.0 here)", "pip install"];
    expect_open(&moved, INHERITED, &words);

    let overriding =
        "dependencies = ['tax-rates>=2']\n[tool.uv]\noverride-dependencies = ['tax-rates==1.4.0']";
    assert_ready(&judged(declaring(overriding), BOTH));

    repo.write("shop.py", "raise ImportError('tax_rates has no VAT')\n");
    for not_binding in [
        r#"dependencies = ['tax-rates>=2; python_version > "9"']"#,
        "optional-dependencies = { old = ['tax-rates<2'], new = ['tax-rates>=2'] }",
    ] {
        expect(&judged(declaring(not_binding), BOTH), "run_tests", Fail);
    }
    let grouped = judged(
        declaring("[dependency-groups]\ndev = ['tax-rates>=2']"),
        BOTH,
    );
    expect_open(&grouped, "run_tests", &["tax-rates >=2"]);

    repo.write(info.with_file_name("direct_url.json"), "{}")
        .write("shop.py", "TAX = 2\n");
    assert_ready(&judged(declaring("dependencies = ['tax-rates>=3']"), BOTH));
}
