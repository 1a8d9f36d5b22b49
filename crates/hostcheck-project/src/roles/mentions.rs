//! Which files mention a name, found without parsing them.

use std::collections::HashMap;

use hostcheck_syntax::usage::{naming_words, words_of};
use hostcheck_tree::{Files, ReadError, parallel};

/// The words with which some files may import or name others. Each file is read once, however
/// many names are looked up.
pub(super) struct Mentions<'a>(HashMap<String, Vec<&'a str>>);

impl<'a> Mentions<'a> {
    /// `paths` must be sorted.
    pub(super) fn read(files: &Files, paths: &[&'a str]) -> Result<Self, ReadError> {
        let read = |path: &&str| Ok(naming_words(path, &files.text(path)?.unwrap_or_default()));
        let mut users: HashMap<String, Vec<&'a str>> = HashMap::new();
        // In batches, so that the words of a large tree are never all in memory twice.
        for batch in paths.chunks(1024) {
            let found: Result<Vec<_>, ReadError> = parallel::map(batch, read);
            for (path, words) in batch.iter().zip(found?) {
                for word in words {
                    users.entry(word).or_default().push(path);
                }
            }
        }
        Ok(Self(users))
    }

    /// The files that have every word of `name`.
    pub(super) fn of(&self, name: &str) -> Vec<&'a str> {
        let users = |word| self.0.get(word).map_or(&[][..], Vec::as_slice);
        let lists: Vec<&[&'a str]> = words_of(name).map(users).collect();
        let shortest = lists.iter().min_by_key(|list| list.len());
        let has_all = |path: &&str| lists.iter().all(|list| list.binary_search(path).is_ok());
        let paths = shortest.copied().unwrap_or_default().iter().copied();
        paths.filter(has_all).collect()
    }
}
