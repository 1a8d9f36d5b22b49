//! No text of an agent's is a command to a CI system.

use hostcheck_protocol::*;
use hostcheck_render::{Format, Renderer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::support::{annotations, contract, outcome, saying};

fn commanding_text() -> impl Strategy<Value = String> {
    let pieces = "::error::x|::stop-commands::t|::|:|##[error]|##vso[task.complete]|##teamcity[a]|##|#|[|]|vso|\n|\r|\r\n| |\t|\u{a0}|\u{3000}|\u{85}|\u{301}|%0A|%|,|=|`|\\|&|a";
    let piece = proptest::sample::select(pieces.split('|').collect::<Vec<_>>());
    proptest::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat())
}

fn has_a_marker(text: &str) -> bool {
    ["##[", "##vso[", "##teamcity["]
        .iter()
        .any(|marker| text.contains(marker))
}

/// The first line that a runner would try to obey.
fn command_in(log: &str) -> Option<&str> {
    log.split(['\n', '\r'])
        .find(|line| line.trim_start().starts_with("::") || has_a_marker(line))
}

/// The name and the text of a JUnit report's first case, decoded.
fn first_case(xml: &str) -> (String, String) {
    let decode = |raw: &str| quick_xml::escape::unescape(raw).unwrap().into_owned();
    let between = |open: &str, close: &str| {
        let (_, rest) = xml.split_once(open).unwrap();
        rest.split_once(close).unwrap().0
    };
    let (_, body) = between("<failure ", "</failure>")
        .split_once("\">")
        .unwrap();
    let name = between("<testcase classname=\"hostcheck.checks\" name=\"", "\"");
    (decode(name), decode(body))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_printed_is_a_command(text in commanding_text()) {
        let outcome = saying(&text);
        let mut printed = vec![one_line(&text).into_owned(), outcome.repair_hint()];
        for &format in Format::ALL.iter().filter(|format| **format != Format::Github) {
            printed.push(format.render(&outcome));
        }
        printed.push(Renderer::new(Format::Text).with_colour(true).render(&outcome));
        for log in &printed {
            prop_assert_eq!(command_in(log), None);
        }
    }

    #[test]
    fn annotations_are_only_ours(text in commanding_text()) {
        let shape = |text: &str| {
            let read = annotations(&saying(text)).into_iter();
            Vec::from_iter(read.map(|it| (it.level, Vec::from_iter(it.properties.into_keys()))))
        };
        prop_assert_eq!(shape(&text), shape("word"));
        prop_assert!(!has_a_marker(&Format::Github.render(&saying(&text))));
        for annotation in annotations(&saying(&text)) {
            prop_assert_eq!(command_in(&annotation.message), None);
            prop_assert!(annotation.message.starts_with(|c: char| c.is_ascii_alphabetic()));
        }
    }

    #[test]
    fn json_and_xml_decode_to_the_same_text(text in commanding_text()) {
        let outcome = saying(&text);
        prop_assert_eq!(&serde_json::from_str::<Outcome>(&Format::Json.render(&outcome)).unwrap(), &outcome);

        let sarif: Value = serde_json::from_str(&Format::Sarif.render(&outcome)).unwrap();
        prop_assert_eq!(&sarif["runs"][0]["results"][0]["ruleId"], &format!("run_tests/{text}"));

        let (name, body) = first_case(&Format::Junit.render(&outcome));
        let line = visible_line(&text);
        prop_assert_eq!(name, format!("run_tests:{line}"));
        prop_assert_eq!(body.lines().next(), Some(&*line));
    }
}

#[test]
fn only_what_is_a_command_is_touched() {
    for harmless in ["a::b::c", "#[test]", "## [1.0]", "x##y[0]", ": :"] {
        assert_eq!(one_line(harmless), harmless);
    }
    assert_eq!(
        one_line(" ::error::a ##[group]"),
        r" \u{3a}:error::a ##\u{5b}group]"
    );
}

#[test]
fn escapes_do_not_push_a_comment_over_its_limit() {
    let detail = format!("{}\n", "##[".repeat(60)).repeat(20);
    let findings = || (0..10).map(|_| Finding::blocking("failed", "a").with_detail(&detail));
    let evidence = ["a", "b"].map(|check| (check, Evidence::fail("red").with_findings(findings())));
    let page = Format::Markdown.render(&outcome(&contract(), None, evidence.to_vec()));
    assert!(page.len() < 65_536);
}
