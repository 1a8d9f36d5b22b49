//! What an assertion is about, once local names are followed to their values.

use super::reader::SuiteReader;
use super::{ClaimKind, Term, Tolerance, Wanted, Word};
use crate::flat::Node;

/// How many names, or links of a chain, are followed.
const MAX_STEPS: usize = 6;
/// How many earlier values of a name, or earlier calls, are looked at.
const MAX_LOOK_BACK: usize = 32;

/// How far back a variable may have got its value and still be known to hold it.
const MAX_NODES_BETWEEN: usize = 16;

/// How far after its value a variable is looked for as an argument.
const MAX_NODES_TO_LENDER: usize = 256;

/// How many words are taken from the value of one variable.
const MAX_HELD_WORDS: usize = 64;

/// What an assertion is about, and how closely it looks.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    /// A hash of the expression behind each operand that is not written out as a value.
    pub operands: Vec<u64>,
    /// Set where one side of an equality is computed from the other.
    pub echo: Option<Echo>,
    /// The functions whose results the operands are.
    pub functions: Vec<FunctionName>,
    /// The words of the values that its variables hold. Sorted and distinct.
    pub held: Vec<Word>,
    /// Whether it says only that its operand is there, and nothing of its type or size.
    pub only_exists: bool,
    /// The value of which it says only that it is there.
    pub present: Option<u64>,
    /// The values that must be there for it to hold, as `cart` must for `cart.total == 5`.
    pub needs: Vec<u64>,
    /// Its operands that are not written out as values.
    pub terms: Vec<Term>,
    /// The values that it wants to find, or to be equal to.
    pub wanted: Vec<Wanted>,
    /// Whether it says that two values are equal in every part. A snapshot, a matcher or a number
    /// leaves that open.
    pub compares_all: bool,
    /// Whether it compares one item of two tuples.
    pub is_item: bool,
    /// Whether it says that running something fails.
    pub catches: bool,
    /// For a call of a variable, the function or class that made the variable's value. For a row,
    /// the name under which other files can reach its table.
    pub maker: Option<Word>,
    /// For a row, whether a helper is handed its list. Such a list may also be one expected value.
    pub is_handed: bool,
    /// For a call whose results are assigned, and for the check of its error, what was assigned.
    pub assignment: Option<Assignment>,
    /// For the check of an error from setup, the key of the call that gave the error.
    pub guarded_call: Option<u64>,
    /// For a failure in a handler, the key of the one call in its `try`.
    pub tried_call: Option<u64>,
    /// Whether it is one operand that must be false.
    pub denied: bool,
    /// How far a number may be off.
    pub tolerance: Option<Tolerance>,
}

/// An assignment of all the results of a call, in a language whose compiler counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// A hash of the function, and of the variables that take its results other than an error.
    pub key: u64,
    /// Whether one more variable takes an error.
    pub has_error: bool,
}

/// An operand that turns up again on the other side of its comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    /// Its hash.
    pub operand: u64,
    /// Whether it is all of the other side, and not only a part as in `sorted(names) == names`.
    pub whole: bool,
}

/// A function, as a test calls it or mocks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionName {
    /// The last name of its module, class or object, in lower case.
    pub owner: Option<Word>,
    /// Its own name. A mock of a whole module has none.
    pub name: Option<Word>,
}

pub(super) fn owner_word(name: &str) -> Word {
    Word::name(&name.to_ascii_lowercase())
}

/// `cart` for `shop.cart`, and for `cart` itself.
pub(super) fn last_name(node: Node<'_>) -> &str {
    node.member().map_or(node.text(), |(_, name)| name)
}

/// Whether an expression is made of values alone.
pub(super) fn is_literal(node: Node<'_>) -> bool {
    !node.inside().any(|part| {
        let interpolates = || {
            part.is_string() && !part.text().starts_with(['"', '\'']) && part.text().contains('{')
        };
        part.is_name()
            || part.is_function()
            || matches!(
                part.kind(),
                "this" | "self" | "metavariable" | "regex" | "primitive_type"
            )
            || interpolates()
    })
}

