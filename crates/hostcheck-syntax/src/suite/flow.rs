//! Control flow: code that never runs, runs many times, or whose failure is dropped.

use super::reader::{NodeContext, SuiteReader, suggests_assertion};
use super::steps::holds_statements;
use super::{BlockKind, Branch, Inert};
use crate::flat::Node;

/// How far a constant condition or a certain exit is followed.
const MAX_STEPS: usize = 8;

impl<'t> SuiteReader<'t> {
    /// The context of a node, from that of its parent.
    pub(super) fn enter(&self, node: Node<'t>) -> NodeContext {
        let parent = node.parent();
        let mut context = self.context(parent);
        if holds_statements(parent) && node.kind() != "statement_list" {
            context.statement = node.at;
        }
        let mut inert = None;
        match (parent.kind(), node.field_name()) {
            (
                "if_statement" | "if_expression" | "elif_clause" | "ternary_expression",
                branch @ ("consequence" | "alternative"),
            ) => {
                let condition = parent.field("condition");
                match condition.and_then(constant) {
                    Some(holds) if holds != (branch == "consequence") => {
                        inert = Some(Inert::Unreachable)
                    }
                    Some(_) => {}
                    None => {
                        context.conditional = true;
                        // An `elif` is a branch of its `if` already.
                        if parent.kind() != "elif_clause" {
                            context.branch = Some(Branch {
                                choice: parent.at,
                                arm: node.at,
                                depth: 1 + context.branch.map_or(0, |outer| outer.depth),
                                by_version: condition.is_some_and(reads_version),
                            });
                        }
                        let one_sided = parent.field("alternative").is_none();
                        inert = (one_sided && condition.is_some_and(reads_environment))
                            .then_some(Inert::Bypassed);
                    }
                }
            }
            (
                "for_statement" | "for_in_statement" | "for_expression" | "while_statement"
                | "while_expression",
                "body",
            ) => {
                context.looped = true;
                let condition = parent.field("condition").or(parent.first());
                let never = condition.and_then(constant) == Some(false)
                    || parent
                        .field("right")
                        .or(parent.field("value"))
                        .is_some_and(|list| list.text() == "[]");
                inert = never.then_some(Inert::Unreachable);
            }
            ("binary_expression" | "boolean_operator", "right") => {
                if let Some((left, operator @ ("&&" | "and" | "||" | "or"), _)) = parent.binary() {
                    let stops_on = matches!(operator, "||" | "or");
                    inert = (constant(left) == Some(stops_on)).then_some(Inert::Unreachable);
                    context.conditional = true;
                }
            }
            ("try_statement", "body") => {
                let is_handler =
                    |it: Node<'_>| matches!(it.kind(), "catch_clause" | "except_clause");
                context.is_tried |= parent.children().any(is_handler);
                inert = parent.children().any(swallows).then_some(Inert::Swallowed)
            }
            (
                "catch_clause" | "except_clause" | "match_arm" | "switch_case" | "switch_default"
                | "case_clause" | "expression_case" | "default_case" | "communication_case"
                | "type_case",
                _,
            )
            | ("let_declaration", "alternative") => context.conditional = true,
            _ => {}
        }
        if let Some(cause) = inert {
            context.disarm(cause);
        }
        context
    }

    /// Carries a node's effect to what is in it and what follows it.
    pub(super) fn follow_flow(&mut self, node: Node<'t>) {
        if node.is_function() {
            let context = &mut self.contexts[node.at];
            context.functions = context.functions.saturating_add(1);
        } else if let "return_statement"
        | "return_expression"
        | "continue_statement"
        | "continue_expression"
        | "break_statement"
        | "break_expression" = node.kind()
        {
            self.exit_at(node);
        }
    }

    /// Marks the code after a `return` or the like. The mark goes on the parent, whose context the
    /// later siblings inherit.
    fn exit_at(&mut self, exit: Node<'t>) {
        let mut inert = Inert::Unreachable;
        let mut node = exit;
        for _ in 0..MAX_STEPS {
            let outer = node.parent();
            match outer.kind() {
                "expression_statement" => {}
                "block" | "statement_block" | "statement_list" | "program" => {
                    self.contexts[outer.at].disarm(inert);
                }
                "if_statement" | "if_expression" if node.field_name() == "consequence" => {
                    let Some(condition) = outer.field("condition") else {
                        return;
                    };
                    match constant(condition) {
                        Some(true) => {}
                        None if self.is_silent_skip(outer, condition, exit) => {
                            inert = Inert::Bypassed
                        }
                        _ => return,
                    }
                }
                _ => return,
            }
            node = outer;
        }
    }

