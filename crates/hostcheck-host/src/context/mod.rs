//! What a closeout knows before anything runs: the commits, the rules and the projects.

mod base_side;
mod deadline;
mod hold;
mod lane;
mod manifest;
mod merge_base;
mod settings;
mod snapshot;
mod subject;
mod uncommitted;
mod withheld;

use std::collections::BTreeMap;
use std::sync::{Once, OnceLock};

use camino::Utf8PathBuf;
use hostcheck_git::{Change, Entry, Overlay, Repository, Revision, Tree};
use hostcheck_project::unbuilt::Features;
use hostcheck_project::{DiscoveryCache, FileRole, Moves, Override, Project, discover_with_cache};
use hostcheck_protocol::{BuiltTree, Contract, Expectation, Manifest, Side, TreeStep};
use hostcheck_runners::{Answers, Reuse, fills_the_cache};

pub(crate) use deadline::Deadline;
pub(crate) use settings::Settings;
pub(crate) use snapshot::Snapshot;
pub(crate) use subject::Subject;
pub(crate) use withheld::Withheld;

use crate::check_error::CheckError;
use crate::error::Error;
use crate::progress::Progress;
use base_side::BaseSide;
use hold::Hold;
use lane::Lane;
use snapshot::once;
use uncommitted::Uncommitted;

type Lazy<T> = OnceLock<Result<T, CheckError>>;

/// Each fact that costs time is worked out when a check first asks for it.
pub(crate) struct Context<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) contract: Option<&'a Contract>,
    pub(crate) manifest: Manifest,
    pub(crate) withheld: Withheld,
    pub(crate) cache: Option<Utf8PathBuf>,
    /// Whether one of the checks will run the revision's own suite, whatever the others find.
    pub(crate) runs_the_suite: bool,
    pub(crate) deadline: Deadline,
    pub(crate) hold: Hold,
    pub(crate) reuse: Reuse,
    /// Whether kept builds misled an earlier closeout, so that this one does without them.
    pub(crate) was_misled: OnceLock<bool>,
    pub(crate) answers: Answers,
    /// A closeout looks once for the stages that killed processes left.
    pub(crate) collects_stages: Once,
    pub(crate) revision: Snapshot,
    /// The commit's id, or the tree's where `revision` is not that commit's tree.
    pub(crate) revision_id: hostcheck_protocol::Revision,
    steps: Vec<TreeStep>,
    /// What the base ref named, which is where rules are read from.
    pub(crate) base_ref: Tree,
    /// Whether the base was given by a name, which the agent may be able to move.
    pub(crate) base_is_movable: bool,
    /// Why nothing can be judged: the clone lacks the base, so `base_ref` is only the revision, or
    /// there is no merge base to make the merge with.
    pub(crate) lacks_the_base: Option<CheckError>,
    pub(crate) uncommitted: Uncommitted,
    merge_base: Result<Snapshot, CheckError>,
    /// What the test commands turn on beyond their own choice.
    features: Features,
    changes: Lazy<Vec<Change>>,
    projects: Lazy<Vec<Project>>,
    base_projects: Lazy<Vec<Project>>,
    discovery: DiscoveryCache,
    to_warm: OnceLock<Vec<Project>>,
    moves: Lazy<Moves>,
    origin: Lazy<Origin>,
    env: OnceLock<BTreeMap<String, String>>,
    lane: OnceLock<Option<Lane>>,
}

/// The merge base with the unit's moves of whole packages made in it. The suite is inherited from
/// this tree, so that a package which moved is compared with itself.
pub(crate) struct Origin {
    pub(crate) tree: Snapshot,
    pub(crate) projects: Vec<Project>,
    /// What the unit changed besides those moves.
    pub(crate) changes: Vec<Change>,
}

