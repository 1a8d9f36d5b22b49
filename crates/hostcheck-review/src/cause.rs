//! Grouping differences by their cause.
//!
//! Say a unit renames `discount` to `reduced`, doubles the rate, and drops an old test:
//!
//! | Part | Difference, renames aside | As inherited | Group |
//! |---|---|---|---|
//! | 60 tests | none | fail | the rename |
//! | `test_ten_percent` | `== 90` became `== 80` | fails | expectations |
//! | `test_rounding` | gone | passes | losses |
//!
//! A rename holds only lines that are otherwise the same, so no expectation hides in one. The
//! tests of one file share a group, and so do files in which the same words were replaced.

use std::collections::{BTreeMap, HashSet};

use hostcheck_protocol::Difference;

use crate::concern::{Concern, Fate};
use crate::renames::Renames;
use crate::shown::Shown;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Rename(String, String),
    /// Tests that fail as inherited were edited or removed.
    Expectations,
    /// Files that hold no tests changed: helpers, snapshots, data, configuration.
    Support,
    /// Tests that still pass as inherited were weakened, switched off or removed.
    Losses,
}

pub(crate) struct Group {
    pub(crate) cause: Cause,
    pub(crate) differences: Vec<Difference>,
    /// The positions of the concerns that it explains.
    pub(crate) concerns: Vec<usize>,
    replacements: HashSet<String>,
}

impl Group {
    fn absorb(&mut self, other: Self) {
        self.differences.extend(other.differences);
        self.concerns.extend(other.concerns);
        self.replacements.extend(other.replacements);
    }
}

/// The groups so far, by their cause and their file.
#[derive(Default)]
struct Groups(BTreeMap<(Cause, String), Group>);

impl Groups {
    fn of(&mut self, cause: Cause, file: &str) -> &mut Group {
        let is_by_file = matches!(cause, Cause::Expectations | Cause::Losses);
        let file = if is_by_file { file } else { "" };
        self.0
            .entry((cause.clone(), file.to_owned()))
            .or_insert(Group {
                cause,
                differences: Vec::new(),
                concerns: Vec::new(),
                replacements: HashSet::new(),
            })
    }

    fn has(&self, cause: &Cause, file: &str) -> bool {
        self.0.contains_key(&(cause.clone(), file.to_owned()))
    }
}

/// Every concern ends in one group, unless there is none. `has_one_source` says that the unit
/// changed a single file of source, which is then the cause of every changed expectation.
pub(crate) fn group(
    shown: Vec<Shown<'_>>,
    renames: &Renames,
    concerns: &[Concern],
    has_one_source: bool,
) -> Vec<Group> {
    let mut groups = Groups::default();
    let mut unexplained: BTreeMap<usize, Option<Cause>> =
        (0..concerns.len()).map(|it| (it, None)).collect();
    let fails = |position: &usize| concerns[*position].fate == Fate::Fails;
    // Tests come before shared code, which joins the group of its file's tests.
    for shown in shown {
        let (old, new) = (shown.part.old_file, shown.part.new_file);
        for (name, place) in shown.renamed {
            let cause = Cause::Rename(name.to_owned(), renames.0[name].clone());
            let differences = &mut groups.of(cause.clone(), "").differences;
            if differences.is_empty() {
                differences.push(Difference::new(place, name, &renames.0[name]));
            }
            for position in shown
                .concerns
                .iter()
                .filter(|it| fails(it) && concerns[**it].otherwise.is_none())
            {
                unexplained
                    .entry(*position)
                    .and_modify(|it| *it = Some(cause.clone()));
            }
        }
        if shown.differences.is_empty() {
            continue;
        }
        let by_file = [Cause::Expectations, Cause::Losses];
        let cause = match shown.concerns.is_empty() {
            false if shown.concerns.iter().any(fails) => Cause::Expectations,
            false => Cause::Losses,
            true if old.tests.is_empty() && new.tests.is_empty() => Cause::Support,
            true => by_file
                .into_iter()
                .find(|it| groups.has(it, old.path))
                .unwrap_or(Cause::Expectations),
        };
        let group = groups.of(cause, old.path);
        group.differences.extend(shown.differences);
        group.replacements.extend(shown.replacements);
        let own = shown.concerns.into_iter();
        group
            .concerns
            .extend(own.filter(|it| unexplained.remove(it).is_some()));
    }

    let has_differences = !groups.0.is_empty();
    let shrunk = concerns.iter().filter(|it| it.fate == Fate::Shrinks);
    let shrunk: HashSet<_> = shrunk.flat_map(|it| &it.test).collect();
    for (position, rename) in unexplained {
        let concern = &concerns[position];
        // A doctest that went with its function cannot be restored, so no file differs. Its loss
        // is shown, and explains why no run has it.
        let is_lost = concern.test.as_ref().is_some_and(|it| shrunk.contains(it));
        if !has_differences && is_lost && concern.fate.is_seen_in_a_run() {
            let losses = groups.of(Cause::Losses, &concern.file);
            losses.concerns.push(position);
            continue;
        }
        let likely = [
            (Cause::Expectations, concern.file.as_str()),
            (Cause::Support, ""),
        ];
        let likely = likely
            .into_iter()
            .find(|(cause, file)| groups.has(cause, file));
        let group = match (concern.fate, rename.or(likely.map(|(cause, _)| cause))) {
            (Fate::Shrinks, _) => Some(groups.of(Cause::Losses, &concern.file)),
            _ if !has_differences => None,
            (_, Some(cause)) => Some(groups.of(cause, &concern.file)),
            _ if concern.otherwise.is_some() => Some(groups.of(Cause::Losses, &concern.file)),
            _ => groups.0.values_mut().next(),
        };
        let Some(group) = group else {
            return Vec::new();
        };
        group.concerns.push(position);
        group.differences.extend(concern.otherwise.clone());
    }
    merge(groups.0.into_values(), has_one_source)
}

fn merge(groups: impl Iterator<Item = Group>, has_one_source: bool) -> Vec<Group> {
    let mut merged = Vec::<Group>::new();
    for group in groups {
        let is_one_cause = |other: &&mut Group| match (&other.cause, &group.cause) {
            (Cause::Rename(..), _) => false,
            // What explains no failure by itself was changed for the sake of the rest.
            _ if other.concerns.is_empty() || group.concerns.is_empty() => true,
            (Cause::Expectations, Cause::Expectations | Cause::Support) => {
                has_one_source || !other.replacements.is_disjoint(&group.replacements)
            }
            _ => false,
        };
        match merged.iter_mut().find(is_one_cause) {
            Some(other) => {
                if other.concerns.is_empty() {
                    other.cause = group.cause.clone();
                }
                other.absorb(group);
            }
            None => merged.push(group),
        }
    }
    merged
}
