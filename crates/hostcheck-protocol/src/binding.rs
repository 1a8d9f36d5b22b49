use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Contract, ContractId, Revision, UnitId};

/// One version of one contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContractRef {
    /// The contract.
    pub id: ContractId,
    /// Its version.
    pub version: u32,
}

/// What a piece of evidence or an acceptance speaks about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Binding {
    /// The unit of work.
    pub unit: UnitId,
    /// The attempt, from 1. The store assigns it where the caller gave none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt: Option<u32>,
    /// The contract in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract: Option<ContractRef>,
    /// The commit.
    pub revision: Revision,
}

impl Binding {
    /// Binds to a unit's commit, under a contract if it has one.
    pub fn new(unit: UnitId, revision: impl Into<Revision>, contract: Option<&Contract>) -> Self {
        let contract = contract.map(|c| ContractRef {
            id: c.id.clone(),
            version: c.version,
        });
        Self {
            unit,
            attempt: None,
            contract,
            revision: revision.into(),
        }
    }

    /// Tells whether both speak of one unit, commit and contract version, whatever the attempt.
    pub fn same_subject(&self, other: &Self) -> bool {
        self.unit == other.unit
            && self.revision == other.revision
            && self.contract == other.contract
    }
}
