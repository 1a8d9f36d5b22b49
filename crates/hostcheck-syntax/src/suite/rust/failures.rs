//! Code that fails a test without an assertion: a panic, or an error that the test returns.

use crate::flat::Node;
use crate::suite::BlockKind;
use crate::suite::form::Form;
use crate::suite::reader::SuiteReader;

/// Whether an error returned here is the test's result. From a closure or a helper it may be input
/// for the code under test.
pub(super) fn is_in_test_body<'t>(reader: &SuiteReader<'t>, node: Node<'t>) -> bool {
    reader.block_kind_at(node) == BlockKind::Test && reader.context(node).functions == 1
}

/// Records `return Err(..)`.
pub(super) fn returned_error<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let returned = node.first().and_then(Node::callee);
    if matches!(returned, Some((_, "Err"))) && is_in_test_body(reader, node) {
        failure(reader, node);
    }
}

/// Records code that always fails, as an assertion that its branch is not taken.
pub(super) fn failure<'t>(reader: &mut SuiteReader<'t>, node: Node<'t>) {
    let context = reader.context(node);
    let statement = if node.parent().kind() == "expression_statement" {
        node.parent()
    } else {
        node
    };
    let branch = statement.parent();
    match branch
        .parent()
        .field("condition")
        .filter(|_| branch.field_name() == "consequence")
    {
        _ if !context.conditional => reader.implied(node),
        Some(condition) => reader.condition(node, condition, false),
        None => {
            let from = reader.blocks[context.block].claims.len();
            reader.assertion(node, Form::Fails, &[]);
            for claim in &mut reader.blocks[context.block].claims[from..] {
                claim.fails_its_branch = true;
            }
        }
    }
}
