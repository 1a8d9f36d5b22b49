//! Where two texts differ, by lines and by tokens.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Comparing takes time by the square of this. Past it, all between the first and the last
/// difference counts as changed. A deadline would give other ids on a busy machine.
const MAX_COMPARED: usize = 20_000;

/// A line of a file, or the part of one that lies inside or outside a test.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'t> {
    pub(crate) number: u32,
    /// Where it starts in its file.
    pub(crate) start: usize,
    pub(crate) text: &'t str,
}

/// A word, or one other character that is no space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub(crate) start: usize,
    pub(crate) text: &'t str,
}

impl Token<'_> {
    pub(crate) fn is_word(&self) -> bool {
        self.text.starts_with(is_in_a_word)
    }

    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(crate) fn tokens<'t>(lines: &[Line<'t>]) -> Vec<Token<'t>> {
    let mut tokens = Vec::new();
    for line in lines {
        let mut rest = line.text.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match is_in_a_word(first) {
                true => rest.find(|c| !is_in_a_word(c)).unwrap_or(rest.len()),
                false => first.len_utf8(),
            };
            let start = line.start + line.text.len() - rest.len();
            let text = &rest[..length];
            tokens.push(Token { start, text });
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// The positions of each run of items that differs, before and after.
pub(crate) fn differing<T: Hash + Ord>(before: &[T], after: &[T]) -> Vec<[Range<usize>; 2]> {
    let same = |(one, other): &(&T, &T)| one == other;
    let head = before.iter().zip(after).take_while(same).count();
    let (before, after) = (&before[head..], &after[head..]);
    let tail = before
        .iter()
        .rev()
        .zip(after.iter().rev())
        .take_while(same)
        .count();
    let (before, after) = (&before[..before.len() - tail], &after[..after.len() - tail]);
    let placed = |range: Range<usize>| range.start + head..range.end + head;
    if before.len() + after.len() > MAX_COMPARED {
        return vec![[0..before.len(), 0..after.len()].map(placed)];
    }
    let (mut runs, mut at) = (Vec::new(), [0, 0]);
    for step in capture_diff_slices(Algorithm::Patience, before, after) {
        let next = [
            at[0] + step.old_range().len(),
            at[1] + step.new_range().len(),
        ];
        if step.tag() != DiffTag::Equal {
            runs.push([at[0]..next[0], at[1]..next[1]].map(placed));
        }
        at = next;
    }
    runs
}

/// Some tokens that became others. Either list may be empty.
pub(crate) struct Edit<'t> {
    pub(crate) removed: Vec<Token<'t>>,
    pub(crate) added: Vec<Token<'t>>,
    /// The old tokens on both sides of it.
    pub(crate) previous: Option<Token<'t>>,
    pub(crate) next: Option<Token<'t>>,
}

/// The edits that turn one run of lines into another.
pub(crate) fn edits<'t>(before: &[Line<'t>], after: &[Line<'t>]) -> Vec<Edit<'t>> {
    let (before, after) = (tokens(before), tokens(after));
    let texts = |tokens: &[Token<'t>]| Vec::from_iter(tokens.iter().map(|it| it.text));
    let edit = |[old, new]: [Range<usize>; 2]| Edit {
        previous: before[..old.start].last().copied(),
        next: before.get(old.end).copied(),
        removed: before[old].to_vec(),
        added: after[new].to_vec(),
    };
    let runs = differing(&texts(&before), &texts(&after));
    runs.into_iter().map(edit).collect()
}

/// `text` with each range replaced. Of ranges that overlap, the first is taken.
pub(crate) fn replaced(text: &str, mut replacements: Vec<(Range<usize>, String)>) -> String {
    replacements.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut result, mut done) = (String::new(), 0);
    for (bytes, new) in replacements {
        if bytes.start >= done {
            result += &text[done..bytes.start];
            result += &new;
            done = bytes.end;
        }
    }
    result + &text[done..]
}
