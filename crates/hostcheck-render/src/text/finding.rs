//! One finding: its message, place, source and detail.

use hostcheck_protocol::{Finding, Location, counted, shorten, visible_line};
use unicode_width::UnicodeWidthStr;

use super::page::Page;
use super::page::Style::{self, Faint, Place, Plain};
use crate::words;

const MAX_SNIPPET_LINES: usize = 8;
const MAX_DETAIL_LINES: usize = 20;
const MAX_SOURCE_CHARS: usize = 160;
/// How much of a long line is kept before the column.
const LEAD_CHARS: usize = 40;

pub(super) fn write(page: &mut Page, finding: &Finding) {
    let style = Style::of(finding.severity);
    let mut message = finding.message.lines();
    let (label, code) = (
        format!("  {}", finding.severity),
        format!(" [{}] ", finding.code),
    );
    page.line(&[
        (style, &label),
        (Faint, &code),
        (Plain, message.next().unwrap_or_default()),
    ]);
    if let Some(location) = &finding.location {
        page.line(&[(Faint, "    at "), (Place, &words::place(location))]);
    }
    if let Some(test) = words::unnamed_test(finding) {
        page.line(&[(Faint, "    in "), (Plain, test)]);
    }
    if let Some(snippet) = &finding.snippet {
        source(page, snippet, finding.location.as_ref(), style);
    }
    quote(
        page,
        message.chain(
            finding
                .detail
                .iter()
                .flat_map(|detail| detail.trim_end().lines()),
        ),
    );
    if let Some(exemption) = &finding.exemption {
        page.line(&[
            (Faint, "    a contract allows this with "),
            (Plain, &exemption.to_string()),
        ]);
    }
}

/// Sets lines off behind a bar, so that none can pose as one of ours.
pub(super) fn quote<'a>(page: &mut Page, lines: impl Iterator<Item = &'a str>) {
    let lines: Vec<_> = lines.skip_while(|line| line.trim().is_empty()).collect();
    for line in lines.iter().take(MAX_DETAIL_LINES) {
        page.line(&[
            (Faint, "    ┆ "),
            (Plain, &shorten(&untab(line), 2 * MAX_SOURCE_CHARS)),
        ]);
    }
    if let more @ 1.. = lines.len().saturating_sub(MAX_DETAIL_LINES) {
        page.line(&[(Faint, &format!("    ┆ … {}", counted(more, "more line")))]);
    }
}

fn source(page: &mut Page, snippet: &str, location: Option<&Location>, style: Style) {
    let first = location
        .and_then(|location| location.line)
        .map(|line| line as usize);
    let lines: Vec<_> = snippet.trim_end().lines().collect();
    let shown = lines.len().min(MAX_SNIPPET_LINES);
    let width = first.map_or(0, |first| {
        (first + shown.saturating_sub(1)).to_string().len()
    });
    let gutter = |number: &str| format!("    {number:>width$} │ ");
    for (index, line) in lines[..shown].iter().enumerate() {
        let number = first
            .map(|first| (first + index).to_string())
            .unwrap_or_default();
        let (text, marker) = excerpt(line, location.filter(|_| index == 0));
        page.line(&[(Faint, &gutter(&number)), (Plain, &text)]);
        if let Some(marker) = marker {
            page.line(&[(Faint, &gutter("")), (style, &marker)]);
        }
    }
    if lines.len() > shown {
        page.line(&[(Faint, &gutter("")), (Faint, "…")]);
    }
}

/// Returns the part of a line worth showing, and the carets that go under it.
fn excerpt(line: &str, location: Option<&Location>) -> (String, Option<String>) {
    let chars: Vec<_> = line.chars().collect();
    let column = location.and_then(|location| (location.column? as usize).checked_sub(1));
    let column = column.filter(|column| *column < chars.len());
    let start = match column {
        Some(column) if chars.len() > MAX_SOURCE_CHARS => column.saturating_sub(LEAD_CHARS),
        _ => 0,
    };
    let end = chars.len().min(start + MAX_SOURCE_CHARS);
    let shown = |from: usize, to: usize| {
        visible_line(&untab(&String::from_iter(&chars[from..to]))).into_owned()
    };
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let marker = column.map(|column| {
        let length = location.and_then(|location| location.length).unwrap_or(1) as usize;
        let lead = usize::from(start > 0) + shown(start, column).width();
        " ".repeat(lead) + &"^".repeat(shown(column, end.min(column + length)).width().max(1))
    });
    (
        format!(
            "{}{}{}",
            cut(start > 0),
            shown(start, end),
            cut(end < chars.len())
        ),
        marker,
    )
}

pub(super) fn untab(line: &str) -> String {
    line.replace('\t', "    ")
}
