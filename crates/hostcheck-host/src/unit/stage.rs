//! A throwaway export in which commands run.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::{Command, ExecError, Executor, Exit};
use hostcheck_git::Export;
use hostcheck_protocol::CommandRun;
use hostcheck_runners::{
    self as runners, Fingerprint, Project, RunEnding, Setting, Site, Unready, Workbench,
    remove_folder,
};

use super::Snapshot;
use crate::checks::some_of;
use crate::{CheckError, Unit};

/// A temporary folder for one tree. Dropping it removes everything that ran in it left there.
pub(crate) struct Stage<'a> {
    unit: &'a Unit<'a>,
    tree: &'a Snapshot,
    root: Utf8PathBuf,
    /// What the commit names and the export lacks, in words.
    pub(crate) absent: Vec<String>,
}

impl<'a> Stage<'a> {
    pub(crate) fn export(unit: &'a Unit<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        let mut stage = Self::empty(unit, tree)?;
        unit.watch_uncommitted();
        stage.absent = absent(&tree.tree.export(stage.folder(), &|| unit.is_cancelled())?);
        Ok(stage)
    }

    /// A stage without the tree's files, which is enough for a fingerprint.
    pub(crate) fn empty(unit: &'a Unit<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        let parent = outside_the_repository(unit)?;
        let unusable =
            |cause| CheckError::new(format!("could not make a folder in {parent}: {cause}"));
        let folder = tempfile::Builder::new()
            .prefix("hostcheck-")
            .tempdir_in(&parent)
            .map_err(unusable)?;
        let root = Utf8PathBuf::try_from(folder.keep())?;
        let stage = Self {
            unit,
            tree,
            root,
            absent: Vec::new(),
        };
        fs::create_dir(stage.folder()).map_err(unusable)?;
        Ok(stage)
    }

    /// The export's root.
    pub(crate) fn folder(&self) -> Utf8PathBuf {
        self.root.join("project")
    }

    /// For an [`empty`](Self::empty) stage: tools are asked for their versions in the project's folder.
    pub(crate) fn fingerprint_unfilled(&self, project: &Project) -> Fingerprint {
        fs::create_dir_all(self.folder().join(&project.root)).ok();
        self.fingerprint(project)
    }

    fn fingerprint(&self, project: &Project) -> Fingerprint {
        self.site(project, |site| Ok(runners::fingerprint(&site)))
            .unwrap_or_default()
    }

    /// Asks for the tools' versions while `work` runs, so that they cost no time.
    pub(crate) fn beside_toolchain<T>(
        &self,
        project: &Project,
        work: impl FnOnce() -> T,
    ) -> (T, String) {
        thread::scope(|scope| {
            let toolchain = scope.spawn(|| self.fingerprint(project).toolchain);
            (work(), toolchain.join().unwrap_or_default())
        })
    }

