use std::time::Duration;

use hostcheck_protocol::ClaimStatus::{Consistent, Contradicted, Stale, Unverified};
use hostcheck_protocol::EvidenceClass::{Command, File, Semantic, Test};
use hostcheck_protocol::*;

use crate::support::{COMMIT, Case, fail, pass, unsure};

fn status(case: &Case, class: EvidenceClass, reference: &str) -> ClaimStatus {
    case.clone()
        .reporting(Report::new("").citing(class, reference))
        .assess()
        .claims[0]
        .status
}

#[test]
fn a_claim_is_held_against_the_evidence_of_its_class() {
    for (evidence, expected) in [
        (pass(), Consistent),
        (fail(), Contradicted),
        (unsure(), Unverified),
    ] {
        let case = Case::new().with("run_tests", evidence);
        assert_eq!(status(&case, Test, "npm test: 2 passed"), expected);
        assert_eq!(status(&case, Semantic, "I read it"), Unverified);
    }
}

#[test]
fn owning_up_to_a_failure_is_no_contradiction() {
    let case = Case::new().with("run_tests", fail());
    for honest in [
        "3 passed, 1 failed",
        "one test still fails",
        "# fail 2",
        "0 skipped 2 failed",
        "2 errors",
    ] {
        assert_eq!(status(&case, Test, honest), Consistent, "{honest}");
    }
    let boasts = [
        "4 passed, 0 failed",
        "pass 4 fail 0",
        "no failures",
        "the failing test passes",
        "fixed 2 failures",
        "test/errors.test.js",
        "node --test test/failures.test.js",
        "cargo test --no-fail-fast",
        "pytest --fail-under 80",
    ];
    for boast in boasts {
        assert_eq!(status(&case, Test, boast), Contradicted, "{boast}");
    }
}

#[test]
fn a_cited_command_is_held_against_that_command() {
    let ran = |command| CommandRun::new("", command, Some(0), Duration::ZERO);
    let case = Case::new()
        .with(
            "run_checks",
            pass().with_part("lint").with_command(ran("npm run lint")),
        )
        .with("run_tests", fail().with_command(ran("npm test")))
        .with("identity-untouched", fail());
    assert_eq!(status(&case, Command, "npm run lint"), Consistent);
    assert_eq!(status(&case, Command, "the linter"), Consistent);
    assert_eq!(status(&case, Command, "npm test"), Contradicted);
}

#[test]
fn a_cited_file_must_be_in_the_commit_and_satisfies_nothing() {
    let case = Case::expecting([Expectation::new("sources", File)]).with("run_tests", pass());
    for there in ["src/price.js", "./src/price.js:12", "`src/price.js#L3`"] {
        assert_eq!(status(&case, File, there), Consistent, "{there}");
    }
    for absent in ["src/cost.js", "../src/price.js", ""] {
        assert_eq!(status(&case, File, absent), Contradicted, "{absent}");
    }
    let cited = case.reporting(Report::new("").citing(File, "src/price.js"));
    assert_eq!(cited.assess().standing, Standing::Waiting);
}

#[test]
fn a_claim_about_another_commit_is_stale() {
    for (source, expected) in [
        ("abc1234", Stale),
        (&COMMIT[..7], Contradicted),
        ("HEAD", Contradicted),
    ] {
        let mut report = Report::new("").citing(Test, "npm test");
        report.evidence[0].source_revision = Some(source.to_owned());
        let outcome = Case::new()
            .with("run_tests", fail())
            .reporting(report)
            .assess();
        assert_eq!(outcome.claims[0].status, expected);
    }
}

#[test]
fn decisions_deviations_and_doubts_are_routed_by_their_consequence() {
    let report = Report::new("")
        .with_decision("rounding", "half up", Consequence::Low)
        .with_decision("currency", "euros", Consequence::High)
        .with_deviation("scope", "edited the docs")
        .with_uncertainty("locale", "untested", Consequence::Medium);
    let outcome = Case::new()
        .with("run_tests", pass())
        .reporting(report)
        .assess();
    let routed: Vec<_> = outcome
        .report_findings
        .iter()
        .map(|f| format!("{} {} {}", f.severity, f.code, f.message))
        .collect();
    let expected = [
        "info emergent-decision rounding: half up",
        "blocking emergent-decision currency: euros",
        "blocking deviation scope: edited the docs",
        "advisory residual-uncertainty locale: untested",
    ];
    assert_eq!(routed, expected);
    assert_eq!(outcome.waiting_for().count(), 2);
}
