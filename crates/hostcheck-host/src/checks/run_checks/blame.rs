//! Whose fault it is that a command failed.

use std::collections::HashMap;

use hostcheck_project::commands::Trace;
use hostcheck_project::{CheckCommand, Moves, Project};
use hostcheck_protocol::{CommandRun, Evidence, Finding, Location, Severity};
use hostcheck_runners::Diagnostic;
use serde_json::json;

use super::NAME;
use super::known::{Compared, Paths, compare, names_a_fault};
use crate::check::Options;
use crate::check_error::CheckError;
use crate::checks::options::{allows_preexisting, reruns};
use crate::context::{Context, Snapshot};
use crate::findings::{
    Inconclusive, counted, describe, fails_like, how_it_ended, interruption, is_missing_like,
    some_of, with_output,
};
use crate::runs::{CheckRun, run_check};

/// Where some commands ran, and under what terms.
pub(super) struct Setting<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) options: &'a Options,
    pub(super) tree: &'a Snapshot,
    /// The files that `tree` has as the base does.
    pub(super) restored: &'a [String],
    /// Whether the base has these commands. Otherwise the unit brought them.
    pub(super) is_inherited: bool,
}

/// One command's evidence, and the further runs that it took.
struct Inquiry<'a> {
    setting: &'a Setting<'a>,
    ran: &'a CheckRun,
    commands: Vec<CommandRun>,
}

impl Setting<'_> {
    pub(super) fn judge(&self, ran: &CheckRun) -> Result<Evidence, CheckError> {
        let mut inquiry = Inquiry {
            setting: self,
            ran,
            commands: vec![describe(&ran.check.name, &ran.run, &ran.toolchain)],
        };
        let mut evidence = match interruption(&ran.run) {
            None if ran.succeeded() => Evidence::pass(how_it_ended(&ran.run)),
            None => inquiry.blame()?,
            Some(open) => inquiry.open(open),
        };
        evidence.commands = inquiry.commands;
        Ok(evidence.with_findings(ran.notes.iter().map(|note| Finding::info("stage", note))))
    }
}

