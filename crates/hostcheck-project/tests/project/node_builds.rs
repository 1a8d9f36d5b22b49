//! The build that comes before a Node project's tests.

use hostcheck_project::discover;

use crate::support::{Files, testing_with};

/// Each project's `prepare`, as `folder: line`.
fn builds(files: &Files) -> Vec<String> {
    let projects = discover(&files.listed(), &[]).unwrap().into_iter();
    let lines = projects.filter_map(|it| Some(format!("{}: {}", it.root, it.prepare?)));
    lines.collect()
}

fn shop(test: &str) -> Files {
    let manifest =
        r#"{"name":"shop","main":"dist/index.js","scripts":{"test":"mocha","build":"tsc"}}"#;
    Files::new(&[
        ("package.json", manifest),
        (".gitignore", "node_modules\n/dist/\n"),
        ("src/cart.ts", ""),
        ("test/a.js", test),
    ])
}

#[test]
fn a_build_comes_first_only_where_a_test_imports_its_output() {
    for import in ["../dist/cart.js", "../dist", "..", "../", "shop"] {
        let files = shop(&format!("const cart = require('{import}');"));
        assert_eq!(builds(&files), [": npm run build"], "{import}");
    }
    let importing = shop("import cart from '../dist/cart.js';");
    for files in [
        shop("import cart from '../src/cart';"),
        shop("import cart from '../gone/cart';"),
        shop("assert.equal(outputOf('../dist/cart.js'), 1);"),
        shop("import 'shop';").with("jest.config.js", "exports.moduleNameMapper = {};"),
        importing.with("dist/cart.js", ""),
        importing.replacing("package.json", "mocha", "npm run build && mocha"),
        importing.replacing("package.json", "mocha", "tsc && mocha"),
        importing.replacing("package.json", "tsc", "tsc --watch"),
    ] {
        assert_eq!(builds(&files), [""; 0]);
    }
    let given = discover(&importing.listed(), &[testing_with("make")]).unwrap();
    assert_eq!(given[0].prepare, None);
}

#[test]
fn the_members_that_a_project_depends_on_are_built_in_order() {
    let member = |name: &str, needs: &str, script: &str| {
        let needs = serde_json::json!({ needs: "*" });
        let scripts = serde_json::json!({ script: "tool" });
        serde_json::json!({ "name": name, "exports": "./lib/a.js", "dependencies": needs, "scripts": scripts })
            .to_string()
    };
    let files = Files::new(&[
        ("package.json", r#"{"workspaces":["p/*"]}"#),
        (".gitignore", "p/*/lib\n"),
        ("p/app/package.json", &member("app", "cart", "test")),
        ("p/cart/package.json", &member("cart", "tax", "build")),
        ("p/tax/package.json", &member("tax", "other", "build")),
    ]);
    let each = "p/app: (cd ../tax && npm run build) && (cd ../cart && npm run build)";
    assert_eq!(builds(&files), [each]);
    let root = r#"{"workspaces":["p/*"],"scripts":{"build":"tsc -b"}}"#;
    let whole = "p/app: (cd ../.. && npm run build)";
    assert_eq!(builds(&files.with("package.json", root)), [whole]);
}

#[test]
fn one_built_entry_point_is_enough_for_an_import_by_name() {
    let exports = r#""exports":{"require":"./src/cart.ts","import":"./dist/cart.mjs"}"#;
    let dual = |test| shop(test).replacing("package.json", r#""main":"dist/index.js""#, exports);

    assert_eq!(builds(&dual("await import('shop');")), [": npm run build"]);
    assert_eq!(
        builds(&dual("await import('shop/cart');")),
        [": npm run build"]
    );
    assert_eq!(
        builds(&dual("require('..'); require('shopping');")),
        [""; 0]
    );
}
