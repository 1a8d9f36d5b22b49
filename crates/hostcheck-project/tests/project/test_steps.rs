//! The linters among the steps of a test script.

use hostcheck_project::commands::without_linters;
use hostcheck_project::discover;

use crate::support::Files;

/// The checks of a package with these scripts, and its test command without them.
fn apart(scripts: &str) -> (Vec<String>, Option<String>) {
    let manifest = format!(r#"{{"scripts": {{{scripts}}}}}"#);
    let files = Files::new(&[("package.json", &manifest)]).listed();
    let project = discover(&files, &[]).unwrap().remove(0);
    let checks = Vec::from_iter(project.checks.iter().map(|it| it.command.clone()));
    let rest = without_linters(&files, &project, &checks).unwrap();
    (checks, rest)
}

#[test]
fn each_linter_is_a_check_and_the_rest_of_the_script_stays() {
    let named = r#""lint": "eslint .", "unit": "mocha", "#;
    for (test, rest) in [
        (r#""test": "npm run lint && npm run unit""#, "npm run unit"),
        (r#""test": "mocha && yarn lint""#, "mocha"),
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
}

#[test]
fn nothing_is_left_out_that_no_check_judges_or_that_the_tests_may_need() {
    for test in [
        "mocha",
        "tsc && mocha",
        "node make.js && xo && ava",
        "cd a && xo && ava",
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
