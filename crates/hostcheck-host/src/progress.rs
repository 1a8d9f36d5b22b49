use hostcheck_protocol::Evidence;
use serde::{Deserialize, Serialize};

/// What a closeout is doing, for [`Closeout::on_progress`](crate::Closeout::on_progress).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A check begins.
    #[non_exhaustive]
    CheckStarted {
        /// Its name.
        check: &'a str,
    },
    /// One of the project's commands begins. A run taken from the cache is not announced.
    #[non_exhaustive]
    CommandStarted {
        /// What it is for: `base`, `inherited`, `unit`, `withheld`, or a check command's name.
        label: &'a str,
        /// The shell line.
        command: &'a str,
    },
    /// A check gave evidence.
    #[non_exhaustive]
    CheckFinished {
        /// The evidence.
        evidence: &'a Evidence,
    },
}

/// A [`Progress`] that owns its data, to send to another thread or process. Make it with `into`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "camelCase")]
#[non_exhaustive]
pub enum ProgressEvent {
    /// A check begins.
    #[non_exhaustive]
    CheckStarted {
        /// Its name.
        check: String,
    },
    /// One of the project's commands begins.
    #[non_exhaustive]
    CommandStarted {
        /// What it is for.
        label: String,
        /// The shell line.
        command: String,
    },
    /// A check gave evidence.
    #[non_exhaustive]
    CheckFinished {
        /// The evidence, with any withheld findings.
        evidence: Box<Evidence>,
    },
}

impl From<Progress<'_>> for ProgressEvent {
    fn from(progress: Progress<'_>) -> Self {
        match progress {
            Progress::CheckStarted { check } => Self::CheckStarted {
                check: check.into(),
            },
            Progress::CommandStarted { label, command } => Self::CommandStarted {
                label: label.into(),
                command: command.into(),
            },
            Progress::CheckFinished { evidence } => Self::CheckFinished {
                evidence: Box::new(evidence.clone()),
            },
        }
    }
}
