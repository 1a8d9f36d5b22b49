use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lenient;
use super::read::{Ignored, Origin, document};
use super::validate::{self, Checked};
use crate::{EvidenceClass, RepoPath};

const MAX_CLAIMS: usize = 10_000;
const MAX_FINDINGS_OF_A_KIND: usize = 200;

/// The agent's own account of its work. It is recorded, and never counts as evidence.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Report {
    /// What the agent says it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// What it cites.
    #[serde(default)]
    #[serde(deserialize_with = "lenient::list")]
    pub evidence: Vec<CitedEvidence>,
    /// Choices that it met and the contract did not settle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub emergent_decisions: Vec<EmergentDecision>,
    /// Where it left the contract.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub deviations: Vec<Deviation>,
    /// What it is still unsure of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub residual_uncertainty: Vec<Uncertainty>,
    #[serde(default, skip_serializing)]
    contract_id: Ignored,
    #[serde(default, skip_serializing)]
    contract_version: Ignored,
    #[serde(default, skip_serializing)]
    unit_id: Ignored,
    #[serde(default, skip_serializing)]
    attempt: Ignored,
    #[serde(default, skip_serializing)]
    reported_at: Ignored,
    #[serde(default, skip_serializing)]
    delegated_results: Ignored,
    #[serde(default, skip_serializing)]
    unresolved_outcomes: Ignored,
    #[serde(default, skip_serializing, rename = "$schema")]
    schema: Ignored,
    #[serde(skip)]
    origin: Origin,
}

document!(Report);

impl Report {
    /// Starts a report with the agent's summary.
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: Some(summary.into()),
            ..Self::default()
        }
    }

    /// Adds a claim.
    #[must_use]
    pub fn citing(mut self, class: EvidenceClass, reference: impl Into<String>) -> Self {
        let reference = reference.into();
        self.evidence.push(CitedEvidence {
            class,
            reference,
            observation: None,
            source_revision: None,
        });
        self
    }

    /// Adds a choice that the contract did not settle.
    #[must_use]
    pub fn with_decision(
        mut self,
        subject: impl Into<String>,
        choice: impl Into<String>,
        if_wrong: Consequence,
    ) -> Self {
        self.emergent_decisions.push(EmergentDecision {
            subject: subject.into(),
            choice_or_question: choice.into(),
            consequence_if_wrong: if_wrong,
        });
        self
    }

    /// Adds a departure from the contract.
    #[must_use]
    pub fn with_deviation(
        mut self,
        kind: impl Into<String>,
        description: impl Into<String>,
    ) -> Self {
        self.deviations.push(Deviation {
            kind: kind.into(),
            reference: None,
            description: description.into(),
        });
        self
    }

    /// Adds something that the agent is unsure of.
    #[must_use]
    pub fn with_uncertainty(
        mut self,
        subject: impl Into<String>,
        reason: impl Into<String>,
        if_wrong: Consequence,
    ) -> Self {
        self.residual_uncertainty.push(Uncertainty {
            subject: subject.into(),
            reason: reason.into(),
            consequence_if_wrong: if_wrong,
        });
        self
    }

    /// Returns the paths that a host must look for in the commit to judge the `file` claims.
    #[doc(hidden)]
    pub fn cited_files(&self) -> BTreeSet<String> {
        self.evidence
            .iter()
            .flat_map(CitedEvidence::possible_paths)
            .collect()
    }

    fn rules(&self) -> Checked {
        validate::at_most("evidence", self.evidence.len(), MAX_CLAIMS)?;
        validate::at_most(
            "emergentDecisions",
            self.emergent_decisions.len(),
            MAX_FINDINGS_OF_A_KIND,
        )?;
        validate::at_most("deviations", self.deviations.len(), MAX_FINDINGS_OF_A_KIND)?;
        validate::at_most(
            "residualUncertainty",
            self.residual_uncertainty.len(),
            MAX_FINDINGS_OF_A_KIND,
        )
    }
}

/// Something that a report cites as evidence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct CitedEvidence {
    /// Its class.
    pub class: EvidenceClass,
    /// A path for the class `file`; otherwise a command or any words.
    #[serde(rename = "ref")]
    pub reference: String,
    /// What the agent says it saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation: Option<String>,
    /// The commit at which it saw that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_revision: Option<String>,
}

impl CitedEvidence {
    /// Returns the paths that a `file` claim may mean: as written, and less a `:12` or `#L12`.
    pub(crate) fn possible_paths(&self) -> Vec<String> {
        if self.class != EvidenceClass::File {
            return Vec::new();
        }
        let written = self.reference.trim().trim_matches('`');
        let without_place = written.split([':', '#']).next().unwrap_or(written);
        let paths = [written, without_place].map(RepoPath::from).into_iter();
        paths
            .filter(|path| path.fault().is_none())
            .map(|path| path.to_string())
            .collect()
    }
}

/// How bad it is if the agent was wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Consequence {
    /// Routed as `info`.
    Low,
    /// Routed as `advisory`.
    Medium,
    /// Routed as `blocking`: it needs a person.
    High,
}

/// A choice that the agent met and the contract did not settle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct EmergentDecision {
    /// What it is about.
    pub subject: String,
    /// What the agent chose, or asks.
    pub choice_or_question: String,
    /// How bad a wrong choice is.
    pub consequence_if_wrong: Consequence,
}

/// A departure from the contract. It always needs a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Deviation {
    /// What sort of departure it is.
    pub kind: String,
    /// The part of the contract concerned.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// What the agent did.
    pub description: String,
}

/// Something that the agent is still unsure of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Uncertainty {
    /// What it is about.
    pub subject: String,
    /// Why the agent is unsure.
    pub reason: String,
    /// How bad it is if the doubt proves right.
    pub consequence_if_wrong: Consequence,
}
