//! The linters and type checkers among the steps of a test script.

use hostcheck_project::commands::{Apart, without_checkers};
use hostcheck_project::discover;

use crate::support::Files;

/// The checks of a package with these scripts, and its test command without them.
fn apart(scripts: &str) -> (Vec<String>, Option<String>) {
    set_apart(scripts, Apart::Linters)
}

fn set_apart(scripts: &str, which: Apart) -> (Vec<String>, Option<String>) {
    let manifest = format!(r#"{{"scripts": {{{scripts}}}}}"#);
    let files = Files::new(&[("package.json", &manifest)]).listed();
    let project = discover(&files, &[]).unwrap().remove(0);
    let checks = Vec::from_iter(project.checks.iter().map(|it| it.command.clone()));
    let rest = without_checkers(&files, &project, &checks, which).unwrap();
    (checks, rest)
}

#[test]
fn each_linter_is_a_check_and_the_rest_of_the_script_stays() {
    let named = r#""lint": "eslint .", "unit": "mocha", "#;
    for (test, rest) in [
        (r#""test": "npm run lint && npm run unit""#, "npm run unit"),
        (r#""test": "mocha && yarn lint""#, "mocha"),
        (r#""test": "pnpm run /^(unit|lint)$/""#, "pnpm run unit"),
        (r#""test": "run-s lint unit""#, "npm run unit"),
        (
            r#""test": "node make.js && eslint . && mocha""#,
            "node make.js && mocha",
        ),
        (
            r#""pretest": "npm run -s lint", "test": "cd a && ava""#,
            "sh -c 'cd a && ava'",
        ),
        (
            r#""test": "mocha", "posttest": "npx npm@10 audit""#,
            "mocha",
        ),
    ] {
        let expected = (vec!["npm run lint".to_owned()], Some(rest.to_owned()));
        assert_eq!(apart(&format!("{named}{test}")), expected, "{test}");
    }
    let (checks, rest) = apart(r#""test": "xo && prettier -c . && ava && tsd""#);
    assert_eq!(checks, ["xo", "prettier -c ."]);
    assert_eq!(rest.unwrap(), "ava && tsd");

    let (checks, rest) = apart(r#""test": "oxfmt --check src && ava""#);
    assert_eq!(checks, ["oxfmt --check src"]);
    assert_eq!(rest.unwrap(), "ava");
}

#[test]
fn nothing_is_left_out_that_no_check_judges_or_that_the_tests_may_need() {
    for test in [
        "mocha",
        "tsc -b && mocha",
        "tsc && node run.js",
        "node make.js && xo && ava",
        "cd a && xo && ava",
        "oxfmt src && ava",
        "ava && ratchet --check",
        "./scripts/fmt --check && ava",
        "xo || exit 1 && ava",
        "echo 'a && xo && b' && ava",
        "npm test && npm test",
    ] {
        assert_eq!(
            apart(&format!(r#""test": "{test}""#)),
            (vec![], None),
            "{test}"
        );
    }
    for test in ["xo", "xo && ava $npm_package_name"] {
        assert_eq!(apart(&format!(r#""test": "{test}""#)).1, None, "{test}");
    }
}

#[test]
fn a_type_checker_is_a_check_and_still_builds_what_it_may() {
    let built = "(tsc || test $? = 2) && mocha";
    let cases: [(_, &[_], _); 7] = [
        (r#""test": "tsc && mocha""#, &["tsc"], built),
        (
            r#""test": "tsc --noEmit && xo && mocha""#,
            &["tsc --noEmit", "xo"],
            "mocha",
        ),
        (r#""test": "mocha && flow check""#, &["flow check"], "mocha"),
        (
            r#""build": "tsc", "pretest": "npm run build", "test": "mocha""#,
            &["npm run build"],
            built,
        ),
        (
            r#""lint": "xo && tsc --noEmit", "test": "npm run lint && mocha""#,
            &["npm run lint", "tsc --noEmit"],
            "mocha",
        ),
        (
            r#""test": "tsc && tsc -p test && mocha""#,
            &["tsc"],
            "(tsc || test $? = 2) && tsc -p test && mocha",
        ),
        (
            r#""test": "tsc --noEmit false && mocha""#,
            &["tsc --noEmit false"],
            "(tsc --noEmit false || test $? = 2) && mocha",
        ),
    ];
    for (scripts, expected, rest) in cases {
        let (checks, found) = set_apart(scripts, Apart::AllCheckers);
        assert_eq!(checks, expected, "{scripts}");
        assert_eq!(found.as_deref(), Some(rest), "{scripts}");
    }
    assert_eq!(apart(r#""test": "tsc && mocha""#).1, None);
}

#[test]
fn a_script_that_declares_tests_is_a_runner_beside_a_type_checker() {
    let rest = |script: &str| {
        let manifest = r#"{"scripts": {"test": "tsc --noEmit && node check.js"}}"#;
        let files = Files::new(&[("package.json", manifest), ("check.js", script)]).listed();
        let project = discover(&files, &[]).unwrap().remove(0);
        let checks = Vec::from_iter(project.checks.iter().map(|it| it.command.clone()));
        without_checkers(&files, &project, &checks, Apart::AllCheckers).unwrap()
    };
    let tests = "import test from 'node:test';\ntest('adds', () => {});\n";
    assert_eq!(rest(tests).as_deref(), Some("node check.js"));
    assert_eq!(rest("console.log('typed');\n"), None);
}

#[test]
fn any_one_program_that_the_project_calls_lint_is_a_linter() {
    let rest = |lint: &str| {
        apart(&format!(
            r#""lint": "{lint}", "test": "npm run lint && mocha""#
        ))
        .1
    };
    assert_eq!(rest("remark .").as_deref(), Some("mocha"));
    for lint in ["node make.js && remark .", "tsc -b", "tsd", "jest"] {
        assert_eq!(rest(lint), None, "{lint}");
    }
}
