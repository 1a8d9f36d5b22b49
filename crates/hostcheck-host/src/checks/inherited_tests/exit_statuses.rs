//! The rules where no runner is recognised, and exit statuses are all there is.

use std::collections::HashSet;

use hostcheck_protocol::Finding;
use hostcheck_runners::Role;

use super::judge::Judge;
use super::project::{IN_INHERITED, Runs};
use crate::suite::{Doubt, ProjectRun, how_it_ended, startup_failure, with_output};
use crate::unit::Snapshot;

const ONLY_STATUSES: &str = "the runner is not recognised, so only exit statuses were compared";

impl Judge<'_> {
    pub(super) fn exit_statuses(&mut self, runs: Runs<'_>) {
        let Runs {
            base,
            inherited,
            own,
        } = runs;
        if inherited.interruption().is_some() {
            return;
        }
        let ended = format!("{} {IN_INHERITED}", how_it_ended(inherited.command()));
        let blocking = |code, message: String| {
            with_output(Finding::blocking(code, message), inherited.command())
        };
        let could_not_start =
            inherited.unprepared || startup_failure(inherited.command()).is_some();
        if inherited.succeeded() {
            self.remarks.push(ONLY_STATUSES.to_owned());
            self.own_command(own);
        } else if base.succeeded() {
            self.blame_run(blocking(
                "regression",
                format!("{ended} and succeeded at the base; {ONLY_STATUSES}"),
            ));
        } else if own.is_some_and(ProjectRun::succeeded)
            && !could_not_start
            && base.interruption().is_none()
        {
            self.blame_run(blocking(
                "masked",
                format!("{ended}, and the unit's own suite no longer reports a failure"),
            ));
        } else {
            self.base_cannot_run(base);
        }
    }

    /// Without results by test, only the text of the suite hints at whether it still runs in U.
    fn own_command(&mut self, own: Option<&ProjectRun>) {
        if own.is_none() {
            let message = "the unit no longer has a test command for this project";
            return self.blame_run(Finding::new(self.shrink_severity, "shrank", message));
        }
        if let Some(path) = self.cut_file().filter(|_| self.shrink_severity.blocks()) {
            self.doubts.push(Doubt::new(format!(
                "the unit cut part of {path}, and with an unrecognised runner nothing shows that the tests still run; a contract can exempt that file"
            )));
        }
    }

    /// A manifest whose test keys lost a word or gained an `||`, or a script or test file that
    /// lost most of its words to no other file of the suite.
    fn cut_file(&self) -> Option<&str> {
        let (before, after) = (&self.inherited.tree, &self.unit.revision);
        let restoration = &self.inherited.restoration;
        let restored: HashSet<&String> = restoration.restored.iter().collect();
        let changed = || {
            restoration
                .roles
                .iter()
                .filter(|(path, _)| restored.contains(path))
        };
        let surviving: HashSet<_> = changed().flat_map(|(path, _)| words(after, path)).collect();
        let alternatives = |tree: &Snapshot, path| {
            tree.text(path)
                .unwrap_or_default()
                .windows(2)
                .filter(|pair| pair == b"||")
                .count()
        };
        let cut = changed().find(|(path, role)| {
            let had = words(before, path);
            match role {
                Role::Manifest => {
                    !had.is_subset(&words(after, path))
                        || alternatives(after, path) > alternatives(before, path)
                }
                Role::Config | Role::Test => had.difference(&surviving).count() * 2 > had.len(),
                Role::Source | Role::Support => false,
            }
        });
        cut.map(|(path, _)| path.as_str())
    }
}

fn words(tree: &Snapshot, path: &str) -> HashSet<Vec<u8>> {
    let text = tree.text(path).unwrap_or_default();
    text.split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(<[u8]>::to_vec)
        .collect()
}
