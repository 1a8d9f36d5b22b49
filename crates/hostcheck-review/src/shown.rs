//! Which of the suite's differences a reviewer must see.
//!
//! A test that passed as inherited and lost nothing has been judged already, whatever the unit did
//! to it, and a new test takes nothing away. For every other test, only the unit's own run is
//! evidence. So all that could have steered that run is shown: the test's own text, the shared
//! code of its file, and each changed file that holds no tests.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hostcheck_protocol::{Difference, Location};
use hostcheck_shrink::TestLines;
use hostcheck_syntax::suite::{SuiteFile, TestName};

use crate::align::{Part, Sides};
use crate::concern::Concern;
use crate::diff::{Line, differing, edits, replaced, tokens};
use crate::file::Parsed;
use crate::renames::Renames;

/// Words of an import that name nothing.
const IMPORT_WORDS: [&str; 7] = ["as", "const", "from", "import", "require", "type", "use"];

/// What differs in one part, renames aside.
pub(crate) struct Shown<'a> {
    pub(crate) part: &'a Part<'a, 'a>,
    /// The positions of the concerns that are about this test.
    pub(crate) concerns: Vec<usize>,
    pub(crate) differences: Vec<Difference>,
    /// Each replacement of words in it, by which parts that changed alike are known.
    pub(crate) replacements: Vec<String>,
    /// Each renamed name that it uses, with a line that does.
    pub(crate) renamed: Vec<(&'a str, Location)>,
}

/// The parts that bear on `concerns`. `passed` are the tests that passed as inherited.
pub(crate) fn select<'a>(
    sides: &Sides<'_>,
    parts: &'a [Part<'a, 'a>],
    renames: &'a Renames,
    concerns: &[Concern],
    passed: &[TestName],
) -> Vec<Shown<'a>> {
    let locator = Locator::new(sides);
    let mut concerned = HashMap::<_, Vec<usize>>::new();
    let mut unplaced = HashSet::new();
    for (position, concern) in concerns.iter().enumerate() {
        match concern.test.as_ref().and_then(|test| locator.find(test)) {
            Some(place) => concerned.entry(place).or_default().push(position),
            None => drop(unplaced.insert(concern.file.as_str())),
        }
    }
    let passed: HashSet<_> = passed
        .iter()
        .filter_map(|test| locator.find(test))
        .collect();
    let rests_on_a_run = concerns
        .iter()
        .any(|concern| concern.fate.is_seen_in_a_run());

    let mut shown = Vec::new();
    for (part, test) in parts.iter().filter_map(|part| Some((part, part.test?))) {
        let places = || test.declared.iter().map(|line| (part.old_file.path, *line));
        let own = places().filter_map(|place| concerned.get(&place)).flatten();
        let own: Vec<usize> = own.copied().collect();
        let is_judged = !rests_on_a_run || places().any(|place| passed.contains(&place));
        if !own.is_empty() || !is_judged || unplaced.contains(part.old_file.path) {
            shown.push(compare(part, own, renames, |_, _| true));
        }
    }
    let with_concerns = shown.iter().filter(|it| !it.concerns.is_empty());
    let files = with_concerns.flat_map(|it| [it.part.old_file.path, it.part.new_file.path]);
    let involved: HashSet<&str> = files.chain(unplaced).collect();
    let words = shown.iter().flat_map(|it| tokens(&it.part.after));
    let used: HashSet<&str> = words.map(|token| token.text).collect();
    for part in parts.iter().filter(|part| part.test.is_none()) {
        let is_involved = involved.contains(part.old_file.path);
        let holds_tests = !part.old_file.tests.is_empty() || !part.new_file.tests.is_empty();
        let matters = |before: &[Line<'_>], after: &[Line<'_>]| match is_import(part, before, after)
        {
            _ if !holds_tests => true,
            true => is_involved && !only_lists_unused_names(before, after, &used),
            // Tests elsewhere may use this file's helpers, but not those that it has only now.
            false => is_involved || !before.is_empty(),
        };
        if is_involved || rests_on_a_run {
            shown.push(compare(part, Vec::new(), renames, matters));
        }
    }
    shown
}

/// Finds the line that declares a reported test.
struct Locator<'t>(HashMap<&'t str, TestLines>);

impl<'t> Locator<'t> {
    fn new(sides: &Sides<'t>) -> Self {
        let files = sides.before.iter().zip(sides.files);
        let with_tests = files.filter(|(parsed, _)| !parsed.tests.is_empty());
        let index = with_tests.map(|(it, file)| {
            let lines = TestLines::new(&SuiteFile::new(it.path, it.text, file.kind));
            (it.path, lines)
        });
        Self(index.collect())
    }

