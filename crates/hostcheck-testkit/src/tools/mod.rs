//! Real toolchains, and real runners at pinned versions.
//!
//! Packages are installed on first use under `hostcheck-tools` in the user's cache folder. Each
//! function gives `None` where the toolchain is missing, having said so, and the test returns early.
//! Under `CI=true` it panics instead. An installation that fails always panics.
//!
//! ```no_run
//! use hostcheck_testkit::{TestRepo, tools};
//!
//! let Some(modules) = tools::npm_packages(&[tools::MOCHA, tools::C8]) else { return };
//! let repo = TestRepo::new();
//! repo.write(".gitignore", "node_modules\n");
//! modules.link_into(repo.path());
//! ```

mod cache;
mod npm;
mod pip;
mod programs;

pub use npm::{
    AVA, BUN, C8, CROSS_ENV, JEST, MOCHA, NX, NYC, NodeModules, OLD_TAP, PNPM, TAP, TURBO,
    TYPESCRIPT, UVU, VITEST, VITEST_COVERAGE, YARN, npm_packages,
};
pub use pip::{MYPY, PYTEST, RUFF, Venv, pip_packages};
pub use programs::{bwrap, go, node, path_with, program, python, skip};
