mod imports;
mod layout;
mod pytest;
mod unittest;

use hostcheck_testkit::tools;

use crate::support::Host;

/// A host whose worktree has a virtual environment with pytest and xdist.
fn host() -> Option<Host> {
    let venv = tools::pip_packages(&[tools::PYTEST, "pytest-xdist==3.9.0"])?;
    let host = Host::new();
    venv.link_into(&host.worktree);
    Some(host)
}
