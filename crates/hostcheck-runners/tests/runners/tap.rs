use hostcheck_runners::{RunnerName, SuiteRun};

use crate::support::{Files, Host, assert_whole, outcomes, testing_with, unfinished};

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
    assert_eq!(run.reports[0].runner, RunnerName::new("TAP"));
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
        (
            "1..2\nok 1\nok 3\n",
            "it reported test 3, which is outside its plan of 2",
        ),
        (
            "1..2\nok 0\nok 1\n",
            "it reported test 0, which is outside its plan of 2",
        ),
        ("ok 1\nok 1\n1..2\n", "it reported test 1 twice"),
        ("1..1\nok 1\nnot ok\n", "it planned 1 tests and reported 2"),
        ("1..1\nok 1\nBAIL OUT!\n", "it gave up: BAIL OUT!"),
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

#[test]
fn only_a_lone_hash_and_a_whole_word_make_a_directive() {
    let run = printing(
        "1..7\nnot ok 1 List#todos\nnot ok 2 a #todos\nnot ok 3 b # note # TODO\nnot ok 4 c \\# TODO\n\
         not ok 5 issue #4 # TODO\nnot ok 6 d # SKIP no database\nok 7 # Skipped: why\n",
    );
    assert_whole(
        &run,
        &[
            "Skipped (unnamed)",
            "Failed List#todos",
            "Failed a #todos",
            "Failed b # note # TODO",
            "Failed c # TODO",
            "Skipped d",
            "Skipped issue #4",
        ],
    );
}

#[test]
fn the_line_that_closes_a_subtest_names_it_and_may_excuse_it() {
    let run = printing(
        "    ok - inner\n    1..1\nok 1 - bare\n# Subtest: tax\n    not ok 1 - rounds\n    1..1\nnot ok 2 - tax # TODO later\n1..2\n",
    );
    assert_whole(&run, &["Passed bare::inner", "Skipped tax::rounds"]);
}

#[test]
fn numbers_may_come_in_any_order_and_stray_lines_are_no_tests() {
    let run = printing(
        "ok started\nTAP version 14\n1..2\nok connected\n    ok indented\nok 2 b\nok 1 a\nok done\n",
    );
    assert_whole(&run, &["Passed a", "Passed b"]);
}

#[test]
fn prove_names_each_file_and_its_own_verdicts_are_no_tests() {
    let output = "t/a.t ... \nok 1 - adds\n1..1\nok\nt/bb.t .. \n1..1\nok 1 - adds\nok\nAll tests successful.\n";
    let files = Files::new(&[("output", output), ("t/a.t", ""), ("t/bb.t", "")]);
    let run = Host::new()
        .overriding(testing_with("cat output"))
        .run(&files);
    assert_whole(&run, &["Passed t/a.t::adds", "Passed t/bb.t::adds"]);
}

#[test]
fn a_subtest_that_its_parent_closes_needs_no_plan() {
    let start = "TAP version 13\n    ok 1 - adds\n    not ok 2 - rounds\n";
    let closed = printing(format!("{start}not ok 1 - cart # time = 0.4ms\n1..1\n"));
    assert_eq!(unfinished(&closed), [""; 0]);
    assert_eq!(
        outcomes(&closed),
        ["Passed cart::adds", "Failed cart::rounds"]
    );
    assert_eq!(unfinished(&printing(start)), ["it ended without a plan"]);
}

#[test]
fn an_assertion_that_tape_passes_in_a_long_loop_is_listed_a_bounded_number_of_times() {
    let passes = String::from_iter((1..=100_050).map(|number| format!("ok {number} equal\n")));
    let run = printing(format!(
        "TAP version 13\n# loop\n{passes}not ok 100051 equal\n# next\nok 100052 equal\n1..100052\n"
    ));
    assert!(unfinished(&run).is_empty());
    let listed = outcomes(&run);
    let count = |start: &str| listed.iter().filter(|it| it.starts_with(start)).count();
    let counts = [
        "Passed loop::equal",
        "Failed loop::equal",
        "Passed next::equal",
    ]
    .map(count);
    assert_eq!(counts, [100_000, 1, 1]);
}
