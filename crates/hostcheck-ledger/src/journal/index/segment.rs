//! One file of the index: a header, then postings sorted by tag, in pages that each carry a CRC.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use hostcheck_state::Position;

use super::block::{CRC_BYTES, seal, unseal};
use super::{draft_in, open_regular};
use crate::journal::{View, os};

const MAGIC: u64 = u64::from_le_bytes(*b"hcindex1");
const HEADER_WORDS: usize = 9;
const HEADER_BYTES: usize = HEADER_WORDS * 8 + CRC_BYTES;
const POSTING_BYTES: usize = 20;
const PAGE_POSTINGS: usize = 100;
const PAGE_BYTES: usize = PAGE_POSTINGS * POSTING_BYTES + CRC_BYTES;

/// How much of each end of its stretch a segment compares with the journal.
const SAMPLE_BYTES: u64 = 4096;

/// A boundary between two lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) offset: u64,
    pub(super) lines: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Posting {
    pub(super) tag: u32,
    pub(super) position: Position,
}

impl Posting {
    fn encode(&self, page: &mut Vec<u8>) {
        page.extend(self.tag.to_le_bytes());
        page.extend(self.position.line.to_le_bytes());
        page.extend(self.position.offset.to_le_bytes());
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (tag, rest) = bytes.split_first_chunk()?;
        let (line, offset) = (*rest.first_chunk()?, *rest.last_chunk()?);
        let position = Position {
            line: u64::from_le_bytes(line),
            offset: u64::from_le_bytes(offset),
        };
        Some(Self {
            tag: u32::from_le_bytes(*tag),
            position,
        })
    }
}

#[derive(Debug)]
pub(super) struct Segment {
    file: File,
    end: Mark,
    postings: u64,
    /// The journal's length and change stamp when the segment was made.
    saw: (u64, u64),
    /// Seeds each page's CRC, so that a page of another segment is not taken for one of ours.
    header_crc: u32,
}

impl Segment {
    /// Opens the segment at `path`, if it is sound, starts at `start` and describes this journal.
    pub(super) fn open(path: &Path, view: &View, start: Mark) -> Option<Self> {
        let file = open_regular(path)?;
        let mut header = [0; HEADER_BYTES];
        os::read_at(&file, &mut header, 0).ok()?;
        let body = unseal(&header, 0)?;
        let words: [[u8; 8]; HEADER_WORDS] = body.as_chunks().0.try_into().ok()?;
        let [
            magic,
            from,
            lines_before,
            offset,
            lines,
            postings,
            length,
            stamp,
            print,
        ] = words.map(u64::from_le_bytes);
        let fits = magic == MAGIC
            && start
                == (Mark {
                    offset: from,
                    lines: lines_before,
                })
            && from < offset
            && fingerprint(view, from..offset).ok()? == print;
        let (end, header_crc) = (Mark { offset, lines }, crc32fast::hash(body));
        fits.then_some(Self {
            file,
            end,
            postings,
            saw: (length, stamp),
            header_crc,
        })
    }

    pub(super) fn write(
        path: &Path,
        view: &View,
        covers: Range<Mark>,
        mut postings: Vec<Posting>,
    ) -> io::Result<()> {
        postings.sort_unstable_by_key(|posting| posting.tag);
        let Range { start, end } = covers;
        let (count, (length, stamp)) = (postings.len() as u64, view.length_and_stamp());
        let print = fingerprint(view, start.offset..end.offset)?;
        let words: [u64; HEADER_WORDS] = [
            MAGIC,
            start.offset,
            start.lines,
            end.offset,
            end.lines,
            count,
            length,
            stamp,
            print,
        ];
        let mut block = words.map(u64::to_le_bytes).concat();
        let header_crc = crc32fast::hash(&block);

        let draft = draft_in(path.parent().unwrap_or(path), view)?;
        let mut out = BufWriter::with_capacity(1 << 16, draft);
        seal(&mut block, 0);
        out.write_all(&block)?;
        for (number, page) in (0..).zip(postings.chunks(PAGE_POSTINGS)) {
            block.clear();
            page.iter().for_each(|posting| posting.encode(&mut block));
            seal(&mut block, page_seed(header_crc, number));
            out.write_all(&block)?;
        }
        out.into_inner()?.persist(path)?;
        Ok(())
    }

    pub(super) fn end(&self) -> Mark {
        self.end
    }

    pub(super) fn len(&self) -> u64 {
        self.postings
    }

    /// Tells whether the journal has changed without growing, which no append does.
    pub(super) fn saw_other_content(&self, view: &View) -> bool {
        let (length, stamp) = view.length_and_stamp();
        length == self.saw.0 && stamp != self.saw.1
    }

    /// Returns the postings of `tags`; `None` if a page on the way is corrupt.
    pub(super) fn postings_of(&self, tags: &[u32]) -> Option<Vec<Posting>> {
        let mut found = Vec::new();
        for &tag in tags {
            let (mut low, mut high) = (0, self.pages());
            while low < high {
                let middle = low + (high - low) / 2;
                if self.page(middle)?.last()?.tag < tag {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            for number in low..self.pages() {
                let page = self.page(number)?;
                found.extend(page.iter().filter(|posting| posting.tag == tag));
                if page.last()?.tag > tag {
                    break;
                }
            }
        }
        Some(found)
    }

    pub(super) fn all_postings(&self) -> Option<Vec<Posting>> {
        (0..self.pages()).try_fold(Vec::new(), |mut all, number| {
            all.extend(self.page(number)?);
            Some(all)
        })
    }

    fn pages(&self) -> u64 {
        self.postings.div_ceil(PAGE_POSTINGS as u64)
    }

    fn page(&self, number: u64) -> Option<Vec<Posting>> {
        let count = (self.postings - number * PAGE_POSTINGS as u64).min(PAGE_POSTINGS as u64);
        let mut buffer = [0; PAGE_BYTES];
        let page = &mut buffer[..count as usize * POSTING_BYTES + CRC_BYTES];
        let offset = number
            .checked_mul(PAGE_BYTES as u64)?
            .checked_add(HEADER_BYTES as u64)?;
        os::read_at(&self.file, page, offset).ok()?;
        let body = unseal(page, page_seed(self.header_crc, number))?;
        body.chunks(POSTING_BYTES).map(Posting::decode).collect()
    }
}

fn page_seed(header_crc: u32, number: u64) -> u32 {
    header_crc ^ number as u32
}

/// Digests which file this is, how it is read, and both ends of `stretch`. A link at the end
/// stands for everything before it.
fn fingerprint(view: &View, stretch: Range<u64>) -> io::Result<u64> {
    let journal = &view.journal;
    let sample = (stretch.end - stretch.start).min(SAMPLE_BYTES);
    let mut bytes = vec![0; sample as usize * 2];
    let (head, tail) = bytes.split_at_mut(sample as usize);
    view.read_at(head, stretch.start)?;
    view.read_at(tail, stretch.end - sample)?;
    let settings = [
        journal.key.as_bytes(),
        &(journal.line_limit as u64).to_le_bytes(),
    ]
    .concat();
    let digest = u64::from(crc32fast::hash(&settings)) << 32 | u64::from(crc32fast::hash(&bytes));
    Ok(digest ^ view.identity()?)
}
