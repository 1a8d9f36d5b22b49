//! Following nox into the commands of its sessions.

use hostcheck_syntax::shell::read_session_commands;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::resolve;

use super::flags::values;
use super::{Place, Walk};
use crate::commands::shell::line;

impl Walk<'_, '_> {
    /// Any session may skip itself or branch, so every command is conditional.
    pub(super) fn nox(
        &mut self,
        place: &Place,
        _: &str,
        arguments: &[String],
    ) -> Result<(), ReadError> {
        let name = values(arguments, &["-f", "--noxfile"])
            .first()
            .copied()
            .unwrap_or("noxfile.py");
        let is_idle = arguments
            .iter()
            .any(|it| ["-l", "--list", "--version", "--help"].contains(&it.as_str()));
        let Some(path) = resolve(&place.folder, name).filter(|_| !is_idle) else {
            return Ok(());
        };
        let text = self.tree.text(&path)?.unwrap_or_default();
        self.trace.files.insert(path);
        (self.trace.nox_starts).insert((place.folder.clone(), arguments.to_vec()));
        let is_chosen = |session: &String| nox_runs(arguments, session);
        for command in read_session_commands(&text).unwrap_or_default() {
            if command.session.as_ref().is_none_or(is_chosen) {
                self.queue(&place.conditional_if(true), line(&command.words));
            }
        }
        Ok(())
    }
}

/// Whether nox may run `session` when it is given these arguments.
pub(crate) fn nox_runs(arguments: &[String], session: &str) -> bool {
    let chosen = chosen_sessions(arguments);
    // As in `tests-3.12` and `tests(django='5')`.
    let mut rests = chosen.iter().filter_map(|it| it.strip_prefix(session));
    chosen.is_empty() || rests.any(|rest| rest.is_empty() || rest.starts_with(['-', '(']))
}

/// The sessions that nox's arguments name.
pub(crate) fn chosen_sessions(arguments: &[String]) -> Vec<&str> {
    values(arguments, &["-s", "-e", "--session", "--sessions"])
}
