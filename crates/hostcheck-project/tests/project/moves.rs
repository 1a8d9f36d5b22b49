//! Packages whose folders moved.

use hostcheck_project::Moves;

use crate::support::Files;

/// The moves between two trees, each given as paths with their contents.
fn find(base: &[(&str, &'static str)], unit: &[(&str, &'static str)], declared: &[&str]) -> Moves {
    let only_in = |one: &[(&str, &'static str)], other: &[(&str, &str)]| -> Vec<(String, &str)> {
        let lacking = one
            .iter()
            .filter(|(path, _)| other.iter().all(|(known, _)| known != path));
        lacking
            .map(|(path, text)| ((*path).to_owned(), *text))
            .collect()
    };
    let (removed, added) = (only_in(base, unit), only_in(unit, base));
    Moves::find(
        &Files::new(unit).listed(),
        declared.iter().copied(),
        &removed,
        &added,
    )
}

fn folders(moves: &Moves) -> Vec<(&str, &str)> {
    let mut folders: Vec<_> = moves
        .folders()
        .iter()
        .map(|moved| (moved.from.as_str(), moved.to.as_str()))
        .collect();
    folders.sort_unstable();
    folders
}

#[test]
fn packages_that_are_laid_out_alike_are_told_apart_by_their_contents() {
    let base = [
        ("a/Cargo.toml", "1"),
        ("a/src/lib.rs", "a"),
        ("b/Cargo.toml", "2"),
        ("b/src/lib.rs", "b"),
    ];
    let unit = [
        ("x/Cargo.toml", "3"),
        ("x/src/lib.rs", "b"),
        ("y/Cargo.toml", "4"),
        ("y/src/lib.rs", "a"),
    ];
    assert_eq!(folders(&find(&base, &unit, &[])), [("a", "y"), ("b", "x")]);
}

#[test]
fn a_file_that_did_not_arrive_is_missed_in_the_new_folder() {
    let base = [("web/go.mod", ""), ("web/a.go", ""), ("web/a_test.go", "")];
    let moves = find(&base, &[("svc/web/go.mod", ""), ("svc/web/a.go", "")], &[]);
    assert_eq!(moves.of_file("web/a_test.go"), Some("svc/web/a_test.go"));
    assert_eq!(moves.old_path("svc/web/a_test.go"), "web/a_test.go");
    assert_eq!(moves.new_path("web/later_test.go"), "svc/web/later_test.go");
}

#[test]
fn what_stays_at_the_root_does_not_follow_a_package_that_leaves_it() {
    let base = [("package.json", ""), ("src/a.js", ""), ("api/pom.xml", "")];
    let moves = find(
        &base,
        &[
            ("web/package.json", ""),
            ("web/src/a.js", ""),
            ("api/pom.xml", ""),
        ],
        &[],
    );
    let paths = ["", "src/b.js", "api", "api/pom.xml"].map(|path| moves.new_path(path));
    assert_eq!(paths, ["web", "web/src/b.js", "api", "api/pom.xml"]);
}

#[test]
fn a_removed_package_did_not_move_to_an_unrelated_new_one() {
    let base = [
        ("old/package.json", "1"),
        ("old/a.js", ""),
        ("old/b.js", ""),
        ("old/a.test.js", ""),
    ];
    assert!(find(&base, &[("new/package.json", "2"), ("new/c.js", "")], &[]).is_empty());
}

#[test]
fn a_declared_folder_moves_without_a_build_file() {
    let (base, unit) = ([("job/run.sh", "")], [("jobs/nightly/run.sh", "")]);
    assert!(find(&base, &unit, &[]).is_empty());
    assert_eq!(
        folders(&find(&base, &unit, &["job"])),
        [("job", "jobs/nightly")]
    );
}
