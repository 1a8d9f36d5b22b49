//! How each agent tells a hook of an event, and how it takes the answer.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use hostcheck_protocol::shorten;
use serde::Deserialize;
use serde_json::json;

/// Claude Code and Codex move a longer text into a file.
const LONGEST_TEXT: usize = 6_000;

/// A coding agent whose hook protocol is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Agent {
    /// Claude Code.
    #[default]
    Claude,
    /// OpenAI's Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// goose.
    Goose,
}

/// A name that is no [`Agent`]'s.
#[derive(Clone, Debug, thiserror::Error)]
#[error("unknown agent {0:?}; give claude, codex, gemini or goose")]
pub struct UnknownAgent(String);

impl Agent {
    const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Goose];

    /// A little under the time that the agent gives a hook by default.
    pub(super) fn time_limit(self) -> Duration {
        Duration::from_secs(match self {
            Self::Claude | Self::Codex => 570,
            Self::Gemini => 55,
            Self::Goose => 27,
        })
    }

    pub(super) fn can_tell_the_user(self) -> bool {
        self != Self::Goose
    }

    /// What the hook prints. Codex and goose take any other key, or even `{}`, for a broken hook.
    pub(super) fn encode(self, reply: &Reply) -> String {
        let decision = if self == Self::Gemini {
            "deny"
        } else {
            "block"
        };
        match reply {
            Reply::Tell(text) if self.can_tell_the_user() => {
                format!(
                    "{}\n",
                    json!({ "systemMessage": shorten(text, LONGEST_TEXT) })
                )
            }
            Reply::Block(text) => {
                format!(
                    "{}\n",
                    json!({ "decision": decision, "reason": shorten(text, LONGEST_TEXT) })
                )
            }
            Reply::Allow | Reply::Tell(_) => String::new(),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Goose => "goose",
        })
    }
}

impl FromStr for Agent {
    type Err = UnknownAgent;

    fn from_str(name: &str) -> Result<Self, UnknownAgent> {
        let is_it = |agent: &Self| agent.to_string().eq_ignore_ascii_case(name.trim());
        Self::ALL
            .into_iter()
            .find(is_it)
            .ok_or_else(|| UnknownAgent(name.to_owned()))
    }
}

/// What an agent sends. The aliases are goose's names.
#[derive(Clone, Deserialize)]
pub(super) struct Event {
    #[serde(rename = "hook_event_name", alias = "event")]
    pub(super) moment: Moment,
    pub(super) session_id: String,
    /// Why a session starts, such as `resume` or `compact`.
    pub(super) source: Option<String>,
    /// Without it, the hook runs in the session's folder.
    #[serde(alias = "working_dir")]
    pub(super) cwd: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum Moment {
    SessionStart,
    #[serde(alias = "AfterAgent")]
    Stop,
    #[serde(other)]
    Other,
}

pub(super) enum Reply {
    /// The turn ends, and nothing is said.
    Allow,
    /// The turn ends, and the user reads this.
    Tell(String),
    /// The agent reads this, and goes on.
    Block(String),
}
