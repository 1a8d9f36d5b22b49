//! node:test, jest, vitest and mocha.
//!
//! One preload rides `NODE_OPTIONS` into every Node process of the command, recognises a runner
//! wherever it starts, and writes a report for each start.

mod records;

use std::fs;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use super::{Collector, Listener, Runner, report_file, shim};
use crate::text::Scrubber;
use crate::{CommandRun, Ecosystem, RunnerKind, RunnerReport, Site};

macro_rules! hooks {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("hooks/", $name)))),*] };
}

const HOOKS: &[(&str, &str)] = hooks![
    "environment.cjs",
    "jest.cjs",
    "mocha.cjs",
    "node-test.cjs",
    "preload.cjs",
    "report.cjs",
    "vitest-reporter.mjs",
    "vitest.cjs"
];

pub(crate) struct NodeRunners;

impl Runner for NodeRunners {
    fn attach<'a>(
        &self,
        site: &Site<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let mut projects = site.project.with_companions();
        let is_node = projects.any(|project| project.ecosystem == Ecosystem::Node);
        if !is_node && !site.project.given_test {
            return Ok(None);
        }
        // The hooks find each other, and themselves on the PATH, by their real path.
        let folder = reports.canonicalize_utf8()?;
        for (name, text) in HOOKS {
            fs::write(folder.join(name), text)?;
        }
        fs::create_dir(folder.join("reports"))?;
        let preload = folder.join("preload.cjs").into_string();
        let quoted = preload.replace('\\', r"\\").replace('"', "\\\"");
        let flag = format!("--require \"{quoted}\"");
        fs::write(folder.join("flag"), format!("{flag}\n"))?;
        let options = command.env.entry("NODE_OPTIONS".to_owned()).or_default();
        *options = format!("{flag} {options}");
        if is_node {
            shim::install(&folder, command, "node", include_str!("hooks/node.sh"))?;
        }
        Ok(Some(Box::new(Reports {
            folder: folder.join("reports"),
            scrubber: Scrubber::new(site),
        })))
    }
}

struct Reports {
    folder: Utf8PathBuf,
    scrubber: Scrubber,
}

impl Listener for Reports {
    fn finish(self: Box<Self>, run: &CommandRun) -> Vec<RunnerReport> {
        let paths = match report_file::list(&self.folder) {
            Ok(paths) => paths,
            Err(error) => {
                let mut collector = Collector::new(RunnerKind::NodeTest, &self.scrubber);
                collector.unfinished(format!("the reports cannot be read: {error}"));
                return vec![collector.finish()];
            }
        };
        let read = |path: &Utf8PathBuf| {
            let runner = match path.extension() {
                Some("jest") => RunnerKind::Jest,
                Some("vitest") => RunnerKind::Vitest,
                Some("mocha") => RunnerKind::Mocha,
                _ => RunnerKind::NodeTest,
            };
            records::read(path, runner, &self.scrubber, run)
        };
        paths.iter().map(read).collect()
    }
}
