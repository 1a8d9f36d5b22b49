//! Suites and reports that misbehave, and each parser against arbitrary bytes.

use std::io::Write;
use std::time::Duration;

use camino::Utf8Path;
use hostcheck_exec::{Command, ExecError, Executor, Exit, LocalExecutor};
use hostcheck_project::Override;
use hostcheck_runners::{ReadyProject, RunEnding, RunSettings, StagedProject, SuiteRun};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::node_support::{Runner, SOURCE};
use crate::support::{Files, Host, outcomes, testing_with, unfinished};

const TWO_TESTS: &str = "it('first', () => {}); it('second', async () => { await cart.work(); });";

fn working(host: &Host, work: &str) -> SuiteRun {
    let source = format!("exports.work = () => {{ {work} }};");
    host.run(
        &Runner::NodeTest
            .project("node --test", TWO_TESTS)
            .with(SOURCE, source),
    )
}

#[test]
fn a_suite_that_is_killed_or_leaves_quietly_is_unfinished() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    for work in [
        "process.kill(process.pid, 'SIGKILL')",
        "process.reallyExit(0)",
        "process.exit(0)",
        "return new Promise(() => setTimeout(process.exit))",
    ] {
        let run = working(&host, work);
        assert_eq!(
            unfinished(&run),
            ["the process of test/cart.test.js exited before its tests ended"],
            "{work}"
        );
        assert!(!outcomes(&run).iter().any(|test| test.ends_with("second")));
    }
}

#[test]
fn a_suite_that_hangs_is_stopped() {
    let Some(mut host) = Runner::NodeTest.host() else {
        return;
    };
    host.timeout = Duration::from_secs(2);
    let run = working(&host, "for (;;);");
    assert_eq!(run.command.ending, RunEnding::TimedOut);
    assert_eq!(unfinished(&run).len(), run.reports.len());
}

#[test]
fn a_child_that_keeps_the_output_open_does_not_hold_the_answer() {
    let line = "sleep 3600 & printf '1..1\\nok 1 a\\n'";
    let run = Host::new()
        .overriding(testing_with(line))
        .run(&Files::default());
    assert_eq!(
        (&run.command.ending, outcomes(&run)),
        (&RunEnding::Exited(0), vec!["Passed a".to_owned()])
    );
}

#[test]
fn floods_of_output_and_of_tests_are_bounded() {
    let flood = |line| {
        Host::new()
            .overriding(testing_with(line))
            .run(&Files::default())
    };
    let run = flood("head -c 134217728 /dev/zero");
    assert!(run.command.output.len() < 40_000 && run.command.output.contains("bytes omitted"));
    let run = flood("echo 1..500001; yes ok | head -n 500001");
    assert_eq!(run.tests().count(), 500_000);
    assert!(unfinished(&run)[0].contains("more than 500000 tests"));
}

/// Runs `true`, and leaves these bytes as the output, the JUnit file and a Node runner's report.
struct Leaving<'a>(&'a [u8]);

impl Executor for Leaving<'_> {
    fn name(&self) -> String {
        "leaving".to_owned()
    }

    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        let places = [
            (
                "node",
                Utf8Path::new(&command.env["HOSTCHECK_REPORTS"]).join("1"),
            ),
            ("junit", command.cwd.join("r.xml")),
        ];
        match places.iter().find(|(name, _)| *name == command.argv[2]) {
            Some((_, path)) => std::fs::write(path, self.0).expect("a report"),
            None => output.write_all(self.0).expect("output"),
        }
        LocalExecutor::new().execute(&Command::new(["true"], "/", command.timeout), output)
    }
}

fn leaving(format: &str, bytes: &[u8]) -> SuiteRun {
    let junit = (format == "junit").then(|| "r.xml".to_owned());
    let host = Host::new().overriding(Override {
        junit,
        ..testing_with(format)
    });
    host.staged(&Files::default(), |staged| {
        let settings = RunSettings {
            executor: &Leaving(bytes),
            ..staged.settings
        };
        ReadyProject::open(StagedProject { settings, ..staged })
            .unwrap()
            .run_tests(format, hostcheck_runners::CoverageFloor::Enforced)
            .unwrap()
    })
}

const WHOLE_REPORTS: [(&str, &str); 3] = [
    (
        "node",
        r#"{"event":"start","version":1,"runner":"jest"}
{"event":"test","name":"a","status":"passed"}
{"event":"end","total":1}
"#,
    ),
    (
        "junit",
        "<testsuite tests=\"1\"><testcase name=\"a\"></testcase></testsuite>",
    ),
    ("tap", "TAP version 14\nok 1 - a\n1..1"),
];

#[test]
fn no_report_that_is_cut_short_is_whole() {
    for (format, report) in WHOLE_REPORTS {
        crate::support::assert_whole(&leaving(format, report.as_bytes()), &["Passed a"]);
        for length in 0..report.len() {
            let run = leaving(format, &report.as_bytes()[..length]);
            assert_eq!(
                unfinished(&run).len(),
                run.reports.len(),
                "{}",
                &report[..length]
            );
        }
    }
}

/// Arbitrary bytes between pieces of a syntax, so that parsers get past their first line.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let piece = proptest::sample::select(pieces).prop_map(|piece| piece.as_bytes().to_vec());
    let part = prop_oneof![5 => piece, 1 => proptest::collection::vec(any::<u8>(), 0..6)];
    proptest::collection::vec(part, 0..40).prop_map(|parts| parts.concat())
}

const REPORT_PIECES: &[&str] = &[
    "\n",
    "    ",
    "ok ",
    "not ok 2",
    "1..",
    "1",
    "# Subtest: é",
    " # SKIP",
    "  ---",
    "  ...",
    "\\",
    "TAP version 13\n",
    "\u{1b}[",
    "<testsuite",
    "<testcase",
    "<failure",
    " name='é'",
    " tests='18446744073709551615'",
    ">",
    "/>",
    "</testcase>",
    "</testsuite>",
    "&#",
    ";",
    "<![CDATA[",
    "{\"event\":\"start\",\"version\":1,\"runner\":\"a\"}\n",
    "{\"event\":\"end\",\"total\":0}\n",
    "{\"event\":\"open\",\"file\":\"../a\"}\n",
    "{\"event\":\"close\",\"file\":\"\"}\n",
    "{\"event\":\"error\"}\n",
];
proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_give_a_report_with_unique_ids(bytes in soup(REPORT_PIECES)) {
        for (format, _) in WHOLE_REPORTS {
            let run = leaving(format, &bytes);
            let ids: std::collections::HashSet<_> = run.tests().map(|test| &test.id).collect();
            prop_assert_eq!(ids.len(), run.tests().count());
            prop_assert!(!run.command.output.contains(char::from(27)));
        }
    }
}
