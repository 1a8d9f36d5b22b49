use std::collections::BTreeMap;

use hostcheck_git::{EntryKind, GitError, Overlay};
use hostcheck_testkit::TestRepo;
use proptest::prelude::*;

use crate::support::{export, git_in, seeded, snapshot, summary, tree};

#[test]
fn an_overlay_that_changes_nothing_keeps_the_id() {
    let fixture = TestRepo::new();
    fixture
        .write("a/run", "x")
        .executable("a/run")
        .write("b", "y")
        .commit("Add");
    let tree = tree(&fixture, "HEAD");
    let mut overlay = Overlay::new();
    overlay
        .write("./a/run", "x")
        .remove("absent/file")
        .remove("b/below");
    overlay.remove("b").set("b", tree.entry("b").unwrap());
    assert_eq!(tree.with(&overlay).unwrap().id(), tree.id());
    assert_ne!(
        tree.with(overlay.write_as("b", "y", hostcheck_git::EntryKind::Executable))
            .unwrap()
            .id(),
        tree.id()
    );
}

#[test]
fn an_overlaid_tree_reads_like_any_other_and_leaves_the_first_alone() {
    let fixture = TestRepo::new();
    fixture
        .write_all(&[("test/a", "a"), ("test/b", "b"), ("run", "")])
        .executable("run");
    fixture.commit("Add");
    let first = tree(&fixture, "HEAD");
    let second = first
        .with(Overlay::new().write("test/c", "c").remove("test"))
        .unwrap();
    let third = second.with(Overlay::new().write("run", "new")).unwrap();
    let changes = first.changes(&third).unwrap();
    assert_eq!(
        summary(&changes),
        ["M run", "D test/a", "D test/b", "A test/c"]
    );
    assert_eq!(changes[0].new.unwrap().kind, EntryKind::Executable);
    assert_eq!(third.read("test/c").unwrap().unwrap(), b"c");
    assert_eq!(first.read("test/c").unwrap(), None);
}

#[test]
fn a_link_on_the_way_is_replaced_and_never_written_through() {
    let fixture = TestRepo::new();
    let outside = fixture.beside("outside");
    fixture.write(outside.join("a"), "kept");
    fixture
        .symlink("test", &outside)
        .symlink("file", outside.join("a"))
        .symlink("old", &outside);
    fixture.commit("Link");
    let before = snapshot(&outside);
    let mut overlay = Overlay::new();
    overlay
        .write("test/a", "new")
        .write("file", "new")
        .remove("old/a");
    let (stage, report) = export(&fixture, &tree(&fixture, "HEAD").with(&overlay).unwrap());
    assert_eq!(snapshot(&outside), before);
    assert_eq!(fixture.read(stage.join("test/a").as_str()), "new");
    assert_eq!(fixture.read(stage.join("file").as_str()), "new");
    assert_eq!(report.outside_links, ["old"]);
}

#[test]
fn a_path_that_leaves_the_tree_or_enters_git_is_refused() {
    let fixture = TestRepo::new();
    fixture.commit("Empty");
    let tree = tree(&fixture, "HEAD");
    for path in [
        "",
        ".",
        "../x",
        "a/../../x",
        "/x",
        ".git/config",
        "a/.GIT/x",
        "a\0b",
    ] {
        let error = tree.with(Overlay::new().write(path, "")).unwrap_err();
        assert!(
            matches!(error, GitError::UnsafeEntry { .. }),
            "{path}: {error}"
        );
    }
}

/// Paths from a few names that sort differently as files and as directories.
fn files() -> impl Strategy<Value = BTreeMap<String, String>> {
    let path = prop::collection::vec(prop::sample::select(vec!["a", "a.b", "a0", "a-"]), 1..4);
    let content = prop::sample::select(vec!["x", "y"]).prop_map(String::from);
    prop::collection::btree_map(path.prop_map(|names| names.join("/")), content, 0..10)
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn changes_ids_and_exports_agree_with_git(old in files(), new in files()) {
        let fixture = TestRepo::new();
        fixture.import("main", None, "Old", &old);
        fixture.import("unit", None, "New", &new);
        let (old, new) = (tree(&fixture, "main"), tree(&fixture, "unit"));
        let changes = old.changes(&new).unwrap();
        let listed = fixture.git(&["diff", "--no-renames", "--name-status", "main", "unit"]);
        prop_assert_eq!(summary(&changes).join("\n"), listed.replace('\t', " "));

        let mut undo = Overlay::new();
        for change in &changes {
            undo.set(&change.path, change.old);
        }
        let restored = new.with(&undo).unwrap();
        prop_assert_eq!(restored.id(), old.id());
        let (stage, _) = export(&fixture, &restored);
        prop_assert_eq!(git_in(&fixture, &stage, "write-tree"), old.id().to_string());
        fixture.git(&["reset", "-q", "--hard", "main"]);
        prop_assert_eq!(snapshot(&stage), snapshot(fixture.path()));
    }
}
