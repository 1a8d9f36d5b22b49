//! Rust's module files and path dependencies.

use hostcheck_syntax::rust::modules::{
    ROOT_FILES, declared_files, declaring_files, folder_and_name,
};
use toml_edit::{DocumentMut, Item};

use super::{ExportResult, Located, PathResolver, ancestors, file_name, parent};

impl PathResolver<'_> {
    pub(super) fn rust_child(
        &self,
        from: &str,
        names: &[String],
        path: Option<&str>,
    ) -> ExportResult<Located> {
        let (folder, candidates) = (parent(from), declared_files(from, names, path));
        match (self.first_file(folder, &candidates)?, candidates.first()) {
            (Some(found), _) => Ok(found),
            (None, Some(expected)) => self.follow(folder, expected),
            (None, None) => Ok(Located::Outside),
        }
    }

    pub(super) fn rust_parent(&self, from: &str) -> ExportResult<Located> {
        let found = self.first_file("", declaring_files(folder_and_name(from).0))?;
        Ok(found.unwrap_or_else(|| {
            Located::Opaque(format!("the parent module of `{from}` was not found"))
        }))
    }

    pub(super) fn rust_root(&self, from: &str) -> ExportResult<Located> {
        if ROOT_FILES.contains(&file_name(from)) || file_name(parent(from)) == "bin" {
            return Ok(Located::File(from.to_owned()));
        }
        for folder in ancestors(parent(from)) {
            if let Some(root) = self.first_file(folder, ROOT_FILES)? {
                return Ok(root);
            }
            if self.follow(folder, "Cargo.toml")?.exists() {
                return self.rust_library(folder);
            }
        }
        Ok(Located::Opaque(format!(
            "the root of the crate of `{from}` was not found"
        )))
    }

    /// The library that a name means, where it is a dependency by path.
    pub(super) fn rust_crate(&self, from: &str, name: &str) -> ExportResult<Located> {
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
                        Located::Folder(package) => self.rust_library(&package),
                        other => Ok(other),
                    };
                }
                Some(None) => break,
                None => is_inherited = true,
            }
        }
        Ok(Located::Foreign(name.to_owned()))
    }

    fn rust_library(&self, package: &str) -> ExportResult<Located> {
        let manifest = self.cargo_manifest(package)?;
        let path = manifest
            .as_ref()
            .and_then(|it| it.get("lib")?.get("path")?.as_str());
        self.follow(package, path.unwrap_or("src/lib.rs"))
    }

    fn cargo_manifest(&self, folder: &str) -> ExportResult<Option<DocumentMut>> {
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
