//! The layout that holds for any project, whatever its tools.

use std::collections::BTreeSet;

use super::ProjectLayout;
use crate::globs::{Globs, rooted};
use crate::reach::Reach;
use crate::tree::{relative, resolve, split};
use crate::{Project, Purpose, Role, Tree};

pub(crate) struct GenericLayout<'a> {
    project: &'a Project,
    test_paths: Globs,
    test_scripts: BTreeSet<String>,
    check_scripts: BTreeSet<String>,
}

impl<'a> GenericLayout<'a> {
    pub(crate) fn new(project: &'a Project, base: &dyn Tree) -> Self {
        // A name such as `[id]` is a folder as well as a pattern.
        let patterns = project.test_paths.iter().flat_map(|path| {
            let literal = resolve(&project.root, path).map(|path| globset::escape(&path));
            literal.into_iter().chain(rooted(&project.root, path))
        });
        Self {
            project,
            test_paths: Globs::new(patterns),
            test_scripts: Reach::of(base, project, Purpose::Tests).files,
            check_scripts: Reach::of(base, project, Purpose::Checks).files,
        }
    }

    fn suite_role(&self, path: &str) -> Role {
        let conventional = self.project.given_test
            && relative(&self.project.root, path).is_some_and(is_conventional_test);
        if !conventional && !self.test_paths.covers(path) {
            Role::Source
        } else if is_test_data(path) {
            Role::Support
        } else {
            Role::Test
        }
    }
}

impl ProjectLayout for GenericLayout<'_> {
    fn role(&self, purpose: Purpose, path: &str) -> Role {
        let (scripts, suite) = match purpose {
            Purpose::Tests => (&self.test_scripts, self.suite_role(path)),
            Purpose::Checks => (&self.check_scripts, Role::Source),
        };
        if scripts.contains(path) {
            suite.max(Role::Config)
        } else {
            suite
        }
    }

    fn restore(
        &self,
        _: Purpose,
        _: &str,
        base: Option<&[u8]>,
        _: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        base.map(<[u8]>::to_vec)
    }
}

/// Whether a path lies in a folder whose name says that tests read it.
pub(crate) fn is_test_data(path: &str) -> bool {
    const NAMES: &[&str] = &["fixture", "fixtures", "testdata", "snapshots", "mocks"];
    let mut folders = split(path).0.split('/');
    folders.any(|name| NAMES.contains(&name.trim_matches('_')))
}

fn is_conventional_test(path: &str) -> bool {
    let (folder, name) = split(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let mut anywhere = folder.split('/');
    anywhere.any(|name| ["tests", "__tests__", "testdata"].contains(&name))
        || path.starts_with("test/")
        || format!("/{path}").contains("/src/test/")
        || (path.starts_with("t/") && extension == "t")
        || (path.starts_with("spec/") && (extension == "rb" || stem.ends_with("Spec")))
        || extension == "bats"
        || ["_test", ".test", "_spec"]
            .iter()
            .any(|end| stem.ends_with(end))
}
