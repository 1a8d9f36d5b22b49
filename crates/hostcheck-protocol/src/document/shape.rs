//! A first pass that refuses what typed reading would let by: a repeated key, or great depth.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::DocumentProblem;

/// How deeply a document's lists and objects may nest.
pub const MAX_DOCUMENT_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    depth: usize,
    /// serde's errors carry only text, so the typed cause is left here.
    problem: &'a Cell<Option<DocumentProblem>>,
}

impl<'a> Shape<'a> {
    pub(super) fn new(problem: &'a Cell<Option<DocumentProblem>>) -> Self {
        Self { depth: 0, problem }
    }

    fn refuse<E: de::Error>(self, problem: DocumentProblem) -> E {
        let error = E::custom(&problem);
        self.problem.set(Some(problem));
        error
    }

    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DOCUMENT_DEPTH {
            return Err(self.refuse(DocumentProblem::TooDeep));
        }
        Ok(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! allow {
    ($($visit:ident($($value:ty)?)),+) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<(), E> {
            Ok(())
        })+
    };
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    allow!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inside = self.inside()?;
        while items.next_element_seed(inside)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let inside = self.inside()?;
        let mut seen = HashSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if let Some(repeated) = seen.replace(key) {
                return Err(self.refuse(DocumentProblem::Duplicate(repeated)));
            }
            entries.next_value_seed(inside)?;
        }
        Ok(())
    }
}
