use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{shorten, steers};

const MAX_ID_BYTES: usize = 255;

/// Lets a newtype over `String` be read, shown and compared as text.
macro_rules! text_newtype {
    ($name:ident) => {
        impl $name {
            /// Returns the text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}
pub(crate) use text_newtype;

macro_rules! plain_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[schemars(inline)]
        pub struct $name(String);

        text_newtype!($name);

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }
    };
}

plain_id! {
    /// Names a contract, across its versions.
    ContractId
}
plain_id! {
    /// Names a criterion of a contract, or a report finding that needs a person.
    CriterionId
}
plain_id! {
    /// Joins a closeout's audit entry to its record in the check ledger.
    CloseoutId
}
plain_id! {
    /// Names a change to review by its content.
    ChangeId
}
plain_id! {
    /// A full commit id, in hexadecimal.
    Revision
}
plain_id! {
    /// A digest of the rules and the merge base that a closeout was judged by.
    RulesPin
}

impl Revision {
    /// Returns the first twelve digits, for people to read.
    pub fn short(&self) -> &str {
        self.0.get(..12).unwrap_or(&self.0)
    }
}

impl ChangeId {
    /// Returns the first eight digits, for people to read and type.
    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

/// Names a unit of work. A branch name such as `feature/x` or `fix#12` will do.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct UnitId(String);

text_newtype!(UnitId);

impl UnitId {
    /// Refuses an id that is blank, over 255 bytes, holds a control character, or could lead out
    /// of a folder where a harness uses it as a path.
    pub fn new(id: impl Into<String>) -> Result<Self, InvalidUnitId> {
        let id = id.into();
        let leaves_folder = || id.split('/').any(|part| matches!(part, "" | "." | ".."));
        let fault = id_fault(&id)
            .or_else(|| id.contains('\\').then_some("it holds a backslash"))
            .or_else(|| leaves_folder().then_some("a part between slashes is empty, `.` or `..`"));
        match fault {
            Some(reason) => Err(InvalidUnitId { id, reason }),
            None => Ok(Self(id)),
        }
    }
}

impl TryFrom<String> for UnitId {
    type Error = InvalidUnitId;

    fn try_from(id: String) -> Result<Self, InvalidUnitId> {
        Self::new(id)
    }
}

impl FromStr for UnitId {
    type Err = InvalidUnitId;

    fn from_str(id: &str) -> Result<Self, InvalidUnitId> {
        Self::new(id)
    }
}

/// Text that cannot name a unit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidUnitId {
    id: String,
    reason: &'static str,
}

impl fmt::Display for InvalidUnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?} cannot be a unit id: {}",
            shorten(&self.id, 80),
            self.reason
        )
    }
}

impl std::error::Error for InvalidUnitId {}

/// Says why text cannot serve as any id or name.
pub(crate) fn id_fault(id: &str) -> Option<&'static str> {
    if id.trim().is_empty() {
        Some("it is blank")
    } else if id.len() > MAX_ID_BYTES {
        Some("it is longer than 255 bytes")
    } else if id.chars().any(steers) {
        Some("it holds a control character")
    } else if id.trim() != id {
        Some("it begins or ends with a space")
    } else {
        None
    }
}
