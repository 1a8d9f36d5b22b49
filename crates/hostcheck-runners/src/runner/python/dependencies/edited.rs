//! Holding installed packages against the hashes in their `RECORD` files.

use std::collections::BTreeMap;
use std::fs;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;
use hostcheck_tree::parallel;
use sha2::{Digest, Sha256};

use crate::dependencies::EditedFile;
use crate::runner::report_file;

/// What one package's record says of one module.
struct Recorded {
    package: String,
    hash: String,
    size: u64,
    /// When the record was last changed, which is when the package was installed.
    installed: (i64, i64),
}

/// The modules in a folder of packages that match no record of them.
pub(super) fn edited_files(folder: &Utf8Path) -> Vec<EditedFile> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let infos: Vec<Utf8PathBuf> = entries
        .map(|it| it.into_path())
        .filter(|it| it.extension() == Some("dist-info"))
        .collect();
    let records: Vec<_> = parallel::map(&infos, |info| read_record(info).unwrap_or_default());
    // Several packages may bring one file, and the last to be installed wins.
    let mut modules = BTreeMap::<String, Vec<Recorded>>::new();
    for (path, recorded) in records.into_iter().flatten() {
        modules.entry(path).or_default().push(recorded);
    }
    let modules: Vec<_> = modules.into_iter().collect();
    let edited: Vec<_> =
        parallel::map(&modules, |(path, records)| if_edited(folder, path, records));
    edited.into_iter().flatten().collect()
}

fn read_record(info: &Utf8Path) -> Option<Vec<(String, Recorded)>> {
    // conda writes its own paths into files after their record is made.
    if fs::read_to_string(info.join("INSTALLER")).is_ok_and(|it| it.trim() == "conda") {
        return None;
    }
    let record = info.join("RECORD");
    let (metadata, package) = (record.metadata().ok()?, info.file_stem()?);
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(report_file::open(&record).ok()?);
    let module = |(path, hash, size): (String, String, u64)| {
        let recorded = Recorded {
            package: package.to_owned(),
            hash: hash
                .strip_prefix("sha256=")?
                .trim_end_matches('=')
                .to_owned(),
            size,
            installed: os::changed_at(&metadata),
        };
        (path.ends_with(".py") && !path.starts_with(['.', '/'])).then_some((path, recorded))
    };
    Some(
        rows.into_deserialize()
            .flatten()
            .filter_map(module)
            .collect(),
    )
}

/// Only a file that has another size, or that changed after its record, is read. No program can
/// set that time back.
fn if_edited(folder: &Utf8Path, path: &str, records: &[Recorded]) -> Option<EditedFile> {
    let file = folder.join(path);
    let metadata = file.metadata().ok()?;
    let changed = os::changed_at(&metadata);
    if records
        .iter()
        .any(|it| it.size == metadata.len() && changed < it.installed)
    {
        return None;
    }
    let hash = Sha256::digest(report_file::read(&file).ok()?);
    let (digest, as_hex) = (URL_SAFE_NO_PAD.encode(hash), hex::encode(hash));
    let package = records.first()?.package.clone();
    records
        .iter()
        .all(|it| it.hash != digest && it.hash != as_hex)
        .then(|| EditedFile {
            package,
            path: path.to_owned(),
            digest,
        })
}
