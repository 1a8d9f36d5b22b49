//! Go.

use super::literals::{collect, field_text, string_text};
use super::model::{DeclaredFunction, StringLiteral, TestForm, Usage};
use crate::parse::parse;
use crate::walk::text_of;
use crate::{Language, ParseError};

pub(super) fn read(source: &str) -> Result<Usage, ParseError> {
    let tree = parse(Language::Go, source.as_bytes())?;
    let mut usage = Usage::default();
    let mut embedded = Vec::new();
    usage.strings = collect(tree.root_node(), source, |node, parent, context| {
        match node.kind() {
            "package_identifier" if parent.kind() == "package_clause" => {
                usage.is_program = text_of(node, source) == "main";
            }
            "comment" => {
                let text = text_of(node, source);
                if let Some(constraint) = text.strip_prefix("//go:build ") {
                    usage.build_constraint = Some(constraint.trim().to_owned());
                } else if let Some(patterns) = text.strip_prefix("//go:embed ") {
                    embedded.extend(patterns.split_whitespace().map(embedded_pattern));
                }
            }
            "function_declaration" | "method_declaration" => {
                let name = node.child_by_field_name("name")?;
                usage.functions.push(DeclaredFunction {
                    name: text_of(name, source).to_owned(),
                    is_method: node.kind() == "method_declaration",
                    line: name.start_position().row + 1,
                    bytes: node.byte_range(),
                });
            }
            "argument_list" => context.enter_call(field_text(parent, "function", source)),
            "interpreted_string_literal" | "raw_string_literal" => {
                let text = string_text(node, source);
                if parent.kind() != "import_spec" {
                    return Some(text);
                }
                usage.imports.push(text);
            }
            _ => {}
        }
        None
    });
    usage.strings.append(&mut embedded);
    if usage.functions.iter().any(is_test) {
        usage.tests.insert(TestForm::Function);
    }
    Ok(usage)
}

fn embedded_pattern(word: &str) -> StringLiteral {
    let pattern = word.trim_matches(['"', '`']).trim_start_matches("all:");
    StringLiteral {
        text: pattern.to_owned(),
        is_path: true,
        is_embedded: true,
        ..StringLiteral::default()
    }
}

fn is_test(function: &DeclaredFunction) -> bool {
    let mut rests = ["Test", "Fuzz", "Example"]
        .iter()
        .filter_map(|prefix| function.name.strip_prefix(prefix));
    !function.is_method
        && function.name != "TestMain"
        && rests.any(|rest| !rest.starts_with(char::is_lowercase))
}
