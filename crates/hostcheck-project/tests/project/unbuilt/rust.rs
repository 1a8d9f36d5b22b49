use hostcheck_project::unbuilt::Built;
use hostcheck_project::{Ecosystem, Project};
use hostcheck_testkit::TestFiles;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{reported, set};

const MANIFEST: &str = "[package]\nname = \"shop\"\n";
const SALE: &str = "the feature `sale` is off";

fn package(library: &str) -> TestFiles {
    TestFiles::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library)])
}

/// The report where these files were compiled on Linux, with and without `test`.
fn compiling(files: &str, base: &TestFiles, unit: &TestFiles) -> String {
    let mut built = Built::default();
    for test in ["", "test"] {
        let cfg = set(&format!("unix target_os=\"linux\" feature=\"std\" {test}"));
        built.add_rust(cfg, set::<Vec<_>>(files));
    }
    reported(base, unit, &[(&Project::new("", Ecosystem::Cargo), &built)])
}

/// The report where the unit turns `OLD` in this library into `NEW`.
fn editing(library: &str) -> String {
    let base = package(&library.replace("SALE", "#[cfg(feature = \"sale\")]"));
    compiling(
        "src/lib.rs",
        &base,
        &base.replacing("src/lib.rs", "OLD", "NEW"),
    )
}

#[test]
fn a_change_under_a_false_cfg_is_reported_wherever_the_attribute_stands() {
    let libraries = [
        "SALE pub fn f() -> u32 { OLD }",
        "#[inline] SALE /** Docs. */ pub(crate) const fn f<A, B>() where A: X, B: Y { OLD }",
        "impl<A, B> T for S<A, B> { fn a() {} SALE fn b() { OLD } }",
        "fn f() { SALE let a = if b { 1 } else { OLD }; }",
        "fn f() { SALE { OLD } }",
        "fn f() { SALE a.b(OLD); }",
        "fn f() { match a { SALE A => OLD, B => 2 } }",
        "fn f() { S { SALE a: OLD, b: 2 } }",
        "struct S { SALE a: Map<K, OLD>, b: u32 }",
        "struct S(SALE pub OLD, u32);",
        "enum E { SALE A(OLD), B }",
        "fn f(SALE a: OLD) {}",
        "SALE use a::{b, OLD};",
        "SALE mod a { mod b { fn f() { OLD } } }",
        "mod a { #![cfg(feature = \"sale\")] fn f() { OLD } }",
        "#![cfg(feature = \"sale\")] fn f() { OLD }",
        "#[cfg(test)] mod tests { SALE #[test] fn f() { assert_eq!(1, OLD); } }",
        "#[cfg(all(unix, feature = \"sale\",))] fn f() { OLD }",
        "SALE const A: &str = \"// OLD\";",
        "SALE m! { OLD }",
        "m! { SALE impl<A, B> S<A, B> { fn f() { OLD } } }",
        "macro_rules! m { () => { SALE fn f() { OLD } }; }",
        "cfg_if::cfg_if! { if SALE { fn f() { OLD } } else { fn f() {} } }",
        "cfg_select! { feature = \"sale\" => { fn f() { OLD } } _ => {} }",
    ];
    for library in libraries {
        assert_eq!(
            editing(library),
            format!("src/lib.rs:1: {SALE}"),
            "{library}"
        );
    }
}

#[test]
fn the_condition_that_failed_is_named_with_the_line() {
    let cases = [
        (
            "fn a() {}\n#[cfg(windows)]\nfn f() { OLD }",
            "2: `cfg(windows)`",
        ),
        (
            "#[cfg(any(windows, docsrs))] fn f() { OLD }",
            "1: `cfg(any(windows, docsrs))`",
        ),
        (
            "#[cfg(test)] mod a { #[cfg(not(test))] fn f() { OLD } }",
            "1: `cfg(all(test, not(test)))`",
        ),
        (
            "cfg_if! { if #[cfg(unix)] {} else if #[cfg(test)] {\nOLD } }",
            "1: `cfg(not(unix))`",
        ),
        (
            "cfg_if! { if #[cfg(windows)] {} else if #[cfg(unix)] {}\nelse { OLD } }",
            "2: `cfg(not(unix))`",
        ),
        (
            "fn f() { cfg_select! { unix => 1, _ => OLD } }",
            "1: `cfg(not(unix))`",
        ),
    ];
    for (library, says) in cases {
        assert_eq!(
            editing(library),
            format!("src/lib.rs:{says} held in no build")
        );
    }
    assert_eq!(
        editing("#[cfg(not(feature = \"std\"))] fn f() { OLD }"),
        "src/lib.rs:1: the feature `std` is on"
    );
}

