//! What a unit changed about its tests.
//!
//! The input is each file of the suite twice: as the inherited run had it, and as the unit has it.
//! [`rewire`] finds the edits that only keep the suite attached to the source, which need no
//! review. [`changes`] groups the rest by cause, for a person to approve.
//!
//! Nothing here reads a repository or starts a process.

mod alias;
mod align;
mod cause;
mod changes;
mod concern;
mod diff;
mod file;
mod renames;
mod shown;
mod wiring;

pub use changes::changes;
pub use concern::{Concern, Fate};
pub use file::{ChangedText, UnitText};
pub use wiring::{Rewired, WiringFacts, rewire};
