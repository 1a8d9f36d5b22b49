//! The events of `go test -json`. Those of different packages are interleaved.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use serde::Deserialize;

use super::packages::Modules;
use crate::results::{Status, TestResult};
use crate::runner::Collector;
use crate::text::MAX_MESSAGE_BYTES;
use hostcheck_tree::path::join;

/// How many packages and tests may be open at once.
const MAX_OPEN: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    #[serde(default)]
    package: String,
    test: Option<String>,
    #[serde(default)]
    output: String,
    /// In seconds.
    elapsed: Option<f64>,
    import_path: Option<String>,
    failed_build: Option<String>,
}

#[derive(Default)]
struct Package {
    tests: Vec<Test>,
    /// Where the newest test of each name is in `tests`.
    positions: HashMap<String, usize>,
    /// What it printed outside any test.
    output: String,
    /// Whether the testing package printed its closing `PASS` or `FAIL`.
    closed: bool,
    found_no_tests: bool,
    not_built: bool,
}

#[derive(Default)]
struct Test {
    name: String,
    status: Option<Status>,
    seconds: Option<f64>,
    output: String,
    /// Whether it reached its `--- PASS` line. Go also says "pass" of a test that exited with 0.
    announced_pass: bool,
}

pub(super) struct Events<'a> {
    modules: &'a Modules<'a>,
    collector: &'a mut Collector,
    packages: BTreeMap<String, Package>,
    /// The compiler's words for each package that it could not build.
    builds: HashMap<String, String>,
    /// The packages that were not built, where no event says why.
    unexplained: Vec<String>,
    open: usize,
}

impl<'a> Events<'a> {
    pub(super) fn new(modules: &'a Modules<'a>, collector: &'a mut Collector) -> Self {
        Self {
            modules,
            collector,
            packages: BTreeMap::new(),
            builds: HashMap::new(),
            unexplained: Vec::new(),
            open: 0,
        }
    }

    pub(super) fn line(&mut self, line: &str) {
        if self.open + self.packages.len() + self.builds.len() + self.unexplained.len() > MAX_OPEN {
            return (self.collector)
                .unfinished(format!("more than {MAX_OPEN} tests were open at once"));
        }
        if let Some(package) = unbuilt(line) {
            return self.unexplained.push(package.to_owned());
        }
        match serde_json::from_str(line) {
            Ok(event) => self.event(event),
            Err(_) if line.starts_with('{') => {
                (self.collector).unfinished("go test wrote a malformed event")
            }
            Err(_) => {}
        }
    }

    fn event(&mut self, event: Event) {
        if let Some(built) = event.import_path {
            return keep(self.builds.entry(built).or_default(), &event.output);
        }
        let status = match event.action.as_str() {
            "pass" => Some(Status::Passed),
            "fail" => Some(Status::Failed),
            "skip" => Some(Status::Skipped),
            _ => None,
        };
        let package = self.packages.entry(event.package.clone()).or_default();
        package.closed |=
            ["PASS\n", "FAIL\n"].contains(&event.output.as_str()) && event.test.is_none();
        match (event.test, status) {
            // A benchmark has no result unless it fails, and then its package fails.
            (Some(name), _) if name.starts_with("Benchmark") => {
                keep(&mut package.output, &event.output)
            }
            (Some(name), _) => {
                if event.action == "run" {
                    package.positions.insert(name.clone(), package.tests.len());
                    self.open += 1;
                    package.tests.push(Test {
                        name,
                        ..Test::default()
                    });
                } else if let Some(test) = package
                    .positions
                    .get(&name)
                    .map(|at| &mut package.tests[*at])
                {
                    keep(&mut test.output, &event.output);
                    test.seconds = event.elapsed.or(test.seconds);
                    test.announced_pass |= event.output.trim_start().starts_with("--- PASS: ");
                    let status = status.filter(|s| *s != Status::Passed || test.announced_pass);
                    // Nothing that is printed later undoes a failure.
                    if test.status != Some(Status::Failed) {
                        test.status = status.or(test.status);
                    }
                    if status == Some(Status::Passed) && test.status == status {
                        test.output = String::new();
                    }
                }
            }
            (None, None) => {
                package.found_no_tests |= event.output.contains("no tests to run");
                package.not_built |= unbuilt(&event.output).is_some();
                keep(&mut package.output, &event.output);
            }
            (None, Some(status)) => {
                let package = self.packages.remove(&event.package).unwrap_or_default();
                self.open -= package.tests.len();
                match event.failed_build.and_then(|built| self.builds.get(&built)) {
                    Some(words) => self
                        .collector
                        .error(self.modules.folder(&event.package), words),
                    None if package.not_built => self.unexplained.push(event.package),
                    None => self.close(&event.package, package, Some(status)),
                }
            }
        }
    }