impl<'a> Context<'a> {
    /// Without a `manifest`, the base ref's is used.
    pub(crate) fn open(
        settings: &'a Settings,
        repository: &Repository,
        base: &str,
        revision: &Revision,
        subject: &Subject,
        manifest: Option<Manifest>,
    ) -> Result<Self, Error> {
        let deadline = Deadline::after(settings.deadline);
        let committed = repository.tree(revision.commit()).map_err(Error::git)?.id();
        let mut tree = subject.build(repository, revision)?;
        let side = BaseSide::read(repository, base, revision, tree.id() != committed)?;
        let mut lacks_the_base = side.as_ref().err().cloned();
        let mut side = side.unwrap_or_else(|lack| BaseSide {
            base_ref: tree.clone(),
            is_movable: false,
            manifest: None,
            merge_base: Err(lack),
        });
        if let Some(edits) = subject.start.as_ref().filter(|_| lacks_the_base.is_none()) {
            let start = side.base_ref.with(edits).map_err(Error::git)?;
            // Checks read and restore the base's files through the revision's tree.
            tree = tree.with_objects_of(&start);
            side.merge_base = Ok(Snapshot::new(start));
        }
        match &mut side.merge_base {
            Ok(ancestor) if subject.is_merged => {
                tree = tree
                    .merged_into(&side.base_ref, &ancestor.git)
                    .map_err(Error::git)?;
                *ancestor = Snapshot::new(side.base_ref.clone());
            }
            Err(lack) if subject.is_merged => lacks_the_base = Some(lack.clone()),
            _ => {}
        }
        let id = if tree.id() == committed {
            revision.commit()
        } else {
            tree.id()
        };
        Ok(Self {
            settings,
            contract: None,
            manifest: manifest.map_or_else(|| manifest::of_the_base(side.manifest), Ok)?,
            withheld: Withheld::default(),
            cache: None,
            runs_the_suite: false,
            deadline,
            hold: Hold::default(),
            reuse: Reuse::default(),
            was_misled: OnceLock::new(),
            answers: Answers::default(),
            collects_stages: Once::new(),
            revision: Snapshot::new(tree),
            revision_id: id.to_string().into(),
            steps: subject.steps(),
            base_ref: side.base_ref,
            base_is_movable: side.is_movable,
            lacks_the_base,
            uncommitted: Uncommitted::default(),
            merge_base: side.merge_base,
            features: Features::default(),
            changes: OnceLock::new(),
            projects: OnceLock::new(),
            base_projects: OnceLock::new(),
            discovery: DiscoveryCache::default(),
            to_warm: OnceLock::new(),
            moves: OnceLock::new(),
            origin: OnceLock::new(),
            env: OnceLock::new(),
            lane: OnceLock::new(),
        })
    }

    /// How the revision was built, if it is more than a commit.
    pub(crate) fn built_tree(&self) -> Option<BuiltTree> {
        let [id, commit] =
            [self.revision.id(), self.revision.git.commit()].map(|id| id.to_string().into());
        (!self.steps.is_empty()).then(|| BuiltTree::new(id, commit, self.steps.clone()))
    }

    /// Starts to list what the worktree holds uncommitted, unless the caller handed in such work.
    pub(crate) fn look_for_uncommitted_changes(&self) {
        if self.steps.iter().all(|step| *step == TreeStep::Merge) {
            self.uncommitted.start(self.repository());
        }
    }

