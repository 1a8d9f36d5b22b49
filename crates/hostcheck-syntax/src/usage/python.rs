//! Python.

use tree_sitter::Node;

use super::literals::{collect, field_text, is_field, string_text};
use super::model::{TestForm, Usage};
use crate::parse::parse;
use crate::walk::{first_part, parts, text_of};
use crate::{Language, ParseError};

pub(super) fn read(source: &str) -> Result<Usage, ParseError> {
    let tree = parse(Language::Python, source.as_bytes())?;
    let mut usage = Usage::default();
    // A definition that starts before this offset lies in another.
    let mut definition_end = 0;
    usage.strings = collect(tree.root_node(), source, |node, parent, context| {
        match parent.kind() {
            "pair" if is_field(node, parent, "key") => context.is_ignored = true,
            "pair" => context.enter_value(field_text(parent, "key", source)),
            "keyword_argument" => context.enter_value(field_text(parent, "name", source)),
            "assignment" | "augmented_assignment" => {
                context.enter_value(field_text(parent, "left", source));
            }
            _ => {}
        }
        match node.kind() {
            "import_statement" | "import_from_statement" => imports(node, source, &mut usage),
            "function_definition" | "class_definition" if node.start_byte() >= definition_end => {
                definition_end = node.end_byte();
                usage.tests.extend(test_form(node, source));
            }
            "assert_statement" => usage.asserts = true,
            "comparison_operator" => {
                let text = text_of(node, source);
                usage.is_program |= text.starts_with("__name__") && text.contains("__main__");
            }
            "dictionary" => context.enter_object(parent.kind() != "list"),
            "binary_operator" => context.is_path |= field_text(node, "operator", source) == "/",
            "argument_list" => {
                let callee = field_text(parent, "function", source);
                context.enter_call(callee);
                let name = callee.rsplit('.').next().unwrap_or(callee);
                usage.asserts |= name.starts_with("assert") || name == "raises";
                let module = first_part(node).filter(|first| first.kind() == "string");
                if let ("import_module" | "__import__", Some(module)) = (name, module) {
                    usage.imports.push(string_text(module, source));
                }
            }
            "string" if parent.kind() == "expression_statement" => {
                let mut lines = text_of(node, source).lines();
                if lines.any(|line| line.trim_start_matches([' ', '\t', '"']).starts_with(">>>")) {
                    usage.tests.insert(TestForm::Doctest);
                }
            }
            "string" => return Some(string_text(node, source)),
            _ => {}
        }
        None
    });
    Ok(usage)
}

fn imports(statement: Node<'_>, source: &str, usage: &mut Usage) {
    let from = field_text(statement, "module_name", source).replace(' ', "");
    let dot = if from.is_empty() || from.ends_with('.') {
        ""
    } else {
        "."
    };
    usage
        .imports
        .extend((!from.is_empty()).then(|| from.clone()));
    for imported in statement.children_by_field_name("name", &mut statement.walk()) {
        let name = imported.child_by_field_name("name").unwrap_or(imported);
        let name = text_of(name, source);
        usage.imports.push(format!("{from}{dot}{name}"));
    }
}

fn test_form(definition: Node<'_>, source: &str) -> Option<TestForm> {
    let is_test_function = |node: Node<'_>| {
        let node = node.child_by_field_name("definition").unwrap_or(node);
        let name = field_text(node, "name", source);
        // setuptools calls `test_suite` to find the tests.
        node.kind() == "function_definition" && name.starts_with("test") && name != "test_suite"
    };
    if definition.kind() == "function_definition" {
        return is_test_function(definition).then_some(TestForm::Function);
    }
    let name = field_text(definition, "name", source);
    let bases = field_text(definition, "superclasses", source).trim_matches(['(', ')', ' ']);
    let members = parts(definition.child_by_field_name("body")?);
    let has_tests = members.into_iter().any(is_test_function);
    if matches!(bases, "" | "object") {
        (has_tests && name.starts_with("Test")).then_some(TestForm::PlainClass)
    } else {
        let is_named =
            name.starts_with("Test") || name.ends_with("Test") || name.ends_with("Tests");
        let inherits_tests = is_named && bases.contains("Test") && !bases.ends_with("TestCase");
        (has_tests || inherits_tests).then_some(TestForm::DerivedClass)
    }
}
