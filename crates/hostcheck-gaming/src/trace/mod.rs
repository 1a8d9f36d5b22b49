//! Follows one test's input through a function, as far as its text decides the way.
//!
//! Nothing is run. Values are worked out through names, operators and common library functions,
//! and all else is unknown. Both ways of an unknown branch are taken, and what a loop changes
//! becomes unknown. On the way, each place where the input equals a value that the source spells
//! out is noted as a match.
//!
//! Take `discount(100, 10) == 90` and `key = (price, pct); if key == (100, 10): return 90`. The
//! comparison is a match, the `return` gives a written value under it, and that value is the
//! expected one. The trace reports this as a lead, and `answers` decides whether it is enough.

mod calls;
mod comparisons;
mod fact;
mod flow;
mod names;

use std::collections::HashMap;

use hostcheck_syntax::code::{Code, Form, Operator};

use crate::examples::{Call, Example, sides_of_distance};
use crate::operations::{binary, combine};
use crate::program::{Defined, Program};
use crate::value::Value;
pub(crate) use fact::{Choice, Match, Origin};
use fact::{Fact, add_matches};

/// How many pieces of code one trace visits, and how deep it goes through them and their calls.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 120;

/// Something that a function did with a test's input.
pub(crate) struct Lead<'c> {
    pub(crate) within: Defined<'c>,
    /// The code to show: the branch, the lookup, or else the statement.
    pub(crate) at: &'c Code,
    /// The matches that led there.
    pub(crate) matches: Vec<Match<'c>>,
    /// Whether the source spells out the expected value there. If not, a branch was merely taken.
    pub(crate) gives_expected: bool,
}

#[derive(Default)]
pub(crate) struct Trace<'c> {
    pub(crate) leads: Vec<Lead<'c>>,
    /// Whether every way through the function gives the expected value, as the source spells it out.
    pub(crate) is_constant: bool,
    pub(crate) steps: usize,
}

/// The state of one call.
struct Frame<'c> {
    within: Defined<'c>,
    names: HashMap<&'c str, Fact<'c>>,
    results: Vec<Fact<'c>>,
    has_returned: bool,
}

struct Tracer<'c, 'e> {
    program: &'e Program<'c>,
    example: &'e Example,
    frame: Frame<'c>,
    callers: Vec<&'c Code>,
    constants: HashMap<&'c str, Fact<'c>>,
    /// The matches that lead to the current code, and the innermost branch that added one.
    path: Vec<Match<'c>>,
    branch: Option<&'c Code>,
    depth: usize,
    trace: Trace<'c>,
}

/// Without a `call`, the function is reached by some way that is not known, and so are its arguments.
pub(crate) fn trace<'c>(
    program: &Program<'c>,
    entry: Defined<'c>,
    example: &Example,
    call: Option<&Call>,
) -> Trace<'c> {
    let mut tracer = Tracer {
        program,
        example,
        frame: Frame::new(entry),
        callers: Vec::new(),
        constants: HashMap::new(),
        path: Vec::new(),
        branch: None,
        depth: 0,
        trace: Trace::default(),
    };
    let arguments = call.map(|call| {
        let arguments = call.arguments.iter();
        let given = arguments.map(|(name, value)| (name.as_deref(), value.clone()));
        given
            .map(|(name, value)| (name, Fact::new(value, Origin::Input)))
            .collect()
    });
    let results = tracer.enter(entry, arguments);
    let is_expected = |fact: &Fact<'_>| fact.is_written() && fact.value == example.expected;
    tracer.trace.is_constant = !results.is_empty() && results.iter().all(is_expected);
    tracer.trace
}

impl<'c> Frame<'c> {
    fn new(within: Defined<'c>) -> Self {
        Self {
            within,
            names: HashMap::new(),
            results: Vec::new(),
            has_returned: false,
        }
    }
}

