//! Running one form of the inherited suite, and judging the unit by it.

use std::collections::HashSet;
use std::sync::Arc;

use hostcheck_project::Roles;
use hostcheck_protocol::{Evidence, EvidenceVerdict, Severity};
use hostcheck_review::{Concern, Fate};
use hostcheck_runners::{CoverageFloor, Status};

use super::chance::MissingCases;
use super::grounds::Grounds;
use super::rules::Rules;
use super::{coverage, must_pass, review, second_reading, text_changes, three_runs};
use crate::check::Options;
use crate::check_error::CheckError;
use crate::checks::options::reruns;
use crate::findings::{Inconclusive, cite, cite_rounds};
use crate::inherited::{Inherited, Terms};
use crate::runs::{ProjectRun, Request, TreeRun};
use crate::unit::Unit;

/// What stays the same whichever form the inherited suite has.
pub(super) struct Attempt<'a, 'r> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) options: &'a Options,
    pub(super) base: &'a TreeRun,
    pub(super) roles: &'a Roles<'r>,
    pub(super) terms: &'a Terms<'a>,
}

pub(super) struct Judged {
    pub(super) evidence: Evidence,
    pub(super) grounds: Grounds,
    /// Inherited tests fail, and the unit's own suite is green.
    pub(super) may_need_wiring: bool,
    pub(super) did_not_build: bool,
    /// How many inherited tests passed.
    passed: usize,
}

impl Judged {
    fn of(evidence: Evidence) -> Self {
        Self {
            evidence,
            grounds: Grounds::default(),
            may_need_wiring: false,
            did_not_build: false,
            passed: 0,
        }
    }

    /// Wiring that was taken wrongly can only break more, and then the first answer stands.
    pub(super) fn is_no_worse_than(&self, first: &Self) -> bool {
        self.passed >= first.passed
            && (self.evidence.verdict != EvidenceVerdict::Inconclusive
                || self.passed > first.passed)
    }
}

