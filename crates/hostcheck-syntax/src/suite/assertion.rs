//! What an assertion says, whichever library spells it.

use std::ops::Range;

use super::flow::{constant, tried_before};
use super::reader::{NodeContext, SuiteReader};
use super::subject::is_literal;
use super::{BlockKind, ClaimKind, Inert, Strength, Subject, TestClaim, Word};
use crate::flat::Node;

/// The relations which say that running something fails.
const CATCHERS: &str = "throw throws throwerror throwsasync rejects rejected rejectedwith raises \
    raisesregex raisesregexp warns warnsregex panics panic";

/// The relations which say what error a function returned.
pub(super) const ERROR_RELATIONS: &str = "errorcontains equalerror erroris erroras";

/// The relation that an assertion states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Equal,
    Differs,
    True,
    False,
    /// It is not null, or is a result that holds something.
    Present,
    /// It is of some type, or is not empty.
    Such,
    Absent,
    /// Reaching it is the failure.
    Fails,
    /// One is more or less than the other, with the relation's name and whether it is meant to hold.
    Order(Word, bool),
    /// Any other relation, with its name and whether it is meant to hold.
    Other(Word, bool),
}

impl Form {
    /// The form behind a name such as `toBe`, `assertIsNotNone`, `assert_eq` or `NoError`.
    pub(super) fn named(name: &str) -> Self {
        let lower = name.to_ascii_lowercase().replace('_', "");
        let mut rest = lower.as_str();
        for prefix in ["debug", "prop", "assert", "to", "be", "is"] {
            if let Some(after) = rest.strip_prefix(prefix) {
                if after.is_empty() && matches!(prefix, "be" | "is") {
                    return Self::Equal;
                }
                rest = after;
            }
        }
        let negated = rest.strip_prefix("not");
        let form = match negated.unwrap_or(rest) {
            "" if negated.is_some() => Self::Equal,
            "" | "ok" | "true" | "truthy" | "truef" => Self::True,
            "false" | "falsy" | "falsef" => Self::False,
            "eq" | "eql" | "same" | "strictsame" | "exactly" | "equalf" | "equalvalues"
            | "jsoneq" | "havelength" | "len" | "lengthof" => Self::Equal,
            "ne" => Self::Differs,
            "defined" | "exist" | "exists" | "some" => Self::Present,
            "instance" | "instanceof" | "typeof" | "type" | "a" | "an" => Self::Such,
            "empty" | "zero" if negated.is_some() => return Self::Such,
            "null" | "none" | "nil" | "undefined" | "empty" | "zero" | "noerror" | "noerrorf"
            | "noerr" | "iferror" | "iferr" => Self::Absent,
            "fail" | "failf" | "failnow" | "unreachable" => Self::Fails,
            other if is_equality(other) => Self::Equal,
            other if is_order(other) => Self::Order(Word::name(other), true),
            other => Self::Other(Word::name(other), true),
        };
        if negated.is_some() {
            form.negated()
        } else {
            form
        }
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Differs,
            Self::Differs => Self::Equal,
            Self::True => Self::False,
            Self::False => Self::True,
            Self::Present | Self::Such => Self::Absent,
            Self::Absent => Self::Present,
            Self::Fails => Self::Fails,
            Self::Order(name, holds) => Self::Order(name, !holds),
            Self::Other(name, holds) => Self::Other(name, !holds),
        }
    }

    pub(super) fn unless(self, holds: bool) -> Self {
        if holds { self } else { self.negated() }
    }

    /// How many arguments are operands. The rest are messages.
    pub(super) fn arity(self) -> usize {
        match self {
            Self::Equal | Self::Differs | Self::Order(..) => 2,
            Self::Other(..) => 3,
            _ => 1,
        }
    }

    /// Whether it says that one of `relations` holds. They are spelled as [`Form::named`] does, with
    /// spaces between.
    pub(super) fn is_one_of(self, relations: &str) -> bool {
        let mut known = relations.split(' ').map(Word::name);
        known.any(|name| self == Self::Other(name, true))
    }

    fn code(self) -> u64 {
        match self {
            Self::Equal => 1,
            Self::Differs => 2,
            Self::True => 3,
            Self::False => 4,
            Self::Present | Self::Such => 5,
            Self::Absent => 6,
            Self::Fails => 7,
            Self::Order(name, holds) | Self::Other(name, holds) => name.bits() ^ u64::from(holds),
        }
    }
}

fn is_order(name: &str) -> bool {
    let is_named = |order: &&str| name.starts_with(order);
    ["greater", "less", "above", "below"].iter().any(is_named)
}

fn is_equality(name: &str) -> bool {
    (name.ends_with("equal") || name.ends_with("equals") || name.ends_with("snapshot"))
        && !["greater", "less", "contain"]
            .iter()
            .any(|other| name.contains(other))
}

impl<'t> SuiteReader<'t> {
    /// Records the assertion at `node`.
    pub(super) fn assertion(&mut self, node: Node<'t>, form: Form, arguments: &[Node<'t>]) {
        match (form, arguments) {
            (Form::True | Form::False, [subject, ..]) => {
                self.condition(node, *subject, form == Form::True)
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
        let subject = Subject {
            tolerance: match form {
                Form::Order(..) => self.tolerance_of_distance(&operands, node),
                _ => self.tolerance_in(node, node),
            },
            held: self.held_by(&operands, node),
            present: match operands[..] {
                [only] if form == Form::Present && !counts => self.value_key(only, node),
                _ => None,
            },
            needs: self.needed_by(node, form, &operands),
            terms: self.terms(node, &operands),
            wanted: match form {
                Form::Equal | Form::Other(_, true) => self.wanted(node, &operands),
                _ => Vec::new(),
            },
            tried_call: tried_before(node).map(|call| self.tree.fingerprint(&call.extent())),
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
            .map(|nodes| self.tree.fingerprint(nodes))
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
