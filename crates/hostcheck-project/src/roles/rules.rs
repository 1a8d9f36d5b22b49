//! The order in which evidence decides a role.

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{relative, split};

use super::data::data_role;
use super::decision::{FileRole, Reason, Ruling, WrittenTests};
use super::ecosystem::{Convention, Firmness, Shipped};
use super::file_facts::FileFacts;
use super::given::test_or_data;
use super::literals::Reference;
use super::modules::module_role;
use super::names::{Hint, in_data_folder, is_any_of, is_code, is_helper_name};
use super::users::Users;
use crate::project::Purpose;

/// Decides a file's role by the strongest evidence that there is.
///
/// In order: the caller's manifest; a name that a tool loads unasked; a run that reported tests
/// from the file; production code that uses it, or a package that ships it; a command that names
/// it; the tests that it declares; convention; and last, that only tests use it. The weaker kinds
/// are cheaper to find, so they are looked for first, and the search for production code is made
/// only where one of them would take the file from the unit.
///
/// Take a Python project named `cart`, in which `tests/test_orders.py` imports `factories.py`,
/// which imports `cart.py`, which imports `ab_test.py`.
///
/// - `tests/test_orders.py` is a test: it lies in a test folder and declares tests.
/// - `cart.py` is source: the project is named like it. Nothing is searched.
/// - `ab_test.py` has a test's name, so its users are looked for. `cart.py` is one, so it is source.
/// - `factories.py` is not shipped, no test is named after it, and only a test imports it. It has
///   a helper's name, so it is support. It might yet be what the test is about, so this is uncertain.
///
/// A file that the base has is judged in the base's tree, so no edit can change its role.
pub(super) fn decide(users: &Users<'_>, purpose: Purpose, path: &str) -> Result<Ruling, ReadError> {
    let file_facts = &users.file_facts;
    let for_tests = purpose == Purpose::Tests;
    if let Some(role) = file_facts.settled.role(purpose, path) {
        return Ok(Ruling::new(role, Reason::Settled));
    } else if for_tests && file_facts.settled.is_test_path(path) {
        let own = relative(file_facts.root(path), path).unwrap_or(path);
        return test_or_helper(users, path, Ruling::new(test_or_data(own), Reason::Settled));
    }
    let convention = match purpose {
        Purpose::Tests => file_facts.convention(path)?,
        Purpose::Checks => None,
    };
    if is_any_of(split(path).1, &[".gitattributes"]) {
        // It decides the line endings and encoding of the files that every command sees.
        return Ok(Ruling::new(FileRole::Config, Reason::LoadedByTool));
    } else if let Some((role, ..)) = file_facts.loaded(purpose, path)? {
        // A manifest in a test folder is a sample's, and all of it is the suite's.
        let is_sample = role == FileRole::Manifest
            && convention
                .is_some_and(|it| it.firmness > Firmness::Name && it.ruling.role.is_suite());
        return Ok(match is_sample {
            true => Ruling::new(FileRole::Support, Reason::Convention),
            false => Ruling::new(role, Reason::LoadedByTool),
        });
    }
    if for_tests && let Some(ruling) = role_by_run(users, path, convention.as_ref())? {
        return Ok(ruling);
    }
    let ruling = match convention {
        Some(convention) => role_by_convention(users, path, convention)?,
        None if file_facts.is_named(purpose, path)? => script_role(users, path)?,
        None if file_facts.language(path).is_some() => module_role(users, purpose, path)?,
        None if is_code(path) => Ruling::source(Reason::Unmarked),
        None => data_role(users, purpose, path)?,
    };
    match file_facts.trees.base.files.contains(path) {
        true => Ok(ruling),
        false => added_role(users, purpose, path, ruling),
    }
}

/// The role of a file from which the base's run reported tests. `None` if there was no such
/// report, or if the tests are inline ones, which are restored by parsing.
fn role_by_run(
    users: &Users<'_>,
    path: &str,
    convention: Option<&Convention>,
) -> Result<Option<Ruling>, ReadError> {
    let file_facts = &users.file_facts;
    if !file_facts.ran_as_tests.contains(path) {
        return Ok(None);
    }
    let usage = file_facts.trees.usage(path)?;
    let is_inline = match convention {
        Some(convention) if convention.ruling.reason == Reason::InTestOnlyPackage => true,
        Some(convention) => convention.ruling.role == FileRole::Source,
        None if file_facts.written_tests(path, FileRole::Source)? == WrittenTests::Count => true,
        None => !usage.tests.is_empty() && !usage.declares_tests(),
    };
    if is_inline {
        return Ok(None);
    }
    let firmness = convention.map_or(Firmness::Name, |it| it.firmness);
    let ran = Convention::because(FileRole::Test, firmness, Reason::RanAsTest);
    if !usage.declares_tests() {
        // A runner that starts every file reports each as a test, helpers and source too.
        return role_by_convention(users, path, ran).map(Some);
    }
    let is_source_too =
        firmness == Firmness::Name && product_reason(users, path, firmness)?.is_some();
    Ok(Some(ran.ruling.certain_if(!is_source_too)))
}

