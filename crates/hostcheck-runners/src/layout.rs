use crate::ecosystem::generic::GenericLayout;
use crate::ecosystem::{ProjectLayout, conventions};
use crate::{Project, Tree};

/// Which of a project's commands a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The test command.
    Tests,
    /// The lint, typecheck and build commands.
    Checks,
}

/// What a file is to a command. Where projects disagree, the later variant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The thing being checked, or nothing to the command. It stays as the unit left it.
    Source,
    /// A manifest: some keys steer the command, and the rest are the unit's.
    Manifest,
    /// Configuration, an ignore file, or a script that the command calls.
    Config,
    /// A helper, mock, snapshot or data file of the suite.
    Support,
    /// A file that holds tests.
    Test,
}

/// How the base's projects use the files of a repository.
pub struct Layout<'a> {
    projects: Vec<Box<dyn ProjectLayout + 'a>>,
}

impl<'a> Layout<'a> {
    /// The layout of `projects`, which were discovered in `base`.
    pub fn new(projects: &'a [Project], base: &'a dyn Tree, unit: &'a dyn Tree) -> Self {
        let layout = |project: &'a Project| {
            Some(conventions(project.ecosystem)?.layout(project, base, unit))
        };
        let generic = |project| Box::new(GenericLayout::new(project, base)) as Box<_>;
        let own = projects.iter().flat_map(Project::with_companions);
        Self {
            projects: own
                .filter_map(layout)
                .chain(projects.iter().map(generic))
                .collect(),
        }
    }

    /// The role of a path, which either tree or both may hold.
    pub fn role(&self, purpose: Purpose, path: &str) -> Role {
        let roles = self
            .projects
            .iter()
            .map(|project| project.role(purpose, path));
        roles.max().unwrap_or(Role::Source)
    }

    /// The unit's [`Role::Manifest`] with the base's keys for `purpose`; `None` where no file results.
    ///
    /// Where those keys already agree, it is the unit's bytes unchanged.
    pub fn restore(
        &self,
        purpose: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let owners = self
            .projects
            .iter()
            .filter(|p| p.role(purpose, path) == Role::Manifest);
        owners.fold(unit.map(<[u8]>::to_vec), |bytes, project| {
            project.restore(purpose, path, base, bytes.as_deref())
        })
    }
}
