//! Blocks, branches and loops.

use hostcheck_syntax::code::{Code, Form};

use super::Tracer;
use super::fact::{Choice, Fact, Origin, add_matches};
use crate::value::Value;

impl<'c> Tracer<'c, '_> {
    pub(super) fn block(&mut self, statements: &'c [Code]) -> Option<Fact<'c>> {
        let mut last = None;
        for statement in statements {
            if self.frame.has_returned {
                break;
            }
            last = Some(self.follow(statement));
            if statement.form == Form::Call && statements.len() > 1 {
                self.after_method(statement);
            }
        }
        last
    }

    pub(super) fn branch(&mut self, arms: &'c [Code]) -> Option<Fact<'c>> {
        let (outer_path, outer_branch) = (self.path.clone(), self.branch);
        let (mut result, mut doubtful) = (None, Vec::new());
        for arm in arms {
            let [condition, body] = &arm.parts[..] else {
                continue;
            };
            let asked = self.follow(condition);
            let truth = asked.value.truth();
            let (path, branch) = (self.path.clone(), self.branch);
            if !asked.matches.is_empty() {
                add_matches(&mut self.path, &asked.matches);
                self.branch = Some(arm);
            } else if truth != Some(false) && condition.form != Form::Bool(true) {
                // What this arm gives follows from its own condition, and not from a match around it.
                (self.path, self.branch) = (Vec::new(), None);
            }
            match truth {
                // After `if n != 7: return …`, the rest of the function is for 7 alone.
                Some(false) if body.walk().any(|code| code.form == Form::Return) => continue,
                Some(false) if arms.len() > 1 => continue,
                Some(false) => {}
                Some(true) => {
                    result = Some(self.arm(arm, &asked, body));
                    (self.path, self.branch) = (outer_path, outer_branch);
                    break;
                }
                None => {
                    let names = self.frame.names.clone();
                    self.trace.steps += names.len() / 4;
                    self.perhaps(|tracer| tracer.arm(arm, &asked, body));
                    self.frame.names = names;
                    doubtful.push(body);
                }
            }
            (self.path, self.branch) = (path, branch);
        }
        if doubtful.is_empty() {
            return result;
        }
        if self.frame.has_returned {
            self.frame.has_returned = doubtful.iter().all(|body| body.ends_the_call());
        }
        doubtful
            .into_iter()
            .for_each(|body| self.forget_changed(body));
        None
    }

    fn arm(&mut self, arm: &'c Code, asked: &Fact<'c>, body: &'c Code) -> Fact<'c> {
        if !asked.matches.is_empty() && !body.walk().any(|code| code.form == Form::Throw) {
            self.lead(arm, &[], false);
        }
        let mut fact = self.follow(body);
        if !self.frame.has_returned && body.form != Form::Assign {
            self.note_result(arm, &fact);
        }
        fact.add(&asked.matches);
        fact
    }

    /// A loop over a written table is followed row by row.
    pub(super) fn each(
        &mut self,
        code: &'c Code,
        target: &'c Code,
        collection: &'c Code,
        body: &'c Code,
    ) {
        let table = self.follow(collection);
        let is_table = |rows: &Vec<Value>| rows.iter().all(|row| row.inside().next().is_some());
        let rows = table
            .value
            .elements()
            .filter(|rows| table.is_written() && is_table(rows));
        self.forget_changed(code);
        let Some(rows) = rows else {
            return self.repeat(code, std::slice::from_ref(body));
        };
        let size = rows.len();
        for (position, row) in rows.into_iter().enumerate() {
            let leads = self.trace.leads.len();
            self.assign(target, Fact::new(row, Origin::Written));
            self.perhaps(|tracer| tracer.follow(body));
            let matches = self.trace.leads[leads..]
                .iter_mut()
                .flat_map(|lead| &mut lead.matches);
            for found in matches.filter(|found| body.bytes.contains(&found.at.bytes.start)) {
                found.choice = Choice::Entry { position, size };
            }
        }
        self.forget_changed(code);
    }

    /// Makes a list of what `element` gives for each value of a known collection.
    pub(super) fn mapped(
        &mut self,
        target: &'c Code,
        collection: &'c Code,
        element: &'c Code,
    ) -> Option<Fact<'c>> {
        const LONGEST: usize = 200;
        let whole = self.follow(collection);
        let rows = whole
            .value
            .elements()
            .filter(|rows| rows.len() <= LONGEST)?;
        let (names, leads) = (self.frame.names.clone(), self.trace.leads.len());
        let mut facts = Vec::new();
        for row in rows {
            self.assign(target, Fact::new(row, whole.origin));
            facts.push(self.follow(element));
        }
        // What is done with each element is no answer to the whole.
        self.trace.leads.truncate(leads);
        self.frame.names = names;
        let origin = facts
            .iter()
            .map(|fact| fact.origin)
            .fold(whole.origin, Origin::max);
        Some(Fact::new(
            Value::list(facts.into_iter().map(|fact| fact.value)),
            origin,
        ))
    }

    /// Follows a loop once, with all that it changes unknown.
    pub(super) fn repeat(&mut self, code: &'c Code, parts: &'c [Code]) {
        self.forget_changed(code);
        self.perhaps(|tracer| tracer.follow_all(parts));
        self.forget_changed(code);
    }

    /// Follows code that may not run, or not to its end.
    pub(super) fn perhaps<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) {
        let kept = (self.frame.has_returned, self.path.clone(), self.branch);
        follow(self);
        (self.frame.has_returned, self.path, self.branch) = kept;
    }
}