    /// The merge base's tree.
    pub(crate) fn base(&self) -> Result<&Snapshot, CheckError> {
        self.merge_base.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn side(&self, side: Side) -> Result<&Snapshot, CheckError> {
        match side {
            Side::Revision => Ok(&self.revision),
            Side::Base => self.base(),
        }
    }

    /// What differs between the merge base and the revision.
    pub(crate) fn changes(&self) -> Result<&[Change], CheckError> {
        Ok(once(&self.changes, || {
            Ok(self.base()?.git.changes(&self.revision.git)?)
        })?)
    }

    /// The revision's projects.
    pub(crate) fn projects(&self) -> Result<&[Project], CheckError> {
        Ok(once(&self.projects, || {
            self.discover_after_moves(&self.revision)
        })?)
    }

    /// The merge base's projects.
    pub(crate) fn base_projects(&self) -> Result<&[Project], CheckError> {
        Ok(once(&self.base_projects, || {
            self.discover(self.base()?, &self.overrides())
        })?)
    }

    /// The merge base's project that became this one.
    pub(crate) fn at_the_base(&self, project: &Project) -> Result<Option<&Project>, CheckError> {
        let moves = self.moves()?;
        let mut projects = self.base_projects()?.iter();
        Ok(projects.find(|it| moves.project(it).id() == project.id()))
    }

    /// The projects of a tree in which packages lie where the unit has them.
    pub(crate) fn discover_after_moves(&self, tree: &Snapshot) -> Result<Vec<Project>, CheckError> {
        let mut overrides = self.overrides();
        if self.base().is_ok() {
            let moves = self.moves()?;
            overrides
                .iter_mut()
                .for_each(|given| given.root = moves.new_path(&given.root));
        }
        self.discover(tree, &overrides)
    }

    fn discover(
        &self,
        tree: &Snapshot,
        overrides: &[Override],
    ) -> Result<Vec<Project>, CheckError> {
        let mut projects = discover_with_cache(tree.files()?, overrides, &self.discovery)?;
        self.features.turn_on(tree.files()?, &mut projects)?;
        Ok(projects)
    }

    /// Gives every test command these features too, in place of those that it was given before.
    pub(crate) fn set_features(&mut self, features: &Features) {
        self.features.clone_from(features);
        self.projects.take();
        self.base_projects.take();
        self.to_warm.take();
        self.origin.take();
    }

    /// The projects that some check looked for: the revision's, else the base's.
    pub(crate) fn discovered(&self) -> &[Project] {
        let mut found = [&self.projects, &self.base_projects].into_iter();
        found
            .find_map(|projects| projects.get()?.as_deref().ok())
            .unwrap_or_default()
    }

    /// The base's projects whose run there stores builds. A fault in telling costs only time.
    pub(crate) fn projects_to_warm(&self) -> &[Project] {
        let find = || {
            self.cache.as_ref()?;
            let files = self.base().and_then(Snapshot::files).ok()?;
            let fills =
                |project: &&Project| fills_the_cache(files, project).is_ok_and(|fills| fills);
            Some(
                self.base_projects()
                    .ok()?
                    .iter()
                    .filter(fills)
                    .cloned()
                    .collect(),
            )
        };
        self.to_warm.get_or_init(|| find().unwrap_or_default())
    }

    /// The packages whose folders the unit moved.
    pub(crate) fn moves(&self) -> Result<&Moves, CheckError> {
        once(&self.moves, || {
            let only = |this: fn(&Change) -> Option<Entry>, other: fn(&Change) -> Option<Entry>| {
                let changes = self
                    .changes()?
                    .iter()
                    .filter(|change| other(change).is_none());
                let files =
                    changes.filter_map(|change| Some((change.path.to_string(), this(change)?.id)));
                Ok::<Vec<_>, CheckError>(files.collect())
            };
            let removed = only(|change| change.old, |change| change.new)?;
            let added = only(|change| change.new, |change| change.old)?;
            if removed.is_empty() || added.is_empty() {
                return Ok(Moves::default());
            }
            let declared = self
                .manifest
                .projects
                .iter()
                .map(|project| project.root.as_prefix());
            Ok(Moves::find(
                self.revision.files()?,
                declared,
                &removed,
                &added,
            ))
        })
    }

    pub(crate) fn origin(&self) -> Result<&Origin, CheckError> {
        once(&self.origin, || {
            let (base, moves) = (self.base()?, self.moves()?);
            let projects = self
                .base_projects()?
                .iter()
                .map(|project| moves.project(project))
                .collect();
            let mut overlay = Overlay::new();
            for change in self.changes()?.iter().filter(|change| change.new.is_none()) {
                if let Some(to) = moves.of_file(&change.path.to_string()) {
                    overlay.remove(&change.path).set(to, change.old);
                }
            }
            let tree = base.with(&overlay)?;
            let changes = tree.git.changes(&self.revision.git)?;
            Ok(Origin {
                tree,
                projects,
                changes,
            })
        })
    }

    /// The files, folders and globs whose role the manifest settles, in their places after any moves.
    pub(crate) fn settled_roles(&self) -> Result<Vec<(String, FileRole)>, CheckError> {
        let moves = self.moves()?;
        let settled = manifest::settled_roles(&self.manifest);
        Ok(settled
            .map(|(path, role)| (moves.new_path(path.as_prefix()), role))
            .collect())
    }

    /// The contract's expectations whose `check` is of this kind.
    pub(crate) fn expectations<'s>(
        &'s self,
        kind: &'s str,
    ) -> impl Iterator<Item = &'s Expectation> {
        let all = self
            .contract
            .into_iter()
            .flat_map(|contract| &contract.expected_evidence);
        all.filter(move |expected| {
            expected
                .check
                .as_ref()
                .is_some_and(|check| check.kind() == kind)
        })
    }

    pub(crate) fn repository(&self) -> &Repository {
        self.base_ref.repository()
    }

    pub(crate) fn env(&self) -> &BTreeMap<String, String> {
        self.env
            .get_or_init(|| self.settings.environment(&self.manifest))
    }

    pub(crate) fn lane(&self) -> Option<&Lane> {
        let take = || Lane::take(self.cache.as_deref()?);
        self.lane.get_or_init(take).as_ref()
    }

    pub(crate) fn announce(&self, event: Progress<'_>) {
        (self.settings.progress)(event);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.settings.cancel.is_cancelled()
    }

    fn overrides(&self) -> Vec<Override> {
        self.manifest
            .projects
            .iter()
            .map(manifest::as_override)
            .collect()
    }
}
