//! Checks whose line is read from a hook, a task or a recipe.

use hostcheck_protocol::EvidenceVerdict::{Fail, Skipped};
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

#[test]
fn a_check_that_names_a_renamed_folder_is_offered_for_review_as_the_unit_has_it() {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let verify = |added: &str| {
        let repo = project_with(&venv);
        repo.write("tox.ini", "[testenv:lint]\ncommands = mypy doc\n")
            .write("doc/example.py", "PRICE: int = 1\n")
            .commit_base();
        repo.git(&["mv", "doc", "docs"]);
        repo.replace("tox.ini", "doc", "docs");
        repo.append("docs/example.py", added).commit("Rename");
        closeout(&repo, &["run_checks"]).run().unwrap()
    };
    let renamed = verify("");
    let findings = &expect(&renamed, "run_checks:mypy", Fail).findings;
    assert!(findings.iter().all(|it| it.exemption.is_none()));
    assert_eq!(renamed.review.len(), 1, "{renamed:#?}");
    assert!(verify("TAX: int = 'high'\n").review.is_empty());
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
