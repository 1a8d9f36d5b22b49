use hostcheck_protocol::{DocumentProblem, JsonObject};
use serde::Serialize;
use serde_json::Value;

/// An option that a check declares.
#[derive(Clone, Debug, Serialize)]
pub struct CheckOption {
    name: String,
    default: Value,
    takes: Takes,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
enum Takes {
    OneOf(Vec<String>),
    UpTo(u64),
    Json,
}

impl CheckOption {
    /// An option that takes one of some words.
    pub fn choice(name: &str, default: &str, others: &[&str]) -> Self {
        let words = [&[default], others].concat().into_iter().map(str::to_owned);
        Self::new(name, default.into(), Takes::OneOf(words.collect()))
    }

    /// An option that takes a whole number from 0 to `most`.
    pub fn count(name: &str, default: u64, most: u64) -> Self {
        Self::new(name, default.into(), Takes::UpTo(most))
    }

    /// An option that takes any JSON, which the check must examine itself.
    pub fn json(name: &str, default: impl Into<Value>) -> Self {
        Self::new(name, default.into(), Takes::Json)
    }

    /// The option's key in a workload.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn new(name: &str, default: Value, takes: Takes) -> Self {
        Self {
            name: name.to_owned(),
            default,
            takes,
        }
    }

    fn admit(&self, value: &Value) -> Result<Value, DocumentProblem> {
        match &self.takes {
            Takes::Json => Ok(value.clone()),
            Takes::OneOf(words) if words.iter().any(|word| value == word) => Ok(value.clone()),
            Takes::OneOf(words) => {
                let given = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                Err(DocumentProblem::unknown(
                    "value",
                    &given,
                    words.iter().map(String::as_str),
                ))
            }
            // Some tools write every number with a fraction.
            Takes::UpTo(most) => match value.as_f64() {
                Some(n) if n.fract() == 0.0 && (0.0..=*most as f64).contains(&n) => {
                    Ok((n as u64).into())
                }
                _ => Err(DocumentProblem::Invalid(format!(
                    "`{}` takes a whole number from 0 to {most}, not {value}",
                    self.name
                ))),
            },
        }
    }
}

/// A check's options in one workload, validated and with the defaults filled in.
#[derive(Clone, Debug)]
pub struct Options {
    values: JsonObject,
    /// Those that differ from their defaults. Only these are rules, so that an option which a later
    /// release adds does not make every verdict stale.
    pub(crate) changed: JsonObject,
}

impl Options {
    /// A declared option's value; `null` for any other name.
    pub fn get(&self, name: &str) -> &Value {
        self.values.get(name).unwrap_or(&Value::Null)
    }

    /// The error carries the key at fault.
    pub(crate) fn resolve(
        declared: &[CheckOption],
        given: &JsonObject,
    ) -> Result<Self, (String, DocumentProblem)> {
        let mut changed = JsonObject::new();
        for (key, value) in given {
            let names = declared.iter().map(CheckOption::name);
            let option = declared.iter().find(|option| option.name == *key);
            let option = option
                .ok_or_else(|| (key.clone(), DocumentProblem::unknown("option", key, names)))?;
            let value = option
                .admit(value)
                .map_err(|problem| (key.clone(), problem))?;
            if value != option.default {
                changed.insert(key.clone(), value);
            }
        }
        let defaults = declared
            .iter()
            .map(|option| (option.name.clone(), option.default.clone()));
        Ok(Self {
            values: defaults.chain(changed.clone()).collect(),
            changed,
        })
    }
}
