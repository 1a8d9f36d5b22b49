//! TOML manifests: read as plain values, and edited without disturbing the rest of the text.

use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use hostcheck_tree::{Files, ReadError};

/// A parsed TOML file.
#[derive(Clone, Debug, Default)]
pub struct Toml {
    document: DocumentMut,
    root: Value,
}

impl Toml {
    /// `None` where the text is malformed.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}');
        let document: DocumentMut = text.parse().ok()?;
        let root = plain_table(document.as_table());
        Some(Self { document, root })
    }

    /// A file of a tree. One that is absent or malformed has no keys.
    pub fn read(tree: &Files, path: &str) -> Result<Self, ReadError> {
        let parsed = tree.read(path)?.and_then(|bytes| Self::parse(&bytes));
        Ok(parsed.unwrap_or_default())
    }

    /// The value under nested keys, as the file was read; null where there is none.
    pub fn get(&self, keys: &[&str]) -> &Value {
        keys.iter().fold(&self.root, |value, key| &value[key])
    }

    /// Whether there is a value under nested keys.
    pub fn has(&self, keys: &[&str]) -> bool {
        !self.get(keys).is_null()
    }

    /// The keys and values of a table.
    pub fn entries<'a>(
        &'a self,
        keys: &[&str],
    ) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        let table = self.get(keys).as_object().into_iter().flatten();
        table.map(|(key, value)| (key.as_str(), value))
    }

    /// The items of an array.
    pub fn items(&self, keys: &[&str]) -> &[Value] {
        self.get(keys).as_array().map_or(&[], Vec::as_slice)
    }

    /// The strings of an array, or the words of a string.
    pub fn words(&self, keys: &[&str]) -> Vec<&str> {
        match self.get(keys) {
            Value::String(text) => text.split_whitespace().collect(),
            _ => self.items(keys).iter().filter_map(Value::as_str).collect(),
        }
    }
}

/// Changes to a TOML file.
pub(crate) struct Edit<'a> {
    original: &'a Toml,
    document: Option<DocumentMut>,
}

impl<'a> Edit<'a> {
    pub(crate) fn new(original: &'a Toml) -> Self {
        Self {
            original,
            document: None,
        }
    }

    /// Gives nested keys the value that they have in `other`.
    pub(crate) fn copy(&mut self, other: &Toml, keys: &[&str]) {
        self.set(keys, other.get(keys));
    }

    /// Sets a value, or removes it where it is null.
    pub(crate) fn set(&mut self, keys: &[&str], value: &Value) {
        if self.original.get(keys) != value {
            let original = || self.original.document.clone();
            let document = self.document.get_or_insert_with(original);
            set(document.as_table_mut(), keys, value);
        }
    }

    /// The new text; `None` where nothing changed.
    pub(crate) fn finish(self) -> Option<Vec<u8>> {
        Some(self.document?.to_string().into_bytes())
    }
}

fn set(table: &mut dyn TableLike, keys: &[&str], value: &Value) {
    match keys {
        [] => {}
        [key] => {
            table.remove(key);
            if !value.is_null() {
                table.insert(key, Item::Value(inline(value)));
            }
        }
        [key, rest @ ..] => {
            if !value.is_null() && !table.get(key).is_some_and(Item::is_table_like) {
                table.insert(key, Item::Value(InlineTable::new().into()));
            }
            if let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) {
                set(inner, rest, value);
            }
        }
    }
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => InlineTable::new().into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(inline).collect(),
        Value::Object(table) => table.iter().map(|(k, v)| (k, inline(v))).collect(),
    }
}

fn plain_table(table: &dyn TableLike) -> Value {
    let plain = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => plain_value(value),
        Item::Table(table) => plain_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| plain_table(table)).collect(),
    };
    table.iter().map(|(key, item)| (key, plain(item))).collect()
}

fn plain_value(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(plain_value).collect(),
        toml_edit::Value::InlineTable(table) => plain_table(table),
    }
}
