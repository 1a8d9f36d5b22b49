use hostcheck_project::FileRole::{Config, Manifest, Source, Support, Test};
use hostcheck_project::{FileRole, Purpose};

use crate::support::package;
use crate::support::{Base, Files, testing_with};

/// Asserts the roles of files that the base has, and then of the same files as the unit's additions.
#[track_caller]
fn assert_roles(project: &Files, files: &[(&str, &str, FileRole)]) {
    let full = files
        .iter()
        .fold(project.clone(), |all, (path, text, _)| all.with(path, text));
    let roles: Vec<_> = files.iter().map(|(path, _, role)| (*path, *role)).collect();
    full.assert_roles(&full, &[], Purpose::Tests, &roles);
    project.assert_roles(&full, &[], Purpose::Tests, &roles);
}

#[test]
fn the_suite_is_found_wherever_it_lives() {
    assert_roles(
        &package("jest"),
        &[
            ("test/a.js", "", Test),
            ("test/fixtures/app/package.json", "{}", Support),
            ("test/data.bin", "", Support),
            ("test/fixtures/app/node_modules/a/index.js", "", Support),
            (
                "src/cart.spec.tsx",
                "import './cart'; import './shared'; import '@/test-utils'; import './cart-mock';",
                Test,
            ),
            ("src/__tests__/a.ts", "", Test),
            (
                "types/index.tst.ts",
                "import { expect } from 'tstyche';",
                Test,
            ),
            ("src/__snapshots__/a.snap", "", Support),
            ("src/__mocks__/cart.js", "", Support),
            ("src/cart.check.js", "describe('cart', () => {})", Test),
            (
                "test.js",
                "const assert = require('assert'); require('./src/cart');",
                Test,
            ),
            ("src/shared.ts", "import { expect } from 'vitest';", Support),
            (
                "src/test-utils/index.ts",
                "import '../testHelpers';",
                Support,
            ),
            ("src/testHelpers.ts", "", Support),
            ("src/cart-mock.ts", "", Support),
            ("src/setupTests.js", "", Support),
            ("src/test/testcases.py", "", Support),
            ("spec/a.spec.js", "", Test),
            ("spec/common.js", "", Support),
            ("src/cart.js", "const assert = require('assert');", Source),
        ],
    );
}

#[test]
fn source_that_is_named_like_the_suite_is_source() {
    let manifest =
        r#"{"scripts":{"test":"mocha 'src/**/*.js'"},"exports":{"./t":"./dist/test-utils.js"}}"#;
    assert_roles(
        &Files::new(&[("package.json", manifest)]),
        &[
            (
                "src/app.js",
                "import './mock.js'; import data from './fixtures/a.json'; import './matchers';",
                Source,
            ),
            ("src/mock.js", "import './stubs';", Source),
            ("src/stubs.js", "", Source),
            ("src/fixtures/a.json", "{}", Source),
            ("src/matchers.js", "import 'chai';", Source),
            ("src/test-utils.ts", "", Source),
            (
                "src/ab-test.js",
                "export const pick = () => /it('a',/.test('b', 1);",
                Source,
            ),
            (
                "src/template.js",
                "// it('a', b)\nexport default `\nit('a', b)`;",
                Source,
            ),
            (
                "src/inline.js",
                "if (import.meta.vitest) { it('a', b) }",
                Source,
            ),
            ("src/helpers.js", "", Source),
            ("app/test/page.tsx", "", Source),
            ("spec/openapi.json", "", Source),
            ("src/latest.js", "", Source),
            ("src/football-fixtures.js", "", Source),
            (
                "test/football-fixtures.test.js",
                "import '../src/football-fixtures';",
                Test,
            ),
        ],
    );
}

#[test]
fn what_tools_load_unasked_is_configuration() {
    assert_roles(
        &package("vitest"),
        &[
            (".npmrc", "", Config),
            (".yarnrc.yml", "", Config),
            (".mocharc.cjs", "", Config),
            ("src/.babelrc", "", Config),
            ("vite.config.mts", "", Config),
            ("deep/jest.config.ts", "", Config),
            ("node_modules/.bin/node", "", Config),
            ("node_modules/vitest/index.js", "", Config),
            ("src/node_modules/anything.js", "", Config),
            ("node_modules/left-pad/index.js", "", Source),
            ("tsconfig.json", "{}", Manifest),
            ("eslint.config.js", "", Source),
        ],
    );
    assert_roles(&package("jest"), &[("vite.config.js", "", Source)]);
}

