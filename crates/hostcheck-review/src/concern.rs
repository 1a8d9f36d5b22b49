//! The reasons to refuse a unit that a change to its suite may explain.

use hostcheck_protocol::Difference;
use hostcheck_syntax::suite::TestName;

/// What became of an inherited test, or of a file of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It fails or does not load as inherited, and the unit's own suite reports no such thing.
    Fails,
    /// The unit's own suite does not run it.
    Stops,
    /// Its text shows that it is gone, switched off or weaker.
    Shrinks,
}

impl Fate {
    pub(crate) fn is_seen_in_a_run(self) -> bool {
        self != Self::Shrinks
    }
}

/// One reason to refuse the unit, which a change to its suite may explain.
#[derive(Clone, Debug)]
pub struct Concern {
    /// What happened.
    pub fate: Fate,
    /// The file that it is about, as the inherited run had it; empty for the run as a whole.
    pub file: String,
    /// The test, as that file writes it.
    pub test: Option<TestName>,
    /// What to show if the file's text shows nothing of it.
    pub otherwise: Option<Difference>,
}

impl Concern {
    /// A file fails or does not load as inherited. An empty path stands for the run as a whole.
    pub fn of_a_file(file: &str) -> Self {
        Self {
            fate: Fate::Fails,
            file: file.to_owned(),
            test: None,
            otherwise: None,
        }
    }
}
