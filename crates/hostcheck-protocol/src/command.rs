use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the tests of one run ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TestCounts {
    /// Tests that passed.
    pub passed: u64,
    /// Tests that failed.
    pub failed: u64,
    /// Tests that were skipped, or otherwise neither passed nor failed.
    pub skipped: u64,
}

impl TestCounts {
    /// Gathers the three counts.
    pub fn new(passed: u64, failed: u64, skipped: u64) -> Self {
        Self {
            passed,
            failed,
            skipped,
        }
    }
}

/// One command that a check ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandRun {
    /// What the run was for, such as `base` or `lint`.
    pub label: String,
    /// The command line.
    pub command: String,
    /// Its exit code; absent where it was killed or never started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    /// How long it ran, in milliseconds.
    pub duration_ms: u64,
    /// The tools that ran it, such as `node v22.1.0`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toolchain: Option<String>,
    /// Whether the result is that of an earlier run of the same thing.
    #[serde(default)]
    pub cached: bool,
    /// What a recognised runner reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestCounts>,
}

impl CommandRun {
    /// Describes a run; `exit` is `None` where it was killed or never started.
    pub fn new(
        label: impl Into<String>,
        command: impl Into<String>,
        exit: Option<i32>,
        duration: Duration,
    ) -> Self {
        Self {
            label: label.into(),
            command: command.into(),
            exit,
            duration_ms: milliseconds(duration),
            toolchain: None,
            cached: false,
            tests: None,
        }
    }

    /// Names the tools that ran it.
    #[must_use]
    pub fn with_toolchain(mut self, toolchain: impl Into<String>) -> Self {
        self.toolchain = Some(toolchain.into());
        self
    }

    /// Says whether the result is that of an earlier run.
    #[must_use]
    pub fn with_cached(mut self, cached: bool) -> Self {
        self.cached = cached;
        self
    }

    /// Adds the runner's counts.
    #[must_use]
    pub fn with_tests(mut self, tests: TestCounts) -> Self {
        self.tests = Some(tests);
        self
    }
}

pub(crate) fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
