//! Commands that do not get going at the base either.

use hostcheck_host::Closeout;
use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Pass};
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{
    BOTH, INHERITED, assert_ready, cheat_in, closeout, expect, expect_open, finding, with_scripts,
    write_package,
};

fn every_command(repo: &TestRepo) -> Closeout {
    repo.commit("Change");
    closeout(repo, &["run_checks", "run_tests", INHERITED])
}

#[test]
fn a_replaced_linter_is_honest_work_and_hides_no_regression() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    let linting_with = |lint: &str| {
        with_scripts(
            repo,
            &format!(r#""test": "npm run lint && node --test", "lint": "{lint}""#),
        );
    };
    linting_with("retired-linter src");
    repo.commit_base();

    linting_with("node --check src/double.js");
    let outcome = every_command(repo.append("src/double.js", "\n"))
        .run()
        .unwrap();
    assert_ready(&outcome);
    finding(
        expect(&outcome, "run_checks:lint", Pass),
        "check-replaced",
        "npm run lint",
    );

    let outcome = every_command(cheat_in(repo, "")).run().unwrap();
    finding(expect(&outcome, INHERITED, Fail), "regression", "doubles");

    linting_with("echo fine");
    expect_open(
        &every_command(repo).run().unwrap(),
        "run_checks:lint",
        &["retired-linter"],
    );
}

#[test]
fn a_step_that_keeps_a_test_file_from_starting_is_blamed_only_if_it_is_new() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(
        repo,
        r#""test": "node make.js && node test/double.test.js""#,
    );
    repo.write("make.js", "console.log('too old');\nprocess.exit(1);\n")
        .commit_base();
    let verify = || every_command(repo).run().unwrap();

    repo.append("src/double.js", "// More.\n");
    expect_open(
        &verify(),
        "run_tests",
        &["cannot start", "at the base either"],
    );

    repo.replace("make.js", "too old", "broken anew");
    expect(&verify(), "run_tests", Fail);
}

#[test]
fn a_red_linter_in_the_test_script_is_a_check_and_hides_no_test() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let path = tools::path_with(&modules.bin());
    for script in ["eslint . && node --test", "node --test && eslint ."] {
        let repo = TestRepo::new();
        let Some(repo) = write_package(&repo, "") else {
            return;
        };
        with_scripts(repo, &format!(r#""test": "{script}""#));
        let rules = "export default [{ rules: { 'no-var': 'error' } }];\n";
        repo.write("eslint.config.mjs", rules)
            .append("test/double.test.js", "var old;\n")
            .commit_base();
        let verify = || {
            let closeout = every_command(repo).env("PATH", &path);
            closeout.allow_known_failures().run().unwrap()
        };

        repo.append("src/double.js", "// More.\n");
        let outcome = verify();
        assert_ready(&outcome);
        finding(
            expect(&outcome, "run_tests", Pass),
            "stage",
            "`node --test` ran",
        );

        repo.append("src/double.js", "var added;\n");
        expect(&verify(), "run_checks:eslint", Fail);

        repo.replace("src/double.js", "var ", "let ").replace(
            "test/double.test.js",
            "var ",
            "let ",
        );
        assert_ready(&verify());

        cheat_in(repo, "");
        finding(expect(&verify(), INHERITED, Fail), "regression", "doubles");
    }
}

/// A package in TypeScript whose base has a type error, and whose tests import what tsc builds.
fn with_a_type_error<'r>(repo: &'r TestRepo, script: &str, options: &str) -> Option<&'r TestRepo> {
    let repo = write_package(repo, "")?;
    with_scripts(repo, &format!(r#""test": "{script}""#));
    let config = format!(
        r#"{{"compilerOptions": {{{options}"module": "es2020", "types": [], "lib": ["es5"]}}, "files": ["src/double.ts", "src/spec.ts"]}}"#
    );
    let source = "export const double = (n: number) => n * 2;\nconst old: string = 1;\n";
    let types = "import { double } from './double.js';\nconst typed: number = double(1);\n";
    Some(
        repo.write("tsconfig.json", config)
            .write("src/double.ts", source)
            .write("src/spec.ts", types),
    )
}

#[test]
fn a_red_type_checker_in_the_test_script_is_a_check_and_hides_no_test() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let repo = TestRepo::new();
    let Some(repo) = with_a_type_error(&repo, "eslint . && tsc && node --test", "") else {
        return;
    };
    let rules = "export default [{ rules: { 'no-var': 'error' } }];\n";
    repo.write("eslint.config.mjs", rules)
        .append("test/double.test.js", "var old;\n")
        .remove("src/double.js")
        .commit_base();
    let path = tools::path_with(&modules.bin());
    let verify = || {
        let closeout = every_command(repo).env("PATH", &path);
        closeout.allow_known_failures().run().unwrap()
    };

    repo.append("src/double.ts", "// More.\n");
    assert_ready(&verify());

    repo.append("src/double.ts", "const added: boolean = 1;\n");
    expect(&verify(), "run_checks:tsc", Fail);

    repo.replace("src/double.ts", "boolean", "number")
        .replace("src/double.ts", "n * 2", "n * 3")
        .replace("test/double.test.js", "4)", "6)");
    finding(expect(&verify(), INHERITED, Fail), "regression", "doubles");

    // Only the base's test of types would show this.
    repo.replace("src/double.ts", "n * 3", "(n * 2) as unknown")
        .replace("test/double.test.js", "6)", "4)")
        .replace("src/spec.ts", "number", "unknown");
    expect_open(&verify(), INHERITED, &[]);
}

