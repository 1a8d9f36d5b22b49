//! Deciding whether an agent's turn may end.

use std::mem;
use std::time::Duration;

use hostcheck_audit::{AuditEvent, Store};
use hostcheck_project::commands::quote;
use hostcheck_protocol::{Outcome, Standing};

use super::agent::Reply;
use super::session::Session;
use crate::check_error::CheckError;
use crate::closeout::{Closeout, Resolved};

/// Judges the worktree, for which there is `time`, and brings `session` up to date.
pub(super) fn end(
    closeout: &Closeout,
    time: Duration,
    session: &mut Session,
) -> Result<Reply, CheckError> {
    let mut resolved = Resolved::new(closeout)?;
    let tree = resolved.unit.context.revision.id().to_string();
    let has_more_time = session.undecided_within.is_some_and(|had| had < time);
    if tree == session.first_tree || tree == session.last_tree && !has_more_time {
        session.last_tree = tree;
        return Ok(match mem::take(&mut session.blocks) {
            0 => Reply::Allow,
            _ => Reply::Tell(
                "hostcheck refused this turn's changes, and the agent then undid them.".to_owned(),
            ),
        });
    }
    let outcome = match judged_before(&resolved, &tree) {
        Some(outcome) if outcome.standing != Standing::Undecided => outcome,
        _ => resolved.run()?,
    };
    let reply = reply_to(
        &outcome,
        &resolved.store,
        session,
        closeout.policy.attempt_ceiling,
    );
    if let Reply::Block(_) = reply {
        session.blocks += 1;
    } else {
        (session.blocks, session.last_tree) = (0, tree);
        session.undecided_within = (outcome.standing == Standing::Undecided).then_some(time);
    }
    Ok(reply)
}

/// The newest result for these very files, whether or not they have been committed since.
fn judged_before(resolved: &Resolved<'_>, tree: &str) -> Option<Outcome> {
    for entry in resolved.store.history(&resolved.binding.unit).ok()?.rev() {
        match entry.ok()?.event {
            AuditEvent::Closeout(outcome)
                if outcome.tree.as_ref().is_some_and(|it| it.id == tree) =>
            {
                return Some(*outcome);
            }
            AuditEvent::Closeout(_) | AuditEvent::Failure(_) => {}
            // A person has decided something since, which an older result does not know of.
            _ => return None,
        }
    }
    None
}

fn reply_to(outcome: &Outcome, store: &Store, session: &mut Session, ceiling: u32) -> Reply {
    let hint = outcome
        .recovery
        .as_ref()
        .map_or_else(|| outcome.repair_hint(), |it| it.hint.clone());
    let review: Vec<_> = outcome.review.iter().map(|it| it.id.clone()).collect();
    let is_kept = !review.is_empty() && review == session.shown;
    session.shown = review;
    match outcome.standing {
        Standing::Ready => Reply::Allow,
        Standing::Refused if is_kept => {
            let changes = outcome
                .review
                .iter()
                .map(|it| format!("- {}\n", it.summary));
            Reply::Tell(format!(
                "hostcheck: this work is not verified. The agent kept these changes, which need your review:\n{}If they are wanted: approve {} --rev {} --store {} --by NAME",
                changes.collect::<String>(),
                outcome.unit,
                outcome.revision.short(),
                quote(&store.path().to_string_lossy()),
            ))
        }
        Standing::Refused if session.blocks + 1 < ceiling => Reply::Block(format!(
            "hostcheck ran the project's checks on your changes, and refused them.\n\n{hint}"
        )),
        Standing::Refused => Reply::Tell(format!(
            "hostcheck still refuses this work after {ceiling} attempts, and has stopped sending the agent back.\n\n{hint}"
        )),
        standing => Reply::Tell(format!(
            "hostcheck: this work is not verified; it is {standing}.\n\n{hint}"
        )),
    }
}
