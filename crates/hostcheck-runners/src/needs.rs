//! What runs need of the host: variables, a usable folder, a warm cache.

use camino::Utf8Path;
use hostcheck_project::Project;
use hostcheck_syntax::Language;
use hostcheck_tree::{Files, ReadError};

use crate::export_probe::ExportProbe;
use crate::runner::{ECOSYSTEMS, registration};

/// Variables that locate tools, their caches and trusted certificates, whatever the ecosystem. None
/// holds a secret or steers a runner. Proxies are left out because their URLs carry passwords.
const ALLOWED: &[&str] = &[
    "DO_NOT_TRACK",
    "HOME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TZ",
    "USER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "CURL_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "ASDF_DATA_DIR",
    "ASDF_DIR",
    "MISE_DATA_DIR",
    "DEVELOPER_DIR",
    "SDKROOT",
    "JAVA_HOME",
    "PKG_CONFIG_PATH",
];

const PATH_PUNCTUATION: &str = " /._-+@,=~";

/// Whether commands get this variable of the harness's own environment.
pub fn is_passed_on(name: &str) -> bool {
    ALLOWED.contains(&name)
        || name.starts_with("LC_")
        || ECOSYSTEMS.iter().any(|one| one.variables.contains(&name))
}

/// Why runs would go wrong in a stage below `folder`, as a clause such as "its path holds a colon".
///
/// A stage's path ends up in lists of folders, shell lines, globs and URLs that other people's tools
/// write, so only the punctuation that the runners are tested with is allowed.
pub fn unusable_for_stages(folder: &Utf8Path) -> Option<String> {
    let is_allowed = |c: char| {
        c.is_ascii_alphanumeric()
            || PATH_PUNCTUATION.contains(c)
            || !(c.is_ascii() || c.is_control() || c.is_whitespace())
    };
    if let Some(c) = folder.as_str().chars().find(|c| !is_allowed(*c)) {
        return Some(match c {
            ':' => "its path holds a colon".to_owned(),
            _ => format!("its path holds the character {c:?}"),
        });
    }
    let misleads = |name: &&str| {
        ECOSYSTEMS
            .iter()
            .any(|one| one.runner.is_misled_by_folder(name))
    };
    let name = folder.iter().find(misleads)?;
    Some(format!(
        "its path has a folder named `{name}`, which test runners treat specially"
    ))
}

/// Whether a run of the base stores builds that save the project's other runs much time.
pub fn fills_the_cache(files: &Files, project: &Project) -> Result<bool, ReadError> {
    registration(project.ecosystem).map_or(Ok(false), |one| {
        one.dependencies.fills_the_cache(files, project)
    })
}

/// Whether the project's compiler can use an earlier run's builds, given a stage with the same path.
pub fn keeps_builds(project: &Project) -> bool {
    let projects = project.with_companions();
    let mut ecosystems = projects.filter_map(|project| registration(project.ecosystem));
    ecosystems.any(|one| one.dependencies.keeps_builds())
}

/// The program that can import this module and say what it exports, if an ecosystem has one.
pub fn export_probe(module: &str) -> Option<ExportProbe> {
    let language = Language::of_path(module)?;
    let mut probes = ECOSYSTEMS.iter().filter_map(|one| one.export_probe);
    probes.find(|probe| probe.language == language)
}
