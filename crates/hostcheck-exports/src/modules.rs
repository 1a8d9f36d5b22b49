//! The modules that have been parsed, each once.

use std::collections::HashMap;
use std::sync::Arc;

use hostcheck_syntax::outline::{Outline, outline};
use hostcheck_syntax::{Language, MAX_SOURCE_BYTES, ParseError, decode};
use hostcheck_tree::parallel;

use crate::SourceTree;
use crate::locate::{ExportResult, PathResolver};

#[derive(Debug)]
pub(crate) struct Module {
    pub(crate) path: String,
    pub(crate) outline: Outline,
}

/// A module, or why its file could not be outlined.
pub(crate) type Loaded = Result<Arc<Module>, String>;

pub(crate) struct Modules<'t> {
    pub(crate) paths: PathResolver<'t>,
    loaded: HashMap<String, Loaded>,
}

impl<'t> Modules<'t> {
    pub(crate) fn new(tree: &'t dyn SourceTree) -> Self {
        Self {
            paths: PathResolver::new(tree),
            loaded: HashMap::new(),
        }
    }

    pub(crate) fn load(&mut self, path: &str) -> ExportResult<Loaded> {
        if !self.loaded.contains_key(path) {
            self.load_all(vec![path.to_owned()])?;
        }
        Ok(self.loaded[path].clone())
    }

    /// Whether a file that is not parsed yet is an ES module that neither spells a name nor has an `export *`.
    pub(crate) fn plainly_lacks(&self, path: &str, name: &str) -> ExportResult<bool> {
        let is_script = matches!(
            Language::of_path(path),
            Some(Language::JavaScript | Language::TypeScript | Language::Tsx)
        );
        if !is_script || self.loaded.contains_key(path) {
            return Ok(false);
        }
        let bytes = self.paths.read(path)?;
        let Some(text) = decode(&bytes).filter(|_| bytes.len() <= MAX_SOURCE_BYTES) else {
            return Ok(false);
        };
        // `exports`, `export =` and `export *` can all bring in a name that is not spelled.
        let may_be_open =
            |rest: &str| rest.starts_with('s') || rest.trim_start().starts_with(['*', '=', '/']);
        let has_export = text.starts_with("export ") || text.contains("\nexport ");
        Ok(has_export && !text.contains(name) && !text.split("export").skip(1).any(may_be_open))
    }

    /// Parses those of the files that are new, in parallel.
    pub(crate) fn load_all(&mut self, mut paths: Vec<String>) -> ExportResult<()> {
        paths.retain(|path| !self.loaded.contains_key(path));
        paths.sort_unstable();
        paths.dedup();
        let read = |path: String| {
            Ok((
                self.paths.read(&path)?,
                self.paths.is_es_module(&path)?,
                path,
            ))
        };
        let files = paths
            .into_iter()
            .map(read)
            .collect::<ExportResult<Vec<_>>>()?;
        let outlines: Vec<_> = parallel::map(&files, |(bytes, is_es_module, path)| {
            outline_of(path, bytes, *is_es_module)
        });
        for ((.., path), outline) in files.into_iter().zip(outlines) {
            let module = outline.map(|outline| {
                Arc::new(Module {
                    path: path.clone(),
                    outline,
                })
            });
            self.loaded.insert(
                path.clone(),
                module.map_err(|reason| format!("`{path}` was not read: {reason}")),
            );
        }
        Ok(())
    }
}

fn outline_of(path: &str, bytes: &[u8], is_es_module: bool) -> Result<Outline, String> {
    let unsupported = || "its language is not one whose exports this build can read".to_owned();
    let language = Language::of_file(path, bytes).ok_or_else(unsupported)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(format!(
            "it is over the limit of {} MiB",
            MAX_SOURCE_BYTES >> 20
        ));
    }
    let source = decode(bytes).ok_or("it is not text")?;
    outline(language, &source, is_es_module).map_err(|error| match error {
        ParseError::NoGrammar(_) => unsupported(),
        other => other.to_string(),
    })
}
