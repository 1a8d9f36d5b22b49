//! What an assignment shows of a function's results. Go has one variable for each.

use crate::flat::{FlatTree, Node};
use crate::suite::Assignment;
use crate::suite::assertion::is_error;

/// `None` unless `statement` gives the results of one call to variables, not all of them errors.
pub(super) fn assignment(tree: &FlatTree<'_>, statement: Node<'_>) -> Option<Assignment> {
    if !matches!(
        statement.kind(),
        "short_var_declaration" | "assignment_statement"
    ) {
        return None;
    }
    let call = statement.field("right")?.first()?;
    let function = call.field("function").filter(|_| call.next().is_none())?;
    let mut variables: Vec<_> = statement.field("left")?.children().collect();
    let has_error = variables.pop_if(|last| is_error(*last)).is_some();
    let hash = |node: Node<'_>| tree.fingerprint(&node.extent());
    let key = variables.iter().fold(hash(function), |key, &variable| {
        key.rotate_left(17) ^ hash(variable)
    });
    (!variables.is_empty()).then_some(Assignment { key, has_error })
}
