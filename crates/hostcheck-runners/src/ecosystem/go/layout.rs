//! Which files of a Go module belong to its suite and to its configuration.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::discover::{GOLANGCI_FILES, STATICCHECK_FILE};
use super::{directives, module_path};
use crate::ecosystem::ProjectLayout;
use crate::tree::{ancestors, join, read_text, relative, resolve, split, within};
use crate::{Project, Purpose, Role, Tree};

/// Folders whose files other than Go are read by tests.
const DATA_FOLDERS: [&str; 8] = [
    "test",
    "tests",
    "test_data",
    "test-data",
    "test-fixtures",
    "fixtures",
    "__snapshots__",
    ".snapshots",
];

pub(super) struct GoLayout<'a> {
    root: &'a str,
    base: &'a dyn Tree,
    unit: &'a dyn Tree,
    imports: OnceLock<Imports>,
}

/// The paths that the base's files import.
#[derive(Default)]
struct Imports {
    by_tests: BTreeSet<String>,
    /// By files that are neither tests nor in a folder of test helpers.
    by_source: BTreeSet<String>,
}

impl<'a> GoLayout<'a> {
    pub(super) fn new(project: &'a Project, base: &'a dyn Tree, unit: &'a dyn Tree) -> Self {
        Self {
            root: &project.root,
            imports: OnceLock::new(),
            base,
            unit,
        }
    }

    fn imports(&self) -> &Imports {
        self.imports.get_or_init(|| {
            let mut imports = Imports::default();
            let files = self.base.below(self.root).iter();
            for path in files.filter(|path| path.ends_with(".go") && !path.contains("vendor/")) {
                let inside = relative(self.root, path).unwrap_or_default();
                let helps = names_helpers(split(inside).0) && !inside.starts_with("cmd/");
                let set = match path.ends_with("_test.go") || helps {
                    true => &mut imports.by_tests,
                    false => &mut imports.by_source,
                };
                set.extend(imported(&read_text(self.base, path).unwrap_or_default()));
            }
            imports
        })
    }

    /// Whether a package is named as a helper, and tests use it while the source does not.
    /// One with tests of its own that others can import, as `httptest` has, is a product.
    fn is_helper_package(&self, folder: &str) -> bool {
        let Some(inside) = relative(self.root, folder).filter(|inside| names_helpers(inside))
        else {
            return false;
        };
        let go_mod = read_text(self.base, &join(self.root, "go.mod")).unwrap_or_default();
        let package = join(module_path(&go_mod).unwrap_or_default(), inside);
        let mut files = self
            .base
            .below(folder)
            .iter()
            .filter(|path| split(path).0 == folder);
        let has_tests = files.any(|path| path.ends_with("_test.go"));
        let is_private = inside
            .split('/')
            .any(|name| ["internal", "test", "tests"].contains(&name));
        let imports = self.imports();
        !imports.by_source.contains(&package)
            && match has_tests {
                true => is_private && self.plainly_helps(folder, inside),
                false => imports.by_tests.contains(&package),
            }
    }

    /// Tells `internal/testutil` from `internal/backtest`.
    fn plainly_helps(&self, folder: &str, inside: &str) -> bool {
        const NAMES: [&str; 9] = [
            "test",
            "tests",
            "testutil",
            "testutils",
            "mock",
            "mocks",
            "fake",
            "fakes",
            "e2e",
        ];
        let takes_testing = |path: &String| {
            split(path).0 == folder
                && path.ends_with(".go")
                && !path.ends_with("_test.go")
                && imported(&read_text(self.base, path).unwrap_or_default())
                    .iter()
                    .any(|name| name == "testing")
        };
        inside.split('/').any(|name| NAMES.contains(&name))
            || self.base.below(folder).iter().any(takes_testing)
    }

    /// A generated mock must gain the methods that its interface gains, or the base's tests cannot compile.
    fn only_gained_generated_code(&self, path: &str) -> bool {
        let [old, new] =
            [self.base, self.unit].map(|tree| read_text(tree, path).unwrap_or_default());
        let is_kept = |rest: &str| {
            new.contains(&format!(
                "\nfunc {}",
                rest.split_inclusive("\n}\n").next().unwrap_or(rest)
            ))
        };
        let runs_unasked = |text: &str| text.matches("\nfunc init(").count();
        old != new
            && old.contains("// Code generated ")
            && old.split("\nfunc ").skip(1).all(is_kept)
            && runs_unasked(&new) == runs_unasked(&old)
    }

