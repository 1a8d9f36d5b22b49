//! The project's interpreter, and what is installed for it.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_project::python::settings::Settings;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{ancestors, join, relative, split};

use super::locate;
use crate::digest::digest;
use crate::probe;
use crate::runner::report_file;
use crate::runner::shim::quote;
use crate::staged::{Fingerprint, StagedProject};

/// Prints the version, then each folder of installed packages.
const DESCRIBE: &str = "import site, sys; print('Python', sys.version.split()[0]); \
    print(sys.executable, *site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

/// The installation that a virtual environment was made from.
pub(super) fn interpreter_home(venv: &Utf8Path) -> Option<Utf8PathBuf> {
    let python = venv.join("bin/python").canonicalize_utf8().ok()?;
    let home = python
        .parent()
        .filter(|bin| bin.ends_with("bin"))?
        .parent()?;
    let has_library = |entry: camino::Utf8DirEntry| entry.path().join("os.py").is_file();
    let is_home = home
        .join("lib")
        .read_dir_utf8()
        .ok()?
        .flatten()
        .any(has_library);
    (is_home && home != "/").then(|| home.to_owned())
}

/// The shell words that start the project's interpreter from outside the stage.
pub(super) fn interpreter(
    staged: &StagedProject<'_>,
    venv: Option<&Utf8Path>,
) -> Result<String, ReadError> {
    if let Some(venv) = venv {
        return Ok(quote(venv.join("bin/python").as_str()));
    }
    for folder in ancestors(&staged.project.root) {
        let pinned = staged.tree.text(&join(folder, ".python-version"))?;
        if let Some(version) = pinned.unwrap_or_default().split_whitespace().next() {
            return Ok(format!(
                "PYENV_VERSION=${{PYENV_VERSION:-{}}} python3",
                quote(version)
            ));
        }
    }
    Ok("python3".to_owned())
}

/// The version modules that installing the project wrote, and the tree lacks. An editable install
/// leaves them in its checkout, and any other among the environment's packages.
pub(super) fn version_files(
    staged: &StagedProject<'_>,
    settings: &Settings,
    venv: Option<&Utf8Path>,
) -> Vec<(String, Vec<u8>)> {
    let installed = |path: &str| {
        let roots = settings.import_roots(staged.tree);
        let module = roots.iter().find_map(|root| relative(root, path))?;
        package_folders(venv?)
            .into_iter()
            .map(|it| it.join(module))
            .find(|it| it.is_file())
    };
    let read = |path: String| {
        // A folder that holds files of the tree is a real one, not a link out of the stage.
        if staged.tree.contains(&path) || staged.tree.below(split(&path).0).is_empty() {
            return None;
        }
        let source = staged.in_worktree(&path).or_else(|| installed(&path))?;
        Some((path, report_file::read(&source).ok()?))
    };
    settings
        .version_files(staged.tree)
        .into_iter()
        .filter_map(read)
        .collect()
}

pub(super) fn package_folders(venv: &Utf8Path) -> Vec<Utf8PathBuf> {
    let libraries = venv
        .join("lib")
        .read_dir_utf8()
        .into_iter()
        .flatten()
        .flatten();
    libraries
        .map(|it| it.path().join("site-packages"))
        .collect()
}

/// The version and the folders of packages, which a virtual environment's own files tell.
fn describe_venv(venv: &Utf8Path) -> Option<Vec<String>> {
    let config = fs::read_to_string(venv.join("pyvenv.cfg")).ok()?;
    let value = |key: &str| {
        let mut pairs = config.lines().filter_map(|line| line.split_once('='));
        pairs
            .find(|(name, _)| name.trim() == key)
            .map(|(_, value)| value.trim())
    };
    let version = value("version").or(value("version_info"))?;
    let packages = package_folders(venv).into_iter().map(String::from);
    let head = [format!("Python {version}"), venv.join("bin/python").into()];
    (value("include-system-site-packages") == Some("false"))
        .then(|| head.into_iter().chain(packages).collect())
}

pub(super) fn fingerprint(staged: &StagedProject<'_>) -> Fingerprint {
    let venv = locate::find(staged).map(|it| it.folder);
    let described = venv
        .clone()
        .or_else(|| locate::active(staged))
        .and_then(|venv| describe_venv(&venv));
    let described = described.or_else(|| {
        let line = format!(
            "{} -B -c {}",
            interpreter(staged, venv.as_deref()).ok()?,
            quote(DESCRIBE)
        );
        let answer = probe::ask_once(staged, &line, venv.as_slice())?;
        Some(answer.lines().map(String::from).collect())
    });
    let Some([version, python, packages @ ..]) = described.as_deref() else {
        return Fingerprint::default();
    };
    // Installing, upgrading or removing a package changes the top of its folder.
    let mut stamps = vec![probe::stamp(python)];
    for folder in packages.iter().map(Utf8Path::new) {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        let entries = entries.filter(|entry| entry.file_name() != "__pycache__");
        stamps.extend(entries.map(|entry| probe::stamp(entry.path())));
    }
    stamps.sort();
    // What cannot be read keeps the run out of the cache, and the run itself reports it.
    let Ok(settings) = Settings::read(staged.tree, &staged.project.root) else {
        return Fingerprint::default();
    };
    let versions = version_files(staged, &settings, venv.as_deref())
        .into_iter()
        .map(|(_, bytes)| bytes);
    let is_here = Utf8Path::new(python).exists();
    Fingerprint {
        toolchain: version.clone(),
        dependencies: is_here
            .then(|| digest(stamps.into_iter().map(String::into_bytes).chain(versions))),
    }
}
