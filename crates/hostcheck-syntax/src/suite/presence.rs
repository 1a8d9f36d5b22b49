//! The values that must be there for an assertion to hold.
//!
//! `cart is not None` adds nothing beside `cart.total == 5`, which cannot hold without a cart.

use super::assertion::ERROR_RELATIONS;
use super::form::Form;
use super::reader::SuiteReader;
use super::subject::is_literal;
use crate::flat::Node;

/// How many links of a chain are followed.
const MAX_LINKS: usize = 8;

impl<'t> SuiteReader<'t> {
    /// Equal for two expressions that give the same value. One that may give another each time, as
    /// `queue.pop()` does, has none.
    pub(super) fn value_key(&self, value: Node<'t>, place: Node<'t>) -> Option<u64> {
        let value = value.bare();
        let only_reads = |call: Node<'_>| {
            call.callee()
                .is_some_and(|(_, name)| name.starts_with("get") || name.starts_with("Get"))
        };
        let mut calls = value.inside().filter(|part| part.is_call());
        // A variable that was given a new value is another one.
        let variable = value.inside().find(|part| part.kind() == "identifier")?;
        let origin = self.origin(variable, place);
        let given_at = if origin.at == variable.at {
            0
        } else {
            origin.at
        };
        (calls.all(only_reads)).then(|| self.tree.fingerprint(&value.extent()) ^ given_at as u64)
    }

    /// The keys of the values without which the assertion at `place` fails.
    pub(super) fn needed_by(&self, place: Node<'t>, form: Form, operands: &[Node<'t>]) -> Vec<u64> {
        let mut needed = Vec::new();
        if let (Form::Equal, &[left, right]) = (form, operands) {
            let sides = [(left, right), (right, left)].into_iter();
            needed.extend(sides.filter(|&(_, it)| is_literal(it)).map(|(it, _)| it));
        }
        if form.is_one_of(ERROR_RELATIONS) {
            needed.extend(operands.first());
        }
        for &operand in operands {
            let mut node = operand.bare();
            for _ in 0..MAX_LINKS {
                let link = node.field("function").unwrap_or(node);
                let Some((owner, name)) = link.member() else {
                    break;
                };
                let fails_without = match link.kind() {
                    // Rust's `None` and `Err` have methods too.
                    "field_expression" => {
                        matches!(name, "unwrap" | "expect" | "unwrap_err" | "expect_err")
                    }
                    _ => !link.text().contains("?."),
                };
                needed.extend(fails_without.then_some(owner));
                node = owner.bare();
            }
        }
        let keys = needed.into_iter().map(|value| self.value_key(value, place));
        keys.flatten().collect()
    }
}
