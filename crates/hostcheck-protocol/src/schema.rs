use schemars::schema_for;

use crate::{Contract, Manifest, Outcome, RecoveryPolicy, Report, Workload};

/// Returns the JSON Schema of each document and of the result, by name.
pub fn json_schemas() -> Vec<(&'static str, serde_json::Value)> {
    vec![
        ("workload", schema_for!(Workload).to_value()),
        ("contract", schema_for!(Contract).to_value()),
        ("manifest", schema_for!(Manifest).to_value()),
        ("report", schema_for!(Report).to_value()),
        ("recovery-policy", schema_for!(RecoveryPolicy).to_value()),
        ("outcome", schema_for!(Outcome).to_value()),
    ]
}
