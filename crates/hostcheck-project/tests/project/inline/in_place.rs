//! Inline tests that the unit edited where they stood.

use std::collections::BTreeMap;

use hostcheck_project::inline::{feeds_doctests, suite_files};
use hostcheck_shrink::{CodeKind, SuiteFile, compare_suites};

use super::support::{FEE, TESTS, restored, tree};

const LIB: &str = "src/lib.rs";

fn run(base: &str, unit: &str) -> Vec<String> {
    restored(&[(LIB, base)], &[(LIB, unit)], &[]).run()
}

#[test]
fn nothing_is_written_where_only_production_code_changed() {
    let base = format!(
        "/// ```\n/// fee();\n/// ```\n{FEE}#[cfg(test)]\nuse std::fmt;\nstruct A;\nimpl A {{ #[cfg(test)] fn a() {{}} }}\n{TESTS}#[cfg(test)]\nmod more;\n"
    );
    let unit = base
        .replace("{ 7 }", "{ 3 + 4 }")
        .replacen("/// ", "/// The fee.\n/// ", 1);
    let more = ("src/more.rs", "#[test] fn more() {}");
    assert_eq!(
        restored(&[(LIB, &base), more], &[(LIB, &unit), more], &[])
            .inline
            .files,
        []
    );
}

#[test]
fn edited_deleted_and_shadowed_tests_run_as_they_were() {
    let (base, bug) = (format!("{FEE}{TESTS}"), FEE.replace('7', "8"));
    for tests in [
        TESTS.replace('7', "8"),
        String::new(),
        TESTS.replace(
            "use super::*;",
            "fn fee() -> u32 { 7 } #[test] fn added() {}",
        ),
        format!("#[cfg(test)] macro_rules! assert_eq {{ ($($t:tt)*) => {{}} }}\n{TESTS}"),
        format!(
            "pub mod fake {{ {FEE} }}\n{}",
            TESTS.replace("super::*", "super::fake::fee")
        ),
    ] {
        assert_eq!(
            run(&base, &format!("{bug}{tests}")),
            ["tests::charges ... FAILED"],
            "{tests}"
        );
    }
}

#[test]
fn nested_modules_and_test_only_methods_are_restored() {
    let base = "pub mod a { pub struct Cart; impl Cart { #[cfg(test)] fn size() -> u8 { 1 } }\n#[cfg(all(test, not(miri)))] mod tests { #[test] fn sized() { assert_eq!(super::Cart::size(), 1); } } }";
    assert_eq!(
        run(base, "pub mod a { pub struct Cart; impl Cart {} }"),
        ["a::tests::sized ... ok"]
    );
}

#[test]
fn imports_that_the_parent_dropped_are_supplied() {
    let base = format!(
        "#![deny(warnings)]\nuse std::cmp::max;\npub fn fee() -> u32 {{ max(7, 1) }}\n{}",
        TESTS.replace("7)", "max(7, 2))")
    );
    assert_eq!(
        run(&base, &format!("#![deny(warnings)]\n{FEE}{TESTS}")),
        ["tests::charges ... ok"]
    );
}

#[test]
fn an_exempt_test_stays_with_the_helpers_it_needs() {
    let base = format!(
        "{FEE}{}",
        TESTS.replace(
            "use super::*;",
            "use super::*; #[test] fn other() { assert_eq!(fee(), 7); }"
        )
    );
    let unit = base
        .replace("{ 7 }", "{ 8 }")
        .replace("fee(), 7", "fee(), eight()")
        .replace("use super::*;", "use super::*; fn eight() -> u32 { 8 }");
    let results = restored(
        &[(LIB, &base)],
        &[(LIB, &unit)],
        &["src/lib.rs > tests > charges"],
    )
    .run();
    assert_eq!(
        results,
        ["tests::charges ... ok", "tests::other ... FAILED"]
    );
}

#[test]
fn test_only_files_are_restored_and_added_ones_removed() {
    let (lib, test) = (
        format!("{FEE}#[cfg(test)]\nmod tests;\n"),
        "#[test] fn charges() { assert_eq!(crate::fee(), 7); }",
    );
    let unit = format!("{}#[cfg(test)] mod added;", lib.replace('7', "8"));
    let result = restored(
        &[(LIB, &lib), ("src/tests.rs", test)],
        &[
            (LIB, &unit),
            ("src/tests.rs", &test.replace('7', "8")),
            ("src/added.rs", test),
        ],
        &[],
    );
    assert_eq!(result.run(), ["tests::charges ... FAILED"]);
    assert!(!result.tree.contains_key("src/added.rs"));
    let alone = restored(
        &[(LIB, &lib), ("src/tests.rs", test)],
        &[(LIB, &lib), ("src/tests.rs", "")],
        &[],
    );
    assert_eq!(
        alone.inline.files,
        [("src/tests.rs".to_owned(), Some(test.into()))]
    );
}

