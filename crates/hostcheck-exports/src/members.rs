//! Looks a name up in a module, an object or a package.

use hostcheck_syntax::outline::{Dialect, Import, Object, Shape, StarNames, Value, ValueId};

use crate::Place;
use crate::locate::{ExportResult, Located};
use crate::resolve::{Found, JSON, ModuleValue, Search};

/// How many modules are parsed between two looks at the clock.
const BATCH: usize = 32;

impl Search<'_, '_> {
    pub(crate) fn member(&mut self, of: &Found, name: &str) -> ExportResult<Found> {
        Ok(match of {
            Found::Absent(_) | Found::Unknown(..) => of.clone(),
            Found::Data(JSON, _) => of.clone(),
            Found::Data(what, at) => {
                Found::Unknown(format!("it may be a built-in method of {what}"), at.clone())
            }
            Found::Foreign(path, at) => {
                Found::Foreign(format!("{path}.{}", name.trim_end_matches(':')), at.clone())
            }
            Found::Private(inner) => self.member(inner, name)?,
            Found::Star(module, is_private) => {
                let member = self.starred(module, name)?;
                if *is_private {
                    member.private()
                } else {
                    member
                }
            }
            Found::OneOf(options, at) => {
                let members = options.iter().map(|option| self.member(option, name));
                Found::one_of(members.collect::<ExportResult<_>>()?, at.clone())
            }
            Found::Folder(Dialect::Go, folder) => self.package_member(folder, name)?,
            Found::Folder(dialect, folder) => {
                match self.modules.paths.python_module(folder, name)? {
                    Located::Missing(_) => Found::Absent(None),
                    target => self.enter(
                        target,
                        *dialect,
                        Place {
                            path: folder.clone(),
                            line: 1,
                        },
                    )?,
                }
            }
            Found::Object(current) => {
                let key = (current.key(), name.to_owned());
                if let Some(known) = self.members.get(&key) {
                    return Ok(known.clone());
                }
                self.members.insert(key.clone(), Found::Absent(None));
                let found = self.deeper(current, |this| this.object_member(current, name))?;
                self.members.insert(key, found.clone());
                found
            }
        })
    }

    fn object_member(&mut self, current: &ModuleValue, name: &str) -> ExportResult<Found> {
        let Value::Object(object) = current.value() else {
            return Ok(Found::Absent(None));
        };
        if name == "super::" {
            let parent = self
                .modules
                .paths
                .locate(&current.module.path, &Import::RustParent)?;
            return self.enter(parent, Dialect::Rust, current.place());
        }
        match (self.own_member(current, object, name)?, &object.shape) {
            (Found::Absent(_), Shape::Class(_)) => self.inherited(current, name),
            (found, _) => Ok(found),
        }
    }

    /// A member that is not inherited from a Python base class.
    pub(crate) fn own_member(
        &mut self,
        current: &ModuleValue,
        object: &Object,
        name: &str,
    ) -> ExportResult<Found> {
        let (spreads, named) = object.layers(name);
        self.first_of(0..4, |this, rank| match rank {
            0 => this.spread_member(current, spreads, named, name),
            1 => named.map_or(Ok(Found::Absent(None)), |id| {
                this.resolve(&current.with(id))
            }),
            // In JavaScript a named export hides the stars even if it leads nowhere.
            2 if named.is_some() && current.module.outline.dialect != Dialect::Rust => {
                Ok(Found::Absent(None))
            }
            2 => this.glob_member(current, &object.globs, name),
            _ => this.first_of(&object.fallbacks, |this, &id| {
                this.member_at(&current.with(id), name)
            }),
        })
    }

    fn member_at(&mut self, current: &ModuleValue, name: &str) -> ExportResult<Found> {
        match self.resolve(current)? {
            Found::Data(what, _) if what != JSON => Ok(Found::Absent(None)),
            of => self.member(&of, name),
        }
    }

    /// The latest spread that has the name wins. One that only may have it competes with the rest.
    fn spread_member(
        &mut self,
        current: &ModuleValue,
        spreads: &[ValueId],
        named: Option<ValueId>,
        name: &str,
    ) -> ExportResult<Found> {
        self.load_ahead(current, spreads)?;
        let (mut options, mut why_absent) = (Vec::new(), None);
        for &spread in spreads.iter().rev() {
            match self.member_at(&current.with(spread), name)? {
                Found::Absent(reason) => why_absent = why_absent.or(reason),
                Found::Data(JSON, _) if named.is_some() => {}
                Found::OneOf(some, _) if some.iter().any(Found::is_absent) => {
                    options.extend(some.into_iter().filter(|it| !it.is_absent()));
                }
                found => {
                    options.push(found);
                    return Ok(Found::one_of(options, current.place()));
                }
            }
        }
        if !options.is_empty() {
            options.push(named.map_or(Ok(Found::Absent(None)), |id| {
                self.resolve(&current.with(id))
            })?);
            return Ok(Found::one_of(options, current.place()));
        }
        Ok(Found::Absent(why_absent))
    }

