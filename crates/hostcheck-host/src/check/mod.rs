//! What a check is: the trait, its record and its options.

mod options;
mod record;

use std::sync::Arc;

use hostcheck_protocol::Evidence;

pub use options::{CheckOption, Options};
pub use record::RegistryRecord;

use crate::check_error::CheckError;
use crate::unit::Unit;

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

impl<C: Check + ?Sized> Check for Arc<C> {
    fn record(&self) -> RegistryRecord {
        (**self).record()
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        (**self).run(unit, options)
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        (**self).rules(unit)
    }
}

impl<C: Check + ?Sized> Check for Box<C> {
    fn record(&self) -> RegistryRecord {
        (**self).record()
    }

    fn run(&self, unit: &Unit<'_>, options: &Options) -> Result<Vec<Evidence>, CheckError> {
        (**self).run(unit, options)
    }

    fn rules(&self, unit: &Unit<'_>) -> String {
        (**self).rules(unit)
    }
}
