//! A throwaway export in which commands run.

use std::time::Duration;
use std::{fs, io, thread};

use camino::Utf8PathBuf;
use hostcheck_git::{EntryKind, Export};
use hostcheck_project::Project;
use hostcheck_protocol::some_of;
use hostcheck_runners::{
    Content, Contents, Execution, Fingerprint, Lineage, ReadyProject, RunEnding, RunSettings,
    StagedProject, Unmet, Unready, fingerprint, keeps_builds,
};
use hostcheck_tree::{os, program};

use super::day_flag::DayFlag;
use super::executor::InStage;
use super::machine::note_a_full_disk;
use super::stage_folder::StageFolder;
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};

/// A temporary folder for one tree. Dropping it removes everything that ran in it left there.
pub(super) struct Stage<'a> {
    context: &'a Context<'a>,
    tree: &'a Snapshot,
    root: StageFolder,
    export: Option<Export>,
}

/// What a stage is for. Each kind of work has builds of its own.
#[derive(Clone, Copy)]
pub(super) enum Work<'a> {
    /// The projects' suites, one after another.
    Tests,
    /// The projects' checks, one after another.
    Checks,
    /// One project's suite, beside the others.
    Suite(&'a Project),
    /// One project's check of this name, beside the others.
    Check(&'a Project, &'a str),
}

impl Work<'_> {
    /// The name that stages for this work have in every closeout, if one of the projects needs that.
    pub(super) fn stage_name(self, context: &Context<'_>, projects: &[Project]) -> Option<String> {
        let is_needed = projects.iter().any(keeps_builds);
        let lane = is_needed.then(|| context.lane()).flatten()?;
        Some(lane.name(&match self {
            Self::Tests => "tests".to_owned(),
            Self::Checks => "checks".to_owned(),
            Self::Suite(project) => format!("suite {:?}", project.id()),
            Self::Check(project, name) => format!("check {:?} {name}", project.id()),
        }))
    }
}

/// What the file system says of a file. Writing or replacing the file changes it.
#[derive(PartialEq)]
pub(super) struct Stamp(Option<(u64, u64, (i64, i64))>);

impl<'a> Stage<'a> {
    pub(super) fn export(context: &'a Context<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        Self::export_as(context, tree, None)
    }

    /// An export in which these projects can use the builds of earlier runs.
    pub(super) fn export_for(
        context: &'a Context<'a>,
        tree: &'a Snapshot,
        work: Work<'_>,
        projects: &[Project],
    ) -> Result<Self, CheckError> {
        Self::export_as(context, tree, work.stage_name(context, projects))
    }

    /// A stage without the tree's files, which is enough for a fingerprint.
    pub(super) fn empty(context: &'a Context<'a>, tree: &'a Snapshot) -> Result<Self, CheckError> {
        Self::empty_as(context, tree, None)
    }

