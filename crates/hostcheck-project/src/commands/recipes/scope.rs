//! How one start of a runner compares with the inferred command.

use std::sync::LazyLock;

use hostcheck_tree::path::{ancestors, join, resolve, split, within};
use hostcheck_tree::{Files, Globs, ReadError};
use regex_lite::Regex;

use super::effects::lists;
use crate::cargo::MANIFEST;
use crate::commands::Trace;
use crate::commands::trace::Program;
use crate::packages::is_skipped;
use crate::project::{Ecosystem, Project};
use crate::runners::Runner;
use crate::toml::Toml;

/// Code that a feature or a build tag turns off.
static NEGATION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"not\s*\(\s*(?:(?:any|all)\s*\(\s*)?feature|//go:build .*!").ok());

/// The flags of an ecosystem's runners that matter here.
struct Flags {
    /// They turn on code that the inferred command does not build.
    switches: &'static str,
    /// They leave out tests, targets or assertions.
    narrowing: &'static str,
    /// Others that take the next word as their value.
    with_value: &'static str,
}

fn flags(ecosystem: Ecosystem) -> Flags {
    match ecosystem {
        Ecosystem::Cargo => Flags {
            switches: "--features -F --all-features --no-default-features",
            narrowing: "-p --package --exclude --lib --bin --bins --test --tests --doc --example \
                --examples --benches --all-targets --no-default-features --release -r --profile \
                --manifest-path --skip --ignored",
            with_value: "--features -F -j --jobs --color --test-threads",
        },
        Ecosystem::Go => Flags {
            switches: "-tags --tags",
            narrowing: "-run --run -skip --skip -short --short -test.short -args",
            with_value: "-tags --tags -timeout -count -p -parallel -cpu -covermode -coverpkg \
                -coverprofile -ldflags -gcflags -mod -shuffle",
        },
        Ecosystem::Python => Flags {
            switches: "",
            narrowing: "-k -m -c -o --deselect --ignore --ignore-glob --lf --start-directory",
            with_value: "--cov --cov-config --rootdir",
        },
        Ecosystem::Node | Ecosystem::Custom => Flags {
            switches: "",
            narrowing: "-g --grep -f --fgrep -t --testNamePattern --test-name-pattern --ignore --exclude",
            with_value: "-r --require --import -R --reporter -c --config",
        },
    }
}

/// One start of a runner, taken apart.
pub(super) struct Start<'a> {
    program: &'a Program,
    runner: &'static Runner,
    flags: Vec<&'a str>,
    operands: Vec<&'a str>,
}

impl<'a> Start<'a> {
    pub(super) fn new(program: &'a Program) -> Option<Self> {
        let (runner, arguments) = Runner::started_by(&program.words)?;
        let (mut own, mut operands) = (Vec::new(), Vec::new());
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                operands.push(word);
                continue;
            }
            own.extend(word.split('=').next());
            if lists(flags(runner.ecosystem).with_value, word) {
                words.next();
            }
        }
        Some(Self {
            program,
            runner,
            flags: own,
            operands,
        })
    }

    fn has(&self, flags: &str) -> bool {
        self.flags.iter().any(|flag| lists(flags, flag))
    }

    pub(super) fn turns_code_on(&self) -> bool {
        self.has(flags(self.runner.ecosystem).switches)
    }

    pub(super) fn turns_all_on(&self) -> bool {
        self.has("--all-features")
    }

    /// Whether it needs a program besides the toolchain.
    pub(super) fn is_nextest(&self) -> bool {
        self.program.words.iter().any(|it| it == "nextest")
    }

    /// Whether it builds and runs all that the project's inferred command does.
    pub(super) fn covers(&self, tree: &Files, project: &Project) -> Result<bool, ReadError> {
        let Some(inferred) = &project.test else {
            return Ok(true);
        };
        let trace = Trace::new(tree, &project.root, [inferred])?;
        let mut theirs = trace.programs.iter().filter_map(Start::new);
        let Some(theirs) = theirs.find(|it| it.runner == self.runner) else {
            return Ok(false);
        };
        // A variable of the shell's may hold any flag. And nextest runs no doctests.
        let is_unknown = |it: &&str| it.contains('$') && *it != "$(go list ./...)";
        if self.has(flags(project.ecosystem).narrowing)
            || self.operands.iter().any(is_unknown)
            || self.is_nextest()
            || self.turns_code_on() && has_negation(tree, &project.root)?
        {
            return Ok(false);
        }
        Ok(match project.ecosystem {
            Ecosystem::Cargo => {
                let manifest = Toml::read(tree, &join(&project.root, MANIFEST))?;
                // In a workspace whose root is no package, all members are the default.
                let has_every_member = self.has("--workspace --all")
                    || !theirs.has("--workspace")
                    || !manifest.has(&["package"]);
                self.operands.is_empty() && has_every_member
            }
            Ecosystem::Go => self.names_every_package(tree, &project.root),
            _ => self.names_every_test(tree, &project.root),
        })
    }

    fn names_every_package(&self, tree: &Files, root: &str) -> bool {
        let is_named = |folder: &str| {
            let names = |pattern: &&str| match pattern.strip_suffix("/...") {
                _ if *pattern == "$(go list ./...)" => true,
                Some(above) => resolve(root, above).is_some_and(|it| within(&it, folder)),
                None => resolve(root, pattern).is_some_and(|it| it == folder),
            };
            self.operands.iter().any(names) || self.operands.is_empty() && folder == root
        };
        let is_own = |folder: &&str| {
            let module = ancestors(folder).find(|it| tree.contains(&join(it, "go.mod")));
            module == Some(root) && !folder.split('/').any(|it| lists("testdata vendor", it))
        };
        let sources = tree.below(root).iter().filter(|path| path.ends_with(".go"));
        let folders = sources.map(|path| split(path).0);
        folders.filter(is_own).all(is_named)
    }

    fn names_every_test(&self, tree: &Files, root: &str) -> bool {
        let paths = Vec::from_iter(self.operands.iter().filter_map(|it| resolve(root, it)));
        let globs = Globs::new(&paths);
        let is_named =
            |path: &String| globs.matches(path) || paths.iter().any(|it| within(it, path));
        let is_test = |path: &&String| {
            let (folder, name) = split(path);
            let mut words = name.split(['_', '-', '.']);
            let in_language = match self.runner.ecosystem {
                Ecosystem::Python => name.ends_with(".py"),
                _ => ["js", "ts", "jsx", "tsx"]
                    .iter()
                    .any(|it| name.ends_with(it)),
            };
            let is_named_so =
                words.any(|it| lists("test tests spec", it)) || split(folder).1 == "test";
            in_language && is_named_so && !is_skipped(folder)
        };
        self.operands.is_empty() || tree.below(root).iter().filter(is_test).all(is_named)
    }
}

fn has_negation(tree: &Files, root: &str) -> Result<bool, ReadError> {
    let sources = tree.below(root).iter();
    for path in sources.filter(|it| it.ends_with(".rs") || it.ends_with(".go")) {
        let text = tree.text(path)?.unwrap_or_default();
        if NEGATION.as_ref().is_none_or(|it| it.is_match(&text)) {
            return Ok(true);
        }
    }
    Ok(false)
}
