//! Whether a string literal names a file, or a folder that holds it.

use hostcheck_syntax::usage::StringLiteral;
use hostcheck_tree::path::{ancestors, relative, split, within};

use super::names::{Hint, hint_of_data, is_code};
use super::trees::ParsedTree;

/// How one file refers to another, from the weakest way to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reference {
    /// It names a folder above the file, or a pattern that the file matches.
    Folder,
    /// It names the file.
    File,
    /// It imports or embeds the file.
    Import,
}

/// Which code is taken to refer to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asker {
    Production,
    TestOrScript,
    /// The tests inside a source file.
    InlineTests,
}

/// Whether to name `named`, which is `path` or a folder above it, is to use `path`.
///
/// A word such as `git` or `packages` in some string may well be a folder of source too. That says
/// nothing of `git/fixtures/HEAD`. Production code is still taken to read the plainly named files
/// there, as a generator reads its `templates`.
pub(super) fn stands_for(tree: &ParsedTree<'_>, named: &str, path: &str, by: Asker) -> bool {
    let is_hinted = |path| hint_of_data(path) != Hint::None;
    let is_for_tests = relative(named, path).is_some_and(is_hinted);
    if named == path || is_hinted(split(named).1) || by == Asker::Production && !is_for_tests {
        return true;
    }
    let files = tree.files.below(named);
    files.iter().filter(|file| is_code(file)).count() * 2 < files.len().max(1)
}

/// How a literal in `user` refers to `path`, if it does, and the file or folder that it names.
///
/// Code builds a path from its own folder or from one above it, and often from variables. So the
/// leading `..` and substitutions are dropped, and the rest is tried from each folder above `user`.
/// In `tests/unit/a.py`, `f"{ROOT}/cases/{name}.json"` names `cases/b.json` and
/// `tests/cases/b.json`, but not `web/cases/b.json`.
pub(super) fn reference<'p>(
    user: &str,
    literal: &StringLiteral,
    path: &'p str,
) -> Option<(Reference, &'p str)> {
    let pattern = with_wildcards(&literal.text);
    let is_vague = |part: &&str| part.trim_matches(['.', '*']).is_empty();
    let parts = pattern.split('/').skip_while(is_vague);
    let mut parts: Vec<&str> = parts.filter(|part| !["", "."].contains(part)).collect();
    let is_pattern = pattern.trim_start_matches(['*', '/']).contains('*');
    // What follows `**` may lie at any depth, so the folder before it stands for the whole.
    parts.truncate(parts.iter().take_while(|part| **part != "**").count());
    if parts.iter().all(|part| part.starts_with('*')) {
        return None;
    }
    let may_be_folder = literal.is_path || pattern.contains('/');
    let named = ancestors(path).find(|named| {
        let mut folders = ancestors(named);
        let mut names = parts.iter().rev();
        (*named == path || may_be_folder && !within(named, user))
            && names.all(|part| folders.next().is_some_and(|it| matches(part, split(it).1)))
            && folders.next().is_some_and(|start| within(start, user))
    })?;
    let how = match literal.is_embedded {
        true => Reference::Import,
        false if named == path && !is_pattern => Reference::File,
        false => Reference::Folder,
    };
    Some((how, named))
}

/// The text with `*` for the placeholders of format strings: `{name}` and `%s`.
fn with_wildcards(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((_, after)) = after.split_once('}')
    {
        plain.extend([before, "*"]);
        rest = after;
    }
    (plain + rest).replace("%s", "*").replace("%d", "*")
}

/// Whether one name fits a pattern. What lies between its first and last `*` is not compared.
fn matches(pattern: &str, name: &str) -> bool {
    match (pattern.split_once('*'), pattern.rsplit_once('*')) {
        (Some((start, _)), Some((_, end))) => {
            !name.is_empty() && name.starts_with(start) && name.ends_with(end)
        }
        _ => pattern == name,
    }
}
