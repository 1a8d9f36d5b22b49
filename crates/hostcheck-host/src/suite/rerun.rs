//! Running a suite again before blaming the unit for a test that may be flaky.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use hostcheck_protocol::Evidence;
use hostcheck_runners::{Status, TestId, TestResult};

use super::{ProjectRun, Suite, SuiteRequest};
use crate::{CheckError, CheckOption, Unit};

pub(crate) fn reruns_option() -> CheckOption {
    CheckOption::count("reruns", 0, 20)
}

/// A suite's rounds, folded into one result.
pub(crate) struct Settled {
    /// The newest round, in which a test counts as passed if it passed in any, and as failed if it
    /// failed in one and passed in none.
    pub(crate) suite: Arc<Suite>,
    /// The failing results of the tests that also passed.
    pub(crate) flaky: Vec<TestResult>,
    rounds: Vec<Arc<Suite>>,
}

impl Unit<'_> {
    /// Runs a suite, and then up to `reruns` more times while a project that failed a test is `in_doubt`.
    pub(crate) fn settle(
        &self,
        request: SuiteRequest<'_>,
        reruns: u64,
        in_doubt: impl Fn(&ProjectRun) -> bool,
    ) -> Result<Settled, CheckError> {
        let first = self.suite(request, 0)?;
        let mut settled = Settled {
            suite: Arc::clone(&first),
            flaky: Vec::new(),
            rounds: vec![first],
        };
        for round in 1..=reruns {
            let newest = settled
                .rounds
                .last()
                .into_iter()
                .flat_map(|round| &round.runs);
            let mut projects = newest.zip(&settled.suite.runs);
            if !projects
                .any(|(newest, folded)| newest.count(Status::Failed) > 0 && in_doubt(folded))
            {
                break;
            }
            settled.add(self.suite(request, round)?);
        }
        Ok(settled)
    }
}

impl Settled {
    fn add(&mut self, round: Arc<Suite>) {
        self.rounds.push(Arc::clone(&round));
        let results = || self.rounds.iter().flat_map(|round| round.tests());
        let passed: HashSet<&TestId> = results()
            .filter(|test| test.status == Status::Passed)
            .map(|test| &test.id)
            .collect();
        let flaky =
            results().filter(|test| test.status == Status::Failed && passed.contains(&test.id));
        let flaky: BTreeMap<_, _> = flaky.map(|test| (&test.id, test)).collect();
        let runs = self
            .suite
            .runs
            .iter()
            .zip(&round.runs)
            .map(|(so_far, new)| fold(so_far, new, &passed));
        self.suite = Arc::new(Suite::new(runs));
        self.flaky = flaky.into_values().cloned().collect();
    }

    /// Adds every round's commands for the `wanted` projects to the evidence.
    pub(crate) fn cite(
        &self,
        label: &str,
        evidence: &mut Evidence,
        wanted: impl Fn(&ProjectRun) -> bool,
    ) {
        for (round, suite) in self.rounds.iter().enumerate() {
            let label = if round == 0 {
                label.to_owned()
            } else {
                format!("{label}, rerun {round}")
            };
            suite
                .runs
                .iter()
                .filter(|run| wanted(run))
                .for_each(|run| run.cite(&label, evidence));
        }
    }
}

fn fold(so_far: &ProjectRun, new: &ProjectRun, passed: &HashSet<&TestId>) -> ProjectRun {
    if so_far.is_clean() || !new.reached_its_end() {
        return so_far.clone();
    }
    let mut failed: BTreeMap<_, _> = so_far
        .with_status(Status::Failed)
        .map(|test| (&test.id, test))
        .collect();
    failed.retain(|id, _| !passed.contains(id));
    let mut folded = new.clone();
    for test in folded
        .suite
        .reports
        .iter_mut()
        .flat_map(|report| &mut report.tests)
    {
        if passed.contains(&test.id) {
            test.status = Status::Passed;
        } else if let Some(earlier) = failed.remove(&test.id) {
            test.clone_from(earlier);
        }
    }
    if let Some(report) = folded.suite.reports.first_mut() {
        report.tests.extend(failed.into_values().cloned());
    }
    folded
}
