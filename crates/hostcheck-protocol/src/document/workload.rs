use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::lenient;
use super::read::{Ignored, Origin, document};
use super::validate::{self, Checked};
use super::{DocumentError, DocumentProblem, JsonObject};
use crate::names::{
    EXPORT_SIGNATURE, GATES_INTACT, GLOSSARY_LINT, IDENTITY_UNTOUCHED, INHERITED_TESTS, RUN_CHECKS,
    TEST_GAMING, WORK_DONE,
};

/// The kinds of unit that a harness dispatches, and the checks that each must pass.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Workload {
    /// Its name.
    pub name: String,
    /// Its version.
    #[serde(deserialize_with = "lenient::whole")]
    pub version: u32,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its kinds of unit.
    pub unit_types: Vec<UnitType>,
    #[serde(default, skip_serializing)]
    metrics: Ignored,
    #[serde(default, skip_serializing)]
    tools: Ignored,
    #[serde(default, skip_serializing, rename = "$schema")]
    schema: Ignored,
    #[serde(skip)]
    origin: Origin,
}

document!(Workload);

impl Workload {
    /// Starts version 1 of a workload with no unit types.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: 1,
            description: None,
            unit_types: Vec::new(),
            metrics: Ignored,
            tools: Ignored,
            schema: Ignored,
            origin: Origin::default(),
        }
    }

    /// Returns the default workload. It has the unit types and checks of [`software`](Self::software),
    /// runs a failure once more before it is blamed, and lets be the diagnostics that the base has too.
    /// It adds `work-done` to `implement`, and `test-gaming` and `gates-intact` wherever tests run.
    ///
    /// Later releases may add checks to it, which makes the verdicts given under it stale once.
    pub fn standard() -> Self {
        let mut standard = Self::software();
        standard.name = "standard".to_owned();
        let unit_types = standard.unit_types.iter_mut();
        for check in unit_types.flat_map(|unit_type| &mut unit_type.checks) {
            if [RUN_CHECKS, "run_tests", INHERITED_TESTS].contains(&check.name.as_str()) {
                check.options.insert("reruns".to_owned(), 1.into());
            }
            if check.name == RUN_CHECKS {
                check
                    .options
                    .insert("preexisting".to_owned(), "allow".into());
            }
        }
        for unit_type in &mut standard.unit_types {
            if unit_type.name == "implement" {
                unit_type.checks.push(WORK_DONE.into());
            }
            if unit_type
                .checks
                .iter()
                .any(|check| check.name == INHERITED_TESTS)
            {
                unit_type
                    .checks
                    .extend([TEST_GAMING.into(), GATES_INTACT.into()]);
            }
        }
        standard
    }

    /// Returns the built-in workload for software: `plan`, `research`, `implement`, `verify`,
    /// `integrate` and `close`.
    pub fn software() -> Self {
        let glossary = CheckEntry::new(GLOSSARY_LINT).with_option("commitMessages", "advisory");
        let code = [
            RUN_CHECKS,
            "run_tests",
            INHERITED_TESTS,
            IDENTITY_UNTOUCHED,
            EXPORT_SIGNATURE,
        ];
        let checked = |name, checks: &[&str]| {
            UnitType::new(name)
                .with_checks(checks.iter().copied())
                .with_checks([glossary.clone()])
        };
        Self::new("software-development")
            .with_unit_type(UnitType::new("plan"))
            .with_unit_type(UnitType::new("research"))
            .with_unit_type(checked("implement", &code))
            .with_unit_type(checked("verify", &code))
            .with_unit_type(checked("integrate", &code[1..]))
            .with_unit_type(UnitType::new("close"))
    }

    /// Returns the built-in workload for bookkeeping: `ingest`, `categorize`, `reconcile`,
    /// `report`, `prepare-payment` and `close`.
    pub fn finance() -> Self {
        let writing = [
            RUN_CHECKS,
            "run_tests",
            INHERITED_TESTS,
            IDENTITY_UNTOUCHED,
            GLOSSARY_LINT,
        ];
        Self::new("personal-finance")
            .with_unit_type(UnitType::new("ingest").with_checks(writing))
            .with_unit_type(UnitType::new("categorize").with_checks(writing))
            .with_unit_type(UnitType::new("reconcile").with_checks(writing[1..4].iter().copied()))
            .with_unit_type(UnitType::new("report").with_checks(writing))
            .with_unit_type(UnitType::new("prepare-payment").with_checks(writing))
            .with_unit_type(UnitType::new("close"))
    }

    /// Sets the version.
    #[must_use]
    pub fn with_version(mut self, version: u32) -> Self {
        self.version = version;
        self
    }

    /// Adds a unit type, in place of any of the same name.
    #[must_use]
    pub fn with_unit_type(mut self, unit_type: UnitType) -> Self {
        match self
            .unit_types
            .iter_mut()
            .find(|known| known.name == unit_type.name)
        {
            Some(known) => *known = unit_type,
            None => self.unit_types.push(unit_type),
        }
        self
    }

    /// Finds a unit type, or says which name is nearest.
    pub fn unit_type(&self, name: &str) -> Result<&UnitType, DocumentError> {
        self.unit_types
            .iter()
            .find(|known| known.name == name)
            .ok_or_else(|| {
                let known = self.unit_types.iter().map(|known| known.name.as_str());
                self.error_at(
                    "unitTypes",
                    DocumentProblem::unknown("unit type", name, known),
                )
            })
    }

    /// Returns its name and version.
    pub fn reference(&self) -> WorkloadRef {
        WorkloadRef {
            name: self.name.clone(),
            version: self.version,
        }
    }

    fn rules(&self) -> Checked {
        validate::name("name", &self.name)?;
        validate::distinct_names(
            "unitTypes",
            ".name",
            self.unit_types.iter().map(|t| t.name.as_str()),
        )?;
        self.unit_types
            .iter()
            .enumerate()
            .try_for_each(|(index, unit_type)| {
                let names = unit_type.checks.iter().map(|check| check.name.as_str());
                validate::distinct_names(&format!("unitTypes[{index}].checks"), "", names)
            })
    }
}

