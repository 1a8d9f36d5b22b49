use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use hostcheck_protocol::{Notation, Outcome, json_for_terminal, without_log_commands};

use crate::{github, junit, markdown, sarif, text};

/// A way to write a result down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// For a person at a terminal.
    #[default]
    Text,
    /// The [`Outcome`] itself.
    Json,
    /// For a pull request's comment.
    Markdown,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI system's test view.
    Junit,
    /// Workflow commands that GitHub Actions shows as annotations.
    Github,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Json,
        Self::Markdown,
        Self::Sarif,
        Self::Junit,
        Self::Github,
    ];

    /// Returns the name that `parse` reads.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Markdown => "markdown",
            Self::Sarif => "sarif",
            Self::Junit => "junit",
            Self::Github => "github",
        }
    }

    /// Renders without colour, and without what is withheld. A [`Renderer`] can change both.
    pub fn render(self, outcome: &Outcome) -> String {
        Renderer::new(self).render(outcome)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let known = Self::ALL
            .iter()
            .find(|format| format.as_str().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| UnknownFormat(name.to_owned()))
    }
}

/// A name that is no [`Format`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown format {0:?}: use text, json, markdown, sarif, junit or github")]
pub struct UnknownFormat(String);

/// A format, with choices.
#[derive(Debug, Clone, Default)]
pub struct Renderer {
    format: Format,
    colour: bool,
    withheld: bool,
}

impl Renderer {
    /// Starts with no colour, and without what is withheld.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    /// Says whether text has ANSI colours. No other format does.
    #[must_use]
    pub fn with_colour(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// Says whether withheld evidence shows its findings. Leave it off wherever an agent can read.
    #[must_use]
    pub fn with_withheld(self, withheld: bool) -> Self {
        Self { withheld, ..self }
    }

    /// Renders a result. The text ends in a newline.
    pub fn render(&self, outcome: &Outcome) -> String {
        let hides = !self.withheld && outcome.evidence.iter().any(|evidence| evidence.withheld);
        let mut outcome = if hides {
            Cow::Owned(outcome.for_agent())
        } else {
            Cow::Borrowed(outcome)
        };
        // These show the finding that is restated, and have no use for a second place.
        let is_prose = matches!(self.format, Format::Text | Format::Markdown | Format::Junit);
        let mut findings = outcome.evidence.iter().flat_map(|it| &it.findings);
        if is_prose && findings.any(|finding| finding.restates) {
            for evidence in &mut outcome.to_mut().evidence {
                evidence.findings.retain(|finding| !finding.restates);
            }
        }
        let for_a_log = |page: String, notation| without_log_commands(&page, notation).into_owned();
        match self.format {
            Format::Text => for_a_log(text::render(&outcome, self.colour), Notation::Plain),
            Format::Json => json_for_terminal(serde_json::to_string_pretty(&outcome)),
            Format::Markdown => for_a_log(markdown::render(&outcome), Notation::Plain),
            Format::Sarif => json_for_terminal(serde_json::to_string_pretty(&sarif::log(&outcome))),
            Format::Junit => for_a_log(junit::render(&outcome), Notation::Xml),
            Format::Github => github::render(&outcome),
        }
    }
}
