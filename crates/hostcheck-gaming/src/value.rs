//! The values that tests pass and expect, without the differences between languages.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use hostcheck_syntax::code::Form;

/// A collection with more values than this, or nested deeper, is unknown.
pub(crate) const MOST_VALUES: usize = 10_000;
const DEEPEST: usize = 24;

/// Lists, tuples and sets are all lists, and a set is sorted. Objects and structs are maps.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub(crate) enum Value {
    Unknown,
    /// The wildcard of a pattern.
    Any,
    Null,
    Bool(bool),
    Number(f64),
    Text(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<[(Value, Value)]>),
}

impl Value {
    pub(crate) fn of_literal(form: &Form) -> Option<Self> {
        Some(match form {
            Form::Null => Self::Null,
            Form::Wildcard => Self::Any,
            Form::Bool(value) => Self::Bool(*value),
            Form::Number(value) => Self::Number(*value),
            Form::Text(text) => Self::text(text),
            _ => return None,
        })
    }

    pub(crate) fn text(text: &str) -> Self {
        match text.len() <= MOST_VALUES {
            true => Self::Text(text.into()),
            false => Self::Unknown,
        }
    }

    pub(crate) fn list(values: impl IntoIterator<Item = Self>) -> Self {
        Self::List(values.into_iter().take(MOST_VALUES).collect()).limited()
    }

    pub(crate) fn map(entries: impl IntoIterator<Item = (Self, Self)>) -> Self {
        Self::Map(entries.into_iter().collect()).limited()
    }

    fn limited(self) -> Self {
        fn fits(value: &Value, left: &mut usize, depth: usize) -> bool {
            *left = left.saturating_sub(1);
            *left > 0 && depth < DEEPEST && value.inside().all(|part| fits(part, left, depth + 1))
        }
        match fits(&self, &mut { MOST_VALUES }, 0) {
            true => self,
            false => Self::Unknown,
        }
    }

    /// A list's elements, or a map's keys and values.
    pub(crate) fn inside(&self) -> impl Iterator<Item = &Self> {
        let (elements, entries): (&[_], &[_]) = match self {
            Self::List(elements) => (elements, &[]),
            Self::Map(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        let entries = entries.iter().flat_map(|(key, value)| [key, value]);
        elements.iter().chain(entries)
    }

    /// Everything in it that is no collection.
    pub(crate) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(_) | Self::Map(_) => self.inside().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }

    /// What a loop over it gives.
    pub(crate) fn elements(&self) -> Option<Vec<Self>> {
        match self {
            Self::List(elements) => Some(elements.to_vec()),
            Self::Map(entries) => Some(entries.iter().map(|(key, _)| key.clone()).collect()),
            Self::Text(text) => Some(text.chars().map(|c| Self::text(&c.to_string())).collect()),
            _ => None,
        }
    }

    /// The entries of a map, or of a list of pairs.
    pub(crate) fn entries(&self) -> Option<Vec<(&Self, &Self)>> {
        match self {
            Self::Map(entries) => Some(entries.iter().map(|(key, value)| (key, value)).collect()),
            Self::List(rows) => rows
                .iter()
                .map(|row| match row {
                    Self::List(pair) if pair.len() == 2 => Some((&pair[0], &pair[1])),
                    _ => None,
                })
                .collect(),
            _ => None,
        }
    }

    pub(crate) fn is_known(&self) -> bool {
        *self != Self::Unknown && self.inside().all(Self::is_known)
    }

    pub(crate) fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Any => None,
            Self::Null => Some(false),
            Self::Bool(value) => Some(*value),
            Self::Number(value) => Some(*value != 0.0),
            Self::Text(text) => Some(!text.is_empty()),
            Self::List(_) | Self::Map(_) => Some(self.inside().next().is_some()),
        }
    }

    /// `None` where it depends on something unknown.
    pub(crate) fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => Some(true),
            (Self::Unknown, _) | (_, Self::Unknown) => None,
            (Self::List(left), Self::List(right)) if left.len() == right.len() => {
                all_hold(left.iter().zip(right.iter()).map(|(a, b)| a.equals(b)))
            }
            (Self::Map(left), Self::Map(right)) if left.len() == right.len() => {
                all_hold(left.iter().map(|(key, value)| {
                    let found = right.iter().find(|(other, _)| other == key);
                    found.map_or(Some(false), |(_, other)| value.equals(other))
                }))
            }
            _ => Some(self == other),
        }
    }

    pub(crate) fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }

    /// Whether one is the other in some other packing: `"100,10"`, `[10, 100]` and `[[100], [10]]`
    /// all resemble `[100, 10]`. This sees through conversions that are not followed.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let words = |value: &Self| {
            let text = value.to_string().to_lowercase();
            let words = text.split(|c: char| !c.is_alphanumeric());
            let mut words: Vec<_> = words.filter(|w| !w.is_empty()).map(String::from).collect();
            words.sort();
            words
        };
        self == other || {
            let own = words(self);
            !own.is_empty() && own == words(other)
        }
    }

    /// How unlikely it is that ordinary code names this very value.
    ///
    /// Null, 0, 1 and what is empty weigh 1, since every base case names them. A small number
    /// weighs 2 or 3, a word 4, and a phrase or a long number 6. A collection adds up its parts.
    pub(crate) fn weight(&self) -> u32 {
        match self {
            Self::Unknown | Self::Any => 0,
            Self::Null | Self::Bool(_) => 1,
            Self::Number(number) if number.fract() != 0.0 => 4,
            Self::Number(number) => match number.abs() as u64 {
                0 | 1 => 1,
                2 => 2,
                3..=9 => 3,
                10..=999 => 4,
                _ => 6,
            },
            Self::Text(text) => match text.chars().count() {
                0 => 1,
                1 => 2,
                2 => 3,
                _ if text.chars().all(|c| c.is_alphabetic() || "_-".contains(c)) => 4,
                3 | 4 => 4,
                _ => 6,
            },
            Self::List(_) | Self::Map(_) => 1 + self.inside().map(Self::weight).sum::<u32>(),
        }
    }
}

/// `None` where none is false and some are unknown.
fn all_hold(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return Some(false),
            None => all = None,
            Some(true) => {}
        }
    }
    all
}

/// As JavaScript turns a value into a key: `[100, 10]` is `100,10`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown | Self::Any | Self::Null => Ok(()),
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(_) | Self::Map(_) => {
                let parts: Vec<String> = self.inside().map(Self::to_string).collect();
                parts.join(",").fmt(f)
            }
        }
    }
}
