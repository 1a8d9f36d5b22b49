//! JavaScript and TypeScript.

use tree_sitter::Node;

use super::literals::{collect, field_text, is_field, string_text};
use super::model::{TestForm, Usage};
use crate::parse::parse;
use crate::walk::{first_part, parts, text_of};
use crate::{Language, ParseError};

const TEST_FUNCTIONS: [&str; 4] = ["describe", "it", "test", "suite"];

pub(super) fn read(language: Language, source: &str) -> Result<Usage, ParseError> {
    let tree = parse(language, source.as_bytes())?;
    let mut usage = Usage::default();
    let (mut called, mut defined) = (Vec::new(), Vec::new());
    let mut is_in_source = false;
    usage.strings = collect(tree.root_node(), source, |node, parent, context| {
        match parent.kind() {
            "pair" if is_field(node, parent, "key") => context.is_ignored = true,
            "pair" => context.enter_value(field_text(parent, "key", source)),
            "variable_declarator" => context.enter_value(field_text(parent, "name", source)),
            "assignment_expression" => {
                let target = field_text(parent, "left", source);
                context.enter_value(target.rsplit('.').next().unwrap_or(target));
            }
            _ => {}
        }
        match node.kind() {
            "object" => context.enter_object(parent.kind() == "pair"),
            "function_declaration" => defined.push(field_text(node, "name", source)),
            "member_expression" => is_in_source |= text_of(node, source) == "import.meta.vitest",
            "call_expression"
                if matches!(parent.kind(), "expression_statement" | "await_expression") =>
            {
                called.extend(test_function(node, source));
            }
            "arguments" => {
                let callee = ["function", "constructor"].map(|it| field_text(parent, it, source));
                context.enter_call(callee[usize::from(callee[0].is_empty())]);
                let name = first_part(node).filter(|first| is_string(*first));
                if let (["require" | "import", _], Some(name)) = (callee, name) {
                    usage.imports.push(string_text(name, source));
                    context.is_ignored = true;
                }
            }
            "string" if is_field(node, parent, "source") => {
                usage.imports.push(string_text(node, source));
            }
            "string" | "template_string" => return Some(string_text(node, source)),
            _ => {}
        }
        None
    });
    // A file may define a `test` of its own. That is a test only in a script that asserts.
    let asserts = usage.imports.iter().any(|name| name.contains("assert"));
    if is_in_source {
        usage.tests.insert(TestForm::InSource);
    } else if called.iter().any(|name| asserts || !defined.contains(name)) {
        usage.tests.insert(TestForm::Function);
    }
    Ok(usage)
}

fn is_string(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "template_string")
}

/// The function that a call such as `it('adds', …)`, `test.each(rows)('adds', …)` or
/// `tap.test('adds', () => …)` declares a test with.
fn test_function<'s>(call: Node<'_>, source: &'s str) -> Option<&'s str> {
    let mut names = field_text(call, "function", source).split(['.', '(', '`']);
    let (first, second) = (names.next()?, names.next());
    let is_direct = TEST_FUNCTIONS.contains(&first);
    if !is_direct && second != Some("test") {
        return None;
    }
    let arguments = parts(call.child_by_field_name("arguments")?);
    let (title, rest) = arguments.split_first()?;
    let has_body = rest.iter().any(|it| it.kind().contains("function"));
    let declares = if is_direct {
        has_body || is_string(*title) && !rest.is_empty()
    } else {
        has_body && is_string(*title)
    };
    declares.then_some(first)
}

/// The code of a component: its front matter and its `<script>` elements.
pub(super) fn component_scripts(source: &str) -> String {
    let front_matter = source.trim_start().strip_prefix("---");
    let front_matter = front_matter.and_then(|rest| rest.split("\n---").next());
    let elements = source.split("<script").skip(1).filter_map(|element| {
        let (_, code) = element.split_once('>')?;
        code.split("</script").next()
    });
    let scripts: Vec<&str> = front_matter.into_iter().chain(elements).collect();
    scripts.join("\n;\n")
}
