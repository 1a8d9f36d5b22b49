//! What an assertion says, whichever library spells it.

use std::ops::Range;

use super::callbacks::own_key;
use super::flow::{constant, tried_before};
use super::form::Form;
use super::reader::{NodeContext, SuiteReader};
use super::subject::is_literal;
use super::table::is_spread;
use super::{BlockKind, ClaimKind, Inert, Strength, Subject, TestClaim, Word};
use crate::flat::Node;

/// The most items that a comparison of tuples is taken apart into.
const MAX_TUPLE: usize = 16;

/// The relations which say that running something fails.
const CATCHERS: &str = "throw throws throwerror throwsasync rejects rejected rejectedwith raises \
    raisesregex raisesregexp warns warnsregex panics panic";

/// The relations which say what error a function returned.
pub(super) const ERROR_RELATIONS: &str = "errorcontains equalerror erroris erroras";

impl<'t> SuiteReader<'t> {
    /// Records the assertion at `node`.
    pub(super) fn assertion(&mut self, node: Node<'t>, form: Form, arguments: &[Node<'t>]) {
        match (form, arguments) {
            (Form::True | Form::False, [subject, ..]) => {
                self.condition(node, *subject, form == Form::True)
            }
            // A type, as in `assertIsInstance(cart, Cart)`. A text would be a message.
            (Form::Such, [subject, kind, ..]) if !kind.is_string() => {
                self.relation(node, form, &[*subject, *kind])
            }
            _ => self.relation(node, form, &arguments[..arguments.len().min(form.arity())]),
        }
    }

    /// Records that a condition must be `holds`: one assertion for each part that must hold alone.
    pub(super) fn condition(&mut self, node: Node<'t>, condition: Node<'t>, holds: bool) {
        let (block, mut pending) = (self.context(node).block, vec![(condition, holds)]);
        let from = self.blocks[block].claims.len();
        while let Some((part, holds)) = pending.pop() {
            // `same = a == b; assert same` says what `assert a == b` does.
            let origin = self.origin(part, node);
            let is_equality = matches!(origin.binary(), Some((_, "==" | "===", _)));
            // So does a helper's `same = compare(got, want)`.
            let compares = self.block_kind_at(node) == BlockKind::Helper
                && matches!(origin.arguments()[..], [one, other] if one.is_name() && other.is_name());
            let part = if is_equality || compares {
                origin
            } else {
                part.bare()
            };
            let truth = Form::True.unless(holds);
            if let Some(value) = constant(part).or((part.kind() == "tuple").then_some(true)) {
                if value != holds {
                    self.relation(node, Form::Fails, &[]);
                } else if let Some(claim) =
                    self.record(node, truth, Strength::Partial, &[part.extent()], false)
                {
                    claim.inert = Some(Inert::Tautology);
                }
            } else if let Some(inner) = part.negated() {
                pending.push((inner, !holds));
            } else if let Some((left, operator, right)) = part.binary() {
                let form = match operator {
                    "&&" | "and" | "||" | "or" if matches!(operator, "&&" | "and") == holds => {
                        pending.extend([(right, holds), (left, holds)]);
                        continue;
                    }
                    "==" | "===" | "is" => Form::Equal,
                    "!=" | "!==" | "is not" => Form::Differs,
                    "instanceof" => Form::Such,
                    ">" | ">=" if right.text() == "0" => Form::Such,
                    "<" | "<=" if right.text() == "0" => Form::Absent,
                    "<" | "<=" | ">" | ">=" => Form::Order(Word::name(operator), true),
                    "not in" => Form::named("notin"),
                    other => Form::Other(Word::name(other), true),
                };
                self.relation(node, form.unless(holds), &[left, right]);
            } else {
                self.predicate(node, part, holds);
            }
        }
        // The `if` around a failure is the assertion, and not a branch that it runs in.
        if condition.at < node.at {
            let NodeContext {
                branch, statement, ..
            } = self.context(condition);
            self.asserting.insert(statement);
            for claim in &mut self.blocks[block].claims[from..] {
                claim.branch = branch;
            }
        }
    }

    fn predicate(&mut self, node: Node<'t>, subject: Node<'t>, holds: bool) {
        let callee = subject.callee();
        if let Some((form, operands)) = named_relation(subject) {
            let block = self.context(node).block;
            let from = self.blocks[block].claims.len();
            self.relation(node, form.unless(holds), &operands);
            for claim in &mut self.blocks[block].claims[from..] {
                if holds && matches!(callee, Some((_, "is_ok"))) {
                    claim.kind = ClaimKind::Assertion(Strength::Success);
                }
                // `deepEqual([1], [1])` is no tautology if `deepEqual` is the function under test.
                if claim.inert == Some(Inert::Tautology) && claim.subject.terms.is_empty() {
                    claim.inert = self.contexts[node.at].inert;
                }
            }
            return;
        }
        let predicate = callee
            .map(|(_, name)| name)
            .filter(|name| !matches!(*name, "Boolean" | "bool" | "len"));
        let about = Subject {
            tolerance: self.tolerance_in(subject, node),
            denied: !holds,
            held: self.held_by(&[subject], node),
            needs: self.needed_by(node, Form::True, &[subject]),
            terms: self.terms(node, &[subject]),
            wanted: match holds {
                true => self.wanted(node, &[subject]),
                false => Vec::new(),
            },
            ..self.subject(node, &[subject], false)
        };
        let strength = match about.tolerance {
            Some(_) => Strength::Partial,
            None => Strength::Truth(predicate.map(Word::name)),
        };
        let form = Form::True.unless(holds);
        if let Some(claim) = self.record(node, form, strength, &[subject.extent()], false) {
            claim.subject = about;
        }
    }

    fn relation(&mut self, node: Node<'t>, mut form: Form, operands: &[Node<'t>]) {
        let mut operands: Vec<_> = operands.iter().map(|operand| operand.bare()).collect();
        // `(name, total) == ("tea", 5)` says what two assertions do.
        if let (Form::Equal, &[left, right]) = (form, operands.as_slice())
            && let (Some(left), Some(right)) = (flat_tuple(left), flat_tuple(right))
            && left.len() == right.len()
        {
            return self.items(node, left.into_iter().zip(right).collect());
        }
        // `equal(false, true)` is how some suites mark a branch that must not be taken.
        if let (Form::Equal, &[left, right]) = (form, operands.as_slice())
            && as_boolean(left).is_some_and(|truth| as_boolean(right) == Some(!truth))
        {
            (form, operands) = (Form::Fails, Vec::new());
        }
        // `names.is_empty() == false` is read as `!names.is_empty()` is.
        if let (Form::Equal | Form::Differs, &[left, right]) = (form, operands.as_slice()) {
            for (subject, truth) in [(left, right), (right, left)] {
                if let Some(truth) = as_boolean(truth).filter(|_| named_relation(subject).is_some())
                {
                    return self.predicate(node, subject, truth == (form == Form::Equal));
                }
            }
        }
        let (mut boolean, mut counts) = (false, false);
        let mut tautology = form != Form::Fails
            && !operands.is_empty()
            && operands.iter().all(|&operand| is_literal(operand));
        if let (Form::Equal | Form::Differs, &[left, right]) = (form, operands.as_slice()) {
            tautology |= form == Form::Equal
                && self.tree.fingerprint(&left.extent()) == self.tree.fingerprint(&right.extent());
            for (subject, expected) in [(left, right), (right, left)] {
                let text = expected.text();
                boolean |= as_boolean(expected).is_some();
                let nothing = matches!(text, "null" | "undefined" | "None" | "nil")
                    || text == "0" && (form == Form::Differs || is_length(subject));
                let any = ["typeof ", "type(", "reflect.TypeOf("]
                    .iter()
                    .any(|start| subject.text().starts_with(start))
                    || text.starts_with("expect.any")
                    || text == "ANY"
                    || text == "mock.ANY";
                if nothing || any {
                    form = if any {
                        Form::Such.unless(form == Form::Equal)
                    } else {
                        Form::Absent.unless(form == Form::Equal)
                    };
                    if nothing {
                        counts = text == "0";
                        operands = vec![subject];
                    }
                    break;
                }
            }
        }
        let only_exists = form == Form::Present && !counts;
        let subject = Subject {
            tolerance: match form {
                Form::Order(..) => self.tolerance_of_distance(&operands, node),
                _ => self.tolerance_in(node, node),
            },
            held: self.held_by(&operands, node),
            only_exists,
            present: match operands[..] {
                [only] if only_exists => self.value_key(only, node),
                _ => None,
            },
            needs: self.needed_by(node, form, &operands),
            terms: self.terms(node, &operands),
            wanted: match form {
                Form::Equal | Form::Other(_, true) => self.wanted(node, &operands),
                _ => Vec::new(),
            },
            tried_call: tried_before(node).map(|call| own_key(self.tree, &call.extent())),
            compares_all: form == Form::Equal
                && operands.len() == 2
                && !operands
                    .iter()
                    .any(|&operand| operand.is_number() || is_loose(operand)),
            catches: form.is_one_of(CATCHERS) || form.is_one_of(ERROR_RELATIONS),
            ..self.subject(node, &operands, form == Form::Equal)
        };
        let strength = match form {
            Form::Equal if boolean => Strength::Boolean,
            Form::Equal => Strength::Exact,
            Form::Differs | Form::Order(..) if !boolean && subject.tolerance.is_none() => {
                Strength::Bound
            }
            Form::Present | Form::Such => Strength::Existence,
            Form::Fails => Strength::Success,
            Form::Absent if operands.first().is_some_and(|&subject| is_error(subject)) => {
                Strength::Success
            }
            _ => Strength::Partial,
        };
        let extents: Vec<_> = operands.iter().map(|operand| operand.extent()).collect();
        if let Some(claim) = self.record(node, form, strength, &extents, tautology) {
            claim.subject = subject;
            // A length of 0 is spelled like any other absence, but it is a value that can be dropped.
            if counts {
                claim.words.push(Word::value("0".bytes()));
                claim.words.sort_unstable();
                claim.words.dedup();
            }
        }
    }

    /// Records that the items of two tuples are equal.
    fn items(&mut self, node: Node<'t>, mut pairs: Vec<(Node<'t>, Node<'t>)>) {
        // An item that both sides have only labels the failure.
        let differ = |(left, right): &(Node<'_>, Node<'_>)| left.text() != right.text();
        if pairs.iter().any(differ) {
            pairs.retain(differ);
        }
        let block = self.context(node).block;
        for (left, right) in pairs {
            let from = self.blocks[block].claims.len();
            self.relation(node, Form::Equal, &[left, right]);
            let tolerance = (self.tolerance_in(left, node)).or(self.tolerance_in(right, node));
            for claim in &mut self.blocks[block].claims[from..] {
                (claim.subject.is_item, claim.subject.tolerance) = (true, tolerance);
            }
        }
    }

    pub(super) fn record(
        &mut self,
        node: Node<'t>,
        form: Form,
        strength: Strength,
        operands: &[Range<usize>],
        tautology: bool,
    ) -> Option<&mut TestClaim> {
        let mut hashes: Vec<_> = operands
            .iter()
            .map(|nodes| own_key(self.tree, nodes))
            .collect();
        if matches!(form, Form::Equal | Form::Differs) {
            hashes.sort_unstable();
        }
        let key = hashes.into_iter().fold(form.code(), |key, hash| {
            key.wrapping_mul(0x0100_0000_01b3).rotate_left(17) ^ hash
        });
        let claim = self.claim(node, ClaimKind::Assertion(strength), key, operands)?;
        if tautology && matches!(claim.inert, None | Some(Inert::Bypassed)) {
            claim.inert = Some(Inert::Tautology);
        }
        Some(claim)
    }
}

