//! Trees in memory, and staging and running them.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{env, fs};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Cancel, LocalExecutor};
use hostcheck_runners::{
    Fingerprint, Layout, Override, Project, Purpose, Role, Setting, Site, SuiteRun, Tree,
    Workbench, discover, fingerprint,
};
use hostcheck_testkit::Scratch;

/// A tree. A file that starts with `#!` is written with its run bit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    contents: BTreeMap<String, Vec<u8>>,
    paths: Vec<String>,
}

impl Files {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let add = |tree: Self, (path, text): &(&str, &str)| tree.with(path, text);
        files.iter().fold(Self::default(), add)
    }

    pub(crate) fn with(&self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let mut contents = self.contents.clone();
        contents.insert(path.to_owned(), content.as_ref().to_vec());
        let paths = contents.keys().cloned().collect();
        Self { contents, paths }
    }

    pub(crate) fn replacing(&self, path: &str, old: &str, new: &str) -> Self {
        let text = String::from_utf8_lossy(&self.contents[path]);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.with(path, text.replace(old, new))
    }

    pub(crate) fn write_to(&self, folder: &Utf8Path) {
        for (path, content) in &self.contents {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
            fs::write(&path, content).expect("a file");
            if content.starts_with(b"#!") {
                fs::set_permissions(path, fs::Permissions::from_mode(0o755)).expect("a run bit");
            }
        }
    }

    /// The unit's manifest at `path` with this base's keys; empty where no file results.
    pub(crate) fn restore(&self, unit: &Self, purpose: Purpose, path: &str) -> String {
        let projects = discover(self, &[]);
        let [old, new] = [self, unit].map(|tree| tree.read(path));
        let layout = Layout::new(&projects, self, unit);
        let bytes = layout.restore(purpose, path, old.as_deref(), new.as_deref());
        String::from_utf8(bytes.unwrap_or_default()).expect("text")
    }

    /// Asserts each path's role, where this is the base and `unit` the unit.
    #[track_caller]
    pub(crate) fn assert_roles(
        &self,
        unit: &Self,
        overrides: &[Override],
        purpose: Purpose,
        expected: &[(&str, Role)],
    ) {
        let projects = discover(self, overrides);
        let layout = Layout::new(&projects, self, unit);
        let wrong = expected.iter().filter_map(|(path, wanted)| {
            let role = layout.role(purpose, path);
            (role != *wanted).then(|| format!("{path} is {role:?}, not {wanted:?}"))
        });
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}

impl Tree for Files {
    fn files(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.contents.get(path).cloned()
    }
}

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
    pub(crate) cache: Option<Utf8PathBuf>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) timeout: Duration,
    pub(crate) overrides: Vec<Override>,
    pub(crate) is_base: bool,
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
            cache: Some(folder.join("cache")),
            env: inherited.into_iter().flatten().chain([ci]).collect(),
            timeout: Duration::from_secs(600),
            overrides: Vec::new(),
            is_base: true,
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
        self.staged(files, |site| {
            let line = site.project.test.as_deref().expect("a test command");
            let workbench = Workbench::open(site).expect("a ready stage");
            workbench.run_tests(line).expect("a run")
        })
    }

    pub(crate) fn fingerprint(&self, files: &Files) -> Fingerprint {
        self.staged(files, |site| fingerprint(&site))
    }

    /// Stages `files` for their first project that has a test command, or else their first.
    pub(crate) fn staged<T>(&self, files: &Files, work: impl FnOnce(Site<'_>) -> T) -> T {
        let projects = discover(files, &self.overrides);
        let tested = projects.iter().find(|project| project.test.is_some());
        let project: &Project = tested.or(projects.first()).expect("a project");
        let folder = Scratch::new();
        let (stage, scratch) = (folder.folder("stage"), folder.folder("scratch"));
        files.write_to(&stage);
        work(Site {
            setting: Setting {
                executor: &LocalExecutor::new(),
                env: &self.env,
                timeout: self.timeout,
                cancel: &Cancel::new(),
                worktree: Some(&self.worktree),
                cache: self.cache.as_deref(),
            },
            project,
            tree: files,
            stage: &stage,
            scratch: &scratch,
            is_base: self.is_base,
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

/// Each value of a TOML file on a line with its whole key, sorted, so that style does not count.
pub(crate) fn sorted_toml(bytes: &[u8]) -> String {
    fn flatten(key: String, value: &toml_edit::Value, lines: &mut Vec<String>) {
        if let Some(table) = value.as_inline_table() {
            for (name, value) in table {
                flatten(format!("{key}.{name}"), value, lines);
            }
        } else if let Some(items) = value.as_array() {
            for (position, value) in items.iter().enumerate() {
                flatten(format!("{key}[{position}]"), value, lines);
            }
        } else {
            lines.push(format!("{key} = {}", value.clone().decorated("", "")));
        }
    }
    let text = String::from_utf8_lossy(bytes);
    let document: toml_edit::DocumentMut = text.parse().expect("valid TOML");
    let mut lines = Vec::new();
    let root = document.into_table().into_inline_table();
    flatten(String::new(), &root.into(), &mut lines);
    lines.sort();
    lines.join("\n")
}

/// The test with this id.
#[track_caller]
pub(crate) fn named<'a>(run: &'a SuiteRun, id: &str) -> &'a hostcheck_runners::TestResult {
    let found = run.tests().find(|test| test.id.to_string() == id);
    found.unwrap_or_else(|| panic!("no {id} in {run:#?}"))
}

/// Each discovered command as `folder: line`.
pub(crate) fn commands(files: &Files) -> Vec<String> {
    let projects = discover(files, &[]).into_iter();
    let lines = projects.flat_map(|project| {
        let checks = project.checks.into_iter().map(|check| check.command);
        let lines = project.test.into_iter().chain(checks);
        lines.map(move |line| format!("{}: {line}", project.root))
    });
    lines.collect()
}
