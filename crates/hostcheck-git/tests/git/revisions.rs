use hostcheck_git::GitError;
use hostcheck_testkit::TestRepo;

use crate::support::{id, open};

fn fixture() -> (TestRepo, String, String) {
    let fixture = TestRepo::new();
    let base = fixture.write("a", "1").commit_base();
    let unit = fixture.commit("Unit");
    (fixture, base, unit)
}

#[test]
fn names_resolve_and_say_how_they_were_given() {
    let (fixture, base, unit) = fixture();
    fixture.git(&["tag", "-am", "Release", "v1", "main"]);
    fixture.git(&["update-ref", "refs/remotes/origin/main", &base]);
    fixture.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/main",
    ]);
    fixture.git(&["pack-refs", "--all"]);
    for branch in ["fix/ü-1", "cafe", "config", "WIP"] {
        fixture.git(&["branch", branch]);
    }
    let repo = open(&fixture);
    for (name, commit, given_as_id, branch) in [
        ("HEAD", &unit, false, Some("unit")),
        ("@", &unit, false, Some("unit")),
        ("main", &base, false, Some("main")),
        ("refs/heads/main", &base, false, Some("main")),
        ("heads/main", &base, false, Some("main")),
        ("fix/ü-1", &unit, false, Some("fix/ü-1")),
        ("cafe", &unit, false, Some("cafe")),
        ("config", &unit, false, Some("config")),
        ("WIP", &unit, false, Some("WIP")),
        ("origin", &base, false, Some("origin/main")),
        ("v1", &base, false, None),
        ("v1^{}", &base, false, None),
        ("HEAD~1", &base, false, None),
        ("unit@{1}", &base, false, None),
        (&fixture.git(&["describe"]), &unit, true, None),
        (&base, &base, true, None),
        (&base.to_uppercase(), &base, true, None),
        (&base[..7], &base, true, None),
        (&format!("{unit}^"), &base, true, None),
    ] {
        let found = repo.resolve(name).unwrap();
        let found = (found.commit(), found.given_as_id(), found.branch());
        assert_eq!(found, (id(commit), given_as_id, branch), "{name}");
    }
    fixture.checkout(&base);
    assert_eq!(repo.resolve("HEAD").unwrap().branch(), None);
}

#[test]
fn what_names_no_commit_is_refused() {
    let (fixture, ..) = fixture();
    let repo = open(&fixture);
    let (tree, absent) = (fixture.git(&["rev-parse", "HEAD^{tree}"]), "1".repeat(40));
    let long = "x".repeat(300);
    for name in [
        "",
        "absent",
        "main..unit",
        "main~1..unit",
        "^main",
        "HEAD~9",
        "HEAD:a",
        "HEAD^{tree}",
        "../config",
        "a b",
        "a\0",
        "-x",
        "HEAD^{",
        "main/x",
        &tree,
        &absent,
        &long,
    ] {
        let error = repo.resolve(name).unwrap_err();
        assert!(
            matches!(error, GitError::UnknownRevision { .. }),
            "{name}: {error}"
        );
    }
    let error = open(&TestRepo::new()).resolve("HEAD").unwrap_err();
    assert!(error.to_string().contains("no commit yet"), "{error}");
}

#[test]
fn a_new_ref_cannot_take_over_the_name_of_the_base() {
    let (fixture, base, unit) = fixture();
    fixture.git(&["update-ref", "refs/remotes/origin/main", &base]);
    let decoys = [
        "tags/main",
        "heads/origin/main",
        &format!("heads/{}", &base[..8]),
        &format!("heads/{base}"),
    ];
    for decoy in decoys {
        fixture.git(&["update-ref", &format!("refs/{decoy}"), &unit]);
    }
    let repo = open(&fixture);
    for name in ["main", "main~0", "origin/main", &base[..8]] {
        let error = repo.resolve(name).unwrap_err();
        assert!(
            matches!(error, GitError::AmbiguousRevision { .. }),
            "{name}: {error}"
        );
    }
    for name in ["refs/heads/main", &base, &format!("{base}~0")] {
        assert_eq!(repo.resolve(name).unwrap().commit(), id(&base));
    }
}

#[test]
fn a_tag_and_a_branch_that_agree_are_not_ambiguous() {
    let (fixture, base, _) = fixture();
    fixture.git(&["tag", "-am", "Same", "main", "main"]);
    assert_eq!(open(&fixture).resolve("main").unwrap().commit(), id(&base));
}
