//! Where each piece of the base's Rust test code goes in the unit's tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use hostcheck_syntax::suite::{ItemKind, Role};

use super::layout::production_file_of;
use super::sources::{ItemId, Sources, label};
use super::{Exempt, Graft, Reader, Twin};
use crate::{Comparison, Location, TestName, compare};

pub(super) type Files = BTreeMap<String, Option<Vec<u8>>>;

pub(super) struct Plan<'p> {
    pub(super) base: &'p Sources,
    pub(super) unit: &'p Sources,
    pub(super) comparison: Comparison,
    exempt: Exempt<'p>,
    /// The names that a file no longer defines or imports.
    pub(super) moved: HashSet<&'p str>,
    /// The names of the outermost test-only items that only the unit has.
    pub(super) new_test_code: HashSet<&'p str>,
    /// The unit's test for each of the base's.
    pub(super) counterparts: HashMap<ItemId, ItemId>,
    /// The unit's production file for each of the base's.
    files: HashMap<usize, usize>,
    /// The unit's items that their file did not have, by key.
    arrivals: HashMap<&'p str, ItemId>,
}

/// A copy of one of the base's outermost test-only items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scion {
    /// The unit's production item that receives it.
    pub(super) anchor: ItemId,
    pub(super) root: ItemId,
    /// The unit's item that holds the same tests.
    pub(super) peer: Option<ItemId>,
    /// Whether it takes only the tests that moved there, and not the item's own place.
    pub(super) offshoot: bool,
}

pub(super) fn graft_rust(
    changed: &[&str],
    base: Reader<'_>,
    unit: Reader<'_>,
    exempt: Exempt<'_>,
    files: &mut Files,
    graft: &mut Graft,
) {
    let mut production = [BTreeSet::new(), BTreeSet::new()];
    for &path in changed {
        let declaring =
            [base, unit].map(|read| read(path).and_then(|_| production_file_of(path, read)));
        for (side, paths) in production.iter_mut().enumerate() {
            paths.extend(
                declaring
                    .iter()
                    .flatten()
                    .cloned()
                    .chain(declaring[side].is_none().then(|| path.to_owned())),
            );
        }
    }
    let mut unreadable = Vec::new();
    let (was, now) = (
        Sources::read(&production[0], base, &mut unreadable),
        Sources::read(&production[1], unit, &mut unreadable),
    );
    unreadable.sort_by(|a, b| a.path.cmp(&b.path));
    unreadable.dedup();
    let plan = Plan::new(&was, &now, exempt);
    graft.twins = plan.twins();
    files.extend(plan.write().into_iter().filter(|(path, bytes)| {
        // The host may undo a test file that moved with its module, so that one is always named.
        let is_moved_test_file = bytes.is_some()
            && was.file(path).is_none()
            && now
                .file(path)
                .is_some_and(|file| now.files[file].declared_by.is_some())
            && !changed.contains(&path.as_str());
        unreadable.iter().all(|file| file.path != *path)
            && (is_moved_test_file || *bytes != unit(path))
    }));
    graft.unreadable.extend(unreadable);
}

impl<'p> Plan<'p> {
    fn new(base: &'p Sources, unit: &'p Sources, exempt: Exempt<'p>) -> Self {
        let comparison = compare(&base.as_files(), &unit.as_files());
        let mut plan = Self {
            base,
            unit,
            comparison,
            exempt,
            moved: HashSet::new(),
            new_test_code: &test_code_names(unit) - &test_code_names(base),
            counterparts: HashMap::new(),
            files: HashMap::new(),
            arrivals: HashMap::new(),
        };
        for file in unit.production_files() {
            let was = base.file(&unit.files[file].path);
            let new = unit
                .items(file)
                .filter(|&id| was.is_none_or(|was| base.find(was, unit.key(id)).is_none()));
            plan.arrivals
                .extend(new.filter(|id| id.1 > 0).map(|id| (unit.key(id), id)));
        }
        for file in base.production_files() {
            let same = unit
                .file(&base.files[file].path)
                .filter(|&same| !unit.files[same].is_test_only());
            let kept: HashSet<_> = same
                .into_iter()
                .flat_map(|same| names_of(unit, same))
                .collect();
            plan.moved
                .extend(names_of(base, file).filter(|name| !kept.contains(name)));
            plan.files
                .extend(same.or_else(|| plan.renamed(file)).map(|now| (file, now)));
        }
        plan.pair_tests();
        plan
    }

