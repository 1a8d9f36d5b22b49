use hostcheck_project::unbuilt::Built;
use hostcheck_project::{Ecosystem, Project};
use hostcheck_testkit::TestFiles;

use super::{reported, set};

const PLATFORM: &str = "it is for another platform, or needs cgo";

fn module() -> TestFiles {
    TestFiles::new(&[("go.mod", "module shop\n"), ("cart.go", "package shop\n")])
}

fn building(base: &TestFiles, unit: &TestFiles) -> String {
    let built = Built {
        go_modules: [String::new()].into(),
        go_files: set("cart.go fast.c"),
        ..Built::default()
    };
    reported(base, unit, &[(&Project::new("", Ecosystem::Go), &built)])
}

#[test]
fn a_changed_file_that_the_constraints_left_out() {
    let cases = [
        (
            "sale.go",
            "//go:build sale\npackage shop\nvar a = OLD",
            "`//go:build sale` left it out",
        ),
        (
            "a_test.go",
            "//go:build ignore || e2e\npackage shop\nvar a = OLD",
            "`//go:build ignore || e2e` left it out",
        ),
        (
            "win/a_windows.go",
            "package win\nfunc f() { OLD() }",
            PLATFORM,
        ),
        (
            "a_windows.go",
            "package shop\nimport (\"a\"; \"OLD\")",
            PLATFORM,
        ),
        (
            "a_windows.go",
            "package shop\n//go:embed OLD\nvar a string",
            PLATFORM,
        ),
        (
            "a.go",
            "package shop\n// int f() { return OLD; }\nimport \"C\"",
            PLATFORM,
        ),
        (
            "a_windows_test.go",
            "package shop\nfunc Example() {\n// Output:\n// OLD\n}",
            PLATFORM,
        ),
        ("sum_arm64.s", "MOVD OLD, R0", PLATFORM),
        ("sum_arm64.s", "// OLD\nMOVD R1, R0", ""),
        (
            "a_windows.go",
            "// OLD\npackage shop\n// OLD\nfunc f() { /* OLD */ }",
            "",
        ),
        ("cart.go", "package shop\nvar a = OLD", ""),
        ("fast.c", "int f() { return OLD; }", ""),
        ("gen.go", "//go:build ignore\npackage main\nvar a = OLD", ""),
        (
            "tools.go",
            "//go:build tools\npackage tools\nimport _ \"OLD\"",
            "",
        ),
        (
            "template.go",
            "//go:build generate\npackage shop\nvar a = OLD",
            "",
        ),
        (
            "plain.go",
            "//go:build !generate && sale\npackage shop\nvar a = OLD",
            "`//go:build !generate && sale` left it out",
        ),
        ("testdata/a.go", "package a\nvar a = OLD", ""),
        ("_examples/a.go", "package a\nvar a = OLD", ""),
    ];
    for (path, text, cause) in cases {
        let base = module().with(path, text);
        let expected = if cause.is_empty() {
            String::new()
        } else {
            format!("{path}: {cause}")
        };
        assert_eq!(
            building(&base, &base.replacing(path, "OLD", "NEW")),
            expected,
            "{text}"
        );
    }
}

#[test]
fn splitting_a_file_is_no_change_and_constraining_one_is() {
    let heading = "//go:build sale\npackage shop\n";
    let base = module().with(
        "a.go",
        format!("{heading}import (\"a\"; \"b\")\nfunc f() {{}}\nfunc g() {{}}"),
    );
    let split = base
        .with("a.go", format!("{heading}import \"a\"\nfunc f() {{}}"))
        .with("b.go", format!("{heading}import \"b\"\nfunc g() {{}}"));
    assert_eq!(building(&base, &split), "");
    let open = base.replacing("a.go", "//go:build sale\n", "");
    assert_eq!(
        building(&open, &base),
        "a.go: `//go:build sale` left it out"
    );
}

#[test]
fn a_run_that_showed_no_go_is_no_pass() {
    let unit = module().with("cart.go", "package shop\nvar a = 1");
    let runs = [(&Project::new("", Ecosystem::Go), &Built::default())];
    assert_eq!(
        reported(&module(), &unit, &runs),
        "cart.go: no run of go was seen"
    );
}

#[test]
fn a_constraint_in_its_other_spelling_is_no_change() {
    let with =
        |heading: &str| module().with("a.go", format!("{heading}\n\npackage shop\nvar a = 1\n"));
    for (old, new) in [
        ("// +build windows", "//go:build windows"),
        ("// +build a,!b c", "//go:build (a && !b) || c"),
        ("// +build a b\n// +build c", "//go:build (a || b) && c"),
    ] {
        let both = with(&format!("{new}\n{old}"));
        assert_eq!(building(&with(old), &both), "", "{old}");
        assert_eq!(building(&both, &with(new)), "", "{old}");
        let other = with(&format!("//go:build plan9\n{old}"));
        assert_ne!(building(&with(old), &other), "", "{old}");
    }
}
