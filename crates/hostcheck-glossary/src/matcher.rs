//! Finds terms in prose with one hash lookup for each word, however many terms there are.

use std::collections::HashMap;
use std::ops::Range;

use crate::Term;
use crate::plural::plurals;
use crate::words::{fold_into, is_apostrophe, is_hyphen, words};

type WordId = usize;
type NodeId = usize;

const ROOT: NodeId = 0;

/// A trie whose edges are words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matcher {
    /// For each folded word or plural, the words that it is a form of, itself first.
    forms: HashMap<String, Vec<WordId>>,
    edges: HashMap<(NodeId, WordId), NodeId>,
    /// For each node, the terms that end there.
    endings: Vec<Vec<Ending>>,
}

#[derive(Clone, Debug)]
struct Ending {
    term: usize,
    /// What stands before, between and after the term's words, as in `.NET`, `I/O` or `C++`.
    marks: Vec<String>,
}

impl Matcher {
    pub(crate) fn new(terms: &[Term]) -> Self {
        let mut matcher = Self {
            endings: vec![Vec::new()],
            ..Self::default()
        };
        matcher.forms.reserve(terms.len() * 2);
        let mut ids = HashMap::with_capacity(terms.len());
        let mut folded = String::new();
        for (index, Term { word: text, .. }) in terms.iter().enumerate() {
            let (mut node, mut end, mut marks) = (ROOT, 0, Vec::new());
            for span in words(text) {
                marks.push(text[end..span.start].to_owned());
                end = span.end;
                fold_into(&text[span], &mut folded);
                let fresh = ids.len();
                let id = *ids.entry(folded.clone()).or_insert(fresh);
                if id == fresh {
                    matcher.add_forms(&folded, id);
                }
                node = *matcher.edges.entry((node, id)).or_insert_with(|| {
                    matcher.endings.push(Vec::new());
                    matcher.endings.len() - 1
                });
            }
            marks.push(text[end..].to_owned());
            if matcher.endings[node]
                .iter()
                .all(|ending| ending.marks != marks)
            {
                matcher.endings[node].push(Ending { term: index, marks });
            }
        }
        matcher
    }

    fn add_forms(&mut self, word: &str, id: WordId) {
        self.forms.entry(word.to_owned()).or_default().insert(0, id);
        for plural in plurals(word) {
            self.forms.entry(plural).or_default().push(id);
        }
    }

    fn ids_of(&self, word: &str, folded: &mut String) -> &[WordId] {
        fold_into(word, folded);
        self.forms.get(folded.as_str()).map_or(&[], Vec::as_slice)
    }

    /// Whether some word of `text` starts a term. If not, the text needs no closer look.
    pub(crate) fn may_match(&self, text: &str) -> bool {
        let mut folded = String::new();
        let mut starts_term = |word: &str| {
            self.ids_of(word, &mut folded)
                .iter()
                .any(|&id| self.edges.contains_key(&(ROOT, id)))
        };
        words(text).any(|span| {
            // In a docstring the `n` of `\n` is not part of the next word.
            let follows_escape = text[..span.start].ends_with('\\');
            let word = &text[span];
            starts_term(word)
                || follows_escape && word.strip_prefix(['n', 't']).is_some_and(&mut starts_term)
        })
    }

    /// The span and the term of each match. The longest match at a place wins.
    pub(crate) fn find(&self, prose: &str) -> Vec<(Range<usize>, usize)> {
        let mut folded = String::new();
        let (spans, ids): (Vec<_>, Vec<_>) = words(prose)
            .map(|span| (span.clone(), self.ids_of(&prose[span], &mut folded)))
            .unzip();
        let mut found = Vec::new();
        let mut first = 0;
        while first < spans.len() {
            let longest = self.longest(prose, &spans[first..], &ids[first..]);
            first += longest.map_or(1, |ending| {
                let count = ending.marks.len() - 1;
                let start = spans[first].start - ending.marks[0].len();
                let end = spans[first + count - 1].end + ending.marks[count].len();
                found.push((start..end, ending.term));
                count
            });
        }
        found
    }

    fn longest(&self, prose: &str, spans: &[Range<usize>], ids: &[&[WordId]]) -> Option<&Ending> {
        let mut longest = None;
        let mut nodes = vec![ROOT];
        for (last, ids) in ids
            .iter()
            .enumerate()
            .take_while(|(_, ids)| !ids.is_empty())
        {
            let edges = nodes
                .iter()
                .flat_map(|&node| ids.iter().map(move |&id| (node, id)));
            nodes = edges
                .filter_map(|edge| self.edges.get(&edge).copied())
                .collect();
            if nodes.is_empty() {
                break;
            }
            let mut endings = nodes.iter().flat_map(|&node| &self.endings[node]);
            longest = endings
                .find(|ending| ending.fits(prose, &spans[..=last]))
                .or(longest);
        }
        longest
    }
}

impl Ending {
    fn fits(&self, prose: &str, spans: &[Range<usize>]) -> bool {
        let ([before, between @ .., after], [first, ..], [.., last]) =
            (&self.marks[..], spans, spans)
        else {
            return false;
        };
        let rest = &prose[last.end..];
        // "won't" does not use the word "won".
        let is_negation = rest.strip_prefix(is_apostrophe).is_some_and(|it| {
            it.strip_prefix(['t', 'T'])
                .is_some_and(|it| !it.starts_with(char::is_alphanumeric))
        });
        let gaps = spans
            .windows(2)
            .map(|pair| &prose[pair[0].end..pair[1].start]);
        prose[..first.start].ends_with(before)
            && rest.starts_with(after)
            && !is_negation
            && between.iter().zip(gaps).all(|(mark, gap)| joins(mark, gap))
    }
}

/// Whether `gap` in the prose stands for `mark` in the term. A blank line ends any phrase.
fn joins(mark: &str, gap: &str) -> bool {
    let same = |(a, b): (char, char)| {
        a == b || is_hyphen(a) && is_hyphen(b) || is_apostrophe(a) && is_apostrophe(b)
    };
    if gap.matches('\n').count() > 1 {
        return false;
    }
    if mark == " " {
        let gap = gap.trim_matches('*');
        let hyphenated = gap
            .strip_prefix(is_hyphen)
            .is_some_and(|it| it.is_empty() || it.contains('\n') && it.trim().is_empty());
        return hyphenated || gap.trim().is_empty();
    }
    let (mark, gap) = if gap.contains('\n') {
        (mark.trim(), gap.trim())
    } else {
        (mark, gap)
    };
    mark.chars().count() == gap.chars().count() && mark.chars().zip(gap.chars()).all(same)
}