#[test]
fn what_scripts_and_configuration_name_belongs_to_the_suite() {
    let script = "node tools/gen.js && NODE_OPTIONS='-r ./boot' c8 mocha -r ./index.js --file=first.js checks/ && node bin/cli.js && jest src && sh ci.sh";
    let base = package(script)
        .replacing(
            "package.json",
            "\"name\"",
            r#""bin":"bin/cli.js","jest":{"globalSetup":"<rootDir>/up.js"},"name""#,
        )
        .with(
            ".mocharc.yml",
            "require:\n  - ./hooks.js # first\nspec: 'src/**/*.@(unit|slow).js'\n",
        )
        .with(
            "jest.config.js",
            "module.exports = { ...require('./shared'), collectCoverageFrom: ['cart.js'] };",
        )
        .with(
            "shared.js",
            "module.exports = { setupFiles: [require.resolve('./src/env.js')] };",
        )
        .with("src/env.js", "require('./rates');")
        .with("tools/gen.js", "require('./part'); require('../cart');");
    let roles = [
        ("tools/gen.js", Config),
        ("tools/part.js", Config),
        ("boot.js", Config),
        ("first.js", Config),
        ("up.js", Config),
        ("hooks.js", Config),
        ("shared.js", Config),
        ("src/env.js", Config),
        ("ci.sh", Config),
        ("checks/patch.js", Support),
        ("src/a.unit.js", Support),
        ("index.js", Source),
        ("bin/cli.js", Source),
        ("cart.js", Source),
        ("src/rates.js", Source),
    ];
    let absent = roles
        .iter()
        .filter(|(path, _)| !base.listed().contains(path));
    let base = absent.fold(base.clone(), |files, (path, _)| files.with(path, ""));
    base.assert_roles(&base, &[], Purpose::Tests, &roles);
    base.assert_roles(
        &base.with("boot.cjs", ""),
        &[],
        Purpose::Tests,
        &[("boot.cjs", Config)],
    );
}

#[test]
fn the_unit_cannot_turn_source_into_suite_or_suite_into_source() {
    let base = package("jest")
        .with("src/cart.js", "")
        .with("test/deep/a.js", "");
    let unit = base
        .with("src/cart.js", "it('a', b)")
        .with("test/deep/package.json", "{}")
        .with("index.js", "require('./test/deep/a')");
    base.assert_roles(
        &unit,
        &[],
        Purpose::Tests,
        &[("src/cart.js", Source), ("test/deep/a.js", Test)],
    );
}

#[test]
fn checks_have_their_own_configuration() {
    let manifest =
        r#"{"scripts":{"lint":"eslint -c rules/own.js src/a.js","build":"node build.js"}}"#;
    let base = Files::new(&[
        ("web/package.json", manifest),
        ("web/rules/own.js", ""),
        ("web/build.js", ""),
        ("web/src/a.js", ""),
    ]);
    let roles = [
        ("web/rules/own.js", Config),
        ("web/build.js", Config),
        ("web/src/.eslintrc.json", Config),
        (".prettierignore", Config),
        ("web/package.json", Manifest),
        ("web/src/a.js", Source),
        ("web/test/a.test.js", Source),
        ("other/.eslintrc", Source),
    ];
    base.assert_roles(&base, &[], Purpose::Checks, &roles);
}

fn restored(base: &Files, purpose: Purpose, path: &str, unit: &str) -> String {
    base.restore(&base.with(path, unit), purpose, path)
        .trim_end()
        .to_owned()
}

#[test]
fn only_the_steering_keys_of_a_manifest_are_restored() {
    let base = r#"{"scripts":{"test":"run-s unit:*","unit:a":"jest","lint":"eslint"},"jest":{"a":1},"devDependencies":{"jest":"29"}}"#;
    let base = Files::new(&[("package.json", base)]);
    let unit = r##"{"scripts":{"test":"true","pretest":"x","unit:b":"x","postunit:a":"x","lint":"true"},"mocha":{},"imports":{"#a":{"node":"./n.js","default":"./d.js"}},"devDependencies":{"jest":"file:fake","new":"1"}}"##;
    let expected = r##"{"scripts":{"test":"run-s unit:*","lint":"true","unit:a":"jest"},"imports":{"#a":{"node":"./n.js","default":"./d.js"}},"devDependencies":{"jest":"29","new":"1"},"jest":{"a":1}}"##;
    assert_eq!(
        restored(&base, Purpose::Tests, "package.json", unit),
        expected
    );

    let honest = "{ \"jest\": { \"a\": 1 }, \"devDependencies\": {\"jest\": \"30\"},\r\n\"scripts\": {\"unit:a\":\"jest\", \"test\":\"run-s unit:*\", \"start\": \"x\"} }";
    assert_eq!(
        restored(&base, Purpose::Tests, "package.json", honest),
        honest
    );
    assert!(
        restored(&base, Purpose::Checks, "package.json", honest).contains(r#""lint": "eslint""#)
    );
    let doubled =
        r#"{"jest":{"a":1},"scripts":{"test":"run-s unit:*","unit:a":"jest","\u0074est":"true"}}"#;
    assert!(!restored(&base, Purpose::Tests, "package.json", doubled).contains("true"));
}

#[test]
fn a_restored_manifest_keeps_its_layout() {
    let base = r#"{
  "name": "shop",
  "files": [
    "lib"
  ],
  "scripts": {
    "test": "prettier --check . && ava",
    "start": "node ."
  },
  "ava": {
    "files": [
      "test/*.js"
    ]
  }
}
"#;
    for (old, new) in [("", ""), ("  ", "\t"), ("\n", "\r\n")] {
        let base = base.replace(old, new);
        let expected = base.replace("shop", "store");
        let unit = expected.replace("&& ava", "").replace("test/*", "none");
        let base = Files::new(&[("package.json", &base)]);
        let restored = base.restore(
            &base.with("package.json", &unit),
            Purpose::Tests,
            "package.json",
        );
        assert_eq!(restored, expected);
    }
}

