//! Follows a value through aliases and imports to what it is.

use std::collections::HashMap;
use std::sync::Arc;

use hostcheck_syntax::outline::{Dialect, Import, Shape, Value, ValueId};

use crate::locate::{ExportResult, Located};
use crate::modules::{Module, Modules};
use crate::{Export, Place};

/// How many aliases, members and imports may lie between a name and its definition.
const MAX_DEPTH: usize = 250;

/// The most steps that the search for one export may take. Work is counted, and not timed, so that
/// a busy machine changes no answer.
const MAX_STEPS: usize = 10_000_000;

/// The most source that the search for one export may read.
const MAX_BYTES_READ: usize = 128 << 20;

/// What a JSON file is, and so each of its members.
pub(crate) const JSON: &str = "JSON data";

/// A value in a module.
#[derive(Clone, Debug)]
pub(crate) struct ModuleValue {
    pub(crate) module: Arc<Module>,
    pub(crate) id: ValueId,
}

impl ModuleValue {
    pub(crate) fn with(&self, id: ValueId) -> Self {
        Self {
            module: self.module.clone(),
            id,
        }
    }

    pub(crate) fn value(&self) -> &Value {
        self.module.outline.value(self.id)
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            path: self.module.path.clone(),
            line: self.module.outline.line(self.id),
        }
    }

    pub(crate) fn key(&self) -> (usize, ValueId) {
        (Arc::as_ptr(&self.module).addr(), self.id)
    }

    pub(crate) fn unknown(&self, reason: impl Into<String>) -> Found {
        Found::Unknown(reason.into(), self.place())
    }
}

/// What a value turned out to be.
#[derive(Clone, Debug)]
pub(crate) enum Found {
    /// Nothing, perhaps with the reason.
    Absent(Option<String>),
    Object(ModuleValue),
    Data(&'static str, Place),
    Unknown(String, Place),
    /// A dotted name outside the tree.
    Foreign(String, Place),
    Private(Box<Found>),
    /// A Go package, or the submodules of a Python one.
    Folder(Dialect, String),
    /// What a star import takes from a module, and whether privately.
    Star(Box<Found>, bool),
    /// Two or more values, between which a condition chooses.
    OneOf(Vec<Found>, Place),
}

impl Found {
    pub(crate) fn is_absent(&self) -> bool {
        matches!(self, Self::Absent(_))
    }

    pub(crate) fn private(self) -> Self {
        if matches!(self, Self::Absent(_) | Self::Private(_)) {
            self
        } else {
            Self::Private(Box::new(self))
        }
    }

    pub(crate) fn one_of(options: Vec<Self>, at: Place) -> Self {
        let flatten = |option| {
            if let Self::OneOf(inner, _) = option {
                inner
            } else {
                vec![option]
            }
        };
        let mut options: Vec<_> = options.into_iter().flat_map(flatten).collect();
        options.dedup_by(
            |a, b| matches!((a, b), (Self::Object(a), Self::Object(b)) if a.key() == b.key()),
        );
        match options.len() {
            65.. => Self::Unknown("it has too many alternative definitions".into(), at),
            2.. if !options.iter().all(Self::is_absent) => Self::OneOf(options, at),
            _ => options.pop().unwrap_or(Self::Absent(None)),
        }
    }
}

/// The search for one export.
pub(crate) struct Search<'m, 't> {
    pub(crate) modules: &'m mut Modules<'t>,
    /// The members looked up so far. One that is still being looked up is absent, which ends cycles.
    pub(crate) members: HashMap<((usize, ValueId), String), Found>,
    depth: usize,
    steps: usize,
    bytes_read_before: usize,
}

impl<'m, 't> Search<'m, 't> {
    pub(crate) fn new(modules: &'m mut Modules<'t>) -> Self {
        Self {
            bytes_read_before: modules.paths.bytes_read(),
            modules,
            members: HashMap::new(),
            depth: 0,
            steps: 0,
        }
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.steps > MAX_STEPS
            || self.modules.paths.bytes_read() - self.bytes_read_before > MAX_BYTES_READ
    }

