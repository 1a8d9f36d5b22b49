//! The unit's edits that only keep the suite attached to its source.
//!
//! Say a unit renames the private `_rate` to `_current_rate`. The inherited test that patches
//! `_rate` now fails, though nothing that it expects has changed. So that one edit is made in the
//! inherited text, and the suite runs again with the base's inputs and expected values. Whatever
//! else the unit did to the test is left out, and a bug that it hides still shows.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use hostcheck_syntax::regions::{Declaration, DeclarationKind};

use crate::alias;
use crate::align::{Part, Sides};
use crate::diff::{Edit, Line, Token, edits, replaced, tokens};
use crate::file::{ChangedText, UnitText};
use crate::renames::{Declared, Renames};

/// Words that lead to a module, and are no part of its path.
const ROUTE_WORDS: [&str; 7] = ["as", "crate", "from", "import", "index", "self", "super"];
const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
/// No more removed files than this are looked for among the added ones.
const MAX_MOVES: usize = 500;

/// What only the runs and the repository can tell.
pub struct WiringFacts<'a> {
    /// Whether part of the inherited suite did not build or load.
    pub did_not_build: bool,
    /// Whether any code or manifest of the base holds this text.
    pub base_mentions: &'a dyn Fn(&str) -> bool,
    /// Whether a relative import in this file fits only one of the unit's files, whatever its extension.
    pub fits_one_file: &'a dyn Fn(&str, &str) -> bool,
}

/// The inherited suite with the unit's wiring.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rewired {
    /// The text to write at each path, or `None` to remove the file.
    pub files: BTreeMap<String, Option<String>>,
    /// Each kind of edit that was made, in words.
    pub notes: BTreeSet<String>,
}

type Replacement = (Range<usize>, String);

/// Takes the unit's wiring into the inherited suite. The result is empty where there is none.
pub fn rewire(unit: &UnitText, facts: &WiringFacts<'_>) -> Rewired {
    let mut rewired = Rewired::default();
    let declared = Declared::new(&unit.source);
    // Renames go first, so that a line with a new name and a new member is seen for what it is.
    let suite = rename_private_names(&unit.suite, &declared, &mut rewired);
    let sides = Sides::new(&suite);
    let source = Source::new(&unit.source, &declared, facts);
    let mut by_file = BTreeMap::<&str, (&str, Vec<Replacement>)>::new();
    let mut moved_tests = Vec::new();
    for part in sides.parts() {
        let (old, new) = (part.old_file, part.new_file);
        for (replacement, note) in source.wiring_in(&part) {
            by_file
                .entry(old.path)
                .or_insert((old.text, Vec::new()))
                .1
                .push(replacement);
            rewired.notes.insert(note);
        }
        if part.test.is_none() && old.path != new.path && !source.moves.is_empty() {
            moved_tests.push((old, new.path));
        }
    }
    for (path, (text, replacements)) in by_file {
        rewired
            .files
            .insert(path.to_owned(), Some(replaced(text, replacements)));
    }
    // A test file that moved with its module finds that module only from its new place.
    for (old, to) in moved_tests {
        let text = rewired.files.insert(old.path.to_owned(), None).flatten();
        rewired
            .files
            .insert(to.to_owned(), text.or_else(|| Some(old.text.to_owned())));
        rewired.notes.insert(format!("{} moved to {to}", old.path));
    }
    rewired
}

fn rename_private_names(
    suite: &[ChangedText],
    declared: &Declared,
    rewired: &mut Rewired,
) -> Vec<ChangedText> {
    let sides = Sides::new(suite);
    let mut renames = Renames::find(declared, &sides.parts());
    renames.0.retain(|old, _| declared.was_private(old));
    let mut renamed = suite.to_vec();
    for (file, parsed) in renamed.iter_mut().zip(&sides.before) {
        let mut replacements = Vec::new();
        for (bytes, old, new) in renames.uses(parsed, &parsed.lines(0..parsed.text.len())) {
            replacements.push((bytes, new.to_owned()));
            rewired
                .notes
                .insert(format!("the private name `{old}` is now `{new}`"));
        }
        if !replacements.is_empty() {
            file.before = Some(replaced(parsed.text, replacements));
            rewired.files.insert(file.path.clone(), file.before.clone());
        }
    }
    renamed
}

/// What the unit did to the source, which the suite has to follow.
struct Source<'a> {
    /// Each moved file's old and new path.
    moves: Vec<(&'a str, &'a str)>,
    /// The new fields of private types.
    fields: HashSet<&'a str>,
    /// The words that only the unit's source has.
    new_words: HashSet<&'a str>,
    facts: &'a WiringFacts<'a>,
}

