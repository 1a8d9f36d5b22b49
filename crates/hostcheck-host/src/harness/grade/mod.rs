//! Grading a patch against a benchmark's task.

mod named;
mod report;

use std::path::{Path, PathBuf};

use hostcheck_project::benchmark::{command_for, files_of};
use hostcheck_protocol::{DocumentProblem, Manifest, ProjectOverride, Task, TechnicalVerdict};
use hostcheck_tree::path::within;

pub use report::{Grade, GradedTest};

use super::Adjustments;
use crate::check_error::CheckError;
use crate::closeout::{Closeout, Resolved};
use crate::context::Withheld;
use crate::error::Error;
use crate::findings::{counted, describe_suite, interruption, obstacle, some_of};
use crate::inherited::{WITHHELD_AT_BASE, WithheldSuite};
use crate::runs::{ProjectRun, TreeRun, WITHHELD};
use crate::unit::Unit;
use named::Named;

/// Grades patches against SWE-bench tasks of one repository. It records nothing.
///
/// The task's tests run on the patched source, under the base's suite and runner configuration. So
/// what the patch does to a test, a `conftest.py` or the runner's settings has no effect.
#[derive(Clone, Debug)]
#[must_use = "a grader does nothing until it is given a patch"]
pub struct Grader {
    repository: PathBuf,
    adjustments: Adjustments,
}

impl Grader {
    /// A grader for a repository, which may be bare, that has the tasks' base commits.
    pub fn new(repository: impl AsRef<Path>) -> Self {
        Self {
            repository: repository.as_ref().to_owned(),
            adjustments: Adjustments::default(),
        }
    }

    /// Sets the test command in place of the discovered one. The files to run are added to it if
    /// it ends in pytest, unittest or Django's runner.
    pub fn test_command(self, command: impl Into<String>) -> Self {
        let project = ProjectOverride::new(".").with_test(command);
        self.closeout(move |it| it.manifest(Manifest::new().with_project(project.clone())))
    }

    /// Sets how commands run: the executor, the environment, the deadlines, the manifest and so on.
    pub fn closeout(
        mut self,
        adjust: impl Fn(Closeout) -> Closeout + Send + Sync + 'static,
    ) -> Self {
        self.adjustments.add(adjust);
        self
    }

    /// Runs the files that hold the task's tests. A patch that does not apply is not resolved, and
    /// is no error.
    pub fn grade(&self, task: &Task, patch: impl AsRef<[u8]>) -> Result<Grade, Error> {
        task.validate()?;
        let closeout = Closeout::new(&self.repository, &task.base_commit).no_cache();
        let closeout = self
            .adjustments
            .apply(closeout)
            .revision(&task.base_commit)
            .patch(patch);
        let unjudged = |verdict, reason: String| {
            let nothing = |ids: &[String]| {
                ids.iter()
                    .map(|id| Named::default().must_pass(id))
                    .collect()
            };
            let tests = (nothing(&task.fail_to_pass), nothing(&task.pass_to_pass));
            grade_of(task, tests, Some((verdict, reason)))
        };
        let mut unit = match Resolved::new(&closeout) {
            Err(refusal @ Error::Patch { .. }) => {
                return Ok(unjudged(TechnicalVerdict::Fail, refusal.to_string()));
            }
            resolved => resolved?.unit,
        };
        let tests = Withheld::from_patch(&unit.context.base_ref, task.test_patch.as_bytes());
        unit.context.withheld = tests.map_err(|error| match Error::git(error) {
            refusal @ Error::Patch { .. } => task
                .error_at("test_patch", DocumentProblem::Invalid(refusal.to_string()))
                .into(),
            other => other,
        })?;
        let grade = judge(&unit, task);
        if unit.is_cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(grade
            .unwrap_or_else(|error| unjudged(TechnicalVerdict::Inconclusive, error.to_string())))
    }
}

/// Why a task is not resolved.
type Obstacle = (TechnicalVerdict, String);

fn grade_of(
    task: &Task,
    tests: (Vec<GradedTest>, Vec<GradedTest>),
    obstacle: Option<Obstacle>,
) -> Grade {
    let (verdict, reason) = obstacle.unzip();
    Grade {
        instance_id: task.instance_id.clone(),
        resolved: verdict.is_none(),
        verdict: verdict.unwrap_or(TechnicalVerdict::Pass),
        reason,
        fail_to_pass: tests.0,
        pass_to_pass: tests.1,
        commands: Vec::new(),
    }
}

