//! Scripts that stand in for a program, so that it is instrumented however it is started.

use std::fs;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
pub(crate) use hostcheck_project::commands::quote;
use hostcheck_tree::program;

/// Takes the script's folder off the `PATH`, so that the program's name finds the real one.
const PRELUDE: &str = r#"#!/bin/sh
hostcheck=${0%/*/*}
hostcheck_rest=:$PATH:
while :; do
    case $hostcheck_rest in
    *":${0%/*}:"*) hostcheck_rest=${hostcheck_rest%%":${0%/*}:"*}:${hostcheck_rest#*":${0%/*}:"} ;;
    *) break ;;
    esac
done
hostcheck_rest=${hostcheck_rest#:}
PATH=${hostcheck_rest%:}
"#;

/// Puts a shell script called `name` first on the command's `PATH`, and gives its path.
///
/// In `body`, `$hostcheck` is `reports`. A variable that it assigns reaches the program if the
/// environment has one of that name, so its own variables start with an underscore.
pub(crate) fn install(
    reports: &Utf8Path,
    command: &mut Command,
    name: &str,
    body: &str,
) -> io::Result<Utf8PathBuf> {
    let folder = reports.join("bin");
    fs::create_dir_all(&folder)?;
    let script = folder.join(name);
    program::write(&script, [PRELUDE, body].concat())?;
    prepend(command, "PATH", &folder);
    Ok(script)
}

/// Puts `folder` first in a variable that lists folders.
pub(crate) fn prepend(command: &mut Command, variable: &str, folder: &Utf8Path) {
    let unset = (variable == "PATH").then_some("/usr/local/bin:/usr/bin:/bin");
    let old = command.env.get(variable).map(String::as_str).or(unset);
    let others = old.into_iter().flat_map(|old| old.split(':'));
    let others = others.filter(|other| !other.is_empty() && *other != folder);
    let list: Vec<&str> = [folder.as_str()].into_iter().chain(others).collect();
    command.env.insert(variable.to_owned(), list.join(":"));
}

/// A folder that a script made for one start of a runner.
pub(crate) struct Record(Utf8PathBuf);

impl Record {
    /// Makes the folder in which scripts put their records.
    pub(crate) fn folder(reports: &Utf8Path) -> io::Result<Utf8PathBuf> {
        let folder = reports.join("records");
        fs::create_dir(&folder).map(|()| folder)
    }

    /// The records in `folder`, in the order in which they were begun.
    pub(crate) fn all(folder: &Utf8Path) -> io::Result<Vec<Self>> {
        let mut records = super::report_file::list(folder)?;
        records.sort_by_cached_key(|record| {
            let about = record.join("about").symlink_metadata();
            about.and_then(|about| about.modified()).ok()
        });
        Ok(records.into_iter().map(Self).collect())
    }

    /// Hands on each line of one of its files.
    pub(crate) fn each_line(&self, file: &str, mut each: impl FnMut(&str)) -> io::Result<()> {
        super::report_file::lines(&self.0.join(file), |line| {
            each(&String::from_utf8_lossy(line));
        })
    }

    /// The lines of its `about` file, which says what was started.
    pub(crate) fn about(&self) -> io::Result<Vec<String>> {
        let mut lines = Vec::new();
        self.each_line("about", |line| {
            lines.extend((lines.len() < 8).then(|| line.to_owned()));
        })?;
        Ok(lines)
    }

    /// The runner's exit status; `None` where the script was stopped first.
    pub(crate) fn status(&self) -> Option<i32> {
        let mut status = None;
        self.each_line("status", |line| status = line.parse().ok())
            .ok()?;
        status
    }
}
