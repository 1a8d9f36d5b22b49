use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{CHAIN_KEY, CheckFinding, Extra, RecordKind, Role, Verdict};

/// One line of the ledger: who checked what, at which content, with what result.
///
/// It serialises to the stored form, and deserialises from JSON alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckRecord {
    /// When it was recorded, in epoch seconds. Position in the file, not this, orders records.
    pub ts: u64,
    /// When the checker says that the check was made, in epoch seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<u64>,
    /// The id of what was checked.
    pub entity: String,
    /// What the check concluded.
    pub verdict: Verdict,
    /// How it was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The entity's content hash at the time.
    pub entity_hash: String,
    /// The sort of caller, such as `agent`, `cli` or `app`.
    pub actor: String,
    /// The calling program, as `name@version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// The checker's declared role.
    pub role: Role,
    /// Who the checker was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identity: Option<String>,
    /// The question that was answered.
    #[serde(skip_serializing_if = "RecordKind::is_verification")]
    pub kind: RecordKind,
    /// The pin of the rules that were in force.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema_ref: Option<String>,
    /// What the check saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<CheckFinding>,
    /// On a copy made by a rename, the entity's former id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// On a copy made for new content, where it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carried_from: Option<CarriedFrom>,
    /// Every other top-level key.
    #[serde(flatten)]
    pub extra: Extra,
}

/// The content that a carried record was really made on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CarriedFrom {
    /// The hash that the record was copied from.
    pub hash: String,
    /// Why: `transition`, or another program's word.
    pub reason: String,
}

/// Names each stored key once, for the reader and for the list of keys that extras may not use.
macro_rules! stored_keys {
    (required: $($required:ident),*; optional: $($optional:ident),*) => {
        /// The top-level keys that the record format defines.
        pub const RECORD_KEYS: &[&str] =
            &[$(stringify!($required),)* $(stringify!($optional),)* "kind"];

        // Derived code could keep unknown keys only by reparsing their values, which rounds numbers.
        fn read_record<'de, A: MapAccess<'de>>(mut map: A) -> Result<CheckRecord, A::Error> {
            $(let mut $required = None;)*
            $(let mut $optional = None;)*
            let mut kind: Option<Option<RecordKind>> = None;
            let mut extra = Extra::default();
            while let Some(key) = map.next_key::<String>()? {
                match key.as_str() {
                    $(stringify!($required) => read_once(&mut map, &mut $required, &key)?,)*
                    $(stringify!($optional) => read_once(&mut map, &mut $optional, &key)?,)*
                    "kind" => read_once(&mut map, &mut kind, &key)?,
                    CHAIN_KEY => _ = map.next_value::<de::IgnoredAny>()?,
                    _ => extra.push(key, map.next_value()?),
                }
            }
            Ok(CheckRecord {
                $($required: $required.ok_or_else(|| de::Error::missing_field(stringify!($required)))?,)*
                $($optional: $optional.flatten(),)*
                kind: kind.flatten().unwrap_or_default(),
                extra,
            })
        }
    };
}

stored_keys! {
    required: ts, entity, verdict, entity_hash, actor, role;
    optional: observed_at, method, client, identity, schema_ref, finding, renamed_from, carried_from
}

fn read_once<'de, A: MapAccess<'de>, T: Deserialize<'de>>(
    map: &mut A,
    slot: &mut Option<T>,
    key: &str,
) -> Result<(), A::Error> {
    let value = map
        .next_value()
        .map_err(|error| de::Error::custom(format_args!("in `{key}`, {error}")))?;
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(de::Error::custom(format_args!("duplicate field `{key}`"))),
    }
}

impl<'de> Deserialize<'de> for CheckRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct RecordVisitor;

        impl<'de> Visitor<'de> for RecordVisitor {
            type Value = CheckRecord;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a check record")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<CheckRecord, A::Error> {
                read_record(map)
            }
        }

        deserializer.deserialize_map(RecordVisitor)
    }
}