    /// Runs one step of a recursion, unless a limit has been reached.
    pub(crate) fn deeper(
        &mut self,
        at: &ModuleValue,
        step: impl FnOnce(&mut Self) -> ExportResult<Found>,
    ) -> ExportResult<Found> {
        if self.depth >= MAX_DEPTH {
            return Ok(at.unknown(format!(
                "it lies more than {MAX_DEPTH} aliases and imports away"
            )));
        }
        if self.is_over_budget() {
            return Ok(at.unknown("there is too much code to follow"));
        }
        self.steps += 1;
        self.depth += 1;
        let found = step(self);
        self.depth -= 1;
        found
    }

    pub(crate) fn resolve(&mut self, current: &ModuleValue) -> ExportResult<Found> {
        self.deeper(current, |this| this.resolve_value(current))
    }

    fn resolve_value(&mut self, current: &ModuleValue) -> ExportResult<Found> {
        Ok(match current.value() {
            Value::Absent => Found::Absent(None),
            Value::Object(_) => Found::Object(current.clone()),
            Value::Data(what) => Found::Data(what, current.place()),
            Value::Unknown(reason) => current.unknown(reason),
            Value::Foreign(name) => Found::Foreign(name.clone(), current.place()),
            Value::Private(inner) => self.resolve(&current.with(*inner))?.private(),
            Value::Import(import) => self.import(current, import)?,
            Value::Member(of, name) => {
                let of = self.resolve(&current.with(*of))?;
                self.member(&of, name)?
            }
            Value::Default { of, interop } => {
                let module = self.resolve(&current.with(*of))?;
                self.default_of(module, *interop)?
            }
            Value::Star { of, is_private } => {
                Found::Star(Box::new(self.resolve(&current.with(*of))?), *is_private)
            }
            Value::FirstOf(options) => {
                self.first_of(options, |this, id| this.resolve(&current.with(*id)))?
            }
            Value::OneOf(options) => {
                let options = options.iter().map(|id| self.resolve(&current.with(*id)));
                Found::one_of(options.collect::<ExportResult<_>>()?, current.place())
            }
        })
    }

    /// The first result that is not absent, or else the first reason for an absence.
    pub(crate) fn first_of<T>(
        &mut self,
        options: impl IntoIterator<Item = T>,
        mut look: impl FnMut(&mut Self, T) -> ExportResult<Found>,
    ) -> ExportResult<Found> {
        let mut why_absent = None;
        for option in options {
            match look(self, option)? {
                Found::Absent(reason) => why_absent = why_absent.or(reason),
                found => return Ok(found),
            }
        }
        Ok(Found::Absent(why_absent))
    }

    fn import(&mut self, current: &ModuleValue, import: &Import) -> ExportResult<Found> {
        Ok(
            match self.modules.paths.locate(&current.module.path, import)? {
                Located::Missing(_) if *import == Import::PythonSubmodules => Found::Absent(None),
                Located::Missing(path) if self.modules.paths.is_built_module(&path)? => {
                    current.unknown(format!("`{path}` is made by a build"))
                }
                target => self.enter(target, current.module.outline.dialect, current.place())?,
            },
        )
    }

    /// What an importer at `from` sees of a target.
    pub(crate) fn enter(
        &mut self,
        target: Located,
        dialect: Dialect,
        from: Place,
    ) -> ExportResult<Found> {
        Ok(match target {
            Located::File(path) if path.ends_with(".json") => {
                Found::Data(JSON, Place { path, line: 1 })
            }
            Located::File(path) => match self.modules.load(&path)? {
                Ok(module) => self.resolve(&ModuleValue {
                    id: module.outline.root,
                    module,
                })?,
                Err(reason) => Found::Unknown(reason, Place { path, line: 1 }),
            },
            Located::Folder(path) => Found::Folder(dialect, path),
            Located::Missing(path) => Found::Absent(Some(format!("`{path}` is not in the tree"))),
            Located::Outside => Found::Unknown("it is imported from outside the tree".into(), from),
            Located::Foreign(name) => Found::Foreign(name, from),
            Located::Opaque(reason) => Found::Unknown(reason, from),
        })
    }

