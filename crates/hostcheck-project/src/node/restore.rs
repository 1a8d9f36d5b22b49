//! The unit's manifests, with the keys that steer a command as the base has them.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::package::DEPENDENCY_KEYS;
use super::roles::names::is_tool_package;
use crate::commands::ScriptCall;
use crate::jsonc::{Object, with_plain_line_ends};
use crate::project::{Ecosystem, Purpose};
use crate::roles::names::{Hint, hint_of, mentions_tests};
use crate::runners::Runner;
use crate::yaml;

const SHARED_KEYS: &[&str] = &[
    "workspaces",
    "packageManager",
    "devEngines",
    "volta",
    "config",
    "babel",
    "wireit",
    "nx",
];
/// The keys of the tools that run beside a runner.
const TEST_KEYS: &[&str] = &["nyc", "c8", "tsd"];
const CHECK_KEYS: &[&str] = &[
    "eslintConfig",
    "eslintIgnore",
    "prettier",
    "xo",
    "standard",
    "semistandard",
    "ts-standard",
    "stylelint",
    "jshintConfig",
    "remarkConfig",
    "knip",
    "tsup",
];
/// Compiler options that say what the code is written in, not how strictly it is judged.
const LANGUAGE_OPTIONS: &[&str] = &[
    "paths",
    "baseUrl",
    "rootDirs",
    "lib",
    "types",
    "typeRoots",
    "target",
    "module",
    "moduleResolution",
    "jsx",
    "jsxFactory",
    "jsxFragmentFactory",
    "jsxImportSource",
    "resolveJsonModule",
    "esModuleInterop",
    "allowSyntheticDefaultImports",
    "allowImportingTsExtensions",
    "rewriteRelativeImportExtensions",
    "experimentalDecorators",
    "emitDecoratorMetadata",
    "downlevelIteration",
    "customConditions",
];
/// The settings of `pnpm-workspace.yaml` that only choose dependencies.
const DEPENDENCY_SETTINGS: &[&str] = &[
    "catalog",
    "catalogs",
    "overrides",
    "patchedDependencies",
    "packageExtensions",
    "onlyBuiltDependencies",
    "ignoredBuiltDependencies",
    "allowBuilds",
    "peerDependencyRules",
];

/// The keys of `package.json`, scripts aside, that configure a purpose's tools.
pub(crate) fn steering_keys(purpose: Purpose) -> impl Iterator<Item = &'static str> {
    let own = match purpose {
        Purpose::Tests => TEST_KEYS,
        Purpose::Checks => CHECK_KEYS,
    };
    let runners = Runner::all_of(Ecosystem::Node).filter(move |_| purpose == Purpose::Tests);
    let of_runners = runners.flat_map(|runner| runner.manifest_keys);
    SHARED_KEYS.iter().chain(own).chain(of_runners).copied()
}

/// Applies `change` to the unit's object. Keys cannot be told apart in a file that is no object:
/// the unit's then gives way to the base's whole, and the base's counts as empty.
fn restored(
    base: Option<&[u8]>,
    unit: &[u8],
    change: impl FnOnce(&mut Object, &Object),
) -> Option<Vec<u8>> {
    let text = with_plain_line_ends(unit);
    let Some(before) = Object::parse(text.as_bytes()).filter(|_| base != Some(unit)) else {
        return base.map(<[u8]>::to_vec);
    };
    let mut after = before.clone();
    change(
        &mut after,
        &base.and_then(Object::parse).unwrap_or_default(),
    );
    Some(if after == before {
        text.into_bytes()
    } else {
        let base = String::from_utf8_lossy(base.unwrap_or_default());
        after.written_like(&[&text, &base]).into_bytes()
    })
}