fn role_by_convention(
    users: &Users<'_>,
    path: &str,
    convention: Convention,
) -> Result<Ruling, ReadError> {
    let Convention { ruling, firmness } = convention;
    if firmness == Firmness::Final {
        return Ok(ruling);
    }
    let file_facts = &users.file_facts;
    let declares_tests = file_facts.trees.usage(path)?.declares_tests();
    // A runner collects an added file by its name or folder. If an import could keep it in the
    // inherited run, its hooks and `only` marks would steer that run.
    let could_steer = !file_facts.trees.base.files.contains(path)
        && is_code(path)
        && match firmness {
            Firmness::Name => declares_tests || file_facts.imports_framework(path)?,
            _ => !in_data_folder(path),
        };
    if could_steer || declares_tests && firmness == Firmness::Folder {
        return test_or_helper(users, path, ruling);
    }
    if let Some(reason) = product_reason(users, path, firmness)? {
        return Ok(Ruling::source(reason));
    }
    if firmness == Firmness::Name
        && is_code(path)
        && !declares_tests
        && ruling.reason != Reason::NamedByCommand
        && let Some(test) = file_facts.test_named_after(path)?
    {
        return Ok(Ruling::source(Reason::TestedBy(test.to_owned())));
    }
    test_or_helper(users, path, ruling)
}

/// Why a file is the product's in spite of a convention or a command, if it is.
fn product_reason(
    users: &Users<'_>,
    path: &str,
    against: Firmness,
) -> Result<Option<Reason>, ReadError> {
    if users.file_facts.place(path)?.shipped == Shipped::EntryPoint {
        return Ok(Some(Reason::Shipped));
    }
    let user = users.any_production(path, against)?;
    Ok(user.map(|user| Reason::UsedByProduction(user.to_owned())))
}

/// A supposed test that declares none is a helper if the suite imports it, or if it is named as one.
fn test_or_helper(users: &Users<'_>, path: &str, ruling: Ruling) -> Result<Ruling, ReadError> {
    let tree = users.file_facts.trees.deciding(path);
    let language = users.file_facts.language(path);
    let Some(facts) = language.filter(|_| ruling.role == FileRole::Test) else {
        return Ok(ruling);
    };
    let usage = tree.usage(path)?;
    if usage.declares_tests() {
        return Ok(ruling);
    } else if let Some(user) =
        users.test_or_script(tree, Purpose::Tests, path, Reference::Import)?
    {
        let reason = Reason::OnlyUsedBy(user.to_owned());
        return Ok(Ruling::new(FileRole::Support, reason));
    }
    // `test/builder.js` is a test after all if it imports a `builder` of the source.
    let name = split(facts.module_path(path)).1;
    let is_namesake = |specifier: &String| split(facts.module_path(specifier)).1 == name;
    Ok(
        match is_helper_name(name) && !usage.imports.iter().any(is_namesake) {
            true => Ruling::new(FileRole::Support, Reason::Convention),
            false => ruling,
        },
    )
}

/// The role of a file that a command starts, or that configuration has a tool load.
fn script_role(users: &Users<'_>, path: &str) -> Result<Ruling, ReadError> {
    let file_facts = &users.file_facts;
    let ruling = Ruling::new(FileRole::Config, Reason::NamedByCommand);
    // A tool would load an added file whoever else imports it.
    if file_facts.language(path).is_none() || !file_facts.trees.base.files.contains(path) {
        return Ok(ruling);
    }
    if let Some(reason) = product_reason(users, path, Firmness::Name)? {
        return Ok(Ruling::source(reason));
    }
    let place = file_facts.place(path)?;
    let may_be_program = place.shipped != Shipped::No
        && place.hint == Hint::None
        && !file_facts.imports_framework(path)?;
    Ok(ruling.certain_if(!may_be_program && file_facts.test_named_after(path)?.is_none()))
}

/// Corrects the ruling on a file that the unit added.
fn added_role(
    users: &Users<'_>,
    purpose: Purpose,
    path: &str,
    ruling: Ruling,
) -> Result<Ruling, ReadError> {
    let (file_facts, base) = (&users.file_facts, &users.file_facts.trees.base);
    let is_source = ruling.role == FileRole::Source;
    let same_module = same_module(file_facts, path);
    if is_source {
        // `helpers.ts` may be found before `helpers.js`, and `helpers/__init__.py` before
        // `helpers.py`. On a disk that ignores letter case, `Helpers.py` is `helpers.py`.
        let found_later = same_module.iter().copied();
        let found_later = found_later.filter(|_| !file_facts.style(path).imports_folders);
        let paths = base.files.paths().iter();
        for old in found_later.chain(paths.filter(|old| old.eq_ignore_ascii_case(path))) {
            let replaced = decide(users, purpose, old)?;
            if replaced.role != FileRole::Source {
                let reason = Reason::Replaces(old.clone());
                return Ok(Ruling { reason, ..replaced });
            }
        }
    }
    if ruling.is_certain || is_source || ruling.reason == Reason::InTestOnlyPackage {
        return Ok(ruling);
    }
    // A module that the base's tests import, and that the base lacks, is what they ask for.
    if file_facts.language(path).is_some()
        && same_module.is_empty()
        && purpose == Purpose::Tests
        && let Some(test) = users.test_or_script(base, purpose, path, Reference::Import)?
    {
        return Ok(Ruling::source(Reason::AwaitedBy(test.to_owned())));
    }
    // If the base's suite has no use for the file, its run is the same with or without it.
    let user = users.test_or_script(base, purpose, path, Reference::Folder)?;
    Ok(ruling.certain_if(user.is_none()))
}

/// The base's files that an import spells as it does `path`.
fn same_module<'a>(file_facts: &FileFacts<'a>, path: &str) -> Vec<&'a String> {
    let Some(facts) = file_facts.language(path) else {
        return Vec::new();
    };
    let module = facts.module_path(path);
    let alike = file_facts.trees.base.starting_with(module).iter();
    let is_same = |old: &&String| facts.is_own_code(old) && facts.module_path(old) == module;
    alike.filter(is_same).collect()
}