impl<'t> SuiteReader<'t> {
    /// The expression that `node` stands for in the assertion or call at `place`.
    pub(super) fn origin(&self, mut node: Node<'t>, place: Node<'t>) -> Node<'t> {
        for _ in 0..MAX_STEPS {
            node = node.bare();
            let next = match node.kind() {
                "await_expression" | "await" | "try_expression" => node.first(),
                "identifier" => self.tables.bindings.get(node.text()).and_then(|values| {
                    let earlier = &values[..values.partition_point(|value| value.at < node.at)];
                    let mut latest = earlier.iter().rev().take(MAX_LOOK_BACK).copied();
                    latest.find(|value| {
                        value.extent().end <= node.at
                            && self.contexts.get(value.parent().at).is_some_and(|home| {
                                self.is_within(self.context(place).block, home.block)
                            })
                    })
                }),
                _ => None,
            };
            let Some(next) = next else { break };
            node = next;
        }
        node
    }

    /// The subject of the assertion or call at `place`. `equates` says whether its operands are
    /// meant to be equal.
    pub(super) fn subject(&self, place: Node<'t>, operands: &[Node<'t>], equates: bool) -> Subject {
        let origins: Vec<_> = operands
            .iter()
            .take(4)
            .map(|&operand| self.origin(operand, place))
            .collect();
        let mut subject = Subject::default();
        for (at, &origin) in origins.iter().enumerate() {
            let hash = self.tree.fingerprint(&origin.extent());
            // Two variables that merely start from equal values are no echo of each other.
            if is_literal(origin) {
                let is_its_copy = |other: usize| {
                    origins[other].at == origin.at
                        || self.tree.fingerprint(&origins[other].extent()) == hash
                            && [at, other]
                                .iter()
                                .all(|&side| self.is_unused_since(operands[side], origins[side]))
                };
                let is_named_twice = equates && (0..at).any(is_its_copy);
                subject.echo = subject.echo.or(is_named_twice.then_some(Echo {
                    operand: hash,
                    whole: true,
                }));
                continue;
            }
            subject.operands.push(hash);
            self.add_functions(origin, place, &mut subject.functions);
            let is_filled = |side: usize| self.is_lent(operands[side], origins[side]);
            let others = (origins.iter().enumerate()).filter(|&(other, value)| {
                equates
                    && other != at
                    && (value.at == origin.at || !is_filled(at) && !is_filled(other))
            });
            for (_, &other) in
                others.filter(|&(_, &other)| self.is_computed_from(other, origin, place))
            {
                let whole = self.tree.fingerprint(&other.extent()) == hash;
                subject.echo = subject.echo.filter(|echo| echo.whole).or(Some(Echo {
                    operand: hash,
                    whole,
                }));
            }
        }
        subject
    }

    /// Whether `operand` is `value` itself, or a variable that nothing has named since it got that value.
    fn is_unused_since(&self, operand: Node<'t>, value: Node<'t>) -> bool {
        let (operand, since) = (operand.bare(), value.extent().end);
        let mut between = (since..operand.at).map(|at| self.tree.node(at));
        operand.at == value.at
            || operand.at.saturating_sub(since) <= MAX_NODES_BETWEEN
                && !between.any(|node| node.is_name() && node.text() == operand.text())
    }

    /// Whether a variable that started as a struct was handed out to be filled, as in
    /// `got := Cart{}; Decode(&got)`.
    fn is_lent(&self, operand: Node<'t>, value: Node<'t>) -> bool {
        let since = (value.extent().end..operand.at).take(MAX_NODES_TO_LENDER);
        value.kind() == "composite_literal"
            && since.map(|at| self.tree.node(at)).any(|node| {
                node.parent().kind() == "argument_list"
                    && node.text().strip_prefix('&') == Some(operand.text())
            })
    }

    /// The words of the values behind the variables in `operands`, and behind those in the values.
    pub(super) fn held_by(&self, operands: &[Node<'t>], place: Node<'t>) -> Vec<Word> {
        let (mut values, mut words) = (operands.to_vec(), Vec::new());
        let mut next = 0;
        while let Some(&value) = values.get(next).filter(|_| next < MAX_LOOK_BACK) {
            let names = value.inside().filter(|part| {
                part.kind() == "identifier" && !matches!(part.field_name(), "attribute" | "name")
            });
            for name in names.take(MAX_LOOK_BACK) {
                let held = self.origin(name, place);
                if !held.is_name()
                    && values.len() < MAX_LOOK_BACK
                    && values.iter().all(|known| known.at != held.at)
                {
                    words.extend(held.inside().filter_map(Node::word).take(MAX_HELD_WORDS));
                    values.push(held);
                }
            }
            next += 1;
        }
        words.sort_unstable();
        words.dedup();
        words
    }

    /// Whether `expected` holds the very expression `actual`, and nothing happened between the two.
    ///
    /// In `before = cart.size(); cart.add(1); assert cart.size() == before + 1` the expression is
    /// there twice, but `add` may have changed what it gives. Without that call the assertion would
    /// compare the code with itself.
    fn is_computed_from(&self, expected: Node<'t>, actual: Node<'t>, place: Node<'t>) -> bool {
        let hash = self.tree.fingerprint(&actual.extent());
        let parts = expected
            .inside()
            .filter(|part| part.kind() == actual.kind() || part.kind() == "identifier");
        let is_name_of_member = |part: &Node<'_>| matches!(part.field_name(), "attribute" | "name");
        let mut copies = (parts.filter(|part| !is_name_of_member(part)))
            .map(|part| self.origin(part, place))
            .filter(|part| self.tree.fingerprint(&part.extent()) == hash);
        copies.any(|copy| {
            let between = copy.bytes().end.min(actual.bytes().end)
                ..copy.bytes().start.max(actual.bytes().start);
            let claims = self.blocks[self.context(place).block].claims.iter().rev();
            !claims.take(MAX_LOOK_BACK).any(|claim| {
                matches!(
                    claim.kind,
                    ClaimKind::Call {
                        for_effect: true,
                        ..
                    }
                ) && between.contains(&claim.offset)
                    && self
                        .tree
                        .words(&actual.extent())
                        .any(|word| claim.words.binary_search(&word).is_ok())
            })
        })
    }

    /// Adds each call of a chain: both `get` and `json` for `client.get("/").json().id`.
    fn add_functions(
        &self,
        mut node: Node<'t>,
        place: Node<'t>,
        functions: &mut Vec<FunctionName>,
    ) {
        for _ in 0..MAX_STEPS {
            let owner = match node.callee() {
                Some((owner, name)) => {
                    let function = self.function_name(owner, name);
                    functions.push(function);
                    // A method is mocked under the name of its class as well as that of its object.
                    let made = owner.map(|owner| self.origin(owner, place));
                    let class =
                        made.and_then(|made| made.field("constructor").or(made.field("function")));
                    functions.extend(class.map(|class| FunctionName {
                        owner: Some(owner_word(last_name(class))),
                        ..function
                    }));
                    owner
                }
                None => node.member().map(|(owner, _)| owner),
            };
            let Some(owner) = owner else { return };
            node = self.origin(owner, place);
        }
    }

    /// An imported name is known by its module, whatever the file calls it.
    pub(super) fn function_name(&self, owner: Option<Node<'t>>, name: &str) -> FunctionName {
        let owner = owner.map(|owner| match owner.member() {
            Some((class, "prototype")) => last_name(class),
            _ => last_name(owner),
        });
        let module = self.modules.get(owner.unwrap_or(name)).copied();
        FunctionName {
            owner: module.or(owner).map(owner_word),
            name: Some(Word::name(name)),
        }
    }
}
