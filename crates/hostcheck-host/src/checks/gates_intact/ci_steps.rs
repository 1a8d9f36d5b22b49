//! CI steps that test or lint, and that the unit removed or made optional.

use hostcheck_project::ci::{LostStep, is_ci_file, lost_steps};
use hostcheck_protocol::{Difference, Evidence, Finding, Location, ReviewChange, Side};

use crate::check_error::CheckError;
use crate::findings::counted;
use crate::unit::Unit;

pub(super) fn judge(unit: &Unit<'_>) -> Result<Option<Evidence>, CheckError> {
    let context = &unit.context;
    if !context
        .changes()?
        .iter()
        .any(|it| is_ci_file(&it.path.to_string()))
    {
        return Ok(None);
    }
    let base = context.base()?.files()?;
    let lost = lost_steps(base, context.revision.files()?)?;
    if lost.is_empty() {
        return Ok(None);
    }
    let mut evidence = Evidence::fail(format!(
        "CI no longer has to pass {}",
        counted(lost.len(), "step")
    ));
    for steps in lost.chunk_by(|one, next| one.path == next.path) {
        let path = &steps[0].path;
        let text = base.text(path)?.unwrap_or_default();
        let mut differences = Vec::new();
        for step in steps {
            let (code, what, now) = match step.is_optional {
                true => (
                    "ci-step-optional",
                    "may now fail, or never starts",
                    "(optional)",
                ),
                false => ("ci-step-removed", "is gone", ""),
            };
            let message = format!("the CI step `{}` {what}", step.command);
            evidence
                .findings
                .push(Finding::blocking(code, message).at(place(step, &text)));
            differences.push(Difference::new(place(step, &text), &step.command, now));
        }
        let summary = format!("{} of {path} given up", counted(steps.len(), "step"));
        evidence
            .changes
            .push(ReviewChange::new(summary, differences, [""; 0]));
    }
    Ok(Some(evidence))
}

fn place(step: &LostStep, text: &str) -> Location {
    let mut location = Location::new(&step.path);
    location.side = Side::Base;
    location.line = (1..)
        .zip(text.lines())
        .find(|(_, line)| line.contains(&step.command))
        .map(|(number, _)| number);
    location
}