    /// The new file that has most of the items of one that is gone.
    fn renamed(&self, file: usize) -> Option<usize> {
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        for &(now, _) in self
            .base
            .items(file)
            .filter(|&id| !self.base.is_test_code(id))
            .filter_map(|id| self.arrivals.get(self.base.key(id)))
        {
            *votes.entry(now).or_default() += 1;
        }
        votes
            .into_iter()
            .max_by_key(|&(_, count)| count)
            .map(|(now, _)| now)
    }

    /// The comparison's pairs of one role, each side as a file and a line.
    pub(super) fn pairs(&self, role: Role) -> impl Iterator<Item = [(usize, u32); 2]> {
        let Comparison {
            before,
            after,
            pairs,
            ..
        } = &self.comparison;
        pairs
            .forward
            .iter()
            .enumerate()
            .filter(move |&(old, _)| before.scopes[old].block.role == role)
            .filter_map(|(old, &new)| {
                let (was, now) = (
                    self.base.file(before.path(old))?,
                    self.unit.file(after.path(new?))?,
                );
                Some([
                    (was, before.scopes[old].block.line),
                    (now, after.scopes[new?].block.line),
                ])
            })
    }

    fn pair_tests(&mut self) {
        let by_line = |sources: &Sources| {
            let all = (0..sources.files.len()).flat_map(|file| sources.items(file));
            all.filter(|&id| is_test(sources, id))
                .map(|id| ((id.0, sources.item(id).line), id))
                .collect::<BTreeMap<_, _>>()
        };
        let (was, now) = (by_line(self.base), by_line(self.unit));
        // A macro starts above the tests in it.
        let at = |tests: &BTreeMap<(usize, u32), ItemId>, place: (usize, u32)| {
            tests
                .range((place.0, 0)..=place)
                .next_back()
                .map(|(_, &id)| id)
        };
        self.counterparts = self
            .pairs(Role::Test)
            .filter_map(|[old, new]| Some((at(&was, old)?, at(&now, new)?)))
            .collect();
    }

    /// What an item of the base's production code is in the unit.
    pub(super) fn successor(&self, id: ItemId) -> Option<ItemId> {
        let key = self.base.key(id);
        self.files
            .get(&id.0)
            .and_then(|&file| self.unit.find(file, key))
            .or_else(|| self.arrivals.get(key).copied())
    }

    /// Where a piece of test code belongs: with the code that it was beside, unless it has moved away.
    pub(super) fn destination(&self, id: ItemId) -> Option<ItemId> {
        self.counterparts
            .get(&id)
            .and_then(|&now| self.unit.anchor(now))
            .or_else(|| self.home(self.base.test_root(id)?))
    }

    fn home(&self, root: ItemId) -> Option<ItemId> {
        let anchor = self.base.anchor(root)?;
        let stayed = self
            .files
            .get(&root.0)
            .and_then(|&file| self.unit.find(file, self.base.key(root)));
        let travelled = self
            .arrivals
            .get(self.base.key(root))
            .copied()
            .filter(|_| self.base.item(root).kind != ItemKind::Module);
        let beside = stayed.or(travelled).and_then(|now| self.unit.anchor(now));
        beside
            .or_else(|| self.successor(anchor))
            .filter(|&anchor| self.unit.item(anchor).body.is_some())
    }

    pub(super) fn scions(&self) -> BTreeSet<Scion> {
        let mut peers: BTreeMap<(ItemId, ItemId), ItemId> = BTreeMap::new();
        for (&was, &now) in self.counterparts.iter().collect::<BTreeMap<_, _>>() {
            if let (Some(root), Some(anchor), Some(peer)) = (
                self.base.test_root(was),
                self.unit.anchor(now),
                self.unit.test_root(now),
            ) {
                peers.entry((root, anchor)).or_insert(peer);
            }
        }
        let mut scions = BTreeSet::new();
        for root in self
            .base
            .production_files()
            .flat_map(|file| self.base.test_roots(file))
        {
            let home = self.home(root);
            let elsewhere = peers
                .range((root, (0, 0))..=(root, (usize::MAX, 0)))
                .filter(|((_, anchor), _)| Some(*anchor) != home);
            scions.extend(elsewhere.map(|(&(_, anchor), &peer)| Scion {
                anchor,
                root,
                peer: Some(peer),
                offshoot: true,
            }));
            if let Some(anchor) = home {
                let namesake = self.unit.find(anchor.0, self.base.key(root));
                // A helper that the unit made part of the product is there already.
                if namesake.is_none_or(|item| {
                    self.unit.is_test_code(item) || self.has_production_twin(self.base, root)
                }) {
                    let peer = namesake
                        .filter(|&item| self.unit.is_test_code(item))
                        .or(peers.get(&(root, anchor)).copied());
                    scions.insert(Scion {
                        anchor,
                        root,
                        peer,
                        offshoot: false,
                    });
                }
            }
        }
        scions
    }

