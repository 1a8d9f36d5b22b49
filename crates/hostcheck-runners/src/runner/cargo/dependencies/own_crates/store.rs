//! Keeping the builds that are just as the compiler made them from the exported files.

use std::collections::BTreeMap;
use std::{fs, io};

use camino::Utf8PathBuf;
use hostcheck_tree::os;

use super::super::outputs::{hashes_in, outputs, tampered_with};
use super::index::{Build, Builds, Index, Stamp};
use super::{INDEX_FILE, OwnCrates, RECORDS, TARGET, incremental};
use crate::folder;
use crate::runner::cargo::compiler::Compilation;
use crate::runner::report_file;

impl OwnCrates {
    pub(super) fn store(&self) -> io::Result<()> {
        if !self.shelf.is_writable() {
            return Ok(());
        }
        let compilations = self.compiler.compilations()?;
        let compilations = compilations.into_iter().collect::<io::Result<Vec<_>>>()?;
        let index = Index {
            builds: self.sound_builds(&compilations),
            contents: self.contents.clone(),
        };
        let state = self.incremental_folder();
        incremental::store(&self.incremental, &self.seeded, &state, &compilations)?;
        // What is left of it is named with the builds' hashes too.
        folder::remove(state)?;
        let Some(draft) = (!compilations.is_empty())
            .then(|| self.shelf.write())
            .flatten()
        else {
            return Ok(());
        };
        let parts = outputs(&self.target, &index.builds)?;
        folder::move_parts(&self.target, &parts, &draft.path().join(TARGET))?;
        let records = self.compiler.folder();
        let parts = outputs(records, &index.builds)?;
        folder::move_parts(records, &parts, &draft.path().join(RECORDS))?;
        fs::write(draft.path().join(INDEX_FILE), serde_json::to_vec(&index)?)?;
        draft.commit();
        Ok(())
    }

    fn sound_builds(&self, compilations: &[Compilation]) -> Builds {
        let list = report_file::read(&self.compiler.test_binaries()).unwrap_or_default();
        let list = String::from_utf8_lossy(&list);
        let listed: BTreeMap<&str, &str> = list
            .lines()
            .filter_map(|line| Some((hashes_in(line).last()?, line)))
            .collect();
        let mut builds = Builds::new();
        for compilation in compilations {
            if let Some(hash) = hashes_in(&compilation.hash).next()
                && let Some(mut build) = self.describe(hash, compilation)
            {
                build.listed = listed.get(hash).map(|line| (*line).to_owned());
                builds.insert(hash.to_owned(), build);
            }
        }
        for hash in tampered_with(&self.target, compilations) {
            builds.remove(hash);
        }
        builds
    }

    /// `None` for a build that rests on more than files of the tree and libraries.
    fn describe(&self, hash: &str, compilation: &Compilation) -> Option<Build> {
        if compilation.generated.is_some() || !compilation.output.starts_with(&self.target) {
            return None;
        }
        let is_seeded = self.seeded.contains_key(hash);
        let exported = |input: &Utf8PathBuf| {
            let real = input.canonicalize_utf8().ok()?;
            let path = real.strip_prefix(&self.stage).ok()?.as_str();
            let is_untouched =
                os::changed_at(&real.metadata().ok()?) <= os::changed_at(&self.start);
            // Another project's command may have rewritten it before this one began.
            let is_as_committed = || matches!((self.tree.read(path), fs::read(&real)), (Ok(Some(a)), Ok(b)) if a == b);
            (is_untouched && self.tree.contains(path) && (is_seeded || is_as_committed()))
                .then(|| path.to_owned())
        };
        let library = |path: &Utf8PathBuf| {
            let inside = path.strip_prefix(&self.target).ok()?;
            // A later command may have built the library again, and not this crate.
            let [built, used] = [&path.metadata().ok()?, compilation.record.as_ref()?];
            (built.modified().ok()? <= used.modified().ok()?).then_some(())?;
            Some((inside.to_string(), Stamp::of(path)?))
        };
        let inputs = compilation.inputs.iter().map(exported);
        let libraries = compilation.libraries.iter().map(library);
        Some(Build {
            inputs: inputs.collect::<Option<_>>()?,
            libraries: libraries.collect::<Option<_>>()?,
            temporary: (compilation.temporary.strip_prefix(&self.target).ok())
                .map(ToString::to_string),
            listed: None,
        })
    }
}
