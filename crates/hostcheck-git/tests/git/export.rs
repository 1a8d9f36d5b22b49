use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use hostcheck_git::{GitError, Overlay};
use hostcheck_testkit::TestRepo;

use crate::support::{export, git_in, snapshot, tree};

#[test]
fn an_export_is_the_commit_and_nothing_else() {
    let fixture = TestRepo::new();
    fixture
        .write("binary", (0..=255).collect::<Vec<u8>>())
        .write("empty", "");
    fixture
        .write("bin/run", "#!/bin/sh\n")
        .executable("bin/run");
    fixture
        .symlink("a/link", "../bin")
        .symlink("dangling", "absent");
    for name in [
        "-rf",
        "a b\n\"c\"",
        "back\\slash",
        "日本語",
        "aux:x.",
        ".github/x",
        "git",
        "a.git",
    ] {
        fixture.write(name, name);
    }
    #[cfg(target_os = "linux")]
    fixture.write(
        hostcheck_git::RepoPath::from(&b"\xFF\xFE"[..]).as_path(),
        "bytes",
    );
    fixture.write(".gitignore", "ignored\n").commit("Add");
    let committed = snapshot(fixture.path());
    fixture
        .write("ignored", "")
        .write("untracked", "")
        .write("empty", "edited");

    let (stage, report) = export(&fixture, &tree(&fixture, "HEAD"));
    assert_eq!(snapshot(&stage), committed);
    assert_eq!(report.files, fixture.git(&["ls-files"]).lines().count());
    assert!(report.outside_links.is_empty());
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
}

#[test]
fn a_directory_that_threads_share_is_whole() {
    let fixture = TestRepo::new();
    fixture.import(
        "main",
        None,
        "Add",
        (0..1100).map(|n| (format!("d/{n}"), n.to_string())),
    );
    let (stage, report) = export(&fixture, &tree(&fixture, "main"));
    assert_eq!(
        (report.files, snapshot(stage.join("d")).len()),
        (1100, 1100)
    );
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
}

#[test]
fn what_is_absent_is_reported() {
    let fixture = TestRepo::new();
    let oid = "0".repeat(64);
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 9\n");
    fixture
        .write("data/model.bin", &pointer)
        .write("notes", format!("See:\n{pointer}"));
    fixture.symlink("data/up", "../../x").commit("Add");
    fixture.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},libs/c", "1".repeat(40)),
    ]);
    fixture.git(&["commit", "-qm", "Add a submodule"]);
    let (stage, report) = export(&fixture, &tree(&fixture, "HEAD"));
    assert_eq!(report.submodules, ["libs/c"]);
    assert_eq!(report.lfs_pointers, ["data/model.bin"]);
    assert_eq!(report.outside_links, ["data/up"]);
    assert!(snapshot(stage.join("libs/c")).is_empty());
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
}

#[test]
fn a_folder_in_use_is_left_as_it_is() {
    let fixture = TestRepo::new();
    fixture.write("a", "committed").commit("Add");
    fixture.write("a", "precious");
    let outcome = tree(&fixture, "HEAD").export(fixture.path(), &|| false);
    assert!(matches!(outcome, Err(GitError::NotEmpty { .. })));
    assert_eq!(fixture.read("a"), "precious");
}

#[test]
fn cancelling_stops_part_way() {
    let fixture = TestRepo::generated(120);
    let (stage, asked) = (fixture.beside("stage"), AtomicUsize::new(0));
    let cancelled = || asked.fetch_add(1, Ordering::Relaxed) >= 20;
    let outcome = tree(&fixture, "main").export(&stage, &cancelled);
    assert!(matches!(outcome, Err(GitError::Cancelled)));
    assert_eq!(snapshot(stage).len(), 20);
}

#[test]
fn a_name_too_long_for_the_file_system_is_named() {
    let fixture = TestRepo::new();
    fixture.commit("Empty");
    let name = "n".repeat(300);
    let tree = tree(&fixture, "HEAD")
        .with(Overlay::new().write(&name, ""))
        .unwrap();
    let error = tree.export(fixture.beside("stage"), &|| false).unwrap_err();
    assert!(
        matches!(&error, GitError::Write { path, .. } if path.ends_with(&name)),
        "{error}"
    );
}

/// A link that appears where a directory or file is about to go is what a file system that ignores
/// case makes of a link `A` beside a directory `a`.
#[test]
fn a_name_that_is_taken_is_a_collision_and_is_not_written_through() {
    for path in ["a/file", "a"] {
        let fixture = TestRepo::new();
        fixture.write(path, "text").commit("Add");
        let (stage, outside) = (fixture.beside("stage"), fixture.beside("outside"));
        fs::create_dir(&outside).unwrap();
        let target = outside.join(if path == "a" { "file" } else { "" });
        let take_the_name = || {
            fixture.symlink(stage.join("a"), &target);
            false
        };
        let error = tree(&fixture, "HEAD")
            .export(&stage, &take_the_name)
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "the entry \"a\" is the same as another on this file system"
        );
        assert!(snapshot(outside).is_empty());
    }
}
