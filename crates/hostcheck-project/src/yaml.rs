//! YAML files, read as plain values.

use std::collections::HashMap;

use saphyr::{LoadableYamlNode, Scalar, Yaml, YamlEmitter};
use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

/// The loader recurses, so a document that nests deeper is not given to it.
const MAX_DEPTH: usize = 64;
/// How large a document may be once each alias is replaced by a copy.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// What the parser gives as the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

/// The first document of `text`, with aliases and merge keys resolved; `None` where it is
/// malformed or too large. An empty text gives null.
pub(crate) fn parse(text: &str) -> Option<Value> {
    let text = text.trim_start_matches('\u{feff}');
    load(text).or_else(|| load(&with_brackets_indented(text)))
}

/// Node's tools accept the closing bracket of a list right below its key, where YAML wants it
/// further in. So such a line is given the indentation of the line before it.
fn with_brackets_indented(text: &str) -> String {
    let (mut indented, mut indentation) = (String::new(), "");
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches(' ');
        if content.starts_with([']', '}']) {
            indented.extend([indentation, " "]);
        } else if !content.trim().is_empty() {
            indentation = &line[..(line.len() - content.len()).min(MAX_DEPTH)];
        }
        indented.push_str(line);
    }
    indented
}

fn load(text: &str) -> Option<Value> {
    check_limits(text)?;
    let documents = Yaml::load_from_str(text).ok()?;
    Some(documents.first().map_or(Value::Null, plain))
}

/// Whether a text is well formed and stays within the limits once its aliases are expanded, found
/// without expanding them. A few lines of aliases to aliases can stand for gigabytes.
fn check_limits(text: &str) -> Option<()> {
    let mut total = 0;
    // Each open collection's anchor, the total at its start, and the height of its tallest item.
    let mut open: Vec<(usize, usize, usize)> = Vec::new();
    // Each anchor's size and height.
    let mut anchors = HashMap::new();
    for event in Parser::new_from_str(text) {
        let before = total;
        let (anchor, start, height) = match event.ok()?.0 {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, total, 0));
                (NO_ANCHOR, total, 0)
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, start, tallest) = open.pop()?;
                total += 1;
                (anchor, start, tallest + 1)
            }
            Event::Scalar(text, _, anchor, _) => {
                total += text.len() + 1;
                (anchor, before, 0)
            }
            Event::Alias(anchor) => {
                let &(size, height) = anchors.get(&anchor)?;
                total += size;
                (NO_ANCHOR, before, height)
            }
            _ => continue,
        };
        anchors.insert(anchor, (total - start, height));
        if let Some((_, _, tallest)) = open.last_mut() {
            *tallest = height.max(*tallest);
        }
        if total > MAX_EXPANDED_BYTES || open.len() + height > MAX_DEPTH {
            return None;
        }
    }
    Some(())
}

fn plain(node: &Yaml<'_>) -> Value {
    match node {
        Yaml::Value(Scalar::String(text)) => text.as_ref().into(),
        Yaml::Value(Scalar::Boolean(flag)) => (*flag).into(),
        Yaml::Value(Scalar::Integer(number)) => (*number).into(),
        Yaml::Value(Scalar::FloatingPoint(number)) => number.into_inner().into(),
        Yaml::Tagged(_, node) => plain(node),
        Yaml::Sequence(items) => items.iter().map(plain).collect(),
        Yaml::Mapping(entries) => {
            let (mut own, mut merged) = (Map::new(), Vec::new());
            for (key, value) in entries {
                match (plain(key), plain(value)) {
                    (key, Value::Array(tables)) if key == "<<" => merged.extend(tables),
                    (key, table) if key == "<<" => merged.push(table),
                    (Value::String(key), value) => drop(own.insert(key, value)),
                    (key, value) => drop(own.insert(key.to_string(), value)),
                }
            }
            for (key, value) in merged.iter().filter_map(Value::as_object).flatten() {
                own.entry(key).or_insert_with(|| value.clone());
            }
            own.into()
        }
        _ => Value::Null,
    }
}

/// A string, or the strings of a list.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

/// One entry of a document's top mapping, in block style.
pub(crate) fn write_entry(key: &str, value: &Value) -> String {
    // JSON is YAML, so the loader can turn a value into the nodes that the emitter takes.
    let json = serde_json::json!({ key: value }).to_string();
    let mut text = String::new();
    let loaded = Yaml::load_from_str(&json).unwrap_or_default();
    match loaded
        .first()
        .map(|it| YamlEmitter::new(&mut text).dump(it))
    {
        Some(Ok(())) => format!("{}\n", text.trim_start_matches("---\n")),
        _ => format!("{}: {value}\n", Value::from(key)),
    }
}
