//! Specifiers of JavaScript and TypeScript.

use serde_json::Value;

use super::{ExportResult, Located, PathResolver, join, parent};

const SCRIPT_ENDINGS: &[&str] = &[".js", ".json", ".node", ".mjs", ".cjs", ".jsx"];
const TYPESCRIPT_ENDINGS: &[&str] = &[".ts", ".tsx"];

/// TypeScript is imported under the name of the file that it compiles to.
const COMPILED_FROM: &[(&str, &str)] = &[
    (".js", ".ts"),
    (".js", ".tsx"),
    (".jsx", ".tsx"),
    (".mjs", ".mts"),
    (".cjs", ".cts"),
];

impl PathResolver<'_> {
    pub(super) fn script(&self, from: &str, specifier: &str) -> ExportResult<Located> {
        let is_typescript = [".ts", ".tsx", ".mts", ".cts"]
            .iter()
            .any(|it| from.ends_with(it));
        if matches!(specifier.split('/').next(), Some("" | "." | "..")) {
            return self.script_at(parent(from), specifier, is_typescript);
        }
        if specifier.starts_with('#')
            && let Some((folder, manifest)) = self.manifest(parent(from))?
            && let Some(path) = subpath_import(&manifest, specifier)
        {
            return self.script_at(folder, &path, is_typescript);
        }
        Ok(Located::Foreign(specifier.to_owned()))
    }

    /// The file that a path means with or without its ending, or the entry point of the folder that it means.
    pub(crate) fn script_at(
        &self,
        folder: &str,
        path: &str,
        prefers_typescript: bool,
    ) -> ExportResult<Located> {
        let names_folder = matches!(path.rsplit('/').next(), Some("" | "." | ".."));
        if !names_folder
            && let Some(found) = self.first_file(folder, spellings(path, prefers_typescript))?
        {
            return Ok(found);
        }
        let folder = match self.follow(folder, path)? {
            Located::Folder(folder) => folder,
            other => return Ok(other),
        };
        let manifest: Option<Value> = self
            .text_in(&folder, "package.json")?
            .and_then(|it| serde_json::from_str(&it).ok());
        let main = manifest.as_ref().and_then(|it| it["main"].as_str());
        let entries = main
            .into_iter()
            .flat_map(|main| [main.to_owned(), format!("{main}/index")])
            .chain(["index".to_owned()]);
        let found = self.first_file(
            &folder,
            entries.flat_map(|entry| spellings(&entry, prefers_typescript)),
        )?;
        Ok(found.unwrap_or_else(|| Located::Missing(join(&folder, "index.js"))))
    }

    /// Whether Node loads a file as an ES module whatever its syntax.
    pub(crate) fn is_es_module(&self, path: &str) -> ExportResult<bool> {
        if !path.ends_with(".js") {
            return Ok(path.ends_with(".mjs"));
        }
        if let Some(&known) = self.module_types.borrow().get(parent(path)) {
            return Ok(known);
        }
        let is_module = self
            .manifest(parent(path))?
            .is_some_and(|(_, manifest)| manifest["type"] == "module");
        self.module_types
            .borrow_mut()
            .insert(parent(path).to_owned(), is_module);
        Ok(is_module)
    }

    fn manifest<'p>(&self, folder: &'p str) -> ExportResult<Option<(&'p str, Value)>> {
        let nearest = self.nearest(folder, "package.json")?;
        Ok(nearest.and_then(|(folder, text)| Some((folder, serde_json::from_str(&text).ok()?))))
    }
}

fn spellings(path: &str, prefers_typescript: bool) -> Vec<String> {
    let with = |endings: &[&str]| {
        endings
            .iter()
            .map(|ending| format!("{path}{ending}"))
            .collect::<Vec<_>>()
    };
    let sources = COMPILED_FROM
        .iter()
        .filter_map(|(output, source)| Some(format!("{}{source}", path.strip_suffix(output)?)));
    let typescript = sources.chain(with(TYPESCRIPT_ENDINGS)).collect();
    let script = [with(&[""]), with(SCRIPT_ENDINGS)].concat();
    let ordered = if prefers_typescript {
        [typescript, script]
    } else {
        [script, typescript]
    };
    [ordered.concat(), with(&[".d.ts"])].concat()
}

/// The path that `imports` in a `package.json` gives a `#name`, unless it depends on a condition.
fn subpath_import(manifest: &Value, specifier: &str) -> Option<String> {
    let imports = manifest["imports"].as_object()?;
    let path = match imports.get(specifier) {
        Some(exact) => exact.as_str()?.to_owned(),
        None => {
            let matching = imports.iter().filter_map(|(pattern, path)| {
                let (before, after) = pattern.split_once('*')?;
                Some((
                    before.len(),
                    specifier.strip_prefix(before)?.strip_suffix(after)?,
                    path,
                ))
            });
            let (_, wildcard, path) = matching.max_by_key(|(length, ..)| *length)?;
            path.as_str()?.replace('*', wildcard)
        }
    };
    path.starts_with("./").then_some(path)
}
