//! Test tables: lists whose rows each run the same assertions.

use std::collections::{HashMap, HashSet};

use super::Word;
use super::subject::last_name;
use crate::flat::Node;

/// How many names and adapters are followed from a loop to its list.
const MAX_STEPS: usize = 12;
/// How many values of one name are looked at, on each side of its use.
const MAX_VALUES: usize = 64;

#[derive(Default)]
pub(super) struct Tables<'t> {
    /// The values given to each name, in source order.
    pub(super) bindings: HashMap<&'t str, Vec<Node<'t>>>,
    /// What each helper returns.
    pub(super) results: HashMap<Word, Node<'t>>,
    /// Each list, and the code that runs for its rows.
    pub(super) uses: Vec<(Node<'t>, Node<'t>)>,
    /// The calls in `uses` that hand their list to a helper.
    pub(super) handing: HashSet<usize>,
    /// Whether an argument of a row that is a call switches the row off.
    pub(super) disables_row: Option<fn(Node<'_>) -> bool>,
}

impl<'t> Tables<'t> {
    pub(super) fn bind(&mut self, name: Option<Node<'t>>, value: Option<Node<'t>>) {
        if let (Some(name), Some(value)) = (name.filter(|name| name.is_name()), value) {
            self.bindings.entry(name.text()).or_default().push(value);
        }
    }

    /// Notes that `code` runs once for each row of `list`.
    pub(super) fn drive(&mut self, list: Option<Node<'t>>, code: Node<'t>) {
        self.uses.extend(list.map(|list| (list, code)));
    }

    /// The value that a name last took, or else the one that it takes later.
    pub(super) fn value_of(&self, name: &str, used: Node<'t>) -> Option<Node<'t>> {
        let values = self.bindings.get(name)?;
        let earlier = values.partition_point(|value| value.at < used.at);
        let (before, after) = values.split_at(earlier);
        let candidates = before
            .iter()
            .rev()
            .take(MAX_VALUES)
            .chain(after.iter().take(MAX_VALUES));
        // In `rows = rows + more`, the name on the right still has the value before.
        candidates
            .copied()
            .find(|&value| !value.extent().contains(&used.at) && reaches(value, used))
    }

    /// The literal lists that an expression is made of.
    pub(super) fn lists(&self, list: Node<'t>) -> Vec<Node<'t>> {
        self.parts(list).0
    }

    /// The same, and the names of the lists in it that the file does not spell out.
    pub(super) fn parts(&self, list: Node<'t>) -> (Vec<Node<'t>>, Vec<Word>) {
        let (mut pending, mut lists, mut elsewhere) = (vec![list], Vec::new(), Vec::new());
        for _ in 0..MAX_STEPS {
            let Some(node) = pending.pop().map(Node::bare) else {
                break;
            };
            match node.kind() {
                "array" | "object" | "list" | "tuple" | "set" | "dictionary"
                | "array_expression" | "expression_list" | "literal_value" => {
                    pending.extend(
                        node.children()
                            .filter(|&row| is_spread(row))
                            .filter_map(Node::first),
                    );
                    lists.push(node);
                }
                "composite_literal" => pending.extend(node.field("body")),
                "identifier" | "attribute" => match self.value_of(last_name(node), node) {
                    Some(value) => pending.push(value),
                    None => elsewhere.push(Word::name(last_name(node))),
                },
                "member_expression" | "selector_expression" | "scoped_identifier" => {
                    elsewhere.push(Word::name(last_name(node)))
                }
                // `rows[:]`. A slice with a bound may leave rows out.
                "slice_expression" if node.children().count() == 1 => pending.extend(node.first()),
                // With an `if`, a comprehension may leave rows out.
                "list_comprehension" if node.children().count() == 2 => {
                    pending.extend(node.children().last().and_then(|it| it.field("right")))
                }
                "binary_operator" => pending.extend(node.children()),
                "keyword_argument" => pending.extend(node.field("value")),
                _ => match node.callee() {
                    Some((
                        _,
                        "entries" | "values" | "keys" | "enumerate" | "sorted" | "list" | "from",
                    )) if !node.arguments().is_empty() => {
                        pending.extend(node.arguments().first());
                    }
                    Some((
                        owner,
                        "iter" | "into_iter" | "enumerate" | "items" | "entries" | "copied"
                        | "cloned" | "map" | "concat",
                    )) => pending.extend(owner),
                    Some((owner, "Concat" | "chain")) => {
                        pending.extend(owner.into_iter().chain(node.arguments()))
                    }
                    Some((None, "append")) => {
                        let arguments = node.arguments();
                        let spread = arguments
                            .last()
                            .filter(|it| it.kind() == "variadic_argument");
                        pending.extend(spread.and_then(|it| it.first()));
                        pending.extend(arguments.first());
                    }
                    Some((None, name)) => pending.extend(self.results.get(&Word::name(name))),
                    _ => {}
                },
            }
        }
        (lists, elsewhere)
    }
}

/// Whether the variable that `value` is given to can be seen from `used`. Go's `init` fills the
/// variables of its package.
fn reaches(value: Node<'_>, used: Node<'_>) -> bool {
    value.enclosing_function().is_none_or(|function| {
        function.extent().contains(&used.at) || function.field_text("name") == "init"
    })
}

pub(super) fn is_spread(row: Node<'_>) -> bool {
    matches!(row.kind(), "spread_element" | "list_splat")
}
