//! Cargo packages that only show or measure the product, under names such as `test-apps`.

use hostcheck_tree::path::{join, relative, resolve, split};
use hostcheck_tree::{Files, Globs, ReadError, rooted};

use super::Change;
use crate::cargo::MANIFEST;
use crate::toml::Toml;

const SAMPLE_WORDS: &str = "bench benches benchmark benchmarks demo demos example examples fuzz \
    sample samples test tests";

/// Whether the package in `folder`, below the project at `root`, is no part of the product.
///
/// A name alone would take in `test-utils` and `demo-server`. So the project's manifest must not
/// lead to it, and it must be kept from the registry. The base says so, since the unit could.
pub(super) fn is_sample_package(
    change: &Change<'_>,
    root: &str,
    folder: &str,
) -> Result<bool, ReadError> {
    let own = relative(root, folder).unwrap_or_default();
    let mut words = own.split(['/', '-', '_']);
    if !words.any(|word| SAMPLE_WORDS.split_whitespace().any(|it| it == word)) {
        return Ok(false);
    }
    for files in [change.base, change.unit] {
        if is_led_to(files, root, folder)? {
            return Ok(false);
        }
    }
    let path = join(folder, MANIFEST);
    let is_new = !change.base.contains(&path);
    let manifest = Toml::read(if is_new { change.unit } else { change.base }, &path)?;
    let outer = Toml::read(change.base, &join(root, MANIFEST))?;
    let excluded = outer.words(&["package", "exclude"]).into_iter();
    let excluded = excluded.filter_map(|it| rooted(root, it.trim_matches('/')));
    Ok(*manifest.get(&["package", "publish"]) == false || Globs::new(excluded).covers(&path))
}

/// Whether the project has the package as a member, or some other package names its folder.
fn is_led_to(files: &Files, root: &str, folder: &str) -> Result<bool, ReadError> {
    let outer = Toml::read(files, &join(root, MANIFEST))?;
    let members = outer.words(&["workspace", "members"]).into_iter();
    if Globs::new(members.filter_map(|it| rooted(root, it))).matches(folder) {
        return Ok(true);
    }
    let manifests = files.paths().iter();
    for path in manifests.filter(|path| split(path).1 == MANIFEST) {
        let from = split(path).0;
        if leads_to(Toml::read(files, path)?.get(&[]), from, folder) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a `path` key at any depth of a manifest in `from` is `folder`.
fn leads_to(value: &serde_json::Value, from: &str, folder: &str) -> bool {
    let path = value["path"].as_str();
    let mut inner = value.as_object().into_iter().flat_map(|it| it.values());
    path.and_then(|it| resolve(from, it))
        .is_some_and(|it| it == folder)
        || inner.any(|it| leads_to(it, from, folder))
}
