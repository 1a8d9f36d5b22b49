use std::collections::HashMap;
use std::fmt;
use std::io;

use hostcheck_state::CHAIN_KEY;
use memchr::memmem::Finder;
use serde::Serialize;
use serde::de::IgnoredAny;

use super::chain::{Chain, split_link};
use super::{Checkpoint, RawLine, View};

/// What verifying a chain found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use = "a broken chain is a report, not an error"]
pub struct ChainReport {
    /// The lines that sound links cover, up to any break.
    pub covered_lines: u64,
    /// The lines after the last link: another program's, which our next append will cover.
    pub uncovered_lines: u64,
    /// The first fault.
    pub broken: Option<ChainBreak>,
}

impl ChainReport {
    /// Tells whether every link holds, and the checkpoint too if one was given.
    pub fn is_intact(&self) -> bool {
        self.broken.is_none()
    }
}

/// Where and how a chain is broken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChainBreak {
    /// A link does not match: a line in its span was edited, added, moved or removed.
    #[non_exhaustive]
    Mismatch {
        /// The first line after the last sound link.
        from_line: u64,
        /// The line that holds the link.
        line: u64,
    },
    /// A line's link is no longer in the form that it was written in.
    #[non_exhaustive]
    Malformed {
        /// The line.
        line: u64,
    },
    /// The links hold, but never pass through the checkpoint.
    CheckpointMissing,
}

impl fmt::Display for ChainBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch { from_line, line } if from_line == line => {
                write!(
                    f,
                    "line {line} was changed, or lines just before it were removed"
                )
            }
            Self::Mismatch { from_line, line } => {
                write!(
                    f,
                    "line {line} does not match: lines {from_line} to {line} were changed"
                )
            }
            Self::Malformed { line } => write!(f, "line {line} was changed: its link is malformed"),
            Self::CheckpointMissing => f.write_str(
                "the checkpoint is not in this file: it was cut short or rewritten, \
                 or the checkpoint is another file's",
            ),
        }
    }
}

/// A pass along consecutive lines. Its line numbers count from where its caller says.
struct Walk<'a> {
    view: &'a View,
    checkpoint: Option<&'a Checkpoint>,
    chain_key: &'a Finder<'a>,
    chain: Chain,
    last_link_line: u64,
    covered_lines: u64,
    saw_checkpoint: bool,
    broken: Option<ChainBreak>,
}

impl Walk<'_> {
    fn follow(&mut self, lines: &[RawLine<'_>], lines_before: u64) -> io::Result<()> {
        for raw in lines.iter().filter(|line| !line.is_blank()) {
            if self.broken.is_some() {
                break;
            }
            let line = raw.position(lines_before).line;
            match raw.content.and_then(split_link) {
                Some((body, link)) if self.chain.link_for(body) == *link => {
                    self.covered_lines += self.chain.unlinked + 1;
                    (self.chain, self.last_link_line) = (Chain::after(link), line);
                }
                Some(_) => {
                    self.broken = Some(ChainBreak::Mismatch {
                        from_line: self.last_link_line + 1,
                        line,
                    });
                }
                None if self.has_chain_key(raw) => {
                    self.broken = Some(ChainBreak::Malformed { line })
                }
                None => self.chain.cover(self.view, raw)?,
            }
            self.saw_checkpoint |= self.checkpoint.is_some_and(|point| self.chain.is_at(point));
        }
        Ok(())
    }

    /// A file that was reformatted whole must not pass as one that never had links.
    fn has_chain_key(&self, line: &RawLine<'_>) -> bool {
        line.content.is_some_and(|content| {
            self.chain_key.find(content).is_some()
                && serde_json::from_slice::<HashMap<String, IgnoredAny>>(content)
                    .is_ok_and(|object| object.contains_key(CHAIN_KEY))
        })
    }

    /// Continues with a walk that began at this one's last link, and numbered its own lines.
    fn join(&mut self, rest: Self, lines_before: u64) {
        if self.broken.is_some() {
            return;
        }
        self.chain = rest.chain;
        self.last_link_line = rest.last_link_line + lines_before;
        self.covered_lines += rest.covered_lines;
        self.saw_checkpoint |= rest.saw_checkpoint;
        self.broken = rest.broken;
        match &mut self.broken {
            Some(ChainBreak::Mismatch { from_line, line }) => {
                *from_line += lines_before;
                *line += lines_before;
            }
            Some(ChainBreak::Malformed { line }) => *line += lines_before,
            _ => {}
        }
    }
}

pub(super) fn verify(view: &View, checkpoint: Option<&Checkpoint>) -> io::Result<ChainReport> {
    let chain_key = Finder::new(CHAIN_KEY);
    let walk_from = |chain: Chain, last_link_line| Walk {
        view,
        checkpoint,
        chain_key: &chain_key,
        saw_checkpoint: checkpoint.is_none_or(|point| chain.is_at(point)),
        chain,
        last_link_line,
        covered_lines: 0,
        broken: None,
    };
    let (walk, _) = view.scan(0, (walk_from(Chain::start(), 0), 0), |chunk, turn| {
        // What follows a chunk's first link depends on that link alone, so it needs no turn.
        let lines: Vec<_> = chunk.lines().collect();
        let first_link = lines.iter().enumerate().find_map(|(at, line)| {
            line.content
                .and_then(split_link)
                .map(|(_, link)| (at + 1, link))
        });
        let (head, rest) = lines.split_at(first_link.map_or(lines.len(), |(line, _)| line));
        let rest = first_link.map(|(line, link)| {
            let mut walk = walk_from(Chain::after(link), line as u64);
            walk.follow(rest, 0).map(|()| walk)
        });
        turn.fold(|(walk, lines_before)| {
            walk.follow(head, *lines_before)?;
            if let Some(rest) = rest {
                walk.join(rest?, *lines_before);
            }
            *lines_before += lines.len() as u64;
            Ok(())
        });
    })?;
    Ok(ChainReport {
        covered_lines: walk.covered_lines,
        uncovered_lines: if walk.broken.is_none() {
            walk.chain.unlinked
        } else {
            0
        },
        broken: walk
            .broken
            .or((!walk.saw_checkpoint).then_some(ChainBreak::CheckpointMissing)),
    })
}
