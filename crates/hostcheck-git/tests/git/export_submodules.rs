use std::fs;

use camino::Utf8Path;
use hostcheck_git::{Export, GitError, Limit, Repository};
use hostcheck_testkit::TestRepo;

use crate::support::{committed, export, git_in, raw_object, raw_tree, snapshot, tree};

/// Runs `git submodule`, which by default refuses to clone a folder.
fn submodule(fixture: &TestRepo, arguments: &[&str]) {
    let command = ["-c", "protocol.file.allow=always", "submodule", "-q"];
    fixture.git(&[&command, arguments].concat());
}

/// A repository with the submodule `tests/data`, named `samples`, which has the submodule `more`.
fn nested() -> TestRepo {
    let (more, data, fixture) = (TestRepo::new(), TestRepo::new(), TestRepo::new());
    more.write("deep", "3").commit("Add");
    submodule(&data, &["add", more.path().as_str(), "more"]);
    data.write("ten", "10").executable("ten").commit("Add");
    submodule(
        &fixture,
        &[
            "add",
            "--name",
            "samples",
            data.path().as_str(),
            "tests/data",
        ],
    );
    submodule(&fixture, &["update", "--init", "--recursive"]);
    fixture.write("a", "1").commit("Add");
    fixture
}

fn export_from(folder: &Utf8Path, stage: &Utf8Path) -> Export {
    let repo = Repository::open(folder).unwrap();
    let tree = repo.tree(repo.resolve("HEAD").unwrap().commit()).unwrap();
    tree.export(stage, &|| false).unwrap()
}

#[track_caller]
fn assert_whole(stage: &Utf8Path, report: &Export) {
    let read = |path| fs::read_to_string(stage.join(path)).unwrap();
    assert!(report.submodules.is_empty(), "{report:?}");
    assert_eq!(
        [read("tests/data/ten"), read("tests/data/more/deep")],
        ["10", "3"]
    );
}

#[test]
fn submodules_are_written_at_their_pinned_commits_and_git_knows_them() {
    let fixture = nested();
    let expected = git_in(
        &fixture,
        fixture.path(),
        "submodule foreach -q --recursive git rev-parse HEAD",
    );
    fixture.write("tests/data/ten", "moved on");
    git_in(
        &fixture,
        &fixture.path().join("tests/data"),
        "commit -qam Later",
    );
    fixture.write("tests/data/more/deep", "uncommitted");
    let before = snapshot(fixture.path().join(".git"));

    let (stage, report) = export(&fixture, &tree(&fixture, "HEAD"));
    assert_whole(&stage, &report);
    assert_eq!((report.files, report.object_dirs.len()), (5, 3));
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
    // The origins are gone by now, so this also shows that nothing needs fetching.
    git_in(&fixture, &stage, "submodule update --init --recursive");
    let heads = git_in(
        &fixture,
        &stage,
        "submodule foreach -q --recursive git rev-parse HEAD",
    );
    assert_eq!(heads, expected);
    assert_eq!(snapshot(fixture.path().join(".git")), before);
}

#[test]
fn a_submodule_is_found_without_its_checkout_and_from_a_linked_worktree() {
    let fixture = nested();
    let linked = fixture.beside("linked");
    fixture.git(&["worktree", "add", "-q", "--detach", linked.as_str()]);
    fixture.remove("tests");
    for (folder, stage) in [(fixture.path(), "one"), (&linked, "two")] {
        let stage = fixture.beside(stage);
        assert_whole(&stage, &export_from(folder, &stage));
    }
}

#[test]
fn a_submodule_with_its_own_git_folder_needs_no_gitmodules() {
    let (inner, fixture) = (TestRepo::new(), TestRepo::new());
    inner
        .symlink("up", "../a")
        .symlink("out", "../../a")
        .commit("Add");
    fixture.git(&["clone", "-q", inner.path().as_str(), "lib"]);
    fixture.write("a", "1").commit("Add");
    let (stage, report) = export(&fixture, &tree(&fixture, "HEAD"));
    assert_eq!(fs::read_to_string(stage.join("lib/up")).unwrap(), "1");
    assert_eq!(report.outside_links, ["lib/out"]);
}

#[test]
fn a_submodule_that_lacks_a_commit_or_a_file_is_empty_and_reported() {
    for object in ["HEAD", "HEAD:deep"] {
        let (inner, fixture) = (TestRepo::new(), TestRepo::new());
        inner.write("a", "1").write("deep", "3").commit("Add");
        fixture.git(&["clone", "-q", inner.path().as_str(), "lib"]);
        fixture.commit("Add");
        let id = inner.git(&["rev-parse", object]);
        fixture.remove(format!("lib/.git/objects/{}/{}", &id[..2], &id[2..]));
        let (stage, report) = export(&fixture, &tree(&fixture, "HEAD"));
        assert_eq!(
            (report.files, &report.submodules[..]),
            (0, &["lib".into()][..])
        );
        assert_eq!(fs::read_dir(stage.join("lib")).unwrap().count(), 0);
    }
}

#[test]
fn a_name_cannot_lead_out_of_the_modules_folder() {
    let other = TestRepo::new();
    let commit = other.write("private", "").commit("Add");
    let git_dir = other.path().join(".git");
    for name in [
        git_dir.to_string(),
        format!("{}{git_dir}", "../".repeat(20)),
    ] {
        let fixture = TestRepo::new();
        fixture.write(".git/modules/placeholder", "");
        let text = format!("[submodule \"{name}\"]\npath = lib\nurl = x\n");
        let text = raw_object(&fixture, "blob", text.as_bytes());
        let root = raw_tree(
            &fixture,
            &[("100644", ".gitmodules", &text), ("160000", "lib", &commit)],
        );
        assert_eq!(
            export(&fixture, &committed(&fixture, &root)).1.submodules,
            ["lib"]
        );
    }
}

/// The export of a tree whose submodule `lib` has the root tree that `root` makes.
fn with_raw_submodule(root: impl Fn(&TestRepo) -> String) -> Result<Export, GitError> {
    let (inner, fixture) = (TestRepo::new(), TestRepo::new());
    let commit = inner.git(&["commit-tree", "-m", "Raw", &root(&inner)]);
    fixture.symlink(".git/modules/lib", inner.path().join(".git"));
    let root = raw_tree(&fixture, &[("160000", "lib", &commit)]);
    committed(&fixture, &root).export(fixture.beside("stage"), &|| false)
}

#[test]
fn a_submodule_is_held_to_the_same_rules_and_limits() {
    let escaping = with_raw_submodule(|inner| {
        raw_tree(inner, &[("100644", "..", &raw_object(inner, "blob", b""))])
    });
    assert!(
        matches!(escaping, Err(GitError::UnsafeEntry { .. })),
        "{escaping:?}"
    );

    let huge = with_raw_submodule(|inner| {
        let leaf = raw_tree(inner, &[("100644", "a", &raw_object(inner, "blob", b""))]);
        let double = |id: String, _| raw_tree(inner, &[("40000", "a", &id), ("40000", "b", &id)]);
        (0..22).fold(leaf, double)
    });
    assert!(
        matches!(huge, Err(GitError::TooLarge(Limit::Entries))),
        "{huge:?}"
    );
}
