//! Another pin for the same rules would make every stored verdict stale.

use hostcheck::{Closeout, Contract, Manifest, Workload};
use hostcheck_testkit::{BASE, TestRepo, UNIT};
use serde_json::Value;

use crate::repository;

/// The closeout that one line of `pins.jsonl` describes.
fn closeout(repo: &TestRepo, case: &Value) -> Closeout {
    let json = |key| case.get(key).map(Value::to_string);
    let mut closeout = Closeout::new(repo.path(), BASE).revision(UNIT);
    if let Some(workload) = json("workload") {
        closeout = closeout.workload(Workload::from_json(workload).unwrap());
    } else if case["contract"].get("workload").is_none() {
        closeout = closeout.workload(Workload::software());
    }
    if let Some(name) = case["unitType"].as_str() {
        closeout = closeout.unit_type(name);
    }
    if let Some(contract) = json("contract") {
        closeout = closeout.contract(Contract::from_json(contract).unwrap());
    }
    if let Some(manifest) = json("manifest") {
        closeout = closeout.manifest(Manifest::from_json(manifest).unwrap());
    }
    if let Some(files) = case["withheld"].as_object() {
        let folder = repo.beside("withheld");
        for (path, text) in files {
            repo.write(folder.join(path), text.as_str().unwrap());
        }
        closeout = closeout.withheld(folder);
    }
    closeout
}

#[test]
fn the_same_rules_have_the_pin_that_the_release_gave_them() {
    let repo = repository();
    let cases: Vec<_> = include_str!("data/pins.jsonl").lines().collect();
    assert_eq!(cases.len(), 19);
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        let outcome = closeout(&repo, &case).run().unwrap();
        assert_eq!(outcome.pin.as_str(), case["pin"], "{}", case["name"]);
    }
}
