use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_git::{Change, Export, ObjectId, Repository, Tree};
use hostcheck_testkit::TestRepo;
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn open(fixture: &TestRepo) -> Repository {
    Repository::open(fixture.path()).unwrap()
}

pub(crate) fn id(hex: &str) -> ObjectId {
    ObjectId::from_hex(hex).unwrap()
}

pub(crate) fn tree(fixture: &TestRepo, name: &str) -> Tree {
    let repo = open(fixture);
    repo.tree(repo.resolve(name).unwrap().commit()).unwrap()
}

pub(crate) fn unit_changes(fixture: &TestRepo) -> Vec<Change> {
    tree(fixture, "main")
        .changes(&tree(fixture, "unit"))
        .unwrap()
}

/// Each change as `A path`, `D path` or `M path`.
pub(crate) fn summary(changes: &[Change]) -> Vec<String> {
    let line = |change: &Change| match (change.old, change.new) {
        (None, _) => format!("A {}", change.path),
        (_, None) => format!("D {}", change.path),
        _ => format!("M {}", change.path),
    };
    changes.iter().map(line).collect()
}

pub(crate) fn export(fixture: &TestRepo, tree: &Tree) -> (Utf8PathBuf, Export) {
    let stage = fixture.beside("stage");
    let export = tree.export(&stage, &|| false).unwrap();
    (stage, export)
}

pub(crate) fn git_in(fixture: &TestRepo, folder: &Utf8Path, arguments: &str) -> String {
    let all: Vec<_> = ["-C", folder.as_str()]
        .into_iter()
        .chain(arguments.split(' '))
        .collect();
    fixture.git(&all)
}

#[derive(Debug, PartialEq)]
pub(crate) enum OnDisk {
    File(Vec<u8>),
    Executable(Vec<u8>),
    Link(PathBuf),
    Folder,
}

/// Everything below `root` but its `.git`.
pub(crate) fn snapshot(root: impl AsRef<Path>) -> BTreeMap<PathBuf, OnDisk> {
    let (root, mut found) = (root.as_ref(), BTreeMap::new());
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let metadata = path.symlink_metadata().unwrap();
            let state = if path == root.join(".git") {
                continue;
            } else if metadata.is_symlink() {
                OnDisk::Link(path.read_link().unwrap())
            } else if metadata.is_dir() {
                folders.push(path.clone());
                OnDisk::Folder
            } else if metadata.mode() & 0o100 != 0 {
                OnDisk::Executable(fs::read(&path).unwrap())
            } else {
                OnDisk::File(fs::read(&path).unwrap())
            };
            found.insert(path.strip_prefix(root).unwrap().to_owned(), state);
        }
    }
    found
}

/// Stores an object without git's checks, and gives its id.
pub(crate) fn raw_object(fixture: &TestRepo, kind: &str, bytes: &[u8]) -> String {
    let arguments = ["hash-object", "-w", "--literally", "--stdin", "-t", kind];
    fixture.git_with_input(&arguments, bytes)
}

/// Stores a tree of exactly these modes, names and ids.
pub(crate) fn raw_tree(fixture: &TestRepo, entries: &[(&str, impl AsRef<str>, &str)]) -> String {
    let mut bytes = Vec::new();
    for (mode, name, hex) in entries {
        bytes.extend(format!("{mode} {}\0", name.as_ref()).bytes());
        bytes.extend(id(hex).as_bytes());
    }
    raw_object(fixture, "tree", &bytes)
}

/// The tree of a new commit whose root is this tree object.
pub(crate) fn committed(fixture: &TestRepo, root: &str) -> Tree {
    tree(fixture, &fixture.git(&["commit-tree", "-m", "Raw", root]))
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}
