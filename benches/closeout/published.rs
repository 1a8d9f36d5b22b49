//! A published crate with dependencies and tests, committed to a scratch repository.

use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;
use hostcheck::Closeout;
use hostcheck_benches::closeouts::{measure, own};
use hostcheck_benches::{medians, print_baseline};
use hostcheck_testkit::{BASE, TestRepo};
use serde_json::Value;

/// It is among this workspace's dependencies, so cargo has its source.
const CRATE: &str = "walkdir";

pub fn second_closeout() {
    let repo = TestRepo::new();
    own(
        repo.path(),
        &format!("cp -R '{}/.' . && cargo generate-lockfile", source_folder()),
    );
    repo.write(".gitignore", "/target\n").commit_base();
    repo.append("src/lib.rs", "\n// Edited by the unit.\n")
        .commit("Edit");

    let log = repo.beside("compiled");
    repo.write(
        "../count-rustc",
        format!("#!/bin/sh\necho \"$CARGO_PKG_NAME\" >> '{log}'\nexec \"$@\"\n"),
    )
    .executable("../count-rustc");
    let dependencies_compiled = || {
        let names = fs::read_to_string(&log).unwrap_or_default();
        fs::write(&log, "").unwrap();
        names
            .lines()
            .filter(|name| !name.is_empty() && *name != CRATE)
            .count()
    };
    let closeout =
        Closeout::new(repo.path(), BASE).env("RUSTC_WRAPPER", repo.beside("count-rustc"));

    let (first, runs) = measure(&closeout);
    println!(
        "{CRATE}, first closeout: {first:.2?}, {runs} suite runs, {} compilations of dependencies",
        dependencies_compiled()
    );
    own(repo.path(), "cargo test");
    let mut runs = 0;
    let [ours, baseline] = medians(3, || {
        repo.append("src/lib.rs", "// Edited again.\n")
            .commit("Edit again");
        let (time, counted) = measure(&closeout);
        runs = runs.max(counted);
        [time, own(repo.path(), "cargo test")]
    });
    println!(
        "{CRATE}, later closeouts: {ours:.2?}, {runs} suite run, {} compilations of dependencies",
        dependencies_compiled()
    );
    print_baseline("cargo test in the warm worktree", baseline, ours);
}

fn source_folder() -> Utf8PathBuf {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == CRATE);
    Utf8PathBuf::from(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("")
}
