//! The changes to review as a short diff, and the approvals that were given.

use hostcheck_protocol::Outcome;

use super::finding::{quote, untab};
use super::page::Page;
use super::page::Style::{Bad, Faint, Good, Place, Plain, Strong};
use crate::review::{DiffLine, approved, diff};

const MAX_LINES: usize = 200;

pub(super) fn write(page: &mut Page, outcome: &Outcome) {
    for approval in &outcome.approvals {
        page.heading(&format!("Approved by {}", approval.by));
        for change in approved(outcome, approval) {
            let id = format!("  {}  ", change.id.short());
            page.line(&[(Faint, &id), (Plain, &change.summary)]);
        }
        quote(page, approval.note.iter().flat_map(|note| note.lines()));
    }
    if !outcome.review.is_empty() {
        page.heading("Changes to review");
    }
    for change in &outcome.review {
        page.gap();
        let id = format!("  {}  ", change.id.short());
        page.line(&[(Strong, &id), (Plain, &change.summary)]);
        for line in diff(change, MAX_LINES) {
            let style = match line {
                DiffLine::Place(_) => Place,
                DiffLine::Removed(_) => Bad,
                DiffLine::Added(_) => Good,
                DiffLine::LeftOut(_) => Faint,
            };
            page.line(&[(Plain, "    "), (style, &untab(&line.marked()))]);
        }
    }
}
