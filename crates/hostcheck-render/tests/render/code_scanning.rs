//! What GitHub's code scanning asks of SARIF, beyond its schema.

use hostcheck_protocol::*;
use hostcheck_render::Format;
use serde_json::Value;

use crate::support::{contract, outcome, refusal, saying};

fn run(outcome: &Outcome) -> Value {
    serde_json::from_str::<Value>(&Format::Sarif.render(outcome)).unwrap()["runs"][0].take()
}

fn failing(check: &str, findings: impl IntoIterator<Item = Finding>) -> Outcome {
    let evidence = Evidence::fail("red").with_findings(findings);
    outcome(&contract(), None, vec![(check, evidence)])
}

fn fingerprints(findings: impl IntoIterator<Item = Finding>) -> Vec<Value> {
    let run = run(&failing("run_checks", findings));
    let results = run["results"].as_array().unwrap().iter();
    results
        .map(|result| result["partialFingerprints"]["primaryLocationLineHash"].clone())
        .collect()
}

#[test]
fn every_result_and_rule_has_what_is_required() {
    let unworded = failing("own", [Finding::blocking("", "")]);
    for outcome in [refusal(), saying(&"{\u{202e}".repeat(900)), unworded] {
        let run = run(&outcome);
        for result in run["results"].as_array().unwrap() {
            let index = usize::try_from(result["ruleIndex"].as_u64().unwrap()).unwrap();
            let rule = &run["tool"]["driver"]["rules"][index];
            assert_eq!(rule["id"], result["ruleId"]);
            for key in ["shortDescription", "fullDescription", "help"] {
                let length = rule[key]["text"].as_str().unwrap().chars().count();
                assert!((1..=1024).contains(&length), "{rule}");
            }
            let place = &result["locations"][0]["physicalLocation"];
            assert!(place["region"]["startLine"].as_u64().unwrap() >= 1);
            for text in [
                &place["artifactLocation"]["uri"],
                &result["message"]["text"],
                &result["partialFingerprints"]["primaryLocationLineHash"],
            ] {
                assert_ne!(text.as_str().unwrap(), "", "{result}");
            }
        }
    }
}

#[test]
fn each_built_in_check_has_its_own_help() {
    let help = |check| run(&failing(check, []))["tool"]["driver"]["rules"][0]["help"].take();
    for check in BUILT_IN_CHECK_NAMES {
        assert_ne!(help(check), help("a-harnesss-own"), "{check}");
    }
}

#[test]
fn a_fingerprint_follows_its_finding_and_no_other() {
    let at = |path: &str, line: u32, source: &str| {
        Finding::blocking("new-diagnostic", format!("no var in line {line}"))
            .at(Location::new(path).with_line(line))
            .with_snippet(source)
            .with_detail(format!("took {line} ms"))
    };
    let before = fingerprints([at("a.js", 3, "var a;")]);
    let after = fingerprints([
        at("b.js", 3, "var a;"),
        at("a.js", 3, "var b;"),
        at("a.js", 40, "    var a;"),
        at("a.js", 41, "var a;"),
    ]);
    let is_the_same: Vec<_> = after.iter().map(|it| *it == before[0]).collect();
    assert_eq!(is_the_same, [false, false, true, false]);
}

#[test]
fn past_the_limits_the_gravest_results_stay() {
    for (count, length) in [(5_100, 1), (400, 30_000)] {
        let notes = (0..count).map(|_| Finding::info("note", "x".repeat(length)));
        let outcome = failing("own", notes.chain([Finding::blocking("grave", "last")]));
        assert!(Format::Sarif.render(&outcome).len() < 10_000_000);
        let run = run(&outcome);
        let results = run["results"].as_array().unwrap();
        assert!(results.len() <= 5_000);
        assert_eq!(results[0]["ruleId"], "own/grave");
        let dropped = count + 1 - results.len();
        assert_eq!(
            run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"],
            format!("{dropped} more findings in the JSON result")
        );
    }
}
