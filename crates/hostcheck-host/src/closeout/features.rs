//! Having the test commands build changed code that they leave out, as behind a feature that is off.
//!
//! Only a run shows what is compiled. So the unit's suite, which the checks need anyway, runs first.

use hostcheck_project::unbuilt::{Features, UnbuiltCause, unbuilt};
use hostcheck_tree::path::within;

use crate::check_error::CheckError;
use crate::inherited::FilePatterns;
use crate::unit::Unit;

/// A run shows one missing feature in each file, and code may need several.
const MOST_ROUNDS: usize = 3;

/// Where this fails, the code stays unbuilt, and `inherited-tests` says so.
pub(super) fn turn_on_what_the_change_needs(unit: &mut Unit<'_>) {
    let mut kept = Features::default();
    for _ in 0..MOST_ROUNDS {
        let Some(more) = needed(unit, &kept).ok().filter(|more| *more != kept) else {
            return;
        };
        unit.context.set_features(&more);
        if !builds_on_this_machine(unit).unwrap_or(false) {
            return unit.context.set_features(&kept);
        }
        kept = more;
    }
}

fn needed(unit: &Unit<'_>, so_far: &Features) -> Result<Features, CheckError> {
    let context = &unit.context;
    let unjudged = FilePatterns::new(&context.manifest.unjudged_paths, context.moves()?);
    let changed = context
        .origin()?
        .changes
        .iter()
        .filter_map(|it| it.path.to_str());
    let changed: Vec<&str> = changed.filter(|path| !unjudged.covers(path)).collect();
    let files = context.revision.files()?;
    if !Features::may_hide(files, context.projects()?, &changed)? {
        return Ok(so_far.clone());
    }
    let own = unit.suites().run(unit.suites().own_request()?)?;
    let whole = own.projects.iter().filter(|run| run.reached_its_end());
    let runs: Vec<_> = whole.map(|run| (&run.project, &run.suite.built)).collect();
    let base = context.origin()?.tree.files()?;
    let mut left_out = Vec::new();
    for code in unbuilt(base, files, &changed, &runs)? {
        match &code.cause {
            // Were we to test what the unit took out of the command, nothing would show that loss.
            UnbuiltCause::PackageLeftOut(package) if !was_left_out(unit, package)? => {}
            _ => left_out.push(code),
        }
    }
    let more = so_far.and_those_of(base, files, &left_out)?;
    if more == *so_far {
        return Ok(more);
    }
    let runs = own.projects.iter();
    Ok(more.beside(runs.filter_map(|run| Some((run.project.id(), run.substitute()?)))))
}

/// Whether the base has this folder, and its own command builds nothing in or below it.
fn was_left_out(unit: &Unit<'_>, package: &str) -> Result<bool, CheckError> {
    let base = unit.suites().base()?;
    let builds = base.projects.iter().flat_map(|run| &run.suite.built.rust);
    let is_built = builds
        .flat_map(|it| &it.files)
        .any(|path| within(package, path));
    Ok(!is_built && !unit.context.base()?.files()?.below(package).is_empty())
}

/// A feature may need a nightly compiler or a system library, and the unit is not to blame for that.
fn builds_on_this_machine(unit: &Unit<'_>) -> Result<bool, CheckError> {
    let suites = unit.suites();
    if !suites.base()?.projects.iter().all(|run| run.is_clean()) {
        return Ok(false);
    }
    let own = suites.run(suites.own_request()?)?;
    Ok(own
        .projects
        .iter()
        .all(|run| run.errors().next().is_none() && !run.failed_as_a_whole()))
}
