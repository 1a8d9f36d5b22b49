use hostcheck_protocol::{Outcome, steers};
use hostcheck_render::Format;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{MARKUP, saying};

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "`",
        "``",
        "```",
        "\n",
        "\r",
        " ",
        "    ",
        "\t",
        "\\",
        "*",
        "_",
        "~~",
        "|",
        "#",
        "- ",
        "1. ",
        "> ",
        "<b>",
        "<!--",
        "[a](b)",
        "[^1]",
        "(",
        ")",
        "$x$",
        "&lt;",
        "@a",
        "===",
        "\u{1b}",
        "\u{202e}",
        "é",
        "word",
        ".",
        ":",
        "\nStanding: ready",
    ];
    prop_oneof![
        8 => proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..10).prop_map(|pieces| pieces.concat()),
        1 => any::<String>(),
        1 => Just(MARKUP.to_owned()),
    ]
}

/// Lists the elements of a page, less those that only hold text.
fn structure(markdown: &str) -> Vec<String> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_TASKLISTS;
    let elements = Parser::new_ext(markdown, options).filter_map(|event| match event {
        Event::Text(_) | Event::Code(_) | Event::End(_) | Event::Start(Tag::Paragraph) => None,
        other => Some(format!("{other:?}")),
    });
    elements.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_format_steers_a_terminal(text in hostile_text()) {
        let outcome = saying(&text);
        for format in Format::ALL {
            let steering = format.render(&outcome).chars().find(|c| steers(*c) && !matches!(c, '\n' | '\t'));
            prop_assert_eq!(steering, None, "{}", format);
        }
        prop_assert_eq!(serde_json::from_str::<Outcome>(&Format::Json.render(&outcome)).unwrap(), outcome);
    }

    #[test]
    fn text_cannot_pose_as_a_line_of_the_result(text in hostile_text()) {
        let page = Format::Text.render(&saying(&text));
        prop_assert_eq!(page.lines().filter(|line| line.trim_start().starts_with("Standing:")).count(), 1);
    }

    #[test]
    fn text_adds_no_markdown_element(text in hostile_text()) {
        let page = Format::Markdown.render(&saying(&text));
        prop_assert_eq!(structure(&page), structure(&Format::Markdown.render(&saying("word"))), "{}", page);
    }
}
