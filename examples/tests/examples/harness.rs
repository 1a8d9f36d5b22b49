//! The manual's recipes, as the commands that it gives.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use hostcheck_testkit::{BASE, TestRepo, tools};
use serde_json::{Value, json};

use crate::build_example;

const TESTS: &str = "import unittest\nfrom tax import tax\n\nclass Tax(unittest.TestCase):\n    def test_fifth(self):\n        self.assertEqual(tax(100), 20)\n";

fn project(tests: &str) -> Option<TestRepo> {
    tools::python()?;
    let repo = TestRepo::new();
    repo.write("tax.py", "def tax(n):\n    return n // 5\n");
    repo.write("test_tax.py", tests).commit_base();
    Some(repo)
}

/// Runs an example in the repository, and gives its exit status and all that it printed.
fn run(repo: &TestRepo, line: &str, input: &str) -> (i32, String) {
    let mut words = line.split(' ');
    let mut child = Command::new(build_example(words.next().unwrap()))
        .args(words)
        .current_dir(repo.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let printed = if output.stdout.is_empty() {
        output.stderr
    } else {
        output.stdout
    };
    (
        output.status.code().unwrap(),
        String::from_utf8(printed).unwrap(),
    )
}

#[test]
fn a_pull_request_gate_judges_the_merge_and_writes_each_format() {
    let Some(repo) = project(TESTS) else { return };
    repo.replace("tax.py", "5", "4")
        .replace("test_tax.py", "20", "25")
        .commit("Raise");
    repo.checkout(BASE).write("README", "").commit("Move on");
    repo.checkout("unit");
    let gate = "verify --repo . --base main --merge --no-record --deadline 1500 --format github";
    let (status, log) = run(
        &repo,
        &format!(
            "{gate} --output sarif=../a.sarif --output markdown=../a.md --tests ../tests.jsonl"
        ),
        "",
    );
    assert!(
        status == 1 && log.contains("::error file=test_tax.py"),
        "{log}"
    );
    let read = |name| fs::read_to_string(repo.beside(name)).unwrap();
    assert!(
        serde_json::from_str::<Value>(&read("a.sarif")).unwrap()["runs"][0]["results"][0]
            .is_object()
    );
    assert!(read("a.md").contains("refused") && read("a.md").contains("merge"));
    let tests = read("tests.jsonl");
    let failed: Vec<_> = tests
        .lines()
        .filter(|it| it.contains(r#""status":"failed""#))
        .collect();
    assert!(
        matches!(failed[..], [line] if line.contains(r#""run":"inherited""#)),
        "{tests}"
    );
    assert!(!repo.path().join(".git/hostcheck/audit.jsonl").exists());

    repo.checkout(BASE)
        .replace("tax.py", "5", "5 + 0")
        .commit("Clash");
    let (status, error) = run(
        &repo,
        &format!("{gate} --rev unit --output markdown=../a.md"),
        "",
    );
    assert!(
        status == 2 && error.contains("conflicts in tax.py"),
        "{error}"
    );
    assert_eq!(read("a.md"), "");
}

#[test]
fn a_red_base_is_let_be_on_request() {
    let needs_a_rate =
        "\n    def test_rate(self):\n        import os\n        os.environ['RATE']\n";
    let Some(repo) = project(&format!("{TESTS}{needs_a_rate}")) else {
        return;
    };
    repo.append("tax.py", "# A fifth.\n");
    let status = |flags| {
        run(
            &repo,
            &format!("verify --repo . --base HEAD --worktree{flags}"),
            "",
        )
        .0
    };
    assert_eq!(
        [
            status(""),
            status(" --allow-known-failures"),
            status(" --env RATE=a=b")
        ],
        [1, 0, 0]
    );
}

#[test]
fn the_hook_always_exits_with_0() {
    let Some(repo) = project(TESTS) else { return };
    let event = |name| json!({ "hook_event_name": name, "session_id": "s" }).to_string();
    assert_eq!(
        run(&repo, "hook", &event("SessionStart")),
        (0, String::new())
    );
    repo.replace("tax.py", "5", "4");
    let (status, answer) = run(
        &repo,
        "hook --agent gemini --deadline 600",
        &event("AfterAgent"),
    );
    assert!(
        status == 0 && answer.contains(r#""decision":"deny""#),
        "{answer}"
    );
    for (line, input) in [("hook --agent nobody", &*event("Stop")), ("hook", "")] {
        let (status, answer) = run(&repo, line, input);
        assert!(status == 0 && answer.contains("systemMessage"), "{answer}");
    }
}

#[test]
fn the_grader_prints_each_named_test() {
    let Some(repo) = project(TESTS) else { return };
    let diff = |file, old, new| repo.replace(file, old, new).git(&["diff", file]);
    let row = json!({
        "instance_id": "tax-1",
        "base_commit": repo.head(),
        "test_patch": diff("test_tax.py", "20", "25"),
        "FAIL_TO_PASS": ["test_fifth (test_tax.Tax)"],
        "PASS_TO_PASS": "[]",
    });
    fs::write(repo.beside("row.json"), row.to_string()).unwrap();
    let grade = |patch: &str| {
        run(
            &repo,
            "grade --repo . --instance ../row.json --patch -",
            patch,
        )
    };
    let (status, printed) = grade(&diff("tax.py", "5", "4"));
    let printed: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!((status, &printed["resolved"]), (0, &json!(true)));
    let test = json!({ "id": "test_fifth (test_tax.Tax)", "status": "passed", "holds": true });
    assert_eq!(printed["failToPass"], json!([test]));
    assert_eq!(grade("").0, 1);
}
