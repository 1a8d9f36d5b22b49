//! Runners that are JavaScript runtimes of their own, such as bun, and so never load the preload.
//!
//! A script takes the program's place, and has it run its hook instead of its test command.

use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::runners::{Runner, Start};
use hostcheck_tree::path::ancestors;
use hostcheck_tree::program;

use crate::runner::shim::{self, quote};
use crate::staged::StagedProject;
use crate::{folder, probe};

const SCRIPT: &str = include_str!("hooks/runtime.sh");

/// Stands in for the runner's program on the `PATH`, and in the stage's `node_modules/.bin` folders,
/// which package managers put before the `PATH`.
pub(super) fn intercept(
    runner: &Runner,
    staged: &StagedProject<'_>,
    hooks: &Utf8Path,
    command: &mut Command,
) -> io::Result<()> {
    let (Some(hook), [Start::Subcommand(name, [subcommand])]) = (runner.hook, runner.starts) else {
        return Ok(());
    };
    let script = |program: &Utf8Path| {
        let [program, hook] = [program, &hooks.join(hook)].map(|path| quote(path.as_str()));
        format!("#!/bin/sh\n_program={program} _subcommand={subcommand} _hook={hook}\n{SCRIPT}")
    };
    let root = staged.project.root.as_str();
    let packages = staged
        .tree
        .below(root)
        .iter()
        .filter_map(|path| path.strip_suffix("/package.json"));
    for package in packages.chain(ancestors(root)) {
        let programs = staged.stage.join(package).join("node_modules/.bin");
        let (path, original) = (
            programs.join(name),
            programs.join(format!(".hostcheck-{name}")),
        );
        // A link in the commit may lead out of the stage, where nothing is ever written.
        if path.is_file() && programs.canonicalize_utf8()?.starts_with(staged.stage) {
            // An earlier run in this stage may have moved it already.
            if !original.exists() {
                fs::rename(&path, &original)?;
            }
            folder::remove(&path)?;
            program::write(&path, script(&original))?;
        }
    }
    if let Some(program) = probe::program(&command.env, name) {
        // Unlike other stand-ins it stays on the `PATH`, for the scripts that `bun run` starts.
        let programs = hooks.join("bin");
        fs::create_dir_all(&programs)?;
        program::write(programs.join(name), script(&program))?;
        // Without a `node`, bun puts links to itself, under both names, before the stand-in.
        if probe::program(&command.env, "node").is_none() {
            hostcheck_tree::os::symlink(&program, programs.join("node"))?;
        }
        shim::prepend(command, "PATH", &programs);
    }
    Ok(())
}
