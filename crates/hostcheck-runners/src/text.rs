//! Making what a run printed comparable between stages, and small enough to keep.

use sha2::{Digest, Sha256};

use crate::Site;
use crate::tree::{join, normalise};

/// The longest failure message that is kept.
pub(crate) const MAX_MESSAGE_BYTES: usize = 4 << 10;
const ESCAPE: char = '\u{1b}';

/// Takes colour codes and one stage's paths out of text.
#[derive(Clone, Debug)]
pub(crate) struct Scrubber {
    stage: String,
    scratch: String,
}

impl Scrubber {
    pub(crate) fn new(site: &Site<'_>) -> Self {
        Self {
            stage: site.stage.to_string(),
            scratch: site.scratch.to_string(),
        }
    }

    /// `text` without colour codes, and with its paths starting at the repository's root.
    pub(crate) fn clean(&self, text: &str) -> String {
        let mut text = strip_colour(text);
        // The longer goes first, since one path may begin with the other.
        let scratch_first = self.scratch.len() > self.stage.len();
        if scratch_first {
            text = text.replace(&self.scratch, "<scratch>");
        }
        if text.contains(&self.stage) {
            text = text
                .replace(&format!("file://{}/", self.stage), "")
                .replace(&format!("{}/", self.stage), "")
                .replace(&self.stage, ".");
        }
        if !scratch_first {
            text = text.replace(&self.scratch, "<scratch>");
        }
        text
    }

    /// A cleaned, trimmed and bounded failure message.
    pub(crate) fn message(&self, text: &str) -> String {
        bound(self.clean(text).trim(), MAX_MESSAGE_BYTES)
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

/// `text` without terminal escape sequences.
pub(crate) fn strip_colour(text: &str) -> String {
    let mut pieces = text.split(ESCAPE);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = if let Some(control) = piece.strip_prefix('[') {
            let end = control.trim_start_matches(|c| (' '..='?').contains(&c));
            end.strip_prefix(|c| ('@'..='~').contains(&c))
                .unwrap_or(end)
        } else if let Some(command) = piece.strip_prefix(']') {
            let end = command.find(['\u{7}', '\n']).unwrap_or(command.len());
            command[end..].trim_start_matches('\u{7}')
        } else {
            let end = piece.strip_prefix("(B");
            end.or(piece.strip_prefix('\\')).unwrap_or(piece)
        };
        plain.push_str(rest);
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

/// A SHA-256 digest of `parts`, in hexadecimal. Where one part ends and the next begins counts.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let bytes = hasher.finalize();
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
