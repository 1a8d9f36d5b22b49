use hostcheck_project::unbuilt::Built;
use hostcheck_project::{Ecosystem, Project};
use hostcheck_testkit::TestFiles;

use super::{reported, set};

const MODULE: &str = "PyMODINIT_FUNC\nPyInit__fast(void) { return OLD; }";
const BINDING: &str = "[package]\nname = \"a\"\n[lib]\ncrate-type = [\"cdylib\"]\n[dependencies]\n";

#[test]
fn native_source_counts_as_built_only_with_a_binary() {
    let others = TestFiles::new(&[
        ("bound/Cargo.toml", &format!("{BINDING}pyo3 = \"1\"")),
        (
            "plain/Cargo.toml",
            &format!("{BINDING}pyo3.optional = true"),
        ),
        ("plain/build.rs", ""),
        ("cgo/a.go", ""),
    ]);
    // The file, its text, the binaries that were made, and whether it is reported.
    let cases = [
        ("cart/_fast.c", MODULE, "", true),
        ("cart/_fast.c", MODULE, "_other.so", true),
        (
            "cart/_fast.c",
            MODULE,
            "_fast.cpython-311-x86_64-linux-gnu.so",
            false,
        ),
        ("cart/sum.pyx", "def f():\n    return OLD", "", true),
        (
            "cart/sum.pyx",
            "def f():\n    return OLD",
            "sum.abi3.so",
            false,
        ),
        (
            "cart/sum.pyx",
            "# cython: cdivision=OLD\ndef f(): pass",
            "",
            true,
        ),
        ("cart/sum.pyx", "# OLD\ndef f(): pass", "", false),
        ("src/addon.cc", "int f() { return OLD; }", "", true),
        ("src/addon.h", "#define RATE OLD", "", true),
        ("src/addon.h", "#define RATE OLD", "addon.node", false),
        ("src/addon.cc", "/* OLD */ int f();", "", false),
        ("bound/src/lib.rs", "fn f() { OLD }", "", true),
        ("bound/src/lib.rs", "fn f() { OLD }", "a.so", false),
        ("plain/src/lib.rs", "fn f() { OLD }", "", false),
        ("plain/csrc/a.c", "int a = OLD;", "", false),
        ("cgo/a.c", "int a = OLD;", "", false),
        ("examples/a.c", "int a = OLD;", "", false),
        ("tests/inputs/a.c", "int a = OLD;", "", false),
    ];
    for ecosystem in [Ecosystem::Python, Ecosystem::Node] {
        for (path, text, binaries, is_reported) in cases {
            let base = others.with(path, text);
            let unit = base.replacing(path, "OLD", "NEW");
            let built = Built {
                binaries: set(binaries),
                ..Built::default()
            };
            let expected =
                is_reported.then(|| format!("{path}: nothing built the native extension"));
            let found = reported(&base, &unit, &[(&Project::new("", ecosystem), &built)]);
            assert_eq!(
                found,
                expected.unwrap_or_default(),
                "{text} with {binaries:?}"
            );
        }
    }
}

#[test]
fn a_renamed_file_and_one_outside_the_package_are_not_reported() {
    let base = TestFiles::new(&[("py/a.c", MODULE), ("c/b.c", "int a = 1;")]);
    let unit = TestFiles::new(&[("py/src/a.c", MODULE), ("c/b.c", "int a = 2;")]);
    let runs = [(&Project::new("py", Ecosystem::Python), &Built::default())];
    assert_eq!(reported(&base, &unit, &runs), "");
}
