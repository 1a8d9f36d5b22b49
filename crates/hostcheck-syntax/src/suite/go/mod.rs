//! Go: `testing`, testify, and the libraries with matchers.

mod matchers;
mod names;
pub(super) mod naming;
mod results;
mod setup;

use self::names::Names;
use self::setup::{closes_own, guarded_setup, hands_on, is_setup, stops_on_error};
use super::assertion::is_error;
use super::callbacks::{own_key, own_words};
use super::form::Form;
use super::reader::{SuiteReader, suggests_assertion};
use super::{BlockKind, ClaimKind, CodeKind, Mark, Strength, Suite, Title, Word};
use crate::flat::{FlatTree, Node};
use crate::parse::parse;
use crate::{Language, ParseError};

pub(super) fn read(path: &str, source: &str, code: CodeKind) -> Result<Suite, ParseError> {
    let holds_tests = path.ends_with("_test.go");
    if !holds_tests && code == CodeKind::Production && !source.contains("\"testing\"") {
        return Ok(Suite::default());
    }
    let parsed = parse(Language::Go, source.as_bytes())?;
    let tree = FlatTree::new(&parsed, source);
    let mut reader = SuiteReader::new(&tree, true);
    reader.methods = names::methods(&tree);
    let mut go = GoReader {
        names: Names::new(),
        last_branch: 0,
        holds_tests,
    };
    let header = source
        .lines()
        .take_while(|line| !line.starts_with("package "));
    for (text, line) in header.zip(1..) {
        if let Some(constraint) = text.strip_prefix("//go:build ") {
            let mark = if constraint.trim() == "ignore" {
                Mark::Skip
            } else {
                Mark::ConditionalSkip
            };
            reader.blocks[0].marks.push((mark, line));
        }
    }
    reader.walk(|reader, node| go.visit(reader, node));
    Ok(reader.finish())
}

struct GoReader<'t> {
    names: Names<'t>,
    /// The branch that last failed the test; one branch is one assertion.
    last_branch: usize,
    holds_tests: bool,
}

