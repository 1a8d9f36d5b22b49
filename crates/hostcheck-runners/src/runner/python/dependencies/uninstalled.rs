//! Telling an import or an option of pytest that fails because a declared package is not installed.
//!
//! Nothing says which modules a package has until it is installed, so the names are compared. The
//! answer can only make a run inconclusive, and never a pass.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use hostcheck_exec::Command;
use hostcheck_project::python::requirements::{Requirement, declared};
use hostcheck_project::python::settings::Settings;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join};

use crate::execute::execute;
use crate::results::SuiteRun;
use crate::runner::shim::quote;
use crate::staged::StagedProject;

/// Prints those of its arguments that name no installed package.
const ASK: &str = "import sys; from importlib import metadata as m; \
    print(*(name for name in sys.argv[1:] if not any(m.distributions(name=name))), sep='\\n')";
/// How pytest refuses to start with a flag, a setting or a plugin that it does not know.
const LACKS_A_PLUGIN: [&str; 3] = [
    "unrecognized arguments",
    "Unknown config option",
    "Missing required plugins",
];
/// Each lock file, and the line that installs all of it.
const LOCKS: [(&str, &str); 4] = [
    ("uv.lock", "uv sync --all-extras --all-groups"),
    ("poetry.lock", "poetry install --all-extras --all-groups"),
    ("pdm.lock", "pdm install -G :all"),
    ("Pipfile", "pipenv install --dev"),
];

/// What to tell the caller, if `run` failed for want of a declared package.
pub(super) fn explain(
    staged: &StagedProject<'_>,
    run: &SuiteRun,
    environment: Option<&Utf8Path>,
    shell: &dyn Fn(&str) -> Command,
) -> Result<Option<String>, ReadError> {
    let unreported = run
        .command
        .missing
        .as_deref()
        .filter(|_| run.tests().next().is_none());
    let at_load = run.errors().map(|it| it.message.as_str()).chain(unreported);
    let at_load: BTreeSet<&str> = at_load.filter_map(missing_module).collect();
    let in_tests = run
        .tests()
        .filter_map(|it| missing_module(it.message.as_deref()?));
    let in_tests: BTreeSet<&str> = in_tests.collect();
    let lacks_a_plugin = run.tests().next().is_none()
        && (run.errors()).any(|it| {
            LACKS_A_PLUGIN
                .iter()
                .any(|words| it.message.contains(words))
        });
    if at_load.is_empty() && in_tests.is_empty() && !lacks_a_plugin {
        return Ok(None);
    }
    let settings = Settings::read(staged.tree, &staged.project.root)?;
    let mut absent = declared(staged.tree, &settings)?;
    let names: BTreeSet<String> = absent.iter().map(|it| quote(&it.name)).collect();
    let line = format!(
        "python3 -I -c {} {}",
        quote(ASK),
        Vec::from_iter(names).join(" ")
    );
    let answer = execute(staged, &line, &shell(&line), &mut |_| {}).output;
    absent.retain(|it| answer.lines().any(|name| name == it.name));

    let roots = [
        settings.import_roots(staged.tree),
        vec![staged.project.root.clone()],
    ]
    .concat();
    let is_foreign = |module: &&&str| {
        let mut paths = roots
            .iter()
            .map(|root| join(root, module.split('.').next().unwrap_or_default()));
        !paths.any(|it| {
            !staged.tree.below(&it).is_empty() || staged.tree.contains(&format!("{it}.py"))
        })
    };
    let provides = |package: &Requirement, modules: &BTreeSet<&str>| {
        modules
            .iter()
            .filter(is_foreign)
            .any(|it| is_named_like(&package.name, it))
    };
    // One test that lacks an optional package is one failure, and leaves the rest of the run whole.
    let mut wanted: Vec<&Requirement> = absent
        .iter()
        .filter(|it| provides(it, &at_load) || it.is_always_needed && provides(it, &in_tests))
        .collect();
    let is_a_plugin = |it: &&Requirement| {
        it.name
            .to_lowercase()
            .replace('_', "-")
            .starts_with("pytest-")
    };
    wanted.extend(absent.iter().filter(|it| lacks_a_plugin && is_a_plugin(it)));
    // As beautifulsoup4 does, a package may have a module of quite another name.
    if wanted.is_empty()
        && at_load
            .iter()
            .filter(is_foreign)
            .any(|it| !it.contains('.'))
    {
        wanted.extend(absent.iter().filter(|it| it.is_always_needed));
    }
    wanted.sort_by_key(|it| it.name.to_lowercase());
    wanted.dedup_by_key(|it| it.name.to_lowercase());
    let names: Vec<&str> = wanted.iter().map(|it| it.name.as_str()).collect();
    Ok((!wanted.is_empty()).then(|| {
        format!(
            "the project declares {}, which is not installed: {}",
            names.join(", "),
            remedy(staged, environment, &wanted)
        )
    }))
}

/// The module that a failure's message says is missing.
fn missing_module(message: &str) -> Option<&str> {
    if message.starts_with("pytest is not installed") {
        return Some("pytest");
    }
    let (_, rest) = message.rsplit_once("No module named ")?;
    rest.trim_start_matches('\'')
        .split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
        .next()
        .filter(|it| !it.is_empty())
}

/// As `PyYAML` is for `yaml`, `python-dateutil` for `dateutil`, and `psycopg2-binary` for `psycopg2`.
fn is_named_like(package: &str, module: &str) -> bool {
    let letters = |name: &str| name.replace(['-', '_', '.'], "").to_lowercase();
    let (package, module) = (letters(package), letters(module));
    let starts = ["", "py", "python", "django"]
        .into_iter()
        .filter_map(|it| package.strip_prefix(it));
    let mut ends = starts.filter_map(|it| it.strip_prefix(&module));
    ends.any(|end| ["", "s", "py", "python", "binary"].contains(&end))
}

/// How to install these packages.
pub(super) fn remedy(
    staged: &StagedProject<'_>,
    environment: Option<&Utf8Path>,
    packages: &[&Requirement],
) -> String {
    let specifiers: Vec<String> = packages.iter().map(|it| quote(&it.specifier)).collect();
    let specifiers = specifiers.join(" ");
    if staged.project.prepare.is_some() {
        return format!("add `python3 -m pip install {specifiers}` to the project's `prepare`");
    }
    let is_locked_by =
        |name| ancestors(&staged.project.root).any(|it| staged.tree.contains(&join(it, name)));
    if let Some((_, line)) = LOCKS.iter().find(|(name, _)| is_locked_by(name)) {
        return format!("run `{line}`");
    }
    let python = environment.map_or("python3".to_owned(), |it| {
        quote(it.join("bin/python").as_str())
    });
    // An environment that uv made has no pip.
    let config = environment.and_then(|it| fs::read_to_string(it.join("pyvenv.cfg")).ok());
    match config.is_some_and(|text| text.lines().any(|it| it.starts_with("uv ="))) {
        true => format!("run `uv pip install --python {python} {specifiers}`"),
        false => format!("run `{python} -m pip install {specifiers}`"),
    }
}
