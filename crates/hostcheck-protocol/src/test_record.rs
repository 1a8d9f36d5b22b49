use serde::{Deserialize, Serialize};

use crate::names::wire_names;

/// One test in one run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TestRecord {
    /// The run: `base`, `inherited`, `unit`, `withheld`, or one such as `inherited, rewired`.
    pub run: String,
    /// The test, as a contract names it: `file::group::name`.
    pub id: String,
    /// What became of it.
    pub status: TestStatus,
    /// The folder of the project whose command ran it, `.` for the repository's root.
    pub project: String,
    /// How long it took, where the runner says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    /// Why it failed, in the runner's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Whether it failed and then passed when the run was repeated. It counts as passed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// Whether the run had withheld tests in it, so that the agent must not see it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
}

impl TestRecord {
    #[doc(hidden)]
    pub fn new(run: &str, project: &str, id: String, status: TestStatus) -> Self {
        Self {
            run: run.to_owned(),
            id,
            status,
            project: if project.is_empty() { "." } else { project }.to_owned(),
            duration_ms: None,
            message: None,
            flaky: false,
            withheld: false,
        }
    }
}

/// What became of a test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TestStatus {
    /// It ran and passed.
    Passed,
    /// It failed, erred or timed out.
    Failed,
    /// Its result counts for nothing: it was skipped, or is marked as expected to fail.
    Skipped,
}

wire_names!(TestStatus { Passed => "passed", Failed => "failed", Skipped => "skipped" });