impl<'a> Source<'a> {
    fn new(source: &'a [ChangedText], declared: &'a Declared, facts: &'a WiringFacts<'a>) -> Self {
        let is_new_field = |it: &&Declaration| {
            let is_same = |old: &Declaration| (&old.name, &old.owner) == (&it.name, &it.owner);
            let is_its_owner = |old: &Declaration| Some(&old.name) == it.owner.as_ref();
            it.kind == DeclarationKind::Field
                && !declared.before.iter().any(is_same)
                && declared
                    .before
                    .iter()
                    .any(|old| is_its_owner(old) && old.is_private)
        };
        // Where a missing field still builds, a new one in a test is a new input or expectation.
        let fields = declared
            .after
            .iter()
            .filter(|_| facts.did_not_build)
            .filter(is_new_field);
        let words = |text: fn(&'a ChangedText) -> &'a Option<String>| -> HashSet<&str> {
            source
                .iter()
                .flat_map(text)
                .flat_map(|it| words_of(it))
                .collect()
        };
        Self {
            moves: moves(source),
            fields: fields.map(|it| it.name.as_str()).collect(),
            new_words: &words(|it| &it.after) - &words(|it| &it.before),
            facts,
        }
    }

    /// The wiring among a part's edits, as replacements in its old file, each with its note.
    fn wiring_in(&self, part: &Part<'_, '_>) -> Vec<(Replacement, String)> {
        let mut found = Vec::new();
        let is_support = part.old_file.tests.is_empty() && part.test.is_none();
        if is_support && let Some(keys) = alias::added_keys(part, self.facts.base_mentions) {
            let whole = (0..part.old_file.text.len(), part.new_file.text.to_owned());
            return vec![(whole, format!("the new alias `{keys}`"))];
        }
        for (before, after) in part.hunks() {
            if let ([], Some(first), Some(last)) = (before, after.first(), after.last()) {
                let text = &part.new_file.text[first.start..last.start + last.text.len()];
                let note = self
                    .new_members(&tokens(after))
                    .or_else(|| self.new_methods(part, after));
                let at = insertion_point(part, first);
                found.extend(
                    at.zip(note)
                        .map(|(at, note)| ((at..at, format!("\n{text}")), note)),
                );
                continue;
            }
            for edit in edits(before, after) {
                let members = edit
                    .removed
                    .is_empty()
                    .then(|| self.new_members(&edit.added));
                let note = members.flatten().or_else(|| self.new_path(part, &edit));
                let note = note.or_else(|| self.spelt_out_path(part, &edit));
                found.extend(replacement(part, &edit).zip(note));
            }
        }
        found
    }

    /// Whether `added` only gives values to new fields, as `, count: 1` does.
    fn new_members(&self, added: &[Token<'_>]) -> Option<String> {
        let (mut depth, mut starts_a_member, mut names) = (0_usize, true, Vec::new());
        for token in added {
            match token.text {
                "," if depth == 0 => starts_a_member = true,
                name if starts_a_member => {
                    names.push(*self.fields.get(name)?);
                    starts_a_member = false;
                }
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.checked_sub(1)?,
                ";" => return None,
                _ => {}
            }
        }
        (depth == 0 && !names.is_empty()).then(|| format!("the new field `{}`", names.join("`, `")))
    }

    /// Whether `added` only gives a fake the methods that the source has begun to use.
    fn new_methods(&self, part: &Part<'_, '_>, added: &[Line<'_>]) -> Option<String> {
        let lines = added.first()?.start..added.last().map(|it| it.start + it.text.len())?;
        let is_for_a_fake = |it: &&Declaration| {
            it.kind == DeclarationKind::Function
                && lines.contains(&it.bytes.start)
                && self.new_words.contains(it.name.as_str())
                && it
                    .owner
                    .as_ref()
                    .is_some_and(|owner| is_constructed(part, owner))
        };
        let methods: Vec<_> = part
            .new_file
            .declarations
            .iter()
            .filter(is_for_a_fake)
            .collect();
        // A diff can take the closing bracket above a method for the method's own.
        let is_theirs = |token: &Token<'_>| {
            !token.is_word() || methods.iter().any(|it| it.bytes.contains(&token.start))
        };
        let (first, all_theirs) = (methods.first()?, tokens(added).iter().all(is_theirs));
        all_theirs.then(|| format!("a fake's new method `{}`", first.name))
    }

    /// Whether an edit only spells a moved file's new path where the suite had its old one.
    fn new_path(&self, part: &Part<'_, '_>, edit: &Edit<'_>) -> Option<String> {
        let at = edit
            .removed
            .first()
            .or(edit.next.as_ref())
            .or(edit.previous.as_ref())?
            .start;
        let file = part.old_file;
        let qualifies = edit.next.is_some_and(|it| [".", ":"].contains(&it.text))
            || edit
                .added
                .last()
                .is_some_and(|it| [".", ":"].contains(&it.text));
        let names_a_module = file.is_in_an_import(at)
            || file.is_in_a_loaded_path(at)
            || file.names_code_at(at) && (file.is_in_a_string(at) || qualifies);
        let spells = |tokens: &[Token<'_>], path: &str| {
            let is_of_the_path =
                |word| ROUTE_WORDS.contains(&word) || words_of(path).any(|it| it == word);
            tokens
                .iter()
                .all(|it| "./:-".contains(it.text) || is_of_the_path(it.text))
        };
        let mut moves = self.moves.iter().filter(|_| names_a_module);
        let (from, to) =
            moves.find(|(from, to)| spells(&edit.removed, from) && spells(&edit.added, to))?;
        Some(format!("{from} moved to {to}"))
    }

    /// Whether an edit only ends an import's path with what ES modules need: `./cart` as `./cart.js`.
    fn spelt_out_path(&self, part: &Part<'_, '_>, edit: &Edit<'_>) -> Option<String> {
        let file = part.old_file;
        let quote = edit.next.filter(|it| ["'", "\""].contains(&it.text))?;
        let (_, path) = file.text[..quote.start].rsplit_once(quote.text)?;
        let added = String::from_iter(edit.added.iter().map(|it| it.text));
        let extension = added.strip_prefix("/index.").or(added.strip_prefix('.'))?;
        let is_spelt_out = edit.removed.is_empty()
            && SCRIPT_EXTENSIONS.contains(&extension)
            && path.starts_with('.')
            && file.is_in_an_import(quote.start)
            && (self.facts.fits_one_file)(file.path, path);
        is_spelt_out.then(|| "imports spell out their files' names".to_owned())
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty())
}

/// Each removed file with the added one that has most of its lines.
fn moves(source: &[ChangedText]) -> Vec<(&str, &str)> {
    let only = |this: fn(&ChangedText) -> &Option<String>,
                other: fn(&ChangedText) -> &Option<String>| {
        let files = source
            .iter()
            .filter(|file| other(file).is_none())
            .take(MAX_MOVES);
        let with_lines = files.filter_map(|file| {
            let lines = this(file)
                .as_ref()?
                .lines()
                .map(str::trim)
                .filter(|it| !it.is_empty());
            Some((file.path.as_str(), lines.collect::<HashSet<_>>()))
        });
        with_lines.collect::<Vec<_>>()
    };
    let added = only(|file| &file.after, |file| &file.before);
    let removed = only(|file| &file.before, |file| &file.after);
    let moved = removed.into_iter().filter_map(|(from, lines)| {
        let shared = added
            .iter()
            .map(|(to, new)| (new.intersection(&lines).count(), *to));
        let (count, to) = shared.max()?;
        (count * 2 > lines.len()).then_some((from, to))
    });
    moved.collect()
}

/// A fake is made by the tests, as `Store()` or `Store {}` is. A class that holds tests, or that
/// they inherit from, is made by the runner, and a new method there could be a hook.
fn is_constructed(part: &Part<'_, '_>, owner: &str) -> bool {
    let file = part.old_file;
    let holds_a_test = |it: &Declaration| {
        file.tests
            .iter()
            .any(|test| it.bytes.contains(&test.bytes.start))
    };
    let is_the_owner = |it: &&Declaration| it.name == owner;
    let mut bodies = file
        .tests
        .iter()
        .flat_map(|test| words_of(&file.text[test.bytes.clone()]));
    let is_called = file.text.matches(&format!("{owner}(")).count()
        > file.text.matches(&format!("class {owner}(")).count();
    !file
        .declarations
        .iter()
        .filter(is_the_owner)
        .any(holds_a_test)
        && (is_called
            || bodies.any(|word| word == owner)
            || file.text.contains(&format!("{owner}{{")))
}

/// The end of the old line after which the new lines from `first` on belong.
fn insertion_point(part: &Part<'_, '_>, first: &Line<'_>) -> Option<usize> {
    let mut position = part
        .after
        .iter()
        .position(|line| line.start == first.start)?;
    for (before, after) in part.hunks() {
        if after.first().is_some_and(|line| line.start == first.start) {
            break;
        }
        position = (position + before.len()).checked_sub(after.len())?;
    }
    let line = part.before.get(position.checked_sub(1)?)?;
    Some(line.start + line.text.len())
}

/// An edit as a replacement in the old file, with the spaces that the new file has around it.
fn replacement(part: &Part<'_, '_>, edit: &Edit<'_>) -> Option<Replacement> {
    let (old, new) = (part.old_file.text, part.new_file.text);
    let (Some(first), Some(last)) = (edit.added.first(), edit.added.last()) else {
        return Some((
            edit.removed.first()?.start..edit.removed.last()?.end(),
            String::new(),
        ));
    };
    let (spaced_before, spaced_after) = (
        new[..first.start].ends_with(char::is_whitespace),
        new[last.end()..].starts_with(' '),
    );
    let bytes = match (edit.removed.first(), edit.removed.last(), edit.previous) {
        (Some(first), Some(last), _) => first.start..last.end(),
        (_, _, Some(previous)) if !spaced_before || edit.next.is_none() => {
            previous.end()..previous.end()
        }
        _ => edit.next.map(|next| next.start..next.start)?,
    };
    let lacks_before =
        spaced_before && bytes.start > 0 && !old[..bytes.start].ends_with(char::is_whitespace);
    let lacks_after = spaced_after && !old[bytes.end..].starts_with(char::is_whitespace);
    let [leading, trailing] = [lacks_before, lacks_after].map(|lacks| if lacks { " " } else { "" });
    Some((
        bytes,
        format!("{leading}{}{trailing}", &new[first.start..last.end()]),
    ))
}
