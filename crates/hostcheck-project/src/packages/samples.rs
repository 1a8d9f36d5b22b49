//! Folder names that suggest that what lies inside is no part of the repository's own work.

/// Samples and test data. Evidence can show that such a folder is a package after all.
const SAMPLE_FOLDERS: &[&str] = &[
    "demo",
    "demos",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "playground",
    "sample",
    "samples",
    "template",
    "templates",
    "test-data",
    "test-fixtures",
    "test_data",
    "testdata",
];
/// Other people's code that is kept in the repository.
const VENDOR_FOLDERS: [&str; 3] = ["third-party", "third_party", "vendor"];
/// What a package manager fills.
const INSTALL_FOLDERS: [&str; 4] = ["bower_components", "node_modules", "site-packages", "venv"];

pub(super) fn is_sample_name(name: &str) -> bool {
    SAMPLE_FOLDERS.contains(&name.trim_matches('_'))
}

pub(super) fn is_vendor_name(name: &str) -> bool {
    VENDOR_FOLDERS.contains(&name.trim_matches('_'))
}

pub(super) fn is_install_name(name: &str) -> bool {
    INSTALL_FOLDERS.contains(&name.trim_matches('_'))
}

pub(super) fn is_test_folder_name(name: &str) -> bool {
    ["test", "tests", "spec"].contains(&name.trim_matches('_'))
}

/// Whether, by names alone, `folder` is hidden or lies in samples or other people's code.
/// [`PackageMap::leaves_out`](super::PackageMap::leaves_out) weighs the evidence too.
pub fn is_skipped(folder: &str) -> bool {
    folder.split('/').any(|name| {
        name.starts_with('.')
            || is_sample_name(name)
            || is_vendor_name(name)
            || is_install_name(name)
    })
}
