//! What the caller says of files: settled roles, test paths, and the usual places under their command.

use hostcheck_tree::path::{relative, resolve, split};
use hostcheck_tree::{Globs, rooted};

use super::decision::{FileRole, KnownRoles};
use super::ecosystem::{Convention, Firmness};
use super::names::{extension, is_test_data, stem};
use crate::project::{Project, Purpose};

/// The roles that the caller's manifest gives.
pub(super) struct GivenRoles {
    /// The longest pattern first.
    roles: Vec<(Globs, FileRole)>,
    test_paths: Globs,
}

impl GivenRoles {
    pub(super) fn new(projects: &[Project], known: &KnownRoles) -> Self {
        let mut settled: Vec<_> = known.settled.iter().collect();
        settled.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        let compile = |(pattern, role): &(String, _)| (Globs::new(patterns("", pattern)), *role);
        let test_paths = projects.iter().flat_map(|project| {
            let paths = project.test_paths.iter();
            paths.flat_map(|path| patterns(&project.root, path))
        });
        Self {
            roles: settled.into_iter().map(compile).collect(),
            test_paths: Globs::new(test_paths),
        }
    }

    /// The role that the manifest gives this path. One of the suite says nothing about the checks.
    pub(super) fn role(&self, purpose: Purpose, path: &str) -> Option<FileRole> {
        let mut roles = self.roles.iter();
        let (_, role) = roles.find(|(globs, _)| globs.covers(path))?;
        (purpose == Purpose::Tests || !role.is_suite()).then_some(*role)
    }

    pub(super) fn is_test_path(&self, path: &str) -> bool {
        self.test_paths.covers(path)
    }
}

/// A name such as `[id]` is a folder as well as a pattern.
fn patterns(folder: &str, pattern: &str) -> impl Iterator<Item = String> + use<> {
    let literal = resolve(folder, pattern).map(|path| globset::escape(&path));
    literal.into_iter().chain(rooted(folder, pattern))
}

/// The places and names that tests have in most languages. They hold under a caller's test
/// command, which may start a runner that no ecosystem knows.
pub(super) fn usual_convention(root: &str, path: &str) -> Option<Convention> {
    let path = relative(root, path)?;
    let (folder, stem) = (split(path).0, stem(path));
    let mut folders = folder.split('/');
    let in_test_folder = folders.any(|name| ["tests", "__tests__"].contains(&name))
        || path.starts_with("test/")
        || format!("/{path}").contains("/src/test/")
        || path.starts_with("t/") && extension(path) == "t"
        || path.starts_with("spec/") && (extension(path) == "rb" || stem.ends_with("Spec"));
    let endings = ["_test", ".test", "_spec"];
    let firmness = if in_test_folder {
        Firmness::Folder
    } else if extension(path) == "bats" || endings.iter().any(|end| stem.ends_with(end)) {
        Firmness::Name
    } else {
        return None;
    };
    Some(Convention::new(test_or_data(path), firmness))
}

/// The role of a file that is known to be in the suite, going by its folder.
pub(super) fn test_or_data(path: &str) -> FileRole {
    match is_test_data(path) {
        true => FileRole::Support,
        false => FileRole::Test,
    }
}
