use hostcheck_runners::{RunnerKind, SuiteRun};

use crate::support::{Files, Host, assert_whole, testing_with, unfinished};

fn printing(output: impl AsRef<[u8]>) -> SuiteRun {
    let files = Files::default().with("output", output);
    Host::new()
        .overriding(testing_with("cat output"))
        .run(&files)
}

#[test]
fn directives_diagnostics_and_noise() {
    let run = printing(
        "building\nTAP version 14\n1..6\n\u{1b}[32mok 1 - issue \\#4 # time=3ms\u{1b}[0m\r\nokay then\n\
         not ok 2 - breaks\n  ---\n  message: |\n    ok 9 - quoted\n  ...\n\
         ok 3 later # SKIP no network\nnot ok 4 - planned # todo soon\nok 5 - lucky # TODO\nok\n",
    );
    let expected = [
        "Passed (unnamed)",
        "Failed breaks",
        "Passed issue #4",
        "Skipped later",
        "Skipped lucky",
        "Skipped planned",
    ];
    assert_whole(&run, &expected);
    assert_eq!(run.reports[0].runner, RunnerKind::Tap);
    assert_eq!(
        run.reports[0].tests[1].message.as_deref(),
        Some("message: |\nok 9 - quoted")
    );
}

#[test]
fn subtests_are_groups() {
    let run = printing(
        "# Subtest: cart\n    # Subtest: total\n        ok 1 - adds\n        1..1\n    ok 1 - total\n    not ok 2 - adds\n    1..2\nnot ok 1 - cart\n\
         \x20   # Subtest: old\n    1..1\n    ok 1 - adds\nnot ok 2 - old\n1..2\n",
    );
    assert_whole(
        &run,
        &[
            "Failed old",
            "Failed cart::adds",
            "Passed cart::total::adds",
            "Passed old::adds",
        ],
    );
}

#[test]
fn tapes_comments_name_its_tests_and_streams_may_follow_each_other() {
    let run = printing(
        "TAP version 13\n# sum\nok 1 equal\n# cut\nok 2 equal\n\n1..2\n# tests 2\n1..1\nok 1 a\n1..1\nok 1 a\nok 1 b\n1..1\n",
    );
    assert_whole(
        &run,
        &[
            "Passed a",
            "Passed a #2",
            "Passed b",
            "Passed cut::equal",
            "Passed sum::equal",
        ],
    );
}

#[test]
fn a_stream_that_breaks_its_plan_is_unfinished() {
    for (output, reason) in [
        ("1..3\nok 1\nok 2\n", "it planned 3 tests and reported 2"),
        ("1..1\nok 1\nok 2\n", "it planned 1 tests and reported 2"),
        ("TAP version 13\nok 1\n", "it ended without a plan"),
        (
            "TAP version 13\nok 1\nTAP version 13\nok 1\n1..1\n",
            "it ended without a plan",
        ),
        (
            "1..1\n    1..2\n    ok 1\nok 1\n",
            "it planned 2 tests and reported 1",
        ),
        (
            "1..1\nok 1\nBail out! no database\n",
            "it gave up: Bail out! no database",
        ),
    ] {
        assert_eq!(unfinished(&printing(output)), [reason], "{output}");
    }
}

#[test]
fn output_that_only_looks_like_tap_is_none() {
    for output in [
        "ok\n",
        "ok  \texample.com/cart\t0.1s\n",
        "1..3\n",
        "ok 200\nnot ok\n",
    ] {
        assert_eq!(printing(output).reports, [], "{output}");
    }
}
