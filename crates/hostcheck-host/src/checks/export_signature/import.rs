//! Measures an export that its text does not decide, by importing it in a stage.

use hostcheck_protocol::{Evidence, ExportSignature as Expected, Finding, InconclusiveCause};
pub(super) use hostcheck_runners::export_probe as probe_for;
use hostcheck_runners::{ExportProbe, ProbedExport};

use super::{absent, compare, not_a_function, subject};
use hostcheck_protocol::Side;

use crate::check_error::CheckError;
use crate::unit::Unit;

pub(super) fn measure(
    unit: &Unit<'_>,
    probe: ExportProbe,
    expected: &Expected,
) -> Result<Evidence, CheckError> {
    let module = expected.module.as_str();
    let project = unit.project_holding(Side::Revision, module, Some(probe.ecosystem()))?;
    let within = module
        .strip_prefix(&project.root)
        .unwrap_or(module)
        .trim_start_matches('/');
    let command = probe.command(within, &expected.export);
    let mut ran = unit.run_in(
        Side::Revision,
        &project,
        &format!("import {module}"),
        &command.line,
    )?;
    ran.run.command = command.shown;
    let answer = probe.answer(&ran.output);
    let mut evidence = match answer.filter(|_| ran.run.exit == Some(0)) {
        Some(ProbedExport::Absent) => absent(expected, None),
        Some(ProbedExport::Other { what }) => {
            not_a_function(expected, &format!("of the type `{what}`"), None)
        }
        Some(ProbedExport::Function { arity, optional }) => {
            compare(expected, arity, optional, None)
        }
        None => {
            let (cause, what) = match ran.timed_out {
                true => (InconclusiveCause::Timeout, "did not finish in time"),
                false => (InconclusiveCause::Environment, "ended without an answer"),
            };
            let message = format!("importing {} {what}", subject(expected));
            let finding = Finding::advisory("import-failed", &message).with_detail(ran.output);
            return Ok(Evidence::inconclusive(cause, message)
                .with_finding(finding)
                .with_command(ran.run));
        }
    };
    evidence.observation += " (measured by importing it)";
    Ok(evidence.with_command(ran.run))
}
