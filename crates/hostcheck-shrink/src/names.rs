//! From the name that a runner reports to the test as it is written.

use std::collections::HashMap;

use hostcheck_syntax::suite::{BlockKind, Title, conventions_of};

use crate::test_code::TestCode;
use crate::{SuiteFile, TestName};

/// The most namesakes or templates that one name is tried against.
const MAX_CANDIDATES: usize = 512;

/// Finds reported tests in one file, which it parses once.
#[derive(Debug)]
pub struct TestLines {
    code: TestCode,
    names: TestIndex,
}

impl TestLines {
    /// Parses a file. One that cannot be read holds no tests.
    pub fn new(file: &SuiteFile) -> Self {
        let code = TestCode::new([(file.path.as_str(), file.read().unwrap_or_default())]);
        Self {
            names: TestIndex::new(&code),
            code,
        }
    }

    /// The line that declares a test, or else the test that makes it.
    pub fn line_of(&self, test: &TestName) -> Option<u32> {
        Some(
            self.code.scopes[self.names.resolve(&self.code, test, 0)?.scope]
                .block
                .line,
        )
    }
}

/// The written test behind a reported one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WrittenTest {
    pub(crate) scope: usize,
    /// Whether other reported tests may have the same one behind them.
    pub(crate) generated: bool,
}

/// The written tests of one revision, by name.
#[derive(Debug, Default)]
pub(crate) struct TestIndex {
    /// Doctests by their file and the item that they document.
    doctests: HashMap<(String, String), Vec<usize>>,
    /// Tests by their file key and plain title.
    fixed: HashMap<(String, String), Vec<usize>>,
    /// The same, with the plain title of the innermost group too.
    grouped: HashMap<(String, String, String), Vec<usize>>,
    /// Tests whose titles are computed, by their file key.
    templates: HashMap<String, Vec<usize>>,
}

/// A title with underscores for spaces, since some runners report it so.
fn plain(title: &str) -> String {
    title.trim().replace(char::is_whitespace, "_")
}

/// Whether a title can give this name, whatever its computed parts are.
fn fits(title: &Title, name: &str) -> bool {
    let name = plain(name);
    let Some([first, middle @ .., last]) = title.pieces.as_deref() else {
        return plain(&title.text) == name;
    };
    let piece = |text: &str| text.replace(char::is_whitespace, "_");
    let rest = name.strip_prefix(piece(first.trim_start()).as_str());
    let rest = middle.iter().fold(rest, |rest, text| {
        Some(rest?.split_once(piece(text).as_str())?.1)
    });
    rest.is_some_and(|rest| rest.ends_with(piece(last.trim_end()).as_str()))
}

/// The file under which a test is looked up. Where runners do not report a test's own file, all
/// files share one key.
fn file_key(path: &str) -> String {
    match conventions_of(path).module_layout() {
        Some(_) => String::new(),
        None => path.to_owned(),
    }
}

impl TestIndex {
    pub(crate) fn new(code: &TestCode) -> Self {
        let mut names = Self::default();
        for (at, scope) in code
            .scopes
            .iter()
            .enumerate()
            .filter(|(_, scope)| scope.is_test())
        {
            let path = code.path(at);
            if scope.block.kind == BlockKind::Doctest {
                names
                    .doctests
                    .entry((path.to_owned(), scope.title().to_owned()))
                    .or_default()
                    .push(at);
            } else if scope.block.title.pieces.is_some() {
                names.templates.entry(file_key(path)).or_default().push(at);
            } else {
                let group = code
                    .groups(at)
                    .last()
                    .map_or(String::new(), |group| plain(group.title()));
                names
                    .grouped
                    .entry((file_key(path), group, plain(scope.title())))
                    .or_default()
                    .push(at);
                names
                    .fixed
                    .entry((file_key(path), plain(scope.title())))
                    .or_default()
                    .push(at);
            }
        }
        names
    }