impl<'t> GoReader<'t> {
    fn visit(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let first_of = |field: &str| {
            node.field(field).map(|list| {
                if list.is_name() {
                    list
                } else {
                    list.first().unwrap_or(list)
                }
            })
        };
        match node.kind() {
            "function_declaration" | "method_declaration" => self.function(reader, node),
            "func_literal" if node.parent().parent().kind() == "short_var_declaration" => {
                if let Some(name) = node.parent().parent().field("left").and_then(Node::first) {
                    reader.open_named(node, BlockKind::Helper, name);
                }
            }
            "parameter_declaration" => self.names.note_parameter(node),
            "import_spec" => self.names.note_import(node),
            "short_var_declaration" | "assignment_statement" => {
                self.names.note_value(first_of("left"), first_of("right"));
                reader.tables.bind(first_of("left"), first_of("right"))
            }
            "var_spec" => reader.tables.bind(first_of("name"), first_of("value")),
            "range_clause" => reader.tables.drive(node.field("right"), node.parent()),
            "call_expression" => self.call(reader, node),
            // With one argument, `parse[Cart](t)` is read as a conversion.
            "type_conversion_expression" => {
                let generic = node.field("type").filter(|it| it.kind() == "generic_type");
                if let Some(function) = generic.and_then(|it| it.field("type")) {
                    reader.call(node, function.text());
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let Some(name) = node.field("name") else {
            return;
        };
        let is = |prefix: &str| {
            self.holds_tests
                && name
                    .text()
                    .strip_prefix(prefix)
                    .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        };
        if name.text() == "TestMain" {
            reader.open_named(node, BlockKind::Hook, name);
        } else if is("Test") || is("Fuzz") {
            let receiver = node.field("receiver").and_then(Node::first);
            self.names
                .suites
                .extend(receiver.map(|it| it.field_text("name")));
            reader.open_named(node, BlockKind::Test, name);
        } else if is("Example")
            && let Some(output) = expected_output(node.text())
        {
            reader.open_named(node, BlockKind::Test, name);
            let word = Word::value(output.bytes().filter(|byte| !b"/ \t\r\n".contains(byte)));
            if let Some(claim) = reader.claim(
                node,
                ClaimKind::Assertion(Strength::Exact),
                word.bits(),
                &[],
            ) {
                (claim.text, claim.words) = (
                    output
                        .trim_end_matches('}')
                        .split_whitespace()
                        .collect::<Vec<_>>()
                        .join(" "),
                    vec![word],
                );
            }
        } else {
            // `go test` runs neither benchmarks nor examples without output.
            reader.open_named(node, BlockKind::Helper, name);
            reader.contexts[node.at].in_test_code = !is("Benchmark") && !is("Example");
        }
    }

    fn call(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let Some((owner, name)) = node.callee() else {
            return;
        };
        let arguments = node.arguments();
        let on_handle = owner.is_some_and(|owner| self.names.is_handle(owner));
        let takes_handle = arguments
            .first()
            .is_some_and(|&first| self.names.is_handle(first));
        let form = Form::named(name);
        let by_matcher = matchers::matcher_assertion(node)
            .filter(|_| !takes_handle || owner.is_some_and(|owner| owner.text() == "qt"))
            .filter(|_| reader.is_for_effect(node));
        if let Some((form, operands)) = by_matcher {
            let of_error = operands.first().is_some_and(|it| it.is_call())
                && arguments
                    .last()
                    .is_some_and(|it| it.text().ends_with("Nil"));
            return library_assertion(reader, node, form, &operands, of_error);
        }
        let library = owner.is_some_and(|owner| {
            // A short name such as `r` may be a reader in the next test, so the method must fit too.
            let is_known = !arguments.is_empty()
                && (!matches!(form, Form::Other(..)) || is_testify_relation(name));
            let is_used =
                is_known && (reader.is_for_effect(node) || node.field_name() == "condition");
            matches!(owner.text(), "assert" | "require" | "is" | "must")
                || self.names.makes_assertions(owner)
                || is_used
                    && (self.names.libraries.contains(owner.text())
                        || self.names.suites.contains(owner.text()))
        });
        match name {
            "Run"
                if arguments.len() == 2
                    && reader.context(node).in_test_code
                    && (on_handle
                        || arguments[1].kind() == "func_literal" && arguments[0].is_string()) =>
            {
                reader.open(
                    node,
                    BlockKind::Test,
                    title(arguments[0]),
                    Some(arguments[0]),
                );
            }
            "Skip" | "Skipf" | "SkipNow" if on_handle => reader.skip_from_inside(node),
            "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow" if on_handle => {
                self.failure(reader, node)
            }
            "Errorf" | "Fatal" | "Fatalf" | "FailNow" | "FailNowf"
                if !library
                    && !takes_handle
                    && node.parent().kind() == "expression_statement"
                    && reader.context(node).branch.is_some()
                    && owner.is_some_and(|owner| self.names.may_wrap_a_handle(owner)) =>
            {
                self.failure(reader, node)
            }
            _ if library && name != "New" => {
                let form = match name {
                    "Error" | "Errorf" => Form::Present,
                    _ => form,
                };
                let may_be_named = owner.is_some_and(|owner| self.names.is_package(owner));
                let operands = match &arguments[usize::from(takes_handle)..] {
                    // Unlike testify, some libraries take the name of a check before its operands.
                    [label, rest @ ..]
                        if may_be_named
                            && label.is_string()
                            && rest.len() == form.arity()
                            && rest.iter().all(|it| it.text() != label.text())
                            && !rest.last().is_some_and(|last| last.is_string()) =>
                    {
                        rest
                    }
                    // Only the relations about HTTP take a text as their third operand.
                    all @ [_, _, third, ..] if third.is_string() && !name.starts_with("HTTP") => {
                        &all[..2]
                    }
                    all => all,
                };
                library_assertion(reader, node, form, operands, name.starts_with("NoError"));
            }
            _ if on_handle || matchers::starts_assertion(node) => {}
            _ if stops_on_error(name, &arguments) => reader.implied(node),
            // Its error is handed on, or it only cleans up.
            _ if is_setup(node) && hands_on(node) => {}
            "panic" if owner.is_none() => {
                // In a callback it is input for the code under test, and with an error it guards setup.
                let context = reader.context(node);
                let has_reason = arguments.first().is_some_and(|reason| reason.is_string());
                if context.functions == 1 && context.branch.is_some() && has_reason {
                    self.failure(reader, node)
                } else {
                    reader.implied(node)
                }
            }
            _ if takes_handle && let Some(setup) = guarded_setup(reader, node, &arguments) => {
                let call = own_key(reader.tree, &setup.extent());
                let key = reader.tree.fingerprint(&node.extent()) ^ call;
                if let Some(claim) = reader.claim(node, ClaimKind::Implied, key, &[node.extent()]) {
                    claim.subject.guarded_call = Some(call);
                }
            }
            _ => {
                let for_effect = reader.is_for_effect(node);
                let compares = takes_handle
                    && arguments.len() > 1
                    && (!matches!(form, Form::Other(..))
                        || name.starts_with("test")
                        || name.eq_ignore_ascii_case("compare"));
                reader.call_over(
                    node,
                    node.extent(),
                    name,
                    for_effect && (compares || takes_handle && suggests_assertion(name)),
                    for_effect,
                );
                let assignment = results::assignment(reader.tree, node.parent().parent());
                let block = reader.context(node).block;
                if let Some(call) = reader.blocks[block].claims.last_mut()
                    && call.offset == node.bytes().start
                {
                    call.subject.assignment = assignment;
                }
            }
        }
    }

    /// Records a call that fails the test as the assertion that the `if` around it makes.
    fn failure(&mut self, reader: &mut SuiteReader<'t>, node: Node<'t>) {
        let mut branch = node.parent().parent();
        if branch.kind() == "statement_list" {
            branch = branch.parent();
        }
        let choice = branch.parent();
        let Some(condition) = choice
            .field("condition")
            .filter(|_| choice.kind() == "if_statement")
        else {
            return match leaves_if(node.parent().previous()) {
                Some(condition) => reader.condition(node, condition, true),
                None => reader.assertion(node, Form::Fails, &node.arguments()),
            };
        };
        if std::mem::replace(&mut self.last_branch, branch.at) == branch.at {
            return;
        }
        let block = reader.context(node).block;
        let from = reader.blocks[block].claims.len();
        reader.condition(node, condition, branch.field_name() == "alternative");
        let (error, origin) = match condition.binary() {
            Some((error, "!=", nil)) if nil.text() == "nil" => (Some(error), choice.previous()),
            _ => (None, None),
        };
        let origin = match error {
            Some(call) if call.is_call() && is_setup(call) => Some(call),
            _ => origin.filter(|_| error.is_some_and(is_error)),
        };
        let guard = error.is_some_and(|it| is_error(it) || origin.is_some());
        trace(
            reader,
            node,
            from,
            choice.field("initializer").or(origin),
            guard,
        );
        let heading = choice.excerpt_until(condition.bytes().end);
        for claim in &mut reader.blocks[block].claims[from..] {
            (claim.line, claim.text) = (choice.line(), heading.clone());
        }
    }
}

/// Whether a name is one of testify's assertions that state a relation of their own.
fn is_testify_relation(name: &str) -> bool {
    let known = "Error EqualError Contains ElementsMatch Subset Regexp Panics InDelta InEpsilon \
        WithinDuration Eventually Implements Positive Negative FileExists";
    let name = name.strip_prefix("Not").unwrap_or(name);
    known.split(' ').any(|start| name.starts_with(start))
}

/// Records an assertion, and where it wants no error, the call that the error came from. `of_error`
/// says whether the operand is an error whatever its name.
fn library_assertion<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    form: Form,
    operands: &[Node<'t>],
    of_error: bool,
) {
    let from = reader.blocks[reader.context(node).block].claims.len();
    reader.assertion(node, form, operands);
    if let (Form::Absent, &[error, ..]) = (form, operands)
        && (of_error || is_error(error))
    {
        let origin = if error.is_call() {
            Some(error)
        } else {
            node.parent().previous()
        };
        trace(reader, node, from, origin, true);
    }
}

/// The condition of `if got == want { return }`, which must hold where a failure comes next.
fn leaves_if(statement: Option<Node<'_>>) -> Option<Node<'_>> {
    let choice = statement.filter(|it| it.field("alternative").is_none())?;
    let branch = choice.field("consequence")?.text();
    let only = branch.trim_matches(|c: char| c.is_whitespace() || "{}".contains(c));
    choice
        .field("condition")
        .filter(|_| matches!(only, "return" | "continue"))
}

/// Adds the statement that computed an assertion's subject to the claims from index `from` on.
/// `if got != 5` says little without the `got := Total(xs)` before it.
///
/// An error check on the standard library guards the test's setup, and asserts nothing of the project.
fn trace<'t>(
    reader: &mut SuiteReader<'t>,
    node: Node<'t>,
    from: usize,
    origin: Option<Node<'t>>,
    guard: bool,
) {
    let Some(origin) = origin else { return };
    let value = origin.field("right").unwrap_or(origin);
    let is_setup = guard && is_setup(value) && !closes_own(reader, node, value);
    let (tree, block) = (reader.tree, reader.context(node).block);
    let assignment = results::assignment(tree, origin).filter(|it| guard && it.has_error);
    let key = own_key(tree, &value.extent());
    let words = own_words(tree, &value.extent());
    for claim in &mut reader.blocks[block].claims[from..] {
        claim.subject.assignment = assignment;
        claim.key ^= key.rotate_left(29);
        claim.words.extend(&words);
        claim.words.sort_unstable();
        claim.words.dedup();
        if is_setup {
            claim.kind = ClaimKind::Implied;
            // Nothing that a test goes on to do depends on `Close()`.
            let is_needed = !value.text().ends_with(".Close()");
            claim.subject.guarded_call = is_needed.then_some(key);
        }
    }
}

/// An example's `// Output:` comment, to the end of the function.
fn expected_output(function: &str) -> Option<&str> {
    function
        .rmatch_indices("//")
        .map(|(at, _)| &function[at..])
        .find(|comment| {
            let start: String = comment[2..]
                .trim_start()
                .chars()
                .take(17)
                .collect::<String>()
                .to_ascii_lowercase();
            start.starts_with("output:") || start.starts_with("unordered output:")
        })
}

fn title(name: Node<'_>) -> Title {
    match name.arguments().first() {
        _ if name.is_string() => Title::fixed(&name.string_content().replace("\\\"", "\"")),
        Some(format) if format.is_string() && name.field_text("function") == "fmt.Sprintf" => {
            Title::template(format.string_content())
        }
        _ => Title::computed(name.text()),
    }
}