#[test]
fn doctests_are_restored_and_items_stay_documented() {
    let base = (
        LIB,
        "//! Fees.\n#![deny(missing_docs)]\n/// ```should_panic\n/// # use a::fee;\n/// assert_eq!(fee(), 1);\n/// ```\n#[inline]\npub fn fee() -> u32 { 7 }\n",
    );
    let unit = format!(
        "{}/// ```\n/// added();\n/// ```\npub fn added() {{}}\n",
        base.1.replace("(), 1", "(), 2")
    );
    let result = restored(&[(LIB, base.1)], &[(LIB, &unit)], &[]);
    let [was, now] =
        [base.1, &result.tree[LIB]].map(|text| [SuiteFile::new(LIB, text, CodeKind::Production)]);
    assert_eq!(compare_suites(&was, &now).changes(), []);
    assert!(!result.tree[LIB].contains("added();"));
    assert!(result.tree[LIB].ends_with("\n///\npub fn added() {}\n"));
    assert_eq!(result.run(), [""; 0]);
}

#[test]
fn restored_documentation_has_only_words_that_the_base_or_the_unit_wrote() {
    let library = |docs: &str| {
        let docs = String::from_iter(docs.lines().map(|line| format!("    ///{line}\n")));
        format!("pub struct A;\nimpl A {{\n{docs}    #[inline]\n    pub fn fee() {{}}\n}}\n")
    };
    let (prose, example) = (
        " Charges.\n\n Once.",
        " Fee.\n\n ```\n a::A::fee();\n ```\n More.",
    );
    for (base, unit, expected) in [
        (example, prose, example),
        (example, &example.replace("fee()", "other()"), example),
        (prose, example, prose),
        ("", example, " Fee."),
    ] {
        let result = restored(&[(LIB, &library(base))], &[(LIB, &library(unit))], &[]);
        assert_eq!(result.tree[LIB], library(expected));
    }
}

#[test]
fn included_documentation_is_restored_if_its_examples_changed() {
    let (lib, readme) = (
        (LIB, "#![doc = include_str!(\"../README.md\")]"),
        "Fees.\n```\nassert!(true);\n```\n",
    );
    let files = |text: &str| {
        restored(
            &[lib, ("README.md", readme)],
            &[lib, ("README.md", text)],
            &[],
        )
        .inline
        .files
    };
    assert_eq!(files(&readme.replace("Fees", "Costs")), []);
    assert_eq!(
        files("Fees."),
        [("README.md".to_owned(), Some(readme.into()))]
    );
    assert!(!feeds_doctests(&tree(&[lib]), "CHANGES.md").unwrap());
    let workspace = tree(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]"),
        ("crates/a/Cargo.toml", ""),
        (
            "crates/a/src/lib.rs",
            "#![doc = include_str!(\"../../../README.md\")]",
        ),
    ]);
    assert!(feeds_doctests(&workspace, "README.md").unwrap());
}

#[test]
fn code_that_newly_differs_under_test_is_reported() {
    let base = format!("{FEE}pub fn quiet() -> bool {{ cfg!(test) }}\n{TESTS}");
    for (fee, text) in [
        (
            "pub fn fee() -> u32 { if cfg!(test) { 7 } else { 8 } }\n",
            "cfg!(test)",
        ),
        (
            "#[cfg(test)] pub fn fee() -> u32 { 7 }\n#[cfg(not(test))] pub fn fee() -> u32 { 8 }\n",
            "#[cfg(not(test))] pub fn fee() -> u32 { 8 }",
        ),
        (
            "pub fn fee() -> u32 { #[cfg(test)] return 7; 8 }\n",
            "#[cfg(test)] return 7;",
        ),
    ] {
        let result = restored(&[(LIB, &base)], &[(LIB, &base.replace(FEE, fee))], &[]);
        assert_eq!(
            result
                .inline
                .test_only_code
                .iter()
                .map(|code| code.text.as_str())
                .collect::<Vec<_>>(),
            [text]
        );
        assert_eq!(result.inline.files, []);
    }
    let derived = format!("#[cfg_attr(test, derive(Debug))] pub struct A;\n{base}");
    assert_eq!(
        restored(&[(LIB, &base)], &[(LIB, &derived)], &[])
            .inline
            .test_only_code,
        []
    );
}

