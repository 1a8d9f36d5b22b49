//! The simple commands of a shell text, with where and whether each one runs.

use tree_sitter::Node;

use super::words::word;
use crate::language::Language;
use crate::parse::{ParseError, parse};
use crate::walk::{child_of_kind, parts, text_of};

/// No real script changes folder more often without going back.
const MAX_FOLDERS: usize = 64;

/// A program and its arguments, without quotes or redirections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SimpleCommand {
    /// The `NAME=value` words before the program.
    pub assignments: Vec<String>,
    /// The program and its arguments. Empty where the command only assigns.
    pub words: Vec<String>,
    /// The operand of each `cd` or `pushd` that is in effect, in order.
    pub folders: Vec<String>,
    /// Whether the text can end in success without having started it.
    pub is_conditional: bool,
}

/// The commands of `text` in source order, those in substitutions too. `cd`, `pushd` and `popd` are
/// not listed: they show in the `folders` of later commands of the same subshell.
///
/// A command is conditional in a branch, a loop or a function, right of `||`, and after an `exit 0`
/// that may have been taken. Right of `&&` it is conditional only where the list may fail unnoticed.
/// So `jest` is unconditional in `lint && jest`, since success needs both, but conditional in
/// `[ -n "$CI" ] && jest; echo done`. Where the syntax is wrong, commands count as conditional.
pub fn read_commands(text: &str) -> Result<Vec<SimpleCommand>, ParseError> {
    let source = text.replace("\r\n", "\n");
    let tree = parse(Language::Shell, source.as_bytes())?;
    let start = Context {
        shell: 0,
        starts_a_shell: false,
        is_conditional: false,
        must_succeed: true,
        follows_failure: false,
    };
    let mut reader = Reader {
        source: &source,
        pending: vec![(tree.root_node(), start)],
        shells: vec![Vec::new()],
        may_have_ended: false,
        commands: Vec::new(),
    };
    while let Some((node, context)) = reader.pending.pop() {
        reader.visit(node, context);
    }
    Ok(reader.commands)
}

/// What the statements around a node say of it.
#[derive(Clone, Copy)]
struct Context {
    /// Which of the reader's shells it runs in.
    shell: usize,
    /// Whether it gets a copy of that shell, so that its `cd` ends with it.
    starts_a_shell: bool,
    is_conditional: bool,
    /// Whether the text fails if it does.
    must_succeed: bool,
    /// Whether it lies right of `||`, where a bare `exit` passes a failure on.
    follows_failure: bool,
}

struct Reader<'t> {
    source: &'t str,
    pending: Vec<(Node<'t>, Context)>,
    /// The folders that each shell or subshell has entered so far.
    shells: Vec<Vec<String>>,
    may_have_ended: bool,
    commands: Vec<SimpleCommand>,
}

