//! Node's projects and test runners.
//!
//! One preload rides `NODE_OPTIONS` into every Node process of the command, recognises a runner
//! wherever it starts, and writes a report for each start.

mod dependencies;
mod export_probe;
mod runtimes;

use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::Ecosystem;
use hostcheck_project::runners::Runner as Descriptor;
use include_dir::{Dir, include_dir};
use serde_json::json;

use super::json_lines::REPORTS;
use super::{DISARMED, Listener, ONLY_FILES, Registration, Runner, WAIVE_COVERAGE_FLOOR, shim};
use crate::probe;
use crate::staged::StagedProject;

pub(super) const REGISTRATION: Registration = Registration {
    ecosystem: Ecosystem::Node,
    dependencies: &dependencies::Node,
    runner: &NodeRunners,
    // Other `npm_config_` settings may hold a token, or choose the shell that runs scripts.
    variables: &[
        "COREPACK_HOME",
        "BUN_INSTALL",
        "ASTRO_TELEMETRY_DISABLED",
        "GATSBY_TELEMETRY_DISABLED",
        "NEXT_TELEMETRY_DISABLED",
        "NUXT_TELEMETRY_DISABLED",
        "STORYBOOK_DISABLE_TELEMETRY",
        "TURBO_TELEMETRY_DISABLED",
        "NODE_EXTRA_CA_CERTS",
        "NVM_DIR",
        "PNPM_HOME",
        "npm_config_cache",
        "npm_config_cafile",
        "npm_config_store_dir",
        "VOLTA_HOME",
    ],
    export_probe: Some(export_probe::PROBE),
};

static HOOKS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/runner/node/hooks");

struct NodeRunners;

impl Runner for NodeRunners {
    /// jest, among others, matches its patterns against whole paths.
    fn is_misled_by_folder(&self, name: &str) -> bool {
        [
            "node_modules",
            "__tests__",
            "__mocks__",
            ".git",
            ".hg",
            ".sl",
        ]
        .contains(&name)
    }

    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        reports: &Utf8Path,
        command: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let mut projects = staged.project.with_companions();
        let is_node = projects.any(|project| project.ecosystem == Ecosystem::Node);
        if !is_node && !staged.project.given_test {
            return Ok(None);
        }
        // The hooks find each other, and themselves on the PATH, by their real path.
        // Coverage tools leave out what lies in `node_modules`, and so do not measure the hooks.
        let folder = reports.canonicalize_utf8()?.join("node_modules/hostcheck");
        fs::create_dir_all(&folder)?;
        HOOKS.extract(&folder)?;
        let preload = folder.join("preload.cjs").into_string();
        let quoted = preload.replace('\\', r"\\").replace('"', "\\\"");
        let flag = format!("--require \"{quoted}\"");
        fs::write(folder.join("flag"), format!("{flag}\n"))?;
        let (runtimes, others): (Vec<_>, Vec<_>) =
            Descriptor::all_of(Ecosystem::Node).partition(|runner| runner.is_runtime);
        let hooks: Vec<&str> = others.iter().filter_map(|runner| runner.hook).collect();
        let settings = json!({
            "hooks": hooks,
            "flag": flag,
            "reports": command.env.get(REPORTS),
            "disarmed": command.env.get(DISARMED),
            "onlyFiles": command.env.get(ONLY_FILES).map(|files| Vec::from_iter(files.lines())),
            "waivesCoverageFloor": command.env.contains_key(WAIVE_COVERAGE_FLOOR),
        });
        fs::write(folder.join("settings.json"), settings.to_string())?;
        let options = command.env.entry("NODE_OPTIONS".to_owned()).or_default();
        *options = format!("{flag} {options}");
        if is_node && probe::program(&command.env, "node").is_some() {
            shim::install(&folder, command, "node", include_str!("hooks/node.sh"))?;
        }
        for runtime in runtimes {
            runtimes::intercept(runtime, staged, &folder, command)?;
        }
        Ok(None)
    }
}
