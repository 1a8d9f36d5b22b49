use hostcheck_protocol::EvidenceClass::{Command, File, Model, Runtime, Semantic, Test};
use hostcheck_protocol::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{CONTRACT, Case, fail, pass, skipped, unsure};

const IDS: &[&str] = &["e0", "e1", "e2", SIGN_OFF];
const CLASSES: &[EvidenceClass] = &[Test, Command, File, Runtime, Semantic, Model];

fn observed(verdicts: Vec<Evidence>) -> impl Strategy<Value = (&'static str, Evidence)> {
    let checks = &[
        "run_tests",
        "inherited-tests",
        "run_checks",
        "file",
        "bundle",
    ][..];
    (select(checks), select(verdicts), vec(select(IDS), 0..2)).prop_map(|(check, evidence, ids)| {
        (check, ids.into_iter().fold(evidence, Evidence::answering))
    })
}

fn cases() -> impl Strategy<Value = Case> {
    let checks = vec![
        None,
        None,
        None,
        Some(InheritedTests::new().into()),
        Some(ExpectationCheck::file(["a"])),
        Some(ExpectationCheck::other("bundle", [("kib", 1)])),
    ];
    let expectations = vec((select(CLASSES), select(checks), any::<bool>()), 0..4);
    let evidence = vec(
        observed(vec![
            pass(),
            pass(),
            pass(),
            pass(),
            fail(),
            unsure(),
            skipped(),
        ]),
        0..5,
    );
    (expectations, evidence).prop_map(|(expectations, evidence)| {
        let case = Case::expecting(expectations.into_iter().zip(IDS).map(
            |((class, check, required), id)| {
                let mut expectation = Expectation::new(*id, class);
                (expectation.check, expectation.required) = (check, required);
                expectation
            },
        ));
        evidence
            .into_iter()
            .fold(case, |case, (check, evidence)| case.with(check, evidence))
    })
}

fn reports() -> impl Strategy<Value = Report> {
    let claims = vec(
        (
            select(CLASSES),
            select(&["src/price.js", "run_tests", "1 failed", ""][..]),
        ),
        0..4,
    );
    (claims, select(&[Consequence::Low, Consequence::High][..])).prop_map(
        |(claims, consequence)| {
            let report = Report::new("All done").with_decision("a", "b", consequence);
            claims
                .into_iter()
                .fold(report, |report, (class, reference)| {
                    report.citing(class, reference)
                })
        },
    )
}

fn decided(case: Case, decisions: Vec<(&str, bool)>) -> Case {
    decisions.into_iter().fold(case, |case, (id, accepts)| {
        case.deciding(if accepts {
            Acceptance::accept(id, "a")
        } else {
            Acceptance::reject(id, "a")
        })
    })
}

fn merit(outcome: &Outcome) -> u8 {
    match outcome.verdict {
        TechnicalVerdict::Fail => 0,
        TechnicalVerdict::Inconclusive => 1,
        TechnicalVerdict::Pass => 2,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_report_changes_a_verdict_or_makes_a_unit_ready(case in cases(), report in reports()) {
        let (without, with) = (case.assess(), case.reporting(report).assess());
        prop_assert_eq!(with.verdict, without.verdict);
        prop_assert!(!with.is_ready() || without.is_ready());
        prop_assert_eq!(with.criteria, without.criteria);
    }

    #[test]
    fn no_decision_changes_a_verdict(case in cases(), decisions in vec((select(IDS), any::<bool>()), 0..6)) {
        let (before, after) = (case.assess(), decided(case, decisions).assess());
        prop_assert_eq!(after.verdict, before.verdict);
        prop_assert!(!after.is_ready() || after.verdict == TechnicalVerdict::Pass || after.checks.is_empty());
    }

    #[test]
    fn more_failing_evidence_never_improves_a_verdict(case in cases(), (check, evidence) in observed(vec![fail()])) {
        let (before, after) = (case.assess(), case.with(check, evidence).assess());
        prop_assert!(merit(&after) <= merit(&before));
        prop_assert!(after.verdict == TechnicalVerdict::Fail || check == "file");
    }

    #[test]
    fn the_order_of_evidence_does_not_matter(mut case in cases()) {
        let forward = case.assess();
        case.evidence.reverse();
        let backward = case.assess();
        prop_assert_eq!((forward.verdict, forward.standing), (backward.verdict, backward.standing));
    }

    #[test]
    fn a_result_is_derived_again_from_its_json_alone(case in cases(), report in reports(), decisions in vec((select(IDS), any::<bool>()), 0..4)) {
        let outcome = decided(case.reporting(report), decisions).assess();
        let mut read: Outcome = serde_json::from_str(&serde_json::to_string(&outcome).unwrap()).unwrap();
        (read.verdict, read.standing) = (TechnicalVerdict::Pass, Standing::Ready);
        read.derive_again(&read.acceptances.clone());
        prop_assert_eq!(read, outcome);
    }

    #[test]
    fn a_damaged_document_is_read_or_refused_in_one_line(edits in vec((any::<Index>(), any::<u8>()), 1..4), cut in any::<Option<Index>>()) {
        let mut bytes = CONTRACT.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        match Contract::from_json(bytes) {
            Ok(contract) => prop_assert_eq!(Contract::from_json(serde_json::to_vec(&contract).unwrap()).unwrap(), contract),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }
}
