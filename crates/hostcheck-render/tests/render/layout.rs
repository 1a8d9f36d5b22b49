use hostcheck_protocol::*;
use hostcheck_render::{Format, Renderer};

use crate::support::{contract, finding_alone, outcome, refusal};

#[test]
fn a_refusal_as_text() {
    assert_eq!(Format::Text.render(&refusal()), include_str!("refusal.txt"));
}

#[test]
fn a_refusal_as_markdown() {
    assert_eq!(
        Format::Markdown.render(&refusal()),
        include_str!("refusal.md")
    );
}

#[test]
fn a_difference_without_a_file_is_placed_by_its_test() {
    let mut difference = Difference::new(Location::new("").in_base(), "(it ran)", "");
    difference.test = Some("parses".into());
    let mut outcome = refusal();
    outcome.review = vec![ReviewChange::new("gone", vec![difference], ["parses"])];
    let text = Format::Text.render(&outcome);
    assert!(text.contains("@@ in parses\n"), "{text}");
}

#[test]
fn a_pass_is_short() {
    let passed = outcome(
        &contract(),
        None,
        vec![("run_tests", Evidence::pass("12 passed"))],
    );
    let expected = "\
Unit feature/round at 3f2a9c1b7d4e (merge base 9d1c44e0aa17, attempt 1, contract rounding v1)

  ✓ pass  run_tests  12 passed

Verdict:  pass
Standing: ready (1 check passed)
";
    assert_eq!(Format::Text.render(&passed), expected);
}

#[test]
fn colour_adds_nothing_but_colour() {
    let coloured = Renderer::new(Format::Text)
        .with_colour(true)
        .render(&refusal());
    assert!(coloured.contains("\u{1b}[1;31mrefused\u{1b}[0m"));
    let stripped: String = format!("m{coloured}")
        .split('\u{1b}')
        .map(|part| part.split_once('m').unwrap().1)
        .collect();
    assert_eq!(stripped, Format::Text.render(&refusal()));
}

#[test]
fn the_carets_find_their_word_in_a_minified_line() {
    let line = format!("{}ticket{}", "a\t".repeat(2_000), "b".repeat(2_000));
    let location = Location::new("min.js")
        .with_line(1)
        .with_column(4_001)
        .with_length(6);
    let text = Format::Text.render(&finding_alone(
        Finding::blocking("word", "no")
            .at(location)
            .with_snippet(line),
    ));
    let column = |needle| {
        text.lines()
            .find_map(|line| line.find(needle).map(|at| line[..at].chars().count()))
            .unwrap()
    };
    assert_eq!(column("ticket"), column("^^^^^^"));
    assert!(text.len() < 1_000);
}

#[test]
fn withheld_findings_show_only_when_asked_for() {
    for &format in Format::ALL {
        assert!(!format.render(&refusal()).contains("secret"), "{format}");
        assert!(
            Renderer::new(format)
                .with_withheld(true)
                .render(&refusal())
                .contains("the secret input"),
            "{format}"
        );
        assert_eq!(format.as_str().parse(), Ok(format));
    }
}

#[test]
fn many_findings_are_cut_and_counted() {
    let findings = || {
        (0..300).map(|n| {
            Finding::blocking("failed", format!("test {n}"))
                .with_detail(format!("{}\n", "x".repeat(300)).repeat(50))
        })
    };
    let evidence = |part: usize| {
        (
            "run_checks",
            Evidence::fail("300 failed")
                .with_part(part.to_string())
                .with_findings(findings()),
        )
    };
    let large = outcome(&contract(), None, (0..3).map(evidence).collect());
    assert!(
        Format::Text
            .render(&large)
            .contains("275 more findings not shown")
    );
    let markdown = Format::Markdown.render(&large);
    assert!(markdown.len() < 65_536);
    assert!(
        markdown.contains("290 more findings not shown")
            && markdown.ends_with("The JSON result has it.\n")
    );
}

#[test]
fn sarif_shows_a_rejection_whose_finding_a_later_report_left_out() {
    let mut refused = outcome(
        &contract(),
        None,
        vec![("run_tests", Evidence::pass("fine"))],
    );
    refused
        .acceptances
        .push(Acceptance::reject("report:0a1b", "reviewer"));
    let log: serde_json::Value = serde_json::from_str(&Format::Sarif.render(&refused)).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&"criterion/rejected".into(), &"error".into())
    );
}

#[test]
fn a_finding_that_restates_another_shows_only_where_places_are_marked() {
    let output = Finding::blocking("command", "status 1").with_detail("src/a.js:3: no var");
    let mut located =
        Finding::blocking("new-diagnostic", "no var").at(Location::new("src/a.js").with_line(3));
    located.restates = true;
    let judged = |findings: &[&Finding]| {
        let evidence = Evidence::fail("status 1").with_findings(findings.iter().copied().cloned());
        outcome(&contract(), None, vec![("run_checks", evidence)])
    };
    let (without, with) = (judged(&[&output]), judged(&[&output, &located]));
    assert_eq!(with.repair_hint(), without.repair_hint());
    for format in [Format::Text, Format::Markdown, Format::Junit] {
        assert_eq!(format.render(&with), format.render(&without));
    }
    for format in [Format::Json, Format::Sarif, Format::Github] {
        assert!(format.render(&with).contains("new-diagnostic"), "{format}");
    }
}
