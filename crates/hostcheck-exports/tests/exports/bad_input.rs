use std::fs;
use std::os::unix::fs::symlink;

use hostcheck_exports::{Export, ExportError, Exports, Folder, MemoryTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::brief;

#[test]
fn a_path_that_leaves_the_tree_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("tree");
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(folder.path().join("outside.mjs"), "export function f(a) {}").unwrap();
    fs::write(root.join("src/a.mjs"), "export { f } from './b.mjs';").unwrap();
    fs::write(root.join("src/b.mjs"), "export function f(a) {}").unwrap();
    symlink("../outside.mjs", root.join("out.mjs")).unwrap();
    symlink("src/a.mjs", root.join("in.mjs")).unwrap();
    symlink("loop.mjs", root.join("loop.mjs")).unwrap();
    let tree = Folder::new(root);
    let mut exports = Exports::new(&tree);
    let absolute = folder.path().join("outside.mjs");
    for path in [
        "../outside.mjs",
        "src/../../outside.mjs",
        "no/such/../../../x.mjs",
        "out.mjs",
        absolute.to_str().unwrap(),
    ] {
        assert!(
            matches!(exports.find(path, "f"), Err(ExportError::OutsideTree(named)) if named == path),
            "{path}"
        );
    }
    for (path, wanted) in [
        ("in.mjs", "1"),
        ("./src/../src/a.mjs", "1"),
        ("loop.mjs", "absent"),
        ("none.mjs", "absent"),
    ] {
        assert_eq!(brief(&exports.find(path, "f").unwrap()), wanted, "{path}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    for (path, source) in [
        ("a.js", vec![0, 0, 1, 2, 0]),
        ("a.js", vec![b' '; (8 << 20) + 1]),
        ("a.lua", vec![]),
    ] {
        let answer = Exports::find_in(path, source, "f").unwrap();
        assert!(
            matches!(&answer, Export::Undecided { reason, .. } if reason.contains(path)),
            "{answer:?}"
        );
    }
}

#[test]
fn any_encoding_reads_the_same() {
    let wide: Vec<_> = "\u{feff}def f(a):\r\n    pass\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for source in [
        wide,
        b"# caf\xe9\ndef f(a): pass".to_vec(),
        "\u{feff}def f(a): pass".into(),
    ] {
        assert_eq!(brief(&Exports::find_in("a.py", source, "f").unwrap()), "1");
    }
}

#[test]
fn deep_nesting_elsewhere_overflows_nothing() {
    let nested =
        |open: &str, close: &str| format!("{}1{}", open.repeat(5_000), close.repeat(5_000));
    for (path, source) in [
        (
            "a.mjs",
            format!(
                "const g = {};\nexport const f = a => a;",
                nested("{ a: ", "}")
            ),
        ),
        (
            "a.mjs",
            format!(
                "const g = {};\nexport const f = a => a;",
                nested("x => { y = ", "}")
            ),
        ),
        (
            "a.cjs",
            format!("{};\nexports.f = a => a;", nested("exports.g = ", "")),
        ),
        ("a.py", format!("g = {}\ndef f(a): pass", nested("(", ")"))),
        (
            "a.rs",
            format!(
                "{}\npub fn f(a: u8) {{}}",
                nested("mod m { ", "}").replace('1', "")
            ),
        ),
    ] {
        assert_eq!(
            brief(&Exports::find_in(path, source, "f").unwrap()),
            "1",
            "{path}"
        );
    }
}

#[test]
fn a_long_chain_is_followed_and_an_endless_one_is_undecided() {
    for (length, wanted) in [(100, "1"), (1_000, "undecided")] {
        let link = |index| {
            (
                format!("{index}.mjs"),
                format!("export {{ f }} from './{}.mjs';", index + 1),
            )
        };
        let end = (
            format!("{length}.mjs"),
            "export function f(a) {}".to_owned(),
        );
        let tree: MemoryTree = (0..length).map(link).chain([end]).collect();
        assert_eq!(
            brief(&Exports::new(&tree).find("0.mjs", "f").unwrap()),
            wanted
        );
    }
}

#[test]
fn a_lattice_of_stars_is_searched_once() {
    let level =
        |index: usize| format!("export * from './a{index}.mjs'; export * from './b{index}.mjs';");
    let files = (0..60)
        .flat_map(|index| ["a", "b"].map(|side| (format!("{side}{index}.mjs"), level(index + 1))));
    let tree: MemoryTree = files
        .chain([("a60.mjs".to_owned(), "export function f(a) {}".to_owned())])
        .collect();
    assert_eq!(
        brief(&Exports::new(&tree).find("a0.mjs", "f").unwrap()),
        "1"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_yields_a_function_that_it_does_not_name(pieces in prop::collection::vec(prop::sample::select(vec![
        "export ", "function ", "f", "g", "(", ")", "{", "}", "\n", "    ", "=", ",", ".", ":", "::", ";", "*", "é", "class ",
        "exports", "def ", "from ", "import ", "'./a'", "a", "pub ", "fn ", "use ", "mod ", "super", "func ", "var ", "if ",
        "class f(g): pass\n", "class g(f): pass\n", "f = g\n", "export * from './a'\n", "from a import *\n", "pub use self::*;",
        "module.exports = require('./a');", "exports.f = f;", "f.x = g\n", "__init__", "=>",
    ]), 0..30)) {
        for path in ["a.js", "a.ts", "a.py", "a.rs", "a.go"] {
            for name in ["f", "f.g", "default"] {
                Exports::find_in(path, pieces.concat(), name).unwrap();
            }
            let answer = Exports::find_in(path, pieces.concat(), "unnamed").unwrap();
            prop_assert!(brief(&answer).parse::<usize>().is_err(), "{answer:?}");
        }
    }
}
