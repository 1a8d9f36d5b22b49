//! Whose fault it is that a command failed.

use hostcheck_project::ci::{Tool, leaves_out};
use hostcheck_project::commands::Trace;
use hostcheck_project::{CheckCommand, CheckOrigin, Project};
use hostcheck_protocol::{CommandRun, Evidence, Finding, Severity};
use hostcheck_runners::Diagnostic;
use serde_json::json;

use super::NAME;
use super::known::{Compared, are_familiar, compare, has_checked_code, has_the_same_counts};
use super::located;
use super::not_needed::{is_never_enforced, why_not_needed};
use super::paths::ChangedPaths;
use super::probe::reads_the_source;
use crate::check::Options;
use crate::check_error::CheckError;
use crate::checks::options::{allows_preexisting, reruns};
use crate::context::{Context, Snapshot};
use crate::findings::{
    Inconclusive, counted, describe, fails_like, how_it_ended, interruption, is_missing_like,
    some_of, with_output, with_unmet,
};
use crate::runs::{CheckRun, run_check, unmet};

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
            commands: vec![
                describe(&ran.check.name, &ran.run, &ran.toolchain).with_cached(ran.cached),
            ],
        };
        let mut evidence = match interruption(&ran.run) {
            None if ran.succeeded() => Evidence::pass(how_it_ended(&ran.run)),
            None => with_unmet(inquiry.blame()?, &ran.run, || {
                unmet(self.context, self.tree, &ran.project)
            })?,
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
            return self.fail_unless_flaky("", &[]);
        }
        let context = setting.context;
        let project = context.at_the_base(&ran.project)?;
        let mut project = project.unwrap_or(&ran.project).clone();
        // A new project has no folder at the base, but a missing tool shows anywhere.
        if context.base()?.git.entry(&project.root)?.is_none() {
            project.root.clear();
        }
        let base = self.run("base", context.base()?, &project, &ran.check)?;
        if base.succeeded() {
            return self.fail_unless_flaky("", &base.diagnostics.located);
        } else if let Some(open) = interruption(&base.run) {
            return Ok(
                self.open(open.during(&format!("{}, and at the base", how_it_ended(&ran.run))))
            );
        }

        let paths = ChangedPaths::new(context, setting.tree, ran)?;
        let may_compare = setting.is_inherited && allows_preexisting(setting.options);
        // A type checker's own findings speak of missing modules too.
        let has_started = has_checked_code(&ran.diagnostics, &paths);
        match lack_at_both(ran, &base).filter(|_| !(may_compare && has_started)) {
            Some(lack) => self.cannot_start(&lack, has_started, may_compare),
            None if may_compare => self.compare_with(&base, &paths),
            None if setting.is_inherited => {
                self.fail_unless_flaky(AT_THE_BASE_TOO, &base.diagnostics.located)
            }
            None => self.fail_unless_flaky("", &[]),
        }
    }

    /// The command lacks the same thing as at the base.
    fn cannot_start(
        &mut self,
        lack: &str,
        has_started: bool,
        may_replace: bool,
    ) -> Result<Evidence, CheckError> {
        let ran = self.ran;
        let cannot = format!(
            "`{}` cannot start, at the base either: {lack}",
            ran.check.command
        );
        let is_optional = ran.check.origin != CheckOrigin::Declared;
        let skipped = |advice: &str| {
            let advice = Finding::advisory("tool-missing", format!("{cannot}; {advice}"));
            Ok(Evidence::skipped(&cannot).with_finding(advice))
        };
        if is_optional && !ran.is_unprepared() && !has_started {
            return skipped("install it to have it checked");
        }
        if !may_replace {
            return Ok(self.open(Inconclusive::new(&cannot)));
        }
        let own = self.run_the_units_version()?;
        if let Some(mended) = own.as_ref().and_then(|own| self.mended_by(own)) {
            return Ok(mended);
        }
        let is_as_broken = own.is_none_or(|own| lack_at_both(&own, ran).is_some());
        if is_as_broken
            && !has_started
            && let Some(why) = why_not_needed(self.setting, ran)?
        {
            return skipped(why);
        }
        Ok(self.open(Inconclusive::new(&cannot)))
    }

    /// The command fails at the base too, and only what is new is blamed.
    fn compare_with(
        &mut self,
        base: &CheckRun,
        paths: &ChangedPaths<'_>,
    ) -> Result<Evidence, CheckError> {
        let ran = self.ran;
        let failure = format!("{}{AT_THE_BASE_TOO}", how_it_ended(&ran.run));
        let compared = match compare(&base.diagnostics, &ran.diagnostics, paths) {
            Compared::Known(_) if base.run.ending != ran.run.ending => {
                Compared::Unclear("the exit statuses differ")
            }
            Compared::Known(_) if !self.reads_the_source(paths)? => {
                Compared::Unclear("it may stop before it reads the source, as at its configuration")
            }
            compared => compared,
        };
        Ok(match compared {
            Compared::New(new)
                if are_familiar(&new, &base.diagnostics, &ran.diagnostics)
                    && self.is_unheeded(base)?
                    && self.reads_the_source(paths)? =>
            {
                let more = format!(
                    "{failure}; it gives {} of a kind that the base has, and neither CI nor pre-commit runs it",
                    counted(new.len(), "new diagnostic")
                );
                let finding = self.output(Severity::Advisory, "known-failure", &more);
                Evidence::pass(more).with_finding(finding)
            }
            Compared::New(new) => self.newly_failing(&new),
            Compared::Known(known) => {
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
                && let Some(own) = self.run_the_units_version()?
                && let Some(mended) = self.mended_by(&own) =>
            {
                mended
            }
            Compared::Unclear(_) if let Some(why) = self.may_stay_broken(base)? => {
                let dead = format!("{failure}, in the same words, and {why}");
                let advice = format!("{dead}; mend it to have it checked");
                let finding = self.output(Severity::Advisory, "check-broken", &advice);
                Evidence::skipped(dead).with_finding(finding)
            }
            Compared::Unclear(why) => self.unclear(&failure, why),
        })
    }

    /// Why a command that is broken at the base too need not leave every unit undecided.
    ///
    /// One that CI runs works there, so here it is the machine that is at fault. But one that CI leaves
    /// out may have been broken for years. And where we made the command from a hook, the project's
    /// environment was never meant to run it, which is no worse than its tool not being there.
    fn may_stay_broken(&self, base: &CheckRun) -> Result<Option<&'static str>, CheckError> {
        let (files, root) = (self.setting.context.base()?.files()?, &base.project.root);
        let is_the_same = fails_like(&self.ran.run, &base.run)
            && has_the_same_counts(&base.diagnostics, &self.ran.diagnostics);
        Ok(if !is_the_same || base.project.given_checks {
            None
        } else if leaves_out(files, root, &base.check.command, Tool::Installed)? {
            Some("the project's CI does not run it")
        } else if base.check.origin == CheckOrigin::Hook {
            Some("pre-commit runs it in an environment of its own")
        } else {
            None
        })
    }

    /// Whether we only inferred the check, and neither tree holds its commits to it.
    fn is_unheeded(&self, base: &CheckRun) -> Result<bool, CheckError> {
        Ok(base.check.origin != CheckOrigin::Declared
            && base.run.ending == self.ran.run.ending
            && is_never_enforced(
                self.setting.context,
                &base.project,
                self.ran,
                Tool::Installed,
            )?)
    }

    fn reads_the_source(&mut self, paths: &ChangedPaths<'_>) -> Result<bool, CheckError> {
        let (setting, ran) = (self.setting, self.ran);
        reads_the_source(setting.context, setting.tree, ran, paths, |altered| {
            let again = self.run("altered source", altered, &ran.project, &ran.check)?;
            let has_ended = interruption(&again.run).is_none() && !again.is_unprepared();
            Ok(has_ended.then_some(again.diagnostics))
        })
    }

    /// Runs the check as the unit has it, if the unit may have mended or replaced it.
    fn run_the_units_version(&mut self) -> Result<Option<CheckRun>, CheckError> {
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
        self.run("unit", &context.revision, project, check)
            .map(Some)
    }

    /// The base's command judges nothing here, so the unit's `own` stands if it passed.
    fn mended_by(&self, own: &CheckRun) -> Option<Evidence> {
        let message = format!(
            "the base's `{}` does not work, at the base either, so the unit's version of it ran",
            self.ran.check.command
        );
        own.succeeded().then(|| {
            Evidence::pass(format!("{}, as the unit has it", how_it_ended(&own.run)))
                .with_finding(self.output(Severity::Advisory, "check-replaced", &message))
        })
    }

    /// `known` is what the base's run said about files.
    fn fail_unless_flaky(
        &mut self,
        remark: &str,
        known: &[Diagnostic],
    ) -> Result<Evidence, CheckError> {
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
        let evidence = Evidence::fail(self.with_restored(ended)).with_finding(finding);
        let paths = ChangedPaths::new(setting.context, setting.tree, ran)?;
        let (own, files) = (&ran.diagnostics.located, setting.tree.files()?);
        let new = located::worth_marking(known, own, &paths, files);
        Ok(located::list(
            evidence,
            &ran.check.command,
            &new,
            |mut finding| {
                finding.restates = true;
                finding
            },
        ))
    }

    fn newly_failing(&self, new: &[&Diagnostic]) -> Evidence {
        let observation = format!(
            "`{}` gives {}; it fails at the base too, and the rest are not blamed",
            self.ran.check.command,
            counted(new.len(), "new diagnostic")
        );
        let evidence = Evidence::fail(self.with_restored(observation));
        located::list(evidence, &self.ran.check.command, new, |it| {
            self.exemptible(it)
        })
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
