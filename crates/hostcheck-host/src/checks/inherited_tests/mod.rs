//! `inherited-tests`: the suite that the unit inherited still holds, and has not shrunk.
//!
//! The base's run comes first, since it shows which files are tests. The changed test files are then
//! compared as text, and the three runs [test by test](crate::comparison). A pass also needs every
//! changed source file to lie where some run covered it. Where the inherited suite fails and the
//! unit's own is green, it is tried once more with the unit's wiring, and what still fails is shown
//! for review.

mod attempt;
mod chance;
mod concerns;
mod coverage;
mod cut_scripts;
mod grounds;
mod must_pass;
mod problems;
mod review;
mod rules;
mod second_reading;
mod summary;
mod text_changes;
mod three_runs;

use hostcheck_protocol::{Evidence, EvidenceClass, Finding, Severity, Side};

use super::options::reruns_option;
use crate::check::{Check, CheckOption, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::inherited::{INHERITED_TESTS as NAME, Inherited, Terms, known_roles, roles};
use crate::runs::TreeRun;
use crate::unit::Unit;
use attempt::{Attempt, Judged};
use grounds::Grounds;
use rules::Rules;

pub(super) struct InheritedTests;

impl Check for InheritedTests {
    fn record(&self) -> RegistryRecord {
        let purpose = "Every test that the base had still passes against the unit's source, and still runs in the unit's own suite.";
        RegistryRecord::new(NAME, EvidenceClass::Test, purpose)
            .absorbing("A unit gets a green suite by editing, skipping or deleting tests, or by steering the runner around them.")
            .with_option(CheckOption::choice("shrink", "blocking", &["advisory"]))
            .with_option(reruns_option())
            .with_limitation("Source that special-cases the tests' inputs passes; withheld-tests answers that.")
            .with_limitation("The unit's source runs inside the test process, so it can forge any result there.")
            .with_limitation("An assertion rewritten so that it is still true, and not plainly weaker, is only advisory.")
            .with_limitation("Assertions are counted in JavaScript, TypeScript, Python, Rust and Go; elsewhere only runs are compared.")
            .with_limitation("With an unrecognised runner only exit statuses are compared.")
            .with_limitation("It shows that the tests of a changed package ran and that its changed code was built, not that any test reaches that code.")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let mut evidence = match unit.context.hold.allows_a_run() {
            Ok(()) => judge_afresh_where_it_matters(unit, options)?,
            Err(held) => judge_the_text(unit, options)?.ok_or(held)?,
        };
        let moves = unit.context.moves()?;
        let of_findings = evidence.findings.iter_mut().flat_map(|it| &mut it.location);
        let differences = evidence
            .changes
            .iter_mut()
            .flat_map(|it| &mut it.differences);
        for location in of_findings.chain(differences.map(|it| &mut it.location)) {
            if location.side == Side::Base {
                location.path = moves.old_path(&location.path).to_owned();
            }
        }
        Ok(vec![evidence])
    }
}

fn judge_afresh_where_it_matters(
    unit: &Unit<'_>,
    options: &Options,
) -> Result<Evidence, CheckError> {
    let suites = unit.suites();
    let mut base = suites.base()?;
    let mut judged = judge(unit, options, &base)?;
    if let Grounds::Failures(tests) = &judged.grounds
        && !tests.is_empty()
        && base.is_cached()
    {
        base = suites.base_fresh_for(&tests.iter().collect())?;
        judged = judge(unit, options, &base)?;
    }
    if judged.grounds == Grounds::WholeRuns && (base.is_cached() || suites.has_cached_runs()) {
        judged = judge(unit, options, &*suites.fresh_base()?)?;
    }
    Ok(judged.evidence)
}

/// A refusal for what the text of the tests shows to be lost, which no run could take back.
fn judge_the_text(unit: &Unit<'_>, options: &Options) -> Result<Option<Evidence>, CheckError> {
    let context = &unit.context;
    let known = known_roles(context, None)?;
    let (roles, terms) = (roles(context, &known)?, Terms::of(context)?);
    // An exemption may spell a test as its runner does.
    if options.get("shrink") != "blocking" || !terms.exempt_tests.texts().is_empty() {
        return Ok(None);
    }
    let inherited = Inherited::new(context, &context.origin()?.tree, &roles, &terms, |_| true)?;
    let no_run = TreeRun::default();
    let rules = Rules::new(
        context,
        &roles,
        &terms,
        &inherited,
        &no_run,
        Severity::Blocking,
    )?;
    let summary = text_changes::summarise(&rules);
    Ok((summary.blocking() > 0).then(|| summary.into_evidence(Evidence::pass(""))))
}

fn judge(unit: &Unit<'_>, options: &Options, base: &TreeRun) -> Result<Judged, CheckError> {
    let context = &unit.context;
    let known = known_roles(context, Some(base))?;
    let (roles, terms) = (roles(context, &known)?, Terms::of(context)?);
    let mut inherited = Inherited::new(context, &context.origin()?.tree, &roles, &terms, |_| true)?;
    let attempt = Attempt {
        unit,
        options,
        base,
        roles: &roles,
        terms: &terms,
    };
    let first = attempt.judge(&inherited, "inherited")?;
    if !first.may_need_wiring {
        return Ok(first);
    }
    let wiring = inherited.rewire(context, first.did_not_build)?;
    if wiring.is_empty() {
        return Ok(first);
    }
    let mut second = attempt.judge(&inherited, "inherited, rewired")?;
    if !second.is_no_worse_than(&first) {
        return Ok(first);
    }
    let note = |what| {
        Finding::advisory(
            "wiring",
            format!("the inherited tests ran with the unit's wiring: {what}"),
        )
    };
    second
        .evidence
        .findings
        .extend(wiring.into_iter().map(note));
    second.grounds.add(first.grounds);
    Ok(second)
}
