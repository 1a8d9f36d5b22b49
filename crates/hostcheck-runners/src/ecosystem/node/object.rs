//! JSON objects that keep their order, which decides the meaning of `exports` and `imports`.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's keys, each with its value as JSON without white space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Object(Vec<(String, String)>);

impl Object {
    /// Reads an object, which may have comments and trailing commas.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(&compact(
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes),
        ))
        .ok()
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.as_str())
    }

    pub(super) fn set(&mut self, key: &str, value: Option<&str>) {
        match (self.0.iter().position(|(name, _)| name == key), value) {
            (Some(at), Some(value)) => value.clone_into(&mut self.0[at].1),
            (Some(at), None) => drop(self.0.remove(at)),
            (None, Some(value)) => self.0.push((key.to_owned(), value.to_owned())),
            (None, None) => {}
        }
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.0.iter().map(|(key, _)| key.clone()).collect()
    }

    /// Gives each key that `steers` picks, by its name and its value here, the value of `base`.
    pub(super) fn restore(&mut self, base: &Self, steers: impl Fn(&str, Option<&str>) -> bool) {
        for key in [self.keys(), base.keys()].concat() {
            if steers(&key, self.get(&key)) {
                self.set(&key, base.get(&key));
            }
        }
    }

    /// Lets `change` work on the object under `key`, beside the one that `base` has there.
    pub(super) fn within(&mut self, base: &Self, key: &str, change: impl FnOnce(&mut Self, &Self)) {
        let inner = |outer: &Self| {
            outer
                .get(key)
                .and_then(|v| Self::parse(v.as_bytes()))
                .unwrap_or_default()
        };
        let before = inner(self);
        let mut after = before.clone();
        change(&mut after, &inner(base));
        if after != before {
            self.set(key, Some(&after.to_string()));
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self
            .0
            .iter()
            .map(|(key, value)| format!("{}:{value}", serde_json::Value::from(key.as_str())));
        write!(f, "{{{}}}", entries.collect::<Vec<_>>().join(","))
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        // As in JavaScript, the last of two equal keys holds.
        while let Some((key, value)) = map.next_entry::<String, Box<RawValue>>()? {
            self.set(&key, Some(value.get()));
        }
        Ok(self)
    }
}

/// JSON without white space, comments or trailing commas.
fn compact(bytes: &[u8]) -> Vec<u8> {
    let (mut kept, mut rest, mut in_string) = (Vec::new(), bytes, false);
    while let Some((&byte, after)) = rest.split_first() {
        let past = |end: &[u8]| {
            memchr::memmem::find(&after[1..], end)
                .map_or(&[][..], |at| &after[1 + at + end.len()..])
        };
        rest = after;
        match (in_string, byte, after.first()) {
            (true, b'\\', Some(&escaped)) => {
                kept.extend([byte, escaped]);
                rest = &after[1..];
            }
            (false, b'/', Some(b'/')) => rest = past(b"\n"),
            (false, b'/', Some(b'*')) => rest = past(b"*/"),
            (false, _, _) if byte.is_ascii_whitespace() => {}
            _ => {
                if !in_string && b"}]".contains(&byte) && kept.ends_with(b",") {
                    kept.pop();
                }
                in_string ^= byte == b'"';
                kept.push(byte);
            }
        }
    }
    kept
}
