//! Checks that do not work at the base either, and when a unit is judged without them.

use hostcheck_protocol::EvidenceVerdict::{Fail, Inconclusive, Skipped};
use hostcheck_testkit::{TestRepo, tools};

use crate::samples::Sample;
use crate::support::{closeout, finding, with_scripts, write_package};

#[test]
fn a_check_that_is_broken_at_the_base_is_skipped_only_where_ci_leaves_it_out() {
    let verify = |steps: &str, tool_then: &str| {
        let repo = TestRepo::new();
        write_package(&repo, "")?;
        with_scripts(
            &repo,
            r#""test": "node --test", "lint": "node tools/run.js lint""#,
        );
        let workflow = format!("on: push\njobs:\n  all:\n    steps: [{steps}]\n");
        repo.write(".github/workflows/ci.yml", workflow)
            .write(
                "tools/run.js",
                format!("console.log('no such task');\nprocess.exitCode = {tool_then};\n"),
            )
            .commit_base();
        repo.write("src/new.js", "\n").commit("Work");
        let outcome = closeout(&repo, &["run_checks"]).run().unwrap();
        Some(outcome.evidence[0].clone())
    };
    let Some(abandoned) = verify("run: npm ci, run: npm test", "1") else {
        return;
    };
    assert_eq!(abandoned.verdict, Skipped, "{abandoned:#?}");
    finding(&abandoned, "check-broken", "CI does not run it");

    for steps in [
        "run: npm test, run: npm run lint",
        "run: npm test, uses: ./.github/actions/more",
        "run: npm test, uses: pre-commit/action@v3",
        "run: npm ci",
    ] {
        assert_eq!(verify(steps, "1").unwrap().verdict, Inconclusive, "{steps}");
    }
    let is_the_unit = "process.getBuiltinModule('fs').existsSync('src/new.js')";
    let verdict = |status: String| verify("run: npm test", &status).unwrap().verdict;
    assert_eq!(verdict(format!("{is_the_unit} ? 1 : 0")), Fail);
    let counting = format!("(console.log({is_the_unit} ? 4 : 2, 'faults'), 1)");
    assert_eq!(verdict(counting), Inconclusive);
}

#[test]
fn a_website_that_cannot_be_built_here_stalls_only_the_units_that_touch_it() {
    let verdict = |scripts: &str, path: &str| {
        let (sample, _) = (Sample::go()?, tools::node()?);
        let package =
            format!(r#"{{"name": "www", "scripts": {{"build": "absent-bundler"{scripts}}}}}"#);
        (sample.repo)
            .write("www/package.json", package)
            .write("www/page.js", "")
            .write("manual.md", "")
            .write("theme/package.json", r#"{"name": "theme"}"#)
            .write("theme/dark.js", "")
            .commit_base();
        sample.repo.append(path, "\n// More.\n").commit("Change");
        let outcome = closeout(&sample.repo, &["run_checks"]);
        Some(outcome.run().unwrap().evidence[0].verdict)
    };
    let Some(untouched) = verdict("", "clamp.go") else {
        return;
    };
    assert_eq!(untouched, Skipped);
    assert_eq!(verdict("", "www/page.js"), Some(Inconclusive));
    assert_eq!(verdict("", "theme/dark.js"), Some(Inconclusive));
    assert_eq!(verdict("", "manual.md"), Some(Inconclusive));
    assert_eq!(
        verdict(r#", "prebuild": "absent-packer ../""#, "clamp.go"),
        Some(Inconclusive)
    );
    assert_eq!(
        verdict(r#", "test": "node --test""#, "clamp.go"),
        Some(Inconclusive)
    );
}

#[test]
fn a_script_for_a_tool_that_the_project_gave_up_is_skipped() {
    let verdict = |dependencies: &str, steps: &str, units_linter: &str| {
        tools::node()?;
        let repo = TestRepo::new();
        let package = format!(
            r#"{{"scripts": {{"test": "node --test", "lint": "absent-linter .", "lint:md": "prose-checker ."}}, "devDependencies": {{{dependencies}}}}}"#
        );
        let workflow = format!("on: push\njobs:\n  all:\n    steps: [run: npm test, {steps}]\n");
        repo.write("package.json", package)
            .write(".github/workflows/ci.yml", workflow)
            .write("cart.js", "")
            .commit_base();
        repo.replace("package.json", "absent-linter", units_linter);
        repo.append("cart.js", "// More.\n").commit("Change");
        Some(closeout(&repo, &["run_checks"]).run().unwrap().evidence[0].verdict)
    };
    let Some(left_over) = verdict("", "run: npm run lint:md", "absent-linter") else {
        return;
    };
    assert_eq!(left_over, Skipped);
    for (dependencies, steps, units_linter) in [
        ("", "run: npm run lint", "absent-linter"),
        ("", "uses: someone/super-linter@v1", "absent-linter"),
        (r#""@absent/linter": "1""#, "", "absent-linter"),
        ("", "", "node -e 'process.exit(1)'"),
    ] {
        assert_eq!(
            verdict(dependencies, steps, units_linter),
            Some(Inconclusive)
        );
    }
}
