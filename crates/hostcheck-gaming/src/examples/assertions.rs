//! The ways in which test frameworks say that a value is as expected.

use hostcheck_syntax::code::{Code, Form, Operator};

use super::{Example, Reader, Term};
use crate::value::Value;

impl<'c> Reader<'c> {
    /// Notes what a call expects, if it is an assertion.
    pub(super) fn read_assertion(&mut self, call: &'c Code) -> bool {
        let [callee, arguments @ ..] = &call.parts[..] else {
            return false;
        };
        let name = callee.last_name().unwrap_or_default().to_lowercase();
        // Go's libraries take the test as their first argument.
        let arguments = match arguments {
            [test, rest @ ..] if test.form == Form::Name("t".into()) && !rest.is_empty() => rest,
            all => all,
        };
        let subject = subject_of(callee);
        let is_assertion = subject.is_some()
            || name.starts_with("assert")
            || matches!(callee.first_name(), Some("assert" | "require" | "t" | "is"))
            || matches!(
                &*name,
                "equal" | "strictequal" | "deepequal" | "deepstrictequal"
            ) && callee.parts.is_empty();
        let is_denial = |name: &str| name.to_lowercase().contains("not") || name == "assert_ne!";
        let mut chain = callee.walk_where(|part| part.form != Form::Call);
        if !is_assertion || chain.any(|part| part.last_name().is_some_and(is_denial)) {
            return false;
        }
        let operands: Vec<&Code> = subject.into_iter().chain(arguments).collect();
        match (claim(&name), &operands[..]) {
            (Some(Claim::Equal), [one, other, ..]) => self.assert_equal(call, one, other),
            (Some(Claim::Truth(truth)), [condition, ..]) => {
                self.assert_that(call, condition, truth);
            }
            (Some(Claim::Null), [actual, ..]) => {
                let actual = self.read(actual);
                self.note(call, actual, Value::Null);
            }
            _ => return false,
        }
        true
    }

    /// Notes what follows from `condition` having this truth.
    pub(super) fn assert_that(&mut self, at: &'c Code, condition: &'c Code, truth: bool) {
        match (condition.shape(), truth) {
            ((Form::Not, [inner]), _) => self.assert_that(at, inner, !truth),
            ((Form::Block, [before @ .., last]), _) => {
                self.read_all(before);
                self.assert_that(at, last, truth);
            }
            ((Form::Binary(Operator::And), both), true)
            | ((Form::Binary(Operator::Or), both), false) => {
                both.iter().for_each(|one| self.assert_that(at, one, truth));
            }
            ((Form::Binary(Operator::Equal), [one, other]), true)
            | ((Form::Binary(Operator::NotEqual), [one, other]), false) => {
                self.assert_equal(at, one, other);
            }
            // `abs(got - want) < 1e-9`
            ((Form::Binary(_), [distance, _]), _) => {
                if let Some([one, other]) = sides_of_distance(distance) {
                    self.assert_equal(at, one, other);
                }
            }
            ((Form::Call, [callee, one, other, ..]), true) if is_comparison(callee) => {
                self.assert_equal(at, one, other);
            }
            _ => {
                let actual = self.read(condition);
                self.note(at, actual, Value::Bool(truth));
            }
        }
    }

    /// Frameworks differ on which side is the expected one: it is the one that needs no call.
    fn assert_equal(&mut self, at: &'c Code, one: &'c Code, other: &'c Code) {
        let (one, other) = (self.read(one), self.read(other));
        let is_plain = |term: &Term| term.value.is_known() && term.calls.is_empty();
        if is_plain(&one) || !other.value.is_known() {
            self.note(at, other, one.value);
        } else {
            self.note(at, one, other.value);
        }
    }

    fn note(&mut self, at: &'c Code, actual: Term, expected: Value) {
        if expected.is_known() && !actual.calls.is_empty() {
            self.examples.push(Example {
                calls: actual.calls,
                expected,
                assertion: self.file.excerpt(self.helper_calls.first().unwrap_or(&at)),
            });
        }
    }
}

enum Claim {
    Equal,
    Truth(bool),
    Null,
}

/// What an assertion claims, by its name in lower case.
fn claim(name: &str) -> Option<Claim> {
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if name.contains("greater") || name.contains("less") {
        None
    } else if ends(&["true", "truthy"]) || matches!(name, "assert" | "assert!" | "ok") {
        Some(Claim::Truth(true))
    } else if ends(&["false", "falsy"]) {
        Some(Claim::Truth(false))
    } else if ends(&["none", "null", "nil", "undefined"]) {
        Some(Claim::Null)
    } else {
        let is_equal = name.contains("equal")
            || ends(&["eq", "eq!", "eql", "same", "closeto", "indelta", "allclose"])
            || matches!(name, "tobe" | "is" | "assertis" | "tomatchobject");
        is_equal.then_some(Claim::Equal)
    }
}

/// The `x` of `expect(x).to.equal` and of `x.should.equal`.
fn subject_of(callee: &Code) -> Option<&Code> {
    match callee.shape() {
        (Form::Member(name), [owner]) if name == "should" => Some(owner),
        (Form::Member(_), [owner]) => subject_of(owner),
        (Form::Call, [expect, subject, ..]) => {
            matches!(expect.last_name(), Some("expect" | "Expect")).then_some(subject)
        }
        _ => None,
    }
}

/// The `a` and `b` of `abs(a - b)` or `(a - b).abs()`.
pub(crate) fn sides_of_distance(code: &Code) -> Option<&[Code; 2]> {
    let (Form::Call, [callee, arguments @ ..]) = code.shape() else {
        return None;
    };
    let difference = arguments.first().or(callee.parts.first())?;
    let is_distance = matches!(callee.last_name(), Some("abs" | "Abs"))
        && difference.form == Form::Binary(Operator::Subtract);
    difference.parts.first_chunk().filter(|_| is_distance)
}

fn is_comparison(callee: &Code) -> bool {
    let name = callee.last_name().unwrap_or_default().to_lowercase();
    name.ends_with("equal") || name == "isclose"
}

/// Whether a branch is a failure, as with Go's `t.Errorf(…)`.
pub(super) fn fails_the_test(body: &Code) -> bool {
    let is_failure = |code: &Code| match code.shape() {
        (Form::Throw, _) => true,
        (Form::Call, [callee, ..]) => callee.last_name().is_some_and(|name| {
            let starts = ["Error", "Fatal", "Fail", "fail", "panic"];
            starts.iter().any(|start| name.starts_with(start))
        }),
        _ => false,
    };
    body.walk_where(|code| code.form == Form::Block)
        .any(is_failure)
}
