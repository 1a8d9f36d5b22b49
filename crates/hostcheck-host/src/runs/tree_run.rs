//! One run of every project's test command on one tree.

use std::collections::HashSet;
use std::slice;

use hostcheck_project::commands::expected_runners;
use hostcheck_project::{Moves, Project, ProjectId};
use hostcheck_runners::{CoverageFloor, RunEnding, Status, TestId, TestResult, Unready};

use super::jobs::side_by_side;
use super::machine::found_a_port_taken;
use super::project_run::{Circumstances, ProjectRun};
use super::stage::{Stage, Work, failed_to_start};
use super::stage_folder::parent_folder;
use super::turns::Turn;
use super::unmet::kept_from_loading;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::progress::Progress;

/// What to run.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) label: &'a str,
    pub(crate) tree: &'a Snapshot,
    pub(crate) projects: &'a [Project],
    /// For a tree that is neither the base nor the revision, which always have their floors.
    pub(crate) floor: CoverageFloor,
}

impl Request<'_> {
    pub(super) fn floor_in(&self, context: &Context<'_>) -> CoverageFloor {
        let is_a_commit = |tree: &Snapshot| tree.id() == self.tree.id();
        match is_a_commit(&context.revision) || context.base().is_ok_and(is_a_commit) {
            true => CoverageFloor::Enforced,
            false => self.floor,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct TreeRun {
    pub(crate) projects: Vec<ProjectRun>,
}

impl TreeRun {
    /// Exports the tree and runs each project's test command, which all of them must have.
    /// `stand_ins` are programs that succeed where they are not installed.
    pub(super) fn run(
        context: &Context<'_>,
        request: Request<'_>,
        stand_ins: &[String],
    ) -> Result<Self, CheckError> {
        Self::run_with(context, request, stand_ins, None)
    }

    /// Asks the runners for these tests alone.
    pub(super) fn run_some(
        context: &Context<'_>,
        request: Request<'_>,
        tests: &[&TestId],
    ) -> Result<Self, CheckError> {
        Self::run_with(context, request, &[], Some(tests))
    }

    fn run_with(
        context: &Context<'_>,
        request: Request<'_>,
        stand_ins: &[String],
        only: Option<&[&TestId]>,
    ) -> Result<Self, CheckError> {
        context.hold.allows_a_run()?;
        let run_one = |stage: &Stage<'_>, project: &Project| {
            stage.add_stand_ins(stand_ins)?;
            run_project(context, request, stage, project, only)
        };
        let run = |projects: &[Project]| {
            if context.settings.jobs > 1 {
                let runs = side_by_side(context, projects, |project| {
                    let (work, one) = (Work::Suite(project), slice::from_ref(project));
                    run_one(
                        &Stage::export_for(context, request.tree, work, one)?,
                        project,
                    )
                })?;
                // A suite may need what an earlier project builds.
                let mut later = runs.iter().skip(1);
                if later.all(|run| run.is_clean() || run.was_interrupted() || run.found_no_tests())
                {
                    return Ok(runs);
                }
            }
            Stage::for_each_project(context, request.tree, Work::Tests, projects, run_one)
        };
        let folder = parent_folder(context)?;
        let turn = Turn::shared(context, &folder);
        let mut projects = run(request.projects)?;
        drop(turn);
        for clashed in projects.iter_mut().filter(|run| found_a_port_taken(run)) {
            match Turn::alone(context, &folder) {
                Some(_turn) => *clashed = run(slice::from_ref(&clashed.project))?.remove(0),
                None => {
                    clashed.suite.reports.clear();
                    clashed.suite.command.ending = RunEnding::Disturbed(
                        "a port was taken and other closeouts kept running; run it again alone, or give each closeout a network of its own".to_owned(),
                    );
                }
            }
        }
        Ok(Self { projects })
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.projects.iter().flat_map(ProjectRun::tests)
    }

    pub(crate) fn failures(&self) -> HashSet<&TestId> {
        let failed = self.tests().filter(|test| test.status == Status::Failed);
        failed.map(|test| &test.id).collect()
    }

    pub(crate) fn of(&self, project: &ProjectId) -> Option<&ProjectRun> {
        let is_it = |run: &&ProjectRun| {
            run.project.root == project.root && run.project.ecosystem == project.ecosystem
        };
        self.projects.iter().find(is_it)
    }

    pub(crate) fn is_cached(&self) -> bool {
        self.projects.iter().any(|run| run.cached)
    }

    pub(super) fn has_a_workaround(&self) -> bool {
        let mut runs = self.projects.iter();
        runs.any(|run| run.circumstances.workaround.is_some())
    }

    /// A run of the base, with its projects and files named as they are after the unit's moves.
    pub(super) fn moved(&self, moves: &Moves) -> Self {
        let mut moved = self.clone();
        for run in &mut moved.projects {
            run.project = moves.project(&run.project);
            for report in &mut run.suite.reports {
                for test in &mut report.tests {
                    test.id.project = run.project.id();
                    let place = test.place.as_mut().map(|(file, _)| file);
                    for file in place
                        .into_iter()
                        .chain([&mut test.id.reported.file])
                        .filter(|file| !file.is_empty())
                    {
                        *file = moves.new_path(file);
                    }
                }
                for scope in report.errors.iter_mut().flat_map(|error| &mut error.scope) {
                    *scope = moves.new_path(scope);
                }
            }
        }
        moved
    }
}

fn run_project(
    context: &Context<'_>,
    request: Request<'_>,
    stage: &Stage<'_>,
    project: &Project,
    only: Option<&[&TestId]>,
) -> Result<ProjectRun, CheckError> {
    let floor = request.floor_in(context);
    let command = project.test.as_deref().unwrap_or_default();
    context.announce(Progress::CommandStarted {
        label: request.label,
        command,
    });
    let mut prepared = None;
    let (ran, toolchain) = stage.with_dependencies(project, |ready| {
        prepared = ready.prepared().cloned();
        let suite = match only {
            None => ready.run_tests(command, floor),
            Some(tests) => {
                let (id, mut own) = (project.id(), tests.to_vec());
                own.retain(|test| test.project == id);
                ready.run_some_tests(command, &own)
            }
        };
        Ok((suite?, ready.notes()))
    });
    let (mut run, notes) = match ran {
        Ok((suite, notes)) => {
            let mut run = ProjectRun::new(project, suite.command, suite.reports);
            (run.suite.built, run.suite.disarmed) = (suite.built, suite.disarmed);
            (run, notes)
        }
        Err(unready) => {
            let unprepared = matches!(unready, Unready::Prepare(_));
            let run = ProjectRun::new(project, failed_to_start(command, unready), Vec::new());
            (ProjectRun { unprepared, ..run }, Vec::new())
        }
    };
    if !run.is_clean() && stage.note_a_full_disk(&mut run.suite.command) {
        run.suite.reports.clear();
    } else if let Some(lack) = kept_from_loading(context, request.tree, &run)? {
        run.suite.command.ending = RunEnding::Disturbed(lack);
        run.suite.reports.clear();
    }
    run.circumstances = Circumstances {
        toolchain,
        notes: [notes, stage.notes()].concat(),
        missing_submodules: stage.missing_submodules(),
        lfs_pointers: stage.lfs_pointers(),
        prepared,
        workaround: None,
        unreported_runner: unreported_runner(request.tree, &run)?,
    };
    Ok(run)
}

/// The runner that the command's text, or the project's test files, promise a report from in vain.
fn unreported_runner(tree: &Snapshot, run: &ProjectRun) -> Result<Option<String>, CheckError> {
    if run.project.accepts_exit_status {
        return Ok(None);
    }
    let expected = expected_runners(tree.files()?, &run.project)?;
    let has_reported = |name| {
        run.suite
            .reports
            .iter()
            .any(|report| report.runner.name() == name)
    };
    let mut unreported = expected.iter().filter(|runner| !has_reported(runner.name));
    let named = unreported.find(|runner| runner.is_unconditional || !run.is_recognised());
    let may_have_missed_it = run.project.given_test || !run.succeeded();
    let unnamed = !run.is_recognised() && may_have_missed_it && run.project.expects_a_report();
    let unnamed = unnamed.then_some("the project's test runner");
    Ok(named
        .map(|runner| runner.name)
        .or(unnamed)
        .map(str::to_owned))
}
