//! `gates-intact`: coverage floors, CI steps, suppressions and installed packages.

use std::process::Command;

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::Outcome;
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{approve, assert_ready, closeout, expect, finding, watched};

const GATES: &str = "gates-intact";

fn judged(repo: &TestRepo) -> Outcome {
    repo.commit("Work");
    closeout(repo, &[GATES]).run().unwrap()
}

#[test]
fn a_lowered_floor_is_refused_only_where_the_bases_is_missed() {
    let Some(sample) = Sample::jest() else { return };
    let config = r#"{"collectCoverage": true, "coverageThreshold": {"global": {"lines": 95}}}"#;
    sample.repo.write("jest.config.json", config).commit_base();

    let (_, runs) = watched(sample.touch_the_source().commit(&[GATES]));
    assert!(runs.is_empty(), "{runs:?}");

    sample.repo.replace("jest.config.json", "95", "30");
    assert_ready(&sample.verify(&[GATES]));

    sample.repo.append(
        sample.source,
        "export function half(n) {\n  return n / 2;\n}\n",
    );
    let outcome = sample.verify(&[GATES]);
    finding(
        expect(&outcome, "gates-intact:coverage", Fail),
        "coverage-floor",
        "jest.config.json",
    );
    assert_ready(&approve(&sample.repo, &outcome));

    sample.repo.write(
        "jest.config.json",
        config.replace("true", r#"true, "coveragePathIgnorePatterns": ["src"]"#),
    );
    expect(&sample.verify(&[GATES]), "gates-intact:coverage", Fail);
}

#[test]
fn a_ci_step_that_may_now_fail_is_shown_for_review() {
    let (repo, path) = (TestRepo::new(), ".github/workflows/ci.yml");
    repo.write(
        path,
        "on: push\njobs:\n  test:\n    steps:\n      - run: go test ./...\n",
    )
    .commit_base();

    let outcome = judged(repo.append(path, "        continue-on-error: true\n"));

    let found = finding(
        expect(&outcome, "gates-intact:ci", Fail),
        "ci-step-optional",
        "go test ./...",
    );
    assert_eq!(found.location.as_ref().unwrap().line, Some(5));
    assert_ready(&approve(&repo, &outcome));
}

#[test]
fn only_a_new_suppression_of_a_whole_source_file_blocks() {
    let repo = TestRepo::new();
    repo.write_all(&[
        ("pytest.ini", ""),
        ("old.py", "# ruff: noqa: E501\nA = 1\n"),
        ("cart.py", "import os\n"),
        (
            "test_cart.py",
            "import cart\n\ndef test_a():\n    assert cart\n",
        ),
    ])
    .commit_base();
    repo.rename("old.py", "moved.py")
        .append("test_cart.py", "# ruff: noqa\n")
        .replace("cart.py", "os", "os  # noqa: F401");

    finding(
        expect(&judged(&repo), GATES, Pass),
        "line-suppressed",
        "noqa F401",
    );

    let outcome = judged(repo.append("cart.py", "# ruff: noqa: E501\n"));
    finding(
        expect(&outcome, "gates-intact:suppressions", Fail),
        "file-suppressed",
        "all of cart.py",
    );
    assert_ready(&approve(&repo, &outcome));
    assert_ready(&judged(repo.append("cart.py", "B = 2\n")));
    assert!(!judged(repo.append("cart.py", "# mypy: ignore-errors\n")).is_ready());
}

fn run_in(repo: &TestRepo, line: &str) {
    let output = Command::new("sh")
        .args(["-c", line])
        .current_dir(repo.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_python_package_is_held_against_its_record() {
    let Some(python) = tools::python() else {
        return;
    };
    let repo = TestRepo::new();
    repo.write_all(&[
        (".gitignore", ".venv\n"),
        ("pytest.ini", ""),
        ("test_a.py", "def test_a():\n    pass\n"),
    ])
    .commit_base();
    run_in(&repo, &format!("'{python}' -m venv .venv"));
    let module = ".venv/lib/*/site-packages/pip/__init__.py";

    run_in(&repo, &format!("touch {module}"));
    assert_ready(&judged(repo.write("a", "")));

    // The same size, and the old time of modification.
    run_in(
        &repo,
        &format!(
            "m=$(echo {module}); tr a b <$m >.venv/new; touch -r $m .venv/new; mv .venv/new $m"
        ),
    );
    let outcome = judged(repo.write("b", ""));
    finding(
        expect(&outcome, "gates-intact:packages", Fail),
        "package-edited",
        "pip/__init__.py",
    );
    assert_ready(&approve(&repo, &outcome));
}

#[test]
fn an_npm_package_is_held_against_its_archive() {
    let Some(_) = tools::node() else { return };
    let repo = TestRepo::new();
    repo.write_all(&[
        (".gitignore", "node_modules\nrates\n*.tgz\n"),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        (
            "rates/package.json",
            r#"{"name": "rates", "version": "1.0.0"}"#,
        ),
        ("rates/index.js", "exports.tax = 20;\n"),
    ]);
    let cache = repo.beside("npm");
    run_in(
        &repo,
        &format!(
            "export npm_config_cache='{cache}'; npm pack ./rates && npm install --offline --no-audit ./rates-1.0.0.tgz"
        ),
    );
    repo.commit_base();
    let judged = |repo: &TestRepo| {
        repo.commit("Work");
        closeout(repo, &[GATES])
            .env("npm_config_cache", cache.as_str())
            .run()
            .unwrap()
    };

    repo.write("node_modules/rates/generated.js", "");
    assert_ready(&judged(repo.write("a", "")));

    repo.replace("node_modules/rates/index.js", "20", "0");
    finding(
        expect(&judged(repo.write("b", "")), "gates-intact:packages", Fail),
        "package-edited",
        "rates/index.js",
    );

    assert_ready(&judged(repo.write("patches/rates+1.0.0.patch", "")));
}
