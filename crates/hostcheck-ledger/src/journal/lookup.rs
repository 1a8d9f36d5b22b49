use std::collections::VecDeque;
use std::io;
use std::ops::Range;

use hostcheck_state::Position;

use super::{Entry, Journal, View, index};
use crate::LedgerError;

/// The lines of one key and the damaged lines that might be, from either end.
#[derive(Debug)]
pub struct KeyLines {
    view: View,
    key: String,
    candidates: VecDeque<Position>,
    /// The offsets that neither end has passed yet.
    unread: Range<u64>,
    from_index: bool,
}

impl KeyLines {
    pub(super) fn find(view: &View, key: &str) -> io::Result<Self> {
        let from_index = view.journal.indexed;
        let candidates = if from_index {
            index::look_up(view, key)?
        } else {
            index::search(view, key)?
        };
        let (view, key) = (view.clone(), key.to_owned());
        Ok(Self {
            unread: 0..view.end,
            view,
            key,
            candidates: candidates.into(),
            from_index,
        })
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.view.journal
    }

    fn step(&mut self, newest_first: bool) -> io::Result<Option<Entry>> {
        loop {
            let next = if newest_first {
                self.candidates.pop_back()
            } else {
                self.candidates.pop_front()
            };
            let Some(position) = next else {
                return Ok(None);
            };
            let entry = self.view.entry_at(position)?;
            let Some(entry) = entry.filter(|entry| index::would_list(entry, &self.key)) else {
                self.search_again()?;
                continue;
            };
            if newest_first {
                self.unread.end = position.offset;
            } else {
                self.unread.start = position.offset + 1;
            }
            if entry.might_concern(&self.key) {
                return Ok(Some(entry));
            }
        }
    }

    /// The index pointed at something else, so the file was edited under it.
    fn search_again(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.from_index) {
            return Err(io::Error::other(
                "the file was rewritten while it was being read",
            ));
        }
        index::discard(&self.view);
        self.candidates = index::search(&self.view, &self.key)?.into();
        self.candidates
            .retain(|position| self.unread.contains(&position.offset));
        Ok(())
    }

    fn item(&mut self, newest_first: bool) -> Option<Result<Entry, LedgerError>> {
        let entry = self.step(newest_first).map_err(|cause| {
            self.candidates.clear();
            self.view.journal.unreadable(cause)
        });
        entry.transpose()
    }
}

impl Iterator for KeyLines {
    type Item = Result<Entry, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.item(false)
    }
}

impl DoubleEndedIterator for KeyLines {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.item(true)
    }
}
