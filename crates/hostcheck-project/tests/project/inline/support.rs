use std::collections::BTreeMap;
use std::process::Command;

use hostcheck_project::inline::{InlineTests, restore};
use hostcheck_shrink::pair_tests;
use hostcheck_syntax::suite::TestName;
use hostcheck_tree::Files;

type Texts<'a> = &'a [(&'a str, &'a str)];

pub(super) const FEE: &str = "pub fn fee() -> u32 { 7 }\n";
pub(super) const TESTS: &str = "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn charges() { assert_eq!(fee(), 7); }\n}\n";

pub(super) fn tree(files: Texts<'_>) -> Files {
    files.iter().copied().collect()
}

/// `file > group > name`
pub(super) fn name(id: &str) -> TestName {
    let parts: Vec<_> = id.split(" > ").map(str::to_owned).collect();
    let [file, groups @ .., name] = &parts[..] else {
        panic!("{id} has no file")
    };
    TestName {
        file: file.clone(),
        groups: groups.to_vec(),
        name: name.clone(),
    }
}

pub(super) struct Restored {
    pub(super) inline: InlineTests,
    pub(super) tree: BTreeMap<String, String>,
}

pub(super) fn restored(base: Texts<'_>, unit: Texts<'_>, exempt: &[&str]) -> Restored {
    let (was, now) = (tree(base), tree(unit));
    let mut changed: Vec<_> = base
        .iter()
        .chain(unit)
        .map(|file| file.0)
        .filter(|path| was.read(path).unwrap() != now.read(path).unwrap())
        .collect();
    changed.sort_unstable();
    changed.dedup();
    let inline = restore(
        &changed,
        &was,
        &now,
        &|test| exempt.iter().any(|id| name(id) == *test),
        pair_tests,
    )
    .unwrap();
    let mut tree: BTreeMap<_, _> = unit
        .iter()
        .map(|&(path, text)| (path.to_owned(), text.to_owned()))
        .collect();
    for (path, bytes) in &inline.files {
        match bytes {
            Some(bytes) => tree.insert(path.clone(), String::from_utf8_lossy(bytes).into_owned()),
            None => tree.remove(path),
        };
    }
    Restored { inline, tree }
}

impl Restored {
    /// Compiles the crate's unit tests and runs them: `tests::adds ... ok`, sorted.
    #[track_caller]
    pub(super) fn run(&self) -> Vec<String> {
        let folder = hostcheck_testkit::Scratch::new();
        for (path, text) in &self.tree {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().expect("a folder")).expect("a new folder");
            std::fs::write(path, text).expect("a new file");
        }
        let arguments = [
            "--edition=2021",
            "--test",
            "-Cdebuginfo=0",
            "src/lib.rs",
            "-o",
            "suite",
        ];
        let build = Command::new("rustc")
            .args(arguments)
            .current_dir(folder.path())
            .output()
            .expect("rustc");
        assert!(
            build.status.success(),
            "{}\n{:#?}",
            String::from_utf8_lossy(&build.stderr),
            self.tree
        );
        let run = Command::new(folder.path().join("suite"))
            .output()
            .expect("the suite");
        let output = String::from_utf8_lossy(&run.stdout);
        let results = output
            .lines()
            .filter(|line| line.contains(" ... "))
            .filter_map(|line| line.strip_prefix("test "));
        let mut results: Vec<_> = results.map(str::to_owned).collect();
        results.sort();
        results
    }
}
