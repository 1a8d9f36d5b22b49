use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::InvalidCheck;

/// The wire names of every [`CheckKind`].
pub const CHECK_KINDS: [&str; 2] = [
    CheckKind::Verification.as_str(),
    CheckKind::Conformance.as_str(),
];

/// What a caller's own kind starts with, so that a mistyped engine kind is never taken for one.
pub const FOREIGN_KIND_PREFIX: &str = "x-";

/// One of the two questions that the ledger itself understands. Each has its own state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    /// Is the content right? Goes stale when the content moves.
    Verification,
    /// Does the content obey the rules? Goes stale when the content or the rules' pin moves.
    Conformance,
}

impl CheckKind {
    /// Reads a wire name.
    pub fn from_wire(name: &str) -> Option<Self> {
        [Self::Verification, Self::Conformance]
            .into_iter()
            .find(|kind| kind.as_str() == name)
    }

    /// Returns the wire name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Verification => "verification",
            Self::Conformance => "conformance",
        }
    }
}

impl fmt::Display for CheckKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The kind on a record: an engine kind, or a caller's own.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum RecordKind {
    /// Verification or conformance.
    Engine(CheckKind),
    /// `x-` and a name of lowercase letters, digits and inner hyphens. The string includes the
    /// prefix. It has a state of its own and never affects an engine kind's.
    Foreign(String),
}

impl RecordKind {
    /// Reads a wire name.
    pub fn from_wire(name: &str) -> Option<Self> {
        CheckKind::from_wire(name)
            .map(Self::Engine)
            .or_else(|| is_foreign_name(name).then(|| Self::Foreign(name.to_owned())))
    }

    /// Returns the wire name.
    pub fn as_wire(&self) -> &str {
        match self {
            Self::Engine(kind) => kind.as_str(),
            Self::Foreign(name) => name,
        }
    }

    /// Returns the engine kind, unless this one is foreign.
    pub fn engine_kind(&self) -> Option<CheckKind> {
        match self {
            Self::Engine(kind) => Some(*kind),
            Self::Foreign(_) => None,
        }
    }

    /// Refuses a [`RecordKind::Foreign`] that was built around a malformed name.
    pub fn validate(&self) -> Result<(), InvalidCheck> {
        match self {
            Self::Foreign(name) if !is_foreign_name(name) => Err(InvalidCheck::Kind(name.clone())),
            _ => Ok(()),
        }
    }

    pub(crate) fn is_verification(&self) -> bool {
        self.engine_kind() == Some(CheckKind::Verification)
    }
}

/// Tells whether [`RecordKind::from_wire`] accepts `name`, without allocating.
#[inline]
pub fn is_kind_name(name: &str) -> bool {
    CheckKind::from_wire(name).is_some() || is_foreign_name(name)
}

fn is_foreign_name(name: &str) -> bool {
    name.strip_prefix(FOREIGN_KIND_PREFIX).is_some_and(|rest| {
        !rest.is_empty()
            && rest.trim_matches('-').len() == rest.len()
            && rest
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    })
}

impl Default for RecordKind {
    fn default() -> Self {
        Self::Engine(CheckKind::Verification)
    }
}

impl From<CheckKind> for RecordKind {
    fn from(kind: CheckKind) -> Self {
        Self::Engine(kind)
    }
}

impl From<&RecordKind> for RecordKind {
    fn from(kind: &RecordKind) -> Self {
        kind.clone()
    }
}

impl FromStr for RecordKind {
    type Err = InvalidCheck;

    fn from_str(name: &str) -> Result<Self, InvalidCheck> {
        Self::from_wire(name).ok_or_else(|| InvalidCheck::Kind(name.to_owned()))
    }
}

impl TryFrom<String> for RecordKind {
    type Error = InvalidCheck;

    fn try_from(name: String) -> Result<Self, InvalidCheck> {
        name.parse()
    }
}

impl From<RecordKind> for String {
    fn from(kind: RecordKind) -> Self {
        kind.as_wire().to_owned()
    }
}

impl fmt::Display for RecordKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_wire())
    }
}
