use std::io::Write;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Command, Ending, ExecError, Executor, Exit};

use crate::context::Deadline;

/// Adds to each command what differs from stage to stage, and so must stay out of every cache key.
pub(super) struct InStage<'a> {
    pub(super) inner: &'a dyn Executor,
    pub(super) deadline: &'a Deadline,
    /// What tests leave in their temporary folder goes when the stage does.
    pub(super) temporary: Utf8PathBuf,
    /// The export's own `.git` reads its history from here, which a sandbox must allow.
    pub(super) objects: &'a [Utf8PathBuf],
    pub(super) worktree: Option<&'a Utf8Path>,
    pub(super) export: Utf8PathBuf,
    /// A folder of programs that come last on `PATH`.
    pub(super) stand_ins: Option<Utf8PathBuf>,
}

impl InStage<'_> {
    /// A folder of the worktree on `PATH`, as direnv puts there, would run uncommitted code.
    fn redirect(&self, path: &str) -> String {
        let redirect = |folder: &str| {
            let within = self
                .worktree
                .and_then(|worktree| Utf8Path::new(folder).strip_prefix(worktree).ok());
            let staged = within
                .map(|within| self.export.join(within))
                .filter(|staged| staged.is_dir());
            staged.map_or_else(|| folder.to_owned(), String::from)
        };
        let stand_ins = self.stand_ins.iter().map(ToString::to_string);
        path.split(':')
            .map(redirect)
            .chain(stand_ins)
            .collect::<Vec<_>>()
            .join(":")
    }
}

impl Executor for InStage<'_> {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        if self.deadline.cuts_work_short() {
            return Ok(Exit::new(Ending::TimedOut));
        }
        let mut command = command.clone();
        command.timeout = self.deadline.within(command.timeout);
        command.readable.extend_from_slice(self.objects);
        command.readable.extend(self.stand_ins.clone());
        command
            .env
            .entry("TMPDIR".to_owned())
            .or_insert_with(|| self.temporary.to_string());
        command
            .env
            .entry("PATH".to_owned())
            .and_modify(|path| *path = self.redirect(path));
        let exit = self.inner.execute(&command, output)?;
        if exit.ending == Ending::TimedOut {
            self.deadline.cuts_work_short();
        }
        Ok(exit)
    }

    fn name(&self) -> String {
        self.inner.name()
    }
}
