//! The native libraries and programs that a Python or Node project's commands made from its tree.
//!
//! These ecosystems have no one compiler to watch, so the stage is searched after the run.

use std::io::{self, Read};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::Ecosystem;
use hostcheck_project::unbuilt::{Built, is_native_source};
use hostcheck_tree::os;

use super::{Listener, Runner, report_file};
use crate::results::{Execution, RunnerReport};
use crate::staged::StagedProject;

const LIBRARY_EXTENSIONS: [&str; 4] = ["so", "dylib", "node", "wasm"];
/// How an ELF and a 64-bit Mach-O file start.
const PROGRAM_MARKS: [[u8; 4]; 2] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe]];

pub(super) struct Binaries;

impl Runner for Binaries {
    fn attach<'a>(
        &self,
        staged: &StagedProject<'a>,
        _: &Utf8Path,
        _: &mut Command,
    ) -> io::Result<Option<Box<dyn Listener + 'a>>> {
        let projects = staged.project.with_companions().filter(|project| {
            let mut files = staged.tree.below(&project.root).iter();
            [Ecosystem::Python, Ecosystem::Node].contains(&project.ecosystem)
                && files.any(|path| is_native_source(path))
        });
        let folders: Vec<_> = projects.map(|one| staged.stage.join(&one.root)).collect();
        let staged = *staged;
        Ok((!folders.is_empty()).then(|| Box::new(Search { staged, folders }) as _))
    }
}

struct Search<'a> {
    staged: StagedProject<'a>,
    folders: Vec<Utf8PathBuf>,
}

impl Listener for Search<'_> {
    fn finish(self: Box<Self>, _: &Execution, built: &mut Built) -> Vec<RunnerReport> {
        let Self {
            staged,
            mut folders,
        } = *self;
        // The throwaway environment of `prepare` is in the scratch folder.
        folders.extend(
            entries(staged.scratch)
                .map(|entry| entry.into_path())
                .filter(|f| is_environment(f)),
        );
        while let Some(folder) = folders.pop() {
            if is_environment(&folder) {
                built.binaries.extend(installed_from_disk(&folder));
                continue;
            }
            for entry in entries(&folder) {
                let (path, name) = (entry.path(), entry.file_name());
                let Ok(kind) = entry.file_type() else {
                    continue;
                };
                if kind.is_dir() {
                    // What lies in these is other people's, or is cargo's and not yet a module.
                    let is_cargos = name == "target" && folder.join("Cargo.toml").exists();
                    folders.extend((name != "node_modules" && !is_cargos).then(|| path.to_owned()));
                } else if kind.is_file()
                    && path
                        .strip_prefix(staged.stage)
                        .is_ok_and(|p| !staged.tree.contains(p.as_str()))
                    && (is_library(path) || is_program(path))
                {
                    built.binaries.insert(name.to_owned());
                }
            }
        }
        Vec::new()
    }
}

fn entries(folder: &Utf8Path) -> impl Iterator<Item = camino::Utf8DirEntry> + use<> {
    folder.read_dir_utf8().into_iter().flatten().flatten()
}

fn is_environment(folder: &Utf8Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

fn is_library(path: &Utf8Path) -> bool {
    (path.extension()).is_some_and(|extension| LIBRARY_EXTENSIONS.contains(&extension))
}

fn is_program(path: &Utf8Path) -> bool {
    let mut mark = [0; 4];
    path.metadata().is_ok_and(|file| os::is_executable(&file))
        && report_file::open(path)
            .and_then(|mut file| file.read_exact(&mut mark))
            .is_ok()
        && PROGRAM_MARKS.contains(&mark)
}

/// The libraries of a virtual environment's packages that came from a folder or a file, as
/// `pip install .` and tox install the project, and not from an index.
fn installed_from_disk(environment: &Utf8Path) -> Vec<String> {
    let mut names = Vec::new();
    let versions = entries(&environment.join("lib"));
    for package in versions.flat_map(|version| entries(&version.path().join("site-packages"))) {
        let origin = report_file::open(&package.path().join("direct_url.json")).ok();
        let origin: Option<serde_json::Value> =
            origin.and_then(|f| serde_json::from_reader(f).ok());
        if origin.is_some_and(|origin| {
            origin["url"]
                .as_str()
                .is_some_and(|url| url.starts_with("file:"))
        }) {
            // A record that cannot be read names no library, which counts as never built.
            let _ = report_file::lines(&package.path().join("RECORD"), |line| {
                let line = String::from_utf8_lossy(line);
                let path = Utf8Path::new(line.split(',').next().unwrap_or_default());
                names.extend(
                    path.file_name()
                        .filter(|_| is_library(path))
                        .map(String::from),
                );
            });
        }
    }
    names
}