    /// Whether `if (condition) return` ends a test without failing or skipping it.
    fn is_silent_skip(&self, branch: Node<'t>, condition: Node<'t>, exit: Node<'t>) -> bool {
        let context = self.context(branch);
        let alone = exit
            .previous()
            .is_none_or(|before| before.field_name() == "condition")
            && (exit.parent().kind() != "expression_statement"
                || exit.parent().previous().is_none());
        let about_a_result = condition.inside().any(|part| {
            let name = part.text();
            part.is_name()
                && (name.to_ascii_lowercase().contains("err")
                    || name == "Failed"
                    || name == "assert")
        });
        self.block_kind_at(branch) == BlockKind::Test
            && context.functions == 1
            && !context.looped
            && exit.kind().starts_with("return")
            && exit
                .first()
                .is_none_or(|value| matches!(value.text(), "Ok(())" | "done()" | "t.end()"))
            && alone
            && !about_a_result
    }
}

/// The value of a condition that does not depend on the code under test.
pub(super) fn constant(node: Node<'_>) -> Option<bool> {
    constant_within(node, MAX_STEPS)
}

fn constant_within(node: Node<'_>, steps: usize) -> Option<bool> {
    let (node, steps) = (node.bare(), steps.checked_sub(1)?);
    if let Some(inner) = node.negated() {
        return constant_within(inner, steps).map(|value| !value);
    }
    if let Some((left, operator, right)) = node.binary() {
        let literal = |side: Node<'_>| side.is_number() || side.is_string();
        let sides = || (constant_within(left, steps), constant_within(right, steps));
        return match operator {
            "&&" | "and" | "||" | "or" => {
                let decisive = matches!(operator, "||" | "or");
                let (left, right) = sides();
                if left == Some(decisive) || right == Some(decisive) {
                    Some(decisive)
                } else {
                    left.and(right)
                }
            }
            _ if !literal(left) || !literal(right) => None,
            "==" | "===" => Some(left.word() == right.word()),
            "!=" | "!==" => Some(left.word() != right.word()),
            _ => {
                let (left, right): (f64, f64) =
                    (left.text().parse().ok()?, right.text().parse().ok()?);
                [
                    ("<", left < right),
                    (">", left > right),
                    ("<=", left <= right),
                    (">=", left >= right),
                ]
                .into_iter()
                .find_map(|(known, value)| (known == operator).then_some(value))
            }
        };
    }
    match node.text() {
        "true" | "True" | "cfg!(all())" | "cfg!(test)" => Some(true),
        "false" | "False" | "0" | "null" | "None" | "undefined" | "cfg!(any())" => Some(false),
        _ if node.is_string() => Some(!node.string_content().is_empty()),
        _ => node.is_number().then_some(true),
    }
}

fn reads_version(condition: Node<'_>) -> bool {
    let mut names = condition.inside().filter(|part| part.is_name());
    names.any(|name| matches!(name.text(), "version_info" | "PY2" | "PY3"))
}

fn reads_environment(condition: Node<'_>) -> bool {
    condition
        .inside()
        .filter_map(Node::member)
        .any(|(owner, name)| {
            matches!(
                (owner.text(), name),
                ("process", "env")
                    | ("os", "environ" | "getenv" | "Getenv")
                    | ("env" | "std::env", "var" | "var_os")
            )
        })
}

/// The one call of a `try`, with its `await`, if `node` is all that a handler of that does.
pub(super) fn tried_before(node: Node<'_>) -> Option<Node<'_>> {
    let statement = match node.parent().kind() {
        "expression_statement" => node.parent(),
        _ => node,
    };
    let is_alone = |statement: Node<'_>| statement.parent().children().nth(1).is_none();
    let handler = statement.parent().parent();
    let is_all = matches!(handler.kind(), "catch_clause" | "except_clause") && is_alone(statement);
    let tried = handler.parent().field("body").filter(|_| is_all)?.first()?;
    let mut parts = tried.inside().filter(|_| is_alone(tried));
    parts.find(|part| part.is_call() || part.kind() == "await_expression")
}

/// Whether a handler catches a failed assertion and lets the test go on.
fn swallows(handler: Node<'_>) -> bool {
    let catches_assertions = match handler.kind() {
        "catch_clause" => true,
        "except_clause" => handler
            .first()
            .is_some_and(|caught| caught.kind() == "block" || names_assertion_error(caught)),
        _ => false,
    };
    catches_assertions && !reports_failure(handler)
}

/// Whether Python code names an exception class that a failed assertion belongs to.
pub(super) fn names_assertion_error(node: Node<'_>) -> bool {
    node.inside().any(|part| {
        part.is_name()
            && matches!(
                part.text(),
                "AssertionError" | "Exception" | "BaseException"
            )
    })
}

/// Whether error-handling code throws, asserts, or keeps the error for later.
pub(super) fn reports_failure(handler: Node<'_>) -> bool {
    handler.inside().any(|part| match part.kind() {
        "throw_statement"
        | "raise_statement"
        | "assert_statement"
        | "assignment"
        | "assignment_expression" => true,
        _ if part.is_name() => {
            suggests_assertion(part.text()) && part.text() != "AssertionError"
                || matches!(
                    part.text(),
                    "t" | "fail"
                        | "done"
                        | "reject"
                        | "next"
                        | "cb"
                        | "callback"
                        | "push"
                        | "append"
                )
        }
        _ => false,
    })
}
