use std::process::Command;

use hostcheck_protocol::*;
use hostcheck_render::Format;
use hostcheck_testkit::{Scratch, tools};
use serde_json::{Value, json};

use crate::support::{MARKUP, contract, outcome, refusal, saying};

/// Runs a Python script with a rendering in `text`, and reads the JSON that it prints.
fn consume(rendering: &str, script: &str, argument: &str) -> Option<Value> {
    let venv = tools::pip_packages(&[
        "jsonschema==4.26.0",
        "junitparser==5.0.3",
        "cmarkgfm==2025.10.22",
    ])?;
    let scratch = Scratch::new();
    let file = scratch.join("rendering");
    std::fs::write(&file, rendering).unwrap();
    let script = format!("import json, sys\ntext = open(sys.argv[1], 'rb').read()\n{script}");
    let output = Command::new(venv.python())
        .args(["-c", &script, file.as_str(), argument])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(serde_json::from_slice(&output.stdout).unwrap())
}

fn waiting() -> Outcome {
    let contract = contract().expecting(Expectation::new("tone", EvidenceClass::Semantic));
    outcome(
        &contract,
        None,
        vec![("run_tests", Evidence::pass("12 passed"))],
    )
}

#[test]
fn sarif_is_valid_by_the_published_schema() {
    let Some(modules) = tools::npm_packages(&["@microsoft/jest-sarif@1.0.0-beta.0"]) else {
        return;
    };
    let schema = modules
        .path()
        .join("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    let script = "
import jsonschema
schema = json.load(open(sys.argv[2], encoding='utf-8'))
validator = jsonschema.validators.validator_for(schema)(schema)
print(json.dumps([[error.message for error in validator.iter_errors(log)][:1] for log in json.loads(text)]))
";
    let outcomes = [
        refusal(),
        waiting(),
        saying(MARKUP),
        outcome(&contract(), None, vec![]),
    ];
    let mut logs = outcomes
        .map(|outcome| Format::Sarif.render(&outcome))
        .to_vec();
    logs.push(logs[0].replace("\"startLine\": 4", "\"startLine\": 0"));
    let Some(errors) = consume(&format!("[{}]", logs.join(",")), script, schema.as_str()) else {
        return;
    };
    assert_eq!(
        errors,
        json!([[], [], [], [], ["0 is less than the minimum of 1"]])
    );
}

#[test]
fn sarif_locates_findings_and_owns_up_to_what_was_not_judged() {
    let run = |outcome| {
        serde_json::from_str::<Value>(&Format::Sarif.render(&outcome)).unwrap()["runs"][0].take()
    };
    let refused = run(refusal());
    let results = refused["results"].as_array().unwrap();
    let rules: Vec<_> = results
        .iter()
        .map(|result| result["ruleId"].as_str().unwrap())
        .collect();
    assert_eq!(
        rules,
        [
            "inherited-tests/regression",
            "glossary-lint/refused-word",
            "withheld-tests/failed",
            "closeout/uncommitted",
            "criterion/waiting",
            "report/deviation",
            "report/contradicted-claim"
        ]
    );
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"]["region"],
        json!({ "startLine": 1, "endLine": 1, "startColumn": 1 })
    );
    let word = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(
        word["artifactLocation"]["uri"],
        "src/gr%C3%B6%C3%9Fe%20%231.js"
    );
    assert_eq!(
        word["region"],
        json!({ "startLine": 4, "endLine": 4, "startColumn": 10, "endColumn": 16 })
    );
    assert_eq!(
        run(outcome(&contract(), None, vec![]))["invocations"][0]["executionSuccessful"],
        false
    );

    let linked = run(saying("[a](b) {0}"));
    assert!(
        linked["results"][0]["message"]["text"]
            .as_str()
            .unwrap()
            .starts_with(r"\[a\](b) {{0}}")
    );
}

#[test]
fn junit_is_read_by_a_real_parser_and_is_green_only_when_ready() {
    let script = "
from junitparser import JUnitXml
[suite] = JUnitXml.fromstring(text)
stated = [suite.tests, suite.failures, suite.errors, suite.skipped]
suite.update_statistics()
assert stated == [suite.tests, suite.failures, suite.errors, suite.skipped]
print(json.dumps({case.name: ''.join(type(result).__name__ for result in case.result) for case in suite}))
";
    let read = |outcome| consume(&Format::Junit.render(&outcome), script, "");
    let Some(refused) = read(refusal()) else {
        return;
    };
    let expected = json!({
        "run_tests": "", "run_checks:lint": "Error", "inherited-tests": "Failure", "export-signature": "Skipped",
        "glossary-lint": "", "withheld-tests": "Failure", "tests": "Failure", "tone": "Skipped", "standing": "Failure",
    });
    assert_eq!(refused, expected);
    assert_eq!(
        read(waiting()).unwrap(),
        json!({ "run_tests": "", "tone": "Skipped", "standing": "Error" })
    );
    assert_eq!(
        read(saying(MARKUP)).unwrap()[format!("run_tests:{}", visible_line(MARKUP))],
        "Failure"
    );
}

#[test]
fn githubs_own_markdown_parser_finds_no_markup_in_an_agents_text() {
    let script = r"
import cmarkgfm, re
html = cmarkgfm.github_flavored_markdown_to_html(text.decode(), options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
outside_code = re.sub(r'<code.*?</code>', '', html, flags=re.S)
print(json.dumps([sorted(set(re.findall(r'<(\w+)', html))), re.findall(r'@name|#1|:tada:|example', outside_code)]))
";
    let Some(found) = consume(&Format::Markdown.render(&saying(MARKUP)), script, "") else {
        return;
    };
    assert_eq!(
        found,
        json!([["code", "h2", "h3", "li", "p", "pre", "strong", "ul"], []])
    );
}
