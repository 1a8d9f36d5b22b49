//! Checks whose line is read from a hook, a task or a recipe.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass, Skipped};
use hostcheck_protocol::Outcome;
use hostcheck_testkit::{TestRepo, tools};

use crate::support::{closeout, expect, finding};

/// A Python project that borrows `venv`, with nothing committed yet.
fn project_with(venv: &tools::Venv) -> TestRepo {
    let repo = TestRepo::new();
    venv.link_into(repo.path());
    repo.write(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\n",
    )
    .write(".gitignore", ".venv\n");
    repo
}

#[test]
fn a_hook_that_does_not_work_outside_pre_commit_is_skipped() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let verdict = |arguments: &str| {
        let repo = project_with(&venv);
        let hooks = format!(
            "repos:\n- repo: https://github.com/pre-commit/mirrors-mypy\n  hooks:\n  - id: mypy\n    args: [{arguments}]\n"
        );
        let workflow =
            "on: push\njobs:\n  all:\n    steps: [run: pytest, uses: pre-commit/action@v3]\n";
        repo.write(".pre-commit-config.yaml", hooks)
            .write(".github/workflows/ci.yml", workflow)
            .write("shop.py", "PRICE: int = 1\n")
            .commit_base();
        repo.append("shop.py", "TAX: int = 'high'\n").commit("Work");
        closeout(&repo, &["run_checks"]).run().unwrap().evidence[0].clone()
    };
    let skipped = verdict("--flag-of-a-later-version");
    assert_eq!(skipped.verdict, Skipped, "{skipped:#?}");
    finding(&skipped, "check-broken", "an environment of its own");
    assert_eq!(verdict("--strict").verdict, Fail);
}

/// The outcome where `doc` becomes `docs`, gains `added`, and is linted by `line`.
fn after_a_rename(venv: &tools::Venv, line: &str, added: &[(&str, &str)]) -> Outcome {
    let repo = project_with(venv);
    repo.write("tox.ini", "[testenv:lint]\ncommands = ruff check doc\n")
        .write("doc/example.py", "PRICE = 1\n")
        .commit_base();
    repo.git(&["mv", "doc", "docs"]);
    repo.replace("tox.ini", "ruff check doc", line);
    repo.write_all(added).commit("Rename");
    closeout(&repo, &["run_checks"]).run().unwrap()
}

#[test]
fn a_check_follows_a_renamed_folder_under_the_rules_of_the_base() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let renamed = after_a_rename(&venv, "ruff check docs", &[]);
    let evidence = expect(&renamed, "run_checks:ruff", Pass);
    assert_eq!(evidence.commands[0].command, "ruff check --no-fix ./docs");

    let broken = after_a_rename(&venv, "ruff check docs", &[("docs/new.py", "import os\n")]);
    let evidence = expect(&broken, "run_checks:ruff", Fail);
    assert!(!evidence.observation.contains("base too"), "{evidence:#?}");
    assert!(broken.review.is_empty(), "{broken:#?}");
}

#[test]
fn a_folders_new_name_is_never_an_option() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let repo = project_with(&venv);
    repo.write("tox.ini", "[testenv:lint]\ncommands = ruff check doc\n")
        .write("doc/example.py", "PRICE = 1\n")
        .commit_base();
    repo.git(&["mv", "doc", "./--exit-zero"]);
    repo.replace("tox.ini", "doc", "--exit-zero");
    repo.append("--exit-zero/example.py", "import os\n")
        .commit("Rename");
    let outcome = closeout(&repo, &["run_checks"]).run().unwrap();
    expect(&outcome, "run_checks:ruff", Fail);
}

#[test]
fn a_check_that_is_loosened_beside_a_rename_is_offered_for_review() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let faulty = ("docs/new.py", "import os\n");
    let settings = ("docs/ruff.toml", "lint.ignore = ['F401']\n");
    for (line, added) in [
        ("ruff check --ignore F401 docs", &[faulty][..]),
        ("ruff check docs", &[faulty, settings]),
    ] {
        let loosened = after_a_rename(&venv, line, added);
        let findings = &expect(&loosened, "run_checks:ruff", Fail).findings;
        assert!(findings.iter().all(|it| it.exemption.is_none()));
        assert!(!loosened.review.is_empty(), "{loosened:#?}");
    }
}

#[test]
fn a_check_whose_line_changed_in_a_file_that_is_not_shown_is_not_offered() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let repo = project_with(&venv);
    repo.write("Makefile", "lint:\n\truff check --select F401 shop.py\n")
        .write("shop.py", "PRICE = 1\n")
        .commit_base();
    repo.replace("Makefile", "check", "check --exit-zero");
    repo.append(".gitignore", "*.log\n");
    repo.write("shop.py", "import os\n").commit("Work");
    let outcome = closeout(&repo, &["run_checks"]).run().unwrap();
    expect(&outcome, "run_checks:ruff", Fail);
    assert!(outcome.review.is_empty(), "{outcome:#?}");
}
