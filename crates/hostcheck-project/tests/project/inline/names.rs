//! The names of reported tests, in their files and in contracts.

use hostcheck_project::test_names::{as_written, spellings};

use super::support::{name, tree};

#[test]
fn a_test_that_cargo_reports_is_found_in_the_file_of_its_module() {
    let files = tree(&[
        ("src/cart.rs", ""),
        ("src/cart/tax/mod.rs", ""),
        ("src/doc.rs", ""),
        ("tests/shop.rs", ""),
    ]);
    for (reported, written) in [
        (
            "src/lib.rs > cart > tests > adds",
            "src/cart.rs > tests > adds",
        ),
        (
            "src/lib.rs > cart > tax > adds",
            "src/cart/tax/mod.rs > adds",
        ),
        ("tests/all.rs > shop > opens", "tests/shop.rs > opens"),
        ("src/lib.rs > tests > adds", "src/lib.rs > tests > adds"),
        ("src/cart.rs > doc > total", "src/cart.rs > doc > total"),
        ("src/a.test.js > cart > adds", "src/a.test.js > cart > adds"),
    ] {
        assert_eq!(as_written(&files, &name(reported)), name(written));
    }
}

#[test]
fn a_test_answers_to_its_runners_own_spelling() {
    for (test, spelling, names_it) in [
        ("a.test.js > cart > adds", "cart › adds", true),
        ("a.test.js > cart > adds", "a.test.js::cart::adds #2", true),
        ("a.test.js > cart > adds", "a.test.js::cart::adds #1", false),
        ("a.test.js > cart > adds", "cart/adds", false),
        ("a_test.go > TestCart > adds", "TestCart/adds", true),
        (
            "t/a.py > Cart > test_adds[1]",
            "t/a.py::Cart::test_adds",
            true,
        ),
        ("t/a.py > Cart > test_adds", "test_adds (t.a.Cart)", true),
    ] {
        let found = spellings(&name(test), 1).contains(&spelling.to_owned());
        assert_eq!(found, names_it, "{spelling}");
    }
}
