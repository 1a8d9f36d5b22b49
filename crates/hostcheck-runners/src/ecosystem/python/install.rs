//! The step of a `prepare` line that installs pinned requirements, cached by their files.

use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;

use super::environment::fingerprint;
use crate::ecosystem::prepare::{ORIGIN, first_step, repoint_program};
use crate::text::digest;
use crate::tree::{read_text, resolve};
use crate::workbench::execute;
use crate::{RunEnding, Site, Unready, folder};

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
const PACKAGES: &str = "environment";

/// A `prepare` line's first step, where that installs nothing but exact versions.
pub(super) struct Installation<'a> {
    pub(super) line: &'a str,
    requirements: Vec<String>,
}

impl<'a> Installation<'a> {
    pub(super) fn of(site: &Site<'a>) -> Option<Self> {
        let (line, _) = first_step(site.project.prepare.as_deref()?)?;
        let mut words = INSTALLERS
            .iter()
            .find_map(|start| line.strip_prefix(start))?
            .split_whitespace();
        let mut requirements = Vec::new();
        while let Some(word) = words.next() {
            if matches!(word, "-r" | "--requirement") {
                let path = resolve(&site.project.root, words.next()?)?;
                requirements
                    .push(read_text(site.tree, &path).filter(|text| text.lines().all(is_pinned))?);
            } else if !PLAIN_FLAGS.contains(&word) {
                return None;
            }
        }
        (!requirements.is_empty()).then_some(Self { line, requirements })
    }

    /// Fills `venv` by running `command`, or with a copy of what it gave before.
    ///
    /// It is stored before anything else runs, and only from the base, so no run can change what
    /// another gets.
    pub(super) fn run(
        &self,
        site: &Site<'_>,
        venv: &Utf8Path,
        command: &Command,
    ) -> Result<(), Unready> {
        let cached = site.cache().zip(self.key(site));
        if let Some(entry) = cached.as_ref().and_then(|(cache, key)| cache.read(key)) {
            return copy_out(entry.path(), venv)
                .map_err(Unready::io("copy the cached dependencies"));
        }
        let run = execute(site, self.line, command, &mut |_| {});
        if run.ending != RunEnding::Exited(0) {
            return Err(Unready::Prepare(Box::new(run)));
        }
        if let Some((cache, key)) = cached.filter(|_| site.is_base)
            && let Some(draft) = cache.write(&key)
            && replace(venv, &draft.path().join(PACKAGES)).is_ok()
            && fs::write(draft.path().join(ORIGIN), venv.as_str()).is_ok()
        {
            draft.commit();
        }
        Ok(())
    }

    /// The borrowed packages count too, since pip leaves out what they already satisfy.
    fn key(&self, site: &Site<'_>) -> Option<String> {
        let setting = format!(
            "{} {:?} {}",
            self.line,
            site.setting.env,
            site.setting.executor.name()
        );
        let borrowed = fingerprint(site).dependencies?;
        Some(format!(
            "site-packages {}",
            digest([&setting, &borrowed].into_iter().chain(&self.requirements))
        ))
    }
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

fn replace(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    folder::remove(to)?;
    folder::copy(from, to)
}

fn copy_out(entry: &Utf8Path, venv: &Utf8Path) -> io::Result<()> {
    replace(&entry.join(PACKAGES), venv)?;
    let origin = fs::read_to_string(entry.join(ORIGIN))?;
    venv.join("bin")
        .read_dir_utf8()?
        .try_for_each(|script| repoint_program(script?.path(), Utf8Path::new(&origin), venv))
}
