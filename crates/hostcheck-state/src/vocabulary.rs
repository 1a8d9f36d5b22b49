use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::InvalidCheck;

/// The wire names of every [`Verdict`].
pub const VERDICTS: [&str; 2] = [Verdict::Ok.as_str(), Verdict::Failed.as_str()];

/// What a check concluded. There are two answers for good: detail belongs in the finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Verdict {
    /// The entity passed.
    Ok,
    /// The entity did not pass.
    Failed,
}

impl Verdict {
    /// Reads a wire name. Letter case matters: `FAILED` is no verdict.
    pub fn from_wire(name: &str) -> Option<Self> {
        [Self::Ok, Self::Failed]
            .into_iter()
            .find(|verdict| verdict.as_str() == name)
    }

    /// Returns the wire name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
        }
    }
}

impl FromStr for Verdict {
    type Err = InvalidCheck;

    fn from_str(name: &str) -> Result<Self, InvalidCheck> {
        Self::from_wire(name).ok_or_else(|| InvalidCheck::Verdict(name.to_owned()))
    }
}

impl TryFrom<String> for Verdict {
    type Error = InvalidCheck;

    fn try_from(name: String) -> Result<Self, InvalidCheck> {
        name.parse()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The part that a checker declared it was playing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Role {
    /// Wrote the entity.
    Author,
    /// Checks the entity.
    Checker,
    /// Checks it again, after another checker.
    Verifier,
    /// Declared nothing.
    #[default]
    Unspecified,
    /// A word that another program wrote. It is kept when read, and refused in a new check.
    Unknown(String),
}

impl Role {
    /// Returns the wire name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Author => "author",
            Self::Checker => "checker",
            Self::Verifier => "verifier",
            Self::Unspecified => "unspecified",
            Self::Unknown(name) => name,
        }
    }
}

impl FromStr for Role {
    type Err = InvalidCheck;

    fn from_str(name: &str) -> Result<Self, InvalidCheck> {
        [
            Self::Author,
            Self::Checker,
            Self::Verifier,
            Self::Unspecified,
        ]
        .into_iter()
        .find(|role| role.as_str() == name)
        .ok_or_else(|| InvalidCheck::Role(name.to_owned()))
    }
}

impl From<String> for Role {
    fn from(name: String) -> Self {
        name.parse().unwrap_or(Self::Unknown(name))
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.as_str().to_owned()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
