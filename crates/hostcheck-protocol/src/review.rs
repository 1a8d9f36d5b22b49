//! Changes that refuse a unit until a person approves them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::evidence::is_zero;
use crate::{ChangeId, Location};

/// One thing that the unit changed about how it is judged, such as a test's expected value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReviewChange {
    /// A digest of what it changes and of the tests that it concerns. Line numbers are not in it.
    pub id: ChangeId,
    /// What it is, in one line.
    pub summary: String,
    /// The text before and after.
    pub differences: Vec<Difference>,
    /// How many more differences were left out to bound the record's size. The id covers them.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub omitted: u64,
}

/// Some lines as they were, and as they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// Where they are, or where they were if they are gone.
    pub location: Location,
    /// The test that holds them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The old lines; empty where the unit only added some.
    pub before: String,
    /// The new lines; empty where the unit only removed some.
    pub after: String,
}

impl Difference {
    /// Describes lines at a place, outside any test.
    #[doc(hidden)]
    pub fn new(location: Location, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self {
            location,
            test: None,
            before: before.into(),
            after: after.into(),
        }
    }
}

impl ReviewChange {
    /// Makes a change whose id binds its differences, and whatever else is `bound`.
    #[doc(hidden)]
    pub fn new(
        summary: impl Into<String>,
        differences: Vec<Difference>,
        bound: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut digest = Sha256::new();
        let mut add = |text: &str| {
            digest.update((text.len() as u64).to_le_bytes());
            digest.update(text);
        };
        add(&differences.len().to_string());
        for difference in &differences {
            add(&difference.location.path);
            add(difference.test.as_deref().unwrap_or_default());
            add(&difference.before);
            add(&difference.after);
        }
        bound.into_iter().for_each(|text| add(text.as_ref()));
        Self {
            id: hex::encode(&digest.finalize()[..16]).into(),
            summary: summary.into(),
            differences,
            omitted: 0,
        }
    }
}
