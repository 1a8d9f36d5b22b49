//! Source that the unit moved together with its tests.

use hostcheck_shrink::compare_suites;

use super::support::{FEE, TESTS, name, restored};

const LIB: &str = "src/lib.rs";

#[test]
fn a_renamed_file_keeps_its_tests_under_new_names() {
    let cart = format!("{FEE}{}", TESTS.replace("super::*", "crate::cart::fee"));
    let result = restored(
        &[(LIB, "pub mod cart;"), ("src/cart.rs", &cart)],
        &[
            (LIB, "pub mod basket;"),
            (
                "src/basket.rs",
                &cart.replace("cart", "basket").replace('7', "8"),
            ),
        ],
        &[],
    );
    assert_eq!(result.run(), ["basket::tests::charges ... FAILED"]);
    let followed = compare_suites(&result.inline.base_files, &result.inline.restored_files).follow(
        &[name("src/lib.rs > cart > tests > charges")],
        &[name("src/lib.rs > basket > tests > charges")],
    );
    assert_eq!(followed[0].after, [0]);
}

#[test]
fn a_renamed_module_takes_its_test_file_along() {
    let (module, test) = (
        format!("{FEE}#[cfg(test)] mod tests;"),
        "#[test] fn charges() { assert_eq!(super::fee(), 7); }",
    );
    let result = restored(
        &[
            (LIB, "pub mod cart;"),
            ("src/cart.rs", &module),
            ("src/cart/tests.rs", test),
        ],
        &[
            (LIB, "pub mod basket;"),
            ("src/basket/mod.rs", &module.replace('7', "8")),
            ("src/basket/tests.rs", &test.replace('7', "8")),
        ],
        &[],
    );
    assert_eq!(result.run(), ["basket::tests::charges ... FAILED"]);
}

#[test]
fn a_split_file_divides_its_tests_and_their_helpers() {
    let (tax, helper, test) = (
        "fn tax(n: u32) -> u32 { n / 5 }\n",
        "fn on_ten() -> u32 { tax(10) }",
        "#[test] fn taxes() { assert_eq!(on_ten(), 2); }",
    );
    let base = format!(
        "{FEE}{tax}{}",
        TESTS.replace(
            "use super::*;",
            &format!("use super::{{fee, tax}}; {helper} {test}")
        )
    );
    let (lib, moved) = (
        format!("mod vat;\n{FEE}{TESTS}"),
        format!("{tax}#[cfg(test)] mod checks {{ use super::tax; {helper} {test} }}"),
    );
    let run =
        |moved: &str| restored(&[(LIB, &base)], &[(LIB, &lib), ("src/vat.rs", moved)], &[]).run();
    assert_eq!(
        run(&moved),
        ["tests::charges ... ok", "vat::checks::taxes ... ok"]
    );
    assert_eq!(
        run(&moved.replace("/ 5", "/ 2").replace("(), 2", "(), 5")),
        ["tests::charges ... ok", "vat::checks::taxes ... FAILED"]
    );
}

#[test]
fn merged_files_keep_both_sets_of_tests() {
    let (tax, test) = (
        "pub fn tax() -> u32 { 2 }\n",
        "#[test] fn taxes() { assert_eq!(super::tax(), 2); }",
    );
    let base = [
        (LIB, &*format!("mod vat;\n{FEE}{TESTS}")),
        (
            "src/vat.rs",
            &*format!("{tax}#[cfg(test)] mod tests {{ {test} }}"),
        ),
    ];
    let merged = format!(
        "{FEE}{tax}{}",
        TESTS.replace("use super::*;", &format!("use super::*; {test}"))
    );
    assert_eq!(
        restored(&base, &[(LIB, &merged)], &[]).run(),
        ["tests::charges ... ok", "tests_2::taxes ... ok"]
    );
}

#[test]
fn tests_that_stay_reach_code_that_moved() {
    for (was, now) in [
        (
            TESTS.to_owned(),
            TESTS.replace("super::*", "crate::fees::fee"),
        ),
        (
            TESTS.replace("(fee", "(super::fee"),
            TESTS.replace("(fee", "(crate::fees::fee"),
        ),
    ] {
        let result = restored(
            &[(LIB, &format!("{FEE}{was}"))],
            &[(LIB, &format!("mod fees;\n{now}")), ("src/fees.rs", FEE)],
            &[],
        );
        assert_eq!(result.run(), ["tests::charges ... ok"]);
    }
}

#[test]
fn tests_moved_to_a_file_of_their_own_come_back() {
    let unit = [
        (LIB, &*format!("{FEE}#[cfg(test)] mod checks;")),
        (
            "src/checks.rs",
            "#[test] fn charges() { assert_eq!(super::fee(), 7); }",
        ),
    ];
    assert_eq!(
        restored(&[(LIB, &format!("{FEE}{TESTS}"))], &unit, &[]).run(),
        ["tests::charges ... ok"]
    );
}

#[test]
fn a_trait_that_moved_is_found_in_its_new_place() {
    let priced = "pub trait Priced { fn fee() -> u32 { 7 } }\nimpl Priced for () {}\n";
    let tests = |import: &str| {
        format!(
            "#[cfg(test)] mod tests {{ use {import}::Priced; #[test] fn charges() {{ assert_eq!(<() as Priced>::fee(), 7); }} }}"
        )
    };
    let (base, unit) = (
        format!("{priced}{}", tests("super")),
        format!("mod price;\n{}", tests("crate::price")),
    );
    assert_eq!(
        restored(
            &[(LIB, &base)],
            &[(LIB, &unit), ("src/price.rs", priced)],
            &[]
        )
        .run(),
        ["tests::charges ... ok"]
    );
}
