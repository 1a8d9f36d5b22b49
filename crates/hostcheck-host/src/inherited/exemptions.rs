//! The files and tests that a contract names.

use std::collections::HashMap;

use hostcheck_project::Moves;
use hostcheck_project::test_names::spellings;
use hostcheck_protocol::{Finding, RepoPath};
use hostcheck_runners::TestResult;
use hostcheck_syntax::suite::TestName;
use hostcheck_tree::Globs;
use hostcheck_tree::path::within;

use crate::check_error::CheckError;
use crate::context::Context;
use crate::findings::Places;

/// Files, folders and globs. A file that moved with its package may be named by either path.
pub(crate) struct FilePatterns<'a> {
    patterns: Vec<FilePattern>,
    moves: &'a Moves,
}

struct FilePattern {
    text: String,
    glob: Globs,
}

impl FilePattern {
    /// The text is tried literally too, since `[id].page` is a file's name as well as a glob.
    fn covers(&self, path: &str) -> bool {
        !self.text.is_empty() && within(&self.text, path) || self.glob.matches(path)
    }
}

impl<'a> FilePatterns<'a> {
    pub(crate) fn new<'p>(
        patterns: impl IntoIterator<Item = &'p RepoPath>,
        moves: &'a Moves,
    ) -> Self {
        let compile = |pattern: &RepoPath| FilePattern {
            text: pattern.to_string(),
            glob: Globs::new([pattern.as_str()]),
        };
        Self {
            patterns: patterns.into_iter().map(compile).collect(),
            moves,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        self.patterns.iter().map(|pattern| &pattern.text)
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        let names_it = |pattern: &FilePattern| {
            pattern.covers(path) || pattern.covers(self.moves.old_path(path))
        };
        self.patterns.iter().any(names_it)
    }

    /// A finding for each pattern that matches no file of the base or the revision.
    pub(crate) fn unused(&self, context: &Context<'_>) -> Result<Vec<Finding>, CheckError> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let (base, revision) = (context.base()?.files()?, context.revision.files()?);
        let is_used = |pattern: &FilePattern| {
            base.paths()
                .iter()
                .chain(revision.paths())
                .any(|file| pattern.covers(file))
        };
        let unused = self.patterns.iter().filter(|pattern| !is_used(pattern));
        Ok(unused
            .map(|pattern| unused_exemption(&pattern.text, "file"))
            .collect())
    }
}

/// Reports an exemption that matches no `what`.
pub(crate) fn unused_exemption(pattern: &str, what: &str) -> Finding {
    Finding::advisory(
        "unused-exemption",
        format!("the exemption `{pattern}` matches no {what}"),
    )
}

/// Tests, named in our spelling or in a runner's own.
pub(crate) struct TestPatterns<'a> {
    texts: Vec<String>,
    positions: HashMap<String, usize>,
    moves: &'a Moves,
}

impl<'a> TestPatterns<'a> {
    pub(crate) fn new<'p>(
        patterns: impl IntoIterator<Item = &'p String>,
        moves: &'a Moves,
    ) -> Self {
        let (mut texts, mut positions) = (Vec::new(), HashMap::new());
        for text in patterns.into_iter().map(|text| text.trim()) {
            positions.entry(text.to_owned()).or_insert_with(|| {
                texts.push(text.to_owned());
                texts.len() - 1
            });
        }
        Self {
            texts,
            positions,
            moves,
        }
    }

    pub(crate) fn texts(&self) -> &[String] {
        &self.texts
    }

    /// For each pattern, those of `tests` that it names.
    pub(crate) fn among<'r>(
        &self,
        tests: impl Iterator<Item = &'r TestResult>,
        places: &Places<'_>,
    ) -> Vec<Vec<&'r TestResult>> {
        let mut named = vec![Vec::new(); self.texts.len()];
        for test in tests.filter(|_| !self.texts.is_empty()) {
            for pattern in self.naming(
                &[&test.id, &places.as_written(&test.id)],
                test.id.occurrence,
            ) {
                named[pattern].push(test);
            }
        }
        named
    }

    /// The positions in [`texts`](Self::texts) of the patterns that give any of a test's `names`.
    /// `occurrence` tells tests of one name apart, from 0.
    pub(crate) fn naming(&self, names: &[&TestName], occurrence: u32) -> Vec<usize> {
        let mut found = Vec::new();
        for name in names.iter().filter(|_| !self.texts.is_empty()) {
            let old_file = Some(self.moves.old_path(&name.file)).filter(|old| *old != name.file);
            let old = old_file.map(|file| TestName {
                file: file.to_owned(),
                ..(*name).clone()
            });
            let spelt = old
                .iter()
                .chain([*name])
                .flat_map(|name| spellings(name, occurrence));
            found.extend(spelt.filter_map(|text| self.positions.get(&text)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