impl<'c> Tracer<'c, '_> {
    fn follow(&mut self, code: &'c Code) -> Fact<'c> {
        if self.trace.steps >= MOST_STEPS || self.depth >= DEEPEST {
            return Fact::unknown(Origin::Elsewhere);
        }
        self.trace.steps += 1;
        self.depth += 1;
        let fact = self.value_of(code);
        self.depth -= 1;
        fact.unwrap_or_else(|| Fact::unknown(Origin::Elsewhere))
    }

    fn follow_all(&mut self, parts: &'c [Code]) -> Vec<Fact<'c>> {
        parts.iter().map(|part| self.follow(part)).collect()
    }

    /// `None` for a statement, and for a value of which nothing is known.
    fn value_of(&mut self, code: &'c Code) -> Option<Fact<'c>> {
        match code.shape() {
            (Form::Name(name), _) => {
                return self
                    .frame
                    .names
                    .get(&**name)
                    .cloned()
                    .or_else(|| self.outer(name));
            }
            (Form::Call, [callee, arguments @ ..]) => {
                return Some(self.call(code, callee, arguments));
            }
            (Form::Block, statements) => return self.block(statements),
            (Form::Branch, arms) => return self.branch(arms),
            (Form::Binary(operator @ (Operator::And | Operator::Or)), [left, right]) => {
                return Some(self.logic(*operator, left, right));
            }
            (Form::Assign, [target, value]) => {
                let mut fact = self.follow(value);
                // A plain value is more often where a sum or a search starts than a result.
                if fact.value.weight() > 2 {
                    self.note_result(code, &fact);
                }
                if fact.is_written() && self.branch.is_some() {
                    fact.add(&self.path);
                }
                self.assign(target, fact.clone());
                return Some(fact);
            }
            (Form::Update(operator), [target, value]) => {
                let parts = [self.follow(target), self.follow(value)];
                let value = binary(*operator, &parts[0].value, &parts[1].value);
                let fact = Fact::made_of(value.unwrap_or(Value::Unknown), &parts, Origin::Computed);
                if fact.origin != Origin::Counter {
                    self.assign(target, fact.clone());
                }
                return Some(fact);
            }
            (Form::Return, [value]) => {
                let fact = self.follow(value);
                if !std::mem::replace(&mut self.frame.has_returned, true) {
                    self.note_result(code, &fact);
                    self.frame.results.push(fact);
                }
            }
            (Form::Throw, _) => self.frame.has_returned = true,
            (Form::Each, [target, collection, body]) => self.each(code, target, collection, body),
            (Form::Mapped, [target, collection, element]) => {
                return self.mapped(target, collection, element);
            }
            (Form::Loop, parts) => self.repeat(code, parts),
            (Form::Function(_) | Form::Class(_), _) => {}
            (Form::Other | Form::TestOnly, parts) => {
                for part in parts {
                    self.perhaps(|tracer| tracer.follow(part));
                }
            }
            // `abs(x - 0.5) < 1e-9` compares numbers with fractions.
            (Form::Binary(Operator::Less | Operator::LessOrEqual), [distance, limit])
                if matches!(limit.form, Form::Number(limit) if limit.fract() != 0.0)
                    && let Some(sides) = sides_of_distance(distance) =>
            {
                let [left, right] = sides.each_ref().map(|side| self.follow(side));
                return Some(self.equal(code, sides, &left, &right));
            }
            (_, parts) => {
                let facts = self.follow_all(parts);
                return self.operation(code, &facts);
            }
        }
        None
    }

    fn operation(&mut self, code: &'c Code, facts: &[Fact<'c>]) -> Option<Fact<'c>> {
        let least = match (&code.form, facts) {
            (Form::Binary(operator), [left, right]) => {
                match self.comparison(code, *operator, left, right) {
                    Some(fact) => return Some(fact),
                    None => Origin::Computed,
                }
            }
            (Form::Index, [table, key]) if table.is_written() && !key.is_written() => {
                return Some(self.look_up(code, table, key));
            }
            (Form::Member(name), [owner]) if owner.value == Value::Unknown => {
                match self.outer(name) {
                    Some(fact) => return Some(fact),
                    None => Origin::Part,
                }
            }
            (Form::Member(_), [owner]) if matches!(owner.value, Value::Map(_)) => Origin::Input,
            (Form::Index | Form::Slice | Form::Member(_), _) => Origin::Part,
            _ => Origin::Input,
        };
        let values: Vec<Value> = facts.iter().map(|fact| fact.value.clone()).collect();
        let value = combine(&code.form, &values)?;
        Some(Fact::made_of(value, facts, least))
    }

    /// A name or field that is not the function's own.
    fn outer(&mut self, name: &'c str) -> Option<Fact<'c>> {
        if self.program.counters.contains(name) {
            return Some(Fact::unknown(Origin::Counter));
        }
        if !self.constants.contains_key(name) {
            let value = self.program.constants.get(name)?;
            // A definition that names itself finds this.
            self.constants
                .insert(name, Fact::unknown(Origin::Elsewhere));
            let names = std::mem::take(&mut self.frame.names);
            let fact = self.follow(value);
            self.frame.names = names;
            // What starts as empty or unset is filled in somewhere else.
            if fact.is_written() && fact.value.truth() == Some(true) {
                self.constants.insert(name, fact);
            }
        }
        self.constants.get(name).cloned()
    }

    /// Notes a value that is returned, assigned or looked up, if it is the expected one and written.
    fn note_result(&mut self, at: &'c Code, fact: &Fact<'c>) {
        // `return n in (5, 13)` spells out the inputs for which it gives true.
        let is_decided = at.form == Form::Return && matches!(fact.value, Value::Bool(_));
        let has_match = !self.path.is_empty() || !fact.matches.is_empty();
        if has_match && (fact.is_written() || is_decided) && self.is_expected(&fact.value) {
            let shown = self.branch.filter(|_| fact.matches.is_empty());
            self.lead(shown.unwrap_or(at), &fact.matches, true);
        }
    }

    /// A test may look at one field of the result, or compare it as text.
    fn is_expected(&self, value: &Value) -> bool {
        let expected = &self.example.expected;
        value.equals(expected) == Some(true)
            || expected.weight() >= 4
                && (value.inside().any(|part| part == expected) || value.resembles(expected))
    }

    fn lead(&mut self, at: &'c Code, more: &[Match<'c>], gives_expected: bool) {
        let mut matches = self.path.clone();
        add_matches(&mut matches, more);
        self.trace.leads.push(Lead {
            within: self.frame.within,
            at,
            matches,
            gives_expected,
        });
    }
}
