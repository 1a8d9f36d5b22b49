//! How each language's runners name tests.

use hostcheck_syntax::suite::{conventions_of, doctest_name};

#[test]
fn only_what_the_files_own_runner_adds_is_cut_from_a_name() {
    for (path, reported, written) in [
        ("a.py", "test_adds[1-2]", "test_adds"),
        ("a.py", "test_adds (n=1)", "test_adds"),
        ("a_test.go", "adds#01", "adds"),
        ("a_test.go", "issue#a", "issue#a"),
        ("a.test.ts", "adds [1] #01", "adds [1] #01"),
    ] {
        assert_eq!(conventions_of(path).written_name(reported), written);
    }
}

#[test]
fn a_doctests_name_leads_back_to_its_owner() {
    for (path, owner, reported) in [
        ("src/shop/cart.py", "Cart.total", "shop.cart.Cart.total"),
        ("src/shop/__init__.py", "", "shop"),
        ("src/cart.rs", "Cart::total", "doc > Cart::total"),
        ("README.md", "", "doc"),
    ] {
        let name = doctest_name(path, owner);
        assert_eq!(name.to_string(), reported);
        assert!(
            conventions_of(path)
                .doctest_owners(&name)
                .contains(&owner.to_owned()),
            "{path}"
        );
    }
    let generic = doctest_name("src/cart.rs", "cart::Cart<Vec<T>>::total");
    assert_eq!(
        conventions_of("src/cart.rs").doctest_owners(&generic),
        ["cart::Cart::total", "Cart::total", "total", ""]
    );
}
