//! Running a plan's checks, and recording what they show.

use std::collections::BTreeSet;
use std::time::Instant;

use hostcheck_git::Followed;
use hostcheck_protocol::{DiscoveredProject, Evidence, Facts, Finding, Outcome, assess};
use hostcheck_runners::Project;

use super::plan::Plan;
use crate::checks::{self, INHERITED_TESTS, some_of};
use crate::registry::Planned;
use crate::{Error, Progress};

impl Plan<'_> {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        self.store.ensure_writable()?;
        let mut evidence = self.run_checks()?;
        evidence.extend(checks::expected_files(&self.unit, &self.binding));
        let mut outcome = assess(Facts {
            binding: self.binding.clone(),
            base: self.unit.base_ref.commit().to_string().into(),
            merge_base: self.unit.merge_base().ok(),
            pin: self.pin(),
            checks: self
                .checks
                .iter()
                .map(|c| c.registered.record.name.clone())
                .collect(),
            evidence,
            contract: self.unit.contract(),
            report: self.closeout.report.as_ref(),
            existing_files: self.cited_files_present()?,
            acceptances: &[],
        });
        outcome.findings.extend(self.other_workload());
        outcome
            .findings
            .extend(self.unit.uncommitted().and_then(uncommitted));
        outcome.projects = self.unit.discovered().iter().map(describe).collect();
        outcome.workload = Some(self.workload);
        outcome.unit_type = Some(self.unit_type);
        let policy = &self.closeout.policy;
        let is_in_the_repository = self.closeout.store.is_none();
        if is_in_the_repository && outcome.evidence.iter().any(|evidence| evidence.withheld) {
            // The agent can read that store, so only the caller learns what the withheld tests showed.
            let mut recorded = self.store.record(outcome.for_agent(), policy)?;
            let pairs = recorded.evidence.iter_mut().zip(outcome.evidence);
            for (stripped, whole) in pairs.filter(|(_, whole)| whole.withheld) {
                (
                    stripped.findings,
                    stripped.commands,
                    stripped.omitted_findings,
                ) = (whole.findings, whole.commands, 0);
            }
            return Ok(recorded);
        }
        Ok(self.store.record(outcome, policy)?)
    }

    /// The evidence, in the order in which the checks were named.
    fn run_checks(&self) -> Result<Vec<Evidence>, Error> {
        let mut order: Vec<_> = self.checks.iter().enumerate().collect();
        // Only the base's run may fill the dependency caches, so it goes before the runs that read them.
        order.sort_by_key(|(_, planned)| planned.registered.record.name != INHERITED_TESTS);
        let mut given = Vec::new();
        for (position, planned) in order {
            self.stop_if_cancelled()?;
            let evidence = self.run_check(planned);
            self.stop_if_cancelled()?;
            for evidence in evidence {
                self.unit.announce(Progress::CheckFinished {
                    evidence: &evidence,
                });
                given.push((position, evidence));
            }
        }
        given.sort_by_key(|(position, _)| *position);
        Ok(given.into_iter().map(|(_, evidence)| evidence).collect())
    }

    fn run_check(&self, planned: &Planned<'_>) -> Vec<Evidence> {
        let record = &planned.registered.record;
        self.unit.announce(Progress::CheckStarted {
            check: &record.name,
        });
        let started = Instant::now();
        let given = planned.registered.check.run(&self.unit, &planned.options);
        let mut given = given.unwrap_or_else(|error| vec![error.into_evidence()]);
        if let [only] = given.as_mut_slice() {
            only.duration_ms
                .get_or_insert(started.elapsed().as_millis() as u64);
        }
        let finish = |mut evidence: Evidence| {
            self.unit.add_snippets(&mut evidence.findings);
            evidence.stamped(&record.name, record.class, &self.binding)
        };
        given.into_iter().map(finish).collect()
    }

    fn stop_if_cancelled(&self) -> Result<(), Error> {
        if self.unit.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    fn cited_files_present(&self) -> Result<BTreeSet<String>, Error> {
        let mut present = BTreeSet::new();
        for path in self
            .closeout
            .report
            .iter()
            .flat_map(|report| report.cited_files())
        {
            if let Followed::Inside(_) =
                self.unit.revision.tree.follow(&path).map_err(Error::git)?
            {
                present.insert(path);
            }
        }
        Ok(present)
    }

    fn other_workload(&self) -> Option<Finding> {
        let named = self
            .unit
            .contract()?
            .workload
            .as_ref()
            .filter(|named| **named != self.workload)?;
        let message = format!(
            "the contract was written for the workload {} version {}, and {} version {} was used",
            named.name, named.version, self.workload.name, self.workload.version
        );
        Some(Finding::advisory("other-workload", message))
    }
}

fn uncommitted(paths: Vec<String>) -> Option<Finding> {
    let message = format!(
        "the worktree has uncommitted changes, which were not judged: {}",
        some_of(&paths)
    );
    (!paths.is_empty()).then(|| Finding::advisory("uncommitted-changes", message))
}

fn describe(project: &Project) -> DiscoveredProject {
    let mut described = DiscoveredProject::new(&project.root, project.ecosystem.name());
    described.test.clone_from(&project.test);
    described.prepare.clone_from(&project.prepare);
    let checks = project.checks.iter();
    described.checks = checks
        .map(|check| (check.name.clone(), check.command.clone()))
        .collect();
    described
}
