//! From a journal's lines to check records.

use std::collections::HashMap;
use std::io;

use hostcheck_state::{CheckRecord, Damage, Position, RecordKind, Verdict};
use serde::de::IgnoredAny;

use crate::journal::legible_values;
use crate::{Entry, KeyLines, LedgerError, View};

/// Reads an entry as a record, with its line's number.
pub(super) fn interpret(entry: Entry) -> Result<(u64, CheckRecord), Damage> {
    match entry {
        Entry::Damaged(damage) => Err(damage),
        Entry::Line(line) => {
            line.parse()
                .map(|record| (line.number(), record))
                .map_err(|mut damage| {
                    damage.kind = legible_kind(line.text().as_bytes());
                    damage
                })
        }
    }
}

/// Returns the one kind that a damaged line can have been of.
pub(super) fn legible_kind(content: &[u8]) -> Option<RecordKind> {
    let text = String::from_utf8_lossy(content);
    match serde_json::from_str::<HashMap<String, IgnoredAny>>(&text) {
        Ok(object) if !object.contains_key("kind") => {
            let all_legible = !object
                .keys()
                .any(|key| key.contains(char::REPLACEMENT_CHARACTER));
            return all_legible.then(RecordKind::default);
        }
        // Of records that ran together, one may be a verification, which names no kind.
        Err(_) if text.matches("\"entity\"").count() != 1 => return None,
        _ => {}
    }
    match legible_values(content, "kind")?.as_slice() {
        [kind] => RecordKind::from_wire(kind),
        _ => None,
    }
}

pub(super) fn latest(
    view: &View,
    entity: &str,
    kind: &RecordKind,
) -> Result<Option<CheckRecord>, LedgerError> {
    kind.validate()?;
    let mut doubt = None;
    for entry in view.lines_of(entity)?.rev() {
        match interpret(entry?) {
            Ok((_, record)) if record.kind == *kind => {
                return match doubt {
                    Some(damage) if record.verdict == Verdict::Ok => {
                        Err(view.journal().damaged(damage))
                    }
                    _ => Ok(Some(record)),
                };
            }
            Err(damage) if doubt.is_none() && damage.might_concern(entity, kind) => {
                doubt = Some(damage)
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Reads again the record that a snapshot of `view` saw at `position`.
pub(super) fn record_at(view: &View, position: Position) -> Result<CheckRecord, LedgerError> {
    let record = view
        .entry_at(position)
        .and_then(|entry| match entry.map(interpret) {
            Some(Ok((_, record))) => Ok(record),
            _ => Err(io::Error::other(format!(
                "line {} changed while it was being read",
                position.line
            ))),
        });
    record.map_err(|cause| view.journal().unreadable(cause))
}

/// One entity's records of every kind, oldest first, read as they are asked for.
///
/// A damaged line that might be the entity's is a [`LedgerError::Damaged`] in its place, and the
/// records after it still follow.
#[derive(Debug)]
pub struct History(pub(super) KeyLines);

impl History {
    fn record(&self, entry: Result<Entry, LedgerError>) -> Result<CheckRecord, LedgerError> {
        let (_, record) = interpret(entry?).map_err(|damage| self.0.journal().damaged(damage))?;
        Ok(record)
    }
}

impl Iterator for History {
    type Item = Result<CheckRecord, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|entry| self.record(entry))
    }
}

impl DoubleEndedIterator for History {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(|entry| self.record(entry))
    }
}
