//! Extension modules and generated files, built from the staged source.
//!
//! The build runs in a copy of the stage, and only what the stage lacks is brought back. So the
//! unit's `setup.py` has no occasion to rewrite the tests that are about to judge it.

use std::collections::BTreeSet;
use std::{fs, io};

use camino::{Utf8DirEntry, Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;
use hostcheck_project::python::build::BuildStep;
use hostcheck_project::python::settings::Settings;
use hostcheck_project::unbuilt::is_native_source;
use hostcheck_tree::path::{ancestors, join, relative, split};

use super::interpreter::fingerprint;
use crate::digest::digest;
use crate::folder;
use crate::prepare::CachedInstall;
use crate::runner::shim::quote;
use crate::staged::{StagedProject, Unready};
use crate::text::{MAX_MESSAGE_BYTES, bound};

/// What became of a build.
pub(super) enum Build {
    NotNeeded,
    /// It added these files to the stage.
    Made(Vec<String>),
    /// In these words. The tests still run, since many extensions are optional.
    Failed(String),
}

/// Builds the project if it needs that. `shell` gives a command in the project's environment.
pub(super) fn build(
    staged: &StagedProject<'_>,
    shell: &dyn Fn(&str) -> Command,
) -> Result<Build, Unready> {
    let settings = Settings::read(staged.tree, &staged.project.root)?;
    let roots = settings.import_roots(staged.tree);
    let is_needed = match settings.build_step(staged.tree) {
        // `prepare` may have seen to it.
        Some(BuildStep::Compiles) => {
            !uncommitted(staged, &roots, &|folder| Some(staged.stage.join(folder)))
                .any(|it| is_library(&it))
        }
        Some(BuildStep::RunsHooks) => {
            uncommitted(staged, &roots, &|folder| staged.in_worktree(folder))
                .any(|it| !staged.stage.join(it).exists())
        }
        None => false,
    };
    if !is_needed {
        return Ok(Build::NotNeeded);
    }
    let unready = Unready::io("build the project");
    let work = staged
        .scratch
        .join(format!("build-{}", &digest([&staged.project.root])[..8]));
    let (source, output) = (work.join("source"), work.join("output"));
    let key = key(staged, &settings).map_err(unready)?;
    fs::create_dir_all(&output).map_err(unready)?;
    let words = [
        staged.stage.as_str(),
        source.as_str(),
        source.join(&staged.project.root).as_str(),
        include_str!("build.py"),
        output.as_str(),
        settings.build_backend().unwrap_or_default(),
    ]
    .map(quote);
    let [stage, copy, project, script, unpacked, backend] = words;
    let folders = Vec::from_iter(settings.backend_path().map(quote)).join(" ");
    let mut command = shell(&format!(
        "cp -RPp {stage} {copy} && cd {project} && python3 -c {script} {unpacked} {backend} {folders}"
    ));
    // The stage has no history for a version to be read from.
    for variable in ["SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION"] {
        command.env.insert(variable.to_owned(), "0.0.0".to_owned());
    }
    let install = CachedInstall {
        line: "the project's build",
        command: &command,
        key,
        root: &output,
        folders: &[String::new()],
        programs: "bin",
        // The key does not hold all that a generated module may depend on, and a module that a
        // later commit deletes must not come back.
        is_whole: &|| keep_only_libraries(staged, &roots, &output),
    };
    let result = install.run(staged);
    folder::remove(&source).map_err(unready)?;
    match result {
        Ok(_) => Ok(Build::Made(
            bring_back(staged, &roots, &output).map_err(unready)?,
        )),
        Err(Unready::Prepare(run)) => {
            Ok(Build::Failed(bound(run.output.trim(), MAX_MESSAGE_BYTES)))
        }
        Err(other) => Err(other),
    }
}

fn is_library(path: &str) -> bool {
    path.ends_with(".so") || path.ends_with(".dylib")
}

/// The files that the tree lacks, where `place` has the folders of its packages. Beside the
/// packages, where people keep all sorts of things, only modules and libraries count.
fn uncommitted<'s>(
    staged: &'s StagedProject<'_>,
    roots: &'s [String],
    place: &'s dyn Fn(&str) -> Option<Utf8PathBuf>,
) -> impl Iterator<Item = String> + 's {
    let files = || roots.iter().flat_map(|root| staged.tree.below(root));
    let packages = files().filter_map(|path| path.strip_suffix("/__init__.py"));
    let packages: BTreeSet<&str> = packages.collect();
    let mut folders: BTreeSet<&str> = files().map(|path| split(path).0).collect();
    folders.retain(|folder| ancestors(folder).any(|it| packages.contains(it)));
    folders.extend(roots.iter().map(String::as_str));
    let paths = folders.into_iter().flat_map(move |folder| {
        let entries = place(folder).and_then(|it| it.read_dir_utf8().ok());
        let is_a_root = roots.iter().any(|root| root == folder);
        let is_wanted = move |it: &Utf8DirEntry| {
            let name = it.file_name();
            let is_data = !name.starts_with('.') && !name.ends_with(".pyc") && it.path().is_file();
            name.ends_with(".py") || is_library(name) || !is_a_root && is_data
        };
        let wanted = entries.into_iter().flatten().flatten().filter(is_wanted);
        wanted.map(move |it| join(folder, it.file_name()))
    });
    paths.filter(|path| !staged.tree.contains(path))
}

