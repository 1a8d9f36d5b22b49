//! What `go.mod`, `go.sum`, `go.work` and `vendor` must keep for the base's tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use hostcheck_syntax::usage::read_usage;
use hostcheck_tree::path::{join, relative, resolve, split, within};
use hostcheck_tree::{ReadError, parallel};

use crate::go::directives::{directives, module_path};
use crate::roles::names::{Hint, hint_of, is_installed};
use crate::roles::once_map::OnceMap;
use crate::roles::trees::Trees;

pub(super) struct GoManifests<'a> {
    trees: Arc<Trees<'a>>,
    imports: OnceMap<String, Imports>,
}

/// The paths that the base's files in a folder import.
#[derive(Default)]
struct Imports {
    by_tests: BTreeSet<String>,
    /// By files that are neither tests nor in a folder of test helpers.
    by_source: BTreeSet<String>,
}

impl Imports {
    fn tests_use(&self, module: &str) -> bool {
        self.by_tests.iter().any(|path| within(module, path))
    }

    fn only_tests_use(&self, module: &str) -> bool {
        self.tests_use(module) && !self.by_source.iter().any(|path| within(module, path))
    }
}

impl<'a> GoManifests<'a> {
    pub(super) fn new(trees: Arc<Trees<'a>>) -> Self {
        Self {
            trees,
            imports: OnceMap::default(),
        }
    }

    fn imports(&self, root: &str) -> Result<Arc<Imports>, ReadError> {
        let base = &self.trees.base;
        let read = |path: &&String| {
            // Imports come before any function, so the rest need not be parsed.
            let text = base.text(path)?;
            let head = text.split("\nfunc ").next().unwrap_or_default();
            Ok(read_usage(path, head).unwrap_or_default().imports)
        };
        self.imports.get(root.to_owned(), || {
            let paths = base.files.below(root).iter();
            let paths: Vec<_> = paths
                .filter(|it| it.ends_with(".go") && !is_installed(it))
                .collect();
            let found: Result<Vec<_>, ReadError> = parallel::map(&paths, read);
            let mut imports = Imports::default();
            for (path, found) in paths.iter().zip(found?) {
                let folder = split(relative(root, path).unwrap_or_default()).0;
                let helps = hint_of(folder) != Hint::None && !folder.starts_with("cmd/");
                match helps || path.ends_with("_test.go") {
                    true => imports.by_tests.extend(found),
                    false => imports.by_source.extend(found),
                }
            }
            Ok(imports)
        })
    }

    /// Whether a vendored file belongs to a module that tests import and the source does not.
    pub(super) fn is_vendored_for_tests(
        &self,
        root: &str,
        vendored: &str,
    ) -> Result<bool, ReadError> {
        let module: Vec<&str> = split(vendored).0.split('/').take(3).collect();
        // An upgrade changes the list of vendored modules too, and is the unit's to make.
        let list = join(root, "vendor/modules.txt");
        Ok(self.trees.base.text(&list)? == self.trees.unit.text(&list)?
            && self.imports(root)?.only_tests_use(&module.join("/")))
    }

    /// The unit's manifest with what it takes to run the base's tests as the base did; `None`
    /// where it needs no change.
    pub(super) fn restore(&self, path: &str) -> Result<Option<String>, ReadError> {
        let (base, unit) = (&self.trees.base, &self.trees.unit);
        let (folder, name) = split(path);
        let (old, new) = (base.text(path)?, unit.text(path)?);
        if name == "go.sum" {
            // Requirements that come back need their checksums.
            let go_mod = self.restore(&join(folder, "go.mod"))?;
            return Ok(go_mod.map(|_| format!("{new}\n{old}")));
        } else if old == new || !unit.files.contains(path) {
            return Ok(None);
        }
        let restored = self.restore_directives(folder, &old, &new)?;
        Ok((restored != new).then_some(restored))
    }

    /// Drops what the unit wrote to replace a module that only tests use, and adds back the
    /// requirements and workspace modules that the base's tests need.
    fn restore_directives(
        &self,
        folder: &str,
        base: &str,
        unit: &str,
    ) -> Result<String, ReadError> {
        let trees = &self.trees;
        let go_mod = |used: &str| Some(join(&resolve(folder, used)?, "go.mod"));
        let (old_replaces, standing) = (directives(base, "replace"), directives(unit, "replace"));
        let (requires, uses) = (directives(unit, "require"), directives(unit, "use"));
        let mut replaces = standing.clone();
        replaces.retain(|new| !old_replaces.contains(new));
        let mut lost = directives(base, "require");
        lost.retain(|old| requires.iter().all(|new| new[0] != old[0]));
        // The usual change only adds or upgrades requirements, and no Go file is read for it.
        let imports = match replaces.is_empty() && lost.is_empty() && uses.is_empty() {
            true => Arc::default(),
            false => self.imports(folder)?,
        };
        replaces.retain(|new| imports.only_tests_use(new[0]));
        // A new module of a workspace takes the place of any other of its name.
        let mut stand_ins = Vec::new();
        for new in &uses {
            if let Some(added) = go_mod(new[0]).filter(|it| !trees.base.files.contains(it))
                && module_path(&trees.unit.text(&added)?)
                    .is_some_and(|it| imports.only_tests_use(it))
            {
                stand_ins.push(new.clone());
            }
        }
        let is_among = |line: &str, kind: &str, unwanted: &[Vec<&str>]| {
            let entry = format!("{kind} {}", line.trim_start().trim_start_matches(kind));
            directives(&entry, kind)
                .iter()
                .any(|words| unwanted.contains(words))
        };
        let is_kept = |line: &&str| {
            !is_among(line, "replace", &replaces) && !is_among(line, "use", &stand_ins)
        };
        let mut text: String = unit.split_inclusive('\n').filter(is_kept).collect();

        // A module that the tests import needs its own requirements, which no file imports, listed too.
        let is_indirect = |module: &str| {
            base.lines()
                .any(|line| line.contains(module) && line.contains("// indirect"))
        };
        let tests_lost_one = lost.iter().any(|old| imports.tests_use(old[0]));
        lost.retain(|old| imports.tests_use(old[0]) || tests_lost_one && is_indirect(old[0]));
        let mut add =
            |kind: &str, words: &[&str]| text += &format!("\n{kind} {}\n", words.join(" "));
        lost.iter().for_each(|words| add("require", words));
        for old in old_replaces.iter().filter(|old| !standing.contains(old)) {
            if replaces.iter().chain(&lost).any(|other| other[0] == old[0]) {
                add("replace", old);
            }
        }
        for old in directives(base, "use") {
            let module = go_mod(old[0]).filter(|it| trees.unit.files.contains(it));
            if module.is_some() && uses.iter().all(|new| go_mod(new[0]) != module) {
                add("use", &old);
            }
        }
        Ok(text)
    }
}
