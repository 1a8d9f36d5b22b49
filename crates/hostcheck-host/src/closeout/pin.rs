//! The digest of the rules that a verdict was reached under.

use hostcheck_protocol::RulesPin;
use hostcheck_state::content_hash;
use serde_json::{Value, json};

use super::resolved::Resolved;

impl Resolved<'_> {
    pub(super) fn pin(&self) -> RulesPin {
        let mut checks: Vec<_> = self.checks.iter().collect();
        checks.sort_by_key(|selected| &selected.registered.record.name);
        let checks = checks.into_iter().map(|selected| {
            let rules = selected.registered.check.rules(&self.unit);
            json!([
                selected.registered.record.name,
                selected.options.changed,
                rules
            ])
        });
        // A tree's id does not fix the commits behind it, whose messages are judged too.
        let built_on = self.unit.context.built_tree().map(|tree| tree.commit);
        let rules = json!({
            "builtOn": built_on.filter(|commit| *commit != self.binding.revision),
            "checks": checks.collect::<Vec<_>>(),
            "contract": self.unit.contract(),
            "manifest": self.unit.manifest(),
            "mergeBase": self.unit.merge_base().ok().map(|commit| commit.to_string()),
            "unitType": self.unit_type,
            "workload": self.workload,
        });
        let mut text = String::new();
        write_canonical(&rules, &mut text);
        format!("sha256:{}", content_hash(text.as_bytes())).into()
    }
}

/// Keys are sorted here because any crate in a build can make `serde_json` keep their order. Null
/// members are left out, so that a field which a later release adds leaves the pin alone.
fn write_canonical(value: &Value, text: &mut String) {
    match value {
        Value::Array(items) => {
            text.push('[');
            items.iter().for_each(|item| write_canonical(item, text));
            text.push(']');
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members
                .iter()
                .filter(|(_, value)| !value.is_null())
                .collect();
            members.sort_by_key(|(key, _)| *key);
            text.push('{');
            for (key, value) in members {
                text.push_str(&Value::from(key.as_str()).to_string());
                write_canonical(value, text);
            }
            text.push('}');
        }
        // With `arbitrary_precision`, which any crate can turn on too, `1.50` would keep its zero.
        Value::Number(number) if number.is_f64() => {
            text.push_str(&Value::from(number.as_f64()).to_string());
        }
        scalar => text.push_str(&scalar.to_string()),
    }
    text.push(',');
}
