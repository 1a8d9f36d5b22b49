use hostcheck_protocol::{CommandRun, TechnicalVerdict, TestStatus, json_for_terminal};
use serde::Serialize;

/// Whether a patch resolves a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grade {
    /// The task's name.
    pub instance_id: Option<String>,
    /// Whether every named test holds.
    pub resolved: bool,
    /// `pass` where it is resolved. `inconclusive` says that the patch may not be to blame: the
    /// tests could not run, or ran out of time, or fail without the patch though they should not.
    pub verdict: TechnicalVerdict,
    /// Why it is not resolved.
    pub reason: Option<String>,
    /// The tests that must now pass, in the task's order.
    pub fail_to_pass: Vec<GradedTest>,
    /// The tests that must still pass.
    pub pass_to_pass: Vec<GradedTest>,
    /// The commands that ran.
    pub commands: Vec<CommandRun>,
}

impl Grade {
    /// The grade as JSON, ending in a newline.
    pub fn to_json(&self) -> String {
        json_for_terminal(serde_json::to_string_pretty(self))
    }
}

/// One test that a task names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GradedTest {
    /// Its id, as the task spells it.
    pub id: String,
    /// What became of it; `None` if no such test ran.
    pub status: Option<TestStatus>,
    /// Whether that is what the task asks.
    pub holds: bool,
    /// Why it failed, in the runner's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}
