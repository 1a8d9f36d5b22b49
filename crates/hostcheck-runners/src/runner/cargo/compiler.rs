//! What the compiler did in a stage, as recorded by a rustc wrapper.
//!
//! The wrapper sees each compilation's arguments and the compiler's own list of what it read, so
//! nothing here depends on how cargo arranges its target folder. All of a stage's commands share
//! the records, since a test command does not compile again what `prepare` built.

use std::collections::BTreeSet;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::unbuilt::Built;

use super::config::Config;
use super::write_script;
use crate::folder;
use crate::runner::report_file;
use crate::staged::StagedProject;
use crate::text::Scrubber;

/// Names the wrapper of the user or the project, which ours starts in the compiler's place.
const OWN_WRAPPER: &str = "HOSTCHECK_RUSTC_WRAPPER";

/// The wrapper of one stage, and its records.
#[derive(Clone)]
pub(super) struct Compiler {
    folder: Utf8PathBuf,
    own_wrapper: String,
}

impl Compiler {
    /// Puts the wrapper in the stage's scratch folder, unless it is there.
    pub(super) fn install(staged: &StagedProject<'_>, config: &Config<'_>) -> io::Result<Self> {
        let compiler = Self {
            folder: staged.scratch.join("rustc"),
            own_wrapper: config.rustc_wrapper().unwrap_or_default(),
        };
        fs::create_dir_all(compiler.folder.join("compilations"))?;
        if !compiler.script().exists() {
            write_script(&compiler.script(), include_str!("rustc.sh"))?;
        }
        Ok(compiler)
    }

    /// Has cargo start the compiler through the wrapper.
    pub(super) fn watch(&self, command: &mut Command) {
        // Build scripts may ask to run again when `RUSTC_WRAPPER` changes, as our path would.
        command.env.remove("RUSTC_WRAPPER");
        let variables = [
            ("CARGO_BUILD_RUSTC_WRAPPER", self.script().into_string()),
            (OWN_WRAPPER, self.own_wrapper.clone()),
        ];
        (command.env).extend(variables.map(|(name, value)| (name.to_owned(), value)));
    }

    /// The folder of the records, each of which is named with its build's hash.
    pub(super) fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Removes the records, for builds that are gone.
    pub(super) fn forget(&self) -> io::Result<()> {
        let compilations = self.folder.join("compilations");
        folder::remove(self.test_binaries())?;
        folder::remove(&compilations)?;
        fs::create_dir(compilations)
    }

    /// The file with a line for each test binary: its kind, crate, root file and path.
    pub(super) fn test_binaries(&self) -> Utf8PathBuf {
        self.folder.join("test-binaries")
    }

    /// Every compilation so far. A record that is damaged or half written is an error in the list.
    pub(super) fn compilations(&self) -> io::Result<Vec<io::Result<Compilation>>> {
        let records = report_file::list(&self.folder.join("compilations"))?;
        Ok(records.iter().map(|path| Compilation::read(path)).collect())
    }

    /// Adds the compilations that made code from the stage's files. Those of `cargo check` did not.
    ///
    /// A record that cannot be read adds nothing, so its files count as never compiled.
    pub(super) fn add_to(&self, built: &mut Built, staged: &StagedProject<'_>) {
        let scrubber = Scrubber::new(staged);
        let all = self.compilations().into_iter().flatten().flatten();
        for compilation in all.filter(|compilation| compilation.linked) {
            let inputs = compilation.inputs.iter();
            let files = inputs.filter_map(|input| {
                // The tree names a linked file by where the link leads.
                let real = input.canonicalize_utf8();
                scrubber.path("", real.as_ref().unwrap_or(input).as_str())
            });
            built.add_rust(compilation.cfg, files.filter(|f| staged.tree.contains(f)));
        }
    }

    fn script(&self) -> Utf8PathBuf {
        self.folder.join("hostcheck-rustc")
    }
}

/// One successful run of the compiler on one crate.
#[derive(Default)]
pub(super) struct Compilation {
    /// The package's name and version.
    pub(super) package: (String, String),
    /// The hash with which cargo told the compiler to end the names of its outputs.
    pub(super) hash: String,
    /// The folder that it wrote in.
    pub(super) output: Utf8PathBuf,
    /// The folder that the package's build script wrote in, if it has one.
    pub(super) generated: Option<Utf8PathBuf>,
    /// The files that it read.
    pub(super) inputs: Vec<Utf8PathBuf>,
    /// The variables that it read, each as `NAME=value`.
    pub(super) variables: Vec<String>,
    /// The libraries that cargo gave it.
    pub(super) libraries: Vec<Utf8PathBuf>,
    /// The folder that cargo gives an integration test; empty for any other crate.
    pub(super) temporary: Utf8PathBuf,
    /// The file of this record, which was written when the compiler was done.
    pub(super) record: Option<fs::Metadata>,
    cfg: BTreeSet<String>,
    linked: bool,
}

impl Compilation {
    fn read(path: &Utf8Path) -> io::Result<Self> {
        let (mut read, mut folder, mut is_whole) = (Self::default(), Utf8PathBuf::new(), false);
        report_file::lines(path, |line| {
            let line = String::from_utf8_lossy(line);
            match line.split_once(' ').unwrap_or_default() {
                ("name", name) => read.package.0 = name.to_owned(),
                ("version", version) => read.package.1 = version.to_owned(),
                ("temporary", path) => read.temporary = path.into(),
                ("library", path) => read.libraries.push(folder.join(path)),
                ("folder", path) => folder = path.into(),
                ("build", hash) => read.hash = hash.to_owned(),
                ("output", path) => read.output = path.into(),
                ("generated", path) => read.generated = (!path.is_empty()).then(|| path.into()),
                ("linked", answer) => read.linked = answer == "yes",
                ("cfg", option) => read.cfg.extend([match option.split_once('=') {
                    Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
                    None => option.trim().to_owned(),
                }]),
                ("variable", pair) => read.variables.push(pair.replace("\\\\", "\\")),
                ("input", file) => read.inputs.push(folder.join(file.replace("\\ ", " "))),
                ("whole", _) => is_whole = true,
                _ => {}
            }
        })?;
        read.record = Some(path.symlink_metadata()?);
        let cut = || io::Error::other("the record of a compilation is cut short");
        is_whole.then_some(read).ok_or_else(cut)
    }
}
