use std::fmt;

use hostcheck_protocol::{Evidence, InconclusiveCause};

use crate::{Options, RegistryRecord, Unit};

/// Something that the host observes about a unit's commit.
///
/// The built-in checks and a harness's own implement the same trait. Add one with
/// [`Closeout::register`](crate::Closeout::register), and name it in a workload.
pub trait Check: Send + Sync {
    /// Says what the check is called, what it is for, and what it cannot see.
    fn record(&self) -> RegistryRecord;

    /// Examines the unit. An error, or no evidence at all, makes the check inconclusive.
    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError>;

    /// Describes any rules that the check takes from outside the workload, contract and manifest.
    ///
    /// The text goes into the pin, so a recorded verdict goes stale when it changes. It must be
    /// cheap to compute, and must run nothing.
    fn rules(&self, _unit: &Unit<'_>) -> String {
        String::new()
    }
}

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
