use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;

static LEDGER: LazyLock<PathBuf> = LazyLock::new(|| crate::build_example("ledger"));

struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Runs the words of `line`, and returns the exit status, stdout and stderr.
    fn run(&self, line: &str) -> (i32, String, String) {
        let mut command = Command::new(&*LEDGER);
        let output = command
            .current_dir(&self.0)
            .args(["--workspace", "."])
            .args(line.split(' '))
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim_end().to_owned();
        (
            output.status.code().unwrap(),
            text(output.stdout),
            text(output.stderr),
        )
    }

    fn ok(&self, line: &str) -> String {
        let (status, stdout, stderr) = self.run(line);
        assert_eq!(status, 0, "{line}: {stderr}");
        stdout
    }

    fn edit(&self, change: impl FnOnce(String) -> String) {
        let path = hostcheck::check_ledger_path(&self.0);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }
}

#[test]
fn a_record_gives_a_state_that_goes_stale() {
    let workspace = Workspace::new();
    assert_eq!(workspace.ok("state a --hash h"), "never_checked");
    workspace.ok("record a --hash h --verdict failed --role checker --identity reviewer");
    workspace.ok("record a --hash h --verdict ok --kind conformance --pin p");
    assert_eq!(workspace.ok("--no-index state a --hash h"), "check_failed");
    assert_eq!(
        workspace.ok("state a --hash h --kind conformance --pin p"),
        "checked_ok"
    );
    assert_eq!(
        workspace.ok("state a --hash h --kind conformance --pin p2"),
        "check_stale"
    );

    assert_eq!(
        workspace.ok("transition a --hash h --kind conformance --pin p --to h2"),
        "true"
    );
    assert_eq!(workspace.ok("rename a b"), "3");
    let history = workspace.ok("history b");
    let first: Value = serde_json::from_str(history.lines().next().unwrap()).unwrap();
    assert_eq!(
        (history.lines().count(), &first["identity"]),
        (3, &json!("reviewer"))
    );
}

#[test]
fn a_refusal_exits_2_with_its_code() {
    let workspace = Workspace::new();
    workspace.ok("record a --hash h --verdict ok");
    workspace.edit(|text| text + "rubbish\n");
    for (line, code) in [
        ("record a --hash h --verdict FAILED", "INVALID_VERDICT"),
        (
            "record a --hash h --verdict ok --kind conformence",
            "INVALID_CHECK_KIND",
        ),
        (
            r#"record a --hash h --verdict ok --finding {"code":"c"}"#,
            "INVALID_CHECK_FINDING",
        ),
        (
            "record a --hash h --verdict ok --kind conformance",
            "INVALID_INPUT",
        ),
        ("verify --checkpoint nonsense", "INVALID_INPUT"),
        ("health --current absent.json", "INVALID_INPUT"),
        ("state a --hash h", "LEDGER_DAMAGED"),
    ] {
        let (status, stdout, stderr) = workspace.run(line);
        assert!(
            status == 2 && stdout.is_empty() && stderr.starts_with(code),
            "{line}: {stderr}"
        );
    }
}

#[test]
fn verify_exits_1_on_an_edit_or_a_cut() {
    let workspace = Workspace::new();
    workspace.ok("record a --hash h --verdict failed");
    let verify = format!("verify --checkpoint {}", workspace.ok("checkpoint"));
    assert!(workspace.ok(&verify).starts_with("intact"));

    workspace.edit(|text| text.replace("failed", "ok"));
    let (status, stdout, _) = workspace.run("verify");
    assert!(
        status == 1 && stdout.starts_with("broken: line 1"),
        "{stdout}"
    );
    workspace.edit(|_| String::new());
    assert_eq!(
        (workspace.run("verify").0, workspace.run(&verify).0),
        (0, 1)
    );
}

#[test]
fn health_takes_the_current_hashes_from_a_file() {
    let workspace = Workspace::new();
    workspace.ok("record a --hash h --verdict ok --role checker --identity reviewer");
    workspace.ok("record b --hash h --verdict ok");
    let health = |line| serde_json::from_str::<Value>(&workspace.ok(line)).unwrap();
    assert_eq!(health("health")["verification"]["checked_ok"], 2);

    let current = workspace.0.path().join("current.json");
    fs::write(
        &current,
        format!(
            "\u{feff}{}",
            json!({"a": {"hash": "h", "authors": ["writer"]}, "b": "h2"})
        ),
    )
    .unwrap();
    let health = health("health --current current.json");
    assert_eq!(health["verification"]["check_stale"], 1);
    assert_eq!(health["independence"]["confirmed_independent"], 1);

    fs::write(
        &current,
        json!({"a": {"hash": "h", "pins": "p"}}).to_string(),
    )
    .unwrap();
    assert_eq!(workspace.run("health --current current.json").0, 2);
}