    fn find(&self, test: &TestName) -> Option<(&'t str, u32)> {
        let (path, lines) = self.0.get_key_value(test.file.as_str())?;
        Some((path, lines.line_of(test)?))
    }
}

fn is_import(part: &Part<'_, '_>, before: &[Line<'_>], after: &[Line<'_>]) -> bool {
    let sides = [(part.old_file, before), (part.new_file, after)];
    let all_in = sides.map(|(file, lines)| {
        tokens(lines)
            .iter()
            .all(|it| file.is_in_an_import(it.start))
    });
    all_in == [true, true]
}

/// Whether imports only gain or lose names that none of the shown tests uses, as for a new test.
fn only_lists_unused_names(before: &[Line<'_>], after: &[Line<'_>], used: &HashSet<&str>) -> bool {
    edits(before, after).iter().all(|edit| {
        let changed = || edit.removed.iter().chain(&edit.added);
        let is_whole = before.is_empty() || after.is_empty() || changed().any(|it| it.text == ",");
        let mut names = changed().filter(|it| it.is_word() && !IMPORT_WORDS.contains(&it.text));
        is_whole
            && (edit.removed.is_empty() || edit.added.is_empty())
            && names.all(|name| !used.contains(name.text))
    })
}

fn compare<'a>(
    part: &'a Part<'a, 'a>,
    concerns: Vec<usize>,
    renames: &'a Renames,
    matters: impl Fn(&[Line<'_>], &[Line<'_>]) -> bool,
) -> Shown<'a> {
    let mut shown = Shown {
        part,
        concerns,
        differences: Vec::new(),
        replacements: Vec::new(),
        renamed: Vec::new(),
    };
    // Both sides are renamed, since a module may have kept the name that its function lost.
    let renamed = |file: &Parsed<'_>, line: &Line<'_>| {
        let uses = renames.uses(file, &[*line]).into_iter();
        let within = |bytes: Range<usize>| bytes.start - line.start..bytes.end - line.start;
        replaced(
            line.text,
            uses.map(|(bytes, _, new)| (within(bytes), new.to_owned()))
                .collect(),
        )
    };
    let before = part.before.iter();
    let expected: Vec<_> = before
        .map(|it| retitled(part, it, renamed(part.old_file, it)))
        .collect();
    let found: Vec<_> = part
        .after
        .iter()
        .map(|it| renamed(part.new_file, it))
        .collect();
    let kept = if part.after.is_empty() {
        &[]
    } else {
        &part.before[..]
    };
    for (bytes, old, _) in renames.uses(part.old_file, kept) {
        if shown.renamed.iter().all(|(known, _)| *known != old) {
            shown
                .renamed
                .push((old, in_base(part, part.old_file.line_at(bytes.start))));
        }
    }
    for [old, new] in differing(&expected, &found) {
        let (before, after) = (&part.before[old], &part.after[new]);
        let location = match (before.first(), after.first()) {
            (_, Some(line)) => Location::new(part.new_file.path).with_line(line.number),
            (Some(line), None) => in_base(part, line.number),
            (None, None) => continue,
        };
        if !matters(before, after) {
            continue;
        }
        let text = |lines: &[Line<'_>]| Vec::from_iter(lines.iter().map(|it| it.text)).join("\n");
        let mut difference = Difference::new(location, text(before), text(after));
        difference.test = part.test.map(|test| test.title.clone());
        shown.differences.push(difference);
        shown.replacements.extend(replacements_in(before, after));
    }
    shown
}

fn in_base(part: &Part<'_, '_>, line: u32) -> Location {
    Location::new(part.old_file.path).with_line(line).in_base()
}

/// A test's title is no expectation, so the line that declares it is compared under the new one.
fn retitled(part: &Part<'_, '_>, line: &Line<'_>, text: String) -> String {
    match (part.test, part.new_title) {
        (Some(test), Some(title)) if test.declared.first() == Some(&line.number) => {
            text.replacen(&test.title, title, 1)
        }
        _ => text,
    }
}

fn replacements_in(before: &[Line<'_>], after: &[Line<'_>]) -> Vec<String> {
    if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    let spelt = edits(before, after).into_iter().filter_map(|edit| {
        let [old, new] =
            [&edit.removed, &edit.added].map(|it| String::from_iter(it.iter().map(|it| it.text)));
        // Two numbers or a comma can change alike by chance.
        let is_telling = [&old, &new]
            .iter()
            .any(|it| it.contains(char::is_alphabetic));
        is_telling.then(|| format!("{old}\n{new}"))
    });
    spelt.collect()
}
