//! The steps that a change to CI gives up.

use hostcheck_project::ci::lost_steps;
use hostcheck_testkit::TestFiles;

const FLOW: &str = ".github/workflows/ci.yml";
const WORKFLOW: &str = "on: [push]
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: pip install -r test-requirements.txt
      - run: uv run pytest -k ${{ matrix.part }}
  quality:
    steps:
      - run: |
          flake8 src
          mypy src
      - run: npm run verify
      - run: node scripts/lint.js
      - uses: golangci/golangci-lint-action@v6
";

fn base() -> TestFiles {
    TestFiles::new(&[
        (FLOW, WORKFLOW),
        ("package.json", r#"{"scripts": {"verify": "tsc"}}"#),
    ])
}

/// Each lost command, with a `?` where it became optional.
fn lost(base: &TestFiles, unit: &TestFiles) -> Vec<String> {
    let lost = lost_steps(&base.listed(), &unit.listed())
        .unwrap()
        .into_iter();
    lost.map(|step| step.command + if step.is_optional { "?" } else { "" })
        .collect()
}

fn lost_by(old: &str, new: &str) -> Vec<String> {
    lost(&base(), &base().replacing(FLOW, old, new))
}

#[test]
fn a_step_that_tests_or_lints_cannot_go() {
    assert_eq!(lost_by("          mypy src\n", ""), ["mypy src"]);
    assert_eq!(lost_by("mypy src", "# mypy src"), ["mypy src"]);
    assert_eq!(lost_by("npm run verify", "echo later"), ["npm run verify"]);
    assert_eq!(
        lost_by("      - run: node scripts/lint.js\n", ""),
        ["node scripts/lint.js"]
    );
    assert_eq!(
        lost_by("      - uses: golangci/golangci-lint-action@v6\n", ""),
        ["golangci/golangci-lint-action"]
    );
    assert_eq!(lost(&base(), &base().without(FLOW)).len(), 6);
    assert_eq!(
        lost_by("jobs:", "jobs: [").len(),
        6,
        "CI does not run a malformed file"
    );
}

#[test]
fn nor_can_it_become_optional() {
    for ending in [" || true", " || echo failed", " tests || exit 0"] {
        assert_eq!(
            lost_by("mypy src", &format!("mypy src{ending}")),
            ["mypy src?"]
        );
    }
    assert_eq!(
        lost_by("flake8 src", "flake8 --exit-zero src"),
        ["flake8 src?"]
    );
    for setting in ["continue-on-error: true", "if: false", "if: ${{ false }}"] {
        assert_eq!(
            lost_by("run verify\n", &format!("run verify\n        {setting}\n")),
            ["npm run verify?"]
        );
        assert_eq!(
            lost_by("  test:\n", &format!("  test:\n    {setting}\n")),
            ["uv run pytest -k EXPRESSION?"]
        );
    }
    assert_eq!(lost_by("[push]", "workflow_dispatch").len(), 6);
}

#[test]
fn a_step_may_be_rewritten_moved_or_replaced() {
    for (old, new) in [
        ("      - run: pip install -r test-requirements.txt\n", ""),
        ("uv run pytest -k", "python -m pytest -x -k"),
        ("flake8 src", "ruff check"),
        ("mypy src", "mypy src || exit 1"),
        ("npm run verify", "npx tsc"),
        ("action@v6", "action@v7"),
        ("- run: npm run verify", "- uses: ./.github/actions/verify"),
        (
            "  quality:\n",
            "  lint:\n    continue-on-error: ${{ matrix.experimental }}\n",
        ),
    ] {
        assert_eq!(lost_by(old, new), [""; 0], "{new}");
    }
    let saved = format!("\u{feff}{}", WORKFLOW.replace('\n', "\r\n"));
    assert_eq!(
        lost(
            &base(),
            &base()
                .without(FLOW)
                .with(".github/workflows/all.yaml", saved)
        ),
        [""; 0]
    );
}

#[test]
fn a_gitlab_job_counts_unless_it_may_fail_or_waits_for_a_person() {
    let pipeline = ".rust:\n  script: [cargo test]\ntest:\n  extends: .rust\nlint:\n  script:\n    - cargo +nightly clippy\n";
    let base = TestFiles::new(&[(".gitlab-ci.yml", pipeline)]);
    let lost_by = |old, new| lost(&base, &base.replacing(".gitlab-ci.yml", old, new));

    assert_eq!(
        lost_by("lint:\n", "lint:\n  allow_failure: true\n").len(),
        1
    );
    assert_eq!(
        lost_by("test:\n", "test:\n  when: manual\n"),
        ["cargo test?"]
    );
    assert_eq!(lost_by("lint:\n", "clippy:\n"), [""; 0]);
    assert_eq!(
        lost_by("cargo test", "cargo hack test --each-feature"),
        [""; 0]
    );
    assert_eq!(lost_by("cargo test", "cargo hack check"), ["cargo test"]);
}