#[test]
fn a_change_that_was_compiled_or_is_for_no_build_is_not_reported() {
    let libraries = [
        "SALE fn a() {} fn f() { OLD }",
        "SALE mod a {} fn f() { OLD }",
        "SALE mod a; fn f() { OLD }",
        "fn f() { SALE a(); OLD }",
        "fn f() { match a { SALE A => 1, B => OLD } }",
        "struct S { SALE a: u32, b: OLD }",
        "m! { SALE a: 1, b: OLD }",
        "#[cfg(test)] fn f() { OLD }",
        "#[cfg(not(test))] fn f() { OLD }",
        "#[cfg(any(windows, target_os = \"linux\"))] fn f() { OLD }",
        "cfg_if! { if #[cfg(windows)] { a } else { OLD } }",
        "cfg_if! { if #[cfg(unix)] { OLD } else { a } }",
        "fn f() { if cfg!(windows) { OLD } }",
        "/// OLD\nSALE fn f() { /* OLD */ } // OLD",
        "#[cfg(doc)] fn f() { OLD }",
        "#[cfg(all(docsrs, feature = \"sale\"))] fn f() { OLD }",
        "#[cfg(doctest)] #[doc = include_str!(\"OLD\")] struct Readme;",
        "#[cfg(any())] fn f() { OLD }",
        "fn f() { quote! { SALE fn g() { OLD } } }",
    ];
    for library in libraries {
        assert_eq!(editing(library), "", "{library}");
    }
}

const GATED: &str =
    "#[cfg(feature = \"sale\")]\nmod sale {\nuse a::b;\nfn one() { f(1, 2) }\nfn two() {}\n}\n";

#[test]
fn moving_or_reformatting_what_is_left_out_is_no_change() {
    let base = package(GATED);
    let formatted = base.replacing("src/lib.rs", "f(1, 2)", "f(\n1,\n2,\n)");
    assert_eq!(compiling("src/lib.rs", &base, &formatted), "");

    let moved = package("#[cfg(feature = \"sale\")]\nmod sale;").with(
        "src/sale.rs",
        "use a::b;\nfn two() {}\nfn one() { f(1, 2) }",
    );
    assert_eq!(compiling("src/lib.rs", &base, &moved), "");
    let renamed = moved.without("src/sale.rs");
    let renamed = renamed.with(
        "src/sale/mod.rs",
        "use a::b;\nfn two() {}\nfn one() { f(1, 2) }",
    );
    assert_eq!(compiling("src/lib.rs", &moved, &renamed), "");

    let edited = moved.replacing("src/sale.rs", "1, 2", "2, 1");
    assert_eq!(
        compiling("src/lib.rs", &base, &edited),
        format!("src/sale.rs: {SALE}")
    );
}

/// Whether it is reported when one body of a function that is left out becomes the other.
fn differ(old: &str, new: &str) -> [bool; 2] {
    let [old, new] = [old, new].map(|it| package(&format!("#[cfg(windows)]\nfn f() {{ {it} }}")));
    [(&old, &new), (&new, &old)].map(|(base, unit)| !compiling("src/lib.rs", base, unit).is_empty())
}

#[test]
fn the_forms_that_rustfmt_turns_into_each_other_are_the_same_code() {
    for (old, new) in [
        (
            "match a { A => { g() } B => 2 }",
            "match a { A => g(), B => { 2 }, }",
        ),
        (
            "match a { A => { match b { _ => c } } }",
            "match a { A => match b { _ => c }, }",
        ),
        (
            "match a { A => { return b; } }",
            "match a { A => return b }",
        ),
        ("a.map(|b| { B { c: b } })", "a.map(|b| B { c: b })"),
        ("loop { if a { break } }", "loop { if a { break; } }"),
        (
            "use a::{c as d, self, b::{e}};",
            "use a::{self, b::e, c as d};",
        ),
        (
            "macro_rules! m { () => {} }",
            "macro_rules! m { () => {}; }",
        ),
        ("g((a, b,), (c,),)", "g((a, b), (c,))"),
        (
            "m!(g(a,), (a, b,), [c,], n!(d,),)",
            "m!(g(a), (a, b), [c], n!(d))",
        ),
    ] {
        assert_eq!(differ(old, new), [false; 2], "{old}");
    }
}

