use std::fmt;

use hostcheck_protocol::{Evidence, InconclusiveCause};

/// Why a check could not judge. Any error converts into it with `?`.
#[derive(Clone, Debug)]
pub struct CheckError {
    message: String,
}

impl CheckError {
    /// An error with this explanation.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
        }
    }

    pub(crate) fn into_evidence(self) -> Evidence {
        Evidence::inconclusive(InconclusiveCause::Environment, self.message)
    }
}

impl<E: std::error::Error> From<E> for CheckError {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
