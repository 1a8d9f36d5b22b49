mod builds;
mod environments;
mod imports;
mod plugins;
mod pytest;
mod unittest;

use hostcheck_runners::{Mode, SuiteRun};
use hostcheck_testkit::tools;

use crate::node_support::ODD_FOLDER;
use crate::support::Host;

/// A host whose worktree has a virtual environment with pytest and xdist, and whose stage has an odd path.
fn host() -> Option<Host> {
    let venv = tools::pip_packages(&[tools::PYTEST, "pytest-xdist==3.9.0"])?;
    let mut host = Host::new();
    ODD_FOLDER.clone_into(&mut host.stage_in);
    venv.link_into(&host.worktree);
    Some(host)
}

/// The name of each test that is marked as a known bug, and whether it passed all the same.
fn known_bugs(run: &SuiteRun) -> Vec<(&str, bool)> {
    let marked = run.tests().filter(|test| test.mode == Mode::KnownBug);
    let mut bugs: Vec<_> = marked
        .map(|it| (it.id.name.as_str(), it.passed_unexpectedly))
        .collect();
    bugs.sort();
    bugs
}