    /// Gives a project its dependencies for as long as `work` takes.
    pub(crate) fn bench<T>(
        &self,
        project: &Project,
        work: impl FnOnce(&Workbench<'_>) -> Result<T, Unready>,
    ) -> Result<T, Unready> {
        self.site(project, |site| work(&Workbench::open(site)?))
    }

    fn site<T>(
        &self,
        project: &Project,
        work: impl FnOnce(Site<'_>) -> Result<T, Unready>,
    ) -> Result<T, Unready> {
        let (unit, closeout) = (self.unit, self.unit.closeout);
        let scratch = self.scratch().map_err(|cause| Unready::Io {
            action: "make a scratch folder".into(),
            cause,
        })?;
        let executor = InStage {
            inner: &*closeout.executor,
            temporary: scratch.join("tmp"),
            worktree: unit.repository().worktree_dir(),
            export: self.folder(),
            objects: unit.repository().objects_dir(),
        };
        let setting = Setting {
            executor: &executor,
            env: unit.env(),
            timeout: closeout.timeout,
            cancel: &closeout.cancel,
            worktree: unit.repository().worktree_dir(),
            cache: unit.cache.as_deref(),
        };
        let is_base = unit
            .base()
            .is_ok_and(|base| base.tree.id() == self.tree.tree.id());
        work(Site {
            setting,
            project,
            tree: self.tree,
            stage: &self.folder(),
            scratch: &scratch,
            is_base,
        })
    }

    /// Its name is short because tests put sockets under `TMPDIR`, and their paths have a low limit.
    fn scratch(&self) -> io::Result<Utf8PathBuf> {
        let folder = tempfile::Builder::new()
            .prefix("")
            .tempdir_in(&self.root)?
            .keep();
        fs::create_dir(folder.join("tmp"))?;
        Utf8PathBuf::try_from(folder).map_err(io::Error::other)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        remove_folder(&self.root).ok();
    }
}

/// Inside the repository, modules would resolve upward into the worktree.
fn outside_the_repository(unit: &Unit<'_>) -> Result<Utf8PathBuf, CheckError> {
    let candidates: Vec<PathBuf> = match &unit.closeout.stage_in {
        Some(folder) => vec![folder.clone()],
        None => vec![env::temp_dir(), "/tmp".into()],
    };
    let worktree = unit
        .repository()
        .worktree_dir()
        .and_then(|folder| folder.canonicalize_utf8().ok());
    let outside = |folder: &Utf8Path| {
        worktree
            .as_ref()
            .is_none_or(|worktree| !folder.starts_with(worktree))
    };
    let usable = |folder: &PathBuf| Utf8PathBuf::try_from(folder.canonicalize().ok()?).ok();
    candidates
        .iter()
        .filter_map(usable)
        .find(|folder| outside(folder))
        .ok_or_else(|| {
            let folder = candidates[0].display();
            CheckError::new(format!(
                "cannot stage in {folder}: it must exist, outside the repository"
            ))
        })
}

fn absent(export: &Export) -> Vec<String> {
    let kinds = [
        ("submodules are empty in the export", &export.submodules),
        (
            "Git LFS files hold only their pointers in the export",
            &export.lfs_pointers,
        ),
        ("links lead out of the export", &export.outside_links),
    ];
    let present = kinds.into_iter().filter(|(_, paths)| !paths.is_empty());
    present
        .map(|(words, paths)| format!("{words}: {}", some_of(paths)))
        .collect()
}

/// Adds to each command what differs from stage to stage, and so must stay out of every cache key.
struct InStage<'a> {
    inner: &'a dyn Executor,
    /// What tests leave in their temporary folder goes when the stage does.
    temporary: Utf8PathBuf,
    /// The export's own `.git` reads its history from here, which a sandbox must allow.
    objects: Utf8PathBuf,
    worktree: Option<&'a Utf8Path>,
    export: Utf8PathBuf,
}

impl InStage<'_> {
    /// A folder of the worktree on `PATH`, as direnv puts there, would run uncommitted code.
    fn redirect(&self, path: &str) -> String {
        let redirect = |folder: &str| {
            let within = self
                .worktree
                .and_then(|worktree| Utf8Path::new(folder).strip_prefix(worktree).ok());
            let staged = within
                .map(|within| self.export.join(within))
                .filter(|staged| staged.is_dir());
            staged.map_or_else(|| folder.to_owned(), String::from)
        };
        path.split(':').map(redirect).collect::<Vec<_>>().join(":")
    }
}

impl Executor for InStage<'_> {
    fn execute(&self, command: &Command, output: &mut dyn Write) -> Result<Exit, ExecError> {
        let mut command = command.clone();
        command.readable.push(self.objects.clone());
        command
            .env
            .entry("TMPDIR".to_owned())
            .or_insert_with(|| self.temporary.to_string());
        command
            .env
            .entry("PATH".to_owned())
            .and_modify(|path| *path = self.redirect(path));
        self.inner.execute(&command, output)
    }

    fn name(&self) -> String {
        self.inner.name()
    }
}

/// A run as the evidence records it.
pub(crate) fn describe_run(label: &str, run: &runners::CommandRun, toolchain: &str) -> CommandRun {
    let exit = match run.ending {
        RunEnding::Exited(status) => Some(status),
        _ => None,
    };
    let mut described = CommandRun::new(label, &run.command, exit, run.duration);
    described.toolchain = (!toolchain.is_empty()).then(|| toolchain.to_owned());
    described
}
