//! Which reasons to refuse a unit a change to its suite may explain.

use hostcheck_protocol::{Difference, Location};
use hostcheck_review::{Concern, Fate};
use hostcheck_runners::Status;
use hostcheck_shrink::SuiteChange;

use super::rules::Rules;
use crate::comparison::{History, Problem, TestProblem};

pub(super) fn of_text(change: &SuiteChange) -> Concern {
    let place = Location::new(&change.base.path).with_line(change.base.line);
    let test = change.test.as_ref().map(ToString::to_string);
    let before = change.assertion.clone().or(test.clone());
    let after = change.replacement.clone();
    let mut lost = Difference::new(
        place.in_base(),
        before.unwrap_or_default(),
        after.unwrap_or_default(),
    );
    lost.test = test;
    Concern {
        fate: Fate::Shrinks,
        file: change.base.path.clone(),
        test: change.test.clone(),
        otherwise: Some(lost),
    }
}

pub(super) fn of_a_lost_project(root: &str) -> Concern {
    let lost = Difference::new(Location::new(root).in_base(), "a project with tests", "");
    Concern {
        fate: Fate::Shrinks,
        otherwise: Some(lost),
        ..Concern::of_a_file(root)
    }
}

/// `None` where the unit's own run shows the fault too, or did not run whole.
pub(super) fn of_problem(rules: &Rules<'_>, problem: &Problem<'_>) -> Option<Concern> {
    use TestProblem::{HiddenRegression, KnownFailure, Masked, NoLongerRuns, Regression};
    match problem {
        Problem::Test {
            problem, history, ..
        } => match problem {
            Regression | KnownFailure => None,
            HiddenRegression | Masked => Some(of_a_test(rules, history, Fate::Fails)),
            NoLongerRuns => Some(of_a_test(rules, history, Fate::Stops)),
            _ if passes_in_own(history) => Some(of_a_test(rules, history, Fate::Fails)),
            _ => Some(of_a_test(rules, history, Fate::Stops)),
        },
        Problem::Load(_, error) => Some(Concern::of_a_file(
            error.scope.as_deref().unwrap_or_default(),
        )),
        Problem::InheritedBrokeOff { .. }
        | Problem::UnexplainedStatus
        | Problem::StatusRegression
        | Problem::StatusMasked => Some(Concern::of_a_file("")),
        _ => None,
    }
}

pub(super) fn of_a_test(rules: &Rules<'_>, history: &History<'_>, fate: Fate) -> Concern {
    let test = rules.places.as_written(&history.test.id);
    let stopped = || {
        let place = Location::new(&test.file).in_base();
        let mut difference =
            Difference::new(place, "(it ran)", "(the unit's suite does not run it)");
        difference.test = Some(test.to_string());
        difference
    };
    Concern {
        fate,
        file: test.file.clone(),
        otherwise: (fate == Fate::Stops || !passes_in_own(history)).then(stopped),
        test: Some(test),
    }
}

fn passes_in_own(history: &History<'_>) -> bool {
    history.own.iter().any(|test| test.status == Status::Passed)
}
