//! No pass for a change that no run covered.

use hostcheck_protocol::EvidenceVerdict::{Fail, Pass};
use hostcheck_protocol::{Manifest, Outcome, ProjectOverride};
use hostcheck_testkit::TestRepo;

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, assert_ready, cheat_in, closeout, expect, expect_open, finding, testing_with,
    write_package,
};

fn verify(repo: &TestRepo, manifest: Manifest) -> Outcome {
    repo.commit("Change");
    closeout(repo, BOTH).manifest(manifest).run().unwrap()
}

fn with_project(project: ProjectOverride) -> Manifest {
    Manifest::new().with_project(project)
}

#[test]
fn a_change_in_a_build_that_nothing_runs_is_open_until_the_manifest_settles_it() {
    let builds = [
        ("build.gradle.kts", "src/main/kotlin/Rate.kt"),
        ("Gemfile", "lib/rate.rb"),
        ("Rates.csproj", "Rate.cs"),
        ("Makefile", "rate.c"),
    ];
    for (build_file, source) in builds {
        let (repo, source) = (TestRepo::new(), format!("rates/{source}"));
        let Some(repo) = write_package(&repo, "") else {
            return;
        };
        repo.write(format!("rates/{build_file}"), "\n")
            .write(&source, "7\n")
            .commit_base();
        assert_ready(&verify(
            repo.append("src/double.js", "\n")
                .write("rates/NOTES.md", "Seven.\n"),
            Manifest::new(),
        ));

        expect_open(
            &verify(repo.write(&source, "8\n"), Manifest::new()),
            INHERITED,
            &[&source, "manifest", "`unjudgedPaths`"],
        );
        assert_ready(&verify(
            repo,
            Manifest::new().with_unjudged_paths(["rates"]),
        ));
        assert_ready(&verify(
            repo,
            with_project(ProjectOverride::new("rates").with_test("true")),
        ));
    }
}

#[test]
fn a_command_above_covers_another_build_only_if_it_goes_there() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    repo.write("api/pom.xml", "<project/>\n")
        .write("api/src/A.java", "class A {}\n")
        .commit_base();
    repo.write("api/src/A.java", "class A { int b; }\n");
    expect_open(
        &verify(repo, testing_with("npm test")),
        INHERITED,
        &["api/src/A.java"],
    );
    assert_ready(&verify(
        repo,
        testing_with("npm test && cd api && test -s pom.xml"),
    ));
}

#[test]
fn a_package_whose_tests_the_command_leaves_out_is_not_covered() {
    let repo = TestRepo::new();
    let Some(repo) =
        write_package(&repo, "packages/a").and_then(|repo| write_package(repo, "packages/b"))
    else {
        return;
    };
    let root =
        r#"{"workspaces": ["packages/*"], "scripts": {"test": "cd packages/a && node --test"}}"#;
    repo.write("package.json", root)
        .write("packages/b/package.json", r#"{"type": "module"}"#)
        .commit_base();
    let outcome = verify(cheat_in(repo, "packages/b"), Manifest::new());
    expect_open(
        &outcome,
        INHERITED,
        &["packages/b/src/double.js", "packages/b/test/double.test.js"],
    );
}

#[test]
fn a_package_without_tests_is_covered_only_among_tested_ones() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "web") else {
        return;
    };
    repo.write("worker/package.json", "{}")
        .write("worker/index.js", "1;\n")
        .commit_base();
    expect_open(
        &verify(repo.write("worker/index.js", "2;\n"), Manifest::new()),
        INHERITED,
        &["worker has no tests"],
    );

    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    repo.write("site/package.json", r#"{"name": "site"}"#)
        .write("site/index.js", "1;\n")
        .commit_base();
    let outcome = verify(repo.write("site/index.js", "2;\n"), Manifest::new());
    finding(
        expect(&outcome, INHERITED, Pass),
        "not-covered",
        "site/index.js",
    );
}

