use hostcheck_glossary::{Glossary, Unread};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{HEADING, glossary, lines_hit};

#[test]
fn what_is_not_read_says_why() {
    let glossary = glossary();
    assert_eq!(
        glossary.lint_source("a.lua", "-- task"),
        Err(Unread::UnknownLanguage)
    );
    assert_eq!(
        glossary.lint_source("a.ts", b"G\0\0\x01\x02\0 // task"),
        Err(Unread::NotText)
    );
    let size = (8 << 20) + 1;
    assert_eq!(
        glossary.lint_source("a.js", vec![b' '; size]),
        Err(Unread::TooLarge(size))
    );
}

#[test]
fn odd_bytes_hide_no_comment() {
    assert_eq!(lines_hit("a.js", b"// caf\xe9\n// task\n"), [2]);
    assert_eq!(lines_hit("a.js", "const a = '\0';\n// \0 task\n"), [2]);
    assert_eq!(lines_hit("a.py", "# one\rticket = 1\r# task\r"), [3]);
    let wide: Vec<_> = "\u{feff}\n// task\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(lines_hit("a.js", wide), [2]);
}

#[test]
fn deep_nesting_and_long_lines_are_read() {
    let nested = format!("a = {}/* task */{}", "[".repeat(30_000), "]".repeat(30_000));
    assert_eq!(lines_hit("a.js", nested), [1]);
    assert_eq!(
        lines_hit("a.js", format!("// {}", "a task ".repeat(5_000))).len(),
        5_000
    );
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "task", "backlog", "item", " ", "\n", "\r", "\t", "é", "任", "\u{a0}", "\u{301}", "_", "`",
        "```", "'", "\"", "\\", "/*", "*/", "//", "#", "--", "<!--", "-->", "<script>", "<", "$",
        "|", ":", "- ", "(", ")", "{", "}", "{@", "@param ", "://", "say ", ",", "def ", "url(",
        "&", "Args:\n", "=begin", "#define ", "\0",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..40).prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_hit_points_at_its_word(text in hostile_text()) {
        let glossary = glossary();
        let plain = text.replace("\r\n", "\n").replace('\r', "\n");
        for extension in ["js", "tsx", "py", "rs", "c", "rb", "sh", "toml", "yml", "sql", "scss", "html"] {
            for hit in glossary.lint_source(&format!("a.{extension}"), &text).unwrap_or_default() {
                let line = plain.split('\n').nth(hit.line - 1).unwrap();
                let rest: String = line.chars().skip(hit.column - 1).collect();
                prop_assert!(rest.starts_with(&hit.word[..4]), "{extension}: {hit:?}");
            }
        }
    }

    #[test]
    fn any_glossary_finds_only_its_own_terms(list in hostile_text(), text in hostile_text()) {
        if let Ok(glossary) = Glossary::parse(format!("{HEADING}- {list}")) {
            for hit in glossary.lint_commit_message(&format!("{list} {text}")) {
                prop_assert!(glossary.terms().iter().any(|term| term.word == hit.word));
            }
        }
    }
}
