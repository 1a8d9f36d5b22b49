//! A run with failing tests, held against a fresh run of the base.

use std::collections::HashSet;

use hostcheck_protocol::{Evidence, Finding, Severity};
use hostcheck_runners::{LoadError, Status, TestId, TestResult};

use crate::findings::{Inconclusive, Places, counted, runner_names, some_of};
use crate::runs::{ProjectRun, found_a_port_taken};

pub(super) const LET_IT_BE: &str = "if mending what fails at the base is not the unit's task, the caller can let it be with `allow_known_failures` (`--allow-known-failures`)";

/// `base` is the same project's run there, if there is one. `allows_known` lets be what it fails too.
pub(super) fn judge_failures(
    run: &ProjectRun,
    base: Option<&ProjectRun>,
    places: &Places<'_>,
    allows_known: bool,
) -> Evidence {
    let at_base = base
        .iter()
        .flat_map(|base| base.with_status(Status::Failed));
    let at_base: HashSet<&TestId> = at_base.map(|test| &test.id).collect();
    let (known, new): (Vec<&TestResult>, Vec<_>) = run
        .with_status(Status::Failed)
        .partition(|test| at_base.contains(&test.id));
    let (known_errors, new_errors): (Vec<&LoadError>, Vec<_>) = run
        .errors()
        .partition(|error| base.is_some_and(|base| base.has_error_like(error)));
    let findings = |of_known: Severity| {
        let test = |severity, what| {
            move |test: &&TestResult| places.finding(severity, "test-failed", test, what)
        };
        let error = |severity, what| {
            move |error: &&LoadError| places.load_error(severity, "does-not-load", error, what)
        };
        let new = new.iter().map(test(Severity::Blocking, "failed"));
        new.chain(
            new_errors
                .iter()
                .map(error(Severity::Blocking, "does not build or load")),
        )
        .chain(
            known
                .iter()
                .map(test(of_known, "failed, as it does at the base")),
        )
        .chain(
            known_errors
                .iter()
                .map(error(of_known, "does not build or load, as at the base")),
        )
    };

    let (passed, failed) = (run.count(Status::Passed), known.len() + new.len());
    if new.is_empty() && new_errors.is_empty() {
        let lack = base.and_then(|base| lack_of_the_machine(run, base));
        let known = counted(known.len() + known_errors.len(), "known failure");
        let evidence = match lack {
            _ if allows_known && passed > 0 && run.reached_its_end() => {
                Some(Evidence::pass(format!(
                    "{} passed ({}), and {known} not blamed",
                    counted(passed, "test"),
                    runner_names(run)
                )))
            }
            Some(lack) => Some(
                Inconclusive::new(format!("{known}, as at the base, while {lack}")).into_evidence(),
            ),
            None if allows_known => Some(
                Inconclusive::new(format!(
                    "{known}, as at the base, and the rest of the suite did not run and pass"
                ))
                .into_evidence(),
            ),
            None => None,
        };
        if let Some(evidence) = evidence {
            return evidence.with_findings(findings(Severity::Advisory));
        }
    }
    let ids: Vec<_> = new.iter().chain(&known).map(|test| &test.id).collect();
    let shared = match known.len() {
        0 => String::new(),
        count if count == failed => " (at the base too)".to_owned(),
        count => format!(" ({count} at the base too)"),
    };
    let observation = format!(
        "{failed} of {} failed{shared}: {}",
        counted(failed + passed, "test"),
        some_of(&ids)
    );
    let evidence = Evidence::fail(observation);
    if allows_known {
        return evidence.with_findings(findings(Severity::Advisory));
    }
    let remedy = (!known.is_empty()).then(|| Finding::advisory("known-failure", LET_IT_BE));
    evidence.with_findings(findings(Severity::Blocking).chain(remedy))
}

/// What is wrong here for the base as for the unit, with its remedy. No commit could mend it.
pub(super) fn lack_of_the_machine(run: &ProjectRun, base: &ProjectRun) -> Option<String> {
    let circumstances = &run.circumstances;
    if !circumstances.lfs_pointers.is_empty() {
        Some(format!(
            "the Git LFS content of {} is not here; fetch it with `git lfs pull`",
            some_of(&circumstances.lfs_pointers)
        ))
    } else if !circumstances.missing_submodules.is_empty() {
        Some(format!(
            "the submodule {} is empty; fetch it with `git submodule update --init --recursive`",
            some_of(&circumstances.missing_submodules)
        ))
    } else {
        (found_a_port_taken(run) && found_a_port_taken(base)).then(|| {
            "a port that the suite listens on is taken; stop the program that holds it".to_owned()
        })
    }
}
