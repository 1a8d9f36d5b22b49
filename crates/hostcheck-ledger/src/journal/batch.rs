//! Entries made ready to append.

use std::ops::Range;

use serde::Serialize;

use super::chain::{Chain, GENESIS, LINK_CLOSE, LINK_DIGITS, LINK_OPEN, SUFFIX_BYTES};
use super::{Journal, entry};
use crate::LedgerError;

/// Validated lines, with room for their links.
pub(super) struct Batch {
    bytes: Vec<u8>,
    bodies: Vec<Range<usize>>,
}

impl Batch {
    pub(super) fn encode<T: Serialize>(
        journal: &Journal,
        entries: &[T],
    ) -> Result<Self, LedgerError> {
        let invalid = |reason: String| LedgerError::InvalidEntry { reason };
        let mut batch = Self {
            bytes: Vec::new(),
            bodies: Vec::with_capacity(entries.len()),
        };
        for entry in entries {
            let text = serde_json::to_string(entry).map_err(|error| invalid(error.to_string()))?;
            let (length, limit) = (text.len() - 1 + SUFFIX_BYTES, journal.line_limit);
            if length > limit {
                return Err(LedgerError::TooLong { length, limit });
            }
            entry::key_of(journal, &text).map_err(|cause| invalid(cause.to_string()))?;
            let body = text.strip_suffix('}').filter(|body| !body.contains('\n'));
            let body = body.ok_or_else(|| invalid("it is not compact JSON".to_owned()))?;
            batch
                .bodies
                .push(batch.bytes.len()..batch.bytes.len() + body.len());
            for part in [body.as_bytes(), LINK_OPEN, &GENESIS, LINK_CLOSE, b"\n"] {
                batch.bytes.extend_from_slice(part);
            }
        }
        Ok(batch)
    }

    /// Fills in the links so that the lines continue `chain`.
    pub(super) fn link(&mut self, mut chain: Chain) {
        for body in &self.bodies {
            let link = chain.link_for(&self.bytes[body.clone()]);
            self.bytes[body.end + LINK_OPEN.len()..][..LINK_DIGITS].copy_from_slice(&link);
            chain = Chain::after(&link);
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}
