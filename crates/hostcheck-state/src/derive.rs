use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Brief, CheckRecord, Verdict};

/// What an entity's newest record says about the entity as it is now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    /// There is no record.
    NeverChecked,
    /// The current content passed.
    CheckedOk,
    /// The current content failed.
    CheckFailed,
    /// The content or the rules have moved since, so the verdict says nothing, whichever it was.
    CheckStale,
}

impl CheckState {
    /// Returns the wire name.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::NeverChecked => "never_checked",
            Self::CheckedOk => "checked_ok",
            Self::CheckFailed => "check_failed",
            Self::CheckStale => "check_stale",
        }
    }
}

impl fmt::Display for CheckState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Derives a state from the newest record and the current hash: all that a verification needs.
///
/// It is [`derive_state_pinned`] with no pin in force, so a pinned record comes out stale.
pub fn derive_state(latest: Option<&CheckRecord>, current_hash: &str) -> CheckState {
    derive_state_pinned(latest, current_hash, None)
}

/// Derives a state from the newest record, the current hash and the current pin.
///
/// A record with a pin is stale once the pin has changed or gone. One without ignores the pin.
pub fn derive_state_pinned(
    latest: Option<&CheckRecord>,
    current_hash: &str,
    current_pin: Option<&str>,
) -> CheckState {
    derive(latest.map(Brief::from), current_hash, current_pin)
}

pub(crate) fn derive(latest: Option<Brief<'_>>, hash: &str, pin: Option<&str>) -> CheckState {
    let Some(latest) = latest else {
        return CheckState::NeverChecked;
    };
    let checked = (latest.hash.as_bytes(), latest.pin.map(str::as_bytes));
    derive_from_bytes(latest.verdict, checked, hash, pin)
}

/// Takes the record's hash and pin as a snapshot keeps them, to save checking that they are text.
#[inline(always)]
pub(crate) fn derive_from_bytes(
    verdict: Verdict,
    (checked_hash, checked_pin): (&[u8], Option<&[u8]>),
    hash: &str,
    pin: Option<&str>,
) -> CheckState {
    let fresh = checked_hash == hash.as_bytes()
        && (checked_pin.is_none() || checked_pin == pin.map(str::as_bytes));
    match (fresh, verdict) {
        (false, _) => CheckState::CheckStale,
        (true, Verdict::Ok) => CheckState::CheckedOk,
        (true, Verdict::Failed) => CheckState::CheckFailed,
    }
}
