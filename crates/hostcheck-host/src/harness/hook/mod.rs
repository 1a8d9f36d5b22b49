//! A stop hook: it judges the worktree each time that an agent wants to end its turn.
//!
//! An agent takes a hook's crash or timeout for consent. So the work runs on a thread of its own,
//! and whatever goes wrong there becomes a message to the user.

mod agent;
mod session;
mod turn;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use hostcheck_audit::Store;
use hostcheck_exec::Cancel;
use hostcheck_git::Repository;
use hostcheck_state::content_hash;

pub use agent::{Agent, UnknownAgent};

use super::Adjustments;
use crate::check_error::CheckError;
use crate::closeout::{Closeout, default_store};
use agent::{Event, Moment, Reply};
use session::Session;

/// The time that it can take to stop a suite and to record the result.
const WINDING_UP: Duration = Duration::from_secs(5);

/// Answers a coding agent's hook events. Register it for the start of a session and the end of a turn.
///
/// The start notes the worktree as the base. At each end of a turn that changed something, the
/// worktree is judged, and a refusal sends the agent back until the attempt ceiling. Tests and
/// linters that fail at the base too are let be.
#[derive(Clone, Debug)]
#[must_use = "a hook does nothing until it is given an event"]
pub struct Hook {
    agent: Agent,
    store: Option<PathBuf>,
    deadline: Duration,
    adjustments: Adjustments,
}

impl Hook {
    /// A hook that speaks this agent's protocol.
    pub fn new(agent: Agent) -> Self {
        Self {
            agent,
            store: None,
            deadline: agent.time_limit(),
            adjustments: Adjustments::default(),
        }
    }

    /// Sets the folder for sessions and verdicts. The default is the repository's [`default_store`].
    pub fn store(mut self, folder: impl AsRef<Path>) -> Self {
        self.store = Some(folder.as_ref().to_owned());
        self
    }

    /// Sets the time within which it answers. The default is a little under the agent's default limit.
    pub fn deadline(mut self, allowed: Duration) -> Self {
        self.deadline = allowed;
        self
    }

    /// Sets anything else of its closeouts: the workload, the manifest, the executor and so on.
    pub fn closeout(
        mut self,
        adjust: impl Fn(Closeout) -> Closeout + Send + Sync + 'static,
    ) -> Self {
        self.adjustments.add(adjust);
        self
    }

    /// What to print for the JSON that the agent sent. Then exit with status 0, whatever it is.
    pub fn answer(&self, event: impl AsRef<[u8]>) -> String {
        let reply = match serde_json::from_slice::<Event>(event.as_ref()) {
            Ok(event) if event.moment == Moment::Other => Reply::Allow,
            Ok(event) => {
                let reply = self.reply_in_time(event.clone()).unwrap_or_else(|cause| {
                    Reply::Tell(format!("hostcheck has verified nothing: {cause}"))
                });
                self.through_the_agent(&event, reply)
            }
            Err(cause) => Reply::Tell(format!(
                "hostcheck has verified nothing: it cannot read the hook's input: {cause}"
            )),
        };
        self.agent.encode(&reply)
    }

    fn reply_in_time(&self, event: Event) -> Result<Reply, CheckError> {
        let (hook, cancel) = (self.clone(), Cancel::new());
        let _stops_the_suite = cancel.guard();
        let (sender, answer) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(hook.reply(&event, cancel)).ok())?;
        answer
            .recv_timeout(self.deadline)
            .map_err(|silence| match silence {
                RecvTimeoutError::Timeout => {
                    CheckError::new(format!("it had no answer after {:?}", self.deadline))
                }
                RecvTimeoutError::Disconnected => CheckError::new("a check panicked"),
            })?
    }

    fn reply(&self, event: &Event, cancel: Cancel) -> Result<Reply, CheckError> {
        crate::Error::unless_supported()?;
        let repository = Repository::open(event.cwd.as_deref().unwrap_or(Path::new(".")))?;
        let root = repository.worktree_dir().unwrap_or(repository.common_dir());
        let store = self
            .store
            .as_ref()
            .map_or_else(|| default_store(root), |it| Ok(Store::at(it)))?;
        let unit = format!(
            "session-{}",
            &content_hash(format!("{root}\n{}", event.session_id))[..12]
        );
        let folder = store.path().join("sessions").join(&unit);
        let head = || repository.tree(repository.resolve("HEAD")?.commit());

        let time = self
            .deadline
            .saturating_sub(WINDING_UP)
            .max(self.deadline / 2);
        let closeout_from = |base: &str| {
            let closeout = Closeout::new(root, base)
                .allow_known_failures()
                .deadline(time);
            let closeout = self.adjustments.apply(closeout).worktree().unit(&unit);
            closeout.store(&store).cancel(cancel.clone())
        };

        let known = Session::find(&folder)?;
        let missed_the_start = known.is_none();
        let mut session = match (event.moment, known) {
            (Moment::SessionStart, None) => {
                let worktree = closeout_from("HEAD")
                    .subject_without(store.path())
                    .build(&repository, &repository.resolve("HEAD")?)?;
                return Session::begin(&folder, &head()?, &worktree).map(|_| Reply::Allow);
            }
            // A session that starts again keeps its base. Only compaction happens within a turn.
            (Moment::SessionStart, Some(mut session)) => {
                if event.source.as_deref() != Some("compact") {
                    session.blocks = 0;
                }
                return session.save().map(|()| Reply::Allow);
            }
            (_, Some(session)) => session,
            (_, None) => Session::begin(&folder, &head()?, &head()?)?,
        };
        let mut closeout = closeout_from(&session.base);
        closeout.subject.start = Some(session.edits()?);
        let reply = turn::end(&closeout, time, &mut session)?;
        // Without its count the hook would never give up, so a failure to save must not block.
        session.save()?;
        Ok(match reply {
            Reply::Allow if missed_the_start => Reply::Tell(
                "hostcheck did not see this session start in this worktree, so what was committed until now is not verified. From here on it is.".to_owned(),
            ),
            reply => reply,
        })
    }

    /// An agent that shows its user nothing of a hook is sent back once, to pass the message on.
    fn through_the_agent(&self, event: &Event, reply: Reply) -> Reply {
        if self.agent.can_tell_the_user() || event.moment != Moment::Stop {
            return reply;
        }
        // The store may be what is broken, so the mark that it was asked lies elsewhere.
        let mark = env::temp_dir().join(format!(
            "hostcheck-told-{}",
            content_hash(&event.session_id)
        ));
        let was_asked = fs::remove_file(&mark).is_ok();
        match reply {
            Reply::Tell(text) if !was_asked && File::create_new(mark).is_ok() => {
                Reply::Block(format!(
                    "Change nothing more. Give the user this message, and then stop.\n\n{text}"
                ))
            }
            reply => reply,
        }
    }
}
