use hostcheck_protocol::{Outcome, Revision, RulesPin, Standing};
use hostcheck_state::{CheckRecord, CheckState, derive_state_pinned};
use serde::Serialize;

use crate::conformance::confirms;

/// Where a unit stands at its current commit and rules, going by the records alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnitStatus {
    /// What the check ledger's newest pass or fail says of the current commit and rules.
    pub state: CheckState,
    /// Whether the unit may go on. Gate on this: the state knows nothing of people's decisions,
    /// nor of an inconclusive closeout since.
    pub standing: Standing,
    /// The newest closeout with the decisions made since, whichever commit it judged.
    pub outcome: Option<Outcome>,
    #[serde(skip)]
    is_current: bool,
}

impl UnitStatus {
    pub(crate) fn derive(
        outcome: Option<Outcome>,
        record: Option<&CheckRecord>,
        revision: &Revision,
        pin: &RulesPin,
    ) -> Self {
        let state = derive_state_pinned(record, revision.as_str(), Some(pin.as_str()));
        let current = outcome
            .as_ref()
            .filter(|outcome| outcome.revision == *revision && outcome.pin == *pin);
        let standing = match current {
            _ if state == CheckState::CheckFailed => Standing::Refused,
            Some(outcome) if outcome.standing == Standing::Refused || confirms(record, outcome) => {
                outcome.standing
            }
            _ => Standing::Undecided,
        };
        Self {
            is_current: current.is_some_and(|outcome| outcome.standing == standing),
            state,
            standing,
            outcome,
        }
    }

    /// Tells whether `outcome` judged the current commit under the current rules, and still holds.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Tells whether the unit may go on.
    pub fn is_ready(&self) -> bool {
        self.standing == Standing::Ready
    }
}