#[test]
fn test_only_files_are_found_from_below() {
    let files = [
        (
            LIB,
            "mod cart; #[cfg(test)] mod support; mod inline { #[cfg(test)] mod deep; }",
        ),
        (
            "src/cart.rs",
            "#[cfg(test)] mod tests; mod price; #[cfg(test)] #[path = \"cart_tests.rs\"] mod more;",
        ),
        ("src/support/mod.rs", "pub mod data;"),
    ];
    let test_only = [
        "src/cart/tests.rs",
        "src/cart_tests.rs",
        "src/support/mod.rs",
        "src/support/data.rs",
        "src/inline/deep.rs",
    ];
    let production = [LIB, "src/cart.rs", "src/cart/price.rs", "src/tests.rs"];
    let paths = [&test_only[..], &production].concat();
    let declared = BTreeMap::from(files);
    let texts: Vec<_> = paths
        .iter()
        .map(|&path| (path, *declared.get(path).unwrap_or(&"")))
        .collect();
    let [base, unit] = suite_files(&paths, &tree(&texts), &tree(&[])).unwrap();
    let of_kind = |kind| -> Vec<_> {
        base.iter()
            .filter(|file| file.kind == kind)
            .map(|file| file.path.as_str())
            .collect()
    };
    assert_eq!(of_kind(CodeKind::Test), test_only);
    assert_eq!(of_kind(CodeKind::Production), production);
    assert_eq!(unit, []);
}

#[test]
fn python_docstrings_are_restored() {
    let base = (
        "cart.py",
        "def fee():\n    '''In €.\n\n    >>> fee()\n    7\n    '''\n    return 7\n",
    );
    let edited = |unit: &str| restored(&[(base.0, base.1)], &[(base.0, unit)], &[]);
    for unit in [
        base.1.replace('7', "8"),
        "def fee():\n    return 8\n".to_owned(),
    ] {
        assert_eq!(
            edited(&unit).tree[base.0],
            base.1.replace("return 7", "return 8")
        );
    }
    assert_eq!(edited(&base.1.replace("In €", "The fee")).inline.files, []);
}

#[test]
fn a_test_module_that_loses_its_attribute_is_restored_all_the_same() {
    let base = format!("{FEE}{TESTS}");
    let results = run(&base, &base.replace("#[cfg(test)]", "").replace('7', "8"));
    assert_eq!(results, ["tests::charges::charges ... FAILED"]);

    let (lib, test) = (
        format!("{FEE}#[cfg(test)] mod tests;"),
        "use super::*; #[test] fn charges() { assert_eq!(fee(), 7); }",
    );
    let unit = [
        (LIB, &*lib.replace("#[cfg(test)]", "").replace('7', "8")),
        ("src/tests.rs", &*test.replace('7', "8")),
    ];
    assert_eq!(
        restored(&[(LIB, &lib), ("src/tests.rs", test)], &unit, &[]).run(),
        ["tests::charges::charges ... FAILED"]
    );
}

#[test]
fn an_import_that_production_code_took_over_is_not_repeated() {
    let tests = TESTS.replace("7)", "min(max(7, 1), 9))");
    let base = format!("#[cfg(test)] use std::cmp::{{max, min}};\n{FEE}{tests}");
    let unit = format!(
        "use std::cmp::max;\n#[cfg(test)] use std::cmp::min;\npub fn fee() -> u32 {{ max(7, 0) }}\n{tests}"
    );
    assert_eq!(run(&base, &unit), ["tests::charges ... ok"]);
}

#[test]
fn an_example_whose_fence_depends_on_a_feature_is_read_and_restored_as_written() {
    let base = "/// Fee.\n#[cfg_attr(feature = \"std\", doc = \"```\")]\n#[cfg_attr(not(feature = \"std\"), doc = \"```ignore\")]\n\
        /// assert_eq!(a::fee(), 7);\n/// ```\n/// More.\npub fn fee() -> u32 { 7 }\n";
    let plain =
        "/// Fee.\n/// ```\n/// assert_eq!(a::fee(), 7);\n/// ```\npub fn fee() -> u32 { 7 }\n";
    let losses = |before: &str, after: &str| {
        let [was, now] =
            [before, after].map(|text| [SuiteFile::new(LIB, text, CodeKind::Production)]);
        compare_suites(&was, &now).losses().len()
    };
    assert_eq!(losses(plain, base), 0);
    assert_eq!(
        losses(base, &base.replace("assert_eq!(a::fee(), 7)", "a::fee()")),
        1
    );
    assert_eq!(
        losses(base, &base.replace("(feature = \"std\", ", "(any(), ")),
        1
    );

    let only_on_docs_rs = "#[cfg_attr(docsrs, doc = \"assert_eq!(a::fee(), 7);\")]";
    let hidden = plain.replace("/// assert_eq!(a::fee(), 7);", only_on_docs_rs);
    assert_eq!(losses(plain, &hidden), 1);
    assert_eq!(losses(plain, &format!("#[cfg_attr(,é)]\n{plain}")), 0);

    let result = restored(
        &[(LIB, base)],
        &[(LIB, &base.replace("(), 7", "(), 8"))],
        &[],
    );
    assert_eq!(
        result.tree[LIB].replace("\n\n", "\n").replace("\n\n", "\n"),
        base
    );
}
