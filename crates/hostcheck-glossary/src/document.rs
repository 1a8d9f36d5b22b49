//! Finds the list of refused words in a Markdown document.
//!
//! A list that is there but cannot be read must not look like no list, which would let every word
//! through. So a section that gives no item is reported, and so is a document that has no section
//! but has something very like its heading.

use pulldown_cmark::HeadingLevel;

use crate::UnclearItem;
use crate::blocks::{BULLETS, Block, Kind, blocks};
use crate::hit::single_spaced;

const HEADINGS: &[&str] = &[
    "words this instance does not use",
    "words this instance doesn t use",
];

/// A longer line is a sentence that mentions the heading.
const MAX_HEADING_WORDS: usize = 7;

const WRONG_HEADING: &str = "the heading should be \"Words this instance does not use\"";

/// The heading of the list, and the blocks under it.
struct Section<'a> {
    heading: &'a Block,
    level: HeadingLevel,
    body: Vec<&'a Block>,
}

/// The line and text of each item of the list, and whatever was meant as one but is not.
pub(crate) fn items(markdown: &str) -> (Vec<(usize, String)>, Vec<UnclearItem>) {
    let mut blocks = blocks(markdown);
    for block in &mut blocks {
        block.text = single_spaced(&block.text);
    }
    blocks.retain(|block| !block.text.is_empty() || matches!(block.kind, Kind::Heading(_)));

    let (sections, mut unclear) = sections(&blocks);
    if sections.is_empty() && unclear.is_empty() {
        unclear.extend(unread_heading(&blocks));
    }
    let mut items = Vec::new();
    for section in &sections {
        let count = items.len();
        for block in &section.body {
            items.extend(item_text(block).map(|text| (block.line, text.to_owned())));
        }
        unclear.extend(section.unread(items.len() > count));
    }
    (items, unclear)
}

/// The sections under the heading, and the headings that are mistyped.
fn sections(blocks: &[Block]) -> (Vec<Section<'_>>, Vec<UnclearItem>) {
    let (mut closed, mut mistyped) = (Vec::new(), Vec::new());
    let mut open: Option<Section> = None;
    for block in blocks {
        let section = |level| Section {
            heading: block,
            level,
            body: Vec::new(),
        };
        match (block.kind, &mut open) {
            (Kind::Heading(level), open) => match (likeness(&block.text), open) {
                // A title may repeat the heading that follows it.
                (Likeness::Same, Some(outer)) if outer.level < level => outer.level = level,
                (Likeness::Same, open) => closed.extend(open.replace(section(level))),
                (Likeness::Mistyped, open) => {
                    closed.extend(open.take());
                    mistyped.push(unclear(block, WRONG_HEADING));
                }
                (_, open) => closed.extend(open.take_if(|section| level <= section.level)),
            },
            (_, Some(section)) => section.body.push(block),
            (Kind::Line | Kind::Html { .. }, None)
                if is_short(block) && likeness(&block.text) == Likeness::Same =>
            {
                open = Some(section(HeadingLevel::H6));
            }
            (_, None) => {}
        }
    }
    closed.extend(open);
    (closed, mistyped)
}

fn item_text(block: &Block) -> Option<&str> {
    let text = block.text.as_str();
    match block.kind {
        Kind::Item => Some(text),
        Kind::Line if text.starts_with(BULLETS) => {
            Some(text.trim_start_matches(BULLETS).trim_start()).filter(|text| !text.is_empty())
        }
        Kind::Line if text.to_lowercase().contains("(say ") && text.ends_with(')') => Some(text),
        _ => None,
    }
}

impl Section<'_> {
    /// What may hold refused words that were not read.
    fn unread(&self, has_items: bool) -> Vec<UnclearItem> {
        let unread = self.body.iter().filter_map(|block| match block.kind {
            Kind::Html { is_list } if is_list || !has_items => {
                Some(unclear(block, "it is in HTML, not a Markdown list"))
            }
            // Beside a list, a table or a code block is an illustration.
            Kind::Aside if !has_items => Some(unclear(
                block,
                "it is in a table or a code block, not a list",
            )),
            _ => None,
        });
        let unread: Vec<_> = unread.collect();
        if has_items || !unread.is_empty() {
            return unread;
        }
        vec![match self.body.first() {
            Some(block) => unclear(block, "it is not a list; put \"- \" before each entry"),
            None => unclear(self.heading, "no list follows it; add one, or remove it"),
        }]
    }
}

/// In a document without the section, the first block that seems meant as its heading.
fn unread_heading(blocks: &[Block]) -> Option<UnclearItem> {
    blocks.iter().enumerate().find_map(|(at, block)| {
        let leads_a_list = blocks.get(at + 1).and_then(item_text).is_some();
        let is_heading = matches!(block.kind, Kind::Heading(_));
        let reason = match (likeness(&block.text), block.kind) {
            (Likeness::Other, _) => return None,
            (Likeness::Same, Kind::Aside) => "the heading is inside a code block or a table",
            (Likeness::Same, Kind::Item | Kind::Html { .. }) => WRONG_HEADING,
            (Likeness::Same, _) if leads_a_list || block.text.contains(':') => WRONG_HEADING,
            (Likeness::Mistyped, _) => WRONG_HEADING,
            (Likeness::Reworded, Kind::Item) => return None,
            _ if is_heading || (is_short(block) && leads_a_list) => WRONG_HEADING,
            (_, Kind::Aside) if block.text.starts_with('#') => WRONG_HEADING,
            _ => return None,
        };
        Some(unclear(block, reason))
    })
}

fn is_short(block: &Block) -> bool {
    block.text.split(' ').count() <= MAX_HEADING_WORDS
}

fn unclear(block: &Block, reason: &'static str) -> UnclearItem {
    UnclearItem {
        text: block.text.clone(),
        reason,
        line: block.line,
    }
}

#[derive(PartialEq)]
enum Likeness {
    Same,
    /// A few letters away.
    Mistyped,
    /// The same in other words, such as "Terms we never use".
    Reworded,
    Other,
}

fn likeness(heading: &str) -> Likeness {
    if heading.len() > 200 {
        return Likeness::Other;
    }
    let letters = (heading.to_lowercase()).replace(|c: char| !c.is_alphabetic(), " ");
    let heading = single_spaced(&letters);
    let has_any = |words: &[&str]| heading.split(' ').any(|word| words.contains(&word));
    if HEADINGS.iter().any(|known| heading.contains(known)) {
        Likeness::Same
    } else if strsim::levenshtein(&heading, HEADINGS[0]) <= 3 {
        Likeness::Mistyped
    } else if has_any(&["word", "words", "terms", "instance"])
        && has_any(&["not", "never", "don", "doesn"])
        && has_any(&["use", "uses", "used", "say"])
    {
        Likeness::Reworded
    } else {
        Likeness::Other
    }
}