#[test]
fn punctuation_that_means_something_is_changed_code() {
    for (old, new) in [
        ("g((a,))", "g((a))"),
        ("let (a,) = b;", "let (a) = b;"),
        ("let a: (u8,) = b;", "let a: (u8) = b;"),
        ("m!(b, (a,))", "m!(b, (a))"),
        ("m!((a,))", "m!((a))"),
        (
            "macro_rules! m { ($a:expr,) => {} }",
            "macro_rules! m { ($a:expr) => {} }",
        ),
        (
            "macro_rules! m { () => { g($($a, $b,)*) } }",
            "macro_rules! m { () => { g($($a, $b)*) } }",
        ),
        ("m!(A => { b })", "m!(A => b)"),
        ("a.map(|b| { g(b); })", "a.map(|b| g(b))"),
        ("a.map(|b| { m!(b) })", "a.map(|b| m!(b))"),
        (
            "a.map(|b| { if b { c } else { d } -1 })",
            "a.map(|b| if b { c } else { d } -1)",
        ),
        ("a.map(|b| { b + 1 } * 2)", "a.map(|b| b + 1 * 2)"),
        ("a.map(|b| unsafe { g(b) })", "a.map(|b| g(b))"),
        ("a.map(|b| async { g(b) })", "a.map(|b| g(b))"),
        ("a.map(|b| 'c: { g(b) })", "a.map(|b| g(b))"),
        ("g(&mut { a })", "g(&mut a)"),
        (
            "match a { A => g, (b) | c => d }",
            "match a { A => g(b), | c => d }",
        ),
        ("match a { A => b, _ => c }", "match a { _ => c, A => b }"),
        ("if a { return; -1 }", "if a { return -1 }"),
        ("g();", "g()"),
        ("use a::{self};", "use a;"),
        ("use ::a::b;", "use a::b;"),
        ("use a::{b as c, d};", "use a::{b, d as c};"),
        ("use a::{b, c::{}};", "use a::b;"),
    ] {
        assert_eq!(differ(old, new), [true; 2], "{old}");
    }
}

#[test]
fn adding_copying_gating_and_removing() {
    let base = package(&format!("{GATED}fn three() {{}}"));
    let cases = [
        ("fn two() {}", "fn two() {}\nfn four() {}", Some(6)),
        ("fn two() {}", "fn two() {}\nfn two() {}", Some(6)),
        ("fn three", "#[cfg(feature = \"sale\")] fn three", Some(7)),
        ("fn two() {}", "", Some(1)),
        ("fn two() {}\n}", "}\nfn two() {}", None),
        ("#[cfg(feature = \"sale\")]", "", None),
        (GATED, "", None),
    ];
    for (old, new, line) in cases {
        let unit = base.replacing("src/lib.rs", old, new);
        let expected = line.map(|line| format!("src/lib.rs:{line}: {SALE}"));
        assert_eq!(
            compiling("src/lib.rs", &base, &unit),
            expected.unwrap_or_default(),
            "{new}"
        );
    }
}

