//! What each file is to a project's commands.
//!
//! The rules are in `rules`, and are the same for every ecosystem. Each ecosystem supplies only
//! its facts, through the trait in `ecosystem`.

mod data;
pub(crate) mod decision;
pub(crate) mod ecosystem;
mod file_facts;
mod given;
mod helpers;
mod literals;
mod mentions;
mod modules;
pub(crate) mod names;
pub(crate) mod once_map;
mod rules;
pub(crate) mod trees;
mod user_kind;
mod users;
mod written;

use std::sync::Arc;

use hostcheck_tree::path::{ancestors, relative, split};
use hostcheck_tree::{Files, ReadError};

use crate::cargo::roles::CargoFacts;
use crate::go::roles::GoFacts;
use crate::node::roles::NodeFacts;
use crate::oldest_version::followed_in;
use crate::project::{Ecosystem, Project, ProjectId, Purpose};
use crate::python::roles::PythonFacts;
pub use decision::{FileRole, KnownRoles, Reason, RoleDecision, WrittenTests};
use file_facts::{Ecosystems, FileFacts};
pub use names::{is_code, is_installed, is_named_as_stand_in, mentions_tests};
use trees::Trees;
use users::Users;

/// How the base's projects use the files of a repository.
pub struct Roles<'a> {
    users: Users<'a>,
}

impl<'a> Roles<'a> {
    /// The roles under `projects`, which were discovered in `base`.
    pub fn new(
        projects: &'a [Project],
        base: &'a Files,
        unit: &'a Files,
        known: &'a KnownRoles,
    ) -> Result<Self, ReadError> {
        let trees = Arc::new(Trees::new(projects, base, unit)?);
        let shared = || Arc::clone(&trees);
        let ecosystems: Ecosystems<'a> = vec![
            (Ecosystem::Node, Box::new(NodeFacts::new(shared()))),
            (Ecosystem::Python, Box::new(PythonFacts::new(shared()))),
            (Ecosystem::Cargo, Box::new(CargoFacts::new(shared()))),
            (Ecosystem::Go, Box::new(GoFacts::new(shared()))),
        ];
        let users = Users::new(FileFacts::new(trees, ecosystems, projects, known));
        Ok(Self { users })
    }

    /// The role of a path, which either tree or both may hold.
    pub fn of(&self, purpose: Purpose, path: &str) -> Result<RoleDecision, ReadError> {
        let ruling = rules::decide(&self.users, purpose, path)?;
        Ok(RoleDecision {
            role: ruling.role,
            project: self.project_of(purpose, path)?,
            written_tests: written::written_tests(&self.users.file_facts, path, &ruling)?,
            is_certain: ruling.is_certain,
            reason: ruling.reason,
        })
    }

    /// A file that a tool loads belongs to a project of that tool, which may lie below the file.
    fn project_of(&self, purpose: Purpose, path: &str) -> Result<Option<ProjectId>, ReadError> {
        let file_facts = &self.users.file_facts;
        let of_tool = file_facts
            .loaded(purpose, path)?
            .and_then(|(_, ecosystem, _)| {
                let trees = &file_facts.trees;
                let below = |folder| trees.roots_below(ecosystem, folder).next();
                let above = trees.root_above(ecosystem, path);
                let root = above
                    .or_else(|| ancestors(path).find_map(below))?
                    .to_owned();
                Some(ProjectId { root, ecosystem })
            });
        Ok(of_tool.or_else(|| file_facts.owner(path).map(Project::id)))
    }

    /// One of the base's files in or below `folder` that is written as tests, inline ones included,
    /// and for which `wanted` holds. It is cheap where there are many.
    pub fn find_test_file(
        &self,
        folder: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Option<&'a str>, ReadError> {
        let file_facts = &self.users.file_facts;
        let base = &file_facts.trees.base;
        let paths = base.files.below(folder).iter().map(String::as_str);
        let paths = paths.filter(|path| !is_installed(path) && wanted(path));
        for path in paths.clone().filter(|path| is_code(path)) {
            let own = relative(split(folder).0, path).unwrap_or(path);
            if !mentions_tests(own) && !file_facts.is_selected(path)? {
                continue;
            }
            if file_facts.style(path).runs_plain_scripts || base.usage(path)?.declares_tests() {
                let found = self.of(Purpose::Tests, path)?;
                if found.role == FileRole::Test && found.written_tests == WrittenTests::Count {
                    return Ok(Some(path));
                }
            }
        }
        for path in paths.filter(|path| file_facts.style(path).has_inline_tests) {
            if base.usage_with(path, ["test"])?.declares_tests()
                && self.of(Purpose::Tests, path)?.written_tests == WrittenTests::Count
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// The unit's [`FileRole::Manifest`] with the base's keys for `purpose`; `None` where no file results.
    ///
    /// Where those keys already agree, it is the unit's bytes unchanged.
    pub fn restore(&self, purpose: Purpose, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let file_facts = &self.users.file_facts;
        let unit = file_facts.trees.unit.files.read(path)?;
        let Some((FileRole::Manifest, _, facts)) = file_facts.loaded(purpose, path)? else {
            return Ok(unit);
        };
        let base = file_facts.trees.base.files.read(path)?;
        facts.restore(purpose, path, base.as_deref(), unit.as_deref())
    }

    /// A restored file of a check's settings that repeats the oldest version of the language that
    /// the unit supports, where the base's repeats an older one; `None` for any other file.
    pub fn restore_at_the_units_version(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let file_facts = &self.users.file_facts;
        let Trees { base, unit, .. } = &*file_facts.trees;
        let Some(followed) = followed_in(path, base.files, unit.files)? else {
            return Ok(None);
        };
        match file_facts.loaded(Purpose::Checks, path)? {
            Some((FileRole::Manifest, _, facts)) => {
                let own = unit.files.read(path)?;
                facts.restore(
                    Purpose::Checks,
                    path,
                    Some(followed.as_bytes()),
                    own.as_deref(),
                )
            }
            _ => Ok(Some(followed.into_bytes())),
        }
    }
}
