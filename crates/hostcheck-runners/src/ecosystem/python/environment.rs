//! The interpreter and the installed packages that a stage uses.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::symlink;

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use super::install::Installation;
use super::settings::Settings;
use crate::ecosystem::prepare::first_step;
use crate::ecosystem::{Provision, probe};
use crate::reach::Reach;
use crate::runner::python::Startup;
use crate::runner::report_file;
use crate::runner::shim::{prepend, quote};
use crate::text::digest;
use crate::tree::{ancestors, join, read_text, split};
use crate::{Fingerprint, Purpose, Site, Unready};

const VENV_NAMES: [&str; 4] = [".venv", "venv", "env", ".env"];
/// Prints the version, then each folder of installed packages.
const DESCRIBE: &str = "import site, sys; print('Python', sys.version.split()[0]); \
    print(sys.executable, *site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

/// The worktree's virtual environment, or else the interpreter on the `PATH`.
pub(super) struct Environment {
    startup: Startup,
    /// Virtual environments, the preferred one last.
    venvs: Vec<Utf8PathBuf>,
    readable: Vec<Utf8PathBuf>,
    import_roots: Vec<Utf8PathBuf>,
    borrowed: Vec<String>,
    /// The first step of `prepare` has been taken.
    has_installed: bool,
}

impl Environment {
    pub(super) fn new(site: &Site<'_>) -> Result<Self, Unready> {
        let settings = Settings::read(site.tree, &site.project.root);
        let roots = settings.import_roots(site.tree);
        let mut environment = Self {
            startup: Startup::new(site).map_err(Unready::io("set Python up"))?,
            venvs: Vec::new(),
            readable: Vec::new(),
            import_roots: roots.iter().map(|root| in_stage(site, root)).collect(),
            borrowed: Vec::new(),
            has_installed: false,
        };
        for (path, bytes) in version_files(site, &settings) {
            let file = File::create_new(site.stage.join(&path));
            file.and_then(|mut file| file.write_all(&bytes))
                .map_err(Unready::io("copy a version file from the worktree"))?;
            environment.borrowed.push(path);
        }
        let venv = worktree_venv(site);
        if let Some((name, venv)) = &venv {
            environment
                .readable
                .extend([venv.clone()].into_iter().chain(interpreter_home(venv)));
            environment.venvs.push(venv.clone());
            environment
                .borrowed
                .push(format!("the virtual environment {name}"));
            if site.project.prepare.is_none() && is_named_by_a_command(site, split(name).1) {
                // Where the tree has something of that name, the command gets that.
                let _ = symlink(venv, site.stage.join(name));
            }
        }
        if site.project.prepare.is_some() {
            // What `prepare` installs must not reach the worktree's or the machine's packages.
            let overlay = site
                .scratch
                .join(format!("venv-{}", &digest([&site.project.root])[..8]));
            let script = quote(include_str!("overlay.py"));
            let python = interpreter(site, venv.as_ref().map(|(_, venv)| venv.as_path()));
            let line = format!("{python} -B -c {script} {}", quote(overlay.as_str()));
            if probe::ask(site, &line, &environment.readable).is_some() {
                environment.venvs.push(overlay.clone());
                if let Some(installation) = Installation::of(site) {
                    let mut command = site.shell(installation.line);
                    environment.apply(&mut command);
                    installation.run(site, &overlay, &command)?;
                    environment.has_installed = true;
                }
            } else if venv.is_some() {
                let problem =
                    "the worktree's virtual environment cannot make another for `prepare`";
                return Err(Unready::Environment(problem.to_owned()));
            }
            // `prepare` may make an environment of its own in a usual place.
            environment.venvs.extend(
                VENV_NAMES[..2]
                    .iter()
                    .rev()
                    .map(|name| site.folder().join(name))
                    .filter(|venv| !venv.exists()),
            );
        }
        Ok(environment)
    }
}

impl Provision for Environment {
    fn apply(&self, command: &mut Command) {
        self.startup.apply(command);
        for venv in self.venvs.iter().filter(|venv| is_venv(venv)) {
            prepend(command, "PATH", &venv.join("bin"));
            command.env.insert("VIRTUAL_ENV".into(), venv.to_string());
        }
        for root in self.import_roots.iter().rev() {
            prepend(command, "HOSTCHECK_PYTHON_ROOTS", root);
        }
        command.readable.extend_from_slice(&self.readable);
    }

