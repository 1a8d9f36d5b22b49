//! The files and tests that a contract names.

use std::collections::HashMap;

use globset::{GlobBuilder, GlobMatcher};
use hostcheck_protocol::{Finding, RepoPath};
use hostcheck_shrink::TestName;

use crate::{CheckError, Unit};

/// Files, folders and globs that run as the unit left them.
pub(crate) struct ExemptFiles(Vec<FilePattern>);

struct FilePattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl FilePattern {
    /// The text is tried literally too, since `[id].test.js` is a file's name as well as a glob.
    fn covers(&self, path: &str) -> bool {
        let literally = path
            .strip_prefix(&self.text)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        literally || self.glob.as_ref().is_some_and(|glob| glob.is_match(path))
    }
}

impl ExemptFiles {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let compile = |pattern: &RepoPath| {
            let glob = GlobBuilder::new(pattern.as_str())
                .literal_separator(true)
                .build();
            FilePattern {
                text: pattern.to_string(),
                glob: glob.ok().map(|glob| glob.compile_matcher()),
            }
        };
        Self(patterns.into_iter().map(compile).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(path))
    }

    /// A finding for each pattern that matches no file of the base or the revision.
    pub(crate) fn unused(&self, unit: &Unit<'_>) -> Result<Vec<Finding>, CheckError> {
        let files = [unit.base()?.listed()?, unit.revision.listed()?];
        let unused = self.0.iter().filter(|pattern| {
            !files
                .iter()
                .copied()
                .flatten()
                .any(|file| pattern.covers(file))
        });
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
#[derive(Default)]
pub(crate) struct TestPatterns {
    texts: Vec<String>,
    positions: HashMap<String, usize>,
}

impl TestPatterns {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Self {
        let mut known = Self::default();
        for text in patterns.into_iter().map(|text| text.trim()) {
            if !known.positions.contains_key(text) {
                known.positions.insert(text.to_owned(), known.texts.len());
                known.texts.push(text.to_owned());
            }
        }
        known
    }

    pub(crate) fn texts(&self) -> &[String] {
        &self.texts
    }

    /// The positions in [`texts`](Self::texts) of the patterns that name this test. `occurrence`
    /// tells namesakes apart, from 0.
    pub(crate) fn naming(&self, test: &TestName, occurrence: u32) -> Vec<usize> {
        if self.texts.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<usize> = spellings(test, occurrence)
            .iter()
            .filter_map(|text| self.positions.get(text).copied())
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Every way to name a test: by its full id, by the end of it, or by a test or group that holds it.
fn spellings(test: &TestName, occurrence: u32) -> Vec<String> {
    let unparametrised = test
        .name
        .split_once('[')
        .map(|(name, _)| name)
        .filter(|_| test.name.ends_with(']'));
    let module = test
        .file
        .strip_suffix(".py")
        .map(|path| path.replace('/', "."));
    let mut spellings = Vec::new();
    for name in [test.name.as_str()].into_iter().chain(unparametrised) {
        let path = [test.file.as_str()]
            .into_iter()
            .chain(test.groups.iter().map(String::as_str))
            .chain([name]);
        let path: Vec<&str> = path.filter(|part| !part.is_empty()).collect();
        let titles = &path[usize::from(!test.file.is_empty())..];
        spellings.push(format!(
            "{} #{}",
            path.join("::"),
            occurrence.saturating_add(1)
        ));
        spellings.extend((1..=path.len()).map(|end| path[..end].join("::")));
        spellings.extend((0..path.len()).map(|start| path[start..].join("::")));
        spellings.extend([" ", " > ", " › ", "."].map(|separator| titles.join(separator)));
        spellings.push(path.join(" > "));
        if test.file.ends_with(".go") {
            spellings.extend((1..=titles.len()).map(|end| titles[..end].join("/")));
        }
        if let Some(module) = &module {
            let class = test.groups.join(".");
            let dotted = format!("{module}.{}", titles.join("."));
            spellings.extend([
                format!("{name} ({module}.{class})"),
                format!("{name} ({dotted})"),
                dotted,
            ]);
        }
    }
    spellings
}

/// The spelling of a test that [`TestPatterns`] reads back as that test.
pub(crate) fn pattern_for(test: &TestName) -> String {
    let parts = [&test.file]
        .into_iter()
        .chain(&test.groups)
        .chain([&test.name]);
    parts
        .map(String::as_str)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("::")
}