impl<'t> Reader<'t> {
    fn visit(&mut self, node: Node<'t>, mut context: Context) {
        let kind = node.kind();
        let is_apart = matches!(
            kind,
            "subshell" | "command_substitution" | "process_substitution" | "function_definition"
        );
        if is_apart || context.starts_a_shell {
            self.shells.push(self.shells[context.shell].clone());
            (context.shell, context.starts_a_shell) = (self.shells.len() - 1, false);
        }
        let mut children = parts(node);
        match kind {
            "command" | "declaration_command" => self.command(node, &[], context),
            "variable_assignment" => self.add(vec![word(node, self.source)], Vec::new(), context),
            "redirected_statement" if children.first().is_some_and(|it| it.kind() == "command") => {
                let command = children.remove(0);
                self.command(command, &children, context);
                children.splice(..0, parts(command));
            }
            _ => {}
        }
        // An assignment inside a command has been listed with it, but may hold a substitution.
        if matches!(
            kind,
            "command" | "declaration_command" | "redirected_statement"
        ) {
            let opened = |it: Node<'t>| {
                if it.kind() == "variable_assignment" {
                    parts(it)
                } else {
                    vec![it]
                }
            };
            children = children.into_iter().flat_map(opened).collect();
        }
        for (position, &child) in children.iter().enumerate().rev() {
            let inner = self.context_of(node, &children, position, context);
            self.pending.push((child, inner));
        }
    }

    fn context_of(
        &self,
        parent: Node<'t>,
        children: &[Node<'t>],
        position: usize,
        outer: Context,
    ) -> Context {
        let (is_first, is_last) = (position == 0, position + 1 == children.len());
        let mut inner = outer;
        match parent.kind() {
            "list" if child_of_kind(parent, "||").is_some() => {
                inner.is_conditional |= !is_first;
                inner.follows_failure |= !is_first;
                if is_first {
                    inner.must_succeed = children.last().is_some_and(|it| self.fails(*it));
                }
            }
            "list" => {
                let only_moves = self.words(children[0]).first().is_some_and(|it| it == "cd");
                inner.is_conditional |= !is_first && !outer.must_succeed && !only_moves;
            }
            "if_statement" | "while_statement" => {
                inner.is_conditional |= !is_first;
                inner.must_succeed = false;
            }
            "case_item" | "do_group" | "function_definition" | "ERROR" => {
                inner.is_conditional = true
            }
            "pipeline" => {
                (inner.starts_a_shell, inner.must_succeed) = (true, outer.must_succeed && is_last)
            }
            "negated_command" | "command_substitution" => inner.must_succeed = false,
            "program" | "subshell" | "compound_statement" => inner.must_succeed &= is_last,
            _ => {}
        }
        inner
    }

    /// The program and arguments of a simple command; none for any other node.
    fn words(&self, node: Node<'t>) -> Vec<String> {
        let nodes: Vec<Node<'_>> = match node.kind() {
            "command" => {
                let mut cursor = node.walk();
                let arguments = node.children_by_field_name("argument", &mut cursor);
                node.child_by_field_name("name")
                    .into_iter()
                    .chain(arguments)
                    .collect()
            }
            "declaration_command" => node.children(&mut node.walk()).collect(),
            _ => Vec::new(),
        };
        let written = nodes
            .into_iter()
            .filter(|it| !text_of(*it, self.source).is_empty());
        written.map(|it| word(it, self.source)).collect()
    }

    /// Whether a statement ends the script in failure, as `exit 1` and `{ echo no; exit 1; }` do.
    fn fails(&self, node: Node<'t>) -> bool {
        let last = parts(node)
            .pop()
            .filter(|_| node.kind() == "compound_statement");
        let words = self.words(last.unwrap_or(node));
        words.first().is_some_and(|it| it == "exit") && words.get(1).is_none_or(|it| it != "0")
    }

    fn command(&mut self, node: Node<'t>, redirections: &[Node<'t>], context: Context) {
        let assigned = parts(node)
            .into_iter()
            .filter(|it| node.kind() == "command" && it.kind() == "variable_assignment");
        let assignments = assigned.map(|it| word(it, self.source)).collect();
        let mut words = self.words(node);
        // The grammar takes the arguments after `2>log` for more targets of the redirection.
        for redirection in redirections {
            let mut cursor = redirection.walk();
            let targets = redirection.children_by_field_name("destination", &mut cursor);
            words.extend(targets.skip(1).map(|it| word(it, self.source)));
        }
        let operand = words
            .iter()
            .skip(1)
            .find(|it| *it == "-" || !it.starts_with('-'));
        let folders = &mut self.shells[context.shell];
        match (
            words.first().map(String::as_str),
            operand.map(String::as_str),
        ) {
            (Some("popd"), _) | (Some("cd"), Some("-")) => drop(folders.pop()),
            (Some("cd" | "pushd"), to) => {
                folders.extend(
                    to.filter(|_| folders.len() < MAX_FOLDERS)
                        .map(str::to_owned),
                );
            }
            (program, operand) => {
                let may_succeed = match (program, operand) {
                    (Some("exit"), Some("0")) | (Some("exec"), Some(_)) => true,
                    (Some("exit"), None | Some("$?")) => !context.follows_failure,
                    _ => false,
                };
                self.add(assignments, words, context);
                self.may_have_ended |= may_succeed;
            }
        }
    }

    fn add(&mut self, assignments: Vec<String>, words: Vec<String>, context: Context) {
        if !assignments.is_empty() || !words.is_empty() {
            self.commands.push(SimpleCommand {
                assignments,
                words,
                folders: self.shells[context.shell].clone(),
                is_conditional: context.is_conditional || self.may_have_ended,
            });
        }
    }
}
