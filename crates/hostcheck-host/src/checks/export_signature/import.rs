//! Measures an export that its text does not decide, by importing it in a stage.

use hostcheck_exports::{Export, Exports};
use hostcheck_protocol::{Evidence, ExportSignature as Expected, Finding, InconclusiveCause};
use hostcheck_runners::Ecosystem;
use hostcheck_syntax::Language;
use serde::Deserialize;

use super::{absent, compare, not_a_function, subject};
use crate::{CheckError, Unit};

/// Starts the line on which a probe gives its answer.
const MARK: &str = "hostcheck-export ";

/// A program that takes a module's path and an export's name.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    ecosystem: Ecosystem,
    interpreter: &'static str,
    script: &'static str,
}

pub(super) fn probe_for(module: &str) -> Option<Probe> {
    match Language::of_path(module)? {
        Language::JavaScript => Some(Probe {
            ecosystem: Ecosystem::Node,
            interpreter: "node -e",
            script: include_str!("probe.cjs"),
        }),
        Language::Python => Some(Probe {
            ecosystem: Ecosystem::Python,
            interpreter: "python3 -c",
            script: include_str!("probe.py"),
        }),
        _ => None,
    }
}

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
enum Answer {
    Absent,
    Other {
        what: String,
    },
    Function {
        arity: usize,
        optional: Option<usize>,
        source: Option<String>,
    },
}

pub(super) fn measure(
    unit: &Unit<'_>,
    probe: Probe,
    expected: &Expected,
) -> Result<Evidence, CheckError> {
    let module = expected.module.as_str();
    let project = unit.project_holding(module, Some(probe.ecosystem))?;
    let within = module
        .strip_prefix(&project.root)
        .unwrap_or(module)
        .trim_start_matches('/');
    let arguments = shlex::try_join([format!("./{within}").as_str(), &expected.export])?;
    let command = format!(
        "{} {} {arguments}",
        probe.interpreter,
        shlex::try_quote(probe.script)?
    );
    let mut ran = unit.run_in(&project, &format!("import {module}"), &command)?;
    ran.run.command = format!("{} PROBE {arguments}", probe.interpreter);
    let answer = ran
        .output
        .lines()
        .rev()
        .find_map(|line| serde_json::from_str(line.strip_prefix(MARK)?).ok());
    let mut evidence = match answer.filter(|_| ran.run.exit == Some(0)) {
        Some(Answer::Absent) => absent(expected, None),
        Some(Answer::Other { what }) => {
            not_a_function(expected, &format!("of the type `{what}`"), None)
        }
        Some(Answer::Function {
            arity,
            optional,
            source,
        }) => compare(
            expected,
            arity,
            optional.or_else(|| optional_in(&source?, arity)),
            None,
        ),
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

/// JavaScript keeps no count of optional parameters, so it is read from the function's own source.
fn optional_in(source: &str, arity: usize) -> Option<usize> {
    if source.contains("[native code]") {
        return None;
    }
    let name = source
        .split('(')
        .next()?
        .rsplit([' ', '*'])
        .find(|word| !word.is_empty())
        .unwrap_or_default();
    let readings = [
        (format!("export default ({source})"), "default".to_owned()),
        (
            format!("export default {{ {source} }}"),
            format!("default.{name}"),
        ),
    ];
    readings.into_iter().find_map(|(module, export)| {
        match Exports::find_in("a.mjs", module, &export) {
            Ok(Export::Function {
                arity: written,
                optional,
                ..
            }) if written == arity => Some(optional),
            _ => None,
        }
    })
}
