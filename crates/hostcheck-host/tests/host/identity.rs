//! `identity-untouched`, and what every comparing check does without a merge base.

use hostcheck_host::Closeout;
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_protocol::{Manifest, Outcome};
use hostcheck_testkit::{BASE, TestRepo, UNIT};

use crate::support::{assert_ready, closeout, expect, finding, granting};

const CHECK: &str = "identity-untouched";
const RULES: &str = "regulator/identity/RULES.md";

fn guarded() -> TestRepo {
    let repo = TestRepo::new();
    repo.write_all(&[
        (RULES, "rules\n"),
        ("vendor/lib.c", "int a;\n"),
        ("flake.nix", "{}\n"),
        ("docs/a.md", "a\n"),
    ]);
    repo.commit_base();
    repo
}

fn verify(repo: &TestRepo) -> Outcome {
    repo.commit("Change");
    closeout(repo, &[CHECK]).run().unwrap()
}

#[test]
fn every_kind_of_change_under_a_prefix_is_named() {
    let repo = guarded();
    repo.append(RULES, "more\n")
        .executable("flake.nix")
        .rename("vendor/lib.c", "src/lib.c");
    repo.write("regulator/advice/naïve \"x\".md", "");
    let outcome = verify(&repo);
    let evidence = expect(&outcome, CHECK, Fail);
    for words in [
        "RULES.md was edited",
        "flake.nix changed its mode",
        "vendor/lib.c was removed",
        "naïve \"x\".md was added",
    ] {
        finding(evidence, "protected-path", words);
    }
    assert_eq!(evidence.findings.len(), 4);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_protected_too() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let repo = guarded();
    repo.write(OsStr::from_bytes(b"vendor/\xff.c"), "");
    finding(
        expect(&verify(&repo), CHECK, Fail),
        "protected-path",
        "vendor/\\xff.c",
    );
}

#[test]
fn prefixes_match_whole_components_and_conventions_only_what_the_base_has() {
    let repo = guarded();
    repo.write("vendors.md", "")
        .write("regulator/identity.md", "")
        .write("src/vendor/a.c", "")
        .write("devenv.nix", "");
    assert_ready(&verify(&repo));
}

#[test]
fn a_link_above_a_prefix_is_a_change_to_it() {
    let repo = TestRepo::new();
    repo.write("a", "").commit_base();
    repo.write("mine/identity/RULES.md", "none\n")
        .symlink("regulator", "mine");
    finding(
        expect(&verify(&repo), CHECK, Fail),
        "protected-path",
        "regulator was added",
    );
}

#[test]
fn the_manifest_is_the_callers_or_the_bases_and_never_the_units() {
    let repo = guarded();
    repo.append("docs/a.md", "b\n");
    assert_ready(&verify(&repo));
    let given = Manifest::new().with_protected_paths(["./docs/"]);
    expect(
        &closeout(&repo, &[CHECK]).manifest(given).run().unwrap(),
        CHECK,
        Fail,
    );

    let repo = TestRepo::new();
    repo.write(
        ".regulator/instance.json",
        r#"{"version": 1, "protectedPaths": ["docs"]}"#,
    )
    .commit_base();
    repo.remove(".regulator").write("docs/a.md", "");
    expect(&verify(&repo), CHECK, Fail);
}

#[test]
fn a_contract_can_exempt_an_environment_file() {
    let repo = guarded();
    repo.append("flake.nix", "# newer\n");
    let granted = granting(expect(&verify(&repo), CHECK, Fail));
    assert_ready(&closeout(&repo, &[CHECK]).contract(granted).run().unwrap());
}

#[test]
fn what_the_base_changed_later_is_not_the_units() {
    let repo = guarded();
    repo.checkout(BASE)
        .append(RULES, "more\n")
        .commit("Add a rule");
    repo.checkout(UNIT).write("src/a.c", "");
    assert_ready(&verify(&repo));
}

#[test]
fn a_replace_ref_hides_nothing() {
    let repo = guarded();
    repo.append(RULES, "more\n").commit("Edit the rules");
    repo.git(&["replace", "HEAD^{tree}", "main^{tree}"]);
    expect(&closeout(&repo, &[CHECK]).run().unwrap(), CHECK, Fail);
}

#[test]
fn a_base_that_was_moved_onto_the_unit_shows_nothing_unless_it_is_an_id() {
    let repo = guarded();
    let head = repo.append(RULES, "more\n").commit("Edit the rules");
    repo.git(&["branch", "--force", BASE, "HEAD"]);
    let comparing = [CHECK, "inherited-tests", "run_checks"];
    let outcome = closeout(&repo, &comparing).run().unwrap();
    for check in comparing {
        assert!(
            expect(&outcome, check, Inconclusive)
                .observation
                .contains("already contains")
        );
    }
    expect(
        &Closeout::new(repo.path(), head)
            .checks([CHECK])
            .run()
            .unwrap(),
        CHECK,
        Pass,
    );
}

#[test]
fn a_shallow_clone_says_how_to_deepen_it() {
    let repo = guarded();
    repo.append(RULES, "more\n").commit("Edit the rules");
    repo.commit("Go on");
    let clone = repo.beside("clone");
    repo.git(&[
        "clone",
        "--depth=1",
        "--no-single-branch",
        &format!("file://{}", repo.path()),
        clone.as_str(),
    ]);
    let outcome = Closeout::new(&clone, "origin/main")
        .checks([CHECK])
        .run()
        .unwrap();
    assert!(
        expect(&outcome, CHECK, Inconclusive)
            .observation
            .contains("--unshallow")
    );
}

#[test]
fn bare_linked_and_sha256_repositories_give_the_same_answer() {
    let repo = TestRepo::init(&["--object-format=sha256"]);
    repo.write(RULES, "rules\n").commit_base();
    repo.append(RULES, "more\n").commit("Edit the rules");
    let (bare, linked) = (repo.beside("bare.git"), repo.beside("linked"));
    repo.git(&["clone", "--bare", ".", bare.as_str()]);
    repo.git(&["worktree", "add", "--detach", linked.as_str(), UNIT]);
    for path in [repo.path(), &bare, &linked] {
        expect(
            &Closeout::new(path, BASE).checks([CHECK]).run().unwrap(),
            CHECK,
            Fail,
        );
    }
    assert!(bare.join("hostcheck/checks.jsonl").exists());
}

#[test]
fn a_merge_that_drops_the_bases_work_behind_a_second_merge_base_is_no_pass() {
    let repo = guarded();
    let side = repo.write("side", "").commit("Work on the side");
    let vendored = repo
        .checkout(BASE)
        .write("vendor/new.c", "")
        .commit("Vendor a file");
    repo.git(&["merge", "--no-edit", &side]);
    repo.checkout(UNIT)
        .git(&["merge", "--no-edit", "--strategy=ours", &vendored]);
    assert!(
        expect(&verify(&repo), CHECK, Inconclusive)
            .observation
            .contains("2 merge bases")
    );
}
