//! What an orchestrator needs of a closeout: a deadline, each test's result, and shared parts.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use hostcheck_audit::Store;
use hostcheck_exec::{Cancel, Executor, LocalExecutor};
use hostcheck_host::{
    Check, CheckError, Closeout, Error, Options, ProgressEvent, RegistryRecord, Unit,
};
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{
    Evidence, EvidenceClass, InconclusiveCause, RecoveryAction, Side, Standing, TestStatus,
};
use hostcheck_testkit::{BASE, TestRepo};

use crate::samples::Sample;
use crate::support::{BOTH, INHERITED, closeout, expect, testing_with, watched};
use crate::withheld::withholding;

struct Own(fn(&Unit<'_>) -> Result<Evidence, CheckError>);

impl Check for Own {
    fn record(&self) -> RegistryRecord {
        RegistryRecord::new("own", EvidenceClass::Command, "A harness's own.")
    }

    fn run(&self, unit: &Unit<'_>, _: &Options) -> Result<Vec<Evidence>, CheckError> {
        Ok(vec![self.0(unit)?])
    }
}

fn changed() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("size", "small")
        .write("vendor/a", "")
        .commit_base();
    repo.write("size", "large").commit("Grow");
    repo
}

#[test]
fn past_the_deadline_no_command_starts_and_no_check_passes_on_one() {
    let repo = changed();
    let careless = Own(|unit| {
        unit.run("size", "cat size")
            .map(|_| Evidence::pass("it ran"))
    });
    let closeout = closeout(
        &repo,
        &["run_tests", INHERITED, "own", "identity-untouched"],
    )
    .register(careless)
    .manifest(testing_with("sleep 600"))
    .deadline(Duration::from_secs(1));
    let outcome = closeout.run().unwrap();
    for check in ["run_tests", INHERITED, "own"] {
        assert_eq!(
            expect(&outcome, check, Inconclusive).cause,
            Some(InconclusiveCause::Timeout)
        );
    }
    expect(&outcome, "identity-untouched", Pass);
    assert_eq!(outcome.recovery.unwrap().action, RecoveryAction::Retry);

    let marker = repo.beside("started");
    let late = closeout
        .manifest(testing_with(&format!("touch {marker}")))
        .deadline(Duration::ZERO);
    assert_eq!(late.run().unwrap().standing, Standing::Undecided);
    assert!(!marker.exists());
}

#[test]
fn a_lost_test_is_refused_even_with_no_time_to_run_anything() {
    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    sample.repo.remove(sample.tests);
    let outcome = sample.commit(BOTH).deadline(Duration::ZERO).run().unwrap();
    expect(&outcome, INHERITED, Fail);
}

#[test]
fn each_runner_gives_each_test_of_each_run() {
    let timed = [
        Sample::node,
        Sample::jest,
        Sample::vitest,
        Sample::mocha,
        Sample::pytest,
        Sample::go,
    ];
    let untimed = [Sample::unittest, Sample::cargo];
    let samples = timed
        .map(|it| (it, true))
        .into_iter()
        .chain(untimed.map(|it| (it, false)));
    for (sample, is_timed) in
        samples.filter_map(|(make, is_timed)| Some((make()?.green(), is_timed)))
    {
        sample.break_the_ceiling().expect_the_broken_ceiling();
        let (_, tests) = sample.commit(BOTH).run_with_tests().unwrap();
        let mut runs: Vec<_> = tests.iter().map(|test| test.run.as_str()).collect();
        runs.sort();
        assert_eq!(
            runs,
            ["base", "base", "inherited", "inherited", "unit", "unit"]
        );
        let failed: Vec<_> = tests
            .iter()
            .filter(|it| it.status == TestStatus::Failed)
            .collect();
        let [failed] = failed[..] else {
            panic!("{tests:#?}")
        };
        assert!(
            failed.run == "inherited" && failed.id.contains("ceiling"),
            "{failed:?}"
        );
        assert_eq!(failed.duration_ms.is_some(), is_timed, "{failed:?}");
    }
}

#[test]
fn a_flaky_test_and_a_withheld_one_are_marked() {
    let Some(sample) = Sample::node() else { return };
    let marker = sample.repo.beside("ran");
    let flaky = format!(
        "import fs from 'node:fs';\nit('wavers', () => {{ const had = fs.existsSync('{marker}'); fs.writeFileSync('{marker}', ''); assert(had); }});\n"
    );
    sample.repo.append(sample.tests, &flaky).commit_base();
    let closeout = sample.touch_the_source().commit(&["run_tests"]);
    let (_, tests) = withholding(&sample, closeout, "test/secret.test.js")
        .run_with_tests()
        .unwrap();
    let flaky: Vec<_> = tests
        .iter()
        .filter(|it| it.flaky)
        .map(|it| (&*it.run, it.status))
        .collect();
    assert_eq!(flaky, [("unit", TestStatus::Passed)]);
    let secret: Vec<_> = tests.iter().filter(|it| it.id.contains("unseen")).collect();
    assert!(
        !secret.is_empty() && secret.iter().all(|it| it.withheld),
        "{secret:?}"
    );
}

#[test]
fn an_own_check_runs_a_command_or_the_suite_on_either_side() {
    let sizes = Own(|unit| {
        let size = |side| unit.run_on(side, "size", "cat size").map(|it| it.output);
        Ok(Evidence::pass(format!(
            "{} to {}",
            size(Side::Base)?,
            size(Side::Revision)?
        )))
    });
    let outcome = closeout(&changed(), &["own"])
        .register(sizes)
        .run()
        .unwrap();
    assert_eq!(expect(&outcome, "own", Pass).observation, "small to large");

    let Some(sample) = Sample::node().map(Sample::green) else {
        return;
    };
    let suites: Arc<dyn Check> = Arc::new(Own(|unit| {
        let [base, own] = [unit.run_tests(Side::Base)?, unit.run_tests(Side::Revision)?];
        let shown = [base, own].map(|it| (it.tests.len(), it.is_complete));
        Ok(Evidence::pass(format!("{shown:?}")))
    }));
    sample
        .repo
        .write("test/broken.test.js", "import 'nothing';\n");
    let (outcome, runs) = watched(sample.commit(&["own"]).register(suites));
    assert_eq!(
        expect(&outcome, "own", Pass).observation,
        "[(2, true), (2, false)]"
    );
    assert_eq!(runs, ["base", "unit"]);
}

#[test]
fn progress_crosses_threads_and_a_dropped_guard_cancels() {
    let repo = changed();
    let (sender, events) = mpsc::channel::<ProgressEvent>();
    let (cancel, shared) = (
        Cancel::new(),
        Arc::new(LocalExecutor::new()) as Arc<dyn Executor>,
    );
    let guard = cancel.guard();
    let closeout = closeout(&repo, &["run_tests"])
        .manifest(testing_with("sleep 600"))
        .executor(Box::new(shared) as Box<dyn Executor>)
        .on_progress(move |event| drop(sender.send(event.into())))
        .cancel(cancel);
    let running = std::thread::spawn(move || closeout.run());
    let started = events.iter().nth(1).unwrap();
    let json = serde_json::to_string(&started).unwrap();
    assert_eq!(
        json,
        r#"{"event":"commandStarted","label":"unit","command":"sleep 600"}"#
    );
    assert_eq!(
        serde_json::from_str::<ProgressEvent>(&json).unwrap(),
        started
    );
    drop(guard);
    assert!(matches!(running.join().unwrap(), Err(Error::Cancelled)));
}

#[test]
fn a_store_lists_its_units_with_their_standings() {
    let repo = changed();
    let store = Store::at(repo.beside("store"));
    assert!(store.units().unwrap().is_empty());
    let closeout = Closeout::new(repo.path(), BASE)
        .checks(["identity-untouched"])
        .store(&store);
    let good = closeout.clone().unit("good").run().unwrap();
    closeout.clone().unit("bad").run().unwrap();
    repo.write("vendor/a", "edited").commit("Edit");
    closeout.unit("bad").run().unwrap();
    let units = store.units().unwrap();
    let listed: Vec<_> = units
        .iter()
        .map(|it| (it.unit.as_str(), it.standing, it.action))
        .collect();
    assert_eq!(
        listed,
        [
            ("bad", Standing::Refused, Some(RecoveryAction::Repair)),
            ("good", Standing::Ready, None)
        ]
    );
    assert_eq!(units[1].revision, good.revision);
}