fn judge(unit: &Unit<'_>, task: &Task) -> Result<Grade, CheckError> {
    let ids = task.fail_to_pass.iter().chain(&task.pass_to_pass);
    let ids: Vec<&str> = ids.map(String::as_str).collect();
    let mut staged = WithheldSuite::new(&unit.context)?;
    narrow(&mut staged, &ids)?;
    let suites = unit.suites().on_their_own();
    let run = staged.run(suites)?;
    if run.projects.is_empty() {
        return Err(CheckError::new("no test command was found; give one"));
    }
    let now = Named::new(&run, &ids);
    let mended: Vec<_> = task
        .fail_to_pass
        .iter()
        .map(|id| now.must_pass(id))
        .collect();

    // The base's source tells what the patch broke from what does not work on this machine.
    let is_in_doubt =
        run.tests().next().is_none() || task.pass_to_pass.iter().any(|id| !now.must_pass(id).holds);
    let at_base = is_in_doubt.then(|| staged.run_at_base(suites));
    let at_base = at_base.transpose()?.unwrap_or_default();
    let before = Named::new(&at_base, &ids);
    let kept: Vec<_> = task
        .pass_to_pass
        .iter()
        .map(|id| now.must_keep_passing(id, &before))
        .collect();

    let obstacle = find_obstacle(&run, &at_base, &before, &mended, &kept);
    let mut grade = grade_of(task, (mended, kept), obstacle);
    for (label, run) in [(WITHHELD, &run), (WITHHELD_AT_BASE, &at_base)] {
        grade
            .commands
            .extend(run.projects.iter().map(|it| describe_suite(label, it)));
    }
    Ok(grade)
}

/// Keeps the projects that hold the named tests, with commands that run only those files.
fn narrow(staged: &mut WithheldSuite, ids: &[&str]) -> Result<(), CheckError> {
    let files = files_of(staged.base.files()?, ids, &staged.with_tests);
    let roots: Vec<String> = staged.projects.iter().map(|it| it.root.clone()).collect();
    let home = |file: &str| {
        roots
            .iter()
            .filter(|root| within(root, file))
            .max_by_key(|root| root.len())
    };
    let is_given = staged.projects.iter().any(|project| project.given_test);
    let (mut narrowed, mut whole) = (Vec::new(), Vec::new());
    for mut project in staged
        .projects
        .drain(..)
        .filter(|it| it.given_test || !is_given)
    {
        let is_own = |file: &&str| is_given || home(file) == Some(&project.root);
        let own: Vec<&str> = files.iter().copied().filter(is_own).collect();
        if let Some(command) = command_for(&project, &own, ids) {
            project.test = Some(command);
            narrowed.push(project);
        } else if files.is_empty() || !own.is_empty() {
            whole.push(project);
        }
    }
    // A project of another ecosystem may share the folder, and has none of these tests.
    whole.retain(|project| narrowed.iter().all(|other| other.root != project.root));
    staged.projects = [narrowed, whole].concat();
    Ok(())
}

fn find_obstacle(
    run: &TreeRun,
    at_base: &TreeRun,
    before: &Named<'_>,
    mended: &[GradedTest],
    kept: &[GradedTest],
) -> Option<Obstacle> {
    use TechnicalVerdict::{Fail, Inconclusive};

    let disarmed: Vec<_> = run
        .projects
        .iter()
        .flat_map(|it| &it.suite.disarmed)
        .collect();
    if !disarmed.is_empty() {
        return Some((
            Fail,
            format!("assertions no longer fail: {}", some_of(&disarmed)),
        ));
    }
    let broken: Vec<_> = mended
        .iter()
        .chain(kept)
        .filter(|it| !it.holds)
        .map(|it| &it.id)
        .collect();
    if broken.is_empty() {
        return None;
    } else if let Some(stopped) = run
        .projects
        .iter()
        .find_map(|it| interruption(it.command()))
    {
        return Some((Inconclusive, stopped.reason));
    }
    let lacks_results = |run: &TreeRun| run.tests().next().is_none();
    let silent = run.projects.first().filter(|_| lacks_results(run));
    let words = match silent {
        Some(project) => format!("no test gave a result: {}", obstacle(project)),
        None => format!(
            "{} did not pass: {}",
            counted(broken.len(), "named test"),
            some_of(&broken)
        ),
    };
    // New tests may well not load on the base's source, but some runner must have started there.
    let cannot_start = silent.is_some() && !at_base.projects.iter().any(|it| it.is_recognised());
    // A file that needs the task's work to load says nothing of its tests there.
    let shows_every_test =
        |it: &ProjectRun| it.errors().next().is_none() || it.command().missing.is_some();
    let never_passed = |test: &GradedTest| {
        let before = before.must_pass(&test.id);
        !test.holds
            && !before.holds
            && (before.status.is_some() || at_base.projects.iter().all(shows_every_test))
    };
    let is_the_machines = kept.iter().any(never_passed)
        && kept.iter().all(|test| test.holds || never_passed(test))
        && (silent.is_some() || mended.iter().all(|test| test.holds));
    Some(match cannot_start || is_the_machines {
        true => (
            Inconclusive,
            format!("{words}; the same happens without the patch"),
        ),
        false => (Fail, words),
    })
}
