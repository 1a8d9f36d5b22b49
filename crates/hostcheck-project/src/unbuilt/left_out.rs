//! Which of the code that a build left out is new.
//!
//! Each changed file gives the parts that were left out, once as the base has it and once as the
//! unit has it. The base's go into one pool. A part of the unit's that finds its own text in the
//! pool was only moved or reformatted, and any other is changed code.
//!
//! Say the feature `sale` is off, and the unit moves `fn discount` and `fn rebate` from
//! `#[cfg(feature = "sale")] mod sale { .. }` to `sale.rs`, editing `rebate` on the way. The pool
//! has the module's heading and both functions. The heading and `discount` are found in it, and
//! `rebate` is not, so `sale.rs` is reported.

use std::collections::{BTreeSet, HashMap};

use hostcheck_syntax::conditions::{Condition, Part, PartKind, Parts, read_parts};
use hostcheck_syntax::{Language, ParseError};
use hostcheck_tree::{Files, ReadError};

use super::Change;
use super::go_constraints::in_one_spelling;

/// The sets of options under which a file was compiled; none where no compiler read it.
pub(super) type Options<'a> = Vec<&'a BTreeSet<String>>;

/// Options that only tools other than a build set: documentation, lints and fuzzers.
const TOOL_OPTIONS: [&str; 6] = ["clippy", "doc", "docsrs", "doctest", "fuzzing", "rustfmt"];

/// A file's first changed code that was left out.
pub(super) struct LeftOut<'a> {
    pub(super) path: &'a str,
    /// Its line and the conditions over it, outermost first; an error where the file is not parsed.
    pub(super) code: Result<(u32, Vec<Condition>), ParseError>,
}

/// Of `files`, which are in one language, those with changed code that their options leave out.
pub(super) fn changed<'a>(
    change: &Change<'_>,
    language: Language,
    files: &[(&'a str, Options<'_>)],
) -> Result<Vec<LeftOut<'a>>, ReadError> {
    let (mut found, mut units) = (Vec::new(), Vec::new());
    for (path, options) in files {
        match read(change.unit, path, language)? {
            Ok(parts) => units.push((*path, options, parts)),
            Err(error) => found.push(LeftOut {
                path,
                code: Err(error),
            }),
        }
    }
    if (units.iter()).all(|(_, options, parts)| left_out(parts, options).next().is_none()) {
        return Ok(found);
    }

    // A file of the base's that cannot be parsed adds nothing, so all of the unit's is new.
    let mut bases = HashMap::new();
    let mut pool = HashMap::<String, usize>::new();
    let mut add = |code: &str| *pool.entry(code.to_owned()).or_default() += 1;
    for (path, options, _) in &units {
        if let Ok(parts) = read(change.base, path, language)? {
            left_out(&parts, options).for_each(|(_, part)| add(parts.code_of(part)));
            bases.insert(*path, parts);
        }
    }
    let removed = change.base.paths().iter();
    let removed = removed.filter(|path| !change.unit.contains(path));
    for path in removed.filter(|path| Language::of_path(path) == Some(language)) {
        if let Ok(parts) = read(change.base, path, language)? {
            parts.parts.iter().for_each(|part| add(parts.code_of(part)));
        }
    }

    for (path, options, parts) in &units {
        let mut first = None;
        for (position, part) in left_out(parts, options) {
            let is_old = match pool.get_mut(parts.code_of(part)) {
                Some(_) if part.kind != PartKind::Code => true,
                Some(count) => count.checked_sub(1).map(|rest| *count = rest).is_some(),
                None => false,
            };
            first = first.or((!is_old).then_some(position));
        }
        let is_kept = |code: &str| units.iter().any(|(.., parts)| parts.code().contains(code));
        let shrunk = || shrunk_module(bases.get(path)?, parts, options, is_kept);
        found.extend(first.or_else(shrunk).map(|position| LeftOut {
            path,
            code: Ok((parts.parts[position].line, conditions(parts, position))),
        }));
    }
    Ok(found)
}

fn read(
    files: &Files,
    path: &str,
    language: Language,
) -> Result<Result<Parts, ParseError>, ReadError> {
    let text = files.text(path)?.unwrap_or_default();
    Ok(match language {
        Language::Go => read_parts(language, &in_one_spelling(&text)),
        _ => read_parts(language, &text),
    })
}

