use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lenient;
use super::read::{Ignored, Origin, document};
use super::validate::{self, Checked};
use super::{ExpectationCheck, WorkloadRef};
use crate::{ContractId, CriterionId, EvidenceClass, UnitId};

const MAX_EXPECTATIONS: usize = 500;

/// What one unit must show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Contract {
    /// Its id.
    pub id: ContractId,
    /// Its version. Evidence and acceptances are bound to it.
    #[serde(deserialize_with = "lenient::whole")]
    pub version: u32,
    /// The unit that it is for.
    pub unit_id: UnitId,
    /// The unit's type in the workload.
    pub unit_type: String,
    /// The workload that it was written for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload: Option<WorkloadRef>,
    /// Its criteria.
    pub expected_evidence: Vec<Expectation>,
    #[serde(default, skip_serializing)]
    kind: Ignored,
    #[serde(default, skip_serializing)]
    objective: Ignored,
    #[serde(default, skip_serializing)]
    contribution: Ignored,
    #[serde(default, skip_serializing)]
    constraint_refs: Ignored,
    #[serde(default, skip_serializing)]
    fixed: Ignored,
    #[serde(default, skip_serializing)]
    delegated: Ignored,
    #[serde(default, skip_serializing)]
    unresolved: Ignored,
    #[serde(default, skip_serializing)]
    provenance: Ignored,
    #[serde(default, skip_serializing, rename = "$schema")]
    schema: Ignored,
    #[serde(skip)]
    origin: Origin,
}

document!(Contract);

impl Contract {
    /// Starts version 1 of a contract that expects nothing.
    pub fn new(id: impl Into<ContractId>, unit: UnitId, unit_type: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            version: 1,
            unit_id: unit,
            unit_type: unit_type.into(),
            workload: None,
            expected_evidence: Vec::new(),
            kind: Ignored,
            objective: Ignored,
            contribution: Ignored,
            constraint_refs: Ignored,
            fixed: Ignored,
            delegated: Ignored,
            unresolved: Ignored,
            provenance: Ignored,
            schema: Ignored,
            origin: Origin::default(),
        }
    }

    /// Sets the version.
    #[must_use]
    pub fn with_version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// Adds a criterion.
    #[must_use]
    pub fn expecting(mut self, expectation: Expectation) -> Self {
        self.expected_evidence.push(expectation);
        self
    }

    fn rules(&self) -> Checked {
        let expected = &self.expected_evidence;
        validate::name("id", self.id.as_str())?;
        validate::name("unitType", &self.unit_type)?;
        validate::at_most("expectedEvidence", expected.len(), MAX_EXPECTATIONS)?;
        validate::distinct_names(
            "expectedEvidence",
            ".id",
            expected.iter().map(|e| e.id.as_str()),
        )?;
        for (index, expectation) in expected.iter().enumerate() {
            let place = format!("expectedEvidence[{index}]");
            if expectation.id.as_str().starts_with("report:") {
                return validate::invalid(
                    place + ".id",
                    "ids that begin with `report:` are kept for a report's findings",
                );
            }
            if let Some(check) = &expectation.check {
                check.rules(&(place + ".check"))?;
            }
        }
        Ok(())
    }
}

/// One criterion of a contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Expectation {
    /// Its id, unique in the contract.
    pub id: CriterionId,
    /// What it asks, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The class of evidence that meets it.
    pub class: EvidenceClass,
    /// Whether the unit can be ready without it.
    pub required: bool,
    /// The one check that meets it, in place of those of its class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<ExpectationCheck>,
}

impl Expectation {
    /// Requires evidence of a class. Any class but `test` and `command` waits for a person.
    pub fn new(id: impl Into<CriterionId>, class: EvidenceClass) -> Self {
        Self {
            id: id.into(),
            description: None,
            class,
            required: true,
            check: None,
        }
    }

    /// Requires one check to pass, and gives that check its terms.
    pub fn checked(id: impl Into<CriterionId>, check: impl Into<ExpectationCheck>) -> Self {
        let check = check.into();
        let class = check.class();
        Self {
            check: Some(check),
            ..Self::new(id, class)
        }
    }

    /// Says what it asks, for people.
    #[must_use]
    pub fn with_description(mut self, description: impl Into<String>) -> Self {
        self.description = Some(description.into());
        self
    }

    /// Lets the unit be ready without it.
    #[must_use]
    pub fn optional(mut self) -> Self {
        self.required = false;
        self
    }
}
