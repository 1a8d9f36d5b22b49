//! Follows a value through aliases and imports to what it is.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hostcheck_syntax::outline::{Dialect, Import, Shape, Value, ValueId};

use crate::locate::{Outcome, Target};
use crate::modules::{Module, Modules};
use crate::{Export, Place};

/// How many aliases, members and imports may lie between a name and its definition.
const MAX_DEPTH: usize = 250;

/// The longest that the search for one export may go on before it opens another module.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// What a JSON file is, and so each of its members.
pub(crate) const JSON: &str = "JSON data";

/// A value in a module.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) module: Arc<Module>,
    pub(crate) id: ValueId,
}

impl Site {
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
    Object(Site),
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
    deadline: Instant,
}

impl<'m, 't> Search<'m, 't> {
    pub(crate) fn new(modules: &'m mut Modules<'t>) -> Self {
        Self {
            modules,
            members: HashMap::new(),
            depth: 0,
            deadline: Instant::now() + TIME_LIMIT,
        }
    }

    pub(crate) fn is_overdue(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// Runs one step of a recursion, unless a limit has been reached.
    pub(crate) fn deeper(
        &mut self,
        at: &Site,
        step: impl FnOnce(&mut Self) -> Outcome<Found>,
    ) -> Outcome<Found> {
        if self.depth >= MAX_DEPTH {
            return Ok(at.unknown(format!(
                "it lies more than {MAX_DEPTH} aliases and imports away"
            )));
        }
        if self.is_overdue() {
            return Ok(at.unknown(format!("following it took over {} s", TIME_LIMIT.as_secs())));
        }
        self.depth += 1;
        let found = step(self);
        self.depth -= 1;
        found
    }

    pub(crate) fn resolve(&mut self, site: &Site) -> Outcome<Found> {
        self.deeper(site, |this| this.resolve_value(site))
    }

    fn resolve_value(&mut self, site: &Site) -> Outcome<Found> {
        Ok(match site.value() {
            Value::Absent => Found::Absent(None),
            Value::Object(_) => Found::Object(site.clone()),
            Value::Data(what) => Found::Data(what, site.place()),
            Value::Unknown(reason) => site.unknown(reason),
            Value::Foreign(name) => Found::Foreign(name.clone(), site.place()),
            Value::Private(inner) => self.resolve(&site.with(*inner))?.private(),
            Value::Import(import) => self.import(site, import)?,
            Value::Member(of, name) => {
                let of = self.resolve(&site.with(*of))?;
                self.member(&of, name)?
            }
            Value::Default { of, interop } => {
                let module = self.resolve(&site.with(*of))?;
                self.default_of(module, *interop)?
            }
            Value::Star { of, is_private } => {
                Found::Star(Box::new(self.resolve(&site.with(*of))?), *is_private)
            }
            Value::FirstOf(options) => {
                self.first_of(options, |this, id| this.resolve(&site.with(*id)))?
            }
            Value::OneOf(options) => {
                let options = options.iter().map(|id| self.resolve(&site.with(*id)));
                Found::one_of(options.collect::<Outcome<_>>()?, site.place())
            }
        })
    }

    /// The first result that is not absent, or else the first reason for an absence.
    pub(crate) fn first_of<T>(
        &mut self,
        options: impl IntoIterator<Item = T>,
        mut look: impl FnMut(&mut Self, T) -> Outcome<Found>,
    ) -> Outcome<Found> {
        let mut why_absent = None;
        for option in options {
            match look(self, option)? {
                Found::Absent(reason) => why_absent = why_absent.or(reason),
                found => return Ok(found),
            }
        }
        Ok(Found::Absent(why_absent))
    }

    fn import(&mut self, site: &Site, import: &Import) -> Outcome<Found> {
        Ok(
            match self.modules.paths.locate(&site.module.path, import)? {
                Target::Missing(_) if *import == Import::PythonSubmodules => Found::Absent(None),
                Target::Missing(path) if self.modules.paths.is_built_module(&path)? => {
                    site.unknown(format!("`{path}` is made by a build"))
                }
                target => self.enter(target, site.module.outline.dialect, site.place())?,
            },
        )
    }

    /// What an importer at `from` sees of a target.
    pub(crate) fn enter(
        &mut self,
        target: Target,
        dialect: Dialect,
        from: Place,
    ) -> Outcome<Found> {
        Ok(match target {
            Target::File(path) if path.ends_with(".json") => {
                Found::Data(JSON, Place { path, line: 1 })
            }
            Target::File(path) => match self.modules.load(&path)? {
                Ok(module) => self.resolve(&Site {
                    id: module.outline.root,
                    module,
                })?,
                Err(reason) => Found::Unknown(reason, Place { path, line: 1 }),
            },
            Target::Folder(path) => Found::Folder(dialect, path),
            Target::Missing(path) => Found::Absent(Some(format!("`{path}` is not in the tree"))),
            Target::Outside => Found::Unknown("it is imported from outside the tree".into(), from),
            Target::Foreign(name) => Found::Foreign(name, from),
            Target::Opaque(reason) => Found::Unknown(reason, from),
        })
    }

    /// The default export: a member of an ES module, and the whole of a CommonJS one.
    pub(crate) fn default_of(&mut self, module: Found, interop: bool) -> Outcome<Found> {
        let is_namespace = matches!(&module, Found::Object(site)
            if site.module.outline.dialect == Dialect::EsModule && site.id == site.module.outline.root);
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
    pub(crate) fn describe(&mut self, found: Found) -> Outcome<Export> {
        Ok(match self.callable(found)? {
            Found::Absent(reason) => Export::Absent { reason },
            Found::Object(site) => match site.value() {
                Value::Object(object) => match &object.shape {
                    Shape::Function(signature) => function(*signature, site.place()),
                    Shape::Class(_) => self.constructor(&site)?,
                    Shape::Inert(what) => Export::NotAFunction {
                        what,
                        at: site.place(),
                    },
                    Shape::Like(_) => Export::Undecided {
                        reason: "it is an alias of itself".into(),
                        at: site.place(),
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
                agreed(answers.collect::<Outcome<_>>()?, at)
            }
        })
    }

    /// Looks through objects that only stand for another value.
    pub(crate) fn callable(&mut self, mut found: Found) -> Outcome<Found> {
        for _ in 0..MAX_DEPTH {
            let Found::Object(site) = &found else { break };
            let Value::Object(object) = site.value() else {
                break;
            };
            let Shape::Like(inner) = object.shape else {
                break;
            };
            found = match self.resolve(&site.with(inner))? {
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
