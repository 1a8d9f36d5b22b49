//! A person's yes to changes that they were shown, and taking it back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::acceptance::MAX_NOTE_CHARS;
use crate::id::id_fault;
use crate::text::{one_line, shorten};
use crate::{ChangeId, Outcome, Revision};

/// The fewest digits that may stand for a change's id.
const MIN_PREFIX: usize = 6;

/// A person's approval of some of a unit's [changes](crate::ReviewChange). It holds in that unit's
/// later closeouts for as long as those changes stay exactly as they were shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Approval {
    /// The changes.
    pub changes: Vec<ChangeId>,
    /// The commit that was shown.
    pub revision: Revision,
    /// Who approved them.
    pub by: String,
    /// Their reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// When the store recorded it, in seconds since the epoch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recorded_at: Option<u64>,
}

impl Approval {
    /// Approves all the changes in the [`review`](Outcome::review) of the outcome that was shown.
    pub fn of(shown: &Outcome, by: impl Into<String>) -> Self {
        Self {
            changes: shown.review.iter().map(|it| it.id.clone()).collect(),
            revision: shown.revision.clone(),
            by: by.into().trim().to_owned(),
            note: None,
            recorded_at: None,
        }
    }

    /// Narrows it to these changes, each named by its id or by the first six or more digits of it.
    pub fn only(
        mut self,
        changes: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, ApprovalError> {
        self.changes = choose(&self.changes, changes)?;
        Ok(self)
    }

    /// Adds the person's reason.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Checks that a person may say this of the unit's newest outcome.
    #[doc(hidden)]
    pub fn validate(&self, newest: &Outcome) -> Result<(), ApprovalError> {
        validate_signature(&self.by, self.note.as_deref())?;
        if self.revision != newest.revision {
            return Err(ApprovalError::Superseded {
                newest: newest.revision.clone(),
            });
        }
        if self.changes.is_empty() || newest.review.is_empty() {
            return Err(ApprovalError::NothingToApprove);
        }
        let is_open = |id: &&ChangeId| newest.review.iter().any(|it| it.id == **id);
        match self.changes.iter().find(|id| !is_open(id)) {
            Some(id) => Err(unknown(id.as_str())),
            None => Ok(()),
        }
    }
}

/// A person's taking back of approvals.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Withdrawal {
    /// The changes that are no longer approved.
    pub changes: Vec<ChangeId>,
    /// Who took them back.
    pub by: String,
    /// Their reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Withdrawal {
    /// Takes back every approval that the unit has.
    pub fn new(by: impl Into<String>) -> Self {
        Self {
            changes: Vec::new(),
            by: by.into().trim().to_owned(),
            note: None,
        }
    }

    /// Narrows it to these changes, each named by its id or by the first six or more digits of it.
    #[must_use]
    pub fn only(mut self, changes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.changes = changes.into_iter().map(|it| it.as_ref().into()).collect();
        self
    }

    /// Adds the person's reason.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Gives it the whole ids of what it takes back, among the approvals that are in force.
    #[doc(hidden)]
    pub fn resolve(mut self, in_force: &[Approval]) -> Result<Self, ApprovalError> {
        validate_signature(&self.by, self.note.as_deref())?;
        let approved: Vec<_> = in_force.iter().flat_map(|it| it.changes.clone()).collect();
        self.changes = match (approved.is_empty(), self.changes.is_empty()) {
            (true, _) => return Err(ApprovalError::NothingToWithdraw),
            (false, true) => approved,
            (false, false) => choose(&approved, &self.changes)?,
        };
        Ok(self)
    }

    /// Takes its changes out of `approvals`.
    #[doc(hidden)]
    pub fn apply(&self, approvals: &mut Vec<Approval>) {
        keep_changes(approvals, |id| !self.changes.contains(id));
    }
}

/// Narrows each approval to the changes that are `wanted`, and drops those that have none left.
pub(crate) fn keep_changes(approvals: &mut Vec<Approval>, wanted: impl Fn(&ChangeId) -> bool) {
    approvals.retain_mut(|approval| {
        approval.changes.retain(&wanted);
        !approval.changes.is_empty()
    });
}

fn choose(
    known: &[ChangeId],
    named: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<ChangeId>, ApprovalError> {
    let mut chosen = Vec::new();
    for name in named {
        let name = name.as_ref().trim();
        let mut fitting = known
            .iter()
            .filter(|id| name.len() >= MIN_PREFIX && id.as_str().starts_with(name));
        let id = fitting.next().ok_or_else(|| unknown(name))?;
        if fitting.any(|other| other != id) {
            return Err(unknown(name));
        }
        if !chosen.contains(id) {
            chosen.push(id.clone());
        }
    }
    Ok(chosen)
}

fn unknown(name: &str) -> ApprovalError {
    ApprovalError::UnknownChange {
        change: shorten(name, 80).into_owned(),
    }
}

fn validate_signature(by: &str, note: Option<&str>) -> Result<(), ApprovalError> {
    if let Some(reason) = id_fault(by) {
        return Err(ApprovalError::InvalidName { reason });
    }
    match note.is_some_and(|note| note.chars().count() > MAX_NOTE_CHARS) {
        true => Err(ApprovalError::NoteTooLong {
            limit: MAX_NOTE_CHARS,
        }),
        false => Ok(()),
    }
}

/// Why an approval or a withdrawal was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ApprovalError {
    /// The unit passes, or fails for a reason that no approval lifts.
    #[error(
        "there is nothing to approve: the unit passes, or no approval would make it pass, as with a red suite or a protected path"
    )]
    NothingToApprove,
    /// The unit has no approval.
    #[error("the unit has no approval to withdraw")]
    NothingToWithdraw,
    /// The unit has closed out at another commit since it was shown.
    #[error("the unit has moved on: its newest closeout is of {newest}")]
    #[non_exhaustive]
    Superseded {
        /// The commit of its newest closeout.
        newest: Revision,
    },
    /// The name fits none of the changes, or several.
    #[error(
        "`{}` does not name one of the unit's changes; give six or more digits of an id",
        one_line(change)
    )]
    #[non_exhaustive]
    UnknownChange {
        /// What was asked for.
        change: String,
    },
    /// It does not say who made it.
    #[error("the name of the person deciding cannot be recorded: {reason}")]
    #[non_exhaustive]
    InvalidName {
        /// What is wrong with the name.
        reason: &'static str,
    },
    /// The note is past the limit.
    #[error("the note is longer than {limit} characters")]
    #[non_exhaustive]
    NoteTooLong {
        /// The limit.
        limit: usize,
    },
}
