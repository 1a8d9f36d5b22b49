//! The changed files, and one side of a file read into its tests and the code around them.

use std::ops::Range;

use hostcheck_syntax::Language;
use hostcheck_syntax::regions::{Declaration, Regions};
use hostcheck_syntax::suite::{Block, BlockKind, CodeKind, SuiteFile, can_hold_tests};

use crate::diff::Line;

/// With these, a test names code in a string, as in `patch("cart.total")` or `spyOn(cart, 'total')`.
const PATCHING_WORDS: [&str; 6] = ["etattr", "import(", "mock", "patch", "spy", "stub"];

/// A function with one of these in its name loads a module, as `importFresh('./cart')` does.
const LOADING_WORDS: [&str; 4] = ["import", "proxyquire", "require", "rewire"];

/// A function that starts so is given an expected value, as `toHaveImport('./cart')` is.
const ASSERTING_STARTS: [&str; 6] = ["assert", "check", "expect", "should", "to", "verify"];

/// One file on both sides.
#[derive(Clone, Debug)]
pub struct ChangedText {
    /// Its path from the repository's root.
    pub path: String,
    /// What it held; `None` for a file that the unit added.
    pub before: Option<String>,
    /// What it holds; `None` for a file that the unit removed.
    pub after: Option<String>,
    /// Whether all of it serves the tests, or only its inline tests do.
    pub kind: CodeKind,
}

/// All that a unit changed.
#[derive(Clone, Debug, Default)]
pub struct UnitText {
    /// The tests and what steers them, as the inherited run had them and as the unit has them.
    pub suite: Vec<ChangedText>,
    /// The source code, as the base and the unit have it.
    pub source: Vec<ChangedText>,
}

/// An outermost test or a group of tests, and where its text is.
pub(crate) struct Span {
    pub(crate) bytes: Range<usize>,
    pub(crate) title: String,
    /// The lines that declare its tests. A macro or a loop can hold several.
    pub(crate) declared: Vec<u32>,
}

/// One side of a file. What cannot be parsed has no tests, and is compared line by line.
#[derive(Default)]
pub(crate) struct Parsed<'t> {
    pub(crate) path: &'t str,
    pub(crate) text: &'t str,
    pub(crate) tests: Vec<Span>,
    pub(crate) groups: Vec<Span>,
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) is_code: bool,
    imports: Vec<Range<usize>>,
    strings: Vec<Range<usize>>,
    /// The lines that hold the title of a test or a group.
    titles: Vec<u32>,
    line_starts: Vec<usize>,
}

impl<'t> Parsed<'t> {
    pub(crate) fn new(path: &'t str, text: Option<&'t str>, kind: CodeKind) -> Self {
        let text = text.unwrap_or_default();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let mut parsed = Self {
            path,
            text,
            line_starts: [0].into_iter().chain(breaks).collect(),
            ..Self::default()
        };
        let Some(regions) = regions(path, text) else {
            return parsed;
        };
        let blocks = SuiteFile::new(path, text, kind)
            .read()
            .unwrap_or_default()
            .blocks;
        parsed.tests = spans(&regions, &blocks, BlockKind::Test);
        parsed.groups = spans(&regions, &blocks, BlockKind::Group);
        let titled = blocks
            .iter()
            .filter(|it| matches!(it.kind, BlockKind::Test | BlockKind::Group));
        parsed.titles = titled.map(|block| block.line).collect();
        parsed.titles.sort_unstable();
        parsed.declarations = regions.declarations();
        (parsed.imports, parsed.strings) = (regions.imports(), regions.strings());
        parsed.is_code = true;
        parsed
    }

