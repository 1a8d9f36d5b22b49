use serde::{Deserialize, Serialize};

use crate::{CheckRecord, Role};

/// Whether a check was made by someone other than the entity's authors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Independence {
    /// A declared checker or verifier, who is none of the authors, all of whom are known.
    ConfirmedIndependent,
    /// The checker is among the authors.
    SelfChecked,
    /// An identity is missing, or the checker did not declare a checking role.
    Unconfirmable,
}

impl Independence {
    /// Returns the wire name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ConfirmedIndependent => "confirmed_independent",
            Self::SelfChecked => "self_checked",
            Self::Unconfirmable => "unconfirmable",
        }
    }
}

/// Compares a record's checker with the entity's authors, `None` being one without an identity.
///
/// Identities that differ only in letter case or surrounding space count as the same person.
pub fn independence<'a>(
    record: &CheckRecord,
    authors: impl IntoIterator<Item = Option<&'a str>>,
) -> Independence {
    let Some(checker) = comparable(record.identity.as_deref()) else {
        return Independence::Unconfirmable;
    };
    let authors: Vec<_> = authors.into_iter().map(comparable).collect();
    let all_known = !authors.is_empty() && authors.iter().all(Option::is_some);
    if authors.contains(&Some(checker)) {
        Independence::SelfChecked
    } else if all_known && matches!(record.role, Role::Checker | Role::Verifier) {
        Independence::ConfirmedIndependent
    } else {
        Independence::Unconfirmable
    }
}

fn comparable(identity: Option<&str>) -> Option<String> {
    identity
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_lowercase)
}
