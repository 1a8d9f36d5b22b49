//! The export analyzer, on files in memory.

mod bad_input;
mod commonjs;
mod es_modules;
mod go;
mod python;
mod rust;

use hostcheck_exports::{Export, Exports, MemoryTree};

/// An answer in brief: `2`, or `2+1` with an optional parameter, or the kind of anything else.
fn brief(export: &Export) -> String {
    match export {
        Export::Function {
            arity, optional: 0, ..
        } => arity.to_string(),
        Export::Function {
            arity, optional, ..
        } => format!("{arity}+{optional}"),
        Export::NotAFunction { .. } => "data".into(),
        Export::Private { .. } => "private".into(),
        Export::Absent { .. } => "absent".into(),
        _ => "undecided".into(),
    }
}

/// Asks the first of the files for each name.
#[track_caller]
fn assert_exports(files: &[(&str, &str)], expected: &[(&str, &str)]) {
    let tree = MemoryTree::from_iter(files.iter().copied());
    let mut exports = Exports::new(&tree);
    let wrong: Vec<_> = expected
        .iter()
        .map(|&(name, wanted)| {
            (
                name,
                wanted,
                exports.find(files[0].0, name).expect("a path in the tree"),
            )
        })
        .filter(|(_, wanted, found)| brief(found) != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Asks each source, alone in a file, for the same name.
#[track_caller]
fn assert_each(path: &str, name: &str, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|&(wanted, source)| {
            (
                source,
                wanted,
                Exports::find_in(path, source, name).expect("a path in the tree"),
            )
        })
        .filter(|(_, wanted, found)| brief(found) != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
