use std::fs;
use std::time::SystemTime;

use camino::Utf8Path;
use hostcheck_testkit::TestRepo;

use crate::support::{export, git_in, snapshot, tree};

/// A commit of exactly these blobs: `git add` would convert them.
fn committed(files: &[(&str, &str)]) -> TestRepo {
    let fixture = TestRepo::new();
    fixture.import(
        "main",
        None,
        "Add",
        files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string())),
    );
    fixture
}

/// `git status`, made to read every file.
fn status(fixture: &TestRepo, stage: &Utf8Path) -> String {
    for path in snapshot(stage).keys() {
        let file = fs::File::open(stage.as_std_path().join(path)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    git_in(fixture, stage, "status --porcelain")
}

#[test]
fn files_are_converted_as_in_a_clone() {
    let root = "[attr]dos text eol=crlf\n* text=auto\n*.bat dos\n*.id ident\n*.raw binary\n\
        *.auto eol=crlf\n*.forced text\n/wide working-tree-encoding=UTF-16LE eol=crlf\n\
        /marked working-tree-encoding=UTF-16LE-BOM\n/latin working-tree-encoding=ISO-8859-1\n\
        /japanese working-tree-encoding=SHIFT-JIS\n";
    let fixture = committed(&[
        (".gitattributes", root),
        ("run.bat", "a\nb\n"),
        ("mixed.bat", "a\r\nb\n"),
        ("a.id", "$Id$\n"),
        ("a.raw", "a\r\nb\n"),
        ("text.auto", "a\n"),
        ("binary.auto", "a\0\n"),
        ("unnormalised.forced", "a\r\n"),
        ("plain", "$Id$\n"),
        ("wide", "é\n"),
        ("latin", "é\n"),
        ("japanese", "日本\n"),
        ("marked", "é\n"),
        (
            "sub/.gitattributes",
            "own.bat eol=lf\n/top dos\n*.keep binary\n",
        ),
        ("sub/own.bat", "a\n"),
        ("sub/top", "a\n"),
        ("sub/wide", "a\n"),
        ("sub/deep/top", "a\n"),
        ("sub/deep/run.bat", "a\n"),
        ("subway/top", "a\n"),
    ]);
    let clone = fixture.beside("clone");
    fixture.git(&["clone", "-q", ".", clone.as_str()]);
    let (stage, report) = export(&fixture, &tree(&fixture, "main"));
    assert_eq!(snapshot(&stage), snapshot(clone));
    assert_eq!(fs::read(stage.join("wide")).unwrap(), b"\xE9\0\r\0\n\0");
    assert!(report.unconverted.is_empty());
    assert_eq!(status(&fixture, &stage), "");

    fixture.write(stage.join("run.bat"), "edited\r\n");
    assert_eq!(status(&fixture, &stage), " M run.bat");
}

#[test]
fn a_file_that_cannot_be_encoded_is_reported() {
    let attributes = "a working-tree-encoding=no-such\n";
    let fixture = committed(&[(".gitattributes", attributes), ("a", "text\n")]);
    let (stage, report) = export(&fixture, &tree(&fixture, "main"));
    assert_eq!(report.unconverted, ["a"]);
    assert_eq!(fs::read(stage.join("a")).unwrap(), b"text\n");
    assert_eq!(status(&fixture, &stage), "");
}

#[test]
fn an_lfs_file_has_its_content_where_that_is_here_and_true() {
    // The SHA-256 of "abc".
    let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let (forged, absent) = ("1".repeat(64), "2".repeat(64));
    let pointer = |oid: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 3\n")
    };
    let fixture = committed(&[
        (".gitattributes", "*.dat filter=lfs -text\n"),
        ("data/here.dat", &pointer(abc)),
        ("forged.dat", &pointer(&forged)),
        ("absent.dat", &pointer(&absent)),
        ("untracked.txt", &pointer(abc)),
    ]);
    for oid in [abc, &forged] {
        let path = format!(".git/lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
        fixture.write(path, "abc");
    }
    let (stage, report) = export(&fixture, &tree(&fixture, "main"));
    let read = |path| fs::read_to_string(stage.join(path)).unwrap();
    assert_eq!(read("data/here.dat"), "abc");
    assert_eq!(read("forged.dat"), pointer(&forged));
    assert_eq!(
        report.lfs_pointers,
        ["absent.dat", "forged.dat", "untracked.txt"]
    );
    assert_eq!(status(&fixture, &stage), "");
}