pub(crate) fn package(
    purpose: Purpose,
    calls: &BTreeSet<ScriptCall>,
    folder: &str,
    base: Option<&[u8]>,
    unit: &[u8],
) -> Option<Vec<u8>> {
    let calls: Vec<&ScriptCall> = calls
        .iter()
        .filter(|call| call.is_made_in(folder))
        // The source may import what a new package builds.
        .filter(|call| {
            base.is_some() || purpose == Purpose::Checks || !call.pattern.starts_with("build")
        })
        .collect();
    // A new package has no earlier checks to be held to, and is held to its own.
    if base.is_none() && purpose == Purpose::Checks && calls.iter().any(|call| call.in_workspaces) {
        return Some(unit.to_vec());
    }
    let is_new = base.is_none();
    restored(base, unit, |unit, base| {
        unit.restore(base, |key, _| {
            steering_keys(purpose).any(|steering| steering == key)
        });
        unit.within(base, "scripts", |unit, base| {
            let had = unit.keys();
            unit.restore(base, |name, _| calls.iter().any(|call| call.runs(name)));
            // A command that visits every workspace fails on one that lacks the script.
            for call in calls
                .iter()
                .filter(|call| is_new && had.contains(&call.pattern))
            {
                unit.set(&call.pattern, Some("\"exit 0\""));
            }
        });
        // A tool may move to another version, but not be replaced by a folder or another package.
        for key in DEPENDENCY_KEYS.iter().chain(&["overrides", "resolutions"]) {
            let redirects =
                |value: &str| value.contains([':', '/']) && !value.starts_with("\"catalog:");
            unit.within(base, key, |unit, base| {
                unit.restore(base, |name, value| {
                    is_tool_package(name) && value.is_some_and(redirects)
                });
            });
        }
        if purpose == Purpose::Tests {
            unit.within(base, "imports", restore_test_aliases);
        }
    })
}

pub(crate) fn tsconfig(purpose: Purpose, base: Option<&[u8]>, unit: &[u8]) -> Option<Vec<u8>> {
    restored(base, unit, |unit, base| {
        unit.restore(base, |key, _| match purpose {
            Purpose::Tests => ["ts-node", "tsc-alias"].contains(&key),
            // New references add to what is checked, so only a loss of one is undone.
            Purpose::Checks => !["compilerOptions", "references"].contains(&key),
        });
        if purpose == Purpose::Checks && !keeps_references(unit, base) {
            unit.set("references", base.get("references"));
        }
        unit.within(base, "compilerOptions", |unit, base| {
            unit.restore(base, |key, _| match purpose {
                Purpose::Tests => key == "plugins",
                Purpose::Checks => !LANGUAGE_OPTIONS.contains(&key),
            });
            unit.within(base, "paths", restore_test_aliases);
        });
    })
}

fn keeps_references(unit: &Object, base: &Object) -> bool {
    let list = |object: &Object| -> Vec<Value> {
        serde_json::from_str(object.get("references").unwrap_or_default()).unwrap_or_default()
    };
    let kept = list(unit);
    list(base).iter().all(|reference| kept.contains(reference))
}

/// An alias is the unit's, unless it takes a tool's name or, at the base, leads into the suite.
/// A new `#test/assert` would be chosen over the base's `#test/*`, so it counts as that one.
fn restore_test_aliases(unit: &mut Object, base: &Object) {
    let mut into_suite = base.keys();
    into_suite.retain(|alias| {
        let mut parts = base.get(alias).unwrap_or_default().split(['/', '"']);
        parts.any(|part| mentions_tests(part) || hint_of(part) > Hint::Helper)
    });
    unit.restore(base, |alias, _| {
        let takes = |old: &String| match old.split_once('*') {
            Some((start, _)) if !start.is_empty() => alias.starts_with(start),
            _ => alias == old,
        };
        is_tool_package(alias) || into_suite.iter().any(takes)
    });
}

/// The base's settings with the unit's choice of dependencies. Where either file is malformed, its
/// keys cannot be told apart, and the base's stands whole.
pub(crate) fn pnpm_workspace(base: Option<&[u8]>, unit: &[u8]) -> Option<Vec<u8>> {
    let settings = |bytes: &[u8]| match yaml::parse(&String::from_utf8_lossy(bytes))? {
        Value::Object(settings) => Some(settings),
        other => other.is_null().then(Map::new),
    };
    let (Some(mut merged), Some(new)) = (settings(base.unwrap_or_default()), settings(unit)) else {
        return base.map(<[u8]>::to_vec);
    };
    for &key in DEPENDENCY_SETTINGS {
        merged.remove(key);
        merged.extend(new.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    if merged == new {
        Some(unit.to_vec())
    } else {
        let mut entries = Vec::from_iter(&merged);
        entries.sort_by_key(|(key, _)| DEPENDENCY_SETTINGS.contains(&key.as_str()));
        let text: String = entries
            .iter()
            .map(|(key, value)| yaml::write_entry(key, value))
            .collect();
        (base.is_some() || !text.is_empty()).then(|| text.into_bytes())
    }
}
