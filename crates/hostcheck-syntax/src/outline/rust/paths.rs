//! `use` declarations.

use tree_sitter::Node;

use super::{BindingsByName, NameBinding, OutlineReader};
use crate::outline::{Import, Shape, Value, ValueId};
use crate::rust::{UseEnding, UsePath, use_paths};

impl<'s> OutlineReader<'s> {
    pub(super) fn import(
        &mut self,
        module: ValueId,
        item: Node<'_>,
        is_public: bool,
        is_conditional: bool,
        names: &mut BindingsByName,
    ) {
        for UsePath {
            segments,
            alias,
            ending,
        } in use_paths(item, self.store.source)
        {
            let segments = segments.into_iter().filter(|it| !it.is_empty());
            let path: Vec<_> = segments.map(|it| it.trim_start_matches("r#")).collect();
            match ending {
                UseEnding::Unread => self.store.open(module, "a `use` is too long to follow"),
                UseEnding::Glob => {
                    let mut of = self.module_at(&path);
                    if is_conditional {
                        let nothing = self.store.object(Shape::Inert("a module"));
                        of = self.store.add(Value::OneOf(vec![of, nothing]));
                    }
                    self.store.add_glob(module, of, !is_public);
                }
                UseEnding::Name | UseEnding::Module => {
                    let names_module = ending == UseEnding::Module;
                    let Some((&last, parent)) = path.split_last() else {
                        continue;
                    };
                    let name = alias.unwrap_or(last).trim_start_matches("r#");
                    let mut values = vec![(format!("{name}::"), self.module_at(&path))];
                    if !names_module && !parent.is_empty() {
                        let parent = self.module_at(parent);
                        values.push((
                            name.to_owned(),
                            self.store.add(Value::Member(parent, last.to_owned())),
                        ));
                    } else if !names_module && name != last {
                        values.push((
                            name.to_owned(),
                            self.store.add(Value::Member(module, last.to_owned())),
                        ));
                    }
                    for (key, value) in values {
                        let value = self.visible(value, is_public);
                        names.entry(key).or_default().push(NameBinding {
                            value,
                            is_import: true,
                            is_conditional,
                        });
                    }
                }
            }
        }
    }

    /// The module or type that a path names, seen from the current module.
    fn module_at(&mut self, path: &[&'s str]) -> ValueId {
        let path = path.strip_prefix(&["self"]).unwrap_or(path);
        let inline_parents = path
            .iter()
            .take_while(|it| **it == "super")
            .count()
            .min(self.modules.len() - 1);
        let mut value = self.modules[self.modules.len() - 1 - inline_parents].0;
        for (index, &segment) in path.iter().enumerate().skip(inline_parents) {
            let member = Value::Member(value, format!("{segment}::"));
            let next = match segment {
                "crate" => Value::Import(Import::RustRoot),
                "super" if index == inline_parents => Value::Import(Import::RustParent),
                _ if index == 0 => {
                    let other_crate = Value::Import(Import::RustCrate(segment.to_owned()));
                    Value::FirstOf(vec![self.store.add(member), self.store.add(other_crate)])
                }
                _ => member,
            };
            value = self.store.add(next);
        }
        value
    }
}