    /// `complaints` is what go wrote to its standard error.
    pub(super) fn finish(mut self, complaints: &str) {
        for (name, package) in std::mem::take(&mut self.packages) {
            self.close(&name, package, None);
        }
        for package in &self.unexplained {
            let words = format!("{complaints}{package} could not be built");
            self.collector.error(self.modules.folder(package), &words);
        }
    }

    fn close(&mut self, name: &str, package: Package, ending: Option<Status>) {
        let folder = self.modules.folder(name);
        let declared = folder
            .as_ref()
            .map(|folder| self.modules.declarations(folder));
        let declared = match declared.transpose() {
            Ok(declared) => declared.unwrap_or_default(),
            Err(error) => return self.collector.unfinished(error.to_string()),
        };
        let (ran_none, mut any_failed, mut cut_short) = (package.tests.is_empty(), false, None);
        let closed = package.closed || ran_whole_files(&package, &declared);
        for test in package.tests {
            // A test that exits, or that a timeout or another's panic ends, has no last event.
            let status = test
                .status
                .or(ending.filter(|ending| *ending == Status::Failed));
            if test.status.is_none() {
                cut_short = Some(test.name.clone());
            }
            let Some(status) = status else { continue };
            let mut groups: Vec<String> = test.name.split('/').map(String::from).collect();
            let declaration = declared.get(&groups[0]).copied();
            let file = declaration
                .map(|(file, _)| file)
                .or(folder.as_deref())
                .unwrap_or(name);
            let own_name = groups.pop().unwrap_or_default();
            let mut result = TestResult::new(file, groups, own_name, status);
            result.duration = test
                .seconds
                .and_then(|it| Duration::try_from_secs_f64(it).ok());
            result.place = declaration.map(|(file, line)| (file.to_owned(), line));
            if status == Status::Failed {
                any_failed = true;
                let logged = folder
                    .as_deref()
                    .and_then(|folder| self.logged_place(folder, &test.output));
                result.place = logged.or(result.place);
                let words = test
                    .output
                    .lines()
                    .filter(|line| !line.trim_start().starts_with("--- FAIL: "));
                result.message = Some(words.collect::<Vec<_>>().join("\n"));
            }
            self.collector.test(result);
        }
        let has_tests = declared.keys().any(|name| is_test(name));
        let problem = match (ending, cut_short) {
            (Some(Status::Skipped), None) if ran_none => return,
            (_, Some(test)) => format!("ended in the middle of {test}"),
            (Some(Status::Failed), None) if !any_failed => {
                return self.collector.error(folder, &package.output);
            }
            (Some(Status::Passed), None) if any_failed => {
                "passed after a test had failed".to_owned()
            }
            (_, None) if ran_none && has_tests && !package.found_no_tests => {
                "ended before any of them had run".to_owned()
            }
            (Some(_), None) if closed || ran_none => return,
            _ => "ended before all of them had run".to_owned(),
        };
        self.collector
            .unfinished(format!("the tests of {name} {problem}"));
    }

    /// The place of the last line such as `cart_test.go:12: got 80`.
    fn logged_place(&self, folder: &str, output: &str) -> Option<(String, u32)> {
        output.lines().rev().find_map(|line| {
            let (file, rest) = line.trim_start().split_once(':')?;
            let (file, line) = (join(folder, file), rest.split_once(':')?.0.parse().ok()?);
            self.modules.tree.contains(&file).then_some((file, line))
        })
    }
}

fn is_test(function: &str) -> bool {
    function.starts_with("Test") && function != "TestMain"
}

/// Whether each file that began ran all its tests. This stands for the closing line, which is lost
/// where a test leaves `os.Stdout` replaced. Other files may be behind a build tag.
fn ran_whole_files(package: &Package, declared: &HashMap<String, (&str, u32)>) -> bool {
    let tests = declared.iter().filter(|(name, _)| is_test(name));
    let (ran, others): (Vec<_>, Vec<_>) =
        tests.partition(|(name, _)| package.positions.contains_key(*name));
    let begun: HashSet<&str> = ran.iter().map(|(_, (file, _))| *file).collect();
    !begun.is_empty() && !others.iter().any(|(_, (file, _))| begun.contains(file))
}

/// The package of a line such as `FAIL example.com/cart [build failed]`.
fn unbuilt(line: &str) -> Option<&str> {
    let rest = line.trim_end().strip_prefix("FAIL\t")?;
    let package = rest.strip_suffix(" [build failed]");
    package.or_else(|| rest.strip_suffix(" [setup failed]"))
}

/// Adds to a bounded text. A panic matters more than what was printed before it.
fn keep(text: &mut String, more: &str) {
    if more.starts_with("panic: ") && text.len() > MAX_MESSAGE_BYTES / 2 {
        text.clear();
    }
    let room = MAX_MESSAGE_BYTES.saturating_sub(text.len());
    text.push_str(&more[..more.floor_char_boundary(room)]);
}
