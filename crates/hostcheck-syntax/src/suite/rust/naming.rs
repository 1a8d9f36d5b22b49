//! How Cargo and rustdoc name tests.

use hostcheck_tree::path::{split, within};

use crate::Language;
use crate::rust::modules::files_in_crate;
use crate::suite::conventions::{Conventions, ModuleLayout, endings};
use crate::suite::name::TestName;

/// The one group that every doctest is reported in.
const DOCTEST_GROUP: &str = "doc";

pub(in crate::suite) struct RustConventions;

impl Conventions for RustConventions {
    fn language(&self) -> Language {
        Language::Rust
    }

    fn doctest_name(&self, path: &str, owner: &str) -> TestName {
        TestName {
            file: path.to_owned(),
            groups: vec![DOCTEST_GROUP.to_owned()],
            name: owner.to_owned(),
        }
    }

    /// `cart::Cart<T>::total` starts with the file's own module path, of unknown length.
    fn doctest_owners(&self, reported: &TestName) -> Vec<String> {
        if reported.groups != [DOCTEST_GROUP] {
            return Vec::new();
        }
        let mut depth = 0;
        let outside_generics = |&c: &char| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0 && c != '>'
        };
        let name: String = reported.name.chars().filter(outside_generics).collect();
        let mut owners = endings(&name, "::");
        owners.push(String::new());
        owners
    }

    fn module_layout(&self) -> Option<&dyn ModuleLayout> {
        Some(self)
    }
}

impl ModuleLayout for RustConventions {
    fn is_module_file(&self, root: &str, modules: &[&str], path: &str) -> bool {
        if modules.is_empty() {
            root == path
        } else {
            files_in_crate(root, modules)
                .iter()
                .any(|file| file == path)
        }
    }

    fn is_below(&self, root: &str, path: &str) -> bool {
        within(split(root).0, path)
    }
}