    fn left_to_prepare<'a>(&self, line: &'a str) -> Option<&'a str> {
        match first_step(line) {
            Some((_, rest)) if self.has_installed => rest,
            _ => Some(line),
        }
    }

    fn note(&self) -> Option<String> {
        let borrowed = self.borrowed.join(" and ");
        (!borrowed.is_empty()).then(|| format!("borrowed from the worktree: {borrowed}"))
    }
}

fn in_stage(site: &Site<'_>, path: &str) -> Utf8PathBuf {
    site.stage.join(path).components().collect()
}

fn is_venv(folder: &Utf8Path) -> bool {
    folder.join("pyvenv.cfg").is_file() && folder.join("bin/python").exists()
}

/// The nearest virtual environment that is not part of the tree, with its name in the worktree.
fn worktree_venv(site: &Site<'_>) -> Option<(String, Utf8PathBuf)> {
    let worktree = site.setting.worktree?;
    let names = ancestors(&site.project.root).flat_map(|f| VENV_NAMES.map(|name| join(f, name)));
    let mut installed = names.filter(|name| is_venv(&worktree.join(name)));
    let name = installed.find(|name| !site.tree.contains(&join(name, "pyvenv.cfg")))?;
    let venv = worktree.join(&name).canonicalize_utf8().ok()?;
    Some((name, venv))
}

/// The installation that a virtual environment was made from.
fn interpreter_home(venv: &Utf8Path) -> Option<Utf8PathBuf> {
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
fn interpreter(site: &Site<'_>, venv: Option<&Utf8Path>) -> String {
    if let Some(venv) = venv {
        return quote(venv.join("bin/python").as_str());
    }
    let mut files = ancestors(&site.project.root).map(|folder| join(folder, ".python-version"));
    let pinned = files
        .find_map(|path| read_text(site.tree, &path))
        .unwrap_or_default();
    match pinned.split_whitespace().next() {
        Some(version) => format!(
            "PYENV_VERSION=${{PYENV_VERSION:-{}}} python3",
            quote(version)
        ),
        None => "python3".to_owned(),
    }
}

/// Whether a command starts a program by a path such as `.venv/bin/pytest`.
fn is_named_by_a_command(site: &Site<'_>, venv: &str) -> bool {
    let programs = format!("{venv}/bin/");
    [Purpose::Tests, Purpose::Checks]
        .into_iter()
        .any(|purpose| {
            let reach = Reach::of(site.tree, site.project, purpose);
            let mut words = reach
                .invocations
                .iter()
                .flat_map(|invocation| &invocation.words);
            words.any(|word| word.contains(&programs))
        })
}

/// The version modules that installing the project wrote into the worktree, and the tree lacks.
fn version_files(site: &Site<'_>, settings: &Settings) -> Vec<(String, Vec<u8>)> {
    let read = |path: String| {
        // A folder that holds files of the tree is a real one, not a link out of the stage.
        if site.tree.contains(&path) || site.tree.below(split(&path).0).is_empty() {
            return None;
        }
        let mut bytes = Vec::new();
        let mut file = report_file::open(&site.setting.worktree?.join(&path)).ok()?;
        file.read_to_end(&mut bytes).ok()?;
        Some((path, bytes))
    };
    let mut paths = settings.version_files();
    paths.dedup();
    paths.into_iter().filter_map(read).collect()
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
    let libraries = venv.join("lib").read_dir_utf8().ok()?.flatten();
    let packages = libraries.map(|library| library.path().join("site-packages").into());
    let head = [format!("Python {version}"), venv.join("bin/python").into()];
    (value("include-system-site-packages") == Some("false"))
        .then(|| head.into_iter().chain(packages).collect())
}

pub(super) fn fingerprint(site: &Site<'_>) -> Fingerprint {
    let venv = worktree_venv(site).map(|(_, venv)| venv);
    let on_path = || {
        let python = probe::program(site.setting.env, "python3")?;
        Some(python.parent()?.parent()?.to_owned()).filter(|home| is_venv(home))
    };
    let described = venv
        .clone()
        .or_else(on_path)
        .and_then(|venv| describe_venv(&venv));
    let described = described.or_else(|| {
        let line = format!(
            "{} -B -c {}",
            interpreter(site, venv.as_deref()),
            quote(DESCRIBE)
        );
        let answer = probe::ask(site, &line, venv.as_slice())?;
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
    let settings = Settings::read(site.tree, &site.project.root);
    let versions = version_files(site, &settings)
        .into_iter()
        .map(|(_, bytes)| bytes);
    let is_here = Utf8Path::new(python).exists();
    Fingerprint {
        toolchain: version.clone(),
        dependencies: is_here
            .then(|| digest(stamps.into_iter().map(String::into_bytes).chain(versions))),
    }
}
