//! Runners that hostcheck does not know, reporting in the published format.

use hostcheck_runners::{Mode, SuiteRun, TestKind};

use crate::support::{Files, Host, assert_whole, named, testing_with, unfinished};

const START: &str = r#"{"event":"start","version":1,"runner":"own"}"#;
const TEST: &str = r#"{"event":"test","name":"a","status":"passed"}"#;
const END: &str = r#"{"event":"end","total":1}"#;

fn reporting(lines: &[&str]) -> SuiteRun {
    let files = Files::default().with("report", lines.join("\n") + "\n");
    let line = r#"echo printed; cp report "$HOSTCHECK_REPORTS""#;
    Host::new().overriding(testing_with(line)).run(&files)
}

#[test]
fn the_manuals_shell_script_is_a_runner() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report-format.md");
    let page = std::fs::read_to_string(page).unwrap();
    let script = page
        .split("```")
        .nth(1)
        .unwrap()
        .strip_prefix("sh")
        .unwrap();
    let files = Files::default()
        .with("run.sh", script)
        .with("checks/good.sh", "true")
        .with("checks/bad.sh", "false");
    let host = Host::new().overriding(testing_with("sh run.sh"));
    let run = host.run(&files);
    assert_whole(
        &run,
        &["Failed checks/bad.sh::runs", "Passed checks/good.sh::runs"],
    );
    assert_eq!(run.reports[0].runner.name(), "checks");

    let run = host.run(&files.with("checks/kills.sh", "kill -9 $PPID"));
    assert_eq!(unfinished(&run), ["it stopped before its end"]);
}

#[test]
fn typed_fields_reach_the_results() {
    let run = reporting(&[
        START,
        r#"{"event":"test","file":"./t/a.x","groups":["g"],"name":"a","status":"failed","kind":"doctest","mode":"knownBug","passedUnexpectedly":true,"line":3,"message":"why","later":0}"#,
        r#"{"event":"error","scope":"t/b.x"}"#,
        END,
    ]);
    let test = named(&run, "t/a.x::g::a");
    assert_eq!(
        (test.kind, test.mode, test.passed_unexpectedly),
        (TestKind::Doctest, Mode::KnownBug, true)
    );
    assert_eq!(test.place, Some(("t/a.x".to_owned(), 3)));
    assert_eq!(test.message.as_deref(), Some("why"));
    let error = run.errors().next().unwrap();
    assert_eq!(
        (error.scope.as_deref(), &*error.message),
        (Some("t/b.x"), "printed")
    );
    assert_eq!(unfinished(&run), [""; 0]);
}

#[test]
fn a_report_that_breaks_a_rule_is_unfinished() {
    let (open, close) = (
        r#"{"event":"open","file":"f"}"#,
        r#"{"event":"close","file":"f"}"#,
    );
    assert_whole(&reporting(&[START, open, TEST, close, END]), &["Passed a"]);
    for (lines, reason) in [
        (&[TEST, END][..], "begins with `start`"),
        (&[START, START, TEST, END], "one `start`"),
        (&[&START.replace('1', "2"), TEST, END], "format version 2"),
        (&[&START.replace("own", ""), TEST, END], "a runner's name"),
        (&[START, END], "counted 1 tests but reported 0"),
        (&[START, END, TEST], "after `end`"),
        (&[START, TEST], "stopped before its end"),
        (&[START, &TEST.replace("passed", "fine"), END], "line 2"),
        (&[START, open, open, TEST, close, END], "the process of f"),
        (&[START, close, TEST, END], "not open"),
        (
            &[
                START,
                r#"{"event":"unfinished","reason":"bailed"}"#,
                TEST,
                END,
            ],
            "bailed",
        ),
    ] {
        let run = reporting(lines);
        assert!(unfinished(&run).concat().contains(reason), "{run:#?}");
    }
}
