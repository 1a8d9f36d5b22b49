//! Understanding one line, and salvaging what a damaged one was about.

use std::fmt;

use hostcheck_state::{Damage, DamageCause, Position};
use serde::Deserializer;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};

use super::{Journal, RawLine, chain};

/// A parser's message can quote a whole field.
const MAX_DETAIL_CHARS: usize = 200;

/// More records than this run together are taken to concern every key.
const MAX_LEGIBLE_VALUES: usize = 16;

/// What a line of a journal turned out to be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    /// A JSON object with its key.
    Line(Line),
    /// Anything else. Its `entities` are the keys legible in it.
    Damaged(Damage),
}

/// A line that is a JSON object with its key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    position: Position,
    key: String,
    text: String,
}

impl Line {
    /// Returns the line's number, from 1.
    pub fn number(&self) -> u64 {
        self.position.line
    }

    /// Returns the key that it is filed under.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Returns the object as it was appended, without its link in the chain.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads the object as a `T`. One that is not is damage that concerns this key.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Damage> {
        serde_json::from_str(&self.text).map_err(|error| {
            let mut damage = Damage::new(self.position, cause_of(&error));
            damage.entities = Some(vec![self.key.clone()]);
            damage
        })
    }
}

impl Entry {
    pub(crate) fn read(journal: &Journal, line: &RawLine<'_>, position: Position) -> Self {
        let Some(content) = line.content else {
            let cause = DamageCause::TooLong {
                length: line.length,
                limit: journal.line_limit as u64,
            };
            return Self::Damaged(Damage::new(position, cause));
        };
        let read = line
            .text
            .ok_or(DamageCause::NotUtf8)
            .and_then(|text| Ok((key_of(journal, text)?, text)));
        match read {
            Ok((key, text)) => Self::Line(Line {
                position,
                key,
                text: chain::without_link(text),
            }),
            Err(cause) => {
                let mut damage = Damage::new(position, cause);
                damage.entities = legible_values(content, journal.key);
                damage.kind = (journal.dialect.legible_kind)(content);
                Self::Damaged(damage)
            }
        }
    }

    pub(super) fn might_concern(&self, key: &str) -> bool {
        self.keys()
            .is_none_or(|keys| keys.iter().any(|own| own == key))
    }

    /// Returns the keys that the line concerns; `None` if it could be any.
    pub(super) fn keys(&self) -> Option<&[String]> {
        match self {
            Self::Line(line) => Some(std::slice::from_ref(&line.key)),
            Self::Damaged(damage) => damage.entities.as_deref(),
        }
    }
}

/// Returns the key of a line that is one JSON object with one string there.
pub(super) fn key_of(journal: &Journal, text: &str) -> Result<String, DamageCause> {
    if let Some(key) = (journal.dialect.quick_key)(text) {
        return Ok(key.to_owned());
    }
    let (mut keys, outcome) = top_level_values(text, journal.key);
    if outcome.is_err() && text.contains("}\r{") {
        let detail = "its lines end in CR alone; save the file with LF or CRLF".to_owned();
        return Err(DamageCause::NotJson { detail });
    }
    outcome.map_err(|error| cause_of(&error))?;
    let field = journal.key;
    match (keys.pop(), keys.is_empty()) {
        (Some(key), true) => Ok(key),
        (Some(_), false) => Err(DamageCause::BadField {
            detail: format!("duplicate field `{field}`"),
        }),
        (None, _) => Err(DamageCause::BadField {
            detail: format!("missing field `{field}`"),
        }),
    }
}

/// Returns every string that a damaged line gives `field`, or `None` if one may be hidden.
pub(crate) fn legible_values(content: &[u8], field: &str) -> Option<Vec<String>> {
    // Zeros are what a lost block reads as, and it may have held any number of lines.
    if content.contains(&0) {
        return None;
    }
    let text = String::from_utf8_lossy(content);
    let (mut values, outcome) = top_level_values(&text, field);
    if outcome.is_err() && !values.is_empty() {
        // The parser stopped, perhaps where another record begins: search the text.
        let marker = format!("\"{field}\"");
        for (at, _) in text.match_indices(&marker).take(MAX_LEGIBLE_VALUES + 1) {
            values.push(string_value(&text[at + marker.len()..])?);
        }
        // As does a record that begins and loses its field.
        let records = text.match_indices("}{").count() + 1;
        if text.matches(&marker).count() < records {
            return None;
        }
    }
    let legible = (1..=MAX_LEGIBLE_VALUES).contains(&values.len())
        && !values
            .iter()
            .any(|value| value.contains(char::REPLACEMENT_CHARACTER));
    values.sort();
    values.dedup();
    legible.then_some(values)
}

/// Reads `: "value"`, provided that what follows shows the closing quote to be the real one.
fn string_value(after_key: &str) -> Option<String> {
    let text = after_key.trim_start().strip_prefix(':')?;
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let value = stream.next()?.ok()?;
    let rest = text.get(stream.byte_offset()..)?.trim_start();
    (rest.is_empty() || rest.starts_with([',', '}'])).then_some(value)
}

/// Parses `text` as one object, keeping the values of `field` that come before any error.
fn top_level_values(text: &str, field: &str) -> (Vec<String>, serde_json::Result<()>) {
    struct Collect<'a>(&'a str, &'a mut Vec<String>);

    impl<'de> Visitor<'de> for Collect<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("one JSON object a line")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some(key) = map.next_key::<String>()? {
                if key == self.0 {
                    self.1.push(map.next_value()?);
                } else {
                    map.next_value::<IgnoredAny>()?;
                }
            }
            Ok(())
        }
    }

    let mut values = Vec::new();
    let mut parser = serde_json::Deserializer::from_str(text);
    let outcome = parser
        .deserialize_map(Collect(field, &mut values))
        .and_then(|()| parser.end());
    (values, outcome)
}

fn printable(character: char) -> char {
    if character.is_control() {
        char::REPLACEMENT_CHARACTER
    } else {
        character
    }
}

fn cause_of(error: &serde_json::Error) -> DamageCause {
    // The parser saw one line, so its own line number would mislead.
    let message = error.to_string();
    let words = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(words, _)| words);
    let words: String = words
        .chars()
        .take(MAX_DETAIL_CHARS)
        .map(printable)
        .collect();
    if error.is_data() {
        DamageCause::BadField { detail: words }
    } else {
        DamageCause::NotJson {
            detail: format!("{words} at column {}", error.column()),
        }
    }
}
