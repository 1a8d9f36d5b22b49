//! How pytest and unittest name tests.

use crate::Language;
use crate::suite::conventions::{Conventions, endings};
use crate::suite::name::TestName;

pub(in crate::suite) struct PythonConventions;

impl Conventions for PythonConventions {
    fn language(&self) -> Language {
        Language::Python
    }

    /// Parameters follow in brackets, and a subtest's description after a space.
    fn written_name<'n>(&self, reported: &'n str) -> &'n str {
        reported.split(['[', ' ']).next().unwrap_or(reported)
    }

    fn doctest_name(&self, path: &str, owner: &str) -> TestName {
        let module = module_of(path);
        let name = if owner.is_empty() {
            module
        } else {
            format!("{module}.{owner}")
        };
        TestName {
            file: path.to_owned(),
            groups: Vec::new(),
            name,
        }
    }

    /// `shop.cart.Cart.total` starts with the module's name, which depends on the import path.
    fn doctest_owners(&self, reported: &TestName) -> Vec<String> {
        if !reported.groups.is_empty() {
            return Vec::new();
        }
        let mut owners = endings(&reported.name, ".");
        if reported.name.rsplit('.').next() == module_of(&reported.file).rsplit('.').next() {
            owners.push(String::new());
        }
        owners
    }
}

fn module_of(path: &str) -> String {
    let module = path.trim_start_matches("src/").trim_end_matches(".py");
    module.trim_end_matches("/__init__").replace('/', ".")
}
