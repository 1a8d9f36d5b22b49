//! JavaScript and TypeScript: the top level is followed statement by statement, as it would run.
//!
//! `module` and `exports` are objects like any other, so CommonJS needs no rules of its own. Code
//! that may or may not run is only searched for what it could change.

mod calls;
mod effects;
mod es_module;
mod expressions;
mod functions;
mod guards;
mod nodes;

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::builder::{Builder, REASSIGNED};
use super::{Dialect, MAX_NESTING, Outline, Shape, Value, ValueId};
use crate::walk::{child_of_kind, first_part, parts};
use effects::Effect;

struct OutlineReader<'s, 't> {
    store: Builder<'s>,
    variables: HashMap<&'s str, ValueId>,
    /// Variables that some function assigns, with the unknown value that they have as a result.
    volatile: HashMap<&'s str, ValueId>,
    /// What the module's functions could change whenever they are called.
    latent: Vec<Effect<'s>>,
    /// Values that are read when the module has run, and the expression that gives each.
    live: Vec<(ValueId, Node<'t>)>,
    modules: HashMap<&'s str, ValueId>,
    /// Names that are declared only to the type checker.
    erased: HashSet<&'s str>,
    namespace: ValueId,
    module: ValueId,
    is_typescript: bool,
    depth: usize,
}

pub(super) fn es_module(store: Builder<'_>, statements: &[Node<'_>]) -> Outline {
    read(store, statements, Dialect::EsModule, false)
}

pub(super) fn script(store: Builder<'_>, statements: &[Node<'_>]) -> Outline {
    let is_es = statements
        .iter()
        .any(|it| matches!(it.kind(), "export_statement" | "import_statement"));
    read(
        store,
        statements,
        if is_es {
            Dialect::EsModule
        } else {
            Dialect::CommonJs
        },
        false,
    )
}

pub(super) fn typescript(store: Builder<'_>, statements: &[Node<'_>]) -> Outline {
    let exports = || {
        statements
            .iter()
            .filter(|it| it.kind() == "export_statement")
    };
    let is_es = exports().next().is_some() && exports().all(|it| child_of_kind(*it, "=").is_none());
    read(
        store,
        statements,
        if is_es {
            Dialect::EsModule
        } else {
            Dialect::CommonJs
        },
        true,
    )
}

