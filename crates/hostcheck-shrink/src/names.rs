//! From the name that a runner reports to the test as it is written.

use std::collections::HashMap;

use hostcheck_syntax::suite::{Role, Title, read_suite};

use crate::side::Side;
use crate::{SourceFile, TestName};

/// The most namesakes or templates that one name is tried against.
const MAX_CANDIDATES: usize = 512;

/// The line of a reported test in a file. To look up many, use a [`Locator`].
pub fn locate(file: SourceFile<'_>, test: &TestName) -> Option<u32> {
    Locator::new(file).line_of(test)
}

/// How many tests a file declares, examples in documentation aside; `None` if its language is not read.
pub fn count_tests(file: SourceFile<'_>) -> Option<usize> {
    let suite =
        crate::can_hold_tests(file.path).then(|| read_suite(file.path, file.bytes).ok())??;
    Some(
        suite
            .blocks
            .iter()
            .filter(|block| block.role == Role::Test)
            .count(),
    )
}

/// Finds reported tests in one file, which it parses once.
#[derive(Debug)]
pub struct Locator {
    side: Side,
    names: Names,
}

impl Locator {
    /// Parses a file. One that cannot be read holds no tests.
    pub fn new(file: SourceFile<'_>) -> Self {
        let side = Side::new([(
            file.path,
            read_suite(file.path, file.bytes).unwrap_or_default(),
        )]);
        Self {
            names: Names::new(&side),
            side,
        }
    }

    /// The line that declares a test, or else the test that makes it.
    pub fn line_of(&self, test: &TestName) -> Option<u32> {
        Some(
            self.side.scopes[self.names.resolve(&self.side, test, 0)?.scope]
                .block
                .line,
        )
    }
}

/// The written test behind a reported one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resolved {
    pub(crate) scope: usize,
    /// Whether other reported tests may have the same one behind them.
    pub(crate) generated: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Names {
    /// Tests by their file and plain title. Cargo reports a target's root, so Rust has no file here.
    fixed: HashMap<(String, String), Vec<usize>>,
    /// The same, with the plain title of the innermost group too.
    grouped: HashMap<(String, String, String), Vec<usize>>,
    templates: HashMap<String, Vec<usize>>,
}

/// A title as every runner would agree on it: Go writes spaces as underscores.
fn plain(title: &str) -> String {
    title.trim().replace(char::is_whitespace, "_")
}

/// A reported name without what the runner adds: parameters, a repeat's number, generics.
pub(crate) fn stem<'n>(file: &str, name: &'n str) -> &'n str {
    let cut = if file.ends_with(".py") {
        name.find(['[', ' '])
    } else if file.ends_with(".go") {
        name.rfind('#')
            .filter(|&at| name[at + 1..].bytes().all(|byte| byte.is_ascii_digit()))
    } else {
        None
    };
    &name[..cut.unwrap_or(name.len())]
}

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

fn file_key(path: &str) -> String {
    if path.ends_with(".rs") {
        String::new()
    } else {
        path.to_owned()
    }
}

