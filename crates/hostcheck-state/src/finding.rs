use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::InvalidCheck;

/// The code of the error that refuses a malformed [`CheckFinding`].
pub const INVALID_CHECK_FINDING_CODE: &str = "INVALID_CHECK_FINDING";

/// What a check saw, and where. The stored shape is fixed: it has no other key.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckFinding {
    /// The checker's own name for this sort of finding.
    pub code: String,
    /// The part of the entity that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// What was seen, for a person to read.
    pub message: String,
    /// A quotation or a reference that backs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
}

impl CheckFinding {
    /// Makes a finding with no section or evidence.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            section: None,
            message: message.into(),
            evidence: None,
        }
    }

    /// Names the part of the entity.
    #[must_use]
    pub fn section(mut self, section: impl Into<String>) -> Self {
        self.section = Some(section.into());
        self
    }

    /// Adds the evidence.
    #[must_use]
    pub fn evidence(mut self, evidence: impl Into<String>) -> Self {
        self.evidence = Some(evidence.into());
        self
    }

    /// Refuses a finding with a blank field.
    pub fn validate(&self) -> Result<(), InvalidCheck> {
        let blank = crate::check::first_blank([
            ("code", Some(self.code.as_str())),
            ("section", self.section.as_deref()),
            ("message", Some(self.message.as_str())),
            ("evidence", self.evidence.as_deref()),
        ]);
        blank.map_or(Ok(()), |field| {
            Err(InvalidCheck::Finding(format!("`{field}` is blank")))
        })
    }
}

/// Reads and validates a JSON object.
impl FromStr for CheckFinding {
    type Err = InvalidCheck;

    fn from_str(json: &str) -> Result<Self, InvalidCheck> {
        let json = json.trim_start_matches('\u{feff}');
        // serde would also fill the fields from an array, by position.
        if !json.trim_start().starts_with('{') {
            return Err(InvalidCheck::Finding("it is not a JSON object".to_owned()));
        }
        let finding: Self =
            serde_json::from_str(json).map_err(|error| InvalidCheck::Finding(error.to_string()))?;
        finding.validate()?;
        Ok(finding)
    }
}