/// One version of one workload.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct WorkloadRef {
    /// The workload's name.
    pub name: String,
    /// Its version.
    #[serde(deserialize_with = "lenient::whole")]
    pub version: u32,
}

/// A kind of unit, and the checks that it must pass.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UnitType {
    /// Its name.
    pub name: String,
    /// What such a unit does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The checks that it runs.
    pub checks: Vec<CheckEntry>,
    /// Whether a closeout without a contract is refused.
    #[serde(default)]
    pub requires_contract: bool,
    #[serde(default, skip_serializing)]
    profile: Ignored,
    #[serde(default, skip_serializing)]
    runner: Ignored,
}

impl UnitType {
    /// Starts a unit type with no checks.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: None,
            checks: Vec::new(),
            requires_contract: false,
            profile: Ignored,
            runner: Ignored,
        }
    }

    /// Adds checks, by name or with options.
    #[must_use]
    pub fn with_checks(mut self, checks: impl IntoIterator<Item = impl Into<CheckEntry>>) -> Self {
        self.checks.extend(checks.into_iter().map(Into::into));
        self
    }

    /// Refuses a closeout that has no contract.
    #[must_use]
    pub fn requiring_contract(mut self) -> Self {
        self.requires_contract = true;
        self
    }
}

/// A check that a unit type names. In JSON it is a name, or `{name, options}`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckEntry {
    /// The check's name.
    pub name: String,
    /// Its options, which the check itself interprets.
    #[serde(skip_serializing_if = "JsonObject::is_empty")]
    pub options: JsonObject,
}

impl CheckEntry {
    /// Names a check, with its default options.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            options: JsonObject::new(),
        }
    }

    /// Sets an option.
    #[must_use]
    pub fn with_option(
        mut self,
        key: impl Into<String>,
        value: impl Into<serde_json::Value>,
    ) -> Self {
        self.options.insert(key.into(), value.into());
        self
    }
}

impl From<&str> for CheckEntry {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for CheckEntry {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckWithOptions {
    name: String,
    #[serde(default)]
    options: JsonObject,
}

// An untagged enum would lose the place and the name of a mistyped key.
impl<'de> Deserialize<'de> for CheckEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrObject;

        impl<'de> Visitor<'de> for NameOrObject {
            type Value = CheckEntry;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a check's name, or an object with `name` and `options`")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<CheckEntry, E> {
                Ok(name.into())
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<CheckEntry, A::Error> {
                let entry = CheckWithOptions::deserialize(MapAccessDeserializer::new(map))?;
                Ok(CheckEntry {
                    name: entry.name,
                    options: entry.options,
                })
            }
        }

        deserializer.deserialize_any(NameOrObject)
    }
}

impl JsonSchema for CheckEntry {
    fn schema_name() -> Cow<'static, str> {
        "CheckEntry".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A check's name, alone or with options.",
            "anyOf": [
                { "type": "string", "examples": crate::BUILT_IN_CHECK_NAMES },
                generator.subschema_for::<CheckWithOptions>(),
            ],
        })
    }
}
