//! What an attribute says of tests, and of the builds that have its item.

/// An attribute, read from its text, since inside a macro the grammar gives only tokens.
pub(crate) struct Attribute<'s> {
    /// The text between its brackets.
    written: &'s str,
    /// The same without white space.
    compact: String,
}

impl<'s> Attribute<'s> {
    /// Reads an attribute, or its brackets inside a macro. A comment reads as an empty one.
    pub(crate) fn new(text: &'s str) -> Self {
        let inside = text
            .trim_start_matches(['#', '!'])
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'));
        Self::from_content(inside.unwrap_or(""))
    }

    fn from_content(written: &'s str) -> Self {
        Self {
            written,
            compact: written.split_whitespace().collect(),
        }
    }

    /// The file that a `#[path = "…"]` names.
    pub(crate) fn path(&self) -> Option<&'s str> {
        let (_, value) = self.written.split_once('=').filter(|_| self.is("path"))?;
        Some(value.split_once('"')?.1.rsplit_once('"')?.0)
    }

    /// Whether a `cfg_attr` gives a module a `#[path]`.
    pub(crate) fn applies_path(&self) -> bool {
        self.applied().iter().any(|applied| applied.is("path"))
    }

    /// Whether a `cfg_attr` adds a string to the documentation, and does nothing else.
    pub(crate) fn applies_only_docs(&self) -> bool {
        let (condition, rest) = self.arguments().split_once(",doc=").unwrap_or_default();
        self.is("cfg_attr")
            && split(condition).len() == 1
            && rest.trim_start_matches(['r', '#']).starts_with('"')
            && rest.trim_end_matches([',', '#']).ends_with('"')
    }

    pub(crate) fn name(&self) -> &str {
        let path = self.compact.split(['(', '=']).next().unwrap_or("");
        path.rsplit("::").next().unwrap_or(path)
    }

    /// What its parentheses hold, without white space.
    pub(crate) fn arguments(&self) -> &str {
        self.compact
            .split_once('(')
            .and_then(|(_, rest)| rest.strip_suffix(')'))
            .unwrap_or("")
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name() == name
    }

    pub(crate) fn declares_test(&self) -> bool {
        let is_test = |name: &str| {
            matches!(
                name,
                "test" | "rstest" | "quickcheck" | "proptest" | "test_case" | "test_matrix"
            ) || name.ends_with("_test")
        };
        is_test(self.name()) || self.applied().iter().any(|applied| is_test(applied.name()))
    }

    pub(crate) fn is_row(&self) -> bool {
        self.is("test_case")
            || self.is("case") && !self.arguments().is_empty()
            || self.compact.starts_with("case::")
    }

    /// Whether the item is compiled only for tests.
    pub(crate) fn requires_test(&self) -> bool {
        self.is("cfg")
            && holds(self.arguments(), false, 0) == Some(false)
            && holds(self.arguments(), true, 0) != Some(false)
    }

    /// Whether the item is compiled or attributed differently for tests.
    pub(crate) fn depends_on_test(&self) -> bool {
        let mentions =
            |predicate: &str| predicate.split(['(', ')', ',']).any(|word| word == "test");
        match split(self.arguments()).as_slice() {
            [predicate] if self.is("cfg") => {
                mentions(predicate) && holds(predicate, true, 0) != Some(true)
                    || self.requires_test()
            }
            [predicate, ..] => mentions(predicate) && self.applies_path(),
            _ => false,
        }
    }

    /// For a `cfg` or `cfg_attr`, whether its predicate holds. `None` where that depends on more
    /// than whether tests are being built.
    pub(crate) fn holds(&self, under_test: bool) -> Option<bool> {
        holds(split(self.arguments()).first()?, under_test, 0)
    }

    /// The attributes that a `cfg_attr` applies.
    pub(crate) fn applied(&self) -> Vec<Attribute<'_>> {
        let list = if self.is("cfg_attr") {
            self.arguments()
        } else {
            ""
        };
        let applied = split(list).into_iter().skip(1);
        applied.map(Attribute::from_content).collect()
    }
}

/// The value of a `cfg` predicate where only `test` is known.
fn holds(predicate: &str, test: bool, depth: u8) -> Option<bool> {
    let Some((operator, rest)) = predicate.split_once('(').filter(|_| depth < 8) else {
        return match predicate {
            "test" | "doctest" => Some(test),
            "true" => Some(true),
            "false" | "FALSE" => Some(false),
            _ => None,
        };
    };
    let values: Vec<_> = split(rest.strip_suffix(')')?)
        .into_iter()
        .map(|part| holds(part, test, depth + 1))
        .collect();
    let decisive = match operator {
        "not" => return values.first()?.map(|value| !value),
        "any" => true,
        "all" => false,
        _ => return None,
    };
    if values.contains(&Some(decisive)) {
        Some(decisive)
    } else {
        (!values.contains(&None)).then_some(!decisive)
    }
}

/// Splits a list at the commas outside its parentheses.
fn split(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let at_comma = |c: char| {
        depth = match c {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            _ => depth,
        };
        c == ',' && depth == 0
    };
    list.split(at_comma)
        .filter(|part| !part.is_empty())
        .collect()
}
