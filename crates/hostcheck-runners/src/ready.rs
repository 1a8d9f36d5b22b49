//! A staged project with its dependencies in place, and the runs of its commands.

use std::collections::{BTreeSet, HashMap};
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::{Project, ProjectId, unbuilt::Built};

use crate::dependencies::{Dependencies, EditedFile, Provision, Unmet};
use crate::diagnostics::{Diagnostics, DiagnosticsReader};
use crate::digest::digest;
use crate::execute::execute;
use crate::probe;
use crate::results::{Execution, RunEnding, RunnerReport, SuiteRun, TestId};
use crate::runner::{self, DISARMED, ONLY_FILES, WAIVE_COVERAGE_FLOOR, registration, report_file};
use crate::staged::{Fingerprint, StagedProject, Unready};
use crate::text::{Scrubber, bound};

/// The names of more tests might not fit into a variable.
const MAX_SELECTED: usize = 200;
/// The canaries try fewer assertions than this, with shorter names.
const MAX_DISARMED: usize = 100;
const MAX_DISARMED_BYTES: usize = 200;

/// What a project's runs depend on besides their tree, command and environment.
///
/// The stage need not be filled yet.
pub fn fingerprint(staged: &StagedProject<'_>) -> Fingerprint {
    let prints = ecosystems(*staged).map(|(provider, staged)| provider.fingerprint(&staged));
    let (mut toolchains, mut dependencies) = (Vec::new(), Vec::new());
    for print in prints {
        if !print.toolchain.is_empty() && !toolchains.contains(&print.toolchain) {
            toolchains.push(print.toolchain);
        }
        dependencies.push(print.dependencies);
    }
    dependencies.push(Some(named_programs(staged)));
    let dependencies: Option<Vec<String>> = dependencies.into_iter().collect();
    // A custom project's tools are unknown, whatever else lies beside it.
    let known = registration(staged.project.ecosystem).is_some();
    Fingerprint {
        toolchain: toolchains.join(", "),
        dependencies: dependencies.filter(|_| known).map(|all| all.join(" ")),
    }
}

/// Changes when a program that the project's commands name is replaced, as a linter may be.
fn named_programs(staged: &StagedProject<'_>) -> String {
    let Project {
        prepare,
        test,
        checks,
        ..
    } = staged.project;
    let checks = checks.iter().map(|check| &check.command);
    let lines = prepare.iter().chain(test).chain(checks);
    let words = lines.flat_map(|line| line.split_whitespace());
    let names = words.filter(|word| !word.contains('/'));
    let programs = names.filter_map(|word| probe::program(staged.settings.env, word));
    digest(programs.map(probe::stamp))
}

/// The files of the packages that a project borrows which differ from their install records.
///
/// The stage need not be filled.
pub fn edited_files(staged: &StagedProject<'_>) -> Result<Vec<EditedFile>, Unready> {
    let mut edited = Vec::new();
    for (provider, staged) in ecosystems(*staged) {
        edited.extend(provider.edited_files(&staged)?);
    }
    Ok(edited)
}

/// What a project asks for and would not be lent. The stage need not be filled.
pub fn unmet(staged: &StagedProject<'_>) -> Result<Vec<Unmet>, Unready> {
    let mut unmet = Vec::new();
    for (provider, staged) in ecosystems(*staged) {
        unmet.extend(provider.unmet(&staged)?);
    }
    Ok(unmet)
}

/// Each ecosystem whose tools the project's commands may start, each with its own project.
fn ecosystems(
    staged: StagedProject<'_>,
) -> impl Iterator<Item = (&'static dyn Dependencies, StagedProject<'_>)> {
    let projects = staged.project.with_companions();
    projects.filter_map(move |project| {
        Some((
            registration(project.ecosystem)?.dependencies,
            StagedProject { project, ..staged },
        ))
    })
}

/// Whether a run fails for missing the coverage that the project asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoverageFloor {
    /// As the project has it.
    Enforced,
    /// It does not. For a suite that lacks the tests of the new code, coverage means nothing.
    Waived,
}

/// A staged project with its dependencies in place.
pub struct ReadyProject<'a> {
    staged: StagedProject<'a>,
    provisions: Vec<Box<dyn Provision>>,
    prepared: Option<Execution>,
}

impl<'a> ReadyProject<'a> {
    /// Borrows or installs the project's dependencies.
    pub fn open(staged: StagedProject<'a>) -> Result<Self, Unready> {
        let provisions = ecosystems(staged).map(|(provider, staged)| provider.provide(&staged));
        let mut ready = Self {
            prepared: None,
            staged,
            provisions: provisions.collect::<Result<_, _>>()?,
        };
        let left = |line| {
            let mut provisions = ready.provisions.iter();
            provisions.try_fold(line, |line, provision| provision.left_to_prepare(line))
        };
        if let Some(prepare) = staged.project.prepare.as_deref().and_then(left) {
            let run = ready.run(prepare);
            if run.ending != RunEnding::Exited(0) {
                return Err(Unready::Prepare(Box::new(run)));
            }
            ready.prepared = Some(run);
        }
        ready.each_provision(|provision, staged| provision.after_prepare(staged))?;
        Ok(ready)
    }

    /// The run of the project's `prepare`, less any installation at its start. It succeeded.
    pub fn prepared(&self) -> Option<&Execution> {
        self.prepared.as_ref()
    }

