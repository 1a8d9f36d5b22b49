//! A throwaway export in which commands run.

use std::path::Path;
use std::time::Duration;
use std::{env, fs, io, thread};

use camino::Utf8PathBuf;
use hostcheck_git::Export;
use hostcheck_project::Project;
use hostcheck_protocol::some_of;
use hostcheck_runners::{
    Execution, Fingerprint, ReadyProject, RunEnding, RunSettings, StagedProject, Unready,
    fingerprint, remove_folder, unusable_for_stages,
};
use hostcheck_tree::os;

use super::executor::InStage;
use super::machine::note_a_full_disk;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};

/// A temporary folder for one tree. Dropping it removes everything that ran in it left there.
pub(super) struct Stage<'a> {
    context: &'a Context<'a>,
    tree: &'a Snapshot,
    root: Utf8PathBuf,
    export: Option<Export>,
}

/// What the file system says of a file. Writing or replacing the file changes it.
#[derive(PartialEq)]
pub(super) struct Stamp(Option<(u64, u64, (i64, i64))>);

impl<'a> Stage<'a> {
    /// Past the deadline no command will start, so no file is written.
    pub(super) fn export(context: &'a Context<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        let mut stage = Self::empty(context, tree)?;
        if context.deadline.cuts_work_short() {
            return Ok(stage);
        }
        context.look_for_uncommitted_changes();
        stage.export = Some(
            tree.git
                .export(stage.folder(), &|| context.is_cancelled())?,
        );
        Ok(stage)
    }

    /// A stage without the tree's files, which is enough for a fingerprint.
    pub(super) fn empty(context: &'a Context<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        let parent = parent_folder(context)?;
        let unusable =
            |cause| CheckError::new(format!("could not make a folder in {parent}: {cause}"));
        let folder = tempfile::Builder::new()
            .prefix("hostcheck-")
            .tempdir_in(&parent)
            .map_err(unusable)?;
        let stage = Self {
            context,
            tree,
            root: folder.keep().try_into()?,
            export: None,
        };
        fs::create_dir(stage.folder()).map_err(unusable)?;
        Ok(stage)
    }

    /// Gives `work` each project in a stage where the project's files are as committed. Projects
    /// share a stage until one of them rewrites the files of another.
    pub(super) fn for_each_project<'p>(
        context: &'a Context<'a>,
        tree: &'a Snapshot,
        projects: &'p [Project],
        mut work: impl FnMut(&Self, &'p Project) -> Result<(), CheckError>,
    ) -> Result<(), CheckError> {
        let mut rest = projects;
        while let [first, later @ ..] = rest {
            let stage = Self::export(context, tree)?;
            let as_exported = later.iter().map(|project| stage.stamps(&project.root));
            let as_exported: Vec<_> = as_exported.collect::<Result<_, _>>()?;
            work(&stage, first)?;
            rest = later;
            for (project, stamps) in later.iter().zip(as_exported) {
                if stage.stamps(&project.root)? != stamps {
                    break;
                }
                work(&stage, project)?;
                rest = &rest[1..];
            }
        }
        Ok(())
    }

    /// The stamps of the tree's files below `folder`.
    pub(super) fn stamps(&self, folder: &str) -> Result<Vec<Stamp>, CheckError> {
        let export = self.folder();
        let stamp = |path: &String| {
            let file = export.join(path).symlink_metadata().ok();
            Stamp(file.map(|file| (os::inode(&file), file.len(), os::changed_at(&file))))
        };
        Ok(self.tree.files()?.below(folder).iter().map(stamp).collect())
    }

    /// What the commit names and the export lacks, in words.
    pub(super) fn notes(&self) -> Vec<String> {
        let kinds = self.export.iter().flat_map(|export| {
            [
                ("submodules are empty in the export", &export.submodules),
                (
                    "Git LFS files hold only their pointers in the export",
                    &export.lfs_pointers,
                ),
                (
                    "files could not be converted as their attributes ask",
                    &export.unconverted,
                ),
                ("links lead out of the export", &export.outside_links),
            ]
        });
        let present = kinds.filter(|(_, paths)| !paths.is_empty());
        present
            .map(|(words, paths)| format!("{words}: {}", some_of(paths)))
            .collect()
    }

    pub(super) fn missing_submodules(&self) -> Vec<String> {
        let submodules = self.export.iter().flat_map(|export| &export.submodules);
        submodules.map(ToString::to_string).collect()
    }

    pub(super) fn lfs_pointers(&self) -> Vec<String> {
        let pointers = self.export.iter().flat_map(|export| &export.lfs_pointers);
        pointers.map(ToString::to_string).collect()
    }

    /// For a command that failed here: whether it is put down to a full disk.
    pub(super) fn note_a_full_disk(&self, run: &mut Execution) -> bool {
        note_a_full_disk(run, &self.root)
    }