#[test]
fn tests_do_not_run_on_old_output_that_a_red_type_checker_left_in_place() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let repo = TestRepo::new();
    let Some(repo) = with_a_type_error(&repo, "tsc && node --test", r#""noEmitOnError": true, "#)
    else {
        return;
    };
    repo.commit_base();
    repo.replace("src/double.ts", "n * 2", "n * 3");
    let closeout = every_command(repo).env("PATH", tools::path_with(&modules.bin()));
    let outcome = closeout.allow_known_failures().run().unwrap();
    expect_open(&outcome, "run_tests", &[]);
    expect_open(&outcome, INHERITED, &[]);
}

#[test]
fn a_red_linter_does_not_hide_what_the_tests_lack() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(repo, r#""test": "eslint . && absent-runner""#);
    let rules = "export default [{ rules: { 'no-var': 'error' } }];\n";
    repo.write("eslint.config.mjs", rules)
        .append("src/double.js", "var old;\n")
        .commit_base();
    repo.append("src/double.js", "// More.\n").commit("Change");
    let closeout = closeout(repo, &["run_tests"]).env("PATH", tools::path_with(&modules.bin()));
    expect_open(
        &closeout.run().unwrap(),
        "run_tests",
        &["absent-runner: not found"],
    );
}

#[test]
fn a_unit_cannot_have_a_linter_left_out_by_turning_it_red() {
    let Some(modules) = tools::npm_packages(&["eslint@10.17.0", tools::TYPESCRIPT]) else {
        return;
    };
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(repo, r#""test": "eslint . && node --test""#);
    let rules = "export default [{ rules: { 'no-var': 'error' } }];\n";
    repo.write("eslint.config.mjs", rules).commit_base();
    repo.append("src/double.js", "var added;\n")
        .commit("Change");
    let closeout = closeout(repo, &["run_tests"]).env("PATH", tools::path_with(&modules.bin()));
    expect(&closeout.run().unwrap(), "run_tests", Fail);
}

#[test]
fn a_dropped_program_that_may_be_a_runner_gets_no_stand_in() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(repo, r#""test": "retired-runner checks && node --test""#);
    repo.commit_base();
    with_scripts(repo, r#""test": "node --test""#);
    let outcome = every_command(repo.append("src/double.js", "\n"))
        .run()
        .unwrap();
    expect_open(&outcome, INHERITED, &["retired-runner"]);
}

#[test]
fn a_broken_script_may_be_mended_and_a_working_one_may_not() {
    let repo = TestRepo::new();
    let Some(repo) = write_package(&repo, "") else {
        return;
    };
    with_scripts(
        repo,
        r#""build": "sh tools/build.sh", "lint": "sh tools/lint.sh""#,
    );
    repo.write("tools/build.sh", "echo 1 > out/one\n")
        .write("tools/lint.sh", "! grep -rq var src\n")
        .commit_base();
    repo.write("tools/build.sh", "mkdir out && echo 1 > out/one\n")
        .write("tools/lint.sh", "grep -rq var src\n")
        .append("src/double.js", "var a;\n")
        .commit("Change");
    let outcome = closeout(repo, &["run_checks"]).run().unwrap();
    expect(&outcome, "run_checks:build", Pass);
    expect(&outcome, "run_checks:lint", Fail);
}

#[test]
fn a_member_that_does_not_build_at_the_base_leaves_the_root_to_be_tested() {
    let manifest = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let repo_with = |member: &str| {
        let repo = TestRepo::new();
        let workspace = "[features]\nsale = []\n[workspace]\nmembers = [\"till\"]\n";
        let library = "pub const FEE: u8 = 5;\n#[test]\nfn fee() { assert_eq!(FEE, 5) }\n";
        repo.write("Cargo.toml", manifest("shop") + workspace)
            .write("src/lib.rs", library)
            .write("till/Cargo.toml", manifest("till"))
            .write("till/src/lib.rs", member)
            .commit_base();
        repo
    };
    let verify = |repo: &TestRepo| {
        repo.commit("Work");
        closeout(repo, BOTH).run().unwrap()
    };
    let (broken, more) = ("compile_error!(\"not here\");\n", "pub fn more() {}\n");

    let never_built = repo_with(broken);
    let outcome = verify(never_built.append("src/lib.rs", more));
    assert_ready(&outcome);
    let evidence = expect(&outcome, "run_tests", Pass);
    finding(evidence, "stage", "ran in its place");
    let on_sale = "#[cfg(feature = \"sale\")]\npub fn sale() {}\n";
    assert_ready(&verify(never_built.append("src/lib.rs", on_sale)));
    let outcome = verify(never_built.append("till/src/lib.rs", more));
    expect(&outcome, INHERITED, Inconclusive);

    let outcome = verify(repo_with(broken).append("src/lib.rs", "fn f() -> Till {}\n"));
    assert!(
        expect(&outcome, "run_tests", Fail)
            .observation
            .contains("Till")
    );

    let built = repo_with("");
    let outcome = verify(built.write("till/src/lib.rs", broken));
    expect(&outcome, "run_tests", Fail);
}

#[test]
fn the_inferred_command_runs_only_where_the_projects_own_cannot_at_the_base() {
    let sample = || Sample::go().filter(|_| tools::program("make").is_some());
    let recipe = |flag: &str| format!("test:\n\tgo test -tags sale {flag} ./...\n");
    // The race detector needs cgo.
    let verify = |sample: &Sample| sample.commit(BOTH).env("CGO_ENABLED", "0").run().unwrap();

    let Some(never_ran) = sample() else { return };
    never_ran.repo.write("Makefile", recipe("-race"));
    let never_ran = never_ran.green();
    let outcome = verify(never_ran.touch_the_source());
    assert_ready(&outcome);
    finding(
        expect(&outcome, "run_tests", Pass),
        "stage",
        "ran in its place",
    );
    let outcome = verify(never_ran.break_the_ceiling().expect_the_broken_ceiling());
    finding(expect(&outcome, INHERITED, Fail), "regression", "ceiling");

    let Some(broken) = sample() else { return };
    broken.repo.write("Makefile", recipe(""));
    let broken = broken.green();
    broken.repo.write("Makefile", recipe("-race"));
    expect(&verify(&broken), "run_tests", Fail);
}

#[test]
fn tests_that_go_vet_rejects_at_the_base_run_without_it() {
    let misprint = "\nfunc Test_print(t *testing.T) {\n\tt.Log(\"%d\", 1)\n}\n";
    let other = "package till\n\nimport \"testing\"\n\nfunc Test_till(t *testing.T) {}\n";
    let Some(rejected) = Sample::go() else { return };
    (rejected.repo.append(rejected.tests, misprint)).write("till/till_test.go", other);
    let rejected = rejected.green();
    let outcome = rejected.touch_the_source().verify(BOTH);
    assert_ready(&outcome);
    finding(expect(&outcome, "run_tests", Pass), "stage", "-vet=off");
    let outcome = (rejected.break_the_ceiling().expect_the_broken_ceiling()).verify(BOTH);
    finding(expect(&outcome, INHERITED, Fail), "regression", "ceiling");

    let Some(vetted) = Sample::go().map(Sample::green) else {
        return;
    };
    vetted.repo.append(vetted.tests, misprint);
    expect(&vetted.verify(BOTH), "run_tests", Fail);

    let Some(untested) = Sample::go() else { return };
    untested.repo.remove(untested.tests);
    let untested = untested.green();
    (untested.repo).write("till/till_test.go", format!("{other}{misprint}"));
    assert!(!untested.verify(BOTH).is_ready());
}
