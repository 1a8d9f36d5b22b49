//! A test's name in its file, and in its runner's spelling.

use hostcheck_syntax::rust::modules::files_in_crate;
use hostcheck_syntax::suite::TestName;
use hostcheck_tree::Files;

/// A reported test as its own file writes it.
///
/// Cargo names only the root file of a test's target, so the module path is followed from there:
/// `src/lib.rs::cart::tests::adds` is written as `src/cart.rs::tests::adds`.
pub fn as_written(files: &Files, reported: &TestName) -> TestName {
    let mut written = reported.clone();
    if !reported.file.ends_with(".rs") || reported.groups == ["doc"] {
        return written;
    }
    for depth in 1..=reported.groups.len() {
        let (modules, inside) = reported.groups.split_at(depth);
        let mut candidates = files_in_crate(&reported.file, modules).into_iter();
        if let Some(file) = candidates.find(|path| files.contains(path)) {
            (written.file, written.groups) = (file, inside.to_vec());
        }
    }
    written
}

/// Every way that a contract may name a test: by its full id, by the end of it, by a test or group
/// that holds it, or as its runner prints it. `occurrence` tells namesakes apart, from 0.
pub fn spellings(test: &TestName, occurrence: u32) -> Vec<String> {
    let unparametrised = test
        .name
        .split_once('[')
        .map(|(name, _)| name)
        .filter(|_| test.name.ends_with(']'));
    let module = test
        .file
        .strip_suffix(".py")
        .map(|path| path.replace('/', "."));
    let mut spellings = Vec::new();
    for name in [test.name.as_str()].into_iter().chain(unparametrised) {
        let path = [test.file.as_str()]
            .into_iter()
            .chain(test.groups.iter().map(String::as_str))
            .chain([name]);
        let path: Vec<&str> = path.filter(|part| !part.is_empty()).collect();
        let titles = &path[usize::from(!test.file.is_empty())..];
        spellings.push(format!(
            "{} #{}",
            path.join("::"),
            occurrence.saturating_add(1)
        ));
        spellings.extend((1..=path.len()).map(|end| path[..end].join("::")));
        spellings.extend((0..path.len()).map(|start| path[start..].join("::")));
        spellings.extend([" ", " > ", " › ", "."].map(|separator| titles.join(separator)));
        spellings.push(path.join(" > "));
        if test.file.ends_with(".go") {
            spellings.extend((1..=titles.len()).map(|end| titles[..end].join("/")));
        }
        if let Some(module) = &module {
            let class = test.groups.join(".");
            let dotted = format!("{module}.{}", titles.join("."));
            spellings.extend([
                format!("{name} ({module}.{class})"),
                format!("{name} ({dotted})"),
                dotted,
            ]);
        }
    }
    spellings
}
