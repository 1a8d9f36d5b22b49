//! Finds the list of refused words in a Markdown document.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::UnclearItem;
use crate::hit::{Locator, single_spaced};

const HEADINGS: &[&str] = &[
    "words this instance does not use",
    "words this instance doesn t use",
];

/// Bullets that people type or paste, and that Markdown may not take for one.
const BULLETS: &[char] = &['-', '*', '+', '•', '◦', '▪', '‣', '·', '–', '—', '●'];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading(HeadingLevel),
    Item,
    /// A line of a paragraph or of an indented block.
    Line,
    /// A line of a fenced block, or a row of a table.
    Aside,
}

struct Block {
    kind: Kind,
    line: usize,
    text: String,
}

/// The line and text of each item of the list, and whatever was meant as one but is not.
pub(crate) fn items(markdown: &str) -> (Vec<(usize, String)>, Vec<UnclearItem>) {
    let (mut items, mut unclear, mut asides) = (Vec::new(), Vec::new(), Vec::new());
    let mut section = None;
    for Block { kind, line, text } in blocks(markdown) {
        let text = single_spaced(&text);
        let unclear_because = |reason| UnclearItem {
            text: text.clone(),
            reason,
            line,
        };
        match (kind, section) {
            (Kind::Heading(level), _) if likeness(&text) == Likeness::Same => section = Some(level),
            (Kind::Line, None)
                if likeness(&text) == Likeness::Same && text.split(' ').count() <= 7 =>
            {
                section = Some(HeadingLevel::H6);
            }
            (Kind::Heading(_), _) if likeness(&text) == Likeness::Mistyped => {
                section = None;
                unclear.push(unclear_because(
                    "the heading should be \"Words this instance does not use\"",
                ));
            }
            (Kind::Heading(level), Some(own)) if level <= own => section = None,
            (_, None) | (Kind::Heading(_), _) => {}
            _ if text.is_empty() => {}
            (Kind::Item, _) => items.push((line, text)),
            (Kind::Line, _) if text.starts_with(BULLETS) => {
                items.push((
                    line,
                    text.trim_start_matches(BULLETS).trim_start().to_owned(),
                ));
            }
            (Kind::Line, _) if text.to_lowercase().contains("(say ") && text.ends_with(')') => {
                items.push((line, text));
            }
            (Kind::Line, _) => {}
            (Kind::Aside, _) => asides.push(unclear_because(
                "it is in a table or a code block, not a list",
            )),
        }
    }
    // Beside a list, a table or a code block is an illustration.
    if items.is_empty() {
        unclear.extend(asides);
    }
    (items, unclear)
}

#[derive(PartialEq)]
enum Likeness {
    Same,
    Mistyped,
    Other,
}

fn likeness(heading: &str) -> Likeness {
    if heading.len() > 200 {
        return Likeness::Other;
    }
    let heading = single_spaced(
        &heading
            .to_lowercase()
            .replace(|c: char| !c.is_alphabetic(), " "),
    );
    if HEADINGS.iter().any(|known| heading.contains(known)) {
        Likeness::Same
    } else if strsim::levenshtein(&heading, HEADINGS[0]) <= 3 {
        Likeness::Mistyped
    } else {
        Likeness::Other
    }
}

/// The document as plain text, one block for each heading, item and other line.
fn blocks(markdown: &str) -> Vec<Block> {
    let mut locator = Locator::new(markdown);
    let mut blocks: Vec<Block> = Vec::new();
    let (mut list_depth, mut code) = (0_usize, None);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        let current = blocks
            .last()
            .map(|block| (block.kind, block.text.is_empty()));
        let (opened, text) = match &event {
            Event::Start(Tag::Heading { level, .. }) => (Some(Kind::Heading(*level)), ""),
            Event::Start(Tag::Item) => {
                list_depth += 1;
                (Some(Kind::Item), "")
            }
            Event::End(TagEnd::Item) => {
                list_depth -= 1;
                (Some(Kind::Line), "")
            }
            Event::Start(Tag::Paragraph) if current == Some((Kind::Item, true)) => continue,
            Event::Start(Tag::Paragraph) => (Some(Kind::Line), ""),
            Event::Start(Tag::TableRow) => (Some(Kind::Aside), ""),
            Event::Start(Tag::Table(_)) => (Some(Kind::Line), ""),
            Event::Start(Tag::CodeBlock(kind)) => {
                code = Some(if *kind == CodeBlockKind::Indented {
                    Kind::Line
                } else {
                    Kind::Aside
                });
                continue;
            }
            Event::End(TagEnd::CodeBlock) => {
                code = None;
                continue;
            }
            Event::Text(text) if let Some(kind) = code => {
                let lines = text.lines().zip(locator.advance_to(span.start).0..);
                blocks.extend(lines.map(|(text, line)| Block {
                    kind,
                    line,
                    text: text.to_owned(),
                }));
                continue;
            }
            Event::Text(text) | Event::Code(text) => (None, &**text),
            Event::SoftBreak | Event::HardBreak => {
                let next_line = markdown[span.end..].trim_start();
                let is_bulleted = next_line.starts_with(BULLETS) && !next_line.starts_with("**");
                if list_depth == 0 || is_bulleted {
                    blocks.push(Block {
                        kind: Kind::Line,
                        line: locator.advance_to(span.end).0,
                        text: String::new(),
                    });
                    continue;
                }
                (None, " ")
            }
            Event::End(TagEnd::TableCell) => (None, " "),
            _ => continue,
        };
        if let Some(kind) = opened {
            blocks.push(Block {
                kind,
                line: locator.advance_to(span.start).0,
                text: String::new(),
            });
        } else if let Some(block) = blocks.last_mut() {
            block.text.push_str(text);
        }
    }
    blocks
}