fn read(
    mut store: Builder<'_>,
    statements: &[Node<'_>],
    dialect: Dialect,
    is_typescript: bool,
) -> Outline {
    let [namespace, module, exports] =
        ["a module", "an object", "an object"].map(|it| store.object(Shape::Inert(it)));
    store.set(module, "exports", exports);
    let mut reader = OutlineReader {
        store,
        variables: HashMap::new(),
        volatile: HashMap::new(),
        latent: Vec::new(),
        live: Vec::new(),
        modules: HashMap::new(),
        erased: HashSet::new(),
        namespace,
        module,
        is_typescript,
        depth: 0,
    };
    if dialect == Dialect::CommonJs {
        reader
            .variables
            .extend([("module", module), ("exports", exports), ("this", exports)]);
    }
    statements
        .iter()
        .for_each(|&statement| reader.hoist(statement));
    statements
        .iter()
        .for_each(|&statement| reader.run(statement));
    while let Some((placeholder, expression)) = reader.live.pop() {
        let value = reader.evaluate(expression);
        reader
            .store
            .replace(placeholder, Value::FirstOf(vec![value]));
    }
    statements
        .iter()
        .for_each(|&statement| reader.export_names(statement));
    for effect in std::mem::take(&mut reader.latent) {
        reader.apply(&effect);
    }
    let root = if dialect == Dialect::CommonJs {
        reader.store.member(module, "exports")
    } else {
        namespace
    };
    reader.store.finish(
        root,
        dialect,
        &[
            "export *",
            "export*",
            "module.exports",
            "exports[",
            "exports)",
        ],
    )
}

impl<'s, 't> OutlineReader<'s, 't> {
    /// Binds what exists before the first statement runs: imports, functions and types.
    fn hoist(&mut self, statement: Node<'t>) {
        self.store.move_to(statement);
        let node = statement
            .child_by_field_name("declaration")
            .unwrap_or(statement);
        match node.kind() {
            "import_statement" => self.import(node),
            "function_declaration" | "generator_function_declaration" => {
                let function = self.function(node);
                self.bind_declared(node, function);
            }
            "function_signature"
            | "ambient_declaration"
            | "interface_declaration"
            | "type_alias_declaration" => {
                let is_type = matches!(
                    node.kind(),
                    "interface_declaration" | "type_alias_declaration"
                );
                for name in self.declared_names(node) {
                    if !self.variables.contains_key(name) || !is_type && self.erased.contains(name)
                    {
                        let only_declared =
                            || Value::Unknown("it is declared without its implementation".into());
                        let value = self.store.add(if is_type {
                            Value::Data("a type")
                        } else {
                            only_declared()
                        });
                        self.variables.insert(name, value);
                        self.erased.insert(name);
                    }
                }
            }
            _ => {}
        }
    }

    fn run(&mut self, statement: Node<'t>) {
        self.store.move_to(statement);
        match statement.kind() {
            "import_statement"
            | "function_declaration"
            | "generator_function_declaration"
            | "function_signature"
            | "ambient_declaration"
            | "interface_declaration"
            | "type_alias_declaration" => {}
            "export_statement" => self.run_export(statement),
            "lexical_declaration" | "variable_declaration" => {
                parts(statement)
                    .into_iter()
                    .for_each(|declarator| self.declare(declarator));
            }
            "class_declaration" | "abstract_class_declaration" => {
                let class = self.class(statement);
                self.bind_declared(statement, class);
            }
            "enum_declaration" => {
                let value = self.store.add(Value::Data("an enum"));
                self.bind_declared(statement, value);
            }
            "internal_module" | "module" => self.typescript_namespace(statement),
            "import_alias" => {
                if let [name, target] = parts(statement)[..] {
                    let value = self.evaluate(target);
                    self.bind(self.store.text(name), value);
                }
            }
            "expression_statement" => match first_part(statement) {
                Some(inner) if inner.kind() == "internal_module" => {
                    self.typescript_namespace(inner)
                }
                Some(inner) => _ = self.evaluate(inner),
                None => {}
            },
            "if_statement" if self.depth < MAX_NESTING => self.run_if(statement),
            _ => self.may_run(statement),
        }
    }

    fn run_if(&mut self, statement: Node<'t>) {
        let branch = match statement
            .child_by_field_name("condition")
            .and_then(|it| self.truth(it, 0))
        {
            Some(true) => statement.child_by_field_name("consequence"),
            Some(false) => statement
                .child_by_field_name("alternative")
                .and_then(first_part),
            None => return self.may_run(statement),
        };
        let Some(branch) = branch else { return };
        let statements = if branch.kind() == "statement_block" {
            parts(branch)
        } else {
            vec![branch]
        };
        if statements
            .iter()
            .any(|it| it.kind().ends_with("_declaration"))
        {
            return self.may_run(branch);
        }
        self.depth += 1;
        statements
            .into_iter()
            .for_each(|statement| self.run(statement));
        self.depth -= 1;
    }

    fn declare(&mut self, declarator: Node<'t>) {
        let Some(pattern) = declarator.child_by_field_name("name") else {
            return;
        };
        self.store.move_to(declarator);
        let value = match declarator.child_by_field_name("value") {
            Some(value) => self.evaluate(value),
            None if declarator.has_error() => {
                self.store.unknown("its declaration has a syntax error")
            }
            None if self.variables.contains_key(self.store.text(pattern)) => return,
            None => self.store.add(Value::Data("undefined")),
        };
        self.assign(pattern, value);
    }

    /// A namespace adds members to the function or class of its name, if there is one.
    fn typescript_namespace(&mut self, node: Node<'t>) {
        for name in self.declared_names(node) {
            let merged = self
                .variables
                .get(name)
                .copied()
                .filter(|_| !self.erased.contains(name));
            let object = merged.unwrap_or_else(|| self.store.object(Shape::Inert("a namespace")));
            self.store
                .open(object, "it may be declared in a TypeScript namespace");
            self.bind(name, object);
        }
        self.may_run(node);
    }

    fn bind(&mut self, name: &'s str, value: ValueId) {
        self.erased.remove(name);
        self.variables
            .insert(name, self.volatile.get(name).copied().unwrap_or(value));
    }

    fn bind_declared(&mut self, declaration: Node<'t>, value: ValueId) {
        if let Some(name) = self.store.field(declaration, "name") {
            self.bind(name, value);
        }
    }

    fn variable(&mut self, name: &str) -> ValueId {
        self.variables
            .get(name)
            .copied()
            .unwrap_or_else(|| self.store.add(Value::Foreign(name.to_owned())))
    }

    fn declared_names(&self, declaration: Node<'t>) -> Vec<&'s str> {
        let declaration = match declaration.kind() {
            "ambient_declaration" => first_part(declaration).unwrap_or(declaration),
            _ => declaration,
        };
        let mut names = Vec::new();
        if matches!(
            declaration.kind(),
            "lexical_declaration" | "variable_declaration"
        ) {
            for pattern in parts(declaration)
                .iter()
                .filter_map(|it| it.child_by_field_name("name"))
            {
                nodes::pattern_targets(pattern, |target| names.push(self.store.text(target)));
            }
        } else {
            let name = declaration.child_by_field_name("name");
            let name =
                name.or(first_part(declaration).filter(|_| declaration.kind() == "import_alias"));
            names.extend(name.and_then(|name| self.store.text(name).split('.').next()));
        }
        names
    }

    /// Takes account of code that may or may not run at this point.
    fn may_run(&mut self, node: Node<'t>) {
        for effect in effects::effects(node, self.store.source) {
            self.apply(&effect);
            if effect.is_latent {
                if let ([name], effects::Mutation::Assigned) = (&effect.path[..], effect.change) {
                    let unknown = self.store.unknown(REASSIGNED);
                    self.volatile.insert(name, unknown);
                }
                self.latent.push(effect);
            }
        }
    }
}