    /// Where the dependencies came from.
    pub fn notes(&self) -> Vec<String> {
        self.provisions
            .iter()
            .filter_map(|provision| provision.note())
            .collect()
    }

    /// Runs a shell line in the project's folder.
    pub fn run(&self, line: &str) -> Execution {
        self.execute(line, &self.command(line), &mut |_| {})
    }

    /// Runs a lint, typecheck or build command, and reads what it says about files.
    pub fn run_check(&self, line: &str) -> (Execution, Diagnostics) {
        let scrubber = Scrubber::new(&self.staged);
        let mut reader = DiagnosticsReader::new(self.staged.tree, &self.staged.project.root);
        let run = self.execute(line, &self.command(line), &mut |line| {
            reader.line(&scrubber.clean(line));
        });
        (run, reader.finish())
    }

    /// Runs a test command with every runner listening.
    pub fn run_tests(&self, line: &str, floor: CoverageFloor) -> Result<SuiteRun, Unready> {
        self.run_listened(line, floor, None)
    }

    /// Like [`run_tests`](Self::run_tests), asking each runner for these tests alone. Most run
    /// the rest of their files too, and some run everything.
    pub fn run_some_tests(&self, line: &str, tests: &[&TestId]) -> Result<SuiteRun, Unready> {
        let can_select =
            tests.len() <= MAX_SELECTED && tests.iter().all(|test| !test.file.is_empty());
        self.run_listened(line, CoverageFloor::Waived, can_select.then_some(tests))
    }

    fn run_listened(
        &self,
        line: &str,
        floor: CoverageFloor,
        only: Option<&[&TestId]>,
    ) -> Result<SuiteRun, Unready> {
        self.each_provision(|provision, staged| provision.before_tests(staged))?;
        let unready = Unready::io("set up the test reporters");
        let mut command = self.command(line);
        if floor == CoverageFloor::Waived {
            command.env.insert(WAIVE_COVERAGE_FLOOR.into(), "1".into());
        }
        if let Some(tests) = only {
            let files = tests.iter().map(|test| self.staged.stage.join(&test.file));
            let files: BTreeSet<String> = files.map(String::from).collect();
            let files = Vec::from_iter(files).join("\n");
            command.env.insert(ONLY_FILES.into(), files);
            runner::all().for_each(|runner| runner.select(tests, &mut command));
        }
        let folder = tempfile::tempdir_in(self.staged.scratch).map_err(unready)?;
        let reports = Utf8PathBuf::try_from(folder.path().to_owned())
            .map_err(|error| unready(io::Error::other(error)))?;
        let disarmed = reports.join("disarmed");
        command.env.insert(DISARMED.into(), disarmed.to_string());
        let mut listeners = Vec::new();
        for (position, runner) in runner::all().enumerate() {
            let own = reports.join(position.to_string());
            fs::create_dir(&own).map_err(unready)?;
            let listener = runner.attach(&self.staged, &own, &mut command);
            listeners.extend(listener.map_err(unready)?.map(|l| (runner, l)));
        }
        let run = self.execute(line, &command, &mut |line| {
            for (_, listener) in &mut listeners {
                listener.line(line);
            }
        });
        let (mut reports, mut built) = (Vec::new(), Built::default());
        for (runner, listener) in listeners {
            let mut own = listener.finish(&run, &mut built);
            own.retain(|report| runner.adds_to(&reports, report));
            reports.extend(own);
        }
        identify(&mut reports, &self.staged.project.id());
        let mut run = SuiteRun {
            command: run,
            reports,
            built,
            disarmed: names_in(&disarmed),
        };
        self.each_provision(|provision, staged| provision.after_tests(staged, &mut run))?;
        Ok(run)
    }

    fn execute(&self, line: &str, command: &Command, on_line: &mut dyn FnMut(&str)) -> Execution {
        let pairs = self.provisions.iter().zip(ecosystems(self.staged));
        let afterwards =
            pairs.filter_map(|(provision, (_, staged))| provision.around(&staged, line));
        let afterwards: Vec<_> = afterwards.collect();
        let run = execute(&self.staged, line, command, on_line);
        for finish in afterwards {
            finish(run.ending == RunEnding::Exited(0));
        }
        run
    }

    /// Visits each provision with the project that it was made for.
    fn each_provision(
        &self,
        mut visit: impl FnMut(&dyn Provision, &StagedProject<'_>) -> Result<(), Unready>,
    ) -> Result<(), Unready> {
        let mut pairs = self.provisions.iter().zip(ecosystems(self.staged));
        pairs.try_for_each(|(provision, (_, staged))| visit(provision.as_ref(), &staged))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.staged.shell(line);
        self.provisions
            .iter()
            .for_each(|provision| provision.apply(&mut command));
        command
    }
}

/// The distinct lines of a file that the command may have written.
fn names_in(file: &Utf8Path) -> BTreeSet<String> {
    let bytes = report_file::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let names: BTreeSet<&str> = text.lines().collect();
    names
        .into_iter()
        .take(MAX_DISARMED)
        .map(|name| bound(name, MAX_DISARMED_BYTES))
        .collect()
}

fn identify(reports: &mut [RunnerReport], project: &ProjectId) {
    let mut seen = HashMap::new();
    for test in reports.iter_mut().flat_map(|report| &mut report.tests) {
        test.id.project.clone_from(project);
        test.id.occurrence = 0;
        let count = seen.entry(test.id.clone()).or_insert(0);
        test.id.occurrence = *count;
        *count += 1;
    }
}
