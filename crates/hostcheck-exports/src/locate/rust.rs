//! Rust's module files and path dependencies.

use toml_edit::{DocumentMut, Item};

use super::{Outcome, Paths, Target, ancestors, file_name, join, parent};

const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];

fn owns_folder(file: &str) -> bool {
    ROOTS.contains(&file_name(file)) || file_name(file) == "mod.rs"
}

impl Paths<'_> {
    pub(super) fn rust_child(
        &self,
        from: &str,
        names: &[String],
        path: Option<&str>,
    ) -> Outcome<Target> {
        let Some((name, inline)) = names.split_last() else {
            return Ok(Target::Outside);
        };
        let own = if owns_folder(from) {
            ""
        } else {
            file_name(from).trim_end_matches(".rs")
        };
        let under = |own: &str, name: &str| {
            join(
                &inline
                    .iter()
                    .fold(own.to_owned(), |it, name| join(&it, name)),
                name,
            )
        };
        if let Some(path) = path {
            return self.follow(
                parent(from),
                &under(if inline.is_empty() { "" } else { own }, path),
            );
        }
        // A file of any name owns its folder when it is a crate's root or a `#[path]` leads to it.
        let candidates = [own, ""].map(|own| {
            [
                under(own, &format!("{name}.rs")),
                under(own, &format!("{name}/mod.rs")),
            ]
        });
        let found = self.first_file(parent(from), candidates.as_flattened())?;
        Ok(found.unwrap_or_else(|| Target::Missing(join(parent(from), &candidates[0][0]))))
    }

    pub(super) fn rust_parent(&self, from: &str) -> Outcome<Target> {
        let folder = if owns_folder(from) {
            parent(parent(from))
        } else {
            parent(from)
        };
        let beside = (!folder.is_empty()).then(|| format!("../{}.rs", file_name(folder)));
        let found = self.first_file(
            folder,
            ["mod.rs"].into_iter().chain(ROOTS).chain(beside.as_deref()),
        )?;
        Ok(found.unwrap_or_else(|| {
            Target::Opaque(format!("the parent module of `{from}` was not found"))
        }))
    }

    pub(super) fn rust_root(&self, from: &str) -> Outcome<Target> {
        if ROOTS.contains(&file_name(from)) || file_name(parent(from)) == "bin" {
            return Ok(Target::File(from.to_owned()));
        }
        for folder in ancestors(parent(from)) {
            if let Some(root) = self.first_file(folder, ROOTS)? {
                return Ok(root);
            }
            if self.follow(folder, "Cargo.toml")?.exists() {
                return self.rust_library(folder);
            }
        }
        Ok(Target::Opaque(format!(
            "the root of the crate of `{from}` was not found"
        )))
    }

    /// The library that a name means, where it is a dependency by path.
    pub(super) fn rust_crate(&self, from: &str, name: &str) -> Outcome<Target> {
        let mut is_inherited = false;
        for folder in ancestors(parent(from)) {
            let Some(manifest) = self.cargo_manifest(folder)? else {
                continue;
            };
            let Some(table) = (if is_inherited {
                manifest.get("workspace")
            } else {
                Some(manifest.as_item())
            }) else {
                continue;
            };
            let Some(entry) = dependency(table, name) else {
                break;
            };
            let in_own_workspace = manifest
                .get("workspace")
                .and_then(|it| dependency(it, name));
            let is_own = entry.get("workspace").is_none();
            match (if is_own {
                Some(entry)
            } else {
                in_own_workspace
            })
            .map(|it| it.get("path").and_then(Item::as_str))
            {
                Some(Some(path)) => {
                    return match self.follow(folder, path)? {
                        Target::Folder(package) => self.rust_library(&package),
                        other => Ok(other),
                    };
                }
                Some(None) => break,
                None => is_inherited = true,
            }
        }
        Ok(Target::Foreign(name.to_owned()))
    }

    fn rust_library(&self, package: &str) -> Outcome<Target> {
        let manifest = self.cargo_manifest(package)?;
        let path = manifest
            .as_ref()
            .and_then(|it| it.get("lib")?.get("path")?.as_str());
        self.follow(package, path.unwrap_or("src/lib.rs"))
    }

    fn cargo_manifest(&self, folder: &str) -> Outcome<Option<DocumentMut>> {
        Ok(self
            .text_in(folder, "Cargo.toml")?
            .and_then(|text| text.parse().ok()))
    }
}

fn dependency<'m>(table: &'m Item, name: &str) -> Option<&'m Item> {
    let mut dependencies = table.get("dependencies")?.as_table_like()?.iter();
    dependencies
        .find(|(key, _)| key.replace('-', "_") == name)
        .map(|(_, entry)| entry)
}
