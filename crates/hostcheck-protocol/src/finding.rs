use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::wire_names;

/// How much a finding matters, least first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Worth a look; refuses nothing.
    Advisory,
    /// A reason to refuse the unit, or to hold it for a person.
    Blocking,
    /// Blocking, and urgent.
    Critical,
}

wire_names!(Severity { Info => "info", Advisory => "advisory", Blocking => "blocking", Critical => "critical" });

impl Severity {
    /// Tells whether this is `Blocking` or `Critical`.
    pub fn blocks(self) -> bool {
        self >= Self::Blocking
    }
}

/// Which tree a location is in.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The unit's commit.
    #[default]
    Revision,
    /// The merge base, as for a test that the unit deleted.
    Base,
}

/// A place in the repository.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[non_exhaustive]
pub struct Location {
    /// The path from the repository's root.
    pub path: String,
    /// The line, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The column, in characters from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// How many characters are meant, from the column on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
    /// The tree that the path and line refer to.
    #[serde(default)]
    pub side: Side,
}

impl Location {
    /// Points at a file of the unit's commit.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            line: None,
            column: None,
            length: None,
            side: Side::Revision,
        }
    }

    /// Narrows it to a line, counted from 1.
    #[must_use]
    pub fn with_line(mut self, line: u32) -> Self {
        self.line = Some(line);
        self
    }

    /// Narrows it to a column, counted in characters from 1.
    #[must_use]
    pub fn with_column(mut self, column: u32) -> Self {
        self.column = Some(column);
        self
    }

    /// Says how many characters are meant.
    #[must_use]
    pub fn with_length(mut self, length: u32) -> Self {
        self.length = Some(length);
        self
    }

    /// Points into the merge base instead.
    #[must_use]
    pub fn in_base(mut self) -> Self {
        self.side = Side::Base;
        self
    }
}

/// Writes `path:line:column`, as far as they are known.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        [self.line, self.column]
            .into_iter()
            .map_while(|n| n)
            .try_for_each(|n| write!(f, ":{n}"))
    }
}

/// One thing that was seen, and where.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of finding in the check's own vocabulary, such as `regression`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// One sentence for a person.
    pub message: String,
    /// Where it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// Whole source lines, the first of them the location's line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    /// The id of the test concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The contract JSON that would allow the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exemption: Option<serde_json::Value>,
    /// Further lines, such as a compiler's words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Whether it is advisory only because a person approved the change behind it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// Whether it only gives a place to what another finding of the same evidence says.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restates: bool,
}

impl Finding {
    /// Makes a finding with no location.
    pub fn new(severity: Severity, code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity,
            message: message.into(),
            location: None,
            snippet: None,
            test: None,
            exemption: None,
            detail: None,
            approved: false,
            restates: false,
        }
    }

    /// Makes a finding that is a reason to refuse.
    pub fn blocking(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Blocking, code, message)
    }

    /// Makes a finding that is worth a look.
    pub fn advisory(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Advisory, code, message)
    }

    /// Makes a finding that is worth knowing.
    pub fn info(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Info, code, message)
    }

    /// Says where it is.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.location = Some(location);
        self
    }

    /// Adds whole source lines, starting at the location's line.
    #[must_use]
    pub fn with_snippet(mut self, snippet: impl Into<String>) -> Self {
        self.snippet = Some(snippet.into());
        self
    }

    /// Names the test concerned.
    #[must_use]
    pub fn with_test(mut self, test: impl Into<String>) -> Self {
        self.test = Some(test.into());
        self
    }

    /// Adds the contract JSON that would allow the change.
    #[must_use]
    pub fn with_exemption(mut self, exemption: impl Into<serde_json::Value>) -> Self {
        self.exemption = Some(exemption.into());
        self
    }

    /// Adds further lines, such as a compiler's words.
    #[must_use]
    pub fn with_detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }
}
