//! Whether the contract exempts an inline test.

use hostcheck_syntax::rust::modules::{ROOT_FILES, module_path};
use hostcheck_syntax::suite::{TestName, doctest_name};

use super::plan::MovePlan;
use super::sources::{ItemId, RustFiles};

impl MovePlan<'_> {
    /// Whether a test is exempt under its written name, or under the one that Cargo gives it.
    pub(super) fn is_test_exempt(&self, sources: &RustFiles, test: ItemId) -> bool {
        let file = &sources.files[test.0].path;
        let is_exempt = |file: String, path: &[String]| {
            path.split_last().is_some_and(|(name, groups)| {
                (self.exempt)(&TestName {
                    file,
                    groups: groups.to_vec(),
                    name: name.clone(),
                })
            })
        };
        let [in_file, in_crate] = paths_of(sources, test);
        let package = package_and_module(file).0;
        is_exempt(file.clone(), &in_file)
            || ROOT_FILES
                .iter()
                .any(|root| is_exempt(format!("{package}src/{root}"), &in_crate))
    }

    /// Whether the doctests of an item are exempt.
    pub(super) fn is_doctest_exempt(&self, sources: &RustFiles, item: ItemId) -> bool {
        let file = &sources.files[item.0].path;
        paths_of(sources, item)
            .iter()
            .any(|path| (self.exempt)(&doctest_name(file, &path.join("::"))))
    }
}

fn package_and_module(file: &str) -> (&str, &str) {
    file.rsplit_once("src/").unwrap_or_default()
}

/// An item's path inside its file, and inside its crate.
fn paths_of(sources: &RustFiles, (file, item): ItemId) -> [Vec<String>; 2] {
    let source = &sources.files[file];
    let around = source.outline.ancestry(item).into_iter();
    let in_file: Vec<_> = around.map(|item| item.name.clone()).collect();
    let modules = module_path(package_and_module(&source.path).1).map(str::to_owned);
    let in_crate = modules.chain(in_file.clone()).collect();
    [in_file, in_crate]
}