/// All that decides what is compiled. The stage is read, since it also has submodules' files.
fn key(staged: &StagedProject<'_>, settings: &Settings) -> io::Result<Option<String>> {
    // Nothing tells what `prepare` has installed.
    let is_known = staged.project.prepare.is_none();
    let Some(packages) = fingerprint(staged).dependencies.filter(|_| is_known) else {
        return Ok(None);
    };
    let inputs = settings
        .build_inputs(staged.tree)
        .map_err(io::Error::other)?;
    let mut parts = vec![format!(
        "{packages} {} {:?} {}",
        staged.project.root,
        staged.settings.env,
        staged.settings.executor.name()
    )];
    for path in files_in(staged.stage) {
        if inputs.contains(path.as_str())
            || is_native_source(&path)
            || split(&path).1.starts_with("Cargo.")
        {
            parts.push(digest([
                path.as_bytes(),
                &fs::read(staged.stage.join(&path))?,
            ]));
        }
    }
    Ok(Some(format!("extensions {}", digest(parts))))
}

/// The plain files below a folder, from that folder, in order.
fn files_in(root: &Utf8Path) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    folder::walk(root.as_std_path(), |path, metadata| {
        let name = path.to_str().and_then(|path| relative(root.as_str(), path));
        files.extend(name.filter(|_| metadata.is_file()).map(String::from));
    });
    files
}

/// Where a file of the build belongs in the stage; `None` for one that is not to be brought back.
fn place_of(staged: &StagedProject<'_>, roots: &[String], file: &str) -> Option<String> {
    let top = file.split('/').next()?;
    let holds_it = |root: &&String| !staged.tree.below(&join(root, top)).is_empty();
    let path = join(roots.iter().find(holds_it).or(roots.first())?, file);
    let (folder, name) = split(&path);
    let is_in_package = top != file && !top.contains('.');
    // mypyc compiles plain modules, and a library would be imported in place of its source.
    let source = join(folder, &format!("{}.py", name.split('.').next()?));
    let is_wanted = match is_library(name) {
        true => !staged.tree.contains(&source),
        false => is_in_package && name != "conftest.py" && !name.ends_with(".pyc"),
    };
    // A file or link of the tree may lie where the build has a folder.
    let is_free = staged.stage.join(&path).symlink_metadata().is_err()
        && !ancestors(&path).any(|above| staged.tree.contains(above));
    (is_wanted && is_free).then_some(path)
}

/// Drops what the stage has no use for, and says whether there is something left, all libraries.
fn keep_only_libraries(staged: &StagedProject<'_>, roots: &[String], output: &Utf8Path) -> bool {
    let (wanted, others): (Vec<_>, Vec<_>) = files_in(output)
        .into_iter()
        .partition(|file| place_of(staged, roots, file).is_some());
    let are_gone = others
        .iter()
        .all(|file| fs::remove_file(output.join(file)).is_ok());
    are_gone && !wanted.is_empty() && wanted.iter().all(|file| is_library(file))
}

fn bring_back(
    staged: &StagedProject<'_>,
    roots: &[String],
    output: &Utf8Path,
) -> io::Result<Vec<String>> {
    let mut made = Vec::new();
    for file in files_in(output) {
        if let Some(path) = place_of(staged, roots, &file) {
            fs::create_dir_all(staged.stage.join(split(&path).0))?;
            fs::copy(output.join(file), staged.stage.join(&path))?;
            made.push(path);
        }
    }
    Ok(made)
}
