use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Instant;

use camino::Utf8PathBuf;
use hostcheck_exec::{BoundedOutput, Command, Ending};

use crate::ecosystem::{Conventions, Provision, conventions};
use crate::runner::RUNNERS;
use crate::text::Scrubber;
use crate::{CommandRun, Fingerprint, RunEnding, RunnerReport, Site, SuiteRun, Unready};

/// Output lines are cut to this length before a runner sees them.
const MAX_LINE_BYTES: usize = 64 << 10;
/// How much of the start and of the end of a command's output is kept.
const KEPT_OUTPUT_BYTES: (usize, usize) = (8 << 10, 24 << 10);

/// What a project's runs depend on besides their tree, command and environment.
///
/// The site's stage need not be filled yet.
pub fn fingerprint(site: &Site<'_>) -> Fingerprint {
    let prints = ecosystems(*site).map(|(conventions, site)| conventions.fingerprint(&site));
    let (mut toolchains, mut dependencies) = (Vec::new(), Vec::new());
    for print in prints {
        if !print.toolchain.is_empty() && !toolchains.contains(&print.toolchain) {
            toolchains.push(print.toolchain);
        }
        dependencies.push(print.dependencies);
    }
    let dependencies: Option<Vec<String>> = dependencies.into_iter().collect();
    // A custom project's tools are unknown, whatever else lies beside it.
    let known = conventions(site.project.ecosystem).is_some();
    Fingerprint {
        toolchain: toolchains.join(", "),
        dependencies: dependencies.filter(|_| known).map(|all| all.join(" ")),
    }
}

/// Each ecosystem whose tools the project's commands may start, with the site as it sees it.
fn ecosystems(site: Site<'_>) -> impl Iterator<Item = (&'static dyn Conventions, Site<'_>)> {
    let projects = site.project.with_companions();
    projects.filter_map(move |project| {
        Some((conventions(project.ecosystem)?, Site { project, ..site }))
    })
}

/// A staged project with its dependencies in place.
pub struct Workbench<'a> {
    site: Site<'a>,
    provisions: Vec<Box<dyn Provision>>,
}

impl<'a> Workbench<'a> {
    /// Borrows or installs the project's dependencies.
    pub fn open(site: Site<'a>) -> Result<Self, Unready> {
        let provisions = ecosystems(site).map(|(conventions, site)| conventions.provide(&site));
        let workbench = Self {
            site,
            provisions: provisions.collect::<Result<_, _>>()?,
        };
        let left = |line| {
            let mut provisions = workbench.provisions.iter();
            provisions.try_fold(line, |line, provision| provision.left_to_prepare(line))
        };
        if let Some(prepare) = site.project.prepare.as_deref().and_then(left) {
            let run = workbench.run(prepare);
            if run.ending != RunEnding::Exited(0) {
                return Err(Unready::Prepare(Box::new(run)));
            }
        }
        Ok(workbench)
    }

    /// Where the dependencies came from.
    pub fn notes(&self) -> Vec<String> {
        self.provisions
            .iter()
            .filter_map(|provision| provision.note())
            .collect()
    }

    /// Runs a shell line in the project's folder.
    pub fn run(&self, line: &str) -> CommandRun {
        execute(&self.site, line, &self.command(line), &mut |_| {})
    }

    /// Runs a test command with every runner listening.
    pub fn run_tests(&self, line: &str) -> Result<SuiteRun, Unready> {
        let unready = Unready::io("set up the test reporters");
        let mut command = self.command(line);
        let folder = tempfile::tempdir_in(self.site.scratch).map_err(unready)?;
        let reports = Utf8PathBuf::from(folder.path().to_string_lossy().as_ref());
        let mut listeners = Vec::new();
        for (position, runner) in RUNNERS.iter().enumerate() {
            let own = reports.join(position.to_string());
            std::fs::create_dir(&own).map_err(unready)?;
            let listener = runner.attach(&self.site, &own, &mut command);
            listeners.extend(listener.map_err(unready)?.map(|l| (runner, l)));
        }
        let run = execute(&self.site, line, &command, &mut |line| {
            for (_, listener) in &mut listeners {
                listener.line(line);
            }
        });
        let mut reports = Vec::new();
        for (runner, listener) in listeners {
            let mut own = listener.finish(&run);
            own.retain(|report| runner.adds_to(&reports, report));
            reports.extend(own);
        }
        number_occurrences(&mut reports);
        Ok(SuiteRun {
            command: run,
            reports,
        })
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.site.shell(line);
        self.provisions
            .iter()
            .for_each(|provision| provision.apply(&mut command));
        command
    }
}

fn number_occurrences(reports: &mut [RunnerReport]) {
    let mut seen = HashMap::new();
    for test in reports.iter_mut().flat_map(|report| &mut report.tests) {
        test.id.occurrence = 0;
        let count = seen.entry(test.id.clone()).or_insert(0);
        test.id.occurrence = *count;
        *count += 1;
    }
}

/// Runs `command`, which people know as `line`, and hands on each line that it prints.
pub(crate) fn execute(
    site: &Site<'_>,
    line: &str,
    command: &Command,
    on_line: &mut dyn FnMut(&str),
) -> CommandRun {
    let mut lines = Lines {
        pending: Vec::new(),
        kept: BoundedOutput::new(KEPT_OUTPUT_BYTES.0, KEPT_OUTPUT_BYTES.1),
        on_line,
    };
    let started = Instant::now();
    let exit = site.setting.executor.execute(command, &mut lines);
    if !lines.pending.is_empty() {
        lines.end_line();
    }
    CommandRun {
        command: line.to_owned(),
        leaked: exit.as_ref().is_ok_and(|exit| exit.leaked),
        ending: match exit.map(|exit| exit.ending) {
            Ok(Ending::Exited(status)) => RunEnding::Exited(status),
            Ok(Ending::Signalled(signal)) => RunEnding::Signalled(signal),
            Ok(Ending::TimedOut) => RunEnding::TimedOut,
            Ok(_) => RunEnding::Cancelled,
            Err(error) => RunEnding::NotStarted(error.to_string()),
        },
        duration: started.elapsed(),
        output: Scrubber::new(site).clean(&lines.kept.text()),
    }
}

struct Lines<'a> {
    pending: Vec<u8>,
    kept: BoundedOutput,
    on_line: &'a mut dyn FnMut(&str),
}

impl Lines<'_> {
    fn end_line(&mut self) {
        (self.on_line)(String::from_utf8_lossy(&self.pending).trim_end_matches(['\r', '\n']));
        self.pending.clear();
    }
}

impl Write for Lines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.kept.write_all(bytes)?;
        let mut rest = bytes;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let piece;
            (piece, rest) = rest.split_at(end);
            let room = MAX_LINE_BYTES - self.pending.len();
            self.pending
                .extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
