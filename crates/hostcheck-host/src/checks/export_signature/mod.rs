//! `export-signature`: each export that the contract names is a function of the declared arity.

mod import;

use hostcheck_exports::{Export, ExportError, Exports, Place};
use hostcheck_protocol::{
    Evidence, EvidenceClass, ExpectationCheck, ExportSignature as Expected, Finding,
    InconclusiveCause, Location,
};

use crate::check::{Check, CheckOption, Options, RegistryRecord};
use crate::check_error::CheckError;
use crate::findings::counted;
use crate::unit::Unit;

const NAME: &str = "export-signature";
const UNDECIDED: &str = "undecided";

pub(super) struct ExportSignature;

impl Check for ExportSignature {
    fn record(&self) -> RegistryRecord {
        let purpose =
            "Each export that the contract names exists, and is a function of the declared arity.";
        RegistryRecord::new(NAME, EvidenceClass::Runtime, purpose)
            .absorbing("A unit changes or omits an interface that its contract fixed, and adapts the tests to match.")
            .with_option(CheckOption::choice(UNDECIDED, "inconclusive", &["import"]))
            .with_limitation("It counts parameters. Their names, order and types, and what the function does, are not checked.")
            .with_limitation("An export that is computed, decorated, conditional or taken from another package is inconclusive unless it is imported.")
            .with_limitation("The text is read, not run: `eval`, another module's patching or a module that fails to load is not seen.")
            .with_limitation("Under `undecided: \"import\"` the unit's code runs in the measuring process, and can forge the answer.")
            .with_ablation_arm("no-behaviour-check")
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        let mut exports = Exports::new(&unit.context.revision.git);
        let may_import = options.get(UNDECIDED) == "import";
        let mut given = Vec::new();
        for expectation in unit.expectations(NAME) {
            let Some(ExpectationCheck::ExportSignature(expected)) = &expectation.check else {
                continue;
            };
            let evidence = examine(unit, &mut exports, expected, may_import)
                .unwrap_or_else(CheckError::into_evidence);
            given.push(
                evidence
                    .with_part(&expectation.id)
                    .answering(expectation.id.clone()),
            );
        }
        if given.is_empty() {
            given.push(Evidence::skipped("no contract expects an export"));
        }
        Ok(given)
    }
}

fn examine(
    unit: &Unit<'_>,
    exports: &mut Exports<'_>,
    expected: &Expected,
    may_import: bool,
) -> Result<Evidence, CheckError> {
    let export = match exports.find(expected.module.as_str(), &expected.export) {
        Err(error @ ExportError::OutsideTree(_)) => {
            return Ok(refusal("outside-tree", error.to_string(), None));
        }
        other => other?,
    };
    Ok(match export {
        Export::Function {
            arity,
            optional,
            at,
            ..
        } => compare(expected, arity, Some(optional), Some(&at)),
        Export::NotAFunction { what, at, .. } => not_a_function(expected, what, Some(&at)),
        Export::Private { at, .. } => refusal(
            "private-export",
            format!("{} is private", subject(expected)),
            Some(&at),
        ),
        Export::Absent { reason, .. } => absent(expected, reason.as_deref()),
        Export::Undecided { reason, at, .. } => match import::probe_for(expected.module.as_str()) {
            Some(probe) if may_import => import::measure(unit, probe, expected)?,
            probe => {
                let message = format!(
                    "{} cannot be measured from its text: {reason}",
                    subject(expected)
                );
                let remedy = probe.map_or(
                    "",
                    |_| "; declare it plainly, or set the option `undecided` to \"import\"",
                );
                let finding = Finding::advisory("undecided-export", format!("{message}{remedy}"))
                    .at(location(&at));
                Evidence::inconclusive(InconclusiveCause::Environment, message)
                    .with_finding(finding)
            }
        },
        other => {
            return Err(CheckError::new(format!(
                "{} is {other:?}",
                subject(expected)
            )));
        }
    })
}

/// Judges a function. `optional` is `None` where the optional parameters could not be counted.
fn compare(
    expected: &Expected,
    arity: usize,
    optional: Option<usize>,
    at: Option<&Place>,
) -> Evidence {
    let subject = subject(expected);
    if arity != expected.arity as usize {
        return refusal(
            "wrong-arity",
            format!(
                "{subject} has arity {arity}, and the contract declares {}",
                expected.arity
            ),
            at,
        );
    }
    match (expected.optional, optional) {
        (None, _) => Evidence::pass(format!("{subject} has arity {arity}")),
        (Some(declared), Some(optional)) => {
            let parameters = counted(optional, "optional parameter");
            if optional == declared as usize {
                return Evidence::pass(format!("{subject} has arity {arity} and {parameters}"));
            }
            refusal(
                "wrong-optional",
                format!("{subject} has {parameters}, and the contract declares {declared}"),
                at,
            )
        }
        (Some(_), None) => Evidence::inconclusive(
            InconclusiveCause::Environment,
            format!(
                "{subject} has arity {arity}, but its source does not show its optional parameters"
            ),
        ),
    }
}

fn absent(expected: &Expected, reason: Option<&str>) -> Evidence {
    let reason = reason
        .map(|reason| format!(": {reason}"))
        .unwrap_or_default();
    refusal(
        "missing-export",
        format!(
            "{} does not export `{}`{reason}",
            expected.module, expected.export
        ),
        None,
    )
}

fn not_a_function(expected: &Expected, what: &str, at: Option<&Place>) -> Evidence {
    refusal(
        "not-a-function",
        format!("{} is {what}, not a function", subject(expected)),
        at,
    )
}

fn refusal(code: &str, message: String, at: Option<&Place>) -> Evidence {
    let mut finding = Finding::blocking(code, &message);
    finding.location = at.map(location);
    Evidence::fail(message).with_finding(finding)
}

fn subject(expected: &Expected) -> String {
    format!("`{}` of {}", expected.export, expected.module)
}

fn location(place: &Place) -> Location {
    Location::new(&place.path).with_line(u32::try_from(place.line).unwrap_or(u32::MAX))
}
