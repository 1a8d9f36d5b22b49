//! Functions that only say that they are not implemented.

use std::collections::HashMap;

use hostcheck_syntax::code::{Code, Form};

use crate::file::{Change, File, Function};
use crate::finding::{Finding, FindingKind};

/// What a stub says, without case and spaces. A bare "to do" counts too.
const PHRASES: [&str; 4] = [
    "notimplemented",
    "notyetimplemented",
    "unimplemented",
    "implementme",
];

/// Whether a file is worth parsing.
pub(crate) fn may_be_stub(text: &str) -> bool {
    let text = squeezed(text);
    let to_do = ["todo!", "\"todo", "'todo", "`todo"];
    PHRASES
        .iter()
        .chain(&to_do)
        .any(|phrase| text.contains(phrase))
}

fn squeezed(text: &str) -> String {
    let kept = text.chars().filter(|c| !" _-".contains(*c));
    kept.map(|c| c.to_ascii_lowercase()).collect()
}

/// A function with the class, `impl` block or interface that holds it.
struct Member<'c> {
    function: Function<'c>,
    owner: Option<&'c Code>,
}

pub(crate) fn stubs(change: &Change<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for edited in &change.edited {
        let file = &edited.file;
        let is_added_stub = |member: &Member<'_>| {
            is_stub(member.function)
                && edited.is_touched(member.function.code)
                && !is_deliberate(member, file)
        };
        found.extend(
            members(file)
                .into_iter()
                .filter(is_added_stub)
                .map(|member| (member, file)),
        );
    }
    if found.is_empty() {
        return Vec::new();
    }
    let after = change
        .sources
        .iter()
        .filter_map(|source| File::read(&source.path, &source.after).ok());
    let after: Vec<File<'_>> = after.collect();
    let (now, earlier) = (all_members(&after), all_members(change.before()));
    let mut gained: HashMap<&str, isize> = HashMap::new();
    for (members, step) in [(&now, 1), (&earlier, -1)] {
        for member in members.iter().filter(|member| is_stub(member.function)) {
            *gained.entry(member.function.name).or_default() += step;
        }
    }
    // A stub whose name is gone altogether was renamed.
    let is_gone = |name: &str| !now.iter().any(|member| member.function.name == name);
    let mut renamed = gained
        .iter()
        .filter(|(name, count)| **count < 0 && is_gone(name))
        .count();
    found.retain(|(member, _)| {
        let is_new = gained
            .get(member.function.name)
            .is_some_and(|count| *count > 0);
        if !is_new || is_abstract(member, &now, &earlier) {
            return false;
        }
        let was_renamed = renamed > 0;
        renamed = renamed.saturating_sub(1);
        !was_renamed
    });
    let finding = |(member, file): (Member<'_>, &File<'_>)| Finding {
        kind: FindingKind::Stub,
        source: file.excerpt(member.function.code),
        tests: Vec::new(),
    };
    found.into_iter().map(finding).collect()
}

