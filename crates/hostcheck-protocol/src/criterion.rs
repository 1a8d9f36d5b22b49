use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::{BUILT_IN_KINDS, wire_names};
use crate::{CriterionId, Evidence, EvidenceClass, Expectation};

/// The criterion that a person accepts for a unit with no checks and nothing else to accept.
pub const SIGN_OFF: &str = "sign-off";

/// Where a criterion stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CriterionStatus {
    /// Fresh evidence for it passed, and none failed.
    Met,
    /// Fresh evidence for it failed.
    Failed,
    /// A host could observe it, but no fresh evidence settles it.
    Inconclusive,
    /// It needs a person.
    Waiting,
    /// A person accepted it.
    Accepted,
    /// A person rejected it.
    Rejected,
}

wire_names!(CriterionStatus {
    Met => "met", Failed => "failed", Inconclusive => "inconclusive",
    Waiting => "waiting", Accepted => "accepted", Rejected => "rejected",
});

/// One expectation of the contract, and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Criterion {
    /// The expectation's id.
    pub id: CriterionId,
    /// The contract's words for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The class of evidence that it asks for.
    pub class: EvidenceClass,
    /// Whether the unit can be ready without it.
    pub required: bool,
    /// The kind of its check, where it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Where it stands.
    pub status: CriterionStatus,
    /// Why it stands there.
    pub reason: String,
}

impl Criterion {
    pub(crate) fn unjudged(expectation: &Expectation) -> Self {
        Self {
            id: expectation.id.clone(),
            description: expectation.description.clone(),
            class: expectation.class,
            required: expectation.required,
            kind: expectation
                .check
                .as_ref()
                .map(|check| check.kind().to_owned()),
            status: CriterionStatus::Waiting,
            reason: String::new(),
        }
    }

    /// Tells whether no host can observe it.
    pub fn needs_person(&self) -> bool {
        self.kind.is_none() && !matches!(self.class, EvidenceClass::Test | EvidenceClass::Command)
    }

    pub(crate) fn is_answered_by(&self, evidence: &Evidence) -> bool {
        let named = evidence.criteria.contains(&self.id);
        if self.needs_person() || !(named || evidence.criteria.is_empty()) {
            return false;
        }
        match self.kind.as_deref() {
            // A harness's check need not share the name of the kind that it defines.
            Some(kind) => {
                evidence.check_name() == kind || (named && !BUILT_IN_KINDS.contains(&kind))
            }
            None => evidence.class == self.class,
        }
    }
}
