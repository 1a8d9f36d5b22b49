//! What silences a tool, and how far.

use hostcheck_syntax::suppressions::{Reach, read_suppressions};

/// Each suppression as `line rule`, with a `!` where it covers the file.
fn read(path: &str, source: &str) -> Vec<String> {
    let found = read_suppressions(path, source).unwrap().into_iter();
    let mark = |reach| if reach == Reach::File { "!" } else { "" };
    found
        .map(|it| format!("{} {}{}", it.line, it.rule, mark(it.reach)))
        .collect()
}

#[test]
fn a_stretch_without_an_end_covers_the_file() {
    let source = "/* eslint-disable no-var, @ts/any -- old code */\nvar a;\n";
    assert_eq!(
        read("a.js", source),
        ["1 eslint-disable no-var!", "1 eslint-disable @ts/any!"]
    );
    assert_eq!(
        read(
            "a.js",
            "let a;\n/* eslint-disable */\nvar b;\n/* eslint-enable */\n"
        ),
        ["2 eslint-disable"]
    );
    assert_eq!(
        read(
            "a.ts",
            "// @ts-nocheck\r\n/* eslint no-var: \"off\", eqeqeq: 2 */\r\n// eslint-disable-next-line\r\nvar a;"
        ),
        [
            "1 @ts-nocheck!",
            "2 eslint-disable no-var!",
            "3 eslint-disable-next-line"
        ]
    );
}

#[test]
fn some_directives_cover_the_file_only_by_their_place() {
    let source = "#!/usr/bin/env python\n# type: ignore\nimport a  # type: ignore[import]\n# pylint: disable=all\ndef f():\n    # pylint: disable=no-member\n    a.b  # noqa: E501\n# ruff: noqa\n";
    assert_eq!(
        read("a.py", source),
        [
            "2 type:ignore!",
            "3 type:ignore import",
            "4 pylint:disable all!",
            "6 pylint:disable no-member",
            "7 noqa E501",
            "8 ruff:noqa!"
        ]
    );
    assert_eq!(
        read(
            "a.go",
            "//nolint:errcheck // old\npackage a\n\nvar b = 1 //nolint\n"
        ),
        ["1 nolint errcheck!", "4 nolint"]
    );
}

#[test]
fn an_inner_attribute_covers_the_file_unless_only_tests_have_it() {
    let source = "#![allow(\n    dead_code, // for now\n    clippy::all,\n    reason = \"a, b\"\n)]\n#![cfg_attr(test, allow(unused))]\n#![cfg_attr(not(test), expect(missing_docs))]\n#[allow(unused)]\nmod a {\n    #![allow(warnings)]\n}\n";
    assert_eq!(
        read("a.rs", source),
        [
            "1 allow(dead_code)!",
            "1 allow(clippy::all)!",
            "7 allow(missing_docs)!",
            "8 allow(unused)",
            "10 allow(warnings)"
        ]
    );
}

#[test]
fn strings_and_prose_silence_nothing() {
    assert!(
        read(
            "a.js",
            "const a = '/* eslint-disable */'; // see eslint-disable\n"
        )
        .is_empty()
    );
    assert!(read("a.py", "\"\"\"noqa is a word.\"\"\"\n# noqable\n").is_empty());
    assert!(
        read(
            "a.rs",
            "/// #![allow(unused)]\nconst A: &str = \"#![allow(unused)]\";"
        )
        .is_empty()
    );
}
