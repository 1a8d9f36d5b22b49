//! Tools that start a runner with another environment than they were given.

use hostcheck_testkit::{Scratch, tools};
use serde_json::json;

use crate::node_support::{Runner, SOURCE, TESTS, host_with};
use crate::support::{Files, assert_whole, testing_with};

const PASSING: &str = "it('adds', () => assert.equal(cart.total, 5));";

/// Two workspaces under a root with this test script. The test of `a` fails.
fn workspaces(script: &str) -> Files {
    let root = json!({ "name": "shop", "workspaces": ["packages/*"], "packageManager": "npm@10.9.0", "scripts": { "test": script } });
    let mut files = Files::default().with("package.json", root.to_string());
    for (name, total) in [("a", 6), ("b", 5)] {
        let manifest = json!({ "name": name, "scripts": { "test": "node --test" } });
        files = files
            .with(
                &format!("packages/{name}/package.json"),
                manifest.to_string(),
            )
            .with(
                &format!("packages/{name}/{SOURCE}"),
                format!("exports.total = {total};"),
            )
            .with(
                &format!("packages/{name}/{TESTS}"),
                Runner::NodeTest.test_file(PASSING),
            );
    }
    files
}

const BOTH: [&str; 2] = [
    "Failed packages/a/test/cart.test.js::adds",
    "Passed packages/b/test/cart.test.js::adds",
];

#[test]
fn turbo_runs_every_task_each_time() {
    let Some(mut host) = host_with(&[tools::TURBO]) else {
        return;
    };
    host.env
        .insert("TURBO_TELEMETRY_DISABLED".into(), "1".into());
    let host = host.overriding(testing_with("npm test"));
    let cache = Scratch::new();
    let config = json!({ "envMode": "strict", "tasks": { "test": {} } });
    // The second and third runs would find the first one's results in the cache.
    for flags in ["", "--concurrency=1", "--env-mode=strict --cache=local:rw"] {
        let script = format!("turbo run test --cache-dir={} {flags}", cache.join("turbo"));
        assert_whole(
            &host.run(&workspaces(&script).with("turbo.json", config.to_string())),
            &BOTH,
        );
    }
}

#[test]
fn nx_runs_every_task_each_time() {
    let Some(host) = host_with(&[tools::NX]) else {
        return;
    };
    let host = host.overriding(testing_with("npm test"));
    let config =
        json!({ "targetDefaults": { "test": { "cache": true } }, "neverConnectToCloud": true });
    let files = workspaces("nx run-many -t test; nx test b").with("nx.json", config.to_string());
    assert_whole(
        &host.run(&files),
        &[BOTH[0], BOTH[1], &format!("{} #2", BOTH[1])],
    );
}

#[test]
fn pnpm_runs_each_workspace() {
    let Some(host) = host_with(&[tools::PNPM]) else {
        return;
    };
    let files = workspaces("true")
        .replacing("package.json", "npm@10.9.0", tools::PNPM)
        .with("pnpm-workspace.yaml", "packages:\n  - packages/*\n");
    assert_whole(
        &host
            .overriding(testing_with("pnpm -r --no-bail test"))
            .run(&files),
        &BOTH,
    );
}

#[test]
fn node_options_that_a_launcher_replaces_get_the_preload_back() {
    let Some(host) = host_with(&[tools::CROSS_ENV]) else {
        return;
    };
    let launcher = "require('child_process').spawn(process.execPath, ['--test'], { env: {}, stdio: 'inherit' });";
    for script in [
        "cross-env NODE_OPTIONS=--no-warnings node --test",
        "node launch.js",
    ] {
        let files = Runner::NodeTest
            .project(script, PASSING)
            .with("launch.js", launcher);
        assert_whole(&host.run(&files), &["Passed test/cart.test.js::adds"]);
    }
}
