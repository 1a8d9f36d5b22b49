//! What lets one assertion imply another.
//!
//! `cart is not None` adds nothing beside `cart.total == 5`, which cannot hold without a cart. Nor
//! does `len(names) == 2` beside `names == ["a", "b"]`.

use super::assertion::{Form, is_length};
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
        if form.is_one_of("errorcontains equalerror erroris erroras") {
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

    /// The hash of the operand that must equal a value which is written out. A snapshot, a matcher
    /// or another result leaves open what the operand holds.
    pub(super) fn fixed_by(
        &self,
        place: Node<'t>,
        form: Form,
        operands: &[Node<'t>],
    ) -> Option<u64> {
        let (Form::Equal, &[left, right]) = (form, operands) else {
            return None;
        };
        let [left, right] = [left, right].map(|side| self.origin(side, place));
        // Go writes a list after its type.
        let is_written = |side: Node<'t>| {
            let body = side
                .field("body")
                .filter(|_| side.kind() == "composite_literal");
            is_literal(body.unwrap_or(side))
        };
        let subject = match (is_written(left), is_written(right)) {
            (true, false) => right,
            (false, true) => left,
            _ => return None,
        };
        Some(self.tree.fingerprint(&subject.extent()))
    }

    /// The hashes of the values that the operands are a part of. A member is none, since an object's
    /// equality may leave it out.
    pub(super) fn wholes_of(&self, place: Node<'t>, form: Form, operands: &[Node<'t>]) -> Vec<u64> {
        let mut wholes = Vec::new();
        let looks_inside = form.is_one_of("in contain contains include includes");
        for &operand in operands {
            let (mut node, mut is_part) = (self.origin(operand, place), looks_inside);
            for _ in 0..MAX_LINKS {
                if is_part && !is_literal(node) {
                    wholes.push(self.tree.fingerprint(&node.extent()));
                }
                let Some((whole, takes_part)) = taken_from(node) else {
                    break;
                };
                (node, is_part) = (self.origin(whole, place), is_part || takes_part);
            }
        }
        wholes
    }
}

/// The value that an expression is computed from alone, and whether it takes only a part of that.
fn taken_from(node: Node<'_>) -> Option<(Node<'_>, bool)> {
    if matches!(
        node.kind(),
        "subscript" | "subscript_expression" | "index_expression"
    ) {
        return Some((node.first()?, true));
    }
    match (node.callee(), node.member()) {
        (Some((None, _)), _) if is_length(node) => Some((*node.arguments().first()?, true)),
        (Some((Some(owner), _)), _) | (_, Some((owner, _))) if is_length(node) => {
            Some((owner, true))
        }
        (Some((Some(text), name)), _) => {
            let name = name.to_ascii_lowercase();
            let is_named = |start: &&str| name.starts_with(start);
            let reads_text = [
                "strip", "rstrip", "lstrip", "trim", "split", "starts", "ends",
            ];
            reads_text.iter().any(is_named).then_some((text, true))
        }
        _ => None,
    }
}
