//! Running a closeout's checks, and recording what they show.

use std::collections::BTreeSet;
use std::mem;
use std::time::Instant;

use hostcheck_git::Followed;
use hostcheck_protocol::{
    Evidence, EvidenceClass, EvidenceVerdict, Facts, Finding, InconclusiveCause, Outcome, assess,
    some_of,
};

use super::fail_fast::cannot_be_approved;
use super::resolved::Resolved;
use super::{default_store_folder, features};
use crate::checks;
use crate::error::Error;
use crate::findings::add_snippets;
use crate::inherited::INHERITED_TESTS;
use crate::plan::describe_project;
use crate::progress::Progress;
use crate::registry::Selected;
use crate::runs::DayFlag;

impl Resolved<'_> {
    pub(crate) fn run(&mut self) -> Result<Outcome, Error> {
        if self.closeout.is_recorded {
            self.store.ensure_writable()?;
        }
        let mut evidence = self.run_checks()?;
        let blames_a_suite =
            |it: &Evidence| it.class == EvidenceClass::Test && it.verdict == EvidenceVerdict::Fail;
        if evidence.iter().any(blames_a_suite) {
            self.unit.suites().try_kept_builds_on_the_base();
            self.stop_if_cancelled()?;
        }
        if self.unit.context.reuse.is_faulty() {
            DayFlag::misled(&self.unit.context).set();
            self.unit.forget_its_runs();
            evidence = self.run_checks()?;
        }
        evidence.extend(checks::expected_files(&self.unit, &self.binding));
        let mut outcome = assess(Facts {
            binding: self.binding.clone(),
            base: match self.unit.context.lacks_the_base {
                None => self.unit.context.base_ref.commit().to_string().into(),
                Some(_) => self.closeout.base.clone().into(),
            },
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
        outcome.tree = self.unit.context.built_tree();
        outcome.findings.extend(self.other_workload());
        outcome
            .findings
            .extend(self.only_uncommitted_work(&outcome));
        outcome
            .findings
            .extend(self.unit.context.uncommitted.finish().and_then(uncommitted));
        outcome.projects = self
            .unit
            .context
            .discovered()
            .iter()
            .map(describe_project)
            .collect();
        outcome.workload = Some(self.workload.clone());
        outcome.unit_type = Some(self.unit_type.clone());
        self.record(outcome)
    }

    fn record(&self, outcome: Outcome) -> Result<Outcome, Error> {
        let policy = &self.closeout.policy;
        if !self.closeout.is_recorded {
            return Ok(self.store.preview(outcome, policy)?);
        }
        let is_in_the_repository =
            self.store.path() == default_store_folder(self.unit.context.repository());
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
    fn run_checks(&mut self) -> Result<Vec<Evidence>, Error> {
        let fails_fast = self.closeout.fails_fast;
        if fails_fast && let Some(given) = self.fail_without_a_run()? {
            self.stop_if_cancelled()?;
            for (selected, evidence) in self.checks.iter().zip(&given) {
                self.announce_start(selected);
                self.announce_end(evidence);
            }
            return Ok(given.concat());
        }
        let mut records = self.checks.iter().map(|it| &it.registered.record);
        let mut owes_features = records.any(|record| record.name == INHERITED_TESTS);
        let mut given = Vec::new();
        for selected in &self.checks {
            self.stop_if_cancelled()?;
            let (record, started) = (&selected.registered.record, Instant::now());
            self.announce_start(selected);
            let evidence = if fails_fast && given.iter().any(cannot_be_approved) {
                self.not_run(selected)
            } else {
                // The first check that runs tests settles their commands for all.
                if record.class == EvidenceClass::Test && mem::take(&mut owes_features) {
                    features::turn_on_what_the_change_needs(&mut self.unit);
                }
                self.run_check(selected, started)
            };
            self.stop_if_cancelled()?;
            self.announce_end(&evidence);
            given.extend(evidence);
        }
        Ok(given)
    }

    fn announce_start(&self, selected: &Selected<'_>) {
        let check = &selected.registered.record.name;
        self.unit.context.announce(Progress::CheckStarted { check });
    }

    fn announce_end(&self, given: &[Evidence]) {
        for evidence in given {
            self.unit
                .context
                .announce(Progress::CheckFinished { evidence });
        }
    }

    pub(super) fn run_check(&self, selected: &Selected<'_>, started: Instant) -> Vec<Evidence> {
        let record = &selected.registered.record;
        let deadline = &self.unit.context.deadline;
        let earlier_cuts = deadline.cuts();
        let given = match &self.unit.context.lacks_the_base {
            None => selected.registered.check.run(&self.unit, &selected.options),
            Some(lack) => Err(lack.clone()),
        };
        let mut given = given.unwrap_or_else(|error| vec![error.into_evidence()]);
        // A check cannot pass on the strength of a command that the deadline kept from running.
        let is_open = |it: &Evidence| {
            matches!(
                it.verdict,
                EvidenceVerdict::Fail | EvidenceVerdict::Inconclusive
            )
        };
        if deadline.cuts() > earlier_cuts && !given.iter().any(is_open) {
            given = vec![Evidence::inconclusive(
                InconclusiveCause::Timeout,
                "the closeout's deadline passed before this check was done",
            )];
        }
        if let [only] = given.as_mut_slice() {
            only.duration_ms
                .get_or_insert(started.elapsed().as_millis() as u64);
        }
        let finish = |mut evidence: Evidence| {
            add_snippets(&mut evidence.findings, |side| {
                self.unit.context.side(side).ok()
            });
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
            if let Followed::Inside(_) = self
                .unit
                .context
                .revision
                .git
                .follow(&path)
                .map_err(Error::git)?
            {
                present.insert(path);
            }
        }
        Ok(present)
    }

    /// An agent that commits on the base's own branch takes the base along with it.
    fn only_uncommitted_work(&self, outcome: &Outcome) -> Option<Finding> {
        let (tree, name) = (outcome.tree.as_ref()?, &self.closeout.base);
        let message = format!(
            "the base `{name}` contains every commit of the revision, so only uncommitted work was compared; if the agent can move it, give the base as a commit id"
        );
        (outcome.merge_base.as_ref() == Some(&tree.commit) && self.unit.context.base_is_movable)
            .then(|| Finding::advisory("only-uncommitted-work", message))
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
