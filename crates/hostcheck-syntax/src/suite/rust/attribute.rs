//! What the attributes before an item say of tests.

use crate::suite::Mark;
use crate::suite::tree::Node;

/// The attributes and doc comments before a node, in source order.
pub(super) fn preamble(node: Node<'_>) -> Vec<Node<'_>> {
    let leads = |before: &Node<'_>| {
        before.kind() == "attribute_item"
            || before.kind().ends_with("comment") && !is_inner(*before)
    };
    let mut found: Vec<_> = std::iter::successors(node.previous(), |before| before.previous())
        .take_while(leads)
        .collect();
    found.reverse();
    found
}

/// Whether a node is an attribute or doc comment of the module that it is in.
pub(super) fn is_inner(node: Node<'_>) -> bool {
    node.kind() == "inner_attribute_item"
        || node.kind().ends_with("comment") && node.text().get(2..3) == Some("!")
}

/// The text between an attribute's brackets, without white space.
pub(super) struct Attribute(String);

impl Attribute {
    /// Reads an attribute, or its brackets inside a macro. A comment reads as an empty one.
    pub(super) fn of(node: Node<'_>) -> Self {
        let inside = node
            .text()
            .trim_start_matches(['#', '!'])
            .strip_prefix('[')
            .and_then(|text| text.strip_suffix(']'));
        Self(inside.unwrap_or("").split_whitespace().collect())
    }

    fn name(&self) -> &str {
        let path = self.0.split(['(', '=']).next().unwrap_or("");
        path.rsplit("::").next().unwrap_or(path)
    }

    fn arguments(&self) -> &str {
        self.0
            .split_once('(')
            .and_then(|(_, rest)| rest.strip_suffix(')'))
            .unwrap_or("")
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.name() == name
    }

    pub(super) fn declares_test(&self) -> bool {
        let is_test = |name: &str| {
            matches!(
                name,
                "test" | "rstest" | "quickcheck" | "proptest" | "test_case" | "test_matrix"
            ) || name.ends_with("_test")
        };
        is_test(self.name())
            || self.is("cfg_attr")
                && split(self.arguments())
                    .into_iter()
                    .skip(1)
                    .any(|name| is_test(name.rsplit("::").next().unwrap_or(name)))
    }

    pub(super) fn is_row(&self) -> bool {
        self.is("test_case")
            || self.is("case") && !self.arguments().is_empty()
            || self.0.starts_with("case::")
    }

    /// Whether the item is compiled only for tests.
    pub(super) fn requires_test(&self) -> bool {
        self.is("cfg")
            && holds(self.arguments(), false, 0) == Some(false)
            && holds(self.arguments(), true, 0) != Some(false)
    }

    /// Whether the item is compiled or attributed differently for tests.
    pub(super) fn depends_on_test(&self) -> bool {
        let mentions =
            |predicate: &str| predicate.split(['(', ')', ',']).any(|word| word == "test");
        match split(self.arguments()).as_slice() {
            [predicate] if self.is("cfg") => {
                mentions(predicate) && holds(predicate, true, 0) != Some(true)
                    || self.requires_test()
            }
            [predicate, applied @ ..] if self.is("cfg_attr") => {
                mentions(predicate)
                    && applied
                        .iter()
                        .any(|attribute| attribute.starts_with("path="))
            }
            _ => false,
        }
    }

    pub(super) fn mark(&self) -> Option<Mark> {
        match self.name() {
            "ignore" => Some(Mark::Skip),
            "should_panic" => Some(Mark::ExpectFailure),
            "cfg" => match holds(self.arguments(), true, 0) {
                Some(true) => None,
                Some(false) => Some(Mark::Skip),
                None => Some(Mark::ConditionalSkip),
            },
            "cfg_attr" => {
                let parts = split(self.arguments());
                let applied = parts
                    .iter()
                    .skip(1)
                    .find_map(|text| Self((*text).to_owned()).unconditional_mark())?;
                match holds(parts.first()?, true, 0) {
                    Some(applies) => applies.then_some(applied),
                    None => Some(Mark::ConditionalSkip),
                }
            }
            _ => None,
        }
    }

    fn unconditional_mark(&self) -> Option<Mark> {
        if self.is("cfg_attr") {
            None
        } else {
            self.mark()
        }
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
