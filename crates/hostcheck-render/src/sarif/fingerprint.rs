//! What makes a result the same one in a later run, although its line has moved.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use crate::remarks::Remark;

/// Hands out fingerprints, and numbers those that are alike so that they stay apart.
#[derive(Default)]
pub(super) struct Fingerprints {
    seen: HashMap<String, usize>,
}

impl Fingerprints {
    /// The detail is no part of it: output holds times and temporary paths.
    pub(super) fn next(&mut self, Remark { source, finding }: &Remark<'_>) -> String {
        // A message may give a line or a count.
        let words = finding.message.split(|c: char| !c.is_alphanumeric());
        let words = words.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
        let line = finding.snippet.iter().flat_map(|it| it.lines().take(1));
        let parts = [
            *source,
            finding.code.as_str(),
            finding.location.as_ref().map_or("", |it| &it.path),
            finding.test.as_deref().unwrap_or_default(),
            &words.collect::<Vec<_>>().join(" "),
            &line.flat_map(str::split_whitespace).collect::<String>(),
        ];
        let digest = hex::encode(&Sha256::digest(parts.join("\0"))[..8]);
        let count = self.seen.entry(digest.clone()).or_default();
        *count += 1;
        format!("{digest}:{count}")
    }
}
