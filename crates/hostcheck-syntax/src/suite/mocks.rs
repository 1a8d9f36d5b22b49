//! The functions that test code replaces.

use super::reader::SuiteReader;
use super::subject::{last_name, owner_word};
use super::{BlockKind, FunctionName, Word};
use crate::flat::Node;

/// How many blocks before its method a class is looked for.
const MAX_BLOCKS_BACK: usize = 64;

/// `cart` for `../src/cart.js`.
pub(super) fn module_name(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    file.split('.').next().unwrap_or(file)
}

impl<'t> SuiteReader<'t> {
    /// Notes the functions that `node` replaces, if it is a call or an assignment that does.
    pub(super) fn note_mocks(&mut self, node: Node<'t>) {
        let mocks = match node.kind() {
            "call" | "call_expression" => self.mocked_by_call(node),
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "variable_declarator" => self
                .mocked_by_assignment(node)
                .map(|function| vec![function]),
            _ => None,
        };
        let block = self.context(node).block;
        let placed = mocks
            .into_iter()
            .flatten()
            .map(|function| (function, node.bytes().start));
        self.blocks[block].mocks.extend(placed);
    }

    /// A spy that still runs the real function replaces nothing.
    fn mocked_by_call(&self, call: Node<'t>) -> Option<Vec<FunctionName>> {
        let (owner, name) = call.callee()?;
        let wraps = || {
            call.arguments()
                .iter()
                .any(|argument| argument.field_text("name") == "wraps")
        };
        let function = match (owner.map_or("", last_name), name) {
            ("jest" | "vi", "mock" | "doMock") | ("mock", "module") => return mocked_module(call),
            (_, "patch" | "setattr" | "stub") | ("patch", "object") | ("sinon", "replace")
                if !wraps() =>
            {
                self.target_of(call)?
            }
            ("mock", "method") if call.arguments().len() > 2 => self.target_of(call)?,
            _ if [
                "mockReturn",
                "mockResolved",
                "mockRejected",
                "mockImplementation",
            ]
            .iter()
            .any(|start| name.starts_with(start)) =>
            {
                let spy = self.origin(owner?, call);
                match spy.callee() {
                    Some((_, "spyOn")) => self.target_of(spy)?,
                    Some((_, "mocked")) => self.named_by(*spy.arguments().first()?)?,
                    _ => self.named_by(spy)?,
                }
            }
            _ => return None,
        };
        Some(vec![function])
    }

    /// The function in `patch("shop.cart.total")` or `stub(cart, "total")`.
    fn target_of(&self, call: Node<'t>) -> Option<FunctionName> {
        match call.arguments()[..] {
            [path, ..] if path.is_string() => {
                let mut names = path.string_content().rsplit('.');
                let (name, module) = (names.next()?, names.next()?);
                Some(FunctionName {
                    owner: (module != "{__name__}").then(|| owner_word(module)),
                    name: Some(Word::name(name)),
                })
            }
            [owner, name, ..] if name.is_string() => {
                Some(self.function_name(Some(owner), name.string_content()))
            }
            _ => None,
        }
    }

    fn mocked_by_assignment(&self, assignment: Node<'t>) -> Option<FunctionName> {
        let side = |field: &str, other: &str| {
            let side = assignment.field(field).or(assignment.field(other))?;
            if side.kind() == "expression_list" {
                side.first()
            } else {
                Some(side)
            }
        };
        let (target, value) = (side("left", "name")?, side("right", "value")?);
        let makes_mock = matches!(
            value.callee(),
            Some((_, "Mock" | "MagicMock" | "AsyncMock" | "fn" | "stub"))
        );
        // Outside Go, a function that is given to a plain name is the test's own.
        let replaces = value.is_function() && (!target.is_name() || value.kind() == "func_literal");
        // `Fake.prototype.send = …` is how a class of the test code gets its methods.
        let class = target.member().and_then(|(owner, _)| owner.member());
        if let Some((class, "prototype")) = class
            && (self.blocks.iter().rev().take(MAX_BLOCKS_BACK))
                .any(|block| block.kind == BlockKind::Helper && block.title.text == class.text())
        {
            return None;
        }
        (makes_mock || replaces).then(|| self.named_by(target))?
    }

    fn named_by(&self, node: Node<'t>) -> Option<FunctionName> {
        match node.member() {
            Some((owner, name)) => Some(self.function_name(Some(owner), name)),
            None => node
                .is_name()
                .then(|| self.function_name(None, node.text())),
        }
    }
}

/// `jest.mock(path)` replaces all of a module. With a factory, it replaces what that names.
fn mocked_module(call: Node<'_>) -> Option<Vec<FunctionName>> {
    let arguments = call.arguments();
    let owner = Some(owner_word(module_name(arguments.first()?.string_content())));
    let Some(factory) = arguments.get(1) else {
        return Some(vec![FunctionName { owner, name: None }]);
    };
    let keys = factory.inside().filter(|part| {
        part.is_name()
            && (part.field_name() == "key" || part.parent().kind() == "method_definition")
    });
    Some(
        keys.map(|key| FunctionName {
            owner,
            name: Some(Word::name(key.text())),
        })
        .collect(),
    )
}
