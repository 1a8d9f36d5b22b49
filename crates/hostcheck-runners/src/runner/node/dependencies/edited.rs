//! Holding the packages that npm installed against their archives in its cache.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use camino::{Utf8Path, Utf8PathBuf};
use flate2::read::GzDecoder;
use hostcheck_project::node::package::{Package, package_folders};
use hostcheck_tree::os;
use hostcheck_tree::path::split;
use hostcheck_tree::{ReadError, parallel};
use serde::Deserialize;

use super::installed::{self, MODULES};
use crate::dependencies::EditedFile;
use crate::digest::digest;
use crate::probe;
use crate::runner::report_file;
use crate::staged::StagedProject;

/// What npm writes into `node_modules` when it has installed everything.
const RECORD: &str = ".package-lock.json";
const CODE: [&str; 4] = ["js", "cjs", "mjs", "ts"];

#[derive(Default, Deserialize)]
struct Record {
    packages: HashMap<String, Recorded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Recorded {
    integrity: Option<String>,
    #[serde(default)]
    has_install_script: bool,
}

/// The edited code of the packages that the tree's own manifests name.
pub(super) fn edited_files(staged: &StagedProject<'_>) -> Result<Vec<EditedFile>, ReadError> {
    let mut recorded_folders = installed::find(staged);
    recorded_folders.retain(|one| one.real.join(RECORD).exists());
    if recorded_folders.is_empty() {
        return Ok(Vec::new());
    }
    let mut names = BTreeSet::new();
    for folder in package_folders(staged.tree) {
        let package = Package::read(staged.tree, folder)?;
        names.extend(package.dependencies().map(|(name, _)| name.to_owned()));
    }
    // A patch that is committed, as `patches/left-pad+1.3.0.patch`, is part of the project.
    let patches = staged
        .tree
        .paths()
        .iter()
        .filter(|it| it.ends_with(".patch"));
    let patches: Vec<&str> = patches.map(|it| split(it).1).collect();
    names.retain(|name| {
        let start = name.replace('/', "+") + "+";
        !patches.iter().any(|it| it.starts_with(&start))
    });
    let names: Vec<_> = names.into_iter().collect();
    let cache = probe::home(staged, "npm_config_cache", ".npm").unwrap_or_default();

    let mut edited = Vec::new();
    for modules in recorded_folders.iter().map(|one| &one.real) {
        let path = modules.join(RECORD);
        let (Ok(metadata), Ok(bytes)) = (path.metadata(), report_file::read(&path)) else {
            continue;
        };
        let record: Record = serde_json::from_slice(&bytes).unwrap_or_default();
        let installed = os::changed_at(&metadata);
        let found: Vec<_> = parallel::map(&names, |name| {
            let recorded = record.packages.get(&format!("{MODULES}/{name}"))?;
            // An install script may rewrite its package.
            let integrity = recorded
                .integrity
                .as_ref()
                .filter(|_| !recorded.has_install_script)?;
            let (archive, folder) = (archive_in(&cache, integrity)?, modules.join(name));
            has_changed_since(folder.as_std_path(), installed)
                .then(|| differing(name, &archive, &folder))?
        });
        edited.extend(found.into_iter().flatten().flatten());
    }
    Ok(edited)
}

fn archive_in(cache: &Utf8Path, integrity: &str) -> Option<Utf8PathBuf> {
    let (algorithm, hash) = integrity.split_once('-')?;
    let hash = hex::encode(STANDARD.decode(hash).ok()?);
    let place = [algorithm, hash.get(..2)?, hash.get(2..4)?, hash.get(4..)?].join("/");
    Some(cache.join("_cacache/content-v2").join(place)).filter(|it| it.is_file())
}

/// Unpacking is slow, so it waits for a file whose time of change, which no program can set back, is late.
fn has_changed_since(folder: &Path, time: (i64, i64)) -> bool {
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(it) if it.is_dir() => {
                    pending.extend((entry.file_name() != MODULES).then(|| entry.path()))
                }
                Ok(it) if os::changed_at(&it) >= time => return true,
                _ => {}
            }
        }
    }
    false
}

fn differing(name: &str, archive: &Utf8Path, folder: &Utf8Path) -> Option<Vec<EditedFile>> {
    let mut archive = tar::Archive::new(GzDecoder::new(report_file::open(archive).ok()?));
    let mut edited = Vec::new();
    for mut entry in archive.entries().ok()?.map_while(Result::ok) {
        // Every path starts with one folder, as a rule `package`.
        let path: PathBuf = entry.path().ok()?.components().skip(1).collect();
        let path = Utf8PathBuf::try_from(path).ok();
        let Some(path) = path.filter(|it| it.extension().is_some_and(|end| CODE.contains(&end)))
        else {
            continue;
        };
        let mut packed = Vec::new();
        entry.read_to_end(&mut packed).ok()?;
        // npm takes the carriage return out of a program's first line.
        let without_returns =
            |bytes: &[u8]| -> Vec<u8> { bytes.iter().copied().filter(|&it| it != b'\r').collect() };
        if let Ok(found) = report_file::read(&folder.join(&path))
            && without_returns(&found) != without_returns(&packed)
        {
            edited.push(EditedFile {
                package: name.to_owned(),
                path: format!("{name}/{path}"),
                digest: digest([found]),
            });
        }
    }
    Some(edited)
}
