//! The comments and attributes that tell a linter, a type checker or a coverage tool to look away.

use crate::comments::{Comment, CommentKind, CommentSyntax, comments};
use crate::language::Language;
use crate::parse::{ParseError, parse};
use crate::rust::Attribute;
use crate::walk::{descend, text_of};

/// How much a suppression covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// A line, an item, or a stretch that has an end.
    Part,
    /// The rest of its file. In Rust that includes the file's modules.
    File,
}

/// One rule, or one whole tool, that is switched off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suppression {
    /// The directive, then the rule if it names one, as in `eslint-disable no-console`.
    pub rule: String,
    /// How much it covers.
    pub reach: Reach,
    /// Its line, from 1.
    pub line: u32,
}

/// When a directive covers the whole file.
#[derive(Clone, Copy)]
enum Whole {
    Always,
    Never,
    /// Unless a later comment starts with this.
    Until(&'static str),
    /// Where no code comes before it.
    AtTheTop,
    /// Where it starts its line, and no later comment starts with this.
    UnindentedUntil(&'static str),
}

/// Each directive, spelled without a space after a colon. A longer one stands before its prefix.
const DIRECTIVES: &[(&str, Whole)] = &[
    ("eslint-disable-next-line", Whole::Never),
    ("eslint-disable-line", Whole::Never),
    ("eslint-disable", Whole::Until("eslint-enable")),
    ("oxlint-disable-next-line", Whole::Never),
    ("oxlint-disable-line", Whole::Never),
    ("oxlint-disable", Whole::Until("oxlint-enable")),
    ("biome-ignore-all", Whole::Always),
    ("biome-ignore-start", Whole::Until("biome-ignore-end")),
    ("biome-ignore", Whole::Never),
    ("@ts-nocheck", Whole::Always),
    ("@ts-ignore", Whole::Never),
    ("@ts-expect-error", Whole::Never),
    ("istanbul ignore file", Whole::Always),
    ("istanbul ignore", Whole::Never),
    ("c8 ignore start", Whole::Until("c8 ignore stop")),
    ("c8 ignore next", Whole::Never),
    ("v8 ignore file", Whole::Always),
    ("v8 ignore start", Whole::Until("v8 ignore stop")),
    ("v8 ignore next", Whole::Never),
    (
        "node:coverage disable",
        Whole::Until("node:coverage enable"),
    ),
    ("ruff:noqa", Whole::Always),
    ("flake8:noqa", Whole::Always),
    ("noqa", Whole::Never),
    ("mypy:ignore-errors", Whole::Always),
    ("mypy:disable-error-code", Whole::Always),
    ("type:ignore", Whole::AtTheTop),
    ("pyright:ignore", Whole::Never),
    ("pylint:skip-file", Whole::Always),
    ("pylint:disable-next", Whole::Never),
    ("pylint:disable", Whole::UnindentedUntil("pylint:enable")),
    ("pragma:exclude file", Whole::Always),
    ("pragma:no cover", Whole::Never),
    ("lint:file-ignore", Whole::Always),
    ("lint:ignore", Whole::Never),
    ("nolint", Whole::AtTheTop),
];

/// A file with none of these has no suppression, and is not parsed.
const MARKS: [&str; 12] = [
    "eslint",
    "-disable",
    "ignore",
    "@ts-",
    "coverage disable",
    "noqa",
    "mypy:",
    "pylint:",
    "pragma",
    "nolint",
    "allow(",
    "[expect(",
];

/// The suppressions of a file, in order. One that names several rules gives one for each.
pub fn read_suppressions(path: &str, source: &str) -> Result<Vec<Suppression>, ParseError> {
    let language = Language::of_path(path).filter(|_| MARKS.iter().any(|it| source.contains(it)));
    match language {
        None => Ok(Vec::new()),
        Some(Language::Rust) => in_attributes(source),
        Some(language) => Ok(in_comments(
            source,
            &comments(CommentSyntax::Code(language), source)?,
        )),
    }
}

fn in_comments(source: &str, comments: &[Comment]) -> Vec<Suppression> {
    let body = |it: &Comment| {
        source[it.body.clone()]
            .trim_start_matches('*')
            .trim()
            .replacen(": ", ":", 1)
    };
    let bodies: Vec<String> = comments.iter().map(body).collect();
    let ends = DIRECTIVES.iter().filter_map(|(_, whole)| match whole {
        Whole::Until(end) | Whole::UnindentedUntil(end) => Some(*end),
        _ => None,
    });
    let last_ends: Vec<_> = ends
        .map(|end| (end, bodies.iter().rposition(|it| it.starts_with(end))))
        .collect();

    let (mut found, mut read_to, mut line, mut is_at_the_top) = (Vec::new(), 0, 1, true);
    for (at, (comment, body)) in comments.iter().zip(&bodies).enumerate() {
        let between = source.get(read_to..comment.span.start).unwrap_or_default();
        line += between.matches('\n').count() as u32;
        is_at_the_top &= comment.kind != CommentKind::Docstring
            && between
                .lines()
                .all(|it| it.trim().is_empty() || it.starts_with("#!"));
        let is_unindented = comment.span.start == 0 || between.ends_with('\n');
        let has_no_end = |end| {
            !last_ends
                .iter()
                .any(|&(other, last)| other == end && last > Some(at))
        };
        let directive = DIRECTIVES.iter().find_map(|(name, whole)| {
            let rest = body.strip_prefix(name)?;
            (!rest.starts_with(char::is_alphanumeric)).then_some((*name, *whole, rest))
        });
        let rules = match directive.filter(|_| comment.kind != CommentKind::Docstring) {
            Some((name, whole, rest)) => {
                let is_whole = match whole {
                    Whole::Always => true,
                    Whole::Never => false,
                    Whole::Until(end) => has_no_end(end),
                    Whole::AtTheTop => is_at_the_top,
                    Whole::UnindentedUntil(end) => is_unindented && has_no_end(end),
                };
                named_rules(name, rest)
                    .into_iter()
                    .map(|rule| (rule, is_whole))
                    .collect()
            }
            None => switched_off(body)
                .map(|rule| (rule, true))
                .collect::<Vec<_>>(),
        };
        found.extend(rules.into_iter().map(|(rule, is_whole)| Suppression {
            rule,
            reach: if is_whole { Reach::File } else { Reach::Part },
            line,
        }));
        line += source[comment.span.clone()].matches('\n').count() as u32;
        read_to = comment.span.end;
    }
    found
}

/// `directive` with each rule of the list that follows it. A reason after the list is left out.
fn named_rules(directive: &str, rest: &str) -> Vec<String> {
    let list = rest.split(" --").next().unwrap_or(rest);
    let list = list.trim_start_matches([' ', ':', '=', '[', '"']);
    let rules = list
        .split(',')
        .filter_map(|rule| rule.split_whitespace().next());
    let rules = rules.map(|rule| rule.trim_end_matches([']', '"', ':']));
    let rules = rules.filter(|rule| rule.starts_with(|c: char| c.is_alphanumeric() || c == '@'));
    let rules: Vec<_> = rules.map(|rule| format!("{directive} {rule}")).collect();
    match rules.is_empty() {
        true => vec![directive.to_owned()],
        false => rules,
    }
}

/// The rules that a comment such as `eslint no-var: "off"` configures away.
fn switched_off(body: &str) -> impl Iterator<Item = String> {
    let settings = body.strip_prefix("eslint ").unwrap_or_default().split(',');
    let plain = |text: &str| {
        text.trim_matches([' ', '\n', '\r', '"', '\'', '[', ']'])
            .to_owned()
    };
    settings
        .filter_map(|setting| setting.split_once(':'))
        .filter(move |(_, level)| matches!(plain(level).as_str(), "off" | "0"))
        .map(move |(rule, _)| format!("eslint-disable {}", plain(rule)))
}

fn in_attributes(source: &str) -> Result<Vec<Suppression>, ParseError> {
    let tree = parse(Language::Rust, source.as_bytes())?;
    let mut found = Vec::new();
    descend(tree.root_node(), |node, depth| {
        let reach = match node.kind() {
            "inner_attribute_item" if depth == 1 => Reach::File,
            "inner_attribute_item" | "attribute_item" => Reach::Part,
            _ => return true,
        };
        let text = text_of(node, source).lines();
        let text: String = text
            .map(|line| line.split("//").next().unwrap_or(line))
            .collect();
        let attribute = Attribute::new(&text);
        // What holds only in a build of the tests leaves the product's lints on.
        let mut applied = attribute.applied();
        applied.retain(|_| attribute.holds(false) != Some(false));
        for it in applied
            .iter()
            .chain([&attribute])
            .filter(|it| it.is("allow") || it.is("expect"))
        {
            let lints = it.arguments().split("reason=").next().unwrap_or_default();
            let lints = lints.split(',').filter(|lint| !lint.is_empty());
            found.extend(lints.map(|lint| Suppression {
                rule: format!("allow({lint})"),
                reach,
                line: node.start_position().row as u32 + 1,
            }));
        }
        false
    });
    Ok(found)
}
