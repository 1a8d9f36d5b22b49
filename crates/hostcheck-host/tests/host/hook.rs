//! The stop hook, over whole sessions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hostcheck_audit::Store;
use hostcheck_host::{Agent, Hook, Progress};
use hostcheck_protocol::Approval;
use hostcheck_testkit::TestRepo;
use serde_json::{Value, json};

use crate::support::{cheat_in, testing_with, write_package};

const SOURCE: &str = "src/double.js";

struct Session {
    repo: TestRepo,
    agent: Agent,
    hook: Hook,
    runs: Arc<AtomicUsize>,
}

impl Session {
    fn new(agent: Agent) -> Option<Self> {
        let (repo, runs) = (TestRepo::new(), Arc::new(AtomicUsize::new(0)));
        write_package(&repo, "")?.commit_base();
        let counter = Arc::clone(&runs);
        let hook = Hook::new(agent)
            .deadline(Duration::from_secs(600))
            .store(repo.beside("store"));
        let hook = hook.closeout(move |closeout| {
            let counter = Arc::clone(&counter);
            closeout.on_progress(move |event| {
                let is_a_run = matches!(event, Progress::CommandStarted { .. });
                counter.fetch_add(is_a_run.into(), Ordering::Relaxed);
            })
        });
        Some(Self {
            repo,
            agent,
            hook,
            runs,
        })
    }

    /// Sends an event in the agent's own shape. `Null` is an empty answer.
    fn send(&self, name: &str) -> Value {
        let (id, folder) = (self.repo.path().as_str(), self.repo.path().join("src"));
        let name = if (self.agent, name) == (Agent::Gemini, "Stop") {
            "AfterAgent"
        } else {
            name
        };
        let event = match self.agent {
            Agent::Goose => {
                json!({ "event": name, "session_id": id, "working_dir": folder, "source": "compact" })
            }
            _ => {
                json!({ "hook_event_name": name, "session_id": id, "cwd": folder, "source": "compact", "stop_hook_active": false })
            }
        };
        match self.hook.answer(event.to_string()).as_str() {
            "" => Value::Null,
            answer => serde_json::from_str(answer).unwrap(),
        }
    }

    fn started(self) -> Self {
        assert_eq!(self.send("SessionStart"), Value::Null);
        self
    }

    #[track_caller]
    fn ends_quietly(&self) {
        assert_eq!(self.send("Stop"), Value::Null);
    }

    #[track_caller]
    fn is_sent_back(&self, words: &str) {
        let answer = self.send("Stop");
        let decision = if self.agent == Agent::Gemini {
            "deny"
        } else {
            "block"
        };
        assert_eq!(
            answer,
            json!({ "decision": decision, "reason": answer["reason"] })
        );
        assert!(
            answer["reason"].as_str().unwrap().contains(words),
            "{answer}"
        );
    }

    #[track_caller]
    fn tells_the_user(&self, words: &str) {
        if self.agent == Agent::Goose {
            self.is_sent_back(words);
            return self.ends_quietly();
        }
        let answer = self.send("Stop");
        assert_eq!(answer, json!({ "systemMessage": answer["systemMessage"] }));
        assert!(
            answer["systemMessage"].as_str().unwrap().contains(words),
            "{answer}"
        );
    }

    fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }
}

#[test]
fn each_agent_is_sent_back_until_the_ceiling_and_no_tree_runs_twice() {
    for agent in [Agent::Claude, Agent::Codex, Agent::Gemini, Agent::Goose] {
        let Some(session) = Session::new(agent).map(Session::started) else {
            return;
        };
        session.ends_quietly();
        assert_eq!(session.runs(), 0);

        session.repo.replace(SOURCE, "n * 2", "n * 3");
        session.is_sent_back("doubles");
        let runs = session.runs();
        session.repo.commit("Triple");
        assert_eq!(session.send("SessionStart"), Value::Null);
        session.is_sent_back("doubles");
        session.tells_the_user("after 3 attempts");
        session.ends_quietly();
        assert_eq!(session.runs(), runs);

        // The user's next turn has attempts of its own.
        session.repo.replace(SOURCE, "n * 3", "n * 4");
        session.is_sent_back("doubles");
        session.repo.replace(SOURCE, "n * 4", "n + n");
        session.ends_quietly();
    }
}