    /// The written test behind the `occurrence`th report of a name.
    pub(crate) fn resolve(
        &self,
        code: &TestCode,
        test: &TestName,
        occurrence: usize,
    ) -> Option<WrittenTest> {
        if let Some(scope) = self.doctest(test, occurrence) {
            return Some(WrittenTest {
                scope,
                generated: false,
            });
        }
        let conventions = conventions_of(&test.file);
        let whole: Vec<&str> = test
            .groups
            .iter()
            .chain([&test.name])
            .map(|name| conventions.written_name(name))
            .collect();
        // A name that is written nowhere is a subtest, made by the test around it.
        (1..=whole.len()).rev().take(8).find_map(|length| {
            let mut resolved = self.written(code, &test.file, &whole[..length], occurrence)?;
            resolved.generated |= length < whole.len() || whole[length - 1] != test.name;
            Some(resolved)
        })
    }

    fn doctest(&self, test: &TestName, occurrence: usize) -> Option<usize> {
        let mut owners = conventions_of(&test.file).doctest_owners(test).into_iter();
        let found = owners.find_map(|owner| self.doctests.get(&(test.file.clone(), owner)))?;
        found.get(occurrence).or(found.last()).copied()
    }

    fn written(
        &self,
        code: &TestCode,
        file: &str,
        path: &[&str],
        occurrence: usize,
    ) -> Option<WrittenTest> {
        let (name, groups) = path.split_last()?;
        let in_group = self.grouped.get(&(
            file_key(file),
            groups.last().map_or(String::new(), |group| plain(group)),
            plain(name),
        ));
        let lists = [
            in_group,
            self.fixed.get(&(file_key(file), plain(name))),
            self.templates.get(&file_key(file)),
        ];
        let mut candidates: Vec<_> = lists
            .into_iter()
            .flatten()
            .flat_map(|list| list.iter().take(MAX_CANDIDATES))
            .copied()
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        let scored: Vec<_> = (candidates.into_iter())
            .filter(|&at| fits(&code.scopes[at].block.title, name))
            .filter_map(|at| Some((score(code, at, file, groups)?, at)))
            .collect();
        let best = scored.iter().map(|&(score, _)| score).max()?;
        let equals: Vec<_> = scored
            .into_iter()
            .filter(|&(score, _)| score == best)
            .map(|(_, at)| at)
            .collect();
        let scope = *equals.get(occurrence).or(equals.last())?;
        Some(WrittenTest {
            scope,
            generated: is_made_by_code(code, scope) || !best.exact || occurrence >= equals.len(),
        })
    }
}

/// How well a written test matches a reported one. The fields are in order of importance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NameMatch {
    /// Whether it is written in exactly the reported groups.
    exact: bool,
    /// How many of its groups fit the reported ones, counted from the innermost.
    fitting: usize,
    /// How many bytes of its title are not computed.
    fixed: usize,
}

/// Whether a loop, a macro or a helper declares the test, so that it may run under several names.
fn is_made_by_code(code: &TestCode, scope: usize) -> bool {
    let mut blocks = code.outward(scope).map(|at| &code.scopes[at].block);
    blocks.any(|block| block.generated || block.kind == BlockKind::Helper)
}

/// `None` if the written test cannot be the one that was reported in this file and these groups.
fn score(code: &TestCode, scope: usize, file: &str, reported: &[&str]) -> Option<NameMatch> {
    let written = code.groups(scope);
    let fitting = written
        .iter()
        .rev()
        .zip(reported.iter().rev())
        .take_while(|(group, name)| fits(&group.block.title, name))
        .count();
    let title = &code.scopes[scope].block.title;
    let fixed = title
        .pieces
        .as_ref()
        .map_or(usize::MAX, |pieces| pieces.iter().map(String::len).sum());
    let (all_fit, path) = (fitting == written.len(), code.path(scope));
    let (exact, possible) = match conventions_of(file).module_layout() {
        Some(layout) => {
            let modules = &reported[..reported.len() - fitting];
            // A macro that declares tests may be called in any module.
            let by_macro = fixed > 0 && layout.is_below(file, path) && is_made_by_code(code, scope);
            (
                all_fit && layout.is_module_file(file, modules, path),
                all_fit && by_macro,
            )
        }
        // A title that is wholly computed fits any name, so only its groups can identify it.
        None => (
            all_fit && fitting == reported.len(),
            fixed > 0 || all_fit && fitting > 0,
        ),
    };
    (exact || possible).then_some(NameMatch {
        exact,
        fitting,
        fixed,
    })
}
