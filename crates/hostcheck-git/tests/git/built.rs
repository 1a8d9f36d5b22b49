//! Worktrees, patches and merges, each held against the tree that git makes.

use std::fs;

use hostcheck_git::{GitError, Tree};
use hostcheck_testkit::TestRepo;

use crate::support::{export, snapshot, summary, tree};

fn numbers(range: std::ops::Range<u32>) -> String {
    range.map(|n| format!("line {n}\n")).collect()
}

fn noise(seed: u8) -> Vec<u8> {
    (0..3000_u32).map(|n| (n * n / 7) as u8 ^ seed).collect()
}

fn project() -> TestRepo {
    let fixture = TestRepo::new();
    fixture
        .write_all(&[
            (".gitignore", "build/\n*.log\n"),
            ("src/long.txt", &numbers(0..40)),
            ("src/moved.txt", &numbers(100..140)),
            ("gone/only.txt", "x\n"),
            ("run.sh", "true\n"),
            ("becomes-a-link", "x\n"),
            ("becomes-a-folder", "y\n"),
            ("windows.txt", "one\r\ntwo\r\n"),
            ("build/kept.txt", "old\n"),
        ])
        .write("logo.bin", noise(0))
        .git(&["add", "--force", "build/kept.txt"]);
    fixture.commit_base();
    fixture
}

fn change_everything(fixture: &TestRepo) {
    let mut logo = noise(0);
    logo[1500] ^= 1;
    fixture
        .replace("src/long.txt", "line 3\n", "line three\n")
        .append("src/long.txt", "no newline")
        .rename("src/moved.txt", "lib/moved.txt")
        .replace("lib/moved.txt", "line 120\n", "")
        .remove("gone")
        .executable("run.sh")
        .remove("becomes-a-link")
        .symlink("becomes-a-link", "run.sh")
        .remove("becomes-a-folder")
        .write("becomes-a-folder/inner", "z\n")
        .write("windows.txt", "one\r\n2\r\n")
        .write("build/kept.txt", "new\n")
        .write("build/out.txt", "ignored")
        .write("debug.log", "ignored")
        .write("new/deep/café \"x\".txt", "-- a\n@@ -1 +1 @@\n")
        .write("new/empty", "")
        .write("new.bin", noise(9))
        .write("logo.bin", logo);
}

fn staged(fixture: &TestRepo) -> String {
    fixture.git(&["add", "--all"]);
    fixture.git(&["write-tree"])
}

fn worktree(fixture: &TestRepo) -> Tree {
    tree(fixture, "HEAD").with_worktree(&[]).unwrap()
}

fn output(fixture: &TestRepo, arguments: &[&str]) -> Vec<u8> {
    let output = fixture.git_command().args(arguments).output().unwrap();
    output.stdout
}

#[test]
fn a_worktree_is_what_git_would_add_and_nothing_is_written() {
    let fixture = project();
    assert_eq!(worktree(&fixture).id(), tree(&fixture, "HEAD").id());
    change_everything(&fixture);
    let before = snapshot(fixture.path().join(".git"));
    let built = worktree(&fixture);
    assert_eq!(snapshot(fixture.path().join(".git")), before);
    let (stage, _) = export(&fixture, &built);
    assert_eq!(fs::read(stage.join("new.bin")).unwrap(), noise(9));
    assert_eq!(built.id().to_string(), staged(&fixture));
}

#[test]
fn a_flag_in_the_index_hides_no_edit() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let fixture = project();
        fixture.git(&["update-index", flag, "run.sh"]);
        fixture.write("run.sh", "exit\n");
        assert_eq!(
            worktree(&fixture).read("run.sh").unwrap().unwrap(),
            b"exit\n",
            "{flag}"
        );
    }
}

#[test]
fn a_sparse_checkout_deletes_nothing() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let fixture = project();
        fixture.git(&["sparse-checkout", "set", index, "gone"]);
        assert!(!fixture.path().join("src").exists());
        assert_eq!(
            worktree(&fixture).id(),
            tree(&fixture, "HEAD").id(),
            "{index}"
        );
    }
}

#[test]
fn a_folder_that_became_a_link_is_not_read_through() {
    let fixture = project();
    fixture.rename("src", "real").symlink("src", "real");
    assert_eq!(worktree(&fixture).id().to_string(), staged(&fixture));
}

