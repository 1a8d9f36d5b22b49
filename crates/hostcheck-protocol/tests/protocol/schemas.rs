use std::path::{Path, PathBuf};
use std::process::Command;

use hostcheck_protocol::*;
use hostcheck_testkit::tools;
use serde_json::{Value, json};

use crate::support::{CONTRACT, Case, MANIFEST, POLICY, REPORT, WORKLOAD, fail};

fn committed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/schemas/{name}.schema.json"))
}

#[test]
fn the_committed_schemas_are_current() {
    for (name, schema) in json_schemas() {
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(committed(name), format!("{schema:#}\n")).unwrap();
        }
        let stored: Value =
            serde_json::from_slice(&std::fs::read(committed(name)).unwrap()).unwrap();
        assert!(
            stored == schema,
            "the {name} schema is out of date: run this test with UPDATE_SCHEMAS=1"
        );
    }
}

#[test]
fn a_real_validator_agrees_with_the_reader() {
    let Some(venv) = tools::pip_packages(&["jsonschema==4.26.0"]) else {
        return;
    };
    let outcome = Case::expecting(Contract::from_json(CONTRACT).unwrap().expected_evidence)
        .with(
            "run_tests",
            fail().with_finding(Finding::blocking("a", "b").at(Location::new("c"))),
        )
        .reporting(Report::from_json(REPORT).unwrap())
        .deciding(Acceptance::accept("tone", "reviewer"));
    let outcome = serde_json::to_string(&outcome.assess()).unwrap();
    let rows = [
        ("contract", CONTRACT, "\"exempt\"", "\"exmept\""),
        ("contract", CONTRACT, "\"bundle\"", "\"run_checks\""),
        ("workload", WORKLOAD, "\"options\"", "\"option\""),
        ("manifest", MANIFEST, "protectedPaths", "protected"),
        ("report", REPORT, "\"test\"", "\"tests\""),
        ("recovery-policy", POLICY, "retry", "again"),
        ("outcome", &outcome, "\"refused\"", "\"failed\""),
    ];
    let schemas = json_schemas();
    let trials = rows.map(|(name, good, old, new)| {
        let (_, schema) = schemas.iter().find(|(known, _)| *known == name).unwrap();
        json!([schema, good, good.replacen(old, new, 1)])
    });
    let script = "
import json, sys
from jsonschema import Draft202012Validator as Validator
for schema, good, bad in json.load(open(sys.argv[1], encoding='utf-8')):
    Validator.check_schema(schema)
    Validator(schema).validate(json.loads(good))
    print(Validator(schema).is_valid(json.loads(bad)))
";
    let scratch = hostcheck_testkit::Scratch::new();
    std::fs::write(scratch.join("trials.json"), json!(trials).to_string()).unwrap();
    let output = Command::new(venv.python())
        .args(["-c", script])
        .arg(scratch.join("trials.json"))
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "False\n".repeat(rows.len()),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn the_manuals_examples_load() {
    let manual = std::fs::read_to_string(committed("").with_file_name("../formats.md")).unwrap();
    let blocks = manual
        .split("```json")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0);
    let [workload, contract, manifest, report, policy] = blocks.collect::<Vec<_>>()[..] else {
        panic!("the manual should show five documents");
    };
    assert_eq!(Workload::from_json(workload).unwrap().name, "shop");
    assert_eq!(
        Contract::from_json(contract)
            .unwrap()
            .expected_evidence
            .len(),
        3
    );
    assert_eq!(
        Manifest::from_json(manifest).unwrap().projects[0].root,
        "web"
    );
    assert_eq!(Report::from_json(report).unwrap().evidence.len(), 1);
    assert_eq!(
        RecoveryPolicy::from_json(policy).unwrap().attempt_ceiling,
        5
    );
}
