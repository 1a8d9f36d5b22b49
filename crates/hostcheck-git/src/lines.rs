use std::ops::Range;

use gix::bstr::ByteSlice;
use gix::diff::blob::{Algorithm, InternedInput, diff_with_slider_heuristics};

/// The lines of the blob `new` that the blob `old` lacks, numbered from 1, in order.
///
/// Line ends and a byte order mark are not compared, so saving a file differently adds no line.
pub fn added_lines(old: &[u8], new: &[u8]) -> Vec<Range<u32>> {
    let mut input = InternedInput::default();
    input.update_before(lines(old));
    input.update_after(lines(new));
    diff_with_slider_heuristics(Algorithm::Histogram, &input)
        .hunks()
        .filter(|hunk| !hunk.after.is_empty())
        .map(|hunk| hunk.after.start + 1..hunk.after.end + 1)
        .collect()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text).lines()
}
