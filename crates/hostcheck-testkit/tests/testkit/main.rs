//! The builders do what other tests assume of them.

#![allow(clippy::unwrap_used, reason = "a helper fails its test")]

use std::process::Command;

use hostcheck_testkit::{TestRepo, generated_path, tools};

#[test]
fn the_same_steps_give_the_same_commit() {
    let build = || {
        let repo = TestRepo::new();
        repo.write("a/b.txt", "one\n").commit_base();
        repo.append("a/b.txt", "two\n")
            .rename("a/b.txt", "c/d.txt")
            .executable("c/d.txt")
            .symlink("link", "c")
            .commit("Move");
        repo
    };
    let repo = build();
    assert_eq!(repo.head(), build().head());
    assert_eq!(repo.git(&["show", "unit:c/d.txt"]), "one\ntwo");
    assert_eq!(
        repo.git(&["ls-tree", "-r", "--format=%(objectmode) %(path)", "unit"]),
        "100755 c/d.txt\n120000 link"
    );
}

#[test]
#[should_panic(expected = "does not contain")]
fn replacing_absent_text_fails_the_test() {
    TestRepo::new().write("a", "one").replace("a", "two", "");
}

#[test]
fn a_generated_repository_takes_further_commits() {
    let repo = TestRepo::generated(120);
    repo.import("unit", Some("main"), "Edit", [(generated_path(7), "x")]);
    assert_eq!(repo.git(&["ls-tree", "-r", "unit"]).lines().count(), 120);
    assert_eq!(
        repo.git(&["diff", "--name-only", "main", "unit"]),
        generated_path(7)
    );
}

fn version(program: impl AsRef<std::ffi::OsStr>) -> String {
    let output = Command::new(program).arg("--version").output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn a_linked_npm_package_runs_at_its_pinned_version() {
    let Some(modules) = tools::npm_packages(&[tools::MOCHA]) else {
        return;
    };
    let repo = TestRepo::new();
    modules.link_into(repo.path());
    let found = version(repo.path().join("node_modules/.bin/mocha"));
    assert_eq!(format!("mocha@{found}"), tools::MOCHA);
}

#[test]
fn a_pip_package_runs_at_its_pinned_version() {
    let Some(venv) = tools::pip_packages(&[tools::PYTEST]) else {
        return;
    };
    let found = version(venv.bin().join("pytest"));
    assert_eq!(found.replace(' ', "=="), tools::PYTEST);
}
