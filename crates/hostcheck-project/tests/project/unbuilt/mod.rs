mod extensions;
mod go;
mod rust;

use hostcheck_project::Project;
use hostcheck_project::unbuilt::{Built, unbuilt};
use hostcheck_testkit::TestFiles;

/// What is reported of the files that differ, as `path:line: cause`, joined by `; `.
fn reported(base: &TestFiles, unit: &TestFiles, runs: &[(&Project, &Built)]) -> String {
    let (base, unit) = (base.listed(), unit.listed());
    let mut paths: Vec<&str> = (base.paths().iter().chain(unit.paths()))
        .map(String::as_str)
        .collect();
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| base.read(path).expect("a read") != unit.read(path).expect("a read"));
    let found = unbuilt(&base, &unit, &paths, runs).expect("files that can be read");
    let lines = found.iter().map(|one| match one.line {
        Some(line) => format!("{}:{line}: {}", one.path, one.cause),
        None => format!("{}: {}", one.path, one.cause),
    });
    lines.collect::<Vec<_>>().join("; ")
}

fn set<T: FromIterator<String>>(words: &str) -> T {
    words.split_whitespace().map(String::from).collect()
}
