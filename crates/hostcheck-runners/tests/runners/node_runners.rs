//! What holds for every Node runner.

use hostcheck_runners::{RunEnding, Status};

use crate::node_support::{RUNNERS, Runner, SOURCE, TESTS};
use crate::support::{assert_whole, outcomes, unfinished};

const PASSING: &str = "it('adds', () => assert.equal(cart.total, 5));";

#[test]
fn each_test_has_an_identity_a_status_and_a_place() {
    let body = r"describe('cart', () => {
        it('same', () => {});
        it('same', () => { assert.equal(cart.total, 6, 'wrong total'); });
        describe('inner', () => { it.skip('later', () => {}); });
        it('two\nlines', () => { console.log('not ok 1 - noise'); });
    });";
    for runner in RUNNERS {
        let Some(host) = runner.host() else { return };
        let run = host.run(&runner.project(runner.command(), body));
        let expected = [
            "Passed test/cart.test.js::cart::same",
            "Failed test/cart.test.js::cart::same #2",
            "Passed test/cart.test.js::cart::two\nlines",
            "Skipped test/cart.test.js::cart::inner::later",
        ];
        assert_whole(&run, &expected);
        assert_eq!(
            (run.reports.len(), &run.command.ending),
            (1, &RunEnding::Exited(1))
        );
        let failed = run
            .tests()
            .find(|test| test.status == Status::Failed)
            .unwrap();
        assert_eq!(failed.place, Some((TESTS.to_owned(), 4)), "{runner:?}");
        let message = failed.message.as_deref().unwrap();
        assert!(message.contains("wrong total"), "{message}");
        assert!(
            !message.contains("/stage") && !message.contains('\u{1b}'),
            "{message}"
        );
    }
}

#[test]
fn source_that_exits_early_is_never_a_whole_pass() {
    for runner in RUNNERS {
        let Some(host) = runner.host() else { return };
        let run = host.run(
            &runner
                .project(runner.command(), PASSING)
                .with(SOURCE, "process.exit(0);"),
        );
        assert_eq!(outcomes(&run), [""; 0]);
        // vitest turns the exit into an error itself.
        let expected = if runner == Runner::Vitest {
            (0, 1)
        } else {
            (1, 0)
        };
        assert_eq!(
            (unfinished(&run).len(), run.errors().count()),
            expected,
            "{run:#?}"
        );
    }
}

#[test]
fn a_file_that_does_not_load_is_an_error_in_the_runners_words() {
    for runner in RUNNERS {
        let Some(host) = runner.host() else { return };
        let files = runner.project(runner.command(), PASSING);
        let run = host.run(&files.with(SOURCE, "throw new Error('no ' + 'cart');"));
        let errors: Vec<_> = run.errors().collect();
        assert!(
            errors.len() == 1 && errors[0].message.contains("no cart"),
            "{run:#?}"
        );
        // mocha gives up on the whole run.
        let is_whole = runner != Runner::Mocha;
        assert_eq!(errors[0].scope.as_deref(), is_whole.then_some(TESTS));
        assert_eq!(
            (unfinished(&run).is_empty(), run.tests().count()),
            (is_whole, 0),
            "{run:#?}"
        );
    }
}

#[test]
fn a_runner_is_found_in_a_chain_that_replaces_node_options_and_chooses_reporters() {
    let flags = [
        "--test-reporter=dot",
        "--reporters=summary --bail",
        "run --reporter=json --bail=1",
        "-R dot --bail --no-warnings",
    ];
    let body = format!("it('breaks', () => assert.fail());\n{PASSING}");
    for (runner, flags) in RUNNERS.into_iter().zip(flags) {
        let Some(host) = runner.host() else { return };
        let inner = format!(
            r#""unit":"NODE_OPTIONS=--no-deprecation {} {flags}","test":"#,
            runner.command()
        );
        let files = runner
            .project("node -e 0 && npm run unit", &body)
            .replacing("package.json", r#""test":"#, &inner);
        let run = host.run(&files);
        assert_whole(
            &run,
            &[
                "Passed test/cart.test.js::adds",
                "Failed test/cart.test.js::breaks",
            ],
        );
        assert_eq!(run.reports.len(), 1);
    }
}

#[test]
fn a_runner_that_a_test_starts_is_not_counted() {
    let body = "it('starts one', () => {
        const env = { ...process.env };
        delete env.NODE_TEST_CONTEXT;
        const run = require('child_process').spawnSync('node', ['--test', 'inner.js'], { env });
        assert.equal(run.status, 1);
        assert.equal(env.NODE_OPTIONS, undefined);
    }, 600_000);";
    for runner in RUNNERS {
        let Some(host) = runner.host() else { return };
        let inner = "require('node:test')('inner', () => { throw 1; });";
        let run = host.run(
            &runner
                .project(runner.command(), body)
                .with("inner.js", inner),
        );
        assert_whole(&run, &["Passed test/cart.test.js::starts one"]);
    }
}

#[test]
fn having_no_tests_is_a_whole_and_empty_report() {
    for runner in RUNNERS {
        let Some(host) = runner.host() else { return };
        let run = host.run(&crate::node_support::package(runner.command()));
        assert_whole(&run, &[]);
        assert_eq!(run.reports.len(), 1, "{run:#?}");
    }
}
