//! Pointing cargo at the scripts that record each test binary and each run of rustdoc.

use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;

use super::compiler::Compiler;
use super::config::{Config, TARGETS, runner_variable};
use super::write_script;
use crate::runner::shim::{self, quote};

const RUNNER: &str = "hostcheck-runner";

pub(super) fn install(
    config: &Config<'_>,
    compiler: &Compiler,
    reports: &Utf8Path,
    command: &mut Command,
) -> io::Result<()> {
    shim::install(reports, command, "cargo", include_str!("cargo.sh"))?;

    let own: Vec<String> = config.runner().iter().map(|word| quote(word)).collect();
    let text = format!(
        "#!/bin/sh\nhostcheck={}\n_test_binaries={}\n_own_runner() {{ {} \"$@\"; }}\n{}",
        quote(reports.as_str()),
        quote(compiler.test_binaries().as_str()),
        own.join(" "),
        include_str!("binary.sh")
    );
    let folder = reports.join("runner");
    fs::create_dir(&folder)?;
    let script = folder.join(RUNNER);
    write_script(&script, &text)?;
    // Cargo splits the variable at spaces, and nextest reads quotes in it. Such a path is found
    // through the `PATH`, in a folder that the stand-in for cargo does not take off it.
    let is_special = |c: char| c.is_whitespace() || "'\"\\".contains(c);
    let runner = if script.as_str().contains(is_special) {
        shim::prepend(command, "PATH", &folder);
        RUNNER
    } else {
        script.as_str()
    };
    for target in TARGETS {
        command.env.insert(runner_variable(target), runner.into());
    }

    let body = format!(
        "_rustdoc={}\n_has_own_runner={}\n{}",
        quote(command.env.get("RUSTDOC").map_or("", String::as_str)),
        if own.is_empty() { "" } else { "yes" },
        include_str!("rustdoc.sh")
    );
    let script = shim::install(reports, command, "hostcheck-rustdoc", &body)?;
    command.env.insert("RUSTDOC".into(), script.into());
    Ok(())
}