    /// The lines of `bytes`. The first keeps its indentation.
    pub(crate) fn lines(&self, bytes: Range<usize>) -> Vec<Line<'t>> {
        let mut start = self.text[..bytes.start].trim_end_matches([' ', '\t']).len();
        let pieces = self.text[start..bytes.end].split_inclusive('\n');
        let lines = pieces.zip(self.line_at(start)..).map(|(piece, number)| {
            let text = piece.trim_end_matches(['\r', '\n']);
            let line = Line {
                number,
                start,
                text,
            };
            start += piece.len();
            line
        });
        lines.collect()
    }

    /// The lines outside the spans that are `cut`.
    pub(crate) fn lines_around<'s>(&self, cut: impl Iterator<Item = &'s Span>) -> Vec<Line<'t>> {
        let mut cut: Vec<_> = cut.map(|span| span.bytes.clone()).collect();
        cut.sort_by_key(|bytes| bytes.start);
        let has_cuts = !cut.is_empty();
        let (mut lines, mut start) = (Vec::new(), 0);
        for bytes in cut
            .into_iter()
            .chain(Some(self.text.len()..self.text.len()))
        {
            lines.extend(self.lines(start..bytes.start.max(start)));
            start = start.max(bytes.end);
        }
        // Each cut leaves blank lines behind, which would pass for a change.
        lines.retain(|line| !has_cuts || !line.text.trim().is_empty());
        lines
    }

    pub(crate) fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    pub(crate) fn is_in_an_import(&self, offset: usize) -> bool {
        holder(&self.imports, offset).is_some()
    }

    pub(crate) fn is_in_a_string(&self, offset: usize) -> bool {
        holder(&self.strings, offset).is_some()
    }

    /// Whether `offset` is in a relative path that a loader of modules takes first.
    pub(crate) fn is_in_a_loaded_path(&self, offset: usize) -> bool {
        holder(&self.strings, offset).is_some_and(|string| {
            let path = self.text[string.clone()].trim_start_matches(['"', '\'', '`']);
            let call = self.text[..string.start].trim_end().strip_suffix('(');
            let name = call.and_then(|call| call.rsplit(|c: char| !c.is_alphanumeric()).next());
            let name = name.unwrap_or_default().to_lowercase();
            (path.starts_with("./") || path.starts_with("../"))
                && LOADING_WORDS.iter().any(|word| name.contains(word))
                && !ASSERTING_STARTS.iter().any(|it| name.starts_with(it))
        })
    }

    /// Whether a word at `offset` can be the name of some code. In a string it is as a rule data,
    /// such as an expected value.
    pub(crate) fn names_code_at(&self, offset: usize) -> bool {
        if !self.is_code || !self.is_in_a_string(offset) || self.is_in_an_import(offset) {
            return self.is_code;
        }
        let number = self.line_at(offset);
        let start = self.line_starts[number as usize - 1];
        let start = self
            .text
            .ceil_char_boundary(start.max(offset.saturating_sub(200)));
        let leading = self.text[start..offset].to_lowercase();
        let opens_the_line = leading.matches(['"', '\'', '`']).count() == 1;
        let asserts = leading.contains("assert") || leading.contains("expect");
        leading.trim_start().starts_with(">>>")
            || opens_the_line && !asserts && self.titles.binary_search(&number).is_ok()
            || opens_the_line && !asserts && PATCHING_WORDS.iter().any(|it| leading.contains(it))
    }
}

pub(crate) fn regions<'t>(path: &str, text: &'t str) -> Option<Regions<'t>> {
    let language = Language::of_path(path).filter(|_| can_hold_tests(path))?;
    Regions::new(language, text).ok()
}

fn holder(sorted: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let next = sorted.partition_point(|range| range.end <= offset);
    sorted.get(next).filter(|range| range.contains(&offset))
}

/// The statements that hold the blocks of one kind. A test inside another is part of that one.
fn spans(regions: &Regions<'_>, blocks: &[Block], kind: BlockKind) -> Vec<Span> {
    let of_the_kind = blocks.iter().filter(|block| block.kind == kind);
    let mut placed: Vec<_> = of_the_kind
        .filter_map(|block| Some((regions.statement_at(block.offset)?, block)))
        .collect();
    placed.sort_by_key(|(bytes, _)| (bytes.start, usize::MAX - bytes.end));
    let mut spans = Vec::<Span>::new();
    for (bytes, block) in placed {
        match spans.last_mut() {
            Some(outer) if kind == BlockKind::Test && bytes.start < outer.bytes.end => {
                outer.declared.push(block.line);
                outer.bytes.end = outer.bytes.end.max(bytes.end);
            }
            _ => spans.push(Span {
                bytes,
                title: block.title.text.clone(),
                declared: vec![block.line],
            }),
        }
    }
    spans
}
