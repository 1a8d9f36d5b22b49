//! Python projects, tested by pytest or unittest.

pub mod build;
mod checks;
mod ci_checks;
pub(crate) mod discover;
pub(crate) mod ini;
mod leftovers;
mod manifest;
pub(crate) mod own_tests;
pub(crate) mod parsed;
pub(crate) mod pre_commit;
pub mod requirements;
pub(crate) mod roles;
pub mod settings;
mod switched_off;
mod tasks;
pub(crate) mod tox;