#[test]
fn line_ends_and_lfs_files_are_read_as_git_would() {
    // The SHA-256 of `abc`.
    let oid = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 3\n");
    let fixture = TestRepo::new();
    fixture.write_all(&[
        (".gitattributes", "*.dat filter=lfs -text\n"),
        ("a/.gitattributes", "*.txt text eol=crlf\n"),
        ("a/b/same.txt", "one\r\n"),
        ("model.dat", &pointer),
    ]);
    fixture.commit_base();
    fixture.write("a/b/new.txt", "two\r\n");
    let wanted = staged(&fixture);
    fixture.write("model.dat", "abc");
    assert_eq!(worktree(&fixture).id().to_string(), wanted);
    fixture.write("model.dat", "abd");
    assert_eq!(
        worktree(&fixture).read("model.dat").unwrap().unwrap(),
        b"abd"
    );
}

#[test]
fn a_submodule_is_at_the_commit_that_is_checked_out() {
    let (inner, fixture) = (TestRepo::new(), project());
    let first = inner.write("a", "1").commit("One");
    inner.write("a", "2").commit("Two");
    let add = ["-c", "protocol.file.allow=always", "submodule", "-q", "add"];
    fixture.git(&[&add[..], &[inner.path().as_str(), "data"]].concat());
    fixture.commit("Add");
    fixture.git(&["-C", "data", "checkout", "-q", &first]);
    let built = worktree(&fixture);
    let patched = tree(&fixture, "HEAD")
        .patched(&output(&fixture, &["diff"]))
        .unwrap();
    assert_ne!(built.id(), tree(&fixture, "HEAD").id());
    assert_eq!(built.id().to_string(), staged(&fixture));
    assert_eq!(patched.id(), built.id());
}

#[test]
fn each_way_of_writing_a_patch_gives_gits_tree() {
    let fixture = project();
    change_everything(&fixture);
    fixture.commit("Change");
    fixture
        .rename("src/long.txt", "src/longer.txt")
        .commit("Move\n\n@@ -1 +1 @@ is no hunk here");
    let (base, wanted) = (tree(&fixture, "main"), tree(&fixture, "unit").id());
    for arguments in [
        &["diff", "--binary", "main"][..],
        &["diff", "--binary", "--no-renames", "-U1", "main"],
        &["diff", "--binary", "--no-prefix", "main"],
        &["diff", "--binary", "-C", "-C", "main"],
        &["format-patch", "--stdout", "--cover-letter", "main"],
    ] {
        let patch = output(&fixture, arguments);
        assert_eq!(base.patched(&patch).unwrap().id(), wanted, "{arguments:?}");
    }
    assert_eq!(base.patched(b" \n").unwrap().id(), base.id());
}

const SMALL: &str = "--- a/run.sh\n+++ b/run.sh\n@@ -5 +5 @@\n-true\n+false\n";

#[test]
fn a_patch_as_people_save_it_applies() {
    let fixture = project();
    let wide = [0xFEFF].into_iter().chain(SMALL.encode_utf16());
    for saved in [
        SMALL.into(),
        SMALL.trim_end().into(),
        SMALL.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{SMALL}").into_bytes(),
        format!("Here it is:\n\n```diff\n{SMALL}```\n").into_bytes(),
        wide.flat_map(u16::to_le_bytes).collect(),
    ] {
        let patched = tree(&fixture, "main").patched(&saved).unwrap();
        assert_eq!(patched.read("run.sh").unwrap().unwrap(), b"false\n");
    }
}

#[test]
fn a_patch_that_does_not_fit_is_refused_with_its_file() {
    let fixture = project();
    fixture.write("logo.bin", noise(1));
    let binary = String::from_utf8(output(&fixture, &["diff", "--binary"])).unwrap();
    let marker = String::from_utf8(output(&fixture, &["diff"])).unwrap();
    let mut cut: Vec<_> = binary.lines().collect();
    cut.remove(cut.iter().position(|line| line.is_empty()).unwrap() - 1);
    for (patch, file, words) in [
        (SMALL.replace("-true", "-other"), Some("run.sh"), "hunk #1"),
        (
            SMALL.replace("run.sh", "none"),
            Some("none"),
            "no such file",
        ),
        (
            "--- /dev/null\n+++ b/run.sh\n@@ -0,0 +1 @@\n+x\n".into(),
            Some("run.sh"),
            "already",
        ),
        (
            "--- a/src/long.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-line 0\n".into(),
            Some("src/long.txt"),
            "holds more",
        ),
        (
            format!("{SMALL}stray\n@@ -9 +9 @@\n-a\n+b\n"),
            None,
            "1 of its 2 hunks",
        ),
        (
            format!("{SMALL}Only in a/gone: only.txt\n"),
            None,
            "diff -ruN",
        ),
        ("no patch".into(), None, "no "),
        (marker, Some("logo.bin"), "--binary"),
        (
            binary.replace("logo.bin", "run.sh"),
            Some("run.sh"),
            "another file",
        ),
        (cut.join("\n") + "\n\n", Some("logo.bin"), "damaged"),
    ] {
        match tree(&fixture, "main").patched(patch.as_bytes()) {
            Err(GitError::Patch { path, cause }) => {
                assert_eq!(path.as_ref().and_then(|it| it.to_str()), file, "{cause}");
                assert!(cause.contains(words), "{cause}");
            }
            other => panic!("{patch}: {other:?}"),
        }
    }
    for path in ["../outside", ".git/config"] {
        let patch = format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n");
        let refused = tree(&fixture, "main").patched(patch.as_bytes());
        assert!(
            matches!(refused, Err(GitError::Patch { path: Some(_), .. })),
            "{path}"
        );
    }
}

