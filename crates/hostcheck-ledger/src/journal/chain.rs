//! The hash chain. A link is the SHA-256 of the link before it, each unlinked line since with a
//! newline, and its own line up to the link.

use std::fmt;
use std::io;
use std::ops::Range;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::View;
use super::chunk::{BOM, RawLine};
use crate::LedgerError;

pub(super) const LINK_OPEN: &[u8] = b",\"hc_chain\":\"";
pub(super) const LINK_CLOSE: &[u8] = b"\"}";
pub(super) const LINK_DIGITS: usize = 64;
pub(super) const SUFFIX_BYTES: usize = LINK_OPEN.len() + LINK_DIGITS + LINK_CLOSE.len();

/// A digest in lowercase hex, as it is stored and as it is hashed.
pub(super) type Link = [u8; LINK_DIGITS];

pub(super) const GENESIS: Link = [b'0'; LINK_DIGITS];

/// Splits a linked line into the part that its link covers, and the link.
pub(super) fn split_link(content: &[u8]) -> Option<(&[u8], &Link)> {
    let (rest, link) = content.strip_suffix(LINK_CLOSE)?.split_last_chunk()?;
    let body = rest.strip_suffix(LINK_OPEN)?;
    is_hex(link).then_some((body, link))
}

pub(super) fn without_link(text: &str) -> String {
    match split_link(text.as_bytes()).and_then(|(body, _)| text.get(..body.len())) {
        Some(body) => [body, "}"].concat(),
        None => text.to_owned(),
    }
}

fn is_hex(link: &Link) -> bool {
    link.iter().fold(true, |all, byte| {
        all & matches!(byte, b'0'..=b'9' | b'a'..=b'f')
    })
}

fn finish(hasher: Sha256) -> Link {
    let mut link = GENESIS;
    hex::encode_to_slice(hasher.finalize(), &mut link).expect("two digits for each byte");
    link
}

/// The chain at some point in a file: the last link and the lines since.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    last: Link,
    hasher: Sha256,
    pub(super) unlinked: u64,
}

impl Chain {
    pub(super) fn start() -> Self {
        Self::after(&GENESIS)
    }

    pub(super) fn after(link: &Link) -> Self {
        Self {
            last: *link,
            hasher: Sha256::new_with_prefix(link),
            unlinked: 0,
        }
    }

    /// Finds the chain at the end of `view`, reading back only as far as the last link.
    pub(super) fn at_end(view: &View) -> io::Result<Self> {
        let last_link = view.find_last(|line| {
            let (_, link) = split_link(line.content?)?;
            Some((Self::after(link), line.offset + line.length + 1))
        })?;
        let (chain, start) = last_link.unwrap_or_else(|| (Self::start(), 0));
        view.scan(start, chain, |chunk, turn| {
            turn.fold(|chain| {
                let mut lines = chunk.lines().filter(|line| !line.is_blank());
                lines.try_for_each(|line| chain.cover(view, &line))
            });
        })
    }

    pub(super) fn has_link(&self) -> bool {
        self.last != GENESIS
    }

    /// Takes in a line that has no link of its own.
    pub(super) fn cover(&mut self, view: &View, line: &RawLine<'_>) -> io::Result<()> {
        match line.content {
            Some(content) => self.hasher.update(content),
            None => {
                _ = view.find_in_blocks(content_range(view, line)?, |_, block| {
                    self.hasher.update(block);
                    None::<()>
                })?
            }
        }
        self.hasher.update(b"\n");
        self.unlinked += 1;
        Ok(())
    }

    /// Returns the link that a line with this body has next.
    pub(super) fn link_for(&self, body: &[u8]) -> Link {
        finish(self.hasher.clone().chain_update(body))
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        let digest = if self.unlinked == 0 {
            self.last
        } else {
            finish(self.hasher.clone())
        };
        Checkpoint {
            unlinked: self.unlinked,
            digest,
        }
    }

    pub(super) fn is_at(&self, checkpoint: &Checkpoint) -> bool {
        self.unlinked == checkpoint.unlinked && self.checkpoint() == *checkpoint
    }
}

/// Finds what [`RawLine::content`] would be, for a line that is too long to hold.
fn content_range(view: &View, line: &RawLine<'_>) -> io::Result<Range<u64>> {
    let (mut start, mut end) = (line.offset, line.offset);
    view.find_in_blocks(line.offset..line.offset + line.length, |offset, block| {
        if offset == line.offset && block.starts_with(BOM) {
            start += BOM.len() as u64;
        }
        match block.trim_ascii_end().len() {
            0 => {}
            kept => end = offset + kept as u64,
        }
        None::<()>
    })?;
    Ok(start..end)
}

/// A short token that stands for everything that a ledger held at one moment.
///
/// Keep it where the ledger's writers cannot reach. Verifying against it shows a cut tail or a
/// complete rewrite, which the chain alone cannot. It converts to and from text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Checkpoint {
    unlinked: u64,
    digest: Link,
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hc1-{}-{}", self.unlinked, self.digest.escape_ascii())
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoint({self})")
    }
}

impl FromStr for Checkpoint {
    type Err = LedgerError;

    fn from_str(token: &str) -> Result<Self, LedgerError> {
        let read = || {
            let token = token
                .trim_start_matches('\u{feff}')
                .trim()
                .to_ascii_lowercase();
            let (unlinked, digest) = token.strip_prefix("hc1-")?.split_once('-')?;
            let digest = Link::try_from(digest.as_bytes()).ok().filter(is_hex)?;
            Some(Self {
                unlinked: unlinked.parse().ok()?,
                digest,
            })
        };
        read().ok_or_else(|| LedgerError::InvalidCheckpoint {
            token: token.to_owned(),
        })
    }
}
