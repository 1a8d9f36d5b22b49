//! The checks that a workload may name.

use std::fmt;
use std::sync::Arc;

use hostcheck_protocol::{
    CheckEntry, Contract, DocumentError, DocumentProblem, ExpectationCheck, HOST_CHECK_NAMES,
    Workload,
};

use crate::check::{Check, Options, RegistryRecord};
use crate::checks;
use crate::error::Error;

/// The built-in checks, and those that a harness adds.
#[derive(Clone)]
pub struct Registry {
    checks: Vec<Registered>,
}

#[derive(Clone)]
pub(crate) struct Registered {
    pub(crate) check: Arc<dyn Check>,
    pub(crate) record: RegistryRecord,
    pub(crate) is_built_in: bool,
}

/// A check that a closeout will run.
pub(crate) struct Selected<'a> {
    pub(crate) registered: &'a Registered,
    pub(crate) options: Options,
}

/// A fault's place below a list of checks, such as `[2].options.reruns`, and the fault.
type Fault = (String, DocumentProblem);

impl Registry {
    /// The built-in checks.
    pub fn new() -> Self {
        let checks = checks::built_in().into_iter();
        Self {
            checks: checks
                .map(|check| Registered {
                    record: check.record(),
                    check,
                    is_built_in: true,
                })
                .collect(),
        }
    }

    /// Adds a check. A name that is taken is refused when a closeout runs.
    ///
    /// A built-in check that is not among [`HOST_CHECK_NAMES`] gives way instead, since the harness
    /// may have had the name first.
    #[must_use]
    pub fn with(mut self, check: impl Check + 'static) -> Self {
        let record = check.record();
        if !HOST_CHECK_NAMES.contains(&record.name.as_str()) {
            self.checks
                .retain(|it| !(it.is_built_in && it.record.name == record.name));
        }
        self.checks.push(Registered {
            record,
            is_built_in: false,
            check: Arc::new(check),
        });
        self
    }

    /// Every check's record, the built-in ones first.
    pub fn records(&self) -> impl Iterator<Item = &RegistryRecord> {
        self.checks.iter().map(|registered| &registered.record)
    }

    /// The workload without the check whose ablation arm is `arm`; `None` if no check has that arm.
    pub fn ablate(&self, workload: &Workload, arm: &str) -> Option<Workload> {
        let record = self.records().find(|record| record.ablation_arm == arm)?;
        let mut ablated = workload.clone();
        for unit_type in &mut ablated.unit_types {
            unit_type.checks.retain(|entry| entry.name != record.name);
        }
        Some(ablated)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.records().map(|record| record.name.as_str())
    }

    pub(crate) fn is_built_in(&self, name: &str) -> bool {
        self.checks
            .iter()
            .any(|it| it.is_built_in && it.record.name == name)
    }

    pub(crate) fn validate_names(&self) -> Result<(), Error> {
        let unusable = |(position, name): &(usize, &str)| {
            name.trim().is_empty()
                || name.contains(':')
                || *name == checks::FILE
                || self.names().take(*position).any(|earlier| earlier == *name)
        };
        match self.names().enumerate().find(unusable) {
            Some((_, name)) => Err(Error::CheckName(name.to_owned())),
            None => Ok(()),
        }
    }

    pub(crate) fn select(&self, entries: &[CheckEntry]) -> Result<Vec<Selected<'_>>, Fault> {
        let select_one = |(position, entry): (usize, &CheckEntry)| {
            let place = format!("[{position}]");
            let Some(registered) = self.checks.iter().find(|c| c.record.name == entry.name) else {
                return Err((
                    place,
                    DocumentProblem::unknown("check", &entry.name, self.names()),
                ));
            };
            if entries[..position]
                .iter()
                .any(|earlier| earlier.name == entry.name)
            {
                return Err((place, DocumentProblem::Duplicate(entry.name.clone())));
            }
            let options = Options::resolve(&registered.record.options, &entry.options)
                .map_err(|(key, problem)| (format!("{place}.options.{key}"), problem))?;
            Ok(Selected {
                registered,
                options,
            })
        };
        entries.iter().enumerate().map(select_one).collect()
    }

    /// Every unit type is examined, so that a slip shows at once and not on the day it is used.
    pub(crate) fn validate_workload(&self, workload: &Workload) -> Result<(), DocumentError> {
        workload.validate()?;
        for (position, unit_type) in workload.unit_types.iter().enumerate() {
            self.select(&unit_type.checks).map_err(|(place, problem)| {
                workload.error_at(format!("unitTypes[{position}].checks{place}"), problem)
            })?;
        }
        Ok(())
    }

    pub(crate) fn validate_contract(&self, contract: &Contract) -> Result<(), DocumentError> {
        contract.validate()?;
        for (position, expectation) in contract.expected_evidence.iter().enumerate() {
            let Some(ExpectationCheck::Other { kind, fields, .. }) = &expectation.check else {
                continue;
            };
            let place = |key: &str| format!("expectedEvidence[{position}].check.{key}");
            if !self.names().any(|name| name == kind) {
                let known = self.names().chain([checks::FILE]);
                return Err(
                    contract.error_at(place("kind"), DocumentProblem::unknown("kind", kind, known))
                );
            }
            // A built-in check that has no kind of its own reads no field.
            if let Some(key) = fields.keys().next().filter(|_| self.is_built_in(kind)) {
                return Err(
                    contract.error_at(place(key), DocumentProblem::unknown("key", key, ["kind"]))
                );
            }
        }
        Ok(())
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
