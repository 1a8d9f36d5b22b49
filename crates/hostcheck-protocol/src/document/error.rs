use std::fmt;
use std::path::{Path, PathBuf};

use super::{MAX_DOCUMENT_BYTES, MAX_DOCUMENT_DEPTH};
use crate::nearest;
use crate::text::{one_line, shorten};

/// Which document something is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DocumentKind {
    /// A [`Workload`](crate::Workload).
    Workload,
    /// A [`Contract`](crate::Contract).
    Contract,
    /// A [`Manifest`](crate::Manifest).
    Manifest,
    /// A [`Report`](crate::Report).
    Report,
    /// A [`RecoveryPolicy`](crate::RecoveryPolicy).
    RecoveryPolicy,
    /// A [`Task`](crate::Task).
    Task,
}

impl DocumentKind {
    const fn as_str(self) -> &'static str {
        match self {
            Self::Workload => "workload",
            Self::Contract => "contract",
            Self::Manifest => "manifest",
            Self::Report => "report",
            Self::RecoveryPolicy => "recovery policy",
            Self::Task => "task",
        }
    }
}

/// What is wrong with a document.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentProblem {
    /// The file could not be read.
    #[error("cannot be read: {0}")]
    Unreadable(std::io::Error),
    /// It is past the size limit.
    #[error("is larger than the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    /// It is past the depth limit.
    #[error("is nested deeper than the limit of {MAX_DOCUMENT_DEPTH} levels")]
    TooDeep,
    /// It is not JSON.
    #[error("is not JSON: {0}")]
    Syntax(String),
    /// A key, name or value is not one of those known. Make it with [`DocumentProblem::unknown`].
    #[error("unknown {what} `{}`; {}", shorten(word, 80), advise(nearest.as_deref(), known))]
    #[non_exhaustive]
    Unknown {
        /// What sort of word it is, such as `key` or `check`.
        what: String,
        /// The word.
        word: String,
        /// The known word that it is likely a slip for.
        nearest: Option<String>,
        /// The known words.
        known: Vec<String>,
    },
    /// A key, id or name is there twice.
    #[error("`{}` is there twice", shorten(.0, 80))]
    Duplicate(String),
    /// A value is missing, of the wrong type or against a rule.
    #[error("{}", shorten(.0, 400))]
    Invalid(String),
}

impl DocumentProblem {
    /// Says that `word` is no known `what`, and finds the nearest known word.
    pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        Self::Unknown {
            what: what.to_owned(),
            word: word.to_owned(),
            nearest: nearest(word, known.iter().copied()).map(str::to_owned),
            known: known.into_iter().map(str::to_owned).collect(),
        }
    }
}

fn advise(nearest: Option<&str>, known: &[String]) -> String {
    match nearest {
        Some(word) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "none is known here".to_owned(),
        None => format!("known here: {}", known.join(", ")),
    }
}

/// A document that was refused, with its file, the place in it and the cause.
#[derive(Debug)]
pub struct DocumentError(Box<Refusal>);

#[derive(Debug)]
struct Refusal {
    kind: DocumentKind,
    file: Option<PathBuf>,
    place: String,
    position: Option<(usize, usize)>,
    problem: DocumentProblem,
}

impl DocumentError {
    pub(super) fn new(
        kind: DocumentKind,
        file: Option<&Path>,
        place: String,
        problem: DocumentProblem,
    ) -> Self {
        Self(Box::new(Refusal {
            kind,
            file: file.map(Path::to_owned),
            place,
            position: None,
            problem,
        }))
    }

    pub(super) fn at(mut self, position: Option<(usize, usize)>) -> Self {
        self.0.position = position;
        self
    }

    /// Returns which document it is.
    pub fn document(&self) -> DocumentKind {
        self.0.kind
    }

    /// Returns the file that it was loaded from.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Returns the place, such as `unitTypes[0].checks[2]`; empty for the whole document.
    pub fn place(&self) -> &str {
        &self.0.place
    }

    /// Returns the line and column at which reading stopped, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// Returns the cause.
    pub fn problem(&self) -> &DocumentProblem {
        &self.0.problem
    }
}

impl fmt::Display for DocumentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.0.kind.as_str().to_owned();
        if let Some(file) = self.file() {
            text += &format!(" {}", file.display());
        }
        if let Some((line, column)) = self.position() {
            text += &format!(", line {line}, column {column}");
        }
        if !self.place().is_empty() {
            text += &format!(", at {}", shorten(self.place(), 200));
        }
        f.write_str(&one_line(&format!("{text}: {}", self.problem())))
    }
}

impl std::error::Error for DocumentError {}
