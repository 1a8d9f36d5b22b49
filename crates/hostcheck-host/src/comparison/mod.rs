//! The comparison of a project's three runs, as a pure function.
//!
//! B is the base. I is the unit's source under the base's suite. U is the unit's own tree.
//! B says what worked before, I says whether it still does, and U says whether the unit's own
//! suite would have told anyone. Each inherited test is judged by its three results. Then the runs
//! are judged as wholes, because a run that breaks off says nothing about the tests after that point.
//!
//! For example, a unit breaks `discount` and edits the test to expect the wrong price:
//!
//! | Test | B | I | U | Problem |
//! |---|---|---|---|---|
//! | `adds prices` | passed | passed | passed | none |
//! | `takes a percentage off` | passed | failed | passed | a regression, which U hides |
//! | `rounds` | failed | failed | failed | a known failure, which is not blamed |
//! | `totals nothing` | passed | passed | skipped | it no longer runs |
//!
//! Nothing here reads a file, starts a process or words a message.

mod history;
mod per_test;
mod problem;
mod whole_run;

pub use history::{Allowances, Follow, History, line_up};
pub use problem::{LoadProblem, Problem, Run, TestProblem, Weight};

pub use crate::runs::ProjectRun;
use hostcheck_runners::Status;
use per_test::{Ending, judge_test};

/// One project's B, I and U.
#[derive(Clone, Copy, Debug)]
pub struct ThreeRuns<'r> {
    /// B.
    pub base: &'r ProjectRun,
    /// I.
    pub inherited: &'r ProjectRun,
    /// U. There is none where the unit dropped the project's test command.
    pub own: Option<&'r ProjectRun>,
}

/// What the three runs show.
#[derive(Debug, Default)]
pub struct Comparison<'r> {
    /// Everything that is wrong, open or worth a remark.
    pub problems: Vec<Problem<'r>>,
    /// How many inherited tests were judged.
    pub tests: usize,
    /// How many of them passed against the unit's source.
    pub passed: usize,
}

impl Comparison<'_> {
    /// The gravest of the problems.
    pub fn weight(&self) -> Option<Weight> {
        self.problems.iter().map(Problem::weight).max()
    }

    fn blames(&self) -> bool {
        self.weight() == Some(Weight::Broken)
    }
}

/// Compares the runs. `histories` are their tests, as [`line_up`] gives them.
pub fn compare<'r>(
    runs: ThreeRuns<'r>,
    histories: &[History<'r>],
    allowances: &dyn Allowances,
) -> Comparison<'r> {
    let ThreeRuns {
        base,
        inherited,
        own,
    } = runs;
    let mut comparison = Comparison {
        tests: histories.len(),
        ..Comparison::default()
    };
    let interrupted = [(Run::Inherited, Some(inherited)), (Run::Own, own)]
        .into_iter()
        .filter(|(_, run)| run.is_some_and(ProjectRun::was_interrupted));
    comparison
        .problems
        .extend(interrupted.map(|(run, _)| Problem::Interrupted(run)));
    if inherited.lacks_a_report() {
        comparison.problems.push(Problem::NoReport);
    }
    if !base.is_recognised() && !inherited.is_recognised() {
        comparison.problems.extend(whole_run::exit_statuses(runs));
        return comparison;
    }

    let inherited_ending = Ending::of(inherited, base);
    let own_ending = own.map_or(Ending::Whole, |own| Ending::of(own, inherited));
    let (mut unreported_in_inherited, mut unreported_in_own) = (Vec::new(), Vec::new());
    for history in histories {
        let judged = judge_test(history, inherited_ending, own_ending);
        let is_allowed = |problem| match problem {
            TestProblem::NoLongerRuns if allowances.may_stop_running(history.test) => true,
            TestProblem::NoLongerRuns | TestProblem::PassStopped => {
                allowances.was_drawn_by_chance(history.test)
            }
            _ => false,
        };
        if let Some((problem, test)) = judged.problem.filter(|(problem, _)| !is_allowed(*problem)) {
            comparison.problems.push(Problem::Test {
                problem,
                test,
                history: history.clone(),
            });
        }
        comparison.passed += usize::from(judged.passed);
        match judged.unreported_in {
            Some(Run::Inherited) => unreported_in_inherited.push(&history.test.id),
            Some(Run::Own) => unreported_in_own.push(&history.test.id),
            None => {}
        }
    }

    let errors = whole_run::Errors::new(runs, allowances);
    if !base.reached_its_end() || base.tests().next().is_none() {
        let fails = inherited
            .with_status(Status::Failed)
            .any(|test| !allowances.is_exempt(test));
        comparison.problems.push(whole_run::without_a_base(
            runs,
            fails || errors.in_inherited(),
            allowances,
        ));
    } else if !inherited.was_interrupted() {
        comparison.problems.extend(errors.of_the_base());
        if !histories.is_empty() {
            let new_errors = errors.that_are_new();
            if new_errors.is_empty() {
                let is_blamed = comparison.blames();
                let problem =
                    whole_run::inherited_run(runs, unreported_in_inherited, is_blamed, allowances);
                comparison.problems.extend(problem);
            }
            comparison.problems.extend(new_errors);
        }
    }
    // Where I is blamed and U fails as well, U broke off for the same cause.
    let has_own_cause =
        |own: &ProjectRun| !own.was_interrupted() && (own.succeeded() || !comparison.blames());
    if !unreported_in_own.is_empty() && own.is_some_and(has_own_cause) {
        comparison.problems.push(Problem::OwnBrokeOff {
            unreported: unreported_in_own,
        });
    }
    comparison
}
