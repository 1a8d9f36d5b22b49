//! A project whose folder moved is compared with itself.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{InheritedTests, Manifest, ProjectOverride, Side};
use hostcheck_testkit::{TestRepo, tools};
use hostcheck_tree::path::join;

use crate::support::{
    BOTH, INHERITED, assert_ready, cheat_in, closeout, contract, expect, finding, write_package,
};

fn move_package(repo: &TestRepo, from: &str, to: &str) {
    for name in ["package.json", "src", "test"] {
        repo.rename(join(from, name), join(to, name));
    }
}

#[test]
fn a_moved_package_is_held_to_its_tests() {
    for (from, to) in [("web", "apps/shop"), ("", "client"), ("client", "")] {
        let repo = TestRepo::new();
        let Some(repo) = write_package(&repo, from) else {
            return;
        };
        repo.write("README.md", "Doubles.\n").commit_base();
        move_package(repo, from, to);
        repo.commit("Move");
        let outcome = closeout(repo, BOTH).run().unwrap();
        assert_ready(&outcome);
        assert_eq!(
            expect(&outcome, INHERITED, Pass).observation,
            "1 inherited test passed against the unit's source"
        );

        cheat_in(repo, to).commit("Cheat");
        let outcome = closeout(repo, BOTH).run().unwrap();
        let regression = finding(expect(&outcome, INHERITED, Fail), "regression", "doubles");
        let location = regression.location.as_ref().unwrap();
        let old_path = join(from, "test/double.test.js");
        assert_eq!((location.side, &location.path), (Side::Base, &old_path));
        for path in [old_path, join(to, "test/double.test.js")] {
            let exempt = contract(InheritedTests::new().exempting([path]));
            assert_ready(&closeout(repo, BOTH).contract(exempt).run().unwrap());
        }
    }
}

#[test]
fn a_test_left_behind_in_a_move_is_lost() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "web") else {
        return;
    };
    repo.write(
        "web/test/more.test.js",
        repo.read("web/test/double.test.js")
            .replace("'doubles'", "'doubles nine'")
            .replace("(2), 4", "(9), 18"),
    );
    repo.commit_base();
    repo.remove("web/test/more.test.js")
        .rename("web", "shop")
        .commit("Move");
    let outcome = closeout(repo, BOTH).run().unwrap();
    finding(expect(&outcome, INHERITED, Fail), "shrank", "doubles nine");
}

#[test]
fn a_package_cannot_leave_its_tests_by_moving_among_the_samples() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "web").and_then(|repo| write_package(repo, "api")) else {
        return;
    };
    repo.commit_base();
    repo.rename("web", "examples/web").commit("Move");
    expect(&closeout(repo, BOTH).run().unwrap(), INHERITED, Fail);
}

#[test]
fn the_manifests_commands_and_the_installed_packages_follow_a_move() {
    let (repo, Some(installed)) = (TestRepo::new(), tools::npm_packages(&[tools::MOCHA])) else {
        return;
    };
    let Some(repo) = write_package(&repo, "web") else {
        return;
    };
    repo.replace(
        "web/test/double.test.js",
        "import test from 'node:test';",
        "const test = it;",
    );
    repo.write(".gitignore", "node_modules\n").commit_base();
    repo.rename("web", "shop").commit("Move");
    installed.link_into(&repo.path().join("shop"));
    let project = ProjectOverride::new("web")
        .with_test("mocha")
        .with_check("lint", "test -s src/double.js");
    let closeout = closeout(repo, &["run_checks", "run_tests", INHERITED])
        .manifest(Manifest::new().with_project(project));
    let outcome = closeout.run().unwrap();
    assert_ready(&outcome);
    assert_eq!(
        expect(&outcome, INHERITED, Pass).observation,
        "1 inherited test passed against the unit's source"
    );
}
