use hostcheck_git::{EntryKind, RepoPath, added_lines};
use hostcheck_testkit::TestRepo;

use crate::support::{summary, unit_changes};

#[test]
fn content_mode_and_kind_all_count() {
    let fixture = TestRepo::new();
    for path in [
        "edited",
        "removed/deep/a",
        "run",
        "link",
        "to-folder",
        "to-file/a",
        "same/a",
        "to-file.txt",
    ] {
        fixture.write(path, "same");
    }
    fixture.commit_base();
    fixture
        .write("edited", "new")
        .remove("removed")
        .executable("run");
    fixture.remove("link").symlink("link", "same");
    fixture.remove("to-folder").write("to-folder/a", "same");
    fixture
        .remove("to-file")
        .write("to-file", "same")
        .write("to-file.txt", "");
    fixture.commit("Change");
    let changes = unit_changes(&fixture);
    assert_eq!(
        summary(&changes),
        [
            "M edited",
            "M link",
            "D removed/deep/a",
            "M run",
            "A to-file",
            "M to-file.txt",
            "D to-file/a",
            "D to-folder",
            "A to-folder/a"
        ]
    );
    let (old, new) = (changes[1].old.unwrap(), changes[1].new.unwrap());
    assert_eq!(
        (old.kind, new.kind, old.id),
        (EntryKind::File, EntryKind::Symlink, new.id)
    );
    assert_eq!(changes[3].new.unwrap().kind, EntryKind::Executable);
}

#[test]
fn a_move_out_of_a_prefix_is_a_removal_there() {
    let fixture = TestRepo::new();
    fixture.write("vendor/a", "text").commit_base();
    fixture.rename("vendor/a", "src/a").commit("Move");
    assert_eq!(summary(&unit_changes(&fixture)), ["A src/a", "D vendor/a"]);
}

#[test]
fn names_that_git_would_quote_are_exact_bytes() {
    let fixture = TestRepo::new();
    fixture.commit_base();
    let blob = fixture.git_with_input(&["hash-object", "-w", "--stdin"], b"");
    let names: [&[u8]; 3] = [b"vendor/\"a\tb\n\"", "vendor/é".as_bytes(), b"vendor/\xFF"];
    for name in names {
        let line = [format!("100644 {blob}\t").as_bytes(), name, b"\0"].concat();
        fixture.git_with_input(&["update-index", "-z", "--index-info"], &line);
    }
    fixture.git(&["commit", "-qm", "Add"]);
    let changes = unit_changes(&fixture);
    assert_eq!(
        changes
            .iter()
            .map(|c| c.path.as_bytes())
            .collect::<Vec<_>>(),
        names
    );
    assert!(changes.iter().all(|change| change.path.is_under("vendor")));
    assert_eq!(changes[2].path.to_string(), r"vendor/\xff");
}

#[test]
fn an_unchanged_subtree_is_not_read() {
    let fixture = TestRepo::new();
    fixture.write("big/a", "1").write("b", "1").commit_base();
    fixture.write("b", "2").commit("Edit");
    let big = fixture.git(&["rev-parse", "HEAD:big"]);
    fixture.remove(format!(".git/objects/{}/{}", &big[..2], &big[2..]));
    assert_eq!(summary(&unit_changes(&fixture)), ["M b"]);
}

#[test]
fn prefixes_match_whole_components() {
    let path = RepoPath::from("vendor/lib/a.js");
    for prefix in ["", "vendor", "vendor/", "./vendor//lib", "vendor/lib/a.js"] {
        assert!(path.is_under(prefix), "{prefix}");
    }
    for prefix in ["vend", "vendor/li", "lib", "vendor/lib/a.js/x"] {
        assert!(!path.is_under(prefix), "{prefix}");
    }
}

#[test]
fn added_lines_are_numbered_in_the_new_blob() {
    assert_eq!(added_lines(b"a\nb\nc\nd\n", b"x\na\nc\nD\ny"), [1..2, 4..6]);
    assert_eq!(added_lines(b"", b"a\n\0b\n").pop(), Some(1..3));
    assert_eq!(added_lines(b"a\nb\n", b"a\n"), []);
    assert_eq!(added_lines(b"a\nb", b"\xEF\xBB\xBFa\r\nb\r\n"), []);
}
