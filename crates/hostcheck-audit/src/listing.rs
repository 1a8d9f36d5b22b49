use hostcheck_protocol::{Outcome, RecoveryAction, Revision, Standing, UnitId};
use serde::Serialize;

/// One line of [`Store::units`](crate::Store::units).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedUnit {
    /// The unit.
    pub unit: UnitId,
    /// Where it stands at `revision`. The store cannot know whether the unit has moved on since.
    pub standing: Standing,
    /// What its newest closeout judged.
    pub revision: Revision,
    /// When that was recorded, in seconds since the epoch.
    pub recorded_at: Option<u64>,
    /// What that closeout said to do next, if it did not pass.
    pub action: Option<RecoveryAction>,
}

impl ListedUnit {
    pub(crate) fn new(newest: Outcome, standing: Standing) -> Self {
        Self {
            unit: newest.unit,
            standing,
            revision: newest.revision,
            recorded_at: newest.recorded_at,
            action: newest.recovery.map(|recovery| recovery.action),
        }
    }
}
