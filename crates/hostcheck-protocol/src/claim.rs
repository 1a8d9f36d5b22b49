use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::wire_names;
use crate::{CriterionId, CriterionStatus, EvidenceClass, Severity};

/// How a claim compares with what the host observed. No status counts towards the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ClaimStatus {
    /// The host saw nothing against it, and something for it.
    Consistent,
    /// The host saw otherwise.
    Contradicted,
    /// It is about another commit.
    Stale,
    /// The host saw nothing that bears on it.
    Unverified,
}

wire_names!(ClaimStatus { Consistent => "consistent", Contradicted => "contradicted", Stale => "stale", Unverified => "unverified" });

/// Evidence that the agent cited, beside what the host made of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Claim {
    /// The class that the agent gave it.
    pub class: EvidenceClass,
    /// What the agent cited.
    #[serde(rename = "ref")]
    pub reference: String,
    /// What the agent says it saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation: Option<String>,
    /// The commit at which the agent says it saw that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_revision: Option<String>,
    /// How it compares with what the host observed.
    pub status: ClaimStatus,
    /// Why.
    pub reason: String,
}

/// A decision, deviation or uncertainty from the agent's report, routed to the caller.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReportFinding {
    /// What a person accepts it by. It is a digest of the text, so other words need a new acceptance.
    pub id: CriterionId,
    /// `emergent-decision`, `deviation` or `residual-uncertainty`.
    pub code: String,
    /// How much it matters. A blocking one needs a person.
    pub severity: Severity,
    /// The agent's words.
    pub message: String,
    /// `waiting`, `accepted` or `rejected`; absent where it needs nobody and nobody has spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<CriterionStatus>,
    /// What a deviation says that it concerns, such as a file.
    #[serde(default, rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

impl ReportFinding {
    pub(crate) const DEVIATION: &'static str = "deviation";
}