    /// Past the deadline no command will start, so no file is written.
    fn export_as(
        context: &'a Context<'a>,
        tree: &'a Snapshot,
        name: Option<String>,
    ) -> Result<Self, CheckError> {
        context.hold.allows_a_run()?;
        let mut stage = Self::empty_as(context, tree, name)?;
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

    fn empty_as(
        context: &'a Context<'a>,
        tree: &'a Snapshot,
        name: Option<String>,
    ) -> Result<Self, CheckError> {
        let stage = Self {
            context,
            tree,
            root: StageFolder::new(context, name)?,
            export: None,
        };
        fs::create_dir(stage.folder())?;
        Ok(stage)
    }

    /// Gives `run` each project in a stage where the project's files are as committed. Projects share
    /// a stage, and so what earlier ones built, until one of them rewrites the files of another.
    pub(super) fn for_each_project<T>(
        context: &'a Context<'a>,
        tree: &'a Snapshot,
        work: Work<'_>,
        projects: &[Project],
        run: impl Fn(&Self, &Project) -> Result<T, CheckError>,
    ) -> Result<Vec<T>, CheckError> {
        let mut done = Vec::new();
        while let [first, later @ ..] = &projects[done.len()..] {
            let stage = Self::export_for(context, tree, work, projects)?;
            let as_exported = later.iter().map(|project| stage.stamps(&project.root));
            let as_exported: Vec<_> = as_exported.collect::<Result<_, _>>()?;
            done.push(run(&stage, first)?);
            for (project, stamps) in later.iter().zip(as_exported) {
                if stage.stamps(&project.root)? != stamps {
                    break;
                }
                done.push(run(&stage, project)?);
            }
        }
        Ok(done)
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
        note_a_full_disk(run, self.root.path())
    }

    /// Lets each of these programs succeed, where `PATH` has no other of its name.
    pub(super) fn add_stand_ins(&self, names: &[String]) -> io::Result<()> {
        for name in names {
            fs::create_dir_all(self.stand_ins())?;
            program::write(self.stand_ins().join(name), "#!/bin/sh\n")?;
        }
        Ok(())
    }

    /// For an [`empty`](Self::empty) stage: tools are asked for their versions in the project's folder.
    pub(super) fn fingerprint_unfilled(&self, project: &Project) -> Fingerprint {
        fs::create_dir_all(self.folder().join(&project.root)).ok();
        self.fingerprint(project)
    }

    /// What the project asks for and would not be lent. The stage may be [`empty`](Self::empty).
    pub(super) fn unmet(&self, project: &Project) -> Result<Vec<Unmet>, Unready> {
        fs::create_dir_all(self.folder().join(&project.root)).ok();
        self.staged(project, |staged| hostcheck_runners::unmet(&staged))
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
        self.root.path().join("project")
    }

    fn stand_ins(&self) -> Utf8PathBuf {
        self.root.path().join("stand-ins")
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
            answers: &context.answers,
            moves: moves.map_or(&[], |moves| moves.folders()),
        };
        let tree = self
            .tree
            .files()
            .map_err(|error| Unready::Environment(error.to_string()))?;
        let base = context.base().map(|base| base.id().to_string());
        let id = self.tree.id().to_string();
        let was_misled = || *(context.was_misled).get_or_init(|| DayFlag::misled(context).is_set());
        let lineage = Lineage {
            base: base.as_deref().unwrap_or_default(),
            revision: (self.tree.id() == context.revision.id()).then_some(&id),
            has_lasting_path: self.root.is_named,
            reuse: (self.export.is_some() && !was_misled()).then_some(&context.reuse),
            contents: &|| self.contents(),
        };
        work(StagedProject {
            lineage,
            settings,
            project,
            tree,
            stage: &self.folder(),
            scratch: &scratch,
            is_base,
        })
    }

    fn contents(&self) -> Option<Contents> {
        let files = self.tree.git.files().ok()?.into_iter().map(|file| {
            let id = format!("{:?} {}", file.entry.kind, file.entry.id);
            match (file.entry.kind, file.path.to_str()) {
                (EntryKind::File | EntryKind::Executable, Some(path)) => {
                    (path.to_owned(), Content::File(id))
                }
                _ => (format!("{:?}", file.path), Content::Other(id)),
            }
        });
        // The same tree is another export once its submodules or LFS files have been fetched.
        let lacking = format!("{:?}", (self.missing_submodules(), self.lfs_pointers()));
        let lacking = (String::new(), Content::Other(lacking));
        Some(Contents(files.chain([lacking]).collect()))
    }

    /// Its name is short because tests put sockets under `TMPDIR`, and their paths have a low limit.
    fn scratch(&self) -> io::Result<Utf8PathBuf> {
        let folder = tempfile::Builder::new()
            .prefix("")
            .tempdir_in(self.root.path())?
            .keep();
        fs::create_dir(folder.join("tmp"))?;
        Utf8PathBuf::try_from(folder).map_err(io::Error::other)
    }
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
