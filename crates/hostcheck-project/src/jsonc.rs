//! JSON that may have comments and trailing commas, as `tsconfig.json` and `turbo.json` do.

use std::fmt;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

/// What the tools that read these files accept, and no more.
const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A longer one is not copied, since each key would repeat it.
const MAX_INDENT: usize = 16;

/// A text with only those line ends that our parser knows. TypeScript knows more, and would read
/// on after one of them in what we take for a comment.
pub(crate) fn with_plain_line_ends(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = text
        .split("\r\n")
        .map(|it| it.replace('\r', "\n"))
        .collect();
    let text = lines.join("\r\n");
    text.replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

/// The value of a text; `None` where it is empty or malformed.
pub(crate) fn parse(text: &str) -> Option<Value> {
    syntax_tree(text).map(Value::from)
}

fn syntax_tree(text: &str) -> Option<Node<'_>> {
    let text = text.trim_start_matches('\u{feff}');
    parse_to_ast(text, &CollectOptions::default(), &OPTIONS)
        .ok()?
        .value
}

/// An object's keys, each with its value as JSON without white space. It keeps their order, which
/// decides the meaning of `exports` and `imports`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Object(Vec<(String, String)>);

impl Object {
    /// `None` where the text is malformed or holds no object.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let mut object = Self::default();
        // As in JavaScript, the last of two equal keys holds.
        for property in properties(&text)? {
            object.set(&property.key, Some(&property.compact));
        }
        Some(object)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.as_str())
    }

    pub(crate) fn set(&mut self, key: &str, value: Option<&str>) {
        match (self.0.iter().position(|(name, _)| name == key), value) {
            (Some(at), Some(value)) => value.clone_into(&mut self.0[at].1),
            (Some(at), None) => drop(self.0.remove(at)),
            (None, Some(value)) => self.0.push((key.to_owned(), value.to_owned())),
            (None, None) => {}
        }
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        self.0.iter().map(|(key, _)| key.clone()).collect()
    }

    /// Gives each key that `steers` picks, by its name and its value here, the value of `base`.
    pub(crate) fn restore(&mut self, base: &Self, steers: impl Fn(&str, Option<&str>) -> bool) {
        for key in [self.keys(), base.keys()].concat() {
            if steers(&key, self.get(&key)) {
                self.set(&key, base.get(&key));
            }
        }
    }

    /// Lets `change` work on the object under `key`, beside the one that `base` has there.
    pub(crate) fn within(&mut self, base: &Self, key: &str, change: impl FnOnce(&mut Self, &Self)) {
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

    /// As a file in the layout of the first of `models`, with each value as one of them writes it. A
    /// formatter that checks the file, or a person who compares it, then sees only what changed.
    pub(crate) fn written_like(&self, models: &[&str]) -> String {
        let first = models.first().copied().unwrap_or_default();
        let newline = if first.contains("\r\n") { "\r\n" } else { "\n" };
        let mut lines = first.lines().skip(1);
        let is_indent = |text: &str| text.len() <= MAX_INDENT && text.trim_ascii().is_empty();
        match lines.find_map(|line| line.split_once('"').filter(|it| is_indent(it.0))) {
            Some((indent, _)) => self.laid_out(models, indent, newline) + newline,
            None => format!("{self}{newline}"),
        }
    }

    /// `line_start` is what stands before the closing brace.
    fn laid_out(&self, models: &[&str], indent: &str, line_start: &str) -> String {
        let written: Vec<_> = models
            .iter()
            .filter_map(|text| properties(text))
            .flatten()
            .collect();
        let inner = format!("{line_start}{indent}");
        let entry = |(key, value): &(String, String)| {
            let namesakes = || written.iter().filter(|it| it.key == *key);
            let text = match namesakes().find(|it| it.compact == *value) {
                Some(same) => same.text.to_owned(),
                None => Self::parse(value.as_bytes()).map_or(value.clone(), |object| {
                    let models: Vec<_> = namesakes().map(|it| it.text).collect();
                    object.laid_out(&models, indent, &inner)
                }),
            };
            format!("{inner}{}: {text}", Value::from(key.as_str()))
        };
        match self.0.is_empty() {
            true => "{}".to_owned(),
            false => {
                let entries: Vec<_> = self.0.iter().map(entry).collect();
                format!("{{{}{line_start}}}", entries.join(","))
            }
        }
    }
}

/// A key of an object, with its value as it is written and without white space.
struct Property<'t> {
    key: String,
    text: &'t str,
    compact: String,
}

/// `None` where the text is malformed or holds no object.
fn properties(text: &str) -> Option<Vec<Property<'_>>> {
    let text = text.trim_start_matches('\u{feff}');
    let Node::Object(object) = syntax_tree(text)? else {
        return None;
    };
    let properties = object.properties.iter().map(|it| Property {
        key: it.name.as_str().to_owned(),
        text: it.value.text(text),
        compact: compact(&it.value),
    });
    Some(properties.collect())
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

/// A value as JSON without white space or comments. The parser bounds its depth.
fn compact(node: &Node<'_>) -> String {
    let quoted = |text: &str| Value::from(text).to_string();
    match node {
        Node::StringLit(text) => quoted(&text.value),
        Node::NumberLit(number) => number.value.to_owned(),
        Node::BooleanLit(flag) => flag.value.to_string(),
        Node::NullKeyword(_) => "null".to_owned(),
        Node::Array(array) => {
            let items: Vec<String> = array.elements.iter().map(compact).collect();
            format!("[{}]", items.join(","))
        }
        Node::Object(object) => {
            let entries = object.properties.iter();
            let entries =
                entries.map(|it| format!("{}:{}", quoted(it.name.as_str()), compact(&it.value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
    }
}