    pub(super) fn has_production_twin(&self, sources: &Sources, root: ItemId) -> bool {
        let key = sources
            .key(root)
            .rsplit_once('#')
            .map_or("", |(key, _)| key);
        let is_production =
            |twin: ItemId| !sources.is_test_code(twin) && !sources.item(twin).conditions.is_empty();
        (0..2)
            .filter_map(|repeat| sources.find(root.0, &format!("{key}#{repeat}")))
            .any(is_production)
    }

    /// Whether a test is exempt under its written name, or under the one that Cargo gives it.
    pub(super) fn is_exempt(&self, sources: &Sources, (file, item): ItemId, doctest: bool) -> bool {
        let source = &sources.files[file];
        let (package, module) = source.path.rsplit_once("src/").unwrap_or(("", ""));
        let modules = module
            .trim_end_matches(".rs")
            .split('/')
            .filter(|name| !matches!(*name, "" | "mod" | "lib" | "main"));
        let inline: Vec<_> = source
            .outline
            .ancestry(item)
            .iter()
            .map(|item| item.name.clone())
            .collect();
        let whole: Vec<_> = modules
            .map(str::to_owned)
            .chain(inline.iter().cloned())
            .collect();
        let named = |file: String, path: &[String]| match path.split_last() {
            Some((name, groups)) if !doctest => TestName {
                file,
                groups: groups.to_vec(),
                name: name.clone(),
            },
            _ => TestName {
                file,
                groups: vec!["doc".to_owned()],
                name: path.join("::"),
            },
        };
        let roots = if doctest {
            vec![source.path.clone()]
        } else {
            vec![
                format!("{package}src/lib.rs"),
                format!("{package}src/main.rs"),
            ]
        };
        (self.exempt)(&named(source.path.clone(), &inline))
            || roots
                .into_iter()
                .any(|root| (self.exempt)(&named(root, &whole)))
    }

    fn twins(&self) -> Vec<Twin> {
        let mut inherited: HashMap<&str, usize> = HashMap::new();
        for (_, text) in self
            .base
            .production_files()
            .flat_map(|file| &self.base.files[file].outline.test_switches)
        {
            *inherited.entry(text).or_default() += 1;
        }
        let mut twins = Vec::new();
        for file in self
            .unit
            .production_files()
            .map(|file| &self.unit.files[file])
        {
            for (line, text) in &file.outline.test_switches {
                match inherited.get_mut(text.as_str()).filter(|left| **left > 0) {
                    Some(left) => *left -= 1,
                    None => twins.push(Twin {
                        location: Location {
                            path: file.path.clone(),
                            line: *line,
                        },
                        text: text.clone(),
                    }),
                }
            }
        }
        twins
    }

    /// The unit's item beside `peer`'s that has the label of one of the base's.
    pub(super) fn labelled(&self, peer: Option<ItemId>) -> HashMap<String, ItemId> {
        peer.into_iter()
            .flat_map(|peer| self.unit.children(self.unit.content(peer)))
            .map(|id| (label(self.unit.item(id)), id))
            .collect()
    }
}

/// Whether an item is a test, or a macro call that may make some.
pub(super) fn is_test(sources: &Sources, id: ItemId) -> bool {
    let item = sources.item(id);
    let holds_state = matches!(item.name.as_str(), "thread_local" | "lazy_static");
    (item.kind == ItemKind::Test || item.kind == ItemKind::MacroCall && !holds_state)
        && sources.is_test_code(id)
}

/// The names that a file's production code defines or imports at the level of a module.
fn names_of(sources: &Sources, file: usize) -> impl Iterator<Item = &str> {
    let in_module = move |id: ItemId| {
        sources
            .item(id)
            .parent
            .is_some_and(|parent| sources.item((file, parent)).kind == ItemKind::Module)
    };
    let items = sources
        .items(file)
        .filter(move |&id| in_module(id) && !sources.is_test_code(id))
        .map(|id| sources.item(id));
    items.flat_map(super::imports::bound_by)
}

fn test_code_names(sources: &Sources) -> HashSet<&str> {
    let roots = sources
        .production_files()
        .flat_map(|file| sources.test_roots(file));
    roots.map(|root| sources.item(root).name.as_str()).collect()
}
