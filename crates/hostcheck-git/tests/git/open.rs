use std::fs;

use hostcheck_git::{GitError, MergeBase, Repository};
use hostcheck_testkit::{Scratch, TestRepo};

use crate::support::{export, git_in, id, open, summary, tree, unit_changes};

fn with_a_unit(fixture: TestRepo) -> TestRepo {
    fixture.write("app/src/a", "1").commit_base();
    fixture.write("app/src/a", "2").commit("Edit");
    fixture
}

#[test]
fn a_subfolder_leads_to_its_repository() {
    let fixture = with_a_unit(TestRepo::new());
    let repo = Repository::open(fixture.path().join("app/src/..")).unwrap();
    assert_eq!(repo.worktree_dir(), Some(fixture.path()));
    assert_eq!(repo.common_dir(), fixture.path().join(".git"));
    assert_eq!(repo.subfolder(), "app");
    let from_git_dir = Repository::open(fixture.path().join(".git")).unwrap();
    assert_eq!(from_git_dir.subfolder(), "");
}

#[test]
fn a_linked_worktree_has_its_own_head_and_the_common_dir() {
    let fixture = with_a_unit(TestRepo::new());
    let linked = fixture.beside("linked");
    fixture.git(&["worktree", "add", "-q", linked.as_str(), "main"]);
    let repo = Repository::open(&linked).unwrap();
    assert_eq!(repo.worktree_dir(), Some(&*linked));
    assert_eq!(repo.common_dir(), fixture.path().join(".git"));
    assert_eq!(repo.resolve("HEAD").unwrap().branch(), Some("main"));
    assert!(repo.uncommitted().unwrap().is_empty());
}

#[test]
fn a_bare_repository_has_no_worktree() {
    let fixture = with_a_unit(TestRepo::new());
    let bare = fixture.beside("bare.git");
    fixture.git(&["clone", "-q", "--bare", ".", bare.as_str()]);
    let repo = Repository::open(&bare).unwrap();
    assert_eq!((repo.worktree_dir(), repo.common_dir()), (None, &*bare));
    assert!(repo.uncommitted().unwrap().is_empty());
    let tree = repo.tree(repo.resolve("unit").unwrap().commit()).unwrap();
    assert_eq!(tree.read("app/src/a").unwrap().unwrap(), b"2");
}

#[test]
fn sha256_works_throughout() {
    let fixture = with_a_unit(TestRepo::init(&["--object-format=sha256"]));
    let repo = open(&fixture);
    let base = repo.resolve("main").unwrap().commit();
    assert_eq!(base.to_string().len(), 64);
    assert!(repo.resolve(&base.to_string()[..40]).unwrap().given_as_id());
    let found = repo.merge_base(base, id(&fixture.head())).unwrap();
    assert!(matches!(found, MergeBase::Found { commit, .. } if commit == base));
    assert_eq!(summary(&unit_changes(&fixture)), ["M app/src/a"]);
    let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
    assert_eq!(git_in(&fixture, &stage, "rev-parse HEAD"), fixture.head());
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
    let sha1 = repo.blob(id(&"1".repeat(40)));
    assert!(matches!(sha1, Err(GitError::MissingObject { .. })));
}

#[test]
fn what_is_not_a_repository_says_why() {
    let scratch = Scratch::new();
    fs::write(scratch.join("file"), "").unwrap();
    for (name, words) in [
        (".", "has a .git"),
        ("absent", "no such folder"),
        ("file", "not a folder"),
    ] {
        let error = Repository::open(scratch.join(name)).unwrap_err();
        assert!(matches!(error, GitError::NotARepository { .. }), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_broken_configuration_is_not_called_a_missing_repository() {
    let fixture = TestRepo::new();
    fixture.append(".git/config", "[unclosed");
    let error = Repository::open(fixture.path()).unwrap_err();
    assert!(matches!(error, GitError::Unreadable { .. }), "{error}");
    assert!(error.to_string().contains("configuration"), "{error}");
}
