use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::wire_names;

/// What a harness does next about a unit that did not get through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RecoveryAction {
    /// Run the same attempt again.
    Retry,
    /// Send the agent back with the hint.
    Repair,
    /// Plan the unit anew.
    Replan,
    /// Mend the environment.
    Remediate,
    /// Ask what was meant.
    Clarify,
    /// Hold the unit.
    Pause,
    /// Give the unit up.
    Abort,
    /// Hand it to a person.
    Escalate,
}

wire_names!(RecoveryAction {
    Retry => "retry", Repair => "repair", Replan => "replan", Remediate => "remediate",
    Clarify => "clarify", Pause => "pause", Abort => "abort", Escalate => "escalate",
});

/// Why a unit did not get through.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(inline)]
#[non_exhaustive]
pub enum FailureCause {
    /// A check failed.
    CheckFailure,
    /// A check ran out of time.
    Timeout,
    /// A check lacked something that it needs.
    Environment,
    /// A cause of the harness's own, such as `no-report`. Make it with `From`.
    #[non_exhaustive]
    Other(String),
}

impl FailureCause {
    pub(crate) const BUILT_IN: [Self; 3] = [Self::CheckFailure, Self::Timeout, Self::Environment];

    /// Returns the cause's name in a policy.
    pub fn as_str(&self) -> &str {
        match self {
            Self::CheckFailure => "check-failure",
            Self::Timeout => "timeout",
            Self::Environment => "environment",
            Self::Other(name) => name,
        }
    }
}

impl From<&str> for FailureCause {
    fn from(name: &str) -> Self {
        let built_in = Self::BUILT_IN
            .into_iter()
            .find(|cause| cause.as_str() == name);
        built_in.unwrap_or_else(|| Self::Other(name.to_owned()))
    }
}

impl From<String> for FailureCause {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<FailureCause> for String {
    fn from(cause: FailureCause) -> Self {
        cause.as_str().to_owned()
    }
}

impl fmt::Display for FailureCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What a recovery policy decided about one failure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recovery {
    /// What went wrong.
    pub cause: FailureCause,
    /// Which failure of this cause on this unit it is, from 1.
    pub occurrence: u32,
    /// What to do next.
    pub action: RecoveryAction,
    /// The attempt that failed.
    pub attempt: u32,
    /// The attempt from which `retry` and `repair` become `escalate`.
    pub attempt_ceiling: u32,
    /// The deciding policy, as `name@version`.
    pub policy: String,
    /// What broke and where, for the agent, in under 2,000 characters.
    pub hint: String,
}