#[test]
fn a_rare_line_end_hides_no_setting_in_a_comment() {
    let strict = "{\"compilerOptions\": {\n\"strict\": true}}";
    let base = package("vitest").with("tsconfig.json", strict);
    for end in ['\r', '\u{2028}', '\u{2029}'] {
        let unit = strict.replace('\n', &format!("// note{end}\"noCheck\": true,\n"));
        let restored = restored(&base, Purpose::Checks, "tsconfig.json", &unit);
        assert!(
            !restored.contains(end) && !restored.contains("\n\"noCheck"),
            "{restored}"
        );
    }
}

#[test]
fn a_new_workspace_adds_nothing_to_the_inherited_run() {
    let base = Files::new(&[(
        "package.json",
        r#"{"workspaces":["p/*"],"scripts":{"test":"npm test -ws"}}"#,
    )]);
    let unit = r#"{"name":"b","scripts":{"pretest":"x","test":"x"}}"#;
    assert_eq!(
        restored(&base, Purpose::Tests, "p/b/package.json", unit),
        r#"{"name":"b","scripts":{"test":"exit 0"}}"#
    );
}

#[test]
fn a_new_alias_survives_in_tsconfig_and_lost_strictness_does_not() {
    let base = package("vitest").with(
        "tsconfig.json",
        "{ // ours\n\"compilerOptions\": {\"strict\": true,},}",
    );
    let unit = r#"{"exclude":["a"],"compilerOptions":{"noCheck":true,"paths":{"@/*":["src/*"],"chai":["x"]}}}"#;
    let for_checks = r#"{"compilerOptions":{"paths":{"@/*":["src/*"]},"strict":true}}"#;
    assert_eq!(
        restored(&base, Purpose::Checks, "tsconfig.json", unit),
        for_checks
    );
    assert_eq!(
        restored(&base, Purpose::Tests, "tsconfig.json", unit),
        unit.replace(r#","chai":["x"]"#, "")
    );
    let type_tests = base.replacing("package.json", "vitest", "vitest --typecheck");
    assert_eq!(
        restored(&type_tests, Purpose::Tests, "tsconfig.json", unit),
        for_checks
    );
}

#[test]
fn a_new_alias_cannot_take_part_of_one_that_leads_into_the_suite() {
    let base = r##"{"imports":{"#aid/*":"./test/*.js","#app/*":"./src/*.js"}}"##;
    let unit = base.replace(
        "}}",
        r##","#aid/equal":"./lax.js","#app/tax":"./tax.js"}}"##,
    );
    let base = Files::new(&[
        ("package.json", base),
        ("test/a.test.js", "require('node:test')"),
    ]);
    assert_eq!(
        restored(&base, Purpose::Tests, "package.json", &unit),
        unit.replace(r##""#aid/equal":"./lax.js","##, "")
    );
}

#[test]
fn a_catalog_survives_in_pnpms_workspace_file() {
    let base = package("jest").with("pnpm-workspace.yaml", "packages:\n  - a\n");
    let unit = "packages:\n  - a\nscriptShell: /bin/true\ncatalog:\n  b: 1\n";
    assert_eq!(
        restored(&base, Purpose::Tests, "pnpm-workspace.yaml", unit),
        "packages:\n  - a\ncatalog:\n  b: 1"
    );
}

#[test]
fn a_callers_command_reaches_the_scripts_of_a_package_below_it() {
    let manifest = r#"{"scripts":{"unit":"mocha -r ./up.js"}}"#;
    let base = Files::new(&[
        ("Makefile", "test:\n\tcd web && npm run unit\n"),
        ("web/package.json", manifest),
        ("web/up.js", ""),
    ]);
    base.assert_roles(
        &base,
        &[testing_with("make test")],
        Purpose::Tests,
        &[("web/up.js", Config)],
    );
}
