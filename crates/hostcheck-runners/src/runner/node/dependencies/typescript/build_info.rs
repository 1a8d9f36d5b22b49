//! The `.tsbuildinfo` file in which tsc notes what it has checked and written.

use std::collections::BTreeSet;

use hostcheck_tree::Files;
use hostcheck_tree::path::{resolve, split, within};
use serde_json::Value;

pub(super) const SOURCES: [&str; 4] = ["ts", "tsx", "mts", "cts"];
/// What tsc writes for `cart.ts` is named `cart`, with one of these extensions.
pub(super) const CODE: [&str; 4] = ["js", "jsx", "mjs", "cjs"];
const DECLARATIONS: [&str; 3] = ["d.ts", "d.mts", "d.cts"];

/// Its paths start at the tree's root.
pub(super) struct BuildInfo {
    json: Value,
    /// Each file that tsc read, in its own order; `None` for one outside the tree.
    files: Vec<Option<String>>,
    /// The folders that it writes in.
    folders: BTreeSet<String>,
    /// The names of its sources, without their extensions.
    stems: BTreeSet<String>,
}

impl BuildInfo {
    /// `None` unless tsc will notice a change to any of the sources. `tsc --build` looks only at
    /// those that its configuration includes, and not at those that they import.
    pub(super) fn parse(path: &str, bytes: &[u8], tree: &Files) -> Option<Self> {
        let json: Value = serde_json::from_slice(bytes).ok()?;
        // Before TypeScript 5.6, all of it lay under this key.
        let program = json.get("program").unwrap_or(&json);
        let in_tree = |name: &Value| resolve(split(path).0, name.as_str()?);
        let files: Vec<_> = program["fileNames"]
            .as_array()?
            .iter()
            .map(in_tree)
            .collect();

        let mut is_root = vec![false; files.len()];
        for root in program["root"].as_array()? {
            // A position from 1, or the first and the last of a run of them.
            let position = |end| usize::try_from(root.get(end).unwrap_or(root).as_u64()?).ok();
            let run = position(0)?.checked_sub(1)?..position(1)?;
            is_root.get_mut(run)?.fill(true);
        }
        let mut sources = Vec::new();
        for (file, is_root) in files.iter().zip(is_root) {
            match (file.as_deref().filter(|it| tree.contains(it)), is_root) {
                (Some(source), true) => sources.push(source),
                (Some(imported), false) if stem(imported, &SOURCES).is_some() => return None,
                // Nothing says when a generated source is gone.
                (None, true) => return None,
                _ => {}
            }
        }
        let options = &program["options"];
        let mut folders: BTreeSet<String> = match options.get("outDir") {
            Some(folder) => [in_tree(folder)?].into(),
            None => sources.iter().map(|it| split(it).0.to_owned()).collect(),
        };
        folders.extend(in_tree(&options["declarationDir"]));
        let stems = sources.iter().filter_map(|it| stem(it, &SOURCES));
        let stems = stems.map(String::from).collect();
        options.get("outFile").is_none().then_some(Self {
            json,
            files,
            folders,
            stems,
        })
    }

    /// Whether a file that is not the tree's may be one that tsc wrote.
    pub(super) fn may_have_written(&self, path: &str) -> bool {
        let name = split(path).1;
        let is_named_so = output_stem(path).is_some_and(|stem| self.stems.contains(stem));
        (is_named_so || name.ends_with(".json") && self.copies(name))
            && self.folders.iter().any(|folder| within(folder, path))
    }

    /// Whether these outputs have something for each source, unless tsc knows that it wrote nothing.
    pub(super) fn is_whole_with<'a>(&self, outputs: impl Iterator<Item = &'a str>) -> bool {
        let program = self.json.get("program").unwrap_or(&self.json);
        let written: BTreeSet<&str> = outputs.filter_map(output_stem).collect();
        // A declaration file gives no output.
        let is_written = |stem: &String| stem.ends_with(".d") || written.contains(&**stem);
        program.get("affectedFilesPendingEmit").is_some() || self.stems.iter().all(is_written)
    }

    /// The file's text, changed so that tsc compiles these sources again whatever they hold.
    pub(super) fn forgetting(mut self, is_forgotten: impl Fn(&str) -> bool) -> String {
        let program = match self.json.get("program") {
            Some(_) => &mut self.json["program"],
            None => &mut self.json,
        };
        let notes = program["fileInfos"].as_array_mut().into_iter().flatten();
        for (note, file) in notes.zip(&self.files) {
            if file.as_deref().is_some_and(&is_forgotten) {
                // A digest of the text, alone or among other facts.
                match note {
                    Value::Object(facts) => drop(facts.insert("version".into(), "edited".into())),
                    digest => *digest = "edited".into(),
                }
            }
        }
        self.json.to_string()
    }

    /// tsc copies a JSON file that a source imports.
    fn copies(&self, name: &str) -> bool {
        self.files.iter().flatten().any(|it| split(it).1 == name)
    }
}

fn output_stem(path: &str) -> Option<&str> {
    let path = path.strip_suffix(".map").unwrap_or(path);
    stem(path, &DECLARATIONS).or_else(|| stem(path, &CODE))
}

/// A file's name without its extension, if that is one of these.
pub(super) fn stem<'a>(path: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let mut extensions = extensions.iter();
    extensions.find_map(|end| split(path).1.strip_suffix(end)?.strip_suffix('.'))
}
