//! Making what a run printed comparable between stages, and small enough to keep.

use crate::staged::StagedProject;
use hostcheck_tree::path::{join, normalise};

/// The longest failure message that is kept.
pub(crate) const MAX_MESSAGE_BYTES: usize = 4 << 10;
const FILE_URL: &str = "file://";
const ESCAPE: char = '\u{1b}';

/// Takes colour codes and one stage's paths out of text.
#[derive(Clone, Debug)]
pub(crate) struct Scrubber {
    stage: String,
    scratch: String,
}

impl Scrubber {
    pub(crate) fn new(staged: &StagedProject<'_>) -> Self {
        Self {
            stage: staged.stage.to_string(),
            scratch: staged.scratch.to_string(),
        }
    }

    /// `text` without colour codes, and with its paths starting at the repository's root.
    pub(crate) fn clean(&self, text: &str) -> String {
        let mut text = strip_colour(text);
        if text.contains(FILE_URL) {
            text = decode_file_urls(&text);
        }
        // The longer goes first, since one path may begin with the other.
        let scratch_first = self.scratch.len() > self.stage.len();
        if scratch_first {
            text = text.replace(&self.scratch, "<scratch>");
        }
        if text.contains(&self.stage) {
            text = text
                .replace(&format!("{FILE_URL}{}/", self.stage), "")
                .replace(&format!("{}/", self.stage), "")
                .replace(&self.stage, ".");
        }
        if !scratch_first {
            text = text.replace(&self.scratch, "<scratch>");
        }
        text
    }

    /// A cleaned, trimmed and bounded failure message, with only the project's own frames.
    pub(crate) fn message(&self, text: &str) -> String {
        bound(own_frames(&self.clean(text)).trim(), MAX_MESSAGE_BYTES)
    }

    /// The repository's name for `path`, which is absolute or starts at the repository's `folder`;
    /// `None` where it lies outside the stage.
    pub(crate) fn path(&self, folder: &str, path: &str) -> Option<String> {
        if !path.starts_with('/') {
            return normalise(&join(folder, path));
        }
        let rest = path.strip_prefix(&self.stage)?;
        normalise(rest).filter(|_| rest.is_empty() || rest.starts_with('/'))
    }
}

/// `text` without the stack frames of the runtime and of installed packages, which would crowd out
/// the project's own. A frame goes with the source lines that are indented below it.
fn own_frames(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut foreign = None;
    let lines = text.lines().filter(|line| {
        foreign = match frame_path(line.trim()).is_some_and(is_foreign) {
            true => Some(indent(line)),
            false => foreign.filter(|frame| indent(line) > *frame && !line.trim().is_empty()),
        };
        foreign.is_none()
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The path in `at f (path:1:2)`, `at path:1:2`, `File "path", line 1` or `path:1: in f`.
fn frame_path(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix("at ") {
        let place = rest.rsplit_once('(').map_or(rest, |(_, place)| place);
        // The last frame may open the error's properties, which are no source lines.
        return line
            .ends_with(|c: char| c == ')' || c.is_ascii_digit())
            .then_some(place);
    }
    let quoted = line
        .strip_prefix("File \"")
        .and_then(|it| it.split_once("\", line "));
    let (path, _) = quoted.or_else(|| line.split_once(": in "))?;
    (quoted.is_some() || path.ends_with(|c: char| c.is_ascii_digit())).then_some(path)
}

/// The stage's own paths are relative by now.
fn is_foreign(path: &str) -> bool {
    let starts = ["/", "../", "<", "node:", FILE_URL];
    starts.iter().any(|start| path.starts_with(start)) || path.contains("node_modules/")
}

/// A stage whose path has a space or a letter outside ASCII is spelled differently in a URL.
fn decode_file_urls(text: &str) -> String {
    let words =
        text.split_inclusive(char::is_whitespace)
            .map(|word| match word.contains(FILE_URL) {
                true => percent_encoding::percent_decode_str(word).decode_utf8_lossy(),
                false => word.into(),
            });
    words.collect()
}

/// `text` without terminal escape sequences.
pub(crate) fn strip_colour(text: &str) -> String {
    if !text.contains(ESCAPE) {
        return text.to_owned();
    }
    // The library drops tabs, and a sequence that is never closed would swallow the lines after it.
    let mut plain = String::with_capacity(text.len());
    for piece in text.split_inclusive(['\t', '\n']) {
        let body = piece.trim_end_matches(['\t', '\n']);
        plain.push_str(&strip_ansi_escapes::strip_str(body));
        plain.push_str(&piece[body.len()..]);
    }
    plain
}

/// The start and the end of `text`, in about `limit` bytes.
pub(crate) fn bound(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(limit - limit / 4);
    let tail = text.ceil_char_boundary(text.len() - limit / 4);
    format!("{}\n[...]\n{}", &text[..head], &text[tail..])
}
