use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::DocumentProblem;
use super::lenient;
use super::read::{Ignored, Origin, document};
use super::validate::{self, Checked};
use crate::RecoveryAction::{self, Escalate, Pause, Remediate, Repair, Replan, Retry};
use crate::text::shorten;
use crate::{FailureCause, MAX_HINT_CHARS, Recovery};

/// What to do about a failure, by its cause and how often that cause has struck the unit.
///
/// The default is the built-in policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecoveryPolicy {
    /// Its name.
    pub name: String,
    /// Its version.
    #[serde(deserialize_with = "lenient::whole")]
    pub version: u32,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The actions for each cause.
    pub rules: Vec<RecoveryRule>,
    /// The actions for a cause with no rule.
    pub fallback: Vec<RecoveryAction>,
    /// The attempt from which `retry` and `repair` become `escalate`.
    #[serde(default = "default_ceiling", deserialize_with = "lenient::whole")]
    pub attempt_ceiling: u32,
    #[serde(default, skip_serializing, rename = "$schema")]
    schema: Ignored,
    #[serde(skip)]
    origin: Origin,
}

document!(RecoveryPolicy);

fn default_ceiling() -> u32 {
    3
}

/// The actions for one cause: the Nth failure takes the Nth, and the last repeats.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RecoveryRule {
    /// The cause.
    pub cause: FailureCause,
    /// Its actions, in order.
    pub actions: Vec<RecoveryAction>,
}

impl Default for RecoveryPolicy {
    fn default() -> Self {
        Self::new("built-in")
            .with_rule(FailureCause::CheckFailure, [Repair, Repair, Replan])
            .with_rule(FailureCause::Timeout, [Retry, Retry, Escalate])
            .with_rule(FailureCause::Environment, [Remediate, Escalate])
    }
}

impl RecoveryPolicy {
    /// Starts version 1 of a policy that pauses on every cause.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: 1,
            description: None,
            rules: Vec::new(),
            fallback: vec![Pause],
            attempt_ceiling: default_ceiling(),
            schema: Ignored,
            origin: Origin::default(),
        }
    }

    /// Sets the actions for a cause, in place of any that it had.
    #[must_use]
    pub fn with_rule(
        mut self,
        cause: impl Into<FailureCause>,
        actions: impl IntoIterator<Item = RecoveryAction>,
    ) -> Self {
        let cause = cause.into();
        self.rules.retain(|rule| rule.cause != cause);
        self.rules.push(RecoveryRule {
            cause,
            actions: actions.into_iter().collect(),
        });
        self
    }

    /// Sets the actions for a cause with no rule.
    #[must_use]
    pub fn with_fallback(mut self, actions: impl IntoIterator<Item = RecoveryAction>) -> Self {
        self.fallback = actions.into_iter().collect();
        self
    }

    /// Sets the attempt from which `retry` and `repair` become `escalate`.
    #[must_use]
    pub fn with_attempt_ceiling(mut self, ceiling: u32) -> Self {
        self.attempt_ceiling = ceiling;
        self
    }

    /// Decides about the `occurrence`th failure of a cause, in the unit's `attempt`; both count from 1.
    pub fn decide(
        &self,
        cause: FailureCause,
        occurrence: u32,
        attempt: u32,
        hint: &str,
    ) -> Recovery {
        let rule = self.rules.iter().find(|rule| rule.cause == cause);
        let actions = rule.map_or(&self.fallback, |rule| &rule.actions);
        let listed = actions
            .get(occurrence.saturating_sub(1) as usize)
            .or(actions.last());
        let action = match listed.copied().unwrap_or(Pause) {
            Retry | Repair if attempt >= self.attempt_ceiling => Escalate,
            action => action,
        };
        Recovery {
            cause,
            occurrence,
            action,
            attempt,
            attempt_ceiling: self.attempt_ceiling,
            policy: format!("{}@{}", self.name, self.version),
            hint: shorten(hint, MAX_HINT_CHARS).into_owned(),
        }
    }

    fn rules(&self) -> Checked {
        validate::name("name", &self.name)?;
        validate::distinct_names(
            "rules",
            ".cause",
            self.rules.iter().map(|rule| rule.cause.as_str()),
        )?;
        for (index, rule) in self.rules.iter().enumerate() {
            if rule.actions.is_empty() {
                return validate::invalid(format!("rules[{index}].actions"), "names no action");
            }
            if let Some(meant) = self.slip_for(&rule.cause) {
                let problem =
                    DocumentProblem::unknown("cause", rule.cause.as_str(), [meant.as_str()]);
                return Err((format!("rules[{index}].cause"), problem));
            }
        }
        if self.fallback.is_empty() {
            return validate::invalid("fallback", "names no action");
        }
        if self.attempt_ceiling == 0 {
            return validate::invalid("attemptCeiling", "must be at least 1");
        }
        Ok(())
    }

    /// Causes are open, so `check_failure` would load and never apply. It is taken for a slip
    /// where the built-in cause one edit away has no rule of its own.
    fn slip_for(&self, cause: &FailureCause) -> Option<FailureCause> {
        let written = cause.as_str().to_lowercase();
        FailureCause::BUILT_IN.into_iter().find(|built_in| {
            strsim::osa_distance(&written, built_in.as_str()) <= 1
                && self.rules.iter().all(|rule| rule.cause != *built_in)
        })
    }
}
