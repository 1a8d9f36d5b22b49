//! Statements that may or may not run. A name that they bind becomes one of several values.

use std::collections::{BTreeSet, HashMap};

use tree_sitter::Node;

use super::OutlineReader;
use crate::outline::builder::COMPUTED;
use crate::outline::{Value, ValueId};
use crate::walk::{child_of_kind, descend, parts};

/// A chain with more branches than this is not compared branch by branch.
const MAX_BRANCHES: usize = 64;

type Bindings<'s> = HashMap<&'s str, ValueId>;

impl<'s> OutlineReader<'s> {
    pub(super) fn run_if(&mut self, statement: Node<'_>) {
        let mut cursor = statement.walk();
        let clauses = [statement]
            .into_iter()
            .chain(statement.children_by_field_name("alternative", &mut cursor));
        let mut branches = Vec::new();
        let mut is_exhaustive = false;
        for clause in clauses {
            let condition = clause.child_by_field_name("condition");
            let truth = condition.map_or(Some(true), |it| truth_on_import(self.store.text(it)));
            condition.into_iter().for_each(|it| self.may_run(it, false));
            if truth != Some(false) {
                branches.push(Vec::from_iter(child_of_kind(clause, "block")));
            }
            if truth == Some(true) {
                is_exhaustive = true;
                break;
            }
        }
        if !is_exhaustive {
            branches.push(Vec::new());
        }
        self.run_one_of(&branches);
    }

    pub(super) fn run_try(&mut self, statement: Node<'_>) {
        let clauses = parts(statement);
        let of_kind = |kinds: &'static [&str]| {
            clauses
                .iter()
                .copied()
                .filter(|it| kinds.contains(&it.kind()))
        };
        let mut branches = vec![of_kind(&["block", "else_clause"]).collect()];
        branches.extend(of_kind(&["except_clause"]).map(|handler| vec![handler]));
        self.run_one_of(&branches);
        of_kind(&["finally_clause"]).for_each(|clause| self.run(clause));
    }

    /// A loop, a `with`, a `match`, or one of their clauses.
    pub(super) fn run_guarded(&mut self, statement: Node<'_>) {
        let (bodies, header): (Vec<_>, Vec<_>) = parts(statement)
            .into_iter()
            .partition(|it| matches!(it.kind(), "block" | "else_clause"));
        let unknown = self.store.unknown(COMPUTED);
        statement
            .child_by_field_name("left")
            .into_iter()
            .for_each(|target| self.assign_each(target, unknown));
        for part in header {
            self.may_run(part, false);
            descend(part, |node, _| {
                let is_target = node.kind() == "as_pattern_target";
                if is_target {
                    self.assign_each(node, unknown);
                }
                !is_target
            });
        }
        match statement.kind() {
            "with_statement" | "except_clause" => self.run_one_of(&[bodies]),
            _ => self.run_one_of(&[bodies, Vec::new()]),
        }
    }

    fn run_one_of(&mut self, branches: &[Vec<Node<'_>>]) {
        // A branch that ends by raising leaves no module to import from.
        let raises = |branch: &&Vec<Node<'_>>| {
            let block = branch
                .last()
                .map(|&it| child_of_kind(it, "block").unwrap_or(it));
            block
                .and_then(|it| parts(it).pop())
                .is_some_and(|last| last.kind() == "raise_statement")
        };
        let branches: Vec<_> = branches.iter().filter(|branch| !raises(branch)).collect();
        if let [only] = branches[..] {
            return only.iter().for_each(|&statement| self.run(statement));
        }
        let outcomes: Vec<_> = branches.iter().map(|branch| self.try_out(branch)).collect();
        let names: BTreeSet<_> = outcomes.iter().flat_map(HashMap::keys).copied().collect();
        for name in names {
            let value = if outcomes.len() > MAX_BRANCHES {
                Value::Unknown(COMPUTED.into())
            } else {
                let before = self.store.member(self.scope, name);
                Value::OneOf(
                    outcomes
                        .iter()
                        .map(|it| it.get(name).copied().unwrap_or(before))
                        .collect(),
                )
            };
            let value = self.store.add(value);
            self.bind(name, value);
        }
    }

    /// Runs a branch, takes its bindings back, and returns them.
    fn try_out(&mut self, branch: &[Node<'_>]) -> Bindings<'s> {
        self.shadowed.push(HashMap::new());
        branch.iter().for_each(|&statement| self.run(statement));
        let shadowed = self.shadowed.pop().unwrap_or_default();
        let take_back = |(name, before)| {
            let bound = self.store.member(self.scope, name);
            self.store.set(self.scope, name, before);
            (name, bound)
        };
        shadowed.into_iter().map(take_back).collect()
    }
}

fn truth_on_import(condition: &str) -> Option<bool> {
    let (negated, test) = condition
        .strip_prefix("not ")
        .map_or((false, condition), |it| (true, it));
    let truth = match test.replace('\'', "\"").replace(' ', "").as_str() {
        "True" | "__name__!=\"__main__\"" => true,
        "False"
        | "0"
        | "TYPE_CHECKING"
        | "typing.TYPE_CHECKING"
        | "t.TYPE_CHECKING"
        | "__name__==\"__main__\"" => false,
        _ => return None,
    };
    Some(truth != negated)
}
