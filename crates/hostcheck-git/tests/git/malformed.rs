//! Trees that git would never write.

use hostcheck_git::{EntryKind, GitError, Limit, Tree, TreeFault};
use hostcheck_testkit::TestRepo;

use crate::support::{OnDisk, committed, export, raw_object, raw_tree, snapshot};

/// The errors from listing, comparing and exporting `tree`, and from the status with it as `HEAD`.
/// The export must not have begun.
fn refusals(fixture: &TestRepo, tree: &Tree) -> [GitError; 4] {
    let empty = committed(fixture, &raw_object(fixture, "tree", b""));
    fixture.write(".git/HEAD", format!("{}\n", tree.commit()));
    let errors = [
        tree.repository().uncommitted().unwrap_err(),
        tree.files().unwrap_err(),
        empty.changes(tree).unwrap_err(),
        tree.export(fixture.beside("stage"), &|| false).unwrap_err(),
    ];
    assert!(!fixture.beside("stage").exists());
    errors
}

#[test]
fn names_that_leave_the_folder_or_spell_git_are_refused_at_any_depth() {
    let fixture = TestRepo::new();
    let blob = raw_object(&fixture, "blob", b"text");
    let inner = raw_tree(&fixture, &[("100644", "config", &blob)]);
    for name in [
        "..",
        ".",
        "",
        "../x",
        "/x",
        "a/b",
        ".git",
        ".GiT",
        ".git ",
        "GIT~1",
        ".g\u{200c}it",
        "\u{feff}.git",
    ] {
        let bad = raw_tree(&fixture, &[("40000", name, &inner)]);
        let tree = committed(&fixture, &raw_tree(&fixture, &[("40000", "src", &bad)]));
        for error in refusals(&fixture, &tree) {
            let is_named = matches!(&error, GitError::UnsafeEntry { path, fault: TreeFault::ForbiddenName } if *path == name);
            assert!(is_named, "{name:?}: {error}");
        }
    }
}

#[test]
fn a_link_and_a_directory_of_one_name_are_refused() {
    let fixture = TestRepo::new();
    let target = raw_object(&fixture, "blob", fixture.beside("").as_str().as_bytes());
    let inner = raw_tree(&fixture, &[("100644", "escaped", &target)]);
    let entries = [
        ("120000", "a", &*target),
        ("100644", "a.b", &target),
        ("40000", "a", &inner),
    ];
    let tree = committed(&fixture, &raw_tree(&fixture, &entries));
    for error in refusals(&fixture, &tree) {
        assert_eq!(
            error.to_string(),
            "the entry \"a\" is in its directory twice"
        );
    }
}

fn bomb(fixture: &TestRepo, leaf: (&str, &str), width: usize, name: &str, levels: usize) -> Tree {
    let (mut mode, mut id) = (leaf.0, leaf.1.to_owned());
    for _ in 0..levels {
        let entries: Vec<_> = (0..width)
            .map(|n| (mode, format!("{name}{n}"), &*id))
            .collect();
        (mode, id) = ("40000", raw_tree(fixture, &entries));
    }
    committed(fixture, &id)
}

#[test]
fn a_tree_bomb_is_refused_before_anything_is_written() {
    let fixture = TestRepo::new();
    let (blob, empty) = (
        raw_object(&fixture, "blob", b""),
        raw_object(&fixture, "tree", b""),
    );
    for (tree, limit) in [
        (
            bomb(&fixture, ("100644", &blob), 10, "d", 12),
            Limit::Entries,
        ),
        (
            bomb(&fixture, ("40000", &empty), 10, "d", 12),
            Limit::Entries,
        ),
        (
            bomb(&fixture, ("100644", &blob), 10, &"d".repeat(200), 6),
            Limit::PathBytes,
        ),
        (bomb(&fixture, ("100644", &blob), 1, "d", 258), Limit::Depth),
    ] {
        for error in refusals(&fixture, &tree) {
            assert!(
                matches!(error, GitError::TooLarge(found) if found == limit),
                "{error}"
            );
        }
    }
}

#[test]
fn one_big_blob_under_many_names_is_refused_early() {
    let fixture = TestRepo::new();
    let blob = raw_object(&fixture, "blob", &vec![0; 1 << 20]);
    let (tree, stage) = (
        bomb(&fixture, ("100644", &blob), 200, "d", 2),
        fixture.beside("stage"),
    );
    let error = tree.export(&stage, &|| false).unwrap_err();
    assert!(
        matches!(error, GitError::TooLarge(Limit::ExportBytes)),
        "{error}"
    );
    assert!(snapshot(stage).values().all(|made| *made == OnDisk::Folder));
}

#[test]
fn a_blob_that_claims_gibibytes_is_not_read() {
    let fixture = TestRepo::new();
    let blob = "1".repeat(40);
    // A zlib stream of one stored block, which stops short after the object's header.
    let mut stream = b"\x78\x01\x00\xFF\x00\x00\xFFblob 3000000000\0".to_vec();
    stream.resize(262, b'x');
    fixture.write(format!(".git/objects/11/{}", &blob[2..]), stream);
    let tree = committed(&fixture, &raw_tree(&fixture, &[("100644", "a", &blob)]));
    let error = tree.read("a").unwrap_err();
    assert!(
        matches!(error, GitError::TooLarge(Limit::ObjectBytes)),
        "{error}"
    );
}

#[test]
fn unsorted_entries_old_modes_and_empty_directories_are_read_as_git_reads_them() {
    let fixture = TestRepo::new();
    let (blob, empty) = (
        raw_object(&fixture, "blob", b"x"),
        raw_object(&fixture, "tree", b""),
    );
    let entries = [
        ("100664", "z", &*blob),
        ("040000", "empty", &empty),
        ("100775", "a", &blob),
    ];
    let tree = committed(&fixture, &raw_tree(&fixture, &entries));
    let kind = |path| tree.entry(path).unwrap().unwrap().kind;
    assert_eq!(
        (kind("z"), kind("a")),
        (EntryKind::File, EntryKind::Executable)
    );
    let (stage, _) = export(&fixture, &tree);
    assert_eq!(snapshot(stage).keys().collect::<Vec<_>>(), ["a", "z"]);
}

#[test]
fn an_entry_that_is_not_what_it_claims_is_an_error() {
    let fixture = TestRepo::new();
    let (blob, garbage) = (
        raw_object(&fixture, "blob", b"x"),
        raw_object(&fixture, "tree", b"1 x"),
    );
    for (mode, id, words) in [
        ("40000", &blob, "it is a blob, not a tree"),
        ("100644", &garbage, "it is a tree, not a blob"),
        ("40000", &garbage, "not a valid tree"),
        ("100644", &"1".repeat(40), "is missing"),
    ] {
        let tree = committed(&fixture, &raw_tree(&fixture, &[(mode, "a", id)]));
        let error = tree.export(fixture.beside(words), &|| false).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
