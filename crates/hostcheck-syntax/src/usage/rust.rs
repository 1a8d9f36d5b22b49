//! Rust.

use super::literals::{collect, field_text, string_text};
use super::model::{TestForm, Usage};
use crate::parse::parse;
use crate::rust::Attribute;
use crate::suite::{BlockKind, CodeKind, SuiteFile};
use crate::walk::text_of;
use crate::{Language, ParseError};

pub(super) fn read(source: &str) -> Result<Usage, ParseError> {
    let tree = parse(Language::Rust, source.as_bytes())?;
    let mut usage = Usage::default();
    // An attribute is the sibling of its item, so what it says waits here for the next node.
    let mut next_is_test = None;
    let mut last_name = "";
    usage.strings = collect(tree.root_node(), source, |node, parent, context| {
        if next_is_test == Some(parent) && !node.is_extra() {
            context.is_in_test = true;
            next_is_test = next_is_test.filter(|_| node.kind() == "attribute_item");
        }
        match node.kind() {
            "attribute_item" => {
                let attribute = Attribute::new(text_of(node, source));
                let declares = attribute.declares_test();
                usage.tests.extend(declares.then_some(TestForm::Function));
                if declares || attribute.requires_test() {
                    next_is_test = Some(parent);
                }
                context.is_embedded = attribute.is("path");
            }
            "mod_item" if context.is_in_test && node.child_by_field_name("body").is_none() => {
                let name = field_text(node, "name", source);
                usage.test_modules.push(name.to_owned());
            }
            "use_declaration" => {
                let path = field_text(node, "argument", source).trim_start_matches("::");
                let first = path.split([':', ' ']).next().unwrap_or(path);
                usage.imports.push(first.to_owned());
            }
            "identifier" => last_name = text_of(node, source),
            "arguments" => context.enter_call(field_text(parent, "function", source)),
            // Inside a macro, a call is only a name and the brackets after it.
            "token_tree" => {
                context.enter_call(last_name);
                context.is_embedded |= last_name.starts_with("include");
            }
            "string_literal" | "raw_string_literal" => return Some(string_text(node, source)),
            _ => {}
        }
        None
    });
    // Doctests, and tests that a macro declares, take the whole reader to find.
    let may_have_more = source.contains("```") || source.contains("#[test]");
    if usage.tests.is_empty() && may_have_more {
        let suite = SuiteFile::new("lib.rs", source, CodeKind::Production).read()?;
        let forms = suite.blocks.iter().filter_map(|block| match block.kind {
            BlockKind::Test => Some(TestForm::Function),
            BlockKind::Doctest => Some(TestForm::Doctest),
            _ => None,
        });
        usage.tests.extend(forms);
    }
    Ok(usage)
}
