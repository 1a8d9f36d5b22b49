//! Whether a module that only tests or scripts import is their helper, or what they judge.

use hostcheck_syntax::usage::TestForm;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{split, within};

use super::decision::{FileRole, Reason, Ruling};
use super::ecosystem::{Firmness, Shipped};
use super::literals::Reference;
use super::names::{Hint, is_settings, mentions_tests};
use super::users::{SearchScope, Users};
use crate::project::Purpose;

/// The role of a module that no convention or command marks: source, unless only tests or
/// scripts use it.
pub(super) fn module_role(
    users: &Users<'_>,
    purpose: Purpose,
    path: &str,
) -> Result<Ruling, ReadError> {
    let file_facts = &users.file_facts;
    let (tree, place) = (file_facts.trees.deciding(path), file_facts.place(path)?);
    let (shipped, hint, for_tests) = (place.shipped, place.hint, purpose == Purpose::Tests);
    if shipped == Shipped::EntryPoint {
        return Ok(Ruling::source(Reason::Shipped));
    }
    let uses_framework = for_tests && file_facts.imports_framework(path)?;
    let is_marked = for_tests && (hint != Hint::None || uses_framework);
    if !is_marked && shipped != Shipped::No {
        return Ok(Ruling::source(Reason::Shipped));
    } else if !is_marked && !tree.is_base {
        return Ok(Ruling::source(Reason::Unmarked));
    }
    let own_test = match for_tests {
        true => file_facts.test_named_after(path)?,
        false => None,
    };
    let tested_by = own_test.map(|test| Ruling::source(Reason::TestedBy(test.to_owned())));
    // A helper may have tests of its own, so they settle only a module that looks like none.
    let may_help = match shipped {
        Shipped::No => is_marked,
        Shipped::Likely => hint > Hint::Helper || uses_framework,
        _ => false,
    };
    if let Some(ruling) = tested_by.clone().filter(|_| !may_help) {
        return Ok(ruling);
    }
    let used_by = |user: &str| Ruling::source(Reason::UsedByProduction(user.to_owned()));
    if for_tests
        && let Some(user) = users.production(path, SearchScope::Neighbours, Firmness::Name)?
    {
        return Ok(used_by(user));
    }
    // A test that only names a module, as it does a program that it starts, is testing it.
    let least = match for_tests && hint > Hint::Helper {
        true => Reference::Folder,
        false => Reference::Import,
    };
    let user = users.test_or_script_but(own_test, tree, purpose, path, least)?;
    if let Some(ruling) = tested_by {
        let helps = user.is_some()
            && users
                .production(path, SearchScope::All, Firmness::Name)?
                .is_none();
        return Ok(ruling.certain_if(!helps));
    }
    // Some helpers are loaded by a tool's own convention, as `setupTests.js` is.
    let needs_no_user = for_tests
        && (hint == Hint::TestAid
            || uses_framework && shipped != Shipped::Packaged
            || hint == Hint::StandIn && shipped == Shipped::No);
    if user.is_none() && !needs_no_user {
        return Ok(Ruling::source(Reason::Unmarked));
    } else if let Some(user) = users.production(path, SearchScope::All, Firmness::Name)? {
        return Ok(used_by(user));
    }
    let reason = match user {
        Some(user) => Reason::OnlyUsedBy(user.to_owned()),
        None if uses_framework => Reason::ImportsFramework,
        None => Reason::Convention,
    };
    if let Some(script) = user.filter(|_| !is_marked)
        && (!for_tests || file_facts.is_named(purpose, script)? || is_settings(script))
    {
        return script_module_role(users, purpose, path, script, reason);
    }
    let (role, is_certain) = match (hint, shipped) {
        (Hint::TestAid, _) => (FileRole::Support, shipped != Shipped::Packaged),
        (_, Shipped::Packaged) => (FileRole::Source, false),
        _ if uses_framework => (FileRole::Support, user.is_some() || shipped == Shipped::No),
        (Hint::StandIn, _) => (FileRole::Support, user.is_some() && shipped == Shipped::No),
        (Hint::Helper, Shipped::No) => (FileRole::Support, false),
        _ => (FileRole::Source, false),
    };
    // A module that has doctests is under test itself.
    let has_doctests = tree.usage(path)?.tests.contains(&TestForm::Doctest);
    Ok(Ruling::new(role, reason).certain_if(is_certain && !has_doctests))
}

/// The role of a plainly named module that a script imports, and production code does not.
fn script_module_role(
    users: &Users<'_>,
    purpose: Purpose,
    path: &str,
    script: &str,
    reason: Reason,
) -> Result<Ruling, ReadError> {
    let file_facts = &users.file_facts;
    let folder = split(script).0;
    let is_in_scripts_folder = folder != file_facts.root(script) && within(folder, path);
    if is_in_scripts_folder || is_settings(script) {
        return Ok(Ruling::new(FileRole::Config, reason));
    } else if purpose == Purpose::Tests {
        return Ok(Ruling::source(reason).certain_if(false));
    }
    let tree = file_facts.trees.deciding(path);
    let test = users.test_or_script(tree, Purpose::Tests, path, Reference::Import)?;
    Ok(match test.filter(|test| mentions_tests(test)) {
        Some(_) => Ruling::source(reason),
        None => Ruling::new(FileRole::Config, reason).certain_if(false),
    })
}