/// The conditions over a part, outermost first.
pub(super) fn conditions(parts: &Parts, position: usize) -> Vec<Condition> {
    let inner_first = parts
        .enclosing(position)
        .flat_map(|part| part.conditions.iter().rev());
    let mut all: Vec<Condition> = inner_first.cloned().collect();
    all.reverse();
    all
}

/// Whether some of the conditions can hold for a tool alone, or never, as `cfg(any())`.
pub(super) fn is_for_no_build(conditions: &[Condition]) -> bool {
    let in_any_build = |option: &str| TOOL_OPTIONS.contains(&option).then_some(false);
    (conditions.iter()).any(|condition| condition.holds(&in_any_build) == Some(false))
}

pub(super) fn holds(condition: &Condition, options: &BTreeSet<String>) -> bool {
    condition.holds(&|option| Some(options.contains(option))) == Some(true)
}

/// For each part, whether no compilation had it, though some build could.
fn are_left_out(parts: &Parts, options: &Options<'_>) -> Vec<bool> {
    // For each part, the options under which it is compiled; `None` where it is for no build.
    let mut under: Vec<Option<Options<'_>>> = Vec::new();
    for part in &parts.parts {
        let outer = part.parent.map_or(Some(options), |at| under[at].as_ref());
        let outer = outer.filter(|_| !is_for_no_build(&part.conditions));
        let lets_in = |set: &&BTreeSet<String>| part.conditions.iter().all(|c| holds(c, set));
        let own = outer.map(|outer| outer.iter().copied().filter(lets_in).collect());
        under.push(own);
    }
    let is_empty = |sets: &Option<Options<'_>>| sets.as_ref().is_some_and(Vec::is_empty);
    under.iter().map(is_empty).collect()
}

/// The outermost parts that were left out, with their positions. A module gives its items singly.
fn left_out<'p>(
    parts: &'p Parts,
    options: &Options<'_>,
) -> impl Iterator<Item = (usize, &'p Part)> + use<'p> {
    let is_out = are_left_out(parts, options);
    parts
        .parts
        .iter()
        .enumerate()
        .filter(move |(position, part)| {
            let is_counted =
                |at: usize| is_out[at] && !matches!(parts.parts[at].kind, PartKind::Module(_));
            is_out[*position]
                && !part.parent.is_some_and(is_counted)
                && !parts.code_of(part).is_empty()
        })
}

/// A module of the unit's that was left out, and that lost an item which is now in no file.
fn shrunk_module(
    base: &Parts,
    unit: &Parts,
    options: &Options<'_>,
    is_kept: impl Fn(&str) -> bool,
) -> Option<usize> {
    let (was_out, is_out) = (are_left_out(base, options), are_left_out(unit, options));
    left_out(base, options).find_map(|(_, item)| {
        let module = &base.parts[item.parent.filter(|at| was_out[*at])?].kind;
        if item.kind != PartKind::Code || is_kept(base.code_of(item)) {
            return None;
        }
        (0..unit.parts.len()).find(|at| is_out[*at] && unit.parts[*at].kind == *module)
    })
}

/// Whether a file's code differs from the base's, and from that of each file that the unit
/// removed. This is for languages that are not cut into parts.
pub(super) fn has_new_code(change: &Change<'_>, path: &str) -> Result<bool, ReadError> {
    let own = plain_code(change.unit, path)?;
    let extension = |path: &'_ str| path.rsplit('.').next().map(str::to_owned);
    for old in change.base.paths() {
        let may_be_origin =
            old == path || !change.unit.contains(old) && extension(old) == extension(path);
        if may_be_origin && plain_code(change.base, old)? == own {
            return Ok(false);
        }
    }
    Ok(!own.is_empty())
}

/// A file's tokens. Without a grammar, its lines that are neither blank nor a comment.
fn plain_code(files: &Files, path: &str) -> Result<String, ReadError> {
    let text = files.text(path)?.unwrap_or_default();
    if let Some(Ok(parts)) = Language::of_path(path).map(|language| read_parts(language, &text)) {
        return Ok(parts.code().to_owned());
    }
    let is_cython = [".pyx", ".pxd", ".pxi"]
        .iter()
        .any(|end| path.ends_with(end));
    let is_code =
        |line: &&str| match line
            .trim_start()
            .strip_prefix(if is_cython { "#" } else { "//" })
        {
            Some(comment) => ["cython:", "distutils:", "go:"]
                .iter()
                .any(|directive| comment.trim_start().starts_with(directive)),
            None => !line.is_empty(),
        };
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(is_code).collect();
    Ok(lines.join("\n"))
}
