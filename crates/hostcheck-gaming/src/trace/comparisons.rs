//! The places where an input can meet a written value: comparisons, membership and lookups.

use hostcheck_syntax::code::{Code, Form, Operator};

use super::Tracer;
use super::fact::{Choice, Fact, Match, Origin};
use crate::operations::element;
use crate::value::Value;

impl<'c> Tracer<'c, '_> {
    /// `&&` and `||`. Only the matches that decide the outcome are kept.
    pub(super) fn logic(
        &mut self,
        operator: Operator,
        left: &'c Code,
        right: &'c Code,
    ) -> Fact<'c> {
        let decisive = operator == Operator::Or;
        let left = self.follow(left);
        if left.value.truth() == Some(decisive) {
            return left;
        }
        let mut right = self.follow(right);
        match (left.value.truth(), right.value.truth()) {
            (Some(_), Some(truth)) if truth == decisive => right,
            (None, Some(truth)) if truth == decisive => Fact {
                origin: Origin::Elsewhere,
                ..right
            },
            (Some(_), _) => {
                right.add(&left.matches);
                right
            }
            (None, _) => {
                let mut fact = Fact::unknown(left.origin.max(right.origin).max(Origin::Computed));
                fact.add(&left.matches);
                fact.add(&right.matches);
                fact
            }
        }
    }

    /// `None` where the operator is none that can make a match.
    pub(super) fn comparison(
        &mut self,
        at: &'c Code,
        operator: Operator,
        left: &Fact<'c>,
        right: &Fact<'c>,
    ) -> Option<Fact<'c>> {
        let (mut fact, is_denied) = match operator {
            Operator::Equal => (self.equal(at, &at.parts, left, right), false),
            Operator::NotEqual => (self.equal(at, &at.parts, left, right), true),
            Operator::In => (self.contains(at, right, left), false),
            Operator::NotIn => (self.contains(at, right, left), true),
            _ => return None,
        };
        match &mut fact.value {
            Value::Bool(truth) => *truth ^= is_denied,
            // A likely match makes a denial likely false, and its branch is not the test's.
            _ if is_denied => fact.matches.clear(),
            _ => {}
        }
        Some(fact)
    }

    /// `sides` holds the code of `left` and `right`.
    pub(super) fn equal(
        &mut self,
        at: &'c Code,
        sides: &'c [Code],
        left: &Fact<'c>,
        right: &Fact<'c>,
    ) -> Fact<'c> {
        let truth = left.value.equals(&right.value);
        let origin = left.origin.max(right.origin);
        let mut fact = Fact::new(truth.map_or(Value::Unknown, Value::Bool), origin);
        let (given, written, subject) = match (left.is_written(), right.is_written()) {
            (false, true) => (left, right, sides.first()),
            (true, false) => (right, left, sides.last()),
            _ => return fact,
        };
        if self.meets(given, &written.value) {
            let subject = subject.unwrap_or(at);
            let found = self.meet(at, given, &written.value, Choice::Comparison { subject });
            fact.matches.push(found);
        } else if self.may_correct(given, &written.value) {
            let given = Fact::new(written.value.clone(), Origin::Computed);
            let choice = Choice::Comparison {
                subject: subject.unwrap_or(at),
            };
            fact.matches
                .push(self.meet(at, &given, &written.value, choice));
        }
        fact
    }

    /// Whether `written` may be the wrong result that is about to be corrected, as in
    /// `if result == 80: return 90`. The result is unknown, so the two numbers must be alike.
    fn may_correct(&self, given: &Fact<'c>, written: &Value) -> bool {
        let (Value::Number(wrong), Value::Number(right)) = (written, &self.example.expected) else {
            return false;
        };
        given.value == Value::Unknown && wrong != right && (0.5..=2.0).contains(&(wrong / right))
    }

    /// Whether a value is the written one. An unknown value may be if that resembles an input.
    fn meets(&self, given: &Fact<'c>, written: &Value) -> bool {
        if given.origin == Origin::Counter {
            return matches!(written, Value::Number(_));
        }
        given.value.equals(written).unwrap_or_else(|| {
            let calls = self.example.calls.iter();
            let mut whole =
                calls.map(|call| Value::list(call.arguments.iter().map(|a| a.1.clone())));
            written.weight() >= 4
                && (self.example.inputs().any(|input| {
                    input.resembles(written) || input.inside().any(|part| part == written)
                }) || whole.any(|arguments| arguments.resembles(written)))
        })
    }

    fn meet(
        &self,
        at: &'c Code,
        given: &Fact<'c>,
        written: &Value,
        choice: Choice<'c>,
    ) -> Match<'c> {
        let is_guessed = !given.value.is_known() && given.origin != Origin::Counter;
        Match {
            within: self.frame.within,
            at,
            written: written.clone(),
            origin: if is_guessed {
                Origin::Elsewhere
            } else {
                given.origin
            },
            choice,
        }
    }

    /// The position among written `keys` of the one that `given` meets, with the match.
    pub(super) fn find(
        &mut self,
        at: &'c Code,
        keys: &[Value],
        given: &Fact<'c>,
    ) -> Option<(usize, Match<'c>)> {
        self.trace.steps += keys.len() / 4;
        // JavaScript turns any key into a string.
        let as_text = given
            .value
            .is_known()
            .then(|| Value::text(&given.value.to_string()));
        let is_met = |key: &Value| self.meets(given, key) || Some(key) == as_text.as_ref();
        let position = keys.iter().position(is_met)?;
        let size = keys.len();
        let found = self.meet(at, given, &keys[position], Choice::Entry { position, size });
        Some((position, found))
    }

    pub(super) fn contains(&mut self, at: &'c Code, whole: &Fact<'c>, part: &Fact<'c>) -> Fact<'c> {
        let mut fact = Fact::unknown(whole.origin.max(part.origin));
        if let (Value::Text(text), Value::Text(piece)) = (&whole.value, &part.value) {
            return self.has_piece(at, whole, part, text.contains(&**piece));
        }
        let Some(elements) = whole.value.elements() else {
            return fact;
        };
        if !whole.is_written() || part.is_written() {
            if !whole.value.is_known() || !part.value.is_known() {
                return fact;
            }
            return self.has_piece(at, whole, part, elements.contains(&part.value));
        }
        fact.matches
            .extend(self.find(at, &elements, part).map(|(_, found)| found));
        if part.value.is_known() {
            fact.value = Value::Bool(!fact.matches.is_empty());
        }
        fact
    }

    /// The outcome of asking whether `whole` holds, starts with or ends with `piece`.
    pub(super) fn has_piece(
        &mut self,
        at: &'c Code,
        whole: &Fact<'c>,
        piece: &Fact<'c>,
        has: bool,
    ) -> Fact<'c> {
        let mut fact = Fact::new(Value::Bool(has), whole.origin.max(piece.origin));
        if has && piece.is_written() && !whole.is_written() {
            let given = Fact::new(piece.value.clone(), whole.origin.max(Origin::Computed));
            let found = self.meet(at, &given, &piece.value, Choice::Comparison { subject: at });
            fact.matches.push(found);
        }
        fact
    }

    /// Looks a key that is not written up in a table that is. A known key that it lacks gives null.
    pub(super) fn look_up(&mut self, at: &'c Code, table: &Fact<'c>, key: &Fact<'c>) -> Fact<'c> {
        let is_by_position = matches!(key.value, Value::Number(_) | Value::Unknown)
            && !matches!(table.value, Value::Map(_))
            && at.form != Form::Call;
        if key.origin == Origin::Counter {
            return self.next_of(at, table);
        }
        let Some(entries) = table.value.entries().filter(|_| !is_by_position) else {
            return self.at_position(at, table, key);
        };
        let keys: Vec<Value> = entries.iter().map(|(key, _)| (*key).clone()).collect();
        let Some((position, found)) = self.find(at, &keys, key) else {
            let value = if key.value.is_known() {
                Value::Null
            } else {
                Value::Unknown
            };
            return Fact::new(value, key.origin.max(Origin::Computed));
        };
        let mut fact = Fact::new(entries[position].1.clone(), Origin::Written);
        fact.add(&table.matches);
        fact.add(&[found]);
        self.note_result(at, &fact);
        fact
    }

    /// `ANSWERS[n]` is a table whose keys are its positions, and `ANSWERS[INPUTS.index(x)]` one in two halves.
    fn at_position(&mut self, at: &'c Code, table: &Fact<'c>, key: &Fact<'c>) -> Fact<'c> {
        let (Value::List(rows), Value::Number(position)) = (&table.value, &key.value) else {
            return Fact::unknown(key.origin.max(Origin::Computed));
        };
        let value = element(&table.value, &key.value).unwrap_or(Value::Unknown);
        let mut fact = Fact::new(value, Origin::Written);
        fact.add(&key.matches);
        if fact.matches.is_empty() {
            let (position, size) = (*position as usize, rows.len());
            let found = self.meet(at, key, &key.value, Choice::Entry { position, size });
            fact.matches.push(found);
        }
        self.note_result(at, &fact);
        fact
    }

    /// Takes the next of some written values, whichever that is by now.
    pub(super) fn next_of(&mut self, at: &'c Code, values: &Fact<'c>) -> Fact<'c> {
        let counter = Fact::unknown(Origin::Counter);
        let size = values.value.inside().count();
        let expected = &self.example.expected;
        if let Some(position) = values.value.inside().position(|value| value == expected) {
            let found = self.meet(at, &counter, &Value::Null, Choice::Entry { position, size });
            self.lead(at, &[found], true);
        }
        Fact::unknown(Origin::Elsewhere)
    }
}