    /// The default export: a member of an ES module, and the whole of a CommonJS one.
    pub(crate) fn default_of(&mut self, module: Found, interop: bool) -> ExportResult<Found> {
        let is_namespace = matches!(&module, Found::Object(current)
            if current.module.outline.dialect == Dialect::EsModule && current.id == current.module.outline.root);
        if is_namespace {
            return self.member(&module, "default");
        }
        match if interop && !matches!(module, Found::Data(..)) {
            self.member(&module, "__esModule")?
        } else {
            Found::Absent(None)
        } {
            Found::Data(..) => self.member(&module, "default"),
            // A function that was merely handed to other code is not a compiled ES module.
            Found::Unknown(reason, at)
                if !matches!(self.describe(module.clone())?, Export::Function { .. }) =>
            {
                Ok(Found::Unknown(reason, at))
            }
            _ => Ok(module),
        }
    }

    /// The answer to give for what was found.
    pub(crate) fn describe(&mut self, found: Found) -> ExportResult<Export> {
        Ok(match self.callable(found)? {
            Found::Absent(reason) => Export::Absent { reason },
            Found::Object(current) => match current.value() {
                Value::Object(object) => match &object.shape {
                    Shape::Function(signature) => function(*signature, current.place()),
                    Shape::Class(_) => self.constructor(&current)?,
                    Shape::Inert(what) => Export::NotAFunction {
                        what,
                        at: current.place(),
                    },
                    Shape::Like(_) => Export::Undecided {
                        reason: "it is an alias of itself".into(),
                        at: current.place(),
                    },
                },
                _ => Export::Absent { reason: None },
            },
            Found::Data(what, at) => Export::NotAFunction { what, at },
            Found::Unknown(reason, at) => Export::Undecided { reason, at },
            Found::Foreign(name, at) => Export::Undecided {
                reason: format!("it is `{name}`, which is not in the tree"),
                at,
            },
            Found::Private(inner) => match self.describe(*inner)? {
                Export::Function { at, .. }
                | Export::NotAFunction { at, .. }
                | Export::Undecided { at, .. } => Export::Private { at },
                other => other,
            },
            Found::Folder(_, path) => Export::NotAFunction {
                what: "a package",
                at: Place { path, line: 1 },
            },
            Found::Star(module, _) => self.describe(*module)?,
            Found::OneOf(options, at) => {
                let answers = options.into_iter().map(|option| self.describe(option));
                agreed(answers.collect::<ExportResult<_>>()?, at)
            }
        })
    }

    /// Looks through objects that only stand for another value.
    pub(crate) fn callable(&mut self, mut found: Found) -> ExportResult<Found> {
        for _ in 0..MAX_DEPTH {
            let Found::Object(current) = &found else {
                break;
            };
            let Value::Object(object) = current.value() else {
                break;
            };
            let Shape::Like(inner) = object.shape else {
                break;
            };
            found = match self.resolve(&current.with(inner))? {
                Found::Private(inner) => *inner,
                Found::OneOf(_, at) => {
                    Found::Unknown("its definition depends on a condition".into(), at)
                }
                other => other,
            };
        }
        Ok(found)
    }
}

pub(crate) fn function(signature: hostcheck_syntax::outline::Signature, at: Place) -> Export {
    Export::Function {
        arity: signature.arity,
        optional: signature.optional,
        is_variadic: signature.is_variadic,
        at,
    }
}

/// The answer that all alternatives share, if they share one.
fn agreed(mut answers: Vec<Export>, at: Place) -> Export {
    let gist = |answer: &Export| match answer {
        Export::Function {
            arity,
            optional,
            is_variadic,
            ..
        } => Some((*arity, *optional, *is_variadic)),
        _ => None,
    };
    if let Some(undecided) = answers
        .iter()
        .position(|it| matches!(it, Export::Undecided { .. }))
    {
        return answers.swap_remove(undecided);
    }
    if answers
        .windows(2)
        .any(|pair| gist(&pair[0]) != gist(&pair[1]))
    {
        return Export::Undecided {
            reason: "its definition depends on a condition".into(),
            at,
        };
    }
    answers
        .into_iter()
        .next()
        .unwrap_or(Export::Absent { reason: None })
}
