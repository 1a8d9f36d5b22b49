//! A disposable map from keys to lines, and beside it a [`Summary`] of all lines.
//!
//! The map is a run of segments, files named `0`, `1` and so on, each for the stretch of the
//! journal that follows the one before. A segment is immutable and proves itself against the
//! journal, so there is no lock, no sync and no recovery: what does not prove itself is rebuilt.
//! Lookups keep it up, and appends never touch it.

mod block;
mod segment;
mod summary;
mod witness;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use hostcheck_state::Position;
use segment::{Mark, Posting, Segment};
pub(crate) use summary::{Proof, Summary};
use tempfile::NamedTempFile;

use super::tail::Tail;
use super::{Entry, RawLine, View};

/// The tag of a damaged line that might concern any key.
const ANY_KEY: u32 = 0;

/// A segment absorbs the ones before it until each is this many times the size of the next.
const GROWTH: u64 = 4;

/// Bounds the memory of a merge.
const MAX_MERGED_POSTINGS: u64 = 2 << 20;

/// Two keys may share a tag, so whoever follows one checks the line's key.
fn tag_of(key: &str) -> u32 {
    crc32fast::hash(key.as_bytes()).max(ANY_KEY + 1)
}

/// Tells whether looking up `key` rightly leads to `entry`.
pub(super) fn would_list(entry: &Entry, key: &str) -> bool {
    entry
        .keys()
        .is_none_or(|keys| keys.iter().any(|own| tag_of(own) == tag_of(key)))
}

/// Finds the lines that may concern `key` by reading the whole journal.
pub(super) fn search(view: &View, key: &str) -> io::Result<Vec<Position>> {
    let tag = tag_of(key);
    let (postings, _) = read_postings(view, Mark::default(), Some(tag))?;
    Ok(in_file_order(postings))
}

/// Finds the same lines as [`search`] through the index, and brings the index up to date.
pub(super) fn look_up(view: &View, key: &str) -> io::Result<Vec<Position>> {
    let (tag, directory) = (tag_of(key), directory_of(view));
    let (mut segments, mut found) = (Vec::new(), Vec::new());
    let mut covered = Mark::default();
    while let Some(segment) =
        Segment::open(&segment_path(&directory, segments.len()), view, covered)
        && let Some(postings) = segment.postings_of(&[tag, ANY_KEY])
    {
        found.extend(postings);
        covered = segment.end();
        segments.push(segment);
    }
    if segments
        .iter()
        .any(|segment| segment.saw_other_content(view))
    {
        (segments, found, covered) = (Vec::new(), Vec::new(), Mark::default());
    }
    // Another reader may have indexed lines that came after this view was taken.
    found.retain(|posting| posting.position.offset < view.end);
    let extend = view.end.saturating_sub(covered.offset) > view.journal.index_lag
        && prepare(&directory).is_ok();
    let (mut postings, mut end) = read_postings(view, covered, (!extend).then_some(tag))?;
    found.extend(
        postings
            .iter()
            .filter(|posting| [tag, ANY_KEY].contains(&posting.tag)),
    );
    if extend {
        if view.tail == Tail::Unterminated {
            // That line can still grow.
            let last_start = view.finished_lines()?.end;
            end = Mark {
                offset: last_start,
                lines: end.lines.saturating_sub(1),
            };
            postings.retain(|posting| posting.position.offset < last_start);
        }
        if end.offset > covered.offset {
            // An index that cannot be written costs the next lookup time, and nothing else.
            drop(store(view, &directory, segments, postings, end));
        }
    }
    Ok(in_file_order(found))
}

/// Makes the next reader start afresh.
pub(super) fn discard(view: &View) {
    let directory = directory_of(view);
    remove_from(&directory, 0);
    drop(fs::remove_file(directory.join(witness::FILE_NAME)));
}

fn in_file_order(postings: Vec<Posting>) -> Vec<Position> {
    let mut positions: Vec<_> = postings
        .into_iter()
        .map(|posting| posting.position)
        .collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// Lists the lines after `from`: all of them, or those that a lookup of one tag needs.
fn read_postings(view: &View, from: Mark, only: Option<u32>) -> io::Result<(Vec<Posting>, Mark)> {
    let (postings, lines) = view.scan(from.offset, (Vec::new(), from.lines), |chunk, turn| {
        let (mut tagged, mut count) = (Vec::new(), 0);
        for line in chunk.lines() {
            count += 1;
            tag_line(view, &line, |tag| {
                if only.is_none_or(|only| tag == only || tag == ANY_KEY) {
                    tagged.push((tag, line));
                }
            });
        }
        turn.fold(|(postings, lines)| {
            let placed = tagged.iter().map(|(tag, line)| Posting {
                tag: *tag,
                position: line.position(*lines),
            });
            postings.extend(placed);
            *lines += count;
            Ok(())
        });
    })?;
    Ok((
        postings,
        Mark {
            offset: view.end,
            lines,
        },
    ))
}

fn tag_line(view: &View, line: &RawLine<'_>, mut tag: impl FnMut(u32)) {
    if let Some(key) = line.text.and_then(view.journal.dialect.quick_key) {
        tag(tag_of(key));
    } else if !line.is_blank() {
        match Entry::read(&view.journal, line, line.position(0)).keys() {
            Some(keys) => keys.iter().for_each(|key| tag(tag_of(key))),
            None => tag(ANY_KEY),
        }
    }
}

fn store(
    view: &View,
    directory: &Path,
    mut segments: Vec<Segment>,
    mut postings: Vec<Posting>,
    end: Mark,
) -> io::Result<()> {
    while let Some(last) = segments.last()
        && last.len() < postings.len() as u64 * GROWTH
        && last.len() + postings.len() as u64 <= MAX_MERGED_POSTINGS
    {
        let Some(absorbed) = last.all_postings() else {
            remove_from(directory, segments.len() - 1);
            return Ok(());
        };
        postings.extend(absorbed);
        segments.pop();
    }
    let start = segments.last().map(Segment::end).unwrap_or_default();
    Segment::write(
        &segment_path(directory, segments.len()),
        view,
        start..end,
        postings,
    )?;
    remove_from(directory, segments.len() + 1);
    Ok(())
}

fn directory_of(view: &View) -> PathBuf {
    view.journal.sibling(".index")
}

fn segment_path(directory: &Path, number: usize) -> PathBuf {
    directory.join(number.to_string())
}

/// Makes the directory if need be, and returns a new file in it that has no name.
///
/// Finding out now that nothing can be stored saves making it.
fn prepare(directory: &Path) -> io::Result<File> {
    match fs::create_dir(directory) {
        // A ledger is often committed; its cache should not be.
        Ok(()) => fs::write(directory.join(".gitignore"), "*\n")?,
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    tempfile::tempfile_in(directory)
}

/// Starts a file that those can read who can read the journal.
fn draft_in(directory: &Path, view: &View) -> io::Result<NamedTempFile> {
    let draft = NamedTempFile::new_in(directory)?;
    if let Some(metadata) = &view.metadata {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(draft)
}

/// Asks before opening, because opening a pipe would wait for a writer.
fn open_regular(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path).ok())?
}

fn remove_from(directory: &Path, mut number: usize) {
    while fs::remove_file(segment_path(directory, number)).is_ok() {
        number += 1;
    }
}
