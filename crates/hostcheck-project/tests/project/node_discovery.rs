use hostcheck_project::discover;

use crate::support::Files;
use crate::support::package;

/// Each project as `folder: test; checks`.
fn found(files: &Files) -> Vec<String> {
    let describe = |project: hostcheck_project::Project| {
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
    discover(&files.listed(), &[])
        .unwrap()
        .into_iter()
        .map(describe)
        .collect()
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

fn with_scripts(scripts: serde_json::Value) -> Files {
    let manifest = serde_json::json!({ "scripts": scripts }).to_string();
    Files::new(&[
        ("package.json", &manifest),
        ("src/a.js", ""),
        ("test/a.js", ""),
        ("tsconfig.json", "{}"),
        ("tsconfig.test.json", "{}"),
    ])
}

#[test]
fn a_check_is_known_by_what_its_script_runs() {
    use serde_json::json;
    for (scripts, expected) in [
        (
            json!({"types": "tsc --noEmit"}),
            "; typecheck=npm run types",
        ),
        (
            json!({"verify": "npx vue-tsc -b"}),
            "; typecheck=npm run verify",
        ),
        (
            json!({"syntax": "node --check src/a.js"}),
            "; typecheck=npm run syntax",
        ),
        (
            json!({"check": "svelte-kit sync && svelte-check"}),
            "; typecheck=npm run check",
        ),
        (
            json!({"style": "biome check . && prettier --check ."}),
            "; lint=npm run style",
        ),
        (
            json!({"all": "run-s js ts", "js": "eslint .", "ts": "flow check"}),
            "; lint=npm run js; typecheck=npm run ts",
        ),
        (
            json!({"a": "eslint src", "b": "eslint test", "fix": "eslint --fix ."}),
            "; lint=npm run a; b=npm run b",
        ),
        (
            json!({"typecheck": "tsc", "same": "tsc -p tsconfig.json", "more": "tsc -p tsconfig.test.json"}),
            "; typecheck=npm run typecheck; more=npm run more",
        ),
        (
            json!({"lint": "eslint .", "ci": "eslint src --format junit", "fix": "npm run lint -- --fix"}),
            "; lint=npm run lint",
        ),
        (
            json!({"build": "tsc", "types": "tsc --noEmit"}),
            "; build=npm run build",
        ),
        (
            json!({"dev": "tsc -w", "tsc": "tsc --watch", "init": "tsc --init"}),
            "",
        ),
        (
            json!({"release": "tsc && npm publish", "start": "tsc && node src/a.js", "setup": "npm ci && tsc"}),
            "",
        ),
    ] {
        assert_eq!(
            found(&with_scripts(scripts.clone())),
            [format!(": -{expected}")],
            "{scripts}"
        );
    }
    let tested = with_scripts(
        json!({"pretest": "npm run types", "test": "xo && ava", "types": "tsc", "style": "xo"}),
    );
    assert_eq!(found(&tested), [": npm test; tsc=tsc"]);
}

#[test]
fn bun_runs_the_script_and_not_its_own_runner() {
    let files = Files::new(&[("package.json", TESTED)]);
    let declared = files.replacing(
        "package.json",
        "\"name\"",
        "\"packageManager\":\"bun@1.2.0\",\"name\"",
    );
    for files in [
        files.with("bun.lock", ""),
        files.with("bun.lockb", ""),
        declared,
    ] {
        assert_eq!(found(&files), [": bun run test; lint=bun run lint"]);
    }
    let undeclared = Files::new(&[
        ("package.json", "{}"),
        ("a.test.ts", "import { test } from 'bun:test';"),
    ]);
    assert_eq!(found(&undeclared), [": bun test"]);
}

#[test]
fn a_member_that_a_filter_may_leave_out_is_tested_by_itself() {
    for (line, is_left_out) in [
        ("pnpm --filter './apps/*' test", true),
        ("pnpm --filter '!a' -r test", true),
        ("pnpm --filter 'web...' test", true),
        ("turbo run test --affected", true),
        ("nx affected -t test", true),
        ("lerna run test --scope web", true),
        ("pnpm --filter './packages/*' test", false),
        ("pnpm --filter 'a...' --filter web test", false),
        ("nx run-many -t lint test", false),
        ("lerna run test", false),
    ] {
        let files = package(line)
            .with(
                "pnpm-workspace.yaml",
                "packages: [\n  'apps/*',\n  'packages/*',\n]\n",
            )
            .with("apps/web/package.json", r#"{"name":"web"}"#)
            .with(
                "packages/a/package.json",
                r#"{"name":"a","scripts":{"test":"mocha"}}"#,
            );
        assert_eq!(
            found(&files).contains(&"packages/a: pnpm test".to_owned()),
            is_left_out,
            "{line}"
        );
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
