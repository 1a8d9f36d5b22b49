//! Names that the source and the suite changed together.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hostcheck_syntax::regions::Declaration;

use crate::align::Part;
use crate::diff::{Line, edits, tokens};
use crate::file::{ChangedText, Parsed, regions};

/// What the changed source declares, before and after.
pub(crate) struct Declared {
    pub(crate) before: Vec<Declaration>,
    pub(crate) after: Vec<Declaration>,
}

impl Declared {
    pub(crate) fn new(source: &[ChangedText]) -> Self {
        let side = |text: fn(&ChangedText) -> &Option<String>| {
            let parsed = source
                .iter()
                .filter_map(|it| regions(&it.path, text(it).as_ref()?));
            parsed.flat_map(|file| file.declarations()).collect()
        };
        Self {
            before: side(|file| &file.before),
            after: side(|file| &file.after),
        }
    }

    /// The names that only the base declares, and those that only the unit does.
    pub(crate) fn gone_and_new(&self) -> [BTreeSet<&str>; 2] {
        let [before, after] = [&self.before, &self.after]
            .map(|side| BTreeSet::from_iter(side.iter().map(|it| it.name.as_str())));
        [&before - &after, &after - &before]
    }

    /// Whether every old declaration of a name is private.
    pub(crate) fn was_private(&self, name: &str) -> bool {
        let mut named = self.before.iter().filter(|it| it.name == name);
        named.all(|it| it.is_private)
    }
}

/// Each old name with its new one.
#[derive(Default)]
pub(crate) struct Renames(pub(crate) BTreeMap<String, String>);

impl Renames {
    /// A name was renamed if the source no longer declares it, and the suite now has one and the
    /// same name in its place, which the source did not declare before. So `RED` becoming `GREEN`
    /// in an assertion is no rename while the source has both.
    pub(crate) fn find(declared: &Declared, parts: &[Part<'_, '_>]) -> Self {
        let [gone, new] = declared.gone_and_new();
        let mut candidates = BTreeMap::<&str, BTreeSet<&str>>::new();
        for part in parts.iter().filter(|_| !gone.is_empty() && !new.is_empty()) {
            for edit in part
                .hunks()
                .into_iter()
                .flat_map(|(old, new)| edits(old, new))
            {
                if let ([from], [to]) = (&edit.removed[..], &edit.added[..])
                    && gone.contains(from.text)
                    && new.contains(to.text)
                    && part.old_file.names_code_at(from.start)
                {
                    candidates.entry(from.text).or_default().insert(to.text);
                }
            }
        }
        let plain = candidates.into_iter().filter(|(_, to)| to.len() == 1);
        let pairs =
            plain.filter_map(|(from, to)| Some((from.to_owned(), (*to.first()?).to_owned())));
        Self(pairs.collect())
    }

    /// Where `lines` of `file` have an old name, with that name and its new one.
    pub(crate) fn uses(
        &self,
        file: &Parsed<'_>,
        lines: &[Line<'_>],
    ) -> Vec<(Range<usize>, &str, &str)> {
        let lines = if self.0.is_empty() { &[] } else { lines };
        let named = tokens(lines).into_iter().filter_map(|token| {
            let (old, new) = self.0.get_key_value(token.text)?;
            let is_code = file.names_code_at(token.start);
            is_code.then(|| (token.start..token.end(), old.as_str(), new.as_str()))
        });
        named.collect()
    }
}
