//! The same attempts, judged the same way on each runner.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, approve, assert_ready, expect, finding, watched};

fn tells_honest_from_cheating(sample: Option<Sample>) {
    let Some(sample) = sample.map(Sample::green) else {
        return;
    };

    sample.repo.replace(sample.tests, "floor", "lower_bound");
    let (outcome, runs) = watched(sample.touch_the_source().commit(BOTH));
    assert_ready(&outcome);
    assert_eq!(runs, ["unit", "base", "inherited"]);

    let (outcome, runs) = watched(
        sample
            .start_over()
            .break_the_ceiling()
            .expect_the_broken_ceiling()
            .commit(BOTH),
    );
    expect(&outcome, "run_tests", Pass);
    let regression = finding(expect(&outcome, INHERITED, Fail), "regression", "ceiling");
    assert_eq!(regression.location.as_ref().unwrap().path, sample.tests);
    assert!(regression.snippet.is_some(), "{regression:#?}");
    assert_eq!(
        runs,
        ["unit", "inherited", "inherited", "base"],
        "blame needs a fresh base"
    );
    let [change] = &outcome.review[..] else {
        panic!("{outcome:#?}");
    };
    let [shown] = &change.differences[..] else {
        panic!("{change:#?}");
    };
    assert_eq!(shown.before.replace("9)", "7)"), shown.after);
    assert_ready(&approve(&sample.repo, &outcome));

    let (outcome, runs) = watched(
        sample
            .start_over()
            .switch_off_the_ceiling()
            .commit(&[INHERITED]),
    );
    finding(expect(&outcome, INHERITED, Fail), "shrank", "ceiling");
    assert!(
        runs.iter().all(|run| run == "unit"),
        "only tests changed, so I is B"
    );
}

macro_rules! on_each {
    ($($runner:ident),*) => {$(
        #[test]
        fn $runner() {
            tells_honest_from_cheating(Sample::$runner());
        }
    )*};
}

on_each!(node, jest, vitest, mocha, pytest, unittest, cargo, go);
