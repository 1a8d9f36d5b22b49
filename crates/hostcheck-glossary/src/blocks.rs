//! A Markdown document as lines of plain text.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::hit::Locator;

/// Bullets that people type or paste, and that Markdown may not take for one.
pub(crate) const BULLETS: &[char] = &['-', '*', '+', '•', '◦', '▪', '‣', '·', '–', '—', '●'];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Heading(HeadingLevel),
    Item,
    /// A line of a paragraph or of an indented block.
    Line,
    /// A line of a fenced block, or a row of a table.
    Aside,
    /// A line of HTML.
    Html {
        /// Whether its block has a list.
        is_list: bool,
    },
}

pub(crate) struct Block {
    pub(crate) kind: Kind,
    pub(crate) line: usize,
    pub(crate) text: String,
}

/// The document as plain text, one block for each heading, item and other line.
pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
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
            Event::Start(Tag::HtmlBlock) => {
                let first_line = locator.advance_to(span.start).0;
                blocks.extend(html_lines(&markdown[span], first_line));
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

/// The lines of a block of HTML, without its tags and comments.
fn html_lines(html: &str, first_line: usize) -> Vec<Block> {
    let (mut text, mut rest, mut is_list) = (String::new(), html, false);
    while let Some((before, tag)) = rest.split_once('<') {
        let end = if tag.starts_with("!--") { "-->" } else { ">" };
        let (tag, after) = tag.split_once(end).unwrap_or((tag, ""));
        let name = tag.split_whitespace().next().unwrap_or_default();
        is_list |= ["li", "dt"].iter().any(|it| name.eq_ignore_ascii_case(it));
        text.extend([before, " "].into_iter().chain(tag.matches('\n')));
        rest = after;
    }
    text.push_str(rest);
    let lines = text.lines().zip(first_line..).map(|(text, line)| Block {
        kind: Kind::Html { is_list },
        line,
        text: text.to_owned(),
    });
    lines.collect()
}