#[test]
fn a_script_outside_every_project_is_only_listed() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "web") else {
        return;
    };
    repo.commit_base();
    let outcome = verify(repo.write("tools/release.sh", "true\n"), Manifest::new());
    finding(
        expect(&outcome, INHERITED, Pass),
        "not-covered",
        "tools/release.sh",
    );
}

#[test]
fn a_known_runner_that_gives_no_report_is_no_pass_unless_the_manifest_accepts_that() {
    let Some(sample) = Sample::unittest().map(Sample::green) else {
        return;
    };
    let project = ProjectOverride::new(".").with_test("python3 -E -m unittest");
    let outcome = verify(
        &sample.touch_the_source().repo,
        with_project(project.clone()),
    );
    for check in BOTH {
        expect_open(
            &outcome,
            check,
            &["unittest gave no report", "`acceptExitStatus`"],
        );
    }
    assert_ready(&verify(
        &sample.repo,
        with_project(project.accepting_exit_status()),
    ));
}

#[test]
fn a_suite_in_which_nothing_passes_shows_nothing() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    repo.replace("src/double.js", "n * 2", "missing(n)")
        .commit_base();
    let outcome = verify(repo.append("src/double.js", "\n"), Manifest::new());
    expect_open(&outcome, INHERITED, &["no inherited test passed"]);
}

#[test]
fn a_missing_submodule_matters_where_the_suite_reads_it() {
    for (place, is_ready) in [("test/cases", false), ("docs/theme", true)] {
        let repo = TestRepo::new();
        let Some(repo) = write_package(&repo, "") else {
            return;
        };
        std::fs::create_dir_all(repo.path().join(place)).unwrap();
        repo.git(&[
            "update-index",
            "--add",
            "--cacheinfo",
            &format!("160000,{},{place}", "7".repeat(40)),
        ]);
        repo.commit_base();
        let outcome = verify(repo.append("src/double.js", "\n"), Manifest::new());
        match is_ready {
            true => assert_ready(&outcome),
            false => expect_open(&outcome, INHERITED, &[place, "git submodule update"]),
        }
    }
}

#[test]
fn a_flake_in_one_project_excuses_no_namesake_in_another() {
    let repo = TestRepo::new();
    let script = "echo 1..1; [ \"$(cat value)\" = 8 ] && echo ok 1 smoke && exit; echo not ok 1 smoke; exit 1\n";
    let mut manifest = Manifest::new();
    for root in ["left", "right"] {
        repo.write(format!("{root}/value"), "8\n")
            .write(format!("{root}/smoke.sh"), script);
        manifest = manifest.with_project(ProjectOverride::new(root).with_test("sh smoke.sh"));
    }
    repo.commit_base();
    repo.write("right/value", "9\n")
        .replace("right/smoke.sh", "= 8", "= 9")
        .commit("Change");
    let rerun = hostcheck_protocol::CheckEntry::new(INHERITED).with_option("reruns", 1);
    let outcome = closeout(&repo, &[])
        .checks([rerun])
        .manifest(manifest)
        .run()
        .unwrap();
    finding(expect(&outcome, INHERITED, Fail), "regression", "smoke");
}

#[test]
fn a_cached_base_that_no_longer_matches_the_machine_decides_nothing() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let service = repo.beside("service");
    let test = format!(
        "import fs from 'node:fs';\ntest('with the service', {{ skip: !fs.existsSync('{service}') }}, () => assert.equal(double(5), 10));\n"
    );
    repo.append("test/double.test.js", &test).commit_base();
    let verdict = || {
        repo.append("src/double.js", "\n").commit("Change");
        closeout(repo, &[INHERITED]).run().unwrap()
    };
    std::fs::write(&service, "").unwrap();
    assert_ready(&verdict());
    std::fs::remove_file(&service).unwrap();
    assert_ready(&verdict());
    std::fs::write(&service, "").unwrap();
    repo.replace("src/double.js", "n * 2", "n + 2");
    finding(
        expect(&verdict(), INHERITED, Fail),
        "regression",
        "with the service",
    );
}
