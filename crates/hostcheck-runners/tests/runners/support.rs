//! Trees in memory, and staging and running them.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Cancel, LocalExecutor};
use hostcheck_project::{FolderMove, Override, Project, discover};
use hostcheck_runners::{
    Answers, CoverageFloor, Fingerprint, Lineage, ReadyProject, RunSettings, StagedProject,
    SuiteRun, fingerprint,
};
use hostcheck_testkit::Scratch;
pub(crate) use hostcheck_testkit::TestFiles as Files;

/// An override that gives the root project this test command.
pub(crate) fn testing_with(line: &str) -> Override {
    Override {
        test: Some(line.to_owned()),
        ..Override::default()
    }
}

/// A worktree, a cache and an environment. Each run gets a fresh stage.
pub(crate) struct Host {
    /// Empty until a test installs something in it.
    pub(crate) worktree: Utf8PathBuf,
    pub(crate) main_worktree: Option<Utf8PathBuf>,
    pub(crate) cache: Option<Utf8PathBuf>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) timeout: Duration,
    pub(crate) overrides: Vec<Override>,
    pub(crate) is_base: bool,
    pub(crate) floor: CoverageFloor,
    pub(crate) moves: Vec<FolderMove>,
    /// The name of the folder that holds the stage and the scratch folder.
    pub(crate) stage_in: String,
    _folder: Scratch,
}

impl Host {
    pub(crate) fn new() -> Self {
        let folder = Scratch::new();
        let passed = [
            "PATH",
            "HOME",
            "CARGO_HOME",
            "RUSTUP_HOME",
            "RUSTUP_TOOLCHAIN",
        ];
        let inherited = passed.map(|name| Some((name.to_owned(), env::var(name).ok()?)));
        let ci = ("CI".to_owned(), "true".to_owned());
        Self {
            worktree: folder.folder("worktree"),
            main_worktree: None,
            cache: Some(folder.join("cache")),
            env: inherited.into_iter().flatten().chain([ci]).collect(),
            timeout: Duration::from_secs(600),
            overrides: Vec::new(),
            is_base: true,
            floor: CoverageFloor::Enforced,
            moves: Vec::new(),
            stage_in: "run".to_owned(),
            _folder: folder,
        }
    }

    pub(crate) fn overriding(mut self, given: Override) -> Self {
        self.overrides.push(given);
        self
    }

    /// Puts a folder of programs first on the `PATH`.
    pub(crate) fn with_programs(mut self, folder: &Utf8Path) -> Self {
        let path = format!("{folder}:{}", self.env["PATH"]);
        self.env.insert("PATH".to_owned(), path);
        self
    }

    /// Stages `files` and runs the test command of their first project that has one.
    pub(crate) fn run(&self, files: &Files) -> SuiteRun {
        self.staged(files, |staged| {
            let line = staged.project.test.as_deref().expect("a test command");
            let ready = ReadyProject::open(staged).expect("a ready stage");
            ready.run_tests(line, self.floor).expect("a run")
        })
    }

    pub(crate) fn fingerprint(&self, files: &Files) -> Fingerprint {
        self.staged(files, |staged| fingerprint(&staged))
    }

    /// Stages `files` for their first project that has a test command, or else their first.
    pub(crate) fn staged<T>(&self, files: &Files, work: impl FnOnce(StagedProject<'_>) -> T) -> T {
        let tree = files.listed();
        let projects = discover(&tree, &self.overrides).unwrap();
        let tested = projects.iter().find(|project| project.test.is_some());
        let project: &Project = tested.or(projects.first()).expect("a project");
        let folder = Scratch::new();
        let [stage, scratch] =
            ["stage", "scratch"].map(|name| folder.folder(&format!("{}/{name}", self.stage_in)));
        files.write_to(&stage);
        work(StagedProject {
            settings: RunSettings {
                executor: &LocalExecutor::new(),
                env: &self.env,
                timeout: self.timeout,
                cancel: &Cancel::new(),
                worktree: Some(&self.worktree),
                main_worktree: self.main_worktree.as_deref(),
                cache: self.cache.as_deref(),
                answers: &Answers::default(),
                moves: &self.moves,
            },
            project,
            tree: &tree,
            stage: &stage,
            scratch: &scratch,
            is_base: self.is_base,
            lineage: Lineage {
                base: "base",
                revision: None,
                has_lasting_path: false,
                reuse: None,
                contents: &|| None,
            },
        })
    }
}

/// Each test as `Status id`, in the order of their ids.
pub(crate) fn outcomes(run: &SuiteRun) -> Vec<String> {
    let mut tests: Vec<_> = run.tests().collect();
    tests.sort_by_key(|test| &test.id);
    let lines = tests.iter().map(|t| format!("{:?} {}", t.status, t.id));
    lines.collect()
}

/// Why each report that is not whole is not.
pub(crate) fn unfinished(run: &SuiteRun) -> Vec<&str> {
    let reasons = run.reports.iter().map(|r| r.unfinished.as_deref());
    reasons.flatten().collect()
}

/// Asserts that every report is whole and without errors, and that these are the outcomes.
#[track_caller]
pub(crate) fn assert_whole(run: &SuiteRun, expected: &[&str]) {
    assert_eq!(outcomes(run), expected, "{run:?}");
    assert!(unfinished(run).is_empty(), "{run:?}");
    assert_eq!(run.errors().count(), 0, "{run:?}");
}

/// The test with this id.
#[track_caller]
pub(crate) fn named<'a>(run: &'a SuiteRun, id: &str) -> &'a hostcheck_runners::TestResult {
    let found = run.tests().find(|test| test.id.to_string() == id);
    found.unwrap_or_else(|| panic!("no {id} in {run:#?}"))
}