#[test]
fn a_file_that_nothing_read_is_traced_to_its_cause() {
    let library = "#[cfg(feature = \"sale\")] mod sale; #[cfg(feature = \"sale\")] mod examples;
        #[cfg_attr(windows, path = \"sys/win.rs\")] mod sys; #[cfg(docsrs)] mod guide;
        mod inline { cfg_if! { if #[cfg(unix)] {} else { mod other; } } }";
    let targets = "[[bin]]\nname = \"till\"\nrequired-features = [\"std\", \"sale\"]\n\
        [[test]]\nname = \"slow\"\ntest = false\n[[bench]]\nname = \"b\"\npath = \"perf/b.rs\"\n";
    let base = package(library)
        .with("Cargo.toml", format!("{MANIFEST}{targets}"))
        .with("src/sale.rs", "mod rates;")
        .with("templates/Cargo.toml", MANIFEST)
        .with("fuzz/Cargo.toml", MANIFEST)
        .with("examples/app/Cargo.toml", MANIFEST);
    let cases = [
        ("src/sale/rates.rs", SALE),
        ("src/examples/mod.rs", SALE),
        ("src/bin/till.rs", SALE),
        ("src/sys/win.rs", "`cfg(windows)` held in no build"),
        ("src/inline/other.rs", "`cfg(not(unix))` held in no build"),
        ("tests/slow.rs", "the target tests/slow.rs was not built"),
        (
            "templates/src/lib.rs",
            "the package in templates was not built",
        ),
        ("src/forgotten.rs", "no crate has it as a module"),
        ("src/guide.rs", ""),
        ("src/testdata/input.rs", ""),
        ("tests/ui/fails.rs", ""),
        ("benches/speed.rs", ""),
        ("perf/b.rs", ""),
        ("examples/use.rs", ""),
        ("examples/app/src/main.rs", ""),
        ("fuzz/src/main.rs", ""),
    ];
    for (path, cause) in cases {
        let unit = base.with(path, "fn f() {}");
        let expected = if cause.is_empty() {
            String::new()
        } else {
            format!("{path}: {cause}")
        };
        assert_eq!(compiling("src/lib.rs", &base, &unit), expected, "{path}");
        assert_eq!(
            compiling("src/lib.rs", &unit, &base),
            "",
            "{path} is removed"
        );
        assert_eq!(
            compiling(
                "src/lib.rs",
                &unit,
                &unit.with(path, "// A note.\nfn f() { }")
            ),
            ""
        );
    }
}

#[test]
fn a_run_that_showed_no_compiler_is_no_pass_unless_the_caller_accepts_that() {
    let (base, unit, nothing) = (package(""), package("fn f() {}"), Built::default());
    let mut project = Project::new("", Ecosystem::Cargo);
    assert_eq!(
        reported(&base, &unit, &[(&project, &nothing)]),
        "src/lib.rs: no run of rustc was seen"
    );
    project.accepts_exit_status = true;
    assert_eq!(reported(&base, &unit, &[(&project, &nothing)]), "");
    let elsewhere = Project::new("other", Ecosystem::Cargo);
    assert_eq!(reported(&base, &unit, &[(&elsewhere, &nothing)]), "");
}

proptest! {
    #![proptest_config(Config {
        cases: 256,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_comment_is_no_change_to_any_file_however_broken(words in prop::collection::vec(
        prop::sample::select(
            "#[cfg(a)] #![cfg(a)] #[ cfg( not( ) ] { } ; , mod a pub fn f() cfg_if! cfg_select! if else _ => use"
                .split(' ').collect::<Vec<_>>()),
        0..30,
    )) {
        let library = words.join(" ");
        let unit = package(&format!("// A note.\n{library}"));
        prop_assert_eq!(compiling("src/lib.rs", &package(&format!("// Old.\n{library}")), &unit), "");
    }
}

#[test]
fn a_package_is_a_sample_by_its_name_only_where_the_base_neither_ships_nor_uses_it() {
    let is_reported = |folder: &str, outer: &str, own: &str, added: &str| {
        let main = format!("{folder}/src/main.rs");
        let base = package("")
            .with("Cargo.toml", format!("{MANIFEST}{outer}"))
            .with(&format!("{folder}/Cargo.toml"), format!("{MANIFEST}{own}"))
            .with(&main, "fn main() { OLD }");
        let unit = base
            .replacing(&main, "OLD", "NEW")
            .with("Cargo.toml", format!("{MANIFEST}{outer}{added}"));
        !compiling("src/lib.rs", &base, &unit).is_empty()
    };
    let (excluded, private) = ("exclude = ['test-apps/**']\n", "publish = false\n");
    assert!(!is_reported("test-apps/a", excluded, "", ""));
    assert!(!is_reported("bench-suite", "", private, ""));

    assert!(is_reported("test-apps/a", "", "", excluded));
    assert!(is_reported("server", "", private, ""));
    let member = "[workspace]\nmembers = ['test-*']\n";
    assert!(is_reported("test-kit", member, private, ""));
    let used = "[dependencies]\nkit = { path = 'test-kit', optional = true }\n";
    assert!(is_reported("test-kit", "", private, used));
}
