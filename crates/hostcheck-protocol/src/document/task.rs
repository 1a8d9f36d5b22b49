use serde::{Deserialize, Deserializer, de};

use super::read::{Origin, document};
use super::validate::{self, Checked};

/// A benchmark's task, as a row of SWE-bench gives it. The row's other fields are ignored.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Task {
    /// The task's name.
    pub instance_id: Option<String>,
    /// The commit that the agent started from.
    pub base_commit: String,
    /// The patch that brings the tests which the agent never saw.
    pub test_patch: String,
    /// The tests that fail at the base, and must now pass.
    #[serde(rename = "FAIL_TO_PASS", deserialize_with = "list_or_its_json")]
    pub fail_to_pass: Vec<String>,
    /// The tests that pass at the base, and must still pass.
    #[serde(rename = "PASS_TO_PASS", deserialize_with = "list_or_its_json")]
    pub pass_to_pass: Vec<String>,
    #[serde(skip)]
    origin: Origin,
}

document!(Task);

impl Task {
    fn rules(&self) -> Checked {
        if self.base_commit.trim().is_empty() {
            return validate::invalid("base_commit".to_owned(), "is blank");
        } else if self.fail_to_pass.is_empty() && self.pass_to_pass.is_empty() {
            return validate::invalid(
                "FAIL_TO_PASS".to_owned(),
                "names no test, so any patch would resolve the task",
            );
        }
        Ok(())
    }
}

/// The published data sets hold each list as a string of JSON.
fn list_or_its_json<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let list = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(json) => serde_json::from_str(&json),
        list => serde_json::from_value(list),
    };
    list.map_err(|_| de::Error::custom("must be a list of test ids, or such a list as JSON text"))
}
