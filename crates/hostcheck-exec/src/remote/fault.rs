use std::io::{self, ErrorKind};
use std::time::Duration;

use camino::Utf8PathBuf;

/// Why a command on a worker has no ending of its own.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it was cancelled")]
    Cancelled,
    #[error("its folder {0} is not an absolute path")]
    RelativeFolder(Utf8PathBuf),
    #[error("its writable folder {0} holds the system's folders")]
    SystemFolder(Utf8PathBuf),
    #[error("it holds a NUL byte")]
    Nul,
    #[error("no worker was reached")]
    Unreached,
    #[error("no worker started it within {0:?}")]
    NeverStarted(Duration),
    #[error("the worker stopped before it had finished")]
    Lost,
    #[error("the worker did not answer for {0:?}")]
    Silent(Duration),
    #[error("the worker said {0:?} out of turn")]
    OutOfTurn(String),
    #[error("it changed more than the {0} bytes that may be carried back")]
    TooLarge(u64),
    #[error("its folders could not be sent: {0}")]
    Send(io::Error),
    #[error("its folders could not be brought back: {0}")]
    Return(io::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Fault {
    /// The error for the caller. `last_words` are the launcher's and the worker's own messages.
    pub(super) fn explained(self, last_words: &str) -> io::Error {
        let kind = match &self {
            Self::Cancelled => ErrorKind::Interrupted,
            Self::RelativeFolder(_) | Self::SystemFolder(_) | Self::Nul => ErrorKind::InvalidInput,
            Self::Unreached => ErrorKind::NotConnected,
            Self::NeverStarted(_) | Self::Silent(_) => ErrorKind::TimedOut,
            Self::Lost => ErrorKind::ConnectionAborted,
            Self::OutOfTurn(_) => ErrorKind::InvalidData,
            Self::TooLarge(_) => ErrorKind::FileTooLarge,
            Self::Send(cause) | Self::Return(cause) | Self::Io(cause) => cause.kind(),
        };
        match last_words.trim() {
            "" => io::Error::new(kind, self),
            words => io::Error::new(kind, format!("{self}: {words}")),
        }
    }
}
