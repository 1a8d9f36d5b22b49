//! Whether a file counts as production code when it uses another.

use hostcheck_tree::ReadError;

use super::decision::FileRole;
use super::ecosystem::{Firmness, Shipped};
use super::file_facts::FileFacts;
use super::names::{Hint, has_word, in_development_folder, is_settings, mentions_tests};
use crate::project::Purpose;

/// Words in the paths of scripts that make part of the product.
const BUILD_WORDS: &[&str] = &["build", "bundle", "compile", "codegen", "gen", "generate"];

/// What a file's use of another proves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UserKind {
    /// It is shipped or under test, so what it uses is source.
    Shipped,
    /// Nothing marks it either way, so it is taken for production code.
    Unmarked,
    /// It may be a helper or a script. Its own users decide.
    Undecided,
    /// It is a test or configuration, whoever imports it.
    Suite,
}

pub(super) fn user_kind(file_facts: &FileFacts<'_>, path: &str) -> Result<UserKind, ReadError> {
    let is_loaded = |purpose| Ok::<_, ReadError>(file_facts.loaded(purpose, path)?.is_some());
    match file_facts.settled.role(Purpose::Tests, path) {
        Some(FileRole::Source) => return Ok(UserKind::Shipped),
        Some(_) => return Ok(UserKind::Suite),
        None if file_facts.settled.is_test_path(path) => return Ok(UserKind::Suite),
        None if is_loaded(Purpose::Tests)? || is_loaded(Purpose::Checks)? => {
            return Ok(UserKind::Suite);
        }
        None => {}
    }
    let (place, convention) = (file_facts.place(path)?, file_facts.convention(path)?);
    let convention = convention.filter(|it| it.ruling.role != FileRole::Source);
    if convention
        .as_ref()
        .is_some_and(|it| it.firmness == Firmness::Final)
    {
        return Ok(UserKind::Suite);
    } else if place.shipped == Shipped::EntryPoint {
        return Ok(UserKind::Shipped);
    }
    let is_shipped = place.shipped != Shipped::No;
    let serves_developers = convention.is_some()
        || file_facts.ran_as_tests.contains(path) && !is_shipped
        || file_facts.is_named(Purpose::Tests, path)?
        || file_facts.is_named(Purpose::Checks, path)?
        || is_settings(path)
        || file_facts
            .language(path)
            .is_some_and(|it| it.serves_developers(path));
    let may_help = place.hint > Hint::Helper
        || place.hint == Hint::Helper && !is_shipped
        || place.shipped != Shipped::Packaged && file_facts.imports_framework(path)?;
    let is_tool = !is_shipped && in_development_folder(place.own);
    Ok(if serves_developers {
        UserKind::Undecided
    } else if is_shipped && !may_help {
        UserKind::Shipped
    } else {
        match (file_facts.test_named_after(path)?.is_some(), is_tool) {
            (true, false) => UserKind::Shipped,
            (true, true) => UserKind::Unmarked,
            (false, false) if !may_help => UserKind::Unmarked,
            (false, _) => UserKind::Undecided,
        }
    })
}

/// Whether a script or a bundler's configuration makes part of the product from the data that it reads.
pub(super) fn builds_product(file_facts: &FileFacts<'_>, path: &str) -> Result<bool, ReadError> {
    let own = file_facts.place(path)?.own;
    let configures_build = file_facts
        .language(path)
        .is_some_and(|it| it.configures_build(path));
    Ok(configures_build || has_word(own, BUILD_WORDS) && !mentions_tests(own))
}