    /// Whether a file of an ordinary package is there for its tests: it takes a `*testing.T`,
    /// and its name or its build constraint says so.
    fn is_helper_file(&self, path: &str) -> bool {
        let text = read_text(self.base, path).unwrap_or_default();
        let constraint = text
            .lines()
            .find_map(|line| line.strip_prefix("//go:build "));
        let name = split(path).1.trim_end_matches(".go");
        let says_so = name.contains("test")
            && ["help", "util"].iter().any(|word| name.contains(word))
            || ["helper", "helpers", "testing"].contains(&name)
            || ["e2e", "integration"].contains(&split(split(path).0).1)
            || constraint.is_some_and(|tags| {
                tags.split([' ', '(', ')'])
                    .any(|tag| tag.starts_with("test"))
            });
        says_so && imported(&text).iter().any(|path| path == "testing")
    }

    /// Whether a vendored file belongs to a package that tests import and the source does not.
    fn is_vendored_for_tests(&self, vendored: &str) -> bool {
        let (imports, package) = (self.imports(), split(vendored).0);
        let module: Vec<&str> = package.split('/').take(3).collect();
        let module = module.join("/");
        let uses = |paths: &BTreeSet<String>| paths.iter().any(|path| within(&module, path));
        // An upgrade changes the list of vendored modules too, and is the unit's to make.
        let list = join(self.root, "vendor/modules.txt");
        uses(&imports.by_tests)
            && !uses(&imports.by_source)
            && self.base.read(&list) == self.unit.read(&list)
    }

    fn suite_role(&self, path: &str, inside: &str) -> Role {
        let mut folders = split(inside).0.split('/');
        let is_support = if let Some(vendored) = inside.strip_prefix("vendor/") {
            self.is_vendored_for_tests(vendored)
        } else if folders.clone().any(|name| name == "testdata") {
            true
        } else if path.ends_with("_test.go") {
            return Role::Test;
        } else if path.ends_with(".go") {
            (self.is_helper_package(split(path).0) || self.is_helper_file(path))
                && !self.only_gained_generated_code(path)
        } else {
            path.ends_with(".golden")
                || !["go.mod", "go.sum"].contains(&split(path).1)
                    && folders.any(|name| DATA_FOLDERS.contains(&name))
        };
        if is_support {
            Role::Support
        } else {
            Role::Source
        }
    }

    /// Whether `path` is a `go.mod` that the unit put above inherited tests, where `./...` stops.
    fn fences_off_tests(&self, path: &str) -> bool {
        let (folder, name) = split(path);
        let mut inherited = self.base.below(folder).iter();
        name == "go.mod"
            && !self.base.contains(path)
            && inherited.any(|file| file.ends_with("_test.go"))
    }

    /// Whether the base's tests import from a module, and its source does not.
    fn only_tests_use(&self, module: &str) -> bool {
        let uses = |paths: &BTreeSet<String>| paths.iter().any(|path| within(module, path));
        uses(&self.imports().by_tests) && !uses(&self.imports().by_source)
    }

