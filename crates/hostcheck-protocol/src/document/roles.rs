use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lenient;
use super::validate::{self, Checked};
use crate::RepoPath;

/// Files, folders or globs by their role. All but source runs as the base has it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SettledRoles {
    /// The code being checked. It runs as the unit left it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub source: Vec<RepoPath>,
    /// Files that hold tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub test: Vec<RepoPath>,
    /// Helpers and data of the tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub support: Vec<RepoPath>,
    /// Configuration and scripts of the test command and of the checks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "lenient::list")]
    pub config: Vec<RepoPath>,
}

impl SettledRoles {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn rules(&self) -> Checked {
        let lists = [
            ("roles.source", &self.source),
            ("roles.test", &self.test),
            ("roles.support", &self.support),
            ("roles.config", &self.config),
        ];
        for (position, (place, paths)) in lists.iter().enumerate() {
            validate::paths(place, paths)?;
            for (other, earlier) in &lists[..position] {
                if let Some(index) = paths.iter().position(|path| earlier.contains(path)) {
                    let problem = format!(
                        "`{}` is in `{other}` too, and a file has one role",
                        paths[index]
                    );
                    return validate::invalid(format!("{place}[{index}]"), problem);
                }
            }
        }
        Ok(())
    }
}
