//! The flags, JSON and exit statuses that scripts rely on.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use hostcheck_testkit::{BASE, TestRepo};
use serde_json::{Value, json};

use crate::build_example;

fn changed() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("vendor/a", "").commit_base();
    repo.write("b", "").commit("Add a file");
    repo
}

fn verify(repo: &TestRepo, documents: &[(&str, Value)], flags: &[&str]) -> Command {
    let mut command = Command::new(build_example("verify"));
    command
        .args([
            "--repo",
            repo.path().as_str(),
            "--base",
            BASE,
            "--format",
            "json",
        ])
        .args(flags);
    for (flag, document) in documents {
        fs::write(repo.beside(flag), document.to_string()).unwrap();
        command.arg(format!("--{flag}")).arg(repo.beside(flag));
    }
    command
}

fn answer(mut command: Command) -> (Option<i32>, Value) {
    let Output { status, stdout, .. } = command.output().unwrap();
    (status.code(), serde_json::from_slice(&stdout).unwrap())
}

fn testing_with(command: &str) -> (&'static str, Value) {
    (
        "manifest",
        json!({ "version": 1, "projects": [{ "root": ".", "test": command }] }),
    )
}

#[test]
fn the_exit_status_follows_the_standing() {
    let repo = changed();
    let identity = ["--checks", "identity-untouched"];
    let (status, result) = answer(verify(&repo, &[], &identity));
    assert_eq!(
        (status, &result["verdict"], &result["standing"]),
        (Some(0), &json!("pass"), &json!("ready"))
    );
    assert_eq!(
        (
            &result["revision"],
            &result["claims"],
            result.get("recovery")
        ),
        (&json!(repo.head()), &json!([]), Some(&Value::Null))
    );
    assert_eq!(
        (
            &result["evidence"][0]["check"],
            &result["evidence"][0]["findings"]
        ),
        (&json!("identity-untouched"), &json!([]))
    );

    let semantic = json!([{ "id": "tone", "class": "semantic", "required": true }]);
    let contract = json!({ "id": "c", "version": 1, "unitId": "u", "unitType": "implement", "expectedEvidence": semantic });
    let (status, result) = answer(verify(&repo, &[("contract", contract)], &identity));
    assert_eq!((status, &result["standing"]), (Some(3), &json!("waiting")));

    let (status, result) = answer(verify(&repo, &[], &[]));
    assert_eq!(
        (status, &result["standing"]),
        (Some(3), &json!("undecided"))
    );

    repo.remove("vendor").commit("Drop the vendor");
    let (status, result) = answer(verify(&repo, &[], &identity));
    assert_eq!(
        (status, &result["recovery"]["action"]),
        (Some(1), &json!("repair"))
    );
}

#[test]
fn bad_input_exits_2_with_the_cause_and_no_result() {
    let repo = changed();
    let cases = [
        (verify(&repo, &[], &["--rev", "nowhere"]), "nowhere"),
        (verify(&repo, &[], &["--timeout", "0"]), "above 0"),
        (
            verify(
                &repo,
                &[("manifest", json!({ "version": 1, "protectedPath": [] }))],
                &[],
            ),
            "protectedPaths",
        ),
    ];
    for (mut command, words) in cases {
        let output = command.output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn the_harnesss_own_variables_do_not_reach_the_suite() {
    let repo = changed();
    let unset = testing_with("test -z \"$SECRET$GIT_DIR$NODE_TEST_CONTEXT\"");
    let mut command = verify(&repo, &[unset], &["--checks", "run_tests"]);
    command.envs([
        ("SECRET", "1"),
        ("GIT_DIR", "/nowhere"),
        ("NODE_TEST_CONTEXT", "child"),
    ]);
    assert_eq!(answer(command).0, Some(0));
}

#[test]
fn an_interrupt_stops_the_suite_and_removes_the_stage() {
    let repo = changed();
    let stages = repo.beside("stages");
    fs::create_dir(&stages).unwrap();
    let mut command = verify(
        &repo,
        &[testing_with("sleep 600")],
        &["--checks", "run_tests"],
    );
    let mut child = command
        .env("TMPDIR", &stages)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(
        progress.next().unwrap().unwrap(),
        "run_tests (unit) sleep 600"
    );
    assert!(
        Command::new("sh")
            .args(["-c", "kill -INT $0", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert_eq!(fs::read_dir(&stages).unwrap().count(), 0);
}

#[test]
fn a_plan_runs_and_records_nothing() {
    let repo = changed();
    let marker = repo.beside("ran");
    let manifest = testing_with(&format!("touch {marker}"));
    let (status, plan) = answer(verify(&repo, &[manifest], &["--plan"]));
    assert_eq!(status, Some(0));
    assert_eq!(plan["projects"][0]["test"], format!("touch {marker}"));
    assert_eq!(plan["files"][0]["path"], "b");
    assert_eq!(plan["files"][0]["tests"]["role"], "source");
    assert!(!marker.exists() && !repo.path().join(".git/hostcheck").exists());
}

#[test]
fn a_built_in_workload_is_chosen_by_name() {
    let repo = changed();
    let used =
        |flags| answer(verify(&repo, &[testing_with("true")], flags)).1["workload"]["name"].clone();
    assert_eq!(used(&[]), "standard");
    assert_eq!(used(&["--workload", "software"]), "software-development");
}

#[test]
fn a_full_disk_is_undecided() {
    let Some(bwrap) = hostcheck_testkit::tools::bwrap() else {
        return;
    };
    let repo = changed();
    let small = repo.beside("small");
    fs::create_dir(&small).unwrap();
    let filling = testing_with("! test -e b || head -c 9000000 /dev/zero > $TMPDIR/big");
    let inner = verify(&repo, &[filling], &[]);
    let mut command = Command::new(bwrap);
    command
        .args([
            "--dev-bind",
            "/",
            "/",
            "--size",
            "4000000",
            "--tmpfs",
            small.as_str(),
        ])
        .arg(inner.get_program())
        .args(inner.get_args())
        .env("TMPDIR", &small);
    let (status, outcome) = answer(command);
    assert_eq!(status, Some(3), "{outcome:#}");
    assert!(
        outcome["recovery"]["hint"]
            .as_str()
            .unwrap()
            .contains("is full")
    );
}