/// Whether an expected value has a matcher in it, such as `ANY` or `expect.objectContaining(…)`.
fn is_loose(operand: Node<'_>) -> bool {
    operand.inside().any(|part| {
        part.is_name()
            && (part.text() == "ANY" || part.text() == "expect" && part.field_name() == "object")
    })
}

/// The items of a tuple that has a few, none of them a tuple or a spread.
fn flat_tuple(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let is_tuple = |node: Node<'_>| matches!(node.kind(), "tuple" | "tuple_expression");
    let items: Vec<_> = is_tuple(node).then(|| node.children().collect())?;
    let is_plain = |&item: &Node<'_>| !is_tuple(item.bare()) && !is_spread(item);
    ((2..=MAX_TUPLE).contains(&items.len()) && items.iter().all(is_plain)).then_some(items)
}

fn as_boolean(node: Node<'_>) -> Option<bool> {
    match node.text() {
        "true" | "True" => Some(true),
        "false" | "False" => Some(false),
        _ => None,
    }
}

/// The relation that a call such as `names.is_empty()` or `a.Equal(b)` asks about, and its operands.
fn named_relation(call: Node<'_>) -> Option<(Form, Vec<Node<'_>>)> {
    let (owner, name) = call.callee()?;
    let arguments = call.arguments();
    let form = match name {
        "is_ok" | "is_err" => Form::Present,
        _ => Form::named(name),
    };
    let owner = owner.filter(|_| arguments.len() < form.arity());
    let operands: Vec<_> = owner.into_iter().chain(arguments).collect();
    let is_known = matches!(form, Form::Present | Form::Such | Form::Absent)
        && name.starts_with("is")
        || form == Form::Equal && operands.len() == 2;
    is_known.then_some((form, operands))
}

pub(super) fn is_error(node: Node<'_>) -> bool {
    node.is_name() && node.text().to_ascii_lowercase().contains("err")
}

pub(super) fn is_length(node: Node<'_>) -> bool {
    let name = node
        .callee()
        .map(|(_, name)| name)
        .or(node.member().map(|(_, name)| name));
    matches!(name, Some("len" | "length" | "Len" | "size"))
}
