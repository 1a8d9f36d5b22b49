//! Withheld tests laid over the base's suite, on the unit's source and on the base's.

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_git::Overlay;
use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_project::{FileRole, Project, Purpose, Roles};
use hostcheck_runners::CoverageFloor;
use hostcheck_syntax::suite::{CodeKind, SuiteFile};

use super::{Changed, Inherited, Terms, known_roles};
use crate::check_error::CheckError;
use crate::context::{Context, Snapshot};
use crate::runs::{Request, Suites, TreeRun, WITHHELD};

/// The label of the run that shows what the withheld tests do without the unit's work.
pub(crate) const WITHHELD_AT_BASE: &str = "withheld, on the base's source";

pub(crate) struct WithheldSuite {
    /// The unit's source, the base's suite and runner configuration, and the withheld files.
    pub(crate) tree: Snapshot,
    /// The base with the withheld files.
    pub(crate) base: Snapshot,
    pub(crate) projects: Vec<Project>,
    /// The withheld files' paths in those trees.
    pub(crate) paths: BTreeSet<String>,
    /// Those that hold tests. The rest are helpers and data.
    pub(crate) with_tests: Vec<String>,
}

impl WithheldSuite {
    pub(crate) fn new(context: &Context<'_>) -> Result<Self, CheckError> {
        let moves = context.moves()?;
        let files = context.withheld.files.iter();
        let files: Vec<_> = files
            .map(|(path, file)| (moves.new_path(path), file))
            .collect();
        let mut overlay = Overlay::new();
        for path in &context.withheld.removed {
            overlay.remove(moves.new_path(path));
        }
        for (path, file) in &files {
            overlay.write_as(path, &file.bytes, file.kind);
        }
        // Discovery sees the withheld files too, since they may be the project's first tests.
        let base = context.origin()?.tree.with(&overlay)?;
        let projects = context.discover_after_moves(&base)?;
        let known = known_roles(context, None)?;
        let roles = Roles::new(&projects, base.files()?, context.revision.files()?, &known)?;
        // Exempt tests must stay as the unit left them, or a suite that is compiled would not build. No
        // exemption lets the unit configure the runner.
        let is_only_test_code = |file: &Changed<'_>| match file.decision.role {
            FileRole::Support => kind_of(&file.path) == FileKind::Compiled,
            role => role == FileRole::Test,
        };
        let terms = Terms::of(context)?;
        let inherited = Inherited::new(context, &base, &roles, &terms, is_only_test_code)?;

        let mut with_tests = Vec::new();
        for (path, file) in &files {
            let holds_tests =
                match SuiteFile::new(path, file.bytes.clone(), CodeKind::Test).count_tests() {
                    Some(count) => count > 0,
                    None => roles.of(Purpose::Tests, path)?.role == FileRole::Test,
                };
            with_tests.extend(holds_tests.then(|| path.clone()));
        }
        drop(roles);
        Ok(Self {
            tree: inherited.tree.with(&overlay)?,
            base,
            projects,
            paths: files.into_iter().map(|(path, _)| path).collect(),
            with_tests,
        })
    }

    pub(crate) fn run(&self, suites: Suites<'_>) -> Result<Arc<TreeRun>, CheckError> {
        self.run_tree(suites, WITHHELD, &self.tree)
    }

    pub(crate) fn run_at_base(&self, suites: Suites<'_>) -> Result<Arc<TreeRun>, CheckError> {
        self.run_tree(suites, WITHHELD_AT_BASE, &self.base)
    }

    fn run_tree(
        &self,
        suites: Suites<'_>,
        label: &str,
        tree: &Snapshot,
    ) -> Result<Arc<TreeRun>, CheckError> {
        suites.run(Request {
            label,
            tree,
            projects: &tree.still_has(&self.projects)?,
            floor: CoverageFloor::Waived,
        })
    }
}
