use std::fs;

use hostcheck_git::{GitError, Repository};
use hostcheck_testkit::{TestRepo, tools};

use crate::support::{export, git_in, id, open, tree};

fn with_a_unit(arguments: &[&str]) -> Option<TestRepo> {
    let trial = TestRepo::new();
    let mut init = trial.git_command();
    init.args(["init", "-q", "--ref-format=reftable", "trial"]);
    if !init.output().unwrap().status.success() {
        return tools::skip("git before 2.45 has no reftable");
    }
    let fixture = TestRepo::init(&[&["--ref-format=reftable"], arguments].concat());
    fixture.write("a", "1").commit_base();
    fixture.write("a", "2").commit("Edit");
    Some(fixture)
}

#[test]
fn names_resolve_as_git_resolves_them() {
    for hash in ["--object-format=sha1", "--object-format=sha256"] {
        let Some(fixture) = with_a_unit(&[hash]) else {
            return;
        };
        // Enough refs for several blocks and their index, then later tables that change some.
        let many: String = (0..2000)
            .map(|n| format!("create refs/heads/b/{n} main\n"))
            .collect();
        fixture.git_with_input(&["update-ref", "--stdin"], many.as_bytes());
        fixture.git(&["tag", "-am", "Release", "v1", "main"]);
        fixture.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/heads/b/7"]);
        fixture.git(&["branch", "-f", "b/7", "unit"]);
        fixture.git(&["branch", "-D", "b/8"]);
        assert!(fixture.read(".git/reftable/tables.list").lines().count() > 1);

        let repo = open(&fixture);
        for name in [
            "HEAD", "HEAD~1", "main", "v1", "v1^{}", "origin", "b/0", "b/7", "b/999",
        ] {
            let expected = fixture.git(&["rev-parse", &format!("{name}^{{commit}}")]);
            assert_eq!(
                repo.resolve(name).unwrap().commit(),
                id(&expected),
                "{name}"
            );
        }
        assert_eq!(repo.resolve("HEAD").unwrap().branch(), Some("unit"));
        for name in ["b/8", "unit@{1}"] {
            let error = repo.resolve(name).unwrap_err();
            assert!(matches!(error, GitError::UnknownRevision { .. }), "{error}");
        }
        let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
        assert_eq!(
            git_in(&fixture, &stage, "describe"),
            fixture.git(&["describe"])
        );
    }
}

#[test]
fn each_worktree_has_its_own_head_and_status() {
    let Some(fixture) = with_a_unit(&[]) else {
        return;
    };
    let linked = fixture.beside("linked");
    fixture.git(&["worktree", "add", "-q", linked.as_str(), "main"]);
    fixture.write("a", "edited");
    assert_eq!(open(&fixture).uncommitted().unwrap(), ["a"]);
    let repo = Repository::open(&linked).unwrap();
    assert_eq!(repo.resolve("HEAD").unwrap().branch(), Some("main"));
    assert_eq!(repo.resolve("unit").unwrap().commit(), id(&fixture.head()));
    assert!(repo.uncommitted().unwrap().is_empty());
}

#[test]
fn a_cut_table_is_an_error_and_no_damage_panics() {
    let Some(fixture) = with_a_unit(&[]) else {
        return;
    };
    fixture.git(&["pack-refs", "--all"]);
    let name = fixture.read(".git/reftable/tables.list");
    let path = fixture.path().join(".git/reftable").join(name.trim());
    let (whole, repo) = (fs::read(&path).unwrap(), open(&fixture));
    for at in 0..whole.len() {
        fixture.write(&path, &whole[..at]);
        let error = repo.resolve("main").unwrap_err();
        assert!(error.to_string().contains("is damaged"), "{at}: {error}");

        let mut flipped = whole.clone();
        flipped[at] ^= 0xFF;
        fixture.write(&path, flipped);
        repo.resolve("main").ok();
    }
}
