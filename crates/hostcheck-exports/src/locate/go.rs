//! Go's packages.

use super::{ExportResult, Located, PathResolver, parent};

impl PathResolver<'_> {
    pub(super) fn go_package(&self, from: &str, import: Option<&str>) -> ExportResult<Located> {
        let Some(import) = import else {
            return Ok(Located::Folder(parent(from).to_owned()));
        };
        if let Some((root, manifest)) = self.nearest(parent(from), "go.mod")?
            && let Some(module) = manifest.lines().find_map(|line| {
                line.trim()
                    .strip_prefix("module")?
                    .split_whitespace()
                    .next()
            })
            && let Some(rest) = import
                .strip_prefix(module.trim_matches('"'))
                .filter(|it| it.is_empty() || it.starts_with('/'))
        {
            return self.follow(root, rest.trim_start_matches('/'));
        }
        Ok(Located::Foreign(import.to_owned()))
    }

    /// The files of a package that a build could use and that hold `word`.
    pub(crate) fn go_files_with(&self, folder: &str, word: &str) -> ExportResult<Vec<String>> {
        let mut files = Vec::new();
        for name in self.list(folder)? {
            if !name.ends_with(".go") || name.ends_with("_test.go") || name.starts_with(['_', '.'])
            {
                continue;
            }
            if let Located::File(path) = self.follow(folder, &name)? {
                let bytes = self.read(&path)?;
                let text = String::from_utf8_lossy(&bytes);
                let mut header = text
                    .lines()
                    .take_while(|line| !line.starts_with("package "));
                let is_cut_short = bytes.len() > hostcheck_syntax::MAX_SOURCE_BYTES;
                if (is_cut_short || text.contains(word))
                    && !header.any(|line| line.trim_end() == "//go:build ignore")
                {
                    files.push(path);
                }
            }
        }
        Ok(files)
    }
}
