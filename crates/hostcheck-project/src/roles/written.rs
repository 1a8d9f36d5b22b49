//! Whose tests the text of a file holds.

use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, split, within};

use super::decision::{FileRole, Reason, Ruling, WrittenTests};
use super::file_facts::FileFacts;
use super::names::{in_data_folder, is_installed, is_test_data, mentions_tests};

pub(super) fn written_tests(
    file_facts: &FileFacts<'_>,
    path: &str,
    ruling: &Ruling,
) -> Result<WrittenTests, ReadError> {
    let written = match ruling.role {
        _ if ruling.reason == Reason::RanAsTest => return Ok(WrittenTests::Count),
        FileRole::Test if ruling.reason == Reason::Settled => return Ok(WrittenTests::Count),
        _ if is_installed(path) => WrittenTests::Ignored,
        FileRole::Test => WrittenTests::Count,
        FileRole::Support if file_facts.language(path).is_some() => WrittenTests::Count,
        role => file_facts.written_tests(path, role)?,
    };
    if written == WrittenTests::Ignored {
        return Ok(written);
    }
    let own = file_facts.place(path)?.own;
    let root = path[..path.len() - own.len()].trim_end_matches('/');
    let is_data = in_data_folder(own) || is_test_data(own) && mentions_tests(split(own).0);
    let is_ignored = is_in_sample(file_facts, root, path)?
        || is_data && !tests_the_project(file_facts, root, path)?;
    Ok(match is_ignored {
        true => WrittenTests::Ignored,
        false => written,
    })
}

/// Whether a file lies in a package that is kept in a folder of tests or of their data, and that
/// no other package lists. One that is the test folder itself is no sample.
fn is_in_sample(file_facts: &FileFacts<'_>, root: &str, path: &str) -> Result<bool, ReadError> {
    let trees = &file_facts.trees;
    let files = trees.deciding(path).files;
    let project = file_facts.root(path);
    let is_inside = |folder: &&str| *folder != project && within(root, folder);
    for folder in ancestors(split(path).0).take_while(is_inside) {
        let own = relative(project, folder).unwrap_or_default();
        let has_manifest = |name| files.contains(&join(folder, name));
        if (mentions_tests(split(own).0) || is_test_data(own))
            && file_facts.package_files().any(has_manifest)
            && !trees.is_member(folder)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a file in a folder of test data is a test all the same: it is named like one, declares
/// some, and imports the project's code from outside that folder.
fn tests_the_project(
    file_facts: &FileFacts<'_>,
    root: &str,
    path: &str,
) -> Result<bool, ReadError> {
    let is_data = |path| is_test_data(relative(root, path).unwrap_or_default());
    let data_folder = ancestors(path)
        .find(|above| !is_data(above))
        .unwrap_or(root);
    let language = file_facts.language(path);
    let Some(facts) = language.filter(|_| mentions_tests(split(path).1)) else {
        return Ok(false);
    };
    let usage = file_facts.trees.usage(path)?;
    let is_outside = |name: &String| facts.imports_from_outside(root, data_folder, path, name);
    Ok(usage.declares_tests() && usage.imports.iter().any(is_outside))
}
