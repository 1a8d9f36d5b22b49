use std::thread;

use hostcheck_git::{Entry, EntryKind, Followed, Overlay, TreeEntry};
use hostcheck_testkit::{TestRepo, generated_path};

use crate::support::{id, open, raw_object, tree};

fn paths(entries: &[TreeEntry]) -> Vec<String> {
    entries.iter().map(|entry| entry.path.to_string()).collect()
}

#[test]
fn entries_are_found_listed_and_read() {
    let fixture = TestRepo::new();
    fixture.write_all(&[("a/b/c", "deep"), ("a/d", ""), ("a.txt", "top")]);
    fixture.symlink("link", "a").commit("Add");
    let tree = tree(&fixture, "HEAD");
    assert_eq!(paths(&tree.list(".").unwrap()), ["a", "a.txt", "link"]);
    assert_eq!(paths(&tree.list("./a/").unwrap()), ["a/b", "a/d"]);
    assert_eq!(
        paths(&tree.files().unwrap()),
        ["a.txt", "a/b/c", "a/d", "link"]
    );
    assert_eq!(paths(&tree.files_under("a").unwrap()), ["a/b/c", "a/d"]);
    assert_eq!(tree.read("a/b/c").unwrap().unwrap(), b"deep");
    let blob = tree.entry("a/b/c").unwrap().unwrap().id;
    assert_eq!(open(&fixture).blob_size(blob).unwrap(), 4);
    for path in ["absent", "a", "link", "link/d", "a.txt/x", "a/../a.txt"] {
        assert_eq!(tree.read(path).unwrap(), None, "{path}");
    }
    assert_eq!(tree.list("a.txt").unwrap(), []);
}

#[test]
fn links_are_followed_as_the_file_system_would() {
    let fixture = TestRepo::new();
    fixture
        .write("a/b/file", "")
        .symlink("deep", "a/b")
        .symlink("a/root", "..");
    fixture
        .symlink("through", "deep/../b/file")
        .symlink("loop", "loop");
    fixture
        .symlink("absolute", "/a")
        .symlink("sly", "a/root/../x")
        .commit("Link");
    let tree = tree(&fixture, "HEAD");
    for path in ["through", "deep/file", "a/root/a/b/file"] {
        let found = tree.follow(path).unwrap();
        assert!(
            matches!(found, Followed::Inside(file) if file.path == "a/b/file"),
            "{path}"
        );
    }
    for path in ["absolute", "sly", "../x"] {
        assert_eq!(tree.follow(path).unwrap(), Followed::Outside, "{path}");
    }
    for path in ["loop", "absent", "through/x"] {
        assert_eq!(tree.follow(path).unwrap(), Followed::Missing, "{path}");
    }
}

#[test]
fn threads_share_a_tree_whose_blobs_are_deltas() {
    let fixture = TestRepo::new();
    let content = |index| format!("{}{index}", "a long line that every file has\n".repeat(40));
    let files = (0..120).map(|index| (generated_path(index), content(index)));
    fixture.import("main", None, "Add", files);
    fixture.git(&["repack", "-adfq"]);
    let tree = &tree(&fixture, "main");
    thread::scope(|scope| {
        for start in 0..3 {
            scope.spawn(move || {
                for index in (start..120).step_by(3) {
                    let bytes = tree.read(generated_path(index)).unwrap().unwrap();
                    assert_eq!(bytes, content(index).as_bytes());
                }
            });
        }
    });
}

#[test]
fn a_repack_does_not_disturb_an_open_repository() {
    let fixture = TestRepo::generated(120);
    let tree = tree(&fixture, "main");
    fixture.import("unit", Some("main"), "Add", [("new", "text")]);
    fixture.git(&["repack", "-adq"]);
    assert_eq!(tree.files().unwrap().len(), 120);
    let repo = tree.repository();
    let unit = repo.tree(repo.resolve("unit").unwrap().commit()).unwrap();
    assert_eq!(unit.read("new").unwrap().unwrap(), b"text");
}

#[test]
fn a_name_that_is_not_utf8_is_read_by_its_listed_spelling() {
    let fixture = TestRepo::new();
    fixture.commit("Empty");
    let link = raw_object(&fixture, "blob", b"d\xE9/caf\xE9");
    let link = Entry {
        kind: EntryKind::Symlink,
        id: id(&link),
    };
    let mut overlay = Overlay::new();
    overlay
        .write(b"d\xE9/caf\xE9", "bytes")
        .write(r"a\x41", "text")
        .copy("link", link);
    let tree = tree(&fixture, "HEAD").with(&overlay).unwrap();

    let files = tree.listed().unwrap();
    assert_eq!(files.paths(), [r"a\x41", r"d\xe9/caf\xe9", "link"]);
    let texts = files
        .paths()
        .iter()
        .map(|path| files.text(path).unwrap().unwrap());
    assert_eq!(texts.collect::<Vec<_>>(), ["text", "bytes", "bytes"]);
    assert_eq!(files.tree().list(r"d\xe9").unwrap(), [r"caf\xe9"]);
    let followed = tree.follow("link").unwrap();
    assert!(matches!(followed, Followed::Inside(file) if file.path.as_bytes() == b"d\xE9/caf\xE9"));

    let two_alike = tree.with(overlay.write(r"d\xe9/other", "")).unwrap();
    assert!(two_alike.listed().unwrap().read(r"d\xe9/other").is_err());
}
