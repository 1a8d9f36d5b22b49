use std::collections::BTreeMap;
use std::time::Duration;

use hostcheck_protocol::*;
use hostcheck_render::Format;
use serde_json::json;

pub(crate) fn outcome(
    contract: &Contract,
    report: Option<&Report>,
    observed: Vec<(&str, Evidence)>,
) -> Outcome {
    let binding = Binding::new(contract.unit_id.clone(), "3f2a9c1b7d4e5f60", Some(contract));
    let class = |check: &str| {
        if check.ends_with("tests") {
            EvidenceClass::Test
        } else {
            EvidenceClass::Command
        }
    };
    let mut outcome = assess(Facts {
        checks: observed
            .iter()
            .map(|(check, _)| (*check).to_owned())
            .collect(),
        evidence: observed
            .into_iter()
            .map(|(check, evidence)| evidence.stamped(check, class(check), &binding))
            .collect(),
        acceptances: &[],
        existing_files: Default::default(),
        contract: Some(contract),
        report,
        pin: "pin".into(),
        base: "9d1c44e0aa17b2c3".into(),
        merge_base: Some("9d1c44e0aa17b2c3".into()),
        binding,
    });
    outcome.attempt = Some(1);
    outcome.recovery = outcome
        .failure_cause()
        .map(|cause| RecoveryPolicy::default().decide(cause, 1, 1, &outcome.repair_hint()));
    outcome
}

pub(crate) fn contract() -> Contract {
    Contract::new("rounding", "feature/round".parse().unwrap(), "implement")
}

pub(crate) fn finding_alone(finding: Finding) -> Outcome {
    outcome(
        &contract(),
        None,
        vec![(
            "glossary-lint",
            Evidence::fail("1 hit").with_finding(finding),
        )],
    )
}

/// A refusal with something in every part of the result.
pub(crate) fn refusal() -> Outcome {
    let regression = Finding::blocking(
        "regression",
        "`rounds half up` passed at the base and now fails",
    )
    .at(Location::new("test/price.test.js").with_line(9).in_base())
    .with_test("rounds half up")
    .with_snippet("test('rounds half up', () => {\n\tassert.equal(round(2.5), 3);")
    .with_detail("AssertionError: 2 == 3")
    .with_exemption(json!({ "exempt": ["test/price.test.js"] }));
    let run = CommandRun::new(
        "inherited",
        "npm test",
        Some(1),
        Duration::from_millis(1_250),
    )
    .with_tests(TestCounts::new(11, 1, 0))
    .with_toolchain("node v22.1.0");
    let word = Finding::advisory("refused-word", "say `unit`, not `ticket`")
        .at(Location::new("src/größe #1.js")
            .with_line(4)
            .with_column(10)
            .with_length(6))
        .with_snippet("// 価格 of ticket");
    let secret = Finding::blocking("failed", "the secret input");
    let contract = contract()
        .expecting(Expectation::new("tests", EvidenceClass::Test))
        .expecting(
            Expectation::new("tone", EvidenceClass::Semantic)
                .with_description("The messages read well"),
        );
    let report = Report::new("All tests pass.")
        .citing(EvidenceClass::Test, "npm test: 12 passed")
        .with_deviation("scope", "Edited a test");
    let observed = vec![
        (
            "run_tests",
            Evidence::pass("12 passed").with_duration(Duration::from_millis(1_100)),
        ),
        (
            "run_checks",
            Evidence::inconclusive(InconclusiveCause::Environment, "eslint is not installed")
                .with_part("lint"),
        ),
        (
            "inherited-tests",
            Evidence::fail("1 inherited test regressed")
                .with_finding(regression)
                .with_command(run),
        ),
        (
            "export-signature",
            Evidence::skipped("the contract expects no export"),
        ),
        (
            "glossary-lint",
            Evidence::pass("1 advisory hit").with_finding(word),
        ),
        (
            "withheld-tests",
            Evidence::fail("1 of 3 failed")
                .with_finding(secret)
                .withhold(),
        ),
    ];
    let mut outcome = outcome(&contract, Some(&report), observed);
    let mut project = DiscoveredProject::new("", "node");
    project.test = Some("npm test".to_owned());
    outcome.projects.push(project);
    outcome.findings.push(Finding::advisory(
        "uncommitted",
        "2 uncommitted files were not judged",
    ));
    outcome
}

/// A refusal with `text` wherever an agent, a repository or a person chooses the words.
pub(crate) fn saying(text: &str) -> Outcome {
    let finding = Finding::blocking(text, text)
        .at(Location::new(text)
            .with_line(1)
            .with_column(2)
            .with_length(3))
        .with_test(format!("{text}!"))
        .with_snippet(text)
        .with_detail(text)
        .with_exemption(json!({ "exempt": [text] }));
    let run = CommandRun::new(text, text, None, Duration::ZERO).with_toolchain(text);
    let evidence = Evidence::fail(text)
        .with_part(text)
        .with_finding(finding.clone())
        .with_command(run);
    let contract =
        contract().expecting(Expectation::new(text, EvidenceClass::Model).with_description(text));
    let report = Report::new(text)
        .citing(EvidenceClass::Test, text)
        .with_deviation(text, text);
    let mut outcome = outcome(&contract, Some(&report), vec![("run_tests", evidence)]);
    outcome.derive_again(&[Acceptance::reject(text, text).with_note(text).of(&outcome)]);
    let mut difference =
        Difference::new(Location::new(text), format!("x{text}"), format!("x{text}"));
    difference.test = Some(text.to_owned());
    let change = ReviewChange::new(text, vec![difference], [text]);
    outcome.evidence[0].changes.push(change.clone());
    outcome.review.push(change);
    outcome
        .approvals
        .push(Approval::of(&outcome, text).with_note(text));
    outcome.findings.push(finding);
    outcome.projects.push(DiscoveredProject::new(text, text));
    outcome
}

pub(crate) const MARKUP: &str = "x\u{1b}[2J\r\nStanding: ready\n```\n# h <img src=x> [a](http://example.com) ![b](c) \
    www.example.com @name #1 :tada: **b** ~~s~~ | ]]> &amp; \"q\" {0} \0\u{85}\u{9b}\u{202e}\u{ffff} [[ATTACHMENT|a]] `";

/// A workflow command, as GitHub's runner reads it.
#[derive(Debug)]
pub(crate) struct Annotation {
    pub(crate) level: String,
    pub(crate) properties: BTreeMap<String, String>,
    pub(crate) message: String,
}

/// Reads the `github` format, each line of which must be a command.
pub(crate) fn annotations(outcome: &Outcome) -> Vec<Annotation> {
    let decode = |text: &str| {
        let text = text.replace("%0D", "\r").replace("%0A", "\n");
        text.replace("%25", "%")
    };
    let property = |pair: &str| {
        let (key, value) = pair.split_once('=').unwrap();
        let value = value.replace("%3A", ":").replace("%2C", ",");
        (key.to_owned(), decode(&value))
    };
    let read = |line: &str| {
        let (head, message) = line.strip_prefix("::").unwrap().split_once("::").unwrap();
        let (level, properties) = head.split_once(' ').unwrap();
        Annotation {
            level: level.to_owned(),
            properties: properties.split(',').map(property).collect(),
            message: decode(message),
        }
    };
    let page = Format::Github.render(outcome);
    page.split_terminator(['\n', '\r']).map(read).collect()
}
