use std::collections::BTreeMap;
use std::process::Command;

use hostcheck_shrink::{ChangeKind, Comparison, Graft, SourceFile, TestName, compare};

pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

pub(crate) fn comparison(before: Files<'_>, after: Files<'_>) -> Comparison {
    fn sources<'a>(files: Files<'a>) -> Vec<SourceFile<'a>> {
        files
            .iter()
            .map(|&(path, text)| SourceFile {
                path,
                bytes: text.as_bytes(),
            })
            .collect()
    }
    compare(&sources(before), &sources(after))
}

#[track_caller]
pub(crate) fn losses(before: Files<'_>, after: Files<'_>) -> Vec<ChangeKind> {
    let comparison = comparison(before, after);
    assert_eq!(comparison.unreadable(), []);
    comparison
        .changes()
        .iter()
        .map(|change| change.kind)
        .filter(|kind| kind.is_loss())
        .collect()
}

/// One file at the base, to try edits on.
pub(crate) struct Base<'a>(pub(crate) &'a str, pub(crate) &'a str);

impl Base<'_> {
    #[track_caller]
    pub(crate) fn with(&self, old: &str, new: &str) -> String {
        assert!(self.1.contains(old), "no {old:?} to replace");
        self.1.replacen(old, new, 1)
    }

    pub(crate) fn against(&self, text: &str) -> Comparison {
        comparison(&[(self.0, self.1)], &[(self.0, text)])
    }

    #[track_caller]
    pub(crate) fn becomes(&self, text: &str, expected: &[ChangeKind]) {
        let found = losses(&[(self.0, self.1)], &[(self.0, text)]);
        assert_eq!(
            found,
            expected,
            "{text}\n{:#?}",
            self.against(text)
                .changes()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
        );
    }

    #[track_caller]
    pub(crate) fn edit(&self, old: &str, new: &str, expected: &[ChangeKind]) {
        self.becomes(&self.with(old, new), expected);
    }
}

/// `file > group > name`
pub(crate) fn name(id: &str) -> TestName {
    let mut parts: Vec<_> = id.split(" > ").map(str::to_owned).collect();
    let (name, file) = (parts.pop().unwrap_or_default(), parts.remove(0));
    TestName {
        file,
        groups: parts,
        name,
    }
}

pub(crate) fn reader(files: Files<'_>) -> impl Fn(&str) -> Option<Vec<u8>> {
    move |path| {
        files
            .iter()
            .find(|file| file.0 == path)
            .map(|file| file.1.as_bytes().to_vec())
    }
}

pub(crate) struct Grafted {
    pub(crate) graft: Graft,
    pub(crate) tree: BTreeMap<String, String>,
}

pub(crate) fn grafted(base: Files<'_>, unit: Files<'_>, exempt: &[&str]) -> Grafted {
    let (was, now) = (reader(base), reader(unit));
    let mut changed: Vec<_> = base
        .iter()
        .chain(unit)
        .map(|file| file.0)
        .filter(|path| was(path) != now(path))
        .collect();
    changed.sort_unstable();
    changed.dedup();
    let graft = hostcheck_shrink::graft(&changed, &was, &now, &|test| {
        exempt.iter().any(|id| name(id) == *test)
    });
    let mut tree: BTreeMap<_, _> = unit
        .iter()
        .map(|&(path, text)| (path.to_owned(), text.to_owned()))
        .collect();
    for (path, bytes) in &graft.files {
        match bytes {
            Some(bytes) => tree.insert(path.clone(), String::from_utf8_lossy(bytes).into_owned()),
            None => tree.remove(path),
        };
    }
    Grafted { graft, tree }
}

impl Grafted {
    /// Compiles the crate's unit tests and runs them: `tests::adds ... ok`, sorted.
    #[track_caller]
    pub(crate) fn run(&self) -> Vec<String> {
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
