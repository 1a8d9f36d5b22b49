//! How much of a large tree a decision reads.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex};

use hostcheck_project::{KnownRoles, Purpose, Roles, discover};
use hostcheck_testkit::generated_path;
use hostcheck_tree::{Files, MemoryTree, PathKind, SourceTree};

struct Watched(MemoryTree, Arc<Mutex<BTreeSet<String>>>);

impl SourceTree for Watched {
    fn kind(&self, path: &str) -> io::Result<Option<PathKind>> {
        self.0.kind(path)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.1.lock().unwrap().insert(path.to_owned());
        self.0.read(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(path)
    }
}

#[test]
fn an_ordinary_change_reads_no_source_but_its_own() {
    let own = [
        (
            "package.json",
            r#"{"scripts":{"test":"jest","lint":"eslint ."}}"#,
        ),
        ("test/sum.test.js", "it('adds', () => {});"),
        ("src/words.json", "{}"),
        ("README.md", ""),
    ];
    let source: Vec<String> = (0..2_000).map(generated_path).collect();
    let all = || source.iter().map(|path| (path.as_str(), "")).chain(own);
    let read = Arc::default();
    let tree = Watched(all().collect(), Arc::clone(&read));
    let files = Files::new(tree, all().map(|(path, _)| path.to_owned()).collect());
    let (projects, known) = (discover(&files, &[]).unwrap(), KnownRoles::default());
    read.lock().unwrap().clear();

    let roles = Roles::new(&projects, &files, &files, &known).unwrap();
    let changed = source.iter().step_by(100).map(String::as_str);
    let changed: BTreeSet<&str> = changed.chain(own.map(|(path, _)| path)).collect();
    for path in &changed {
        roles.of(Purpose::Tests, path).unwrap();
        roles.of(Purpose::Checks, path).unwrap();
    }
    let read = read.lock().unwrap();
    let others = read.iter().filter(|path| !changed.contains(path.as_str()));
    assert_eq!(others.collect::<Vec<_>>(), [""; 0]);
}