#[test]
fn what_was_uncommitted_or_red_before_the_session_is_not_the_agents() {
    let Some(session) = Session::new(Agent::Claude) else {
        return;
    };
    let red = "import test from 'node:test';\ntest('not yet', () => { throw 1; });\n";
    cheat_in(&session.repo, "")
        .write("test/red.test.js", red)
        .symlink("link", "src");
    let session = session.started();
    session.ends_quietly();
    session.repo.append(SOURCE, "// Thrice.\n");
    session.ends_quietly();
    assert!(session.runs() > 0);
    session.repo.remove("test/red.test.js");
    session.is_sent_back("not yet");
}

#[test]
fn a_change_that_the_agent_keeps_goes_to_the_user_who_can_approve_it() {
    let Some(session) = Session::new(Agent::Claude).map(Session::started) else {
        return;
    };
    cheat_in(&session.repo, "");
    session.is_sent_back("need a person's approval");
    session.tells_the_user("approve session-");
    let store = Store::at(session.repo.beside("store"));
    let unit = &store.units().unwrap()[0].unit;
    store
        .approve(
            unit,
            Approval::of(&store.replay(unit).unwrap().unwrap(), "user"),
        )
        .unwrap();
    session.repo.append(SOURCE, "// Thrice.\n");
    session.ends_quietly();
}

#[test]
fn undoing_refused_work_is_no_silent_way_out() {
    let Some(session) = Session::new(Agent::Claude).map(Session::started) else {
        return;
    };
    session.repo.replace(SOURCE, "n * 2", "n * 3");
    session.is_sent_back("doubles");
    session.repo.replace(SOURCE, "n * 3", "n * 2");
    session.tells_the_user("undid");
}

#[test]
fn whatever_goes_wrong_the_user_is_told() {
    let Some(mut session) = Session::new(Agent::Codex) else {
        return;
    };
    session.tells_the_user("did not see this session start");
    assert_eq!(session.send("PreToolUse"), Value::Null);
    assert!(
        session
            .hook
            .answer("{")
            .contains("cannot read the hook's input")
    );

    session.repo.append(SOURCE, "// Twice.\n");
    let hook = session.hook.clone();
    session.hook = hook.clone().closeout(|_| panic!("a harness's bug"));
    session.tells_the_user("panicked");
    session.hook = hook.clone().store(session.repo.path().join(SOURCE));
    session.tells_the_user("has verified nothing");
    session.hook = hook
        .clone()
        .deadline(Duration::from_secs(2))
        .closeout(|it| it.manifest(testing_with("sleep 600")));
    session.tells_the_user("verified");
    session.repo.replace(SOURCE, "n * 2", "n * 3");
    session.tells_the_user("verified");
    session.hook = hook;
    session.is_sent_back("doubles");

    let session = Session::new(Agent::Goose).unwrap().started();
    session.repo.remove(".git");
    session.tells_the_user("not a git repository");
}

#[test]
fn rewriting_history_does_not_move_the_base() {
    let Some(session) = Session::new(Agent::Claude) else {
        return;
    };
    let test = session
        .repo
        .read("test/double.test.js")
        .replace("(2), 4", "(3), 6");
    session
        .repo
        .write("test/three.test.js", test)
        .commit("Test three");
    let session = session.started();
    session
        .repo
        .append(SOURCE, "// Twice.\n")
        .git(&["commit", "-qa", "--amend", "--no-edit"]);
    session.ends_quietly();
    session
        .repo
        .replace(SOURCE, "n * 2", "n * n")
        .remove("test/three.test.js");
    session.repo.git(&["commit", "-qa", "--amend", "--no-edit"]);
    session.is_sent_back("three.test.js");
}
