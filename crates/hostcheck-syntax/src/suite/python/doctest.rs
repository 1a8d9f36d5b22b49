//! Examples in Python docstrings.

use std::ops::Range;

use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::suite::{Block, BlockKind, ClaimKind, Inert, Strength, Subject, TestClaim, Title, Word};
use crate::{Language, ParseError};

/// The docstring of a module, a class, or a function that doctest can find.
#[derive(Clone, Debug)]
pub struct Docstring {
    /// The dotted name inside the module; empty for the module.
    pub owner: String,
    /// The string with its quotes; where there is none, the empty range where one would start.
    pub bytes: Range<usize>,
    /// Its first line, from 1.
    pub line: u32,
    /// Its examples, each with the output that it expects, without indentation.
    pub examples: String,
}

/// The place of every docstring in a Python file.
pub fn python_docstrings(source: &str) -> Result<Vec<Docstring>, ParseError> {
    let parsed = parse(Language::Python, source.as_bytes())?;
    Ok(docstrings(&FlatTree::new(&parsed, source)))
}

fn docstrings(tree: &FlatTree<'_>) -> Vec<Docstring> {
    let mut found = Vec::new();
    let mut scopes: Vec<Node<'_>> = Vec::new();
    for node in tree.nodes().filter(|node| {
        matches!(
            node.kind(),
            "module" | "class_definition" | "function_definition"
        )
    }) {
        while scopes
            .pop_if(|scope| scope.extent().end <= node.at)
            .is_some()
        {}
        if scopes.len() > 16
            || scopes
                .last()
                .is_some_and(|scope| scope.kind() == "function_definition")
        {
            continue;
        }
        scopes.extend((node.at > 0).then_some(node));
        let Some(first) = node.field("body").unwrap_or(node).first() else {
            continue;
        };
        let string = first
            .first()
            .filter(|string| first.kind() == "expression_statement" && string.is_string());
        let examples = string
            .map(|string| examples(string.string_content()))
            .unwrap_or_default();
        found.push(Docstring {
            owner: scopes
                .iter()
                .map(|scope| scope.field_text("name"))
                .collect::<Vec<_>>()
                .join("."),
            bytes: string.map_or(first.bytes().start..first.bytes().start, Node::bytes),
            line: first.line(),
            examples: examples
                .iter()
                .map(|example| format!(">>> {}\n{}\n", example.code, example.output))
                .collect(),
        });
    }
    found
}

struct Example {
    /// Lines from the start of the docstring.
    line: u32,
    code: String,
    output: String,
}

fn examples(docstring: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let mut open = false;
    for (text, line) in docstring.lines().map(str::trim).zip(0..) {
        if let Some(code) = text.strip_prefix(">>>") {
            examples.push(Example {
                line,
                code: code.trim().to_owned(),
                output: String::new(),
            });
            open = true;
        } else if text.is_empty() {
            open = false;
        } else if let Some(example) = examples.last_mut().filter(|_| open) {
            match text
                .strip_prefix("...")
                .filter(|_| example.output.is_empty())
            {
                Some(more) => example.code.push_str(more),
                None => example.output.extend([text, " "]),
            }
        }
    }
    examples
}

pub(super) fn blocks(tree: &FlatTree<'_>) -> Vec<Block> {
    let with_examples = docstrings(tree)
        .into_iter()
        .filter(|docstring| !docstring.examples.is_empty());
    with_examples
        .map(|docstring| {
            let mut block = Block::new(
                BlockKind::Doctest,
                Title::fixed(&docstring.owner),
                Some(0),
                docstring.line,
            );
            block.offset = docstring.bytes.start;
            let text = tree.source[docstring.bytes].trim_end_matches(['"', '\'']);
            block.claims = examples(text)
                .into_iter()
                .map(|example| claim(&example, docstring.line))
                .collect();
            block.words = block
                .claims
                .iter()
                .flat_map(|claim| claim.words.iter().copied())
                .collect();
            block.words.sort_unstable();
            block.words.dedup();
            block
        })
        .collect()
}

fn claim(example: &Example, first_line: u32) -> TestClaim {
    let code = example.code.split("# doctest:").next().unwrap_or("");
    let text = format!("{} {}", code.trim(), example.output.trim());
    let tokens = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|token| !token.is_empty());
    let word = |token: &str| {
        if token.starts_with(char::is_numeric) {
            Word::value(token.bytes())
        } else {
            Word::name(token)
        }
    };
    let mut words: Vec<_> = tokens.map(word).collect();
    words.sort_unstable();
    words.dedup();
    let asserts = !example.output.is_empty() || code.starts_with("assert ");
    TestClaim {
        kind: if asserts {
            ClaimKind::Assertion(Strength::Exact)
        } else {
            ClaimKind::Implied
        },
        line: first_line + example.line,
        offset: example.line as usize,
        key: Word::value(text.bytes().filter(|byte| !b" \"'".contains(byte))).bits(),
        text: format!(">>> {text}"),
        words,
        inert: example.code.contains("+SKIP").then_some(Inert::Unreachable),
        looped: false,
        fails_its_branch: false,
        branch: None,
        is_tried: false,
        statement_list: 0,
        subject: Subject::default(),
    }
}
