//! Python classes, whose constructor and methods may be inherited.

use hostcheck_syntax::outline::{Shape, Signature, Value};

use crate::Export;
use crate::locate::ExportResult;
use crate::resolve::{Found, ModuleValue, Search, function};

/// How many ancestors of a class are followed, counting one for each way to reach it.
const MAX_ANCESTORS: usize = 200;

/// Bases that bring no constructor.
const NEUTRAL: &[&str] = &[
    "abc.ABC",
    "builtins.object",
    "typing.Generic",
    "typing_extensions.Generic",
];

/// Whether a base from outside the tree is known to leave a subclass's own constructor alone.
fn is_plain(base: &str) -> bool {
    let rewrites = [
        "typing.NamedTuple",
        "typing.Protocol",
        "typing.TypedDict",
        "builtins.type",
    ]
    .contains(&base);
    NEUTRAL.contains(&base)
        || !rewrites
            && ["builtins.", "collections.", "typing."]
                .iter()
                .any(|it| base.starts_with(it))
}

impl Search<'_, '_> {
    /// The class and its ancestors, in the order in which Python searches them.
    fn lineage(&mut self, class: &ModuleValue) -> ExportResult<Vec<Found>> {
        let (mut order, mut pending) = (Vec::new(), vec![Found::Object(class.clone())]);
        while let Some(found) = pending.pop() {
            if order.len() >= MAX_ANCESTORS {
                return Ok(vec![
                    class.unknown("the class has too many ancestors to follow"),
                ]);
            }
            let found = self.callable(found)?;
            if let Found::Object(current) = &found
                && let Value::Object(object) = current.value()
                && let Shape::Class(bases) = &object.shape
            {
                for &base in bases.iter().rev() {
                    pending.push(self.resolve(&current.with(base))?);
                }
            }
            order.push(found);
        }
        // A shared ancestor comes after every class that derives from it.
        let key = |found: &Found| {
            if let Found::Object(current) = found {
                Some(current.key())
            } else {
                None
            }
        };
        let comes_again = |index: usize| {
            key(&order[index])
                .is_some_and(|own| order[index + 1..].iter().any(|it| key(it) == Some(own)))
        };
        let kept = (0..order.len()).filter(|&index| !comes_again(index));
        let is_neutral = |found: &Found| matches!(found, Found::Foreign(name, _) if NEUTRAL.contains(&name.as_str()));
        Ok(kept
            .map(|index| order[index].clone())
            .filter(|found| !is_neutral(found))
            .collect())
    }

    /// What one ancestor itself has under a name.
    fn defined_by(
        &mut self,
        ancestor: &Found,
        name: &str,
        class: &ModuleValue,
    ) -> ExportResult<Found> {
        match ancestor {
            Found::Object(current) => match current.value() {
                Value::Object(object) if matches!(object.shape, Shape::Class(_)) => {
                    self.own_member(current, object, name)
                }
                _ => Ok(class.unknown("one of its bases is not a class")),
            },
            Found::Foreign(..) | Found::Unknown(..) => self.member(ancestor, name),
            _ => Ok(class.unknown("one of its bases is not known")),
        }
    }

    pub(crate) fn inherited(&mut self, class: &ModuleValue, name: &str) -> ExportResult<Found> {
        let lineage = self.lineage(class)?;
        self.first_of(&lineage, |this, ancestor| {
            this.defined_by(ancestor, name, class)
        })
    }

    /// The signature of a call to the class: that of the nearest `__new__` or `__init__`, less its receiver.
    pub(crate) fn constructor(&mut self, class: &ModuleValue) -> ExportResult<Export> {
        let undecided = |reason: String| {
            Ok(Export::Undecided {
                reason,
                at: class.place(),
            })
        };
        let lineage = self.lineage(class)?;
        for (index, ancestor) in lineage.iter().enumerate() {
            if let Found::Foreign(base, _) = ancestor {
                if is_plain(base) {
                    continue;
                }
                return undecided(format!(
                    "its base `{base}` is not in the tree, and may change how it is called"
                ));
            }
            for hook in ["__signature__", "__wrapped__", "__init_subclass__"]
                .into_iter()
                .take(if index == 0 { 2 } else { 3 })
            {
                match self.defined_by(ancestor, hook, class)? {
                    Found::Absent(_) => {}
                    Found::Unknown(reason, at) => return Ok(Export::Undecided { reason, at }),
                    _ => return undecided(format!("`{hook}` may change how it is called")),
                }
            }
        }
        let candidates = lineage
            .iter()
            .flat_map(|ancestor| [(ancestor, "__new__"), (ancestor, "__init__")]);
        let method = self.first_of(candidates, |this, (ancestor, name)| {
            this.defined_by(ancestor, name, class)
        })?;
        let is_class = |found: &Found| matches!(found, Found::Object(current) if matches!(current.value(), Value::Object(it) if !matches!(it.shape, Shape::Function(_))));
        if is_class(&method)
            || matches!(&method, Found::OneOf(options, _) if options.iter().any(is_class))
        {
            return undecided("its constructor is not a plain function".into());
        }
        match self.describe(method)? {
            Export::Absent { .. } => Ok(function(Signature::default(), class.place())),
            Export::Function {
                arity,
                optional,
                is_variadic,
                at,
            } => Ok(Export::Function {
                arity: arity.saturating_sub(1),
                optional,
                is_variadic,
                at,
            }),
            answer @ Export::Undecided { .. } => Ok(answer),
            _ => undecided("its constructor is not a plain function".into()),
        }
    }
}