#[test]
fn a_merge_is_gits_even_across_a_rename_and_of_uncommitted_work() {
    let fixture = project();
    let ancestor = tree(&fixture, "main");
    fixture.checkout("main");
    fixture.replace("src/long.txt", "line 20\n", "twenty\n");
    fixture
        .replace("src/moved.txt", "line 101\n", "edited\n")
        .commit("Move on");
    fixture.checkout("unit");
    change_everything(&fixture);
    let before = snapshot(fixture.path().join(".git"));
    let merged = worktree(&fixture)
        .merged_into(&tree(&fixture, "main"), &ancestor)
        .unwrap();
    assert_eq!(snapshot(fixture.path().join(".git")), before);
    let (stage, _) = export(&fixture, &merged);
    assert!(
        fs::read_to_string(stage.join("lib/moved.txt"))
            .unwrap()
            .contains("edited")
    );
    fixture.commit("Change");
    assert_eq!(
        merged.id().to_string(),
        fixture.git(&["merge-tree", "--write-tree", "main", "unit"])
    );
}

#[test]
fn a_conflict_names_its_files_and_only_the_base_can_ask_for_a_union() {
    for (asking, conflicts) in [
        ("unit", &["gone/only.txt", "run.sh"][..]),
        ("main", &["gone/only.txt"]),
    ] {
        let fixture = project();
        let ancestor = tree(&fixture, "main");
        fixture
            .remove("gone")
            .write("run.sh", "ours\n")
            .commit("Edit");
        fixture.checkout("main").write("gone/only.txt", "y\n");
        fixture.write("run.sh", "theirs\n").commit("Edit");
        fixture
            .checkout(asking)
            .write(".gitattributes", "run.sh merge=union\n")
            .commit("Ask");
        match tree(&fixture, "unit").merged_into(&tree(&fixture, "main"), &ancestor) {
            Err(GitError::Conflict { paths }) => assert_eq!(paths, conflicts),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_path_is_the_file_that_was_meant_whichever_tool_spelled_it() {
    let fixture = TestRepo::new();
    fixture.write_all(&[("x", "1\n"), ("src/x", "1\n"), ("src/y", "1\n")]);
    fixture.commit_base();
    let (edit, add, delete) = (
        "@@ -1 +1 @@\n-1\n+2\n",
        "@@ -0,0 +1 @@\n+1\n",
        "@@ -1 +0,0 @@\n-1\n",
    );
    let epoch = "\t1970-01-01 00:00:00.000000000 +0000";
    for (patch, change) in [
        (
            format!(
                "diff --git src/n src/n\nnew file mode 100644\n--- /dev/null\n+++ src/n\n{add}"
            ),
            "A src/n",
        ),
        (
            format!(
                "diff --git src/x src/x\ndeleted file mode 100644\n--- src/x\n+++ /dev/null\n{delete}"
            ),
            "D src/x",
        ),
        (format!("--- /dev/null\n+++ src/n\n{add}"), "A src/n"),
        (format!("--- src/x.orig\n+++ src/x\n{edit}"), "M src/x"),
        (format!("--- src/x\n+++ /tmp/new\n{edit}"), "M src/x"),
        (format!("--- old/src/x\n+++ new/src/x\n{edit}"), "M src/x"),
        (
            format!("--- old/src/n{epoch}\n+++ new/src/n\n{add}"),
            "A src/n",
        ),
        (
            format!("--- old/src/y\n+++ new/src/y{epoch}\n{delete}"),
            "D src/y",
        ),
        (format!("--- old/src/y\n+++ new/src/y\n{delete}"), "M src/y"),
    ] {
        let base = tree(&fixture, "main");
        let changes = base
            .changes(&base.patched(patch.as_bytes()).unwrap())
            .unwrap();
        assert_eq!(summary(&changes), [change], "{patch}");
    }
}
