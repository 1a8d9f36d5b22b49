use camino::Utf8Path;
use hostcheck_git::{Overlay, Repository};
use hostcheck_testkit::TestRepo;

use crate::support::{export, git_in, snapshot, tree};

fn released() -> TestRepo {
    let fixture = TestRepo::new();
    fixture.write("a", "1\n").write("b", "1\n").commit_base();
    fixture.git(&["tag", "-am", "Release", "v1.0"]);
    fixture.git(&["pack-refs", "--all"]);
    fixture.write("a", "2\n").commit("Edit");
    fixture.git(&["tag", "nightly/7"]);
    fixture.commit("Last");
    fixture
}

#[test]
fn git_answers_in_an_export_as_in_the_repository() {
    let fixture = released();
    let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
    for arguments in [
        "diff-index HEAD",
        "describe",
        "describe --tags --dirty",
        "rev-parse HEAD",
        "log --stat",
        "ls-files --stage",
        "status --porcelain",
        "tag --list",
        "fsck",
    ] {
        let expected = git_in(&fixture, fixture.path(), arguments);
        assert_eq!(git_in(&fixture, &stage, arguments), expected, "{arguments}");
    }
    assert_eq!(git_in(&fixture, &stage, "rev-parse --show-toplevel"), stage);
}

#[test]
fn an_overlay_shows_as_staged_changes() {
    let fixture = released();
    let mut overlay = Overlay::new();
    overlay.remove("b").write("c", "given\n");
    let (stage, _) = export(&fixture, &tree(&fixture, "unit").with(&overlay).unwrap());
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "D  b\nA  c");
    assert_eq!(git_in(&fixture, &stage, "show :c"), "given");

    // Tools built on gix are stricter than git about a repository's files.
    fixture.write(stage.join("a"), "3\n");
    let stage = Repository::open(stage).unwrap();
    assert_eq!(stage.uncommitted().unwrap(), ["a", "b", "c"]);
}

#[test]
fn nothing_done_in_an_export_reaches_the_repository() {
    let fixture = released();
    let before = snapshot(fixture.path().join(".git"));
    let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
    fixture.write(stage.join("a"), "3\n");
    for arguments in [
        "commit -qam More",
        "tag -d v1.0",
        "tag v2",
        "branch -f main",
        "config user.name Other",
        "checkout -q --orphan new",
        "gc -q --prune=now",
    ] {
        git_in(&fixture, &stage, arguments);
    }
    assert_eq!(git_in(&fixture, &stage, "remote"), "");
    assert_eq!(snapshot(fixture.path().join(".git")), before);
}

#[test]
fn history_is_readable_from_shallow_borrowing_and_oddly_named_clones() {
    let fixture = released();
    let source = format!("file://{}", fixture.path());
    for (index, (name, how, source, log)) in [
        ("shallow", "--depth=1", &*source, "Last"),
        ("borrowing", "--shared", ".", "Last\nEdit\nBase"),
        ("a \"b\"\nc:\\", "--local", ".", "Last\nEdit\nBase"),
    ]
    .into_iter()
    .enumerate()
    {
        let (clone, stage) = (
            fixture.beside(name),
            fixture.beside(&format!("stage{index}")),
        );
        fixture.git(&["clone", "-q", how, source, clone.as_str()]);
        let repo = Repository::open(clone).unwrap();
        let tree = repo.tree(repo.resolve("HEAD").unwrap().commit()).unwrap();
        tree.export(&stage, &|| false).unwrap();
        assert_eq!(git_in(&fixture, &stage, "log --format=%s"), log, "{name}");
    }
}

#[test]
fn origin_has_its_address_without_secrets() {
    for (address, shown) in [
        (
            "https://me:secret@example.com/a/b.git",
            "https://example.com/a/b.git",
        ),
        ("https://token@example.com/a/b", "https://example.com/a/b"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
        ("/a \"b\" #c\\d", "/a \"b\" #c\\d"),
    ] {
        let fixture = released();
        fixture.git(&["remote", "add", "origin", address]);
        let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
        assert_eq!(git_in(&fixture, &stage, "remote get-url origin"), shown);
    }
    for address in [
        "hg::https://me:secret@example.com/a",
        "https://example.com/a?token=secret",
    ] {
        let fixture = released();
        fixture.git(&["remote", "add", "origin", address]);
        let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
        assert_eq!(git_in(&fixture, &stage, "remote"), "", "{address}");
    }
}

#[test]
fn origin_cannot_be_reached_from_an_export() {
    let (fixture, upstream) = (released(), released());
    fixture.git(&["remote", "add", "origin", upstream.path().as_str()]);
    let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
    for arguments in ["push origin HEAD:refs/heads/new", "fetch origin"] {
        let succeeds_in = |folder: &Utf8Path| {
            let mut git = fixture.git_command();
            git.current_dir(folder).args(arguments.split(' '));
            git.output().unwrap().status.success()
        };
        assert!(
            !succeeds_in(&stage) && succeeds_in(fixture.path()),
            "{arguments}"
        );
    }
}