impl Inquiry<'_> {
    fn blame(&mut self) -> Result<Evidence, CheckError> {
        let (setting, ran) = (self.setting, self.ran);
        let may_be_the_machine = ran.is_unprepared() || ran.run.missing.is_some();
        if !setting.is_inherited && !may_be_the_machine {
            return self.fail_unless_flaky("");
        }
        let context = setting.context;
        let moves = context.moves()?;
        let mut projects = context.base_projects()?.iter();
        let project = projects.find(|it| moves.project(it).id() == ran.project.id());
        let mut project = project.unwrap_or(&ran.project).clone();
        // A new project has no folder at the base, but a missing tool shows anywhere.
        if context.base()?.git.entry(&project.root)?.is_none() {
            project.root.clear();
        }
        let base = self.run("base", context.base()?, &project, &ran.check)?;
        if base.succeeded() {
            return self.fail_unless_flaky("");
        } else if let Some(open) = interruption(&base.run) {
            return Ok(
                self.open(open.during(&format!("{}, and at the base", how_it_ended(&ran.run))))
            );
        }

        let paths = ChangedPaths::new(context, ran)?;
        let may_compare = setting.is_inherited && allows_preexisting(setting.options);
        // A type checker's own findings speak of missing modules too.
        let has_started = names_a_fault(&ran.diagnostics, &paths);
        if let Some(lack) = lack_at_both(ran, &base).filter(|_| !(may_compare && has_started)) {
            let cannot = format!(
                "`{}` cannot start, at the base either: {lack}",
                ran.check.command
            );
            return Ok(
                if ran.check.is_inferred && !ran.is_unprepared() && !has_started {
                    let advice = format!("{cannot}; install it to have it checked");
                    Evidence::skipped(cannot)
                        .with_finding(Finding::advisory("tool-missing", advice))
                } else if may_compare && let Some(mended) = self.mended()? {
                    mended
                } else {
                    self.open(Inconclusive::new(cannot))
                },
            );
        } else if !may_compare {
            return match setting.is_inherited {
                true => self.fail_unless_flaky(AT_THE_BASE_TOO),
                false => self.fail_unless_flaky(""),
            };
        }
        let failure = format!("{}{AT_THE_BASE_TOO}", how_it_ended(&ran.run));
        Ok(match compare(&base.diagnostics, &ran.diagnostics, &paths) {
            Compared::New(new) => self.newly_failing(&new),
            Compared::Known(known) if base.run.ending == ran.run.ending => {
                let known = counted(known.len(), "diagnostic");
                Evidence::pass(format!(
                    "{failure}; the base has its {known}, and none is new"
                ))
                .with_finding(self.output(
                    Severity::Advisory,
                    "known-failure",
                    &failure,
                ))
            }
            _ if fails_like(&ran.run, &base.run)
                && let Some(mended) = self.mended()? =>
            {
                mended
            }
            Compared::Known(_) => self.unclear(&failure, "the exit statuses differ"),
            Compared::Unclear(why) => self.unclear(&failure, why),
        })
    }

    /// The base's command judges nothing here. If the unit mended or replaced it, its own stands.
    fn mended(&mut self) -> Result<Option<Evidence>, CheckError> {
        let (context, ran) = (self.setting.context, self.ran);
        let mut projects = context.projects()?.iter();
        let Some(project) = projects.find(|it| it.id() == ran.project.id()) else {
            return Ok(None);
        };
        let is_new = |own: &&CheckCommand| ran.project.checks.iter().all(|it| it.name != own.name);
        let same = project.checks.iter().find(|own| own.name == ran.check.name);
        let Some(check) = same.or_else(|| project.checks.iter().find(is_new)) else {
            return Ok(None);
        };
        let is_unchanged = self.setting.restored.is_empty() && *check == ran.check;
        if is_unchanged
            || Trace::new(context.revision.files()?, &project.root, [&check.command])?.is_idle()
        {
            return Ok(None);
        }
        let own = self.run("unit", &context.revision, project, check)?;
        let message = format!(
            "the base's `{}` does not work, at the base either, so the unit's version of it ran",
            ran.check.command
        );
        Ok(own.succeeded().then(|| {
            Evidence::pass(format!("{}, as the unit has it", how_it_ended(&own.run)))
                .with_finding(self.output(Severity::Advisory, "check-replaced", &message))
        }))
    }

    fn fail_unless_flaky(&mut self, remark: &str) -> Result<Evidence, CheckError> {
        let (setting, ran) = (self.setting, self.ran);
        let ended = format!("{}{remark}", how_it_ended(&ran.run));
        for round in 1..=reruns(setting.options) {
            let again = self.run(
                &format!("rerun {round}"),
                setting.tree,
                &ran.project,
                &ran.check,
            )?;
            if again.succeeded() {
                let message = format!("{ended}, and then succeeded");
                return Ok(
                    Evidence::pass(how_it_ended(&again.run)).with_finding(self.output(
                        Severity::Advisory,
                        "flaky",
                        &message,
                    )),
                );
            }
        }
        let finding = self.exemptible(self.output(Severity::Blocking, "command", &ended));
        Ok(Evidence::fail(self.with_restored(ended)).with_finding(finding))
    }

    fn newly_failing(&self, new: &[&Diagnostic]) -> Evidence {
        let finding = |diagnostic: &&Diagnostic| {
            let mut location = Location::new(&diagnostic.path);
            location.line = diagnostic.line;
            let message = match diagnostic.message.as_str() {
                "" => format!("`{}` names this file", self.ran.check.command),
                message => message.to_owned(),
            };
            self.exemptible(
                Finding::new(Severity::Blocking, "new-diagnostic", message).at(location),
            )
        };
        let observation = format!(
            "`{}` gives {}; it fails at the base too, and the rest are not blamed",
            self.ran.check.command,
            counted(new.len(), "new diagnostic")
        );
        Evidence::fail(self.with_restored(observation)).with_findings(new.iter().map(finding))
    }

    fn unclear(&self, failure: &str, why: &str) -> Evidence {
        self.open(Inconclusive::new(format!(
            "{failure}, and the two cannot be compared: {why}; mend the command at the base, or name the project's `checks` in the manifest"
        )))
    }

    fn open(&self, open: Inconclusive) -> Evidence {
        let output = self.output(Severity::Advisory, "command", &how_it_ended(&self.ran.run));
        open.into_evidence().with_finding(output)
    }

    fn output(&self, severity: Severity, code: &str, message: &str) -> Finding {
        with_output(Finding::new(severity, code, message), &self.ran.run)
    }

    fn exemptible(&self, finding: Finding) -> Finding {
        match self.setting.restored {
            [] => finding,
            restored => finding.with_exemption(json!({ "kind": NAME, "exempt": restored })),
        }
    }

    fn with_restored(&self, observation: String) -> String {
        match self.setting.restored {
            [] => observation,
            restored => format!("{observation}, with {} as at the base", some_of(restored)),
        }
    }

    fn run(
        &mut self,
        label: &str,
        tree: &Snapshot,
        project: &Project,
        check: &CheckCommand,
    ) -> Result<CheckRun, CheckError> {
        let ran = run_check(self.setting.context, tree, project, check)?;
        let label = format!("{}, {label}", check.name);
        self.commands
            .push(describe(&label, &ran.run, &ran.toolchain));
        Ok(ran)
    }
}

const AT_THE_BASE_TOO: &str = ", and fails at the base too";

/// What kept the command from starting, if the same did at the base.
fn lack_at_both(ran: &CheckRun, base: &CheckRun) -> Option<String> {
    let unprepared =
        ran.is_unprepared() && base.is_unprepared() && ran.run.ending == base.run.ending;
    let missing = is_missing_like(&ran.run, &base.run).map(str::to_owned);
    missing.or_else(|| unprepared.then(|| how_it_ended(&base.run)))
}

struct ChangedPaths<'a> {
    moves: &'a Moves,
    /// Each changed file, and whether both sides have it.
    changed: HashMap<String, bool>,
    trace: Trace,
}

impl<'a> ChangedPaths<'a> {
    fn new(context: &'a Context<'_>, ran: &CheckRun) -> Result<Self, CheckError> {
        let origin = context.origin()?;
        let changed = origin.changes.iter().map(|change| {
            (
                change.path.to_string(),
                change.old.is_some() && change.new.is_some(),
            )
        });
        Ok(Self {
            moves: context.moves()?,
            changed: changed.collect(),
            trace: Trace::new(
                origin.tree.files()?,
                &ran.project.root,
                [&ran.check.command],
            )?,
        })
    }
}

impl Paths for ChangedPaths<'_> {
    fn shared_name(&self, path: &str, is_base: bool) -> String {
        let path = if is_base {
            self.moves.new_path(path)
        } else {
            path.to_owned()
        };
        match self.changed.get(&path) {
            Some(false) => String::new(),
            _ => path,
        }
    }

    fn is_changed(&self, path: &str) -> bool {
        self.changed.contains_key(path)
    }

    fn is_script(&self, path: &str) -> bool {
        self.trace.reads(path)
    }
}