    /// Lets each of these programs succeed, where `PATH` has no other of its name.
    pub(super) fn add_stand_ins(&self, names: &[String]) -> io::Result<()> {
        for name in names {
            let path = self.stand_ins().join(name);
            fs::create_dir_all(self.stand_ins())?;
            fs::write(&path, "#!/bin/sh\n")?;
            os::set_mode(path, 0o755)?;
        }
        Ok(())
    }

    /// For an [`empty`](Self::empty) stage: tools are asked for their versions in the project's folder.
    pub(super) fn fingerprint_unfilled(&self, project: &Project) -> Fingerprint {
        fs::create_dir_all(self.folder().join(&project.root)).ok();
        self.fingerprint(project)
    }

    /// Gives a project its dependencies for as long as `work` takes. The tools' versions come with
    /// its result; they are asked for meanwhile, so that they cost no time.
    pub(super) fn with_dependencies<T>(
        &self,
        project: &Project,
        work: impl FnOnce(&ReadyProject<'_>) -> Result<T, Unready>,
    ) -> (Result<T, Unready>, String) {
        if self.context.deadline.cuts_work_short() {
            return (Err(Unready::OutOfTime), String::new());
        }
        thread::scope(|scope| {
            let toolchain = scope.spawn(|| self.fingerprint(project).toolchain);
            let done = self.staged(project, |staged| work(&ReadyProject::open(staged)?));
            (done, toolchain.join().unwrap_or_default())
        })
    }

    fn folder(&self) -> Utf8PathBuf {
        self.root.join("project")
    }

    fn stand_ins(&self) -> Utf8PathBuf {
        self.root.join("stand-ins")
    }

    fn fingerprint(&self, project: &Project) -> Fingerprint {
        self.staged(project, |staged| Ok(fingerprint(&staged)))
            .unwrap_or_default()
    }

    pub(super) fn staged<T>(
        &self,
        project: &Project,
        work: impl FnOnce(StagedProject<'_>) -> Result<T, Unready>,
    ) -> Result<T, Unready> {
        let (context, repository) = (self.context, self.context.repository());
        let scratch = self.scratch().map_err(|cause| Unready::Io {
            action: "make a scratch folder".into(),
            cause,
        })?;
        let executor = InStage {
            inner: &*context.settings.executor,
            deadline: &context.deadline,
            temporary: scratch.join("tmp"),
            worktree: repository.worktree_dir(),
            export: self.folder(),
            stand_ins: Some(self.stand_ins()).filter(|folder| folder.exists()),
            objects: self
                .export
                .as_ref()
                .map_or(&[], |export| &export.object_dirs),
        };
        let is_base = context.base().is_ok_and(|base| base.id() == self.tree.id());
        let moves = context.moves().ok().filter(|_| is_base);
        let settings = RunSettings {
            executor: &executor,
            env: context.env(),
            timeout: context.settings.timeout,
            cancel: &context.settings.cancel,
            worktree: repository.worktree_dir(),
            main_worktree: repository.main_worktree_dir(),
            cache: context.cache.as_deref(),
            moves: moves.map_or(&[], |moves| moves.folders()),
        };
        let tree = self
            .tree
            .files()
            .map_err(|error| Unready::Environment(error.to_string()))?;
        work(StagedProject {
            settings,
            project,
            tree,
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

/// The folder to make stages in. One that the caller named is used or refused; a temporary folder
/// that will not do gives way to `/tmp`.
pub(super) fn parent_folder(context: &Context<'_>) -> Result<Utf8PathBuf, CheckError> {
    let worktree = context
        .repository()
        .worktree_dir()
        .and_then(|folder| folder.canonicalize_utf8().ok());
    let usable = |folder: &Path| {
        let real = folder.canonicalize().map_err(|error| error.to_string())?;
        let real = Utf8PathBuf::try_from(real).map_err(|_| "its path is not UTF-8")?;
        // Inside the repository, modules would resolve upward into the worktree.
        if worktree
            .as_ref()
            .is_some_and(|worktree| real.starts_with(worktree))
        {
            return Err("it must be outside the repository".to_owned());
        }
        unusable_for_stages(&real).map_or(Ok(real), Err)
    };
    let named = context.settings.stage_in.clone();
    let folder = named.clone().unwrap_or_else(env::temp_dir);
    usable(&folder).or_else(|cause| {
        let fallback = named
            .is_none()
            .then(|| usable(Path::new("/tmp")).ok())
            .flatten();
        fallback.ok_or_else(|| {
            CheckError::new(format!("cannot stage in {}: {cause}", folder.display()))
        })
    })
}

/// The run that stands for `command` where its project could not be made ready.
pub(super) fn failed_to_start(command: &str, unready: Unready) -> Execution {
    let ending = match unready {
        Unready::Prepare(run) => return *run,
        Unready::OutOfTime => RunEnding::TimedOut,
        other => RunEnding::NotStarted(other.to_string()),
    };
    Execution {
        command: command.to_owned(),
        ending,
        duration: Duration::ZERO,
        output: String::new(),
        missing: None,
        leaked: false,
    }
}
