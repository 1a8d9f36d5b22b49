use std::fmt;

use serde::Serialize;

use crate::{Position, RecordKind};

/// A line that cannot be understood, and what it might have been about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("line {line} is damaged: {cause}")]
#[non_exhaustive]
pub struct Damage {
    /// The line's number, from 1.
    pub line: u64,
    /// The byte at which the line starts.
    pub offset: u64,
    /// What is wrong with it.
    pub cause: DamageCause,
    /// The entities legible in it: several where lines ran together. `None` means it could be any.
    pub entities: Option<Vec<String>>,
    /// The kind legible in it. `None` means it could be any.
    pub kind: Option<RecordKind>,
}

impl Damage {
    /// Describes a line in which nothing is legible.
    #[doc(hidden)]
    pub fn new(position: Position, cause: DamageCause) -> Self {
        Self {
            line: position.line,
            offset: position.offset,
            cause,
            entities: None,
            kind: None,
        }
    }

    /// Tells whether the line might have been a record of `entity` and `kind`.
    pub fn might_concern(&self, entity: &str, kind: &RecordKind) -> bool {
        self.entities
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| name == entity))
            && self.kind.as_ref().is_none_or(|own| own == kind)
    }
}

/// What is wrong with a damaged line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum DamageCause {
    /// It is not UTF-8.
    NotUtf8,
    /// It is not one JSON object.
    NotJson {
        /// The parser's words.
        detail: String,
    },
    /// It is an object, but a field is missing, repeated or has a value that is not allowed.
    BadField {
        /// Which field or value.
        detail: String,
    },
    /// It is over the line limit, and was not read.
    TooLong {
        /// Its length in bytes.
        length: u64,
        /// The limit in bytes.
        limit: u64,
    },
}

impl fmt::Display for DamageCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotUtf8 => f.write_str("it is not UTF-8"),
            Self::NotJson { detail } => write!(f, "it is not one JSON object ({detail})"),
            Self::BadField { detail } => f.write_str(detail),
            Self::TooLong { length, limit } => {
                write!(f, "it is {length} bytes long, and the limit is {limit}")
            }
        }
    }
}
