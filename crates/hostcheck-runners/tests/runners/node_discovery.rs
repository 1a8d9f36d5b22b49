use hostcheck_runners::discover;

use crate::node_support::package;
use crate::support::Files;

/// Each project as `folder: test; checks`.
fn found(files: &Files) -> Vec<String> {
    let describe = |project: hostcheck_runners::Project| {
        let checks = project
            .checks
            .iter()
            .map(|check| format!("; {}={}", check.name, check.command));
        format!(
            "{}: {}{}",
            project.root,
            project.test.as_deref().unwrap_or("-"),
            checks.collect::<String>()
        )
    };
    discover(files, &[]).into_iter().map(describe).collect()
}

const TESTED: &str = r#"{"name":"a","scripts":{"test":"mocha","lint":"eslint ."}}"#;
const NODE_TEST: &str = "import test from 'node:test';";

#[test]
fn commands_are_the_declared_scripts_under_the_declared_manager() {
    let scripts = "\u{feff}{\"scripts\":{\"test\":\"jest\",\"type-check\":\"tsc\",\"build\":\"tsc\",\"start\":\"x\"}}\r\n";
    let files = Files::new(&[("package.json", scripts), (".eslintrc", "{}")]);
    assert_eq!(
        found(&files),
        [": npm test; typecheck=npm run type-check; build=npm run build"]
    );
    assert_eq!(
        found(&package("jest").with("yarn.lock", "")),
        [": yarn test"]
    );
    let declared = package("jest").replacing(
        "package.json",
        "\"name\"",
        "\"packageManager\":\"pnpm@10.0.0\",\"name\"",
    );
    assert_eq!(found(&declared.with("yarn.lock", "")), [": pnpm test"]);
}

#[test]
fn without_a_script_the_test_files_decide() {
    let placeholder = package("echo \"Error: no test specified\" && exit 1");
    assert_eq!(found(&placeholder), [": -"]);
    assert_eq!(
        found(&placeholder.with("test/a.js", NODE_TEST)),
        [": node --test"]
    );
    assert_eq!(
        found(&placeholder.with("test/widget.js", "let a;")),
        [": -"]
    );
    assert_eq!(
        found(&Files::new(&[("test/a.mjs", NODE_TEST)])),
        [": node --test"]
    );
    let jest = Files::new(&[
        ("package.json", r#"{"devDependencies":{"jest":"30"}}"#),
        ("src/a.test.js", ""),
    ]);
    assert_eq!(found(&jest), [": jest"]);
}

#[test]
fn no_workspace_is_tested_twice_or_left_out() {
    let workspace = |scripts: &str| {
        let root = format!(r#"{{"workspaces":["packages/*"],"scripts":{{{scripts}}}}}"#);
        Files::new(&[("package.json", &root), ("packages/a/package.json", TESTED)])
    };
    let own = "packages/a: npm test; lint=npm run lint";
    assert_eq!(found(&workspace("")), [": -", own]);
    assert_eq!(
        found(&workspace(r#""test":"mocha test/""#)),
        [": npm test", own]
    );
    assert_eq!(
        found(&workspace(r#""test":"vitest run""#)),
        [": npm test", own]
    );
    for line in [
        "npm test --workspaces",
        "npm run -w a test",
        "pnpm -r test",
        "turbo run test",
        "yarn workspaces run test",
        "cd packages/a && npm t",
        "mocha 'packages/*/test'",
    ] {
        let files = workspace(&format!(r#""test":"{line}","lint":"eslint .""#));
        assert_eq!(found(&files), [": npm test; lint=npm run lint"], "{line}");
    }
}

#[test]
fn subfolders_are_projects_and_samples_are_not() {
    let skipped = [
        "examples/a",
        "web/test/app",
        "web/node_modules/a",
        "src/__fixtures__/a",
        ".github/a",
    ];
    let files = Files::new(&[
        ("web/package.json", TESTED),
        ("web/docs/package.json", r#"{"scripts":{"build":"x"}}"#),
    ]);
    let files = skipped.iter().fold(files, |files, folder| {
        files.with(&format!("{folder}/package.json"), TESTED)
    });
    assert_eq!(found(&files), ["web: npm test; lint=npm run lint"]);
}
