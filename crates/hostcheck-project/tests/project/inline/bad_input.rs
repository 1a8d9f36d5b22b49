//! Source that is broken, and trees that cannot be read.

use std::io;

use hostcheck_project::inline::{feeds_doctests, restore, suite_files};
use hostcheck_shrink::pair_tests;
use hostcheck_tree::{Files, PathKind, SourceTree};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::support::{FEE, TESTS, restored, tree};

const PATHS: [&str; 3] = ["src/lib.rs", "cart.py", "README.md"];

/// A tree that can give none of its files.
struct Damaged;

impl SourceTree for Damaged {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        Ok(PATHS.contains(&path).then_some(PathKind::File))
    }

    fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::Error::other("the object is missing"))
    }

    fn list(&self, _: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_and_not_a_file_without_tests() {
    let (base, unit) = (
        Files::new(Damaged, PATHS.map(str::to_owned).into()),
        tree(&[]),
    );
    for path in PATHS {
        let error = restore(&[path], &base, &unit, &|_| false, pair_tests).unwrap_err();
        assert_eq!(error.path(), path);
        assert!(suite_files(&[path], &base, &unit).is_err(), "{path}");
    }
    assert!(feeds_doctests(&base, "README.md").is_err());
}

/// Text that opens or closes something in Rust or Python.
const PIECES: &[&str] = &[
    "",
    "é",
    "(",
    "}",
    "\"",
    "\0",
    "///",
    "```",
    "#[cfg(test)]",
    "mod a;",
    "m!{",
    ">>> ",
    "'''",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn production_code_is_never_touched(
        in_rust: bool,
        edits in prop::collection::vec((0..400_usize, 0..12_usize, prop::sample::select(PIECES)), 0..6),
    ) {
        let (path, base) = if in_rust {
            ("src/lib.rs", format!("/// ```\n/// fee();\n/// ```\n{FEE}{TESTS}"))
        } else {
            ("cart.py", "def fee():\n    '''\n    >>> fee()\n    7\n    '''\n    return 7\n".to_owned())
        };
        let mut mangled: Vec<char> = base.chars().collect();
        for (at, length, piece) in edits {
            let at = at % (mangled.len() + 1);
            mangled.splice(at..mangled.len().min(at + length), piece.chars());
        }
        let marker = "const KEPT: u8 = 1;\n";
        let unit: String = marker.chars().chain(mangled).collect();
        prop_assert!(restored(&[(path, &base)], &[(path, &unit)], &[]).tree[path].contains(marker));
    }
}
