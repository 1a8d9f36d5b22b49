//! `use` declarations.

use tree_sitter::Node;

use super::{Binding, Names, Reader};
use crate::outline::{Import, MAX_NESTING, Shape, Value, ValueId};
use crate::walk::{first_part, parts};

impl<'s> Reader<'s> {
    pub(super) fn import(
        &mut self,
        module: ValueId,
        item: Node<'_>,
        is_public: bool,
        is_conditional: bool,
        names: &mut Names,
    ) {
        let mut pending = Vec::from_iter(
            item.child_by_field_name("argument")
                .map(|it| (Vec::new(), it)),
        );
        while let Some((mut path, node)) = pending.pop() {
            let own = match node.kind() {
                "use_list" => None,
                "use_wildcard" => first_part(node),
                "scoped_use_list" | "use_as_clause" => node.child_by_field_name("path"),
                _ => Some(node),
            };
            let segments = own
                .into_iter()
                .flat_map(|it| self.store.text(it).split("::"));
            path.extend(
                segments
                    .map(|it| it.trim().trim_start_matches("r#"))
                    .filter(|it| !it.is_empty()),
            );
            if path.len() > MAX_NESTING {
                self.store.open(module, "a `use` is too long to follow");
                continue;
            }
            match node.kind() {
                "use_list" | "scoped_use_list" => {
                    let list = node.child_by_field_name("list").unwrap_or(node);
                    pending.extend(parts(list).into_iter().map(|it| (path.clone(), it)));
                }
                "use_wildcard" => {
                    let mut of = self.module_at(&path);
                    if is_conditional {
                        let nothing = self.store.object(Shape::Inert("a module"));
                        of = self.store.add(Value::OneOf(vec![of, nothing]));
                    }
                    self.store.add_glob(module, of, !is_public);
                }
                _ => {
                    let names_module =
                        path.len() > 1 && path.pop_if(|last| *last == "self").is_some();
                    let Some((&last, parent)) = path.split_last() else {
                        continue;
                    };
                    let name = self
                        .store
                        .field(node, "alias")
                        .unwrap_or(last)
                        .trim_start_matches("r#");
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
                        names.entry(key).or_default().push(Binding {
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
