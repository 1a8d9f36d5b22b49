use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::command::milliseconds;
use crate::names::wire_names;
use crate::{Binding, CommandRun, CriterionId, Finding, ReviewChange};

/// What sort of thing shows that a criterion is met.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EvidenceClass {
    /// A file in the commit.
    File,
    /// A command's result, or a static check of the change.
    Command,
    /// A test run.
    Test,
    /// What the code offers or does when loaded.
    Runtime,
    /// A judgment of meaning.
    Semantic,
    /// A model's judgment.
    Model,
}

wire_names!(EvidenceClass {
    File => "file", Command => "command", Test => "test",
    Runtime => "runtime", Semantic => "semantic", Model => "model",
});

/// What one check concluded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceVerdict {
    /// It looked, and found nothing wrong.
    Pass,
    /// It found a reason to refuse.
    Fail,
    /// It could not judge.
    Inconclusive,
    /// There was nothing to check. This satisfies nothing and blocks nothing.
    Skipped,
}

wire_names!(EvidenceVerdict { Pass => "pass", Fail => "fail", Inconclusive => "inconclusive", Skipped => "skipped" });

/// Why a check could not judge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum InconclusiveCause {
    /// A deadline passed.
    Timeout,
    /// A tool, the history or something else that it needs is missing or unreadable.
    Environment,
}

wire_names!(InconclusiveCause { Timeout => "timeout", Environment => "environment" });

/// What the host observed through one check.
///
/// A check makes it with [`Evidence::pass`] or one of its siblings. The host then stamps the
/// check's name, its class and the binding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evidence {
    /// The check's name, with a part after a colon where it has several: `run_checks:lint`.
    pub check: String,
    /// The check's class.
    pub class: EvidenceClass,
    /// What it concluded.
    pub verdict: EvidenceVerdict,
    /// What it saw, in a sentence.
    pub observation: String,
    /// What it found, and where.
    pub findings: Vec<Finding>,
    /// How many more findings were left out, to bound the record's size or because they are withheld.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted_findings: u64,
    /// The criteria that it answers. Where a check names none, the assessment fills them in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<CriterionId>,
    /// Why it is inconclusive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<InconclusiveCause>,
    /// The commands that it ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandRun>,
    /// How long the check took, in milliseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// Whether its findings and commands must be kept from the agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// What it speaks about. Without a binding it satisfies nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<Binding>,
    /// The changes that make it fail. It passes once a person has approved all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<ReviewChange>,
    /// Where it passes by approval, what it observed before that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

pub(crate) fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Evidence {
    fn new(verdict: EvidenceVerdict, observation: String) -> Self {
        Self {
            check: String::new(),
            class: EvidenceClass::Command,
            verdict,
            observation,
            findings: Vec::new(),
            omitted_findings: 0,
            criteria: Vec::new(),
            cause: None,
            commands: Vec::new(),
            duration_ms: None,
            withheld: false,
            binding: None,
            changes: Vec::new(),
            refusal: None,
        }
    }

    /// The check looked, and found nothing wrong.
    pub fn pass(observation: impl Into<String>) -> Self {
        Self::new(EvidenceVerdict::Pass, observation.into())
    }

    /// The check found a reason to refuse.
    pub fn fail(observation: impl Into<String>) -> Self {
        Self::new(EvidenceVerdict::Fail, observation.into())
    }

    /// The check could not judge.
    pub fn inconclusive(cause: InconclusiveCause, observation: impl Into<String>) -> Self {
        Self {
            cause: Some(cause),
            ..Self::new(EvidenceVerdict::Inconclusive, observation.into())
        }
    }

    /// There was nothing to check.
    pub fn skipped(observation: impl Into<String>) -> Self {
        Self::new(EvidenceVerdict::Skipped, observation.into())
    }

    /// Adds a finding. The verdict stays as it is.
    #[must_use]
    pub fn with_finding(self, finding: Finding) -> Self {
        self.with_findings([finding])
    }

    /// Adds findings. The verdict stays as it is.
    #[must_use]
    pub fn with_findings(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        self.findings.extend(findings);
        self
    }

    /// Adds a command that the check ran.
    #[must_use]
    pub fn with_command(mut self, command: CommandRun) -> Self {
        self.commands.push(command);
        self
    }

    /// Says how long the check took.
    #[must_use]
    pub fn with_duration(mut self, duration: Duration) -> Self {
        self.duration_ms = Some(milliseconds(duration));
        self
    }

    /// Tells this evidence from the check's others: the part `lint` gives `run_checks:lint`.
    #[must_use]
    pub fn with_part(mut self, part: impl AsRef<str>) -> Self {
        self.check = format!("{}:{}", self.check_name(), part.as_ref());
        self
    }

    /// Names a criterion that this answers. Evidence that names any answers only those.
    #[must_use]
    pub fn answering(mut self, criterion: impl Into<CriterionId>) -> Self {
        self.criteria.push(criterion.into());
        self
    }

    /// Keeps the findings and commands from the agent. The observation is still shown.
    #[must_use]
    pub fn withhold(mut self) -> Self {
        self.withheld = true;
        self
    }

    /// Sets the check's name, keeping any part, with its class and the binding.
    #[doc(hidden)]
    #[must_use]
    pub fn stamped(mut self, check: &str, class: EvidenceClass, binding: &Binding) -> Self {
        self.check = format!("{check}{}", &self.check[self.check_name().len()..]);
        self.class = class;
        self.binding = Some(binding.clone());
        self
    }

    /// Returns the check's name without its part: `run_checks` for `run_checks:lint`.
    pub fn check_name(&self) -> &str {
        self.check
            .split_once(':')
            .map_or(&self.check, |(name, _)| name)
    }

    /// Tells whether it speaks about this unit, commit and contract version.
    pub fn is_fresh(&self, binding: &Binding) -> bool {
        self.binding
            .as_ref()
            .is_some_and(|own| own.same_subject(binding))
    }
}