    fn glob_member(
        &mut self,
        current: &ModuleValue,
        globs: &[ValueId],
        name: &str,
    ) -> ExportResult<Found> {
        let globs = self.promising(current, globs, name)?;
        self.load_ahead(current, &globs)?;
        let (mut definite, mut other) = (Vec::new(), Found::Absent(None));
        let weight = |found: &Found| match found {
            Found::Absent(None) => 0,
            Found::Absent(Some(_)) => 1,
            Found::Private(_) => 2,
            _ => 3,
        };
        for glob in globs {
            match self.member_at(&current.with(glob), name)? {
                found @ (Found::Object(_) | Found::Data(..)) => definite.push(found),
                Found::Private(inner)
                    if matches!(*inner, Found::Foreign(..) | Found::Unknown(..)) => {}
                found if weight(&found) > weight(&other) => other = found,
                _ => {}
            }
        }
        // A type gives way to a value of its name, since it is gone at run time.
        if definite
            .iter()
            .any(|it| !matches!(it, Found::Data("a type", _)))
        {
            definite.retain(|it| !matches!(it, Found::Data("a type", _)));
        }
        Ok(match Found::one_of(definite, current.place()) {
            Found::Absent(_) => other,
            Found::OneOf(..) if current.module.outline.dialect == Dialect::EsModule => {
                Found::Absent(Some(format!(
                    "two `export *` statements of `{}` supply it, so neither does",
                    current.module.path
                )))
            }
            found => found,
        })
    }

    /// The file that a star import or a spread takes its members from.
    fn file_behind(&self, current: &ModuleValue, source: ValueId) -> ExportResult<Option<String>> {
        let outline = &current.module.outline;
        let module = if let Value::Star { of, .. } = outline.value(source) {
            *of
        } else {
            source
        };
        let Value::Import(import) = outline.value(module) else {
            return Ok(None);
        };
        Ok(
            match self.modules.paths.locate(&current.module.path, import)? {
                Located::File(path) => Some(path),
                _ => None,
            },
        )
    }

    /// The star imports that could supply a name. The modules behind the others need no parsing.
    fn promising(
        &self,
        current: &ModuleValue,
        globs: &[ValueId],
        name: &str,
    ) -> ExportResult<Vec<ValueId>> {
        let mut promising = Vec::new();
        for &glob in globs {
            match self.file_behind(current, glob)? {
                Some(path)
                    if !self.is_over_budget() && self.modules.plainly_lacks(&path, name)? => {}
                _ => promising.push(glob),
            }
        }
        Ok(promising)
    }

    /// Parses the modules behind several star imports at once.
    fn load_ahead(&mut self, current: &ModuleValue, sources: &[ValueId]) -> ExportResult<()> {
        for batch in sources.chunks(BATCH).filter(|batch| batch.len() > 1) {
            let files = batch
                .iter()
                .filter_map(|&source| self.file_behind(current, source).transpose());
            let files = files.collect::<ExportResult<_>>()?;
            if !self.is_over_budget() {
                self.modules.load_all(files)?;
            }
        }
        Ok(())
    }

    /// A member of a module, if a star import takes it.
    fn starred(&mut self, module: &Found, name: &str) -> ExportResult<Found> {
        let outline = match module {
            Found::Object(current) => &current.module.outline,
            Found::OneOf(options, at) => {
                let members = options.iter().map(|option| self.starred(option, name));
                return Ok(Found::one_of(
                    members.collect::<ExportResult<_>>()?,
                    at.clone(),
                ));
            }
            Found::Private(inner) => return self.starred(inner, name),
            Found::Folder(..) => return Ok(Found::Absent(None)),
            _ if name == "default" => return Ok(Found::Absent(None)),
            // A star from elsewhere may or may not have the name, so it stands for no definite one.
            Found::Foreign(path, at) => {
                return Ok(Found::Unknown(
                    format!("it may come from `{path}`, which is not in the tree"),
                    at.clone(),
                ));
            }
            _ => return self.member(module, name),
        };
        let is_taken = match (&outline.star_names, outline.dialect) {
            (StarNames::Exactly(names), _) => Some(names.contains(name)),
            (StarNames::AtLeast(names), _) => names.contains(name).then_some(true),
            (StarNames::Public, Dialect::Python) => Some(!name.starts_with('_')),
            (StarNames::Public, Dialect::CommonJs | Dialect::EsModule) => {
                Some(!matches!(name, "default" | "__esModule"))
            }
            (StarNames::Public, _) => Some(true),
        };
        if is_taken == Some(false) {
            return Ok(Found::Absent(None));
        }
        Ok(match (self.member(module, name)?, module) {
            (Found::Private(_), _) => Found::Absent(None),
            (found, Found::Object(current)) if is_taken.is_none() && !found.is_absent() => {
                Found::one_of(vec![found, Found::Absent(None)], current.place())
            }
            (found, _) => found,
        })
    }

    /// A name in any file of a Go package. Several files have it where build constraints choose one.
    fn package_member(&mut self, folder: &str, name: &str) -> ExportResult<Found> {
        let files = self
            .modules
            .paths
            .go_files_with(folder, name.rsplit('.').next().unwrap_or(name))?;
        self.modules.load_all(files.clone())?;
        let at = Place {
            path: folder.to_owned(),
            line: 1,
        };
        let mut options = Vec::new();
        for file in files {
            let module = self.enter(Located::File(file), Dialect::Go, at.clone())?;
            options.push(self.member(&module, name)?);
        }
        let is_defined = options
            .iter()
            .any(|it| matches!(it, Found::Object(_) | Found::Data(..) | Found::Private(_)));
        options.retain(|it| !(it.is_absent() || is_defined && matches!(it, Found::Unknown(..))));
        Ok(Found::one_of(options, at))
    }
}
