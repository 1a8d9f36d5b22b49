//! A linter's settings follow the oldest version of the language that the project supports.

use hostcheck_protocol::EvidenceVerdict::{self, Fail, Pass};
use hostcheck_testkit::{TestRepo, tools};

use crate::support::{closeout, expect};

const SETTINGS: &str = "target-version = 'py39'\nlint.select = ['F401', 'UP007']\n";
const NEEDS_3_10: &str = "match PRICE:\n    case 1:\n        pass\n";

/// Asserts ruff's verdict on a unit that adds `code`, and makes `edits` to its settings.
fn assert_verdict(code: &str, edits: &[(&str, &str)], verdict: EvidenceVerdict) {
    let Some(venv) = tools::pip_packages(&[tools::RUFF, tools::MYPY]) else {
        return;
    };
    let project = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '<4, >=3.9'\n";
    for files in [
        vec![(
            "pyproject.toml",
            format!("{project}[tool.ruff]\n{SETTINGS}"),
        )],
        vec![
            ("pyproject.toml", project.to_owned()),
            ("ruff.toml", SETTINGS.replace('\n', "\r\n")),
        ],
    ] {
        let repo = TestRepo::new();
        venv.link_into(repo.path());
        for (path, text) in &files {
            repo.write(path, text);
        }
        repo.write(".gitignore", ".venv\n")
            .write("shop.py", "PRICE = 1\n")
            .commit_base();
        for (path, text) in files {
            repo.write(
                path,
                edits
                    .iter()
                    .fold(text, |text, (old, new)| text.replace(old, new)),
            );
        }
        repo.append("shop.py", code).commit("Drop Python 3.9");
        let outcome = closeout(&repo, &["run_checks"]).run().unwrap();
        expect(&outcome, "run_checks:ruff", verdict);
    }
}

const DROP: [(&str, &str); 2] = [(">=3.9", ">=3.10"), ("py39", "py310")];

#[test]
fn a_setting_that_repeats_the_oldest_version_moves_with_it() {
    assert_verdict(NEEDS_3_10, &DROP, Pass);
}

#[test]
fn it_moves_neither_alone_nor_further() {
    assert_verdict(NEEDS_3_10, &[DROP[1]], Fail);
    assert_verdict(NEEDS_3_10, &[DROP[0], ("py39", "py312")], Fail);
}

#[test]
fn the_other_settings_are_still_restored() {
    assert_verdict(
        &format!("{NEEDS_3_10}import os\n"),
        &[DROP[0], DROP[1], ("F401", "F841")],
        Fail,
    );
}

#[test]
fn it_does_not_move_for_a_manifest_that_the_build_ignores() {
    let poetry = "version = '1'\nrequires-python = '<4, >=3.9'\n";
    let with_poetry = format!("{poetry}[tool.poetry.dependencies]\npython = '^3.10'\n");
    assert_verdict(NEEDS_3_10, &[DROP[1], (poetry, &with_poetry)], Fail);
}

#[test]
fn a_rule_that_only_the_newer_version_starts_may_be_left_off() {
    let union = "from typing import Union\nTAX: Union[int, str] = 1\n";
    assert_verdict(union, &[DROP[0], DROP[1], (", 'UP007'", "")], Pass);
}
