use hostcheck_protocol::EvidenceClass;
use serde::Serialize;

use super::options::CheckOption;

/// What the registry says of a check.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegistryRecord {
    /// The name that workloads use, and the `kind` that a contract's expectation may use.
    pub name: String,
    /// The class of its evidence.
    pub class: EvidenceClass,
    /// What it establishes.
    pub purpose: String,
    /// The kind of failure that it absorbs.
    pub absorbs: String,
    /// The options that a workload may set.
    pub options: Vec<CheckOption>,
    /// What it cannot see.
    pub limitations: Vec<String>,
    /// The name of the workload without this check.
    pub ablation_arm: String,
}

impl RegistryRecord {
    /// A record with no options or limitations, whose ablation arm is `no-<name>`.
    pub fn new(name: impl Into<String>, class: EvidenceClass, purpose: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            ablation_arm: format!("no-{}", name.replace('_', "-")),
            name,
            class,
            purpose: purpose.into(),
            absorbs: String::new(),
            options: Vec::new(),
            limitations: Vec::new(),
        }
    }

    /// Names the kind of failure that the check absorbs.
    #[must_use]
    pub fn absorbing(mut self, failure: impl Into<String>) -> Self {
        self.absorbs = failure.into();
        self
    }

    /// Declares an option. A workload that sets any other is refused.
    #[must_use]
    pub fn with_option(mut self, option: CheckOption) -> Self {
        self.options.push(option);
        self
    }

    /// States something that the check cannot see.
    #[must_use]
    pub fn with_limitation(mut self, limitation: impl Into<String>) -> Self {
        self.limitations.push(limitation.into());
        self
    }

    /// Renames the ablation arm.
    #[must_use]
    pub fn with_ablation_arm(mut self, arm: impl Into<String>) -> Self {
        self.ablation_arm = arm.into();
        self
    }
}