    /// The unit's `go.work` or `go.mod`, with what it takes to run the base's tests as the base did.
    fn restored(&self, path: &str, base: &str, unit: &str) -> String {
        let go_mod = |used: &str| Some(join(&resolve(split(path).0, used)?, "go.mod"));
        let old_replaces = directives(base, "replace");
        let mut replaces = directives(unit, "replace");
        replaces.retain(|new| !old_replaces.contains(new) && self.only_tests_use(new[0]));
        // A new module of a workspace takes the place of any other of its name.
        let mut stand_ins = directives(unit, "use");
        stand_ins.retain(|new| {
            let added = go_mod(new[0]).filter(|go_mod| !self.base.contains(go_mod));
            let text = added.and_then(|go_mod| read_text(self.unit, &go_mod));
            text.is_some_and(|text| module_path(&text).is_some_and(|m| self.only_tests_use(m)))
        });
        let is_among = |line: &str, kind: &str, unwanted: &[Vec<&str>]| {
            let entry = format!("{kind} {}", line.trim_start().trim_start_matches(kind));
            directives(&entry, kind)
                .iter()
                .any(|words| unwanted.contains(words))
        };
        let lines = unit.split_inclusive('\n');
        let mut text: String = lines
            .filter(|line| {
                !is_among(line, "replace", &replaces) && !is_among(line, "use", &stand_ins)
            })
            .collect();

        let (requires, uses) = (directives(unit, "require"), directives(unit, "use"));
        let mut lost = directives(base, "require");
        lost.retain(|old| requires.iter().all(|new| new[0] != old[0]));
        let tests_import = |old: &Vec<&str>| {
            self.imports()
                .by_tests
                .iter()
                .any(|path| within(old[0], path))
        };
        // A module that the tests import needs its own requirements, which no file imports, listed too.
        let is_indirect = |old: &Vec<&str>| {
            base.lines()
                .any(|line| line.contains(old[0]) && line.contains("// indirect"))
        };
        let tests_lost_one = lost.iter().any(tests_import);
        lost.retain(|old| tests_import(old) || tests_lost_one && is_indirect(old));
        let mut add =
            |kind: &str, words: &[&str]| text += &format!("\n{kind} {}\n", words.join(" "));
        lost.iter().for_each(|words| add("require", words));
        let standing = directives(unit, "replace");
        for old in old_replaces.iter().filter(|old| !standing.contains(old)) {
            if replaces.iter().chain(&lost).any(|other| other[0] == old[0]) {
                add("replace", old);
            }
        }
        for old in directives(base, "use") {
            let module = go_mod(old[0]).filter(|go_mod| self.unit.contains(go_mod));
            if module.is_some() && uses.iter().all(|new| go_mod(new[0]) != module) {
                add("use", &old);
            }
        }
        text
    }

    /// Whether the restored `go.mod` differs from the unit's, and so needs the base's checksums.
    fn needs_old_sums(&self) -> bool {
        let path = join(self.root, "go.mod");
        let [base, unit] =
            [self.base, self.unit].map(|tree| read_text(tree, &path).unwrap_or_default());
        self.restored(&path, &base, &unit) != unit
    }
}

impl ProjectLayout for GoLayout<'_> {
    fn role(&self, purpose: Purpose, path: &str) -> Role {
        let (folder, name) = split(path);
        let is_above = within(folder, self.root);
        let inside = relative(self.root, path);
        let is_linters = GOLANGCI_FILES.contains(&name) || name == STATICCHECK_FILE;
        match (purpose, inside) {
            (Purpose::Checks, _) if is_linters && (is_above || inside.is_some()) => Role::Config,
            (Purpose::Checks, _) => Role::Source,
            _ if name == "go.work" && is_above => Role::Manifest,
            (_, Some("go.mod" | "go.sum")) => Role::Manifest,
            (_, Some(_)) if self.fences_off_tests(path) => Role::Config,
            (_, Some(inside)) => self.suite_role(path, inside),
            (_, None) => Role::Source,
        }
    }

    fn restore(
        &self,
        _: Purpose,
        path: &str,
        base: Option<&[u8]>,
        unit: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let [old, new] =
            [base, unit].map(|bytes| String::from_utf8_lossy(bytes.unwrap_or_default()));
        let text = match split(path).1 {
            "go.sum" if self.needs_old_sums() => format!("{new}\n{old}"),
            "go.sum" => return unit.map(<[u8]>::to_vec),
            _ => self.restored(path, &old, unit.map(|_| &new)?),
        };
        if text == new {
            unit.map(<[u8]>::to_vec)
        } else {
            Some(text.into_bytes())
        }
    }
}

/// Whether a folder on this path is named as one of test helpers, such as `testutil` or `mocks`.
fn names_helpers(folder: &str) -> bool {
    ancestors(folder).map(|above| split(above).1).any(|name| {
        name.starts_with("test")
            || name.ends_with("test")
                && !["latest", "attest", "contest"]
                    .iter()
                    .any(|word| name.ends_with(word))
            || ["mock", "mocks", "fake", "fakes", "assert", "require", "e2e"].contains(&name)
    })
}

/// The paths that a Go file imports.
fn imported(text: &str) -> Vec<String> {
    let declares = |line: &&str| {
        ["func ", "type ", "var ", "const "]
            .iter()
            .any(|word| line.starts_with(word))
    };
    let head: Vec<&str> = text.lines().take_while(|line| !declares(line)).collect();
    let head = head.join("\n");
    let paths = directives(&head, "import")
        .into_iter()
        .filter_map(|words| words.last().copied());
    paths.map(String::from).collect()
}