impl Names {
    pub(crate) fn new(side: &Side) -> Self {
        let mut names = Self::default();
        for (at, scope) in side
            .scopes
            .iter()
            .enumerate()
            .filter(|(_, scope)| scope.is_test())
        {
            let path = side.path(at);
            if scope.block.role == Role::Doctest {
                names
                    .fixed
                    .entry((path.to_owned(), format!("doc {}", scope.title())))
                    .or_default()
                    .push(at);
            } else if scope.block.title.pieces.is_some() {
                names.templates.entry(file_key(path)).or_default().push(at);
            } else {
                let group = side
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
        side: &Side,
        test: &TestName,
        occurrence: usize,
    ) -> Option<Resolved> {
        if let Some(scope) = self.doctest(test, occurrence) {
            return Some(Resolved {
                scope,
                generated: false,
            });
        }
        let whole: Vec<&str> = test
            .groups
            .iter()
            .chain([&test.name])
            .map(|name| stem(&test.file, name))
            .collect();
        // A name that is written nowhere was made by the test around it.
        (1..=whole.len()).rev().take(8).find_map(|length| {
            let mut resolved = self.written(side, &test.file, &whole[..length], occurrence)?;
            resolved.generated |= length < whole.len() || whole[length - 1] != test.name;
            Some(resolved)
        })
    }

    fn doctest(&self, test: &TestName, occurrence: usize) -> Option<usize> {
        let in_python = test.file.ends_with(".py") && test.groups.is_empty();
        if !in_python && test.groups != ["doc"] {
            return None;
        }
        let mut depth = 0;
        let outside_generics = |&c: &char| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            depth == 0 && c != '>'
        };
        let name: String = test.name.chars().filter(outside_generics).collect();
        let separator = if in_python { "." } else { "::" };
        let parts: Vec<_> = name.split(separator).collect();
        // The file's own module path leads the name.
        let module = test
            .file
            .trim_end_matches(".py")
            .trim_end_matches("/__init__")
            .rsplit('/')
            .next();
        let is_module = !in_python || parts.last().copied() == module;
        let found = (0..parts.len() + usize::from(is_module)).find_map(|skip| {
            self.fixed.get(&(
                test.file.clone(),
                format!("doc {}", parts[skip..].join(separator)),
            ))
        })?;
        found.get(occurrence).or(found.last()).copied()
    }

    fn written(
        &self,
        side: &Side,
        file: &str,
        path: &[&str],
        occurrence: usize,
    ) -> Option<Resolved> {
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
            .filter(|&at| fits(&side.scopes[at].block.title, name))
            .filter_map(|at| Some((score(side, at, file, groups)?, at)))
            .collect();
        let best = scored.iter().map(|&(score, _)| score).max()?;
        let equals: Vec<_> = scored
            .into_iter()
            .filter(|&(score, _)| score == best)
            .map(|(_, at)| at)
            .collect();
        let scope = *equals.get(occurrence).or(equals.last())?;
        let made_by_code = side.outward(scope).any(|at| {
            side.scopes[at].block.generated || side.scopes[at].block.role == Role::Helper
        });
        Some(Resolved {
            scope,
            generated: made_by_code || !best.0 || occurrence >= equals.len(),
        })
    }
}

/// How well a written test stands where a reported one does: whether in the very groups, how many
/// of them fit, and how much of its title is fixed. `None` if it cannot be that test.
fn score(side: &Side, scope: usize, file: &str, reported: &[&str]) -> Option<(bool, usize, usize)> {
    let written = side.groups(scope);
    let fitting = written
        .iter()
        .rev()
        .zip(reported.iter().rev())
        .take_while(|(group, name)| fits(&group.block.title, name))
        .count();
    let title = &side.scopes[scope].block.title;
    let fixed = title
        .pieces
        .as_ref()
        .map_or(usize::MAX, |pieces| pieces.iter().map(String::len).sum());
    if file.ends_with(".rs") {
        let modules = &reported[..reported.len() - fitting];
        let here = fitting == written.len() && is_module_file(file, modules, side.path(scope));
        let plausible =
            fitting == written.len() && fixed > 0 && side.path(scope).starts_with(folder_of(file));
        let by_macro = side.outward(scope).any(|at| {
            side.scopes[at].block.generated || side.scopes[at].block.role == Role::Helper
        });
        return (here || plausible && by_macro).then_some((here, fitting, fixed));
    }
    let exact = fitting == written.len() && fitting == reported.len();
    // A name that could be anything is only told by its groups.
    (fixed > 0 || fitting == written.len() && (fitting > 0 || exact))
        .then_some((exact, fitting, fixed))
}

fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}

/// Whether `path` is where a module of the target rooted at `root` is kept.
fn is_module_file(root: &str, modules: &[&str], path: &str) -> bool {
    if modules.is_empty() {
        return root == path;
    }
    let inside = path
        .strip_prefix(folder_of(root))
        .and_then(|path| path.strip_suffix(".rs"));
    inside.is_some_and(|inside| inside.trim_end_matches("/mod") == modules.join("/"))
}
