use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::id::id_fault;
use crate::names::wire_names;
use crate::text::{one_line, shorten};
use crate::{Binding, CriterionId, Outcome, nearest};

pub(crate) const MAX_NOTE_CHARS: usize = 10_000;

/// What a person said of a criterion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// It is met.
    Accepted,
    /// It is not met.
    Rejected,
}

wire_names!(Decision { Accepted => "accepted", Rejected => "rejected" });

/// A person's decision on one criterion, at one commit and contract version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Acceptance {
    /// The criterion or report finding.
    pub criterion: CriterionId,
    /// What the person said.
    pub decision: Decision,
    /// Who said it.
    pub by: String,
    /// Their reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What it speaks about. The store binds it to the unit's newest closeout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<Binding>,
    /// When the store recorded it, in seconds since the epoch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_at: Option<u64>,
}

impl Acceptance {
    /// Says that a criterion is met.
    pub fn accept(criterion: impl Into<CriterionId>, by: impl Into<String>) -> Self {
        Self {
            criterion: criterion.into(),
            decision: Decision::Accepted,
            by: by.into().trim().to_owned(),
            note: None,
            binding: None,
            recorded_at: None,
        }
    }

    /// Says that a criterion is not met.
    pub fn reject(criterion: impl Into<CriterionId>, by: impl Into<String>) -> Self {
        Self {
            decision: Decision::Rejected,
            ..Self::accept(criterion, by)
        }
    }

    /// Adds the person's reason.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Binds it to the outcome that the person looked at. The store then refuses it if the unit
    /// has since closed out at another commit or contract version.
    #[must_use]
    pub fn of(mut self, outcome: &Outcome) -> Self {
        self.binding = Some(outcome.binding());
        self
    }

    /// Checks that a person may say this of that outcome.
    #[doc(hidden)]
    pub fn validate(&self, outcome: &Outcome) -> Result<(), AcceptanceError> {
        if let Some(reason) = id_fault(&self.by) {
            return Err(AcceptanceError::InvalidName { reason });
        }
        if self
            .note
            .as_ref()
            .is_some_and(|note| note.chars().count() > MAX_NOTE_CHARS)
        {
            return Err(AcceptanceError::NoteTooLong {
                limit: MAX_NOTE_CHARS,
            });
        }
        if self
            .binding
            .as_ref()
            .is_some_and(|own| !own.same_subject(&outcome.binding()))
        {
            return Err(AcceptanceError::Superseded);
        }
        let criterion = self.criterion.clone();
        let for_people = outcome
            .criteria
            .iter()
            .filter(|c| c.needs_person())
            .map(|c| &c.id);
        let open: Vec<_> = for_people
            .chain(outcome.report_findings.iter().map(|f| &f.id))
            .cloned()
            .collect();
        let was_decided = outcome
            .acceptances
            .iter()
            .any(|earlier| earlier.criterion == criterion);
        if was_decided || open.contains(&criterion) {
            Ok(())
        } else if outcome.criteria.iter().any(|c| c.id == criterion) {
            Err(AcceptanceError::Observable { criterion })
        } else {
            Err(AcceptanceError::UnknownCriterion { criterion, open })
        }
    }
}

/// Why a person's decision was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AcceptanceError {
    /// Only evidence can settle the criterion.
    #[error(
        "a host can observe `{criterion}`, so only evidence settles it; run the closeout again"
    )]
    Observable {
        /// The criterion.
        criterion: CriterionId,
    },
    /// The closeout has no such criterion or report finding.
    #[error("the closeout has no criterion `{}`; {}", one_line(criterion.as_str()), advise(criterion, open))]
    UnknownCriterion {
        /// What was asked for.
        criterion: CriterionId,
        /// What a person can decide.
        open: Vec<CriterionId>,
    },
    /// The decision is about another commit or contract version than the unit's newest closeout.
    #[error("the unit has since closed out at another commit or contract version")]
    Superseded,
    /// The decision does not say who made it.
    #[error("the name of the person deciding cannot be recorded: {reason}")]
    InvalidName {
        /// What is wrong with the name.
        reason: &'static str,
    },
    /// The note is past the limit.
    #[error("the note is longer than {limit} characters")]
    NoteTooLong {
        /// The limit.
        limit: usize,
    },
}

fn advise(criterion: &CriterionId, open: &[CriterionId]) -> String {
    let open: Vec<_> = open.iter().map(CriterionId::as_str).collect();
    match nearest(criterion.as_str(), open.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if open.is_empty() => "nothing in it needs a person".to_owned(),
        None => format!("a person can decide: {}", shorten(&open.join(", "), 400)),
    }
}