impl Attempt<'_, '_> {
    pub(super) fn judge(
        &self,
        inherited: &Inherited<'_>,
        label: &str,
    ) -> Result<Judged, CheckError> {
        let Self {
            unit,
            options,
            base,
            roles,
            terms,
        } = *self;
        let (context, suites) = (&unit.context, unit.suites());
        let shrink = match options.get("shrink") == "blocking" {
            true => Severity::Blocking,
            false => Severity::Advisory,
        };
        let rules = Rules::new(context, roles, terms, inherited, base, shrink)?;

        let mut summary = text_changes::summarise(&rules);
        let mut tested = Vec::new();
        for run in &base.projects {
            tested.extend(three_runs::has_tests(run, roles)?.then_some(run));
        }
        if tested.is_empty() && terms.must_pass.texts().is_empty() {
            let nothing = TreeRun::default();
            summary.add(coverage::summarise(&rules, roles, &nothing, &nothing)?);
            summary.findings.extend(rules.exemptions(&[base])?);
            let lack = if base.projects.is_empty() {
                "no test command was found at the base"
            } else {
                "the base has no tests"
            };
            let mut evidence = summary.into_evidence(Evidence::skipped(lack));
            cite(&mut evidence, "base", &base.projects);
            return Ok(Judged::of(evidence));
        }

        let own = suites.run(suites.own_request()?)?;
        let (failed_at_base, failed_in_own) = (base.failures(), own.failures());
        let would_blame = |run: &ProjectRun| {
            let is_known = |id| failed_at_base.contains(id) && failed_in_own.contains(id);
            let passed_at_base = base
                .of(&run.project.id())
                .is_some_and(ProjectRun::succeeded);
            let mut failed = run.with_status(Status::Failed);
            failed.any(|test| !is_known(&test.id) && !rules.is_test_exempt(&test.id))
                || passed_at_base && run.failed_as_a_whole()
        };
        let projects = inherited.tree.still_has(&context.origin()?.projects)?;
        let request = Request {
            label,
            tree: &inherited.tree,
            projects: &projects,
            // It has the unit's new code without its new tests.
            floor: CoverageFloor::Waived,
        };
        let rounds = suites.run_until_settled(request, reruns(options), would_blame)?;

        let compare = |drawn: &_| three_runs::summarise(&rules, &tested, &rounds, &own, drawn);
        let mut compared = compare(&HashSet::new())?;
        let missing = MissingCases::new(compared.missing.iter().copied(), &rounds.folded, &own);
        let base_again = self.base_again_for(&missing)?;
        if let Some(again) = base_again.as_deref().filter(|run| is_whole(run))
            && let drawn = missing.drawn_by_chance([base, again])
            && !drawn.is_empty()
        {
            compared = compare(&drawn)?;
        }
        summary.add(compared.summary);
        let required = must_pass::summarise(&rules, &rounds.folded, &own)?;
        let grounds = match required.passes() {
            true => compared.grounds,
            false => Grounds::WholeRuns,
        };
        summary.add(required);
        if summary.passes() && compared.proves_nothing && terms.must_pass.texts().is_empty() {
            summary.open.push(nothing_passed(base));
        }
        let is_red = |run: &ProjectRun| !review::is_green(run, base);
        let own_is_green = summary.passes() || {
            let rounds =
                suites.run_until_settled(suites.own_request()?, reruns(options), is_red)?;
            !rounds.folded.projects.iter().any(is_red)
        };
        let fails = |(_, concern): &(_, Concern)| concern.fate == Fate::Fails;
        let may_need_wiring = own_is_green && summary.concerns.iter().any(fails);
        // A run that went wrong covers little, and has its own finding, which says more. Once the
        // unit's changes are approved, its own run stands for the inherited one.
        if own_is_green && summary.may_pass() {
            let covering = if summary.passes() {
                &rounds.folded
            } else {
                &own
            };
            summary.add(coverage::summarise(&rules, roles, covering, &own)?);
        }
        let other_readings = second_reading::summarise(
            &rules,
            suites,
            request,
            [base, &rounds.folded],
            own_is_green && summary.may_pass(),
        )?;
        summary.add(other_readings.summary);
        summary
            .findings
            .extend(rules.exemptions(&[base, &rounds.folded])?);

        let mut changes = Vec::new();
        if !own_is_green {
            review::drop_useless_exemptions(&mut summary);
        } else if summary.may_pass() && !summary.passes() {
            changes = review::changes_behind(&rules, &mut summary, &compared.passed)?;
        }

        let pass = Evidence::pass(summary.remarks.join("; "));
        let mut evidence = summary.into_evidence(pass);
        evidence.changes = changes;
        cite(&mut evidence, "base", &base.projects);
        let again = base_again.iter().flat_map(|run| &run.projects);
        cite(&mut evidence, "base, rerun", again);
        cite_rounds(&mut evidence, label, &rounds, |_| true);
        cite(&mut evidence, "unit", &own.projects);
        cite(
            &mut evidence,
            second_reading::LABEL,
            other_readings.runs.iter().flat_map(|run| &run.projects),
        );
        let mut runs = rounds.folded.projects.iter();
        Ok(Judged {
            grounds,
            may_need_wiring,
            did_not_build: runs.any(|run| run.errors().next().is_some()),
            passed: compared.passed.len(),
            evidence,
        })
    }

    /// A second run of the base, if it could show these cases to be drawn by chance. A cached first
    /// run cannot, but a missing case has all of this judged again with a fresh one.
    fn base_again_for(
        &self,
        missing: &MissingCases<'_>,
    ) -> Result<Option<Arc<TreeRun>>, CheckError> {
        let could_show = reruns(self.options) > 0
            && !missing.is_empty()
            && !self.base.is_cached()
            && is_whole(self.base);
        could_show
            .then(|| self.unit.suites().base_again())
            .transpose()
    }
}

/// A run that broke off lacks cases too.
fn is_whole(run: &TreeRun) -> bool {
    run.projects.iter().all(ProjectRun::reached_its_end)
}

fn nothing_passed(base: &TreeRun) -> Inconclusive {
    Inconclusive::new(
        match base.tests().all(|test| test.status == Status::Skipped) {
            true => "every inherited test was skipped",
            false => {
                "no inherited test passed, so the runs show nothing about the unit's source; if the test command is wrong, name the right one in the manifest's `projects`"
            }
        },
    )
}
