use hostcheck_protocol::*;
use hostcheck_render::Format;

use crate::support::{annotations, contract, finding_alone, outcome, refusal};

#[test]
fn a_refusal_as_annotations() {
    assert_eq!(
        Format::Github.render(&refusal()),
        include_str!("refusal.github")
    );
}

#[test]
fn the_runner_reads_back_a_path_and_a_message() {
    let (path, message) = ("a,line=9::b%0A%.js", "100%0A::x, y\nz%");
    let location = Location::new(path).with_line(3).with_column(2);
    let read = annotations(&finding_alone(Finding::blocking("c", message).at(location)));
    let values = ["file", "line", "col"].map(|key| read[0].properties[key].as_str());
    assert_eq!(values, [path, "3", "2"]);
    assert_eq!(
        read[0].message,
        format!("glossary-lint: {message}\nAt {path}:3:2")
    );
}

#[test]
fn a_flood_hides_neither_another_check_nor_the_standing() {
    let many = |severity| (0..30).map(move |n| Finding::new(severity, "lint", format!("no. {n}")));
    let lint = Evidence::fail("red")
        .with_findings(many(Severity::Advisory))
        .with_findings(many(Severity::Blocking));
    let tests = Evidence::fail("red").with_finding(Finding::blocking("failed", "a test"));
    let observed = vec![("run_checks", lint), ("run_tests", tests)];
    let read = annotations(&outcome(&contract(), None, observed));

    let levels: Vec<_> = read.iter().map(|it| it.level.as_str()).collect();
    assert_eq!(
        levels,
        [&["error"; 9][..], &["warning"; 10], &["error"]].concat()
    );
    assert_eq!(read[1].message, "run_tests: a test");
    assert_eq!(
        read[19].message,
        "Standing: refused (run_checks and run_tests failed)\n42 more findings not shown"
    );
}

#[test]
fn the_last_line_has_the_level_of_the_standing() {
    let passing = || vec![("run_tests", Evidence::pass("fine"))];
    let asking = contract().expecting(Expectation::new("tone", EvidenceClass::Semantic));
    let mut rejected = outcome(&asking, None, passing());
    rejected.derive_again(&[Acceptance::reject("tone", "reviewer").of(&rejected)]);
    let cases = [
        (outcome(&contract(), None, passing()), "ready", "notice"),
        (outcome(&asking, None, passing()), "waiting", "warning"),
        (rejected, "refused", "error"),
        (outcome(&contract(), None, vec![]), "undecided", "error"),
    ];
    for (outcome, standing, level) in cases {
        let last = annotations(&outcome).pop().unwrap();
        assert!(
            last.message.starts_with(&format!("Standing: {standing} (")),
            "{last:?}"
        );
        assert_eq!(last.level, level);
    }
}
