//! Pointing cargo at the scripts that record each test binary and each run of rustdoc.

use std::env::consts::{ARCH, OS};
use std::{fs, io};

use camino::Utf8Path;
use hostcheck_exec::Command;

use crate::Site;
use crate::ecosystem::toml::Toml;
use crate::runner::shim::{self, quote};
use crate::tree::{ancestors, join, split};

const RUNNER: &str = "hostcheck-runner";
/// The executor's machine need not be this one, so each likely target gets the runner.
const TARGETS: [&str; 6] = [
    "x86_64-unknown-linux-gnu",
    "x86_64-unknown-linux-musl",
    "x86_64-apple-darwin",
    "aarch64-unknown-linux-gnu",
    "aarch64-unknown-linux-musl",
    "aarch64-apple-darwin",
];

pub(super) fn install(
    site: &Site<'_>,
    reports: &Utf8Path,
    command: &mut Command,
) -> io::Result<()> {
    fs::write(reports.join("no-harness"), without_harness(site))?;
    shim::install(reports, command, "cargo", include_str!("cargo.sh"))?;

    let own: Vec<String> = own_runner(site).iter().map(|word| quote(word)).collect();
    let body = format!(
        "_own_runner() {{ {} \"$@\"; }}\n{}",
        own.join(" "),
        include_str!("binary.sh")
    );
    let script = shim::install(reports, command, RUNNER, &body)?;
    // Cargo splits the variable into words.
    let spaced = script.as_str().contains(char::is_whitespace);
    let runner = if spaced { RUNNER } else { script.as_str() };
    for target in TARGETS {
        command.env.insert(runner_variable(target), runner.into());
    }

    let body = format!(
        "_rustdoc={}\n_has_own_runner={}\n{}",
        quote(command.env.get("RUSTDOC").map_or("", String::as_str)),
        if own.is_empty() { "" } else { "yes" },
        include_str!("rustdoc.sh")
    );
    let script = shim::install(reports, command, "hostcheck-rustdoc", &body)?;
    command.env.insert("RUSTDOC".into(), script.into());
    Ok(())
}

fn runner_variable(target: &str) -> String {
    let target = target.to_uppercase().replace('-', "_");
    format!("CARGO_TARGET_{target}_RUNNER")
}

/// The runner that the caller or the project chose for this machine, which ours then starts.
fn own_runner(site: &Site<'_>) -> Vec<String> {
    let system = if OS == "macos" { "darwin" } else { OS };
    let is_native = |target: &str| target.starts_with(ARCH) && target.contains(system);
    let mut native = TARGETS.into_iter().filter(|target| is_native(target));
    if let Some(line) = native.find_map(|target| site.setting.env.get(&runner_variable(target))) {
        return line.split_whitespace().map(String::from).collect();
    }
    let conditions = [
        "cfg(all())",
        "cfg(unix)",
        "cfg(not(windows))",
        "cfg(target_family=\"unix\")",
        &format!("cfg(target_os=\"{OS}\")"),
        &format!("cfg(target_arch=\"{ARCH}\")"),
    ];
    for folder in ancestors(&site.project.root) {
        for name in [".cargo/config", ".cargo/config.toml"] {
            let config = Toml::read(site.tree, &join(folder, name));
            let targets = config.entries(&["target"]).map(|(target, _)| target);
            let mut runners = targets
                .filter(|t| is_native(t) || conditions.contains(&t.replace(' ', "").as_str()))
                .map(|target| config.words(&["target", target, "runner"]));
            if let Some(words) = runners.find(|words| !words.is_empty()) {
                let mut words: Vec<String> = words.into_iter().map(String::from).collect();
                if words[0].contains('/') {
                    words[0] = site.stage.join(folder).join(&words[0]).into();
                }
                return words;
            }
        }
    }
    Vec::new()
}

/// A line for each target that has its own `main`, and so must not be given libtest's options:
/// the package's folder, the crate's name and the name of its root file.
fn without_harness(site: &Site<'_>) -> String {
    let mut lines = String::new();
    for path in site.tree.files() {
        let (folder, "Cargo.toml") = split(path) else {
            continue;
        };
        let bytes = site.tree.read(path).unwrap_or_default();
        let mentioned = memchr::memmem::find(&bytes, b"harness").is_some();
        let Some(manifest) = mentioned.then(|| Toml::parse(&bytes)).flatten() else {
            continue;
        };
        let package = site.stage.join(folder);
        let package = package.as_str().trim_end_matches('/');
        let others = ["bin", "test", "bench", "example"].map(|kind| manifest.items(&[kind]));
        let others = others.into_iter().flatten().map(|other| (other, false));
        for (target, is_library) in others.chain([(manifest.get(&["lib"]), true)]) {
            let name = target["name"].as_str();
            let name = name.or(manifest.get(&["package", "name"]).as_str());
            let (Some(name), Some(false)) = (name, target["harness"].as_bool()) else {
                continue;
            };
            let roots = match target["path"].as_str() {
                Some(path) => vec![split(path).1.to_owned()],
                None if is_library => vec!["lib.rs".to_owned()],
                None => vec![format!("{name}.rs"), "main.rs".to_owned()],
            };
            for root in roots {
                lines += &format!("{package} {} {root}\n", name.replace('-', "_"));
            }
        }
    }
    lines
}
