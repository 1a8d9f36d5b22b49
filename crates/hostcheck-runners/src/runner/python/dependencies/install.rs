//! The step of a `prepare` line that installs pinned requirements, cached by their files.

use camino::Utf8Path;
use hostcheck_exec::Command;

use super::interpreter::fingerprint;
use crate::digest::digest;
use crate::prepare::{CachedInstall, first_step};
use crate::staged::{StagedProject, Unready};
use hostcheck_tree::ReadError;
use hostcheck_tree::path::resolve;

const INSTALLERS: [&str; 5] = [
    "pip install ",
    "pip3 install ",
    "python -m pip install ",
    "python3 -m pip install ",
    "uv pip install ",
];
/// Flags that change neither where packages come from nor where they go.
const PLAIN_FLAGS: [&str; 5] = [
    "-q",
    "--quiet",
    "--no-deps",
    "--require-hashes",
    "--disable-pip-version-check",
];

/// A `prepare` line's first step, where that installs nothing but exact versions.
pub(super) struct Installation<'a> {
    pub(super) line: &'a str,
    requirements: Vec<String>,
}

impl<'a> Installation<'a> {
    pub(super) fn of(staged: &StagedProject<'a>) -> Result<Option<Self>, ReadError> {
        let first = staged.project.prepare.as_deref().and_then(first_step);
        let listed = |(line, _)| Some((line, requirement_files(&staged.project.root, line)?));
        let Some((line, paths)) = first.and_then(listed) else {
            return Ok(None);
        };
        let mut requirements = Vec::new();
        for path in paths {
            match staged.tree.text(&path)? {
                Some(text) if text.lines().all(is_pinned) => requirements.push(text),
                _ => return Ok(None),
            }
        }
        Ok(Some(Self { line, requirements }))
    }

    /// Fills `venv` by running `command`, or with a copy of what it gave before.
    pub(super) fn run(
        &self,
        staged: &StagedProject<'_>,
        venv: &Utf8Path,
        command: &Command,
    ) -> Result<(), Unready> {
        let install = CachedInstall {
            line: self.line,
            command,
            key: self.key(staged),
            root: venv,
            folders: &[String::new()],
            programs: "bin",
            is_whole: &|| true,
        };
        install.run(staged).map(drop)
    }

    /// The borrowed packages count too, since pip leaves out what they already satisfy.
    fn key(&self, staged: &StagedProject<'_>) -> Option<String> {
        // pip starts its programs in another way where their path has a space.
        let has_space = staged.scratch.as_str().contains(' ');
        let setting = format!(
            "{} {:?} {} {has_space}",
            self.line,
            staged.settings.env,
            staged.settings.executor.name()
        );
        let borrowed = fingerprint(staged).dependencies?;
        Some(format!(
            "site-packages {}",
            digest([&setting, &borrowed].into_iter().chain(&self.requirements))
        ))
    }
}

/// The files that `line` installs, where it installs nothing else.
fn requirement_files(root: &str, line: &str) -> Option<Vec<String>> {
    let arguments = INSTALLERS.iter().find_map(|it| line.strip_prefix(it))?;
    let (mut words, mut paths) = (arguments.split_whitespace(), Vec::new());
    while let Some(word) = words.next() {
        if matches!(word, "-r" | "--requirement") {
            paths.push(resolve(root, words.next()?)?);
        } else if !PLAIN_FLAGS.contains(&word) {
            return None;
        }
    }
    (!paths.is_empty()).then_some(paths)
}

/// Whether a line of a requirements file is blank, a hash, or one exact version from an index.
fn is_pinned(line: &str) -> bool {
    let line = line
        .split('#')
        .next()
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .trim();
    let requirement = line.split(';').next().unwrap_or_default();
    let is_exact = requirement.contains("==")
        && !requirement.contains(['*', '/', '@'])
        && !requirement.starts_with(['-', '.']);
    line.is_empty() || line.starts_with("--hash=") || is_exact
}