fn all_members<'c>(files: &'c [File<'c>]) -> Vec<Member<'c>> {
    files.iter().flat_map(members).collect()
}

/// The named functions that are not inside another. One in a branch is a fallback, and is left out.
fn members<'c>(file: &'c File<'c>) -> Vec<Member<'c>> {
    let mut members = Vec::new();
    let mut pending = vec![(&file.code, None)];
    while let Some((code, owner)) = pending.pop() {
        let owner = match code.form {
            Form::Class(_) | Form::Interface => Some(code),
            Form::Block | Form::Assign | Form::Map | Form::Pair => owner,
            Form::Other if file.path.ends_with(".go") => owner,
            _ => {
                let named = Function::of(code).filter(|function| !function.name.is_empty());
                members.extend(named.map(|function| Member { function, owner }));
                continue;
            }
        };
        pending.extend(code.parts.iter().rev().map(|part| (part, owner)));
    }
    members
}

fn is_stub(function: Function<'_>) -> bool {
    let Some(statement) = function.only_statement() else {
        return false;
    };

    let says_so = statement.walk().any(|part| {
        let words = squeezed(part.text().or(part.last_name()).unwrap_or_default());
        PHRASES.iter().any(|phrase| words.contains(phrase))
            || matches!(&*words, "todo" | "todo!")
                && (part.text().is_some() || words.ends_with('!'))
            || words.starts_with("todo:")
    });
    let is_error = |code: &Code| {
        let names = [
            "panic",
            "panic!",
            "todo!",
            "unimplemented!",
            "Err",
            "New",
            "Errorf",
            "reject",
        ];
        code.form == Form::Call
            && code
                .parts
                .first()
                .and_then(Code::last_name)
                .is_some_and(|name| names.contains(&name))
    };
    let refuses = match statement.shape() {
        (Form::Throw, _) => true,
        (Form::List, [.., last]) => is_error(last),
        _ => is_error(statement),
    };
    // A function that builds the error from its arguments is a helper for stubs, and is none itself.
    let parameters: Vec<_> = function
        .parameters
        .iter()
        .filter_map(Code::last_name)
        .collect();
    let uses_them = statement
        .walk()
        .any(|part| matches!(&part.form, Form::Name(name) if parameters.contains(&&**name)));
    says_so && refuses && !uses_them
}

/// Whether the function's own text says that it is meant to stay so.
fn is_deliberate(member: &Member<'_>, file: &File<'_>) -> bool {
    const MARKS: [&str; 4] = ["abstract", "overload", "dispatch", "cfg"];
    const REASONS: [&str; 7] = [
        "subclass",
        "overrid",
        "abstract",
        "support",
        "derived",
        "child class",
        "must",
    ];
    let has =
        |text: &str, words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
    let mut marks = member
        .function
        .marks
        .iter()
        .flat_map(Code::walk)
        .filter_map(Code::last_name);
    let thrown = member
        .function
        .only_statement()
        .into_iter()
        .flat_map(Code::walk);
    marks.any(|mark| has(mark, &MARKS))
        || thrown
            .filter_map(Code::text)
            .any(|text| has(text, &REASONS))
        || file
            .text
            .lines()
            .take_while(|line| !line.starts_with("package "))
            .any(|line| line.starts_with("//go:build"))
}

/// Whether a method is there for other types to fill in, or only because an interface demands it.
fn is_abstract(member: &Member<'_>, now: &[Member<'_>], earlier: &[Member<'_>]) -> bool {
    let Some(owner) = member.owner else {
        return false;
    };
    let (Form::Class(class), [bases, body]) = owner.shape() else {
        return true;
    };
    let name = member.function.name;
    let mut words = member.function.body.walk().filter_map(Code::last_name);
    if words.any(|word| word == "todo!") {
        return false;
    }
    let class_of = |other: &Member<'_>| match other.owner.map(|owner| &owner.form) {
        Some(Form::Class(class)) => Some(class.clone()),
        _ => None,
    };
    let is_extended = |other: &Member<'_>| {
        let bases = other
            .owner
            .and_then(|owner| owner.parts.first())
            .into_iter();
        bases
            .flat_map(Code::walk)
            .any(|base| base.last_name() == Some(class))
    };
    let is_other_version = |other: &Member<'_>| {
        other.function.name == name
            && other.owner.is_some()
            && class_of(other).as_ref() != Some(class)
    };
    bases
        .parts
        .iter()
        .any(|base| base.last_name() != Some("object"))
        || ["Base", "Abstract", "Mixin", "Interface", "Unimplemented"]
            .iter()
            .any(|word| class.contains(word))
        || body
            .walk()
            .any(|code| matches!(&code.form, Form::Member(used) if used == name))
        || now
            .iter()
            .any(|other| is_extended(other) || is_other_version(other))
        || earlier
            .iter()
            .any(|other| class_of(other).as_ref() == Some(class) && is_stub(other.function))
}
