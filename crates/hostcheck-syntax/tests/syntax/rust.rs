//! Rust's items, imports and module files.

use hostcheck_syntax::rust::modules::{
    declared_files, declaring_files, files_in_crate, folder_and_name, module_path,
};
use hostcheck_syntax::rust::read_items;

#[test]
fn an_item_is_test_only_if_no_other_build_has_it() {
    for (predicate, test_only) in [
        ("test", true),
        ("all(unix, test)", true),
        ("any(test, fuzzing)", false),
        ("not(test)", false),
        ("feature = \"test\"", false),
    ] {
        let outline = read_items(&format!("#[cfg({predicate})] mod a;")).unwrap();
        assert_eq!(outline.items[1].test_only, test_only, "{predicate}");
    }
}

#[test]
fn a_use_declaration_is_multiplied_out() {
    let source = "mod m { #[cfg(test)] pub use a::{self, b::{self as c, /* no */ *}, T as _, r#fn, self_made}; }\nuse ::{std::fmt, core};";
    let items = read_items(source).unwrap().items;
    let imports = items.iter().flat_map(|item| &item.imports);
    let imports: Vec<_> = imports
        .map(|import| (import.name.as_str(), import.path.as_str()))
        .collect();
    assert_eq!(
        imports,
        [
            ("a", "a"),
            ("c", "a::b as c"),
            ("*", "a::b::*"),
            ("T", "a::T as _"),
            ("r#fn", "a::r#fn"),
            ("self_made", "a::self_made"),
            ("fmt", "::std::fmt"),
            ("core", "::core")
        ]
    );
}

#[test]
fn a_path_attribute_is_read_as_written() {
    for attribute in ["#[path = \"my tests.rs\"]", "#[ path=r#\"my tests.rs\"# ]"] {
        let items = read_items(&format!("{attribute} mod a;")).unwrap().items;
        assert_eq!(items[1].path.as_deref(), Some("my tests.rs"));
    }
}

#[test]
fn a_declaration_leads_where_rustc_looks_first() {
    for (file, names, path, first) in [
        ("src/lib.rs", &["a"][..], None, "a.rs"),
        ("src/cart/mod.rs", &["a"], None, "a.rs"),
        ("src/cart.rs", &["inline", "a"], None, "cart/inline/a.rs"),
        ("src/cart.rs", &["a"], Some("../b.rs"), "../b.rs"),
        (
            "src/cart.rs",
            &["inline", "a"],
            Some("b.rs"),
            "cart/inline/b.rs",
        ),
        ("src/main.rs", &["inline", "a"], Some("b.rs"), "inline/b.rs"),
    ] {
        assert_eq!(declared_files(file, names, path)[0], first, "{file}");
    }
}

#[test]
fn a_modules_file_leads_back_to_the_module() {
    for file in files_in_crate("src/lib.rs", &["shop", "cart"]) {
        assert_eq!(folder_and_name(&file), ("src/shop", "cart"));
        let inside = file.strip_prefix("src/").unwrap();
        assert_eq!(module_path(inside).collect::<Vec<_>>(), ["shop", "cart"]);
    }
    for parent in files_in_crate("src/lib.rs", &["shop"]) {
        assert!(declaring_files("src/shop").contains(&parent), "{parent}");
    }
}
