//! Giving the unit's `pyproject.toml`, `setup.cfg` or `tox.ini` the base's sections for a purpose.

use super::checks::TOOLS;
use super::ini::{Ini, Section};
use crate::Purpose;
use crate::toml::{Edit, Toml};

/// The tables whose scripts a caller's command may start, whatever its purpose.
const TASK_TABLES: [&[&str]; 4] = [
    &["tool", "tox"],
    &["tool", "poe"],
    &["tool", "taskipy"],
    &["tool", "pdm", "scripts"],
];
const PLUGIN_TABLES: [&[&str]; 2] = [
    &["project", "entry-points", "pytest11"],
    &["tool", "poetry", "plugins", "pytest11"],
];
/// The keys of a tox environment that stay the unit's, so that its new dependencies survive.
const TOX_DEPENDENCIES: [&str; 3] = ["deps", "extras", "dependency_groups"];

/// The restored file; `None` where the unit's stands as it is.
pub(crate) fn restore(purpose: Purpose, name: &str, base: &[u8], unit: &[u8]) -> Option<Vec<u8>> {
    if name.ends_with(".toml") {
        pyproject(purpose, &Toml::parse(base)?, &Toml::parse(unit)?)
    } else {
        ini(purpose, &Ini::parse(base), &Ini::parse(unit))
    }
}

fn steers(purpose: Purpose, tool: &str) -> bool {
    match purpose {
        Purpose::Tests => tool.starts_with("pytest") || ["coverage", "hypothesis"].contains(&tool),
        Purpose::Checks => TOOLS.iter().any(|known| known.name == tool),
    }
}

fn pyproject(purpose: Purpose, base: &Toml, unit: &Toml) -> Option<Vec<u8>> {
    let mut edit = Edit::new(unit);
    for (tool, _) in base.entries(&["tool"]).chain(unit.entries(&["tool"])) {
        if steers(purpose, tool) {
            edit.copy(base, &["tool", tool]);
        }
    }
    let plugins = PLUGIN_TABLES.iter().filter(|_| purpose == Purpose::Tests);
    for keys in TASK_TABLES.iter().chain(plugins) {
        edit.copy(base, keys);
    }
    let environments = ["tool", "hatch", "envs"];
    for (name, _) in base.entries(&environments) {
        edit.copy(base, &[&environments[..], &[name, "scripts"]].concat());
    }
    edit.finish()
}

fn ini(purpose: Purpose, base: &Ini, unit: &Ini) -> Option<Vec<u8>> {
    let is_restored = |section: &&Section| {
        // As in `tool:pytest`, `coverage:run`, `mypy-some.module` and `pylint.FORMAT`.
        let name = section.name.trim_start_matches("tool:");
        let tool = name.split([':', '-', '.']).next().unwrap_or_default();
        steers(purpose, tool) || ["tox", "testenv", "DEFAULT"].contains(&tool)
    };
    let with_units_dependencies = |section: &Section| {
        let mut section = section.clone();
        if let Some(newer) = unit
            .section(&section.name)
            .filter(|s| s.name.starts_with("testenv"))
        {
            let is_dependency =
                |(key, _): &(String, String)| TOX_DEPENDENCIES.contains(&key.as_str());
            section.entries.retain(|entry| !is_dependency(entry));
            section.entries.extend(
                newer
                    .entries
                    .iter()
                    .filter(|entry| is_dependency(entry))
                    .cloned(),
            );
        }
        section
    };
    let others = unit.sections.iter().filter(|section| !is_restored(section));
    let inherited = base
        .sections
        .iter()
        .filter(is_restored)
        .map(with_units_dependencies);
    let mut restored = Ini {
        sections: others.cloned().chain(inherited).collect(),
    };
    if purpose == Purpose::Tests {
        let plugins = base.get("options.entry_points", "pytest11");
        for section in restored
            .sections
            .iter_mut()
            .filter(|s| s.name == "options.entry_points")
        {
            section.entries.retain(|(key, _)| key != "pytest11");
            section
                .entries
                .extend(plugins.map(|value| ("pytest11".to_owned(), value.to_owned())));
        }
    }
    (sorted(&restored) != sorted(unit)).then(|| restored.to_string().into_bytes())
}

fn sorted(ini: &Ini) -> Vec<Section> {
    let mut sections = ini.sections.clone();
    sections.sort_by(|a, b| a.name.cmp(&b.name));
    sections
        .iter_mut()
        .for_each(|section| section.entries.sort());
    sections
}
