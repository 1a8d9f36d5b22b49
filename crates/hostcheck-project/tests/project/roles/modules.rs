//! Helpers and the code under test, told apart by who uses them.

use super::answers::Question;

const JEST: &str = r#"{"name":"shop","main":"main.js","scripts":{"test":"jest"}}"#;
const PYPROJECT: &str = "[project]\nname = \"shop\"\n[tool.pytest.ini_options]\n";
const GO_MOD: &str = "module example.com/shop\n";
const CARGO: &str = "[package]\nname = \"shop\"\n";

fn script_test(imports: &[&str]) -> String {
    let lines = imports.iter().map(|name| format!("import '{name}';\n"));
    lines.collect::<String>() + "it('holds', () => {});\n"
}

fn python_test(imports: &str) -> String {
    format!("import {imports}\n\ndef test_it():\n    assert True\n")
}

fn go_file(packages: &[&str]) -> String {
    let lines = packages
        .iter()
        .map(|it| format!("import _ \"example.com/shop/{it}\"\n"));
    format!("package a\n{}", lines.collect::<String>())
}

#[test]
fn a_node_module_that_only_tests_import_goes_by_its_name_and_what_is_shipped() {
    let modules = [
        "main.js",
        "tax.js",
        "pricing.js",
        "builders.js",
        "test-utils.js",
        "mocks/bank.js",
        "src/rates.js",
        "src/helpers.js",
        "src/fakes.js",
    ];
    let imports = modules.map(|path| format!("../{path}"));
    let test = script_test(&imports.each_ref().map(String::as_str));
    let question = Question::new(&modules.map(|path| (path, "")))
        .with("package.json", JEST)
        .with("test/orders.test.js", &test)
        .with("test/tax.test.js", &script_test(&["../tax"]))
        .with("unused/builders.js", "");
    question.answers(&[
        "main.js: source Shipped",
        "src/rates.js: source Shipped",
        "tax.js: source TestedBy(test/tax.test.js)",
        "pricing.js: source? OnlyUsedBy(test/orders.test.js)",
        "src/helpers.js: source? OnlyUsedBy(test/orders.test.js)",
        "builders.js: support? OnlyUsedBy(test/orders.test.js)",
        "src/fakes.js: support? OnlyUsedBy(test/orders.test.js)",
        "mocks/bank.js: support OnlyUsedBy(test/orders.test.js)",
        "test-utils.js: support OnlyUsedBy(test/orders.test.js)",
        "unused/builders.js: source Unmarked",
    ]);

    let uses = "require('./builders');\nrequire('./mocks/bank');\n";
    question.with("main.js", uses).answers(&[
        "builders.js: source UsedByProduction(main.js)",
        "mocks/bank.js: source UsedByProduction(main.js)",
    ]);
    for no_use in [
        "// require('./builders')\n",
        "require('./unused/builders');\n",
    ] {
        let question = question.with("main.js", no_use);
        question.answers(&["builders.js: support? OnlyUsedBy(test/orders.test.js)"]);
    }
    let question = question.written_by_unit("main.js", uses);
    question.answers(&["mocks/bank.js: support OnlyUsedBy(test/orders.test.js)"]);
}

#[test]
fn a_path_into_a_dependency_is_no_alias() {
    let files = [
        ("package.json", JEST),
        ("main.js", "require('bank/mocks');"),
        ("mocks.js", ""),
        ("test/a.test.js", &script_test(&["../mocks"])),
    ];
    let question = Question::new(&files);
    question.answers(&["mocks.js: source UsedByProduction(main.js)"]);
    let manifest = JEST.replace("}}", r#"},"dependencies":{"bank":"1"}}"#);
    question
        .with("package.json", &manifest)
        .answers(&["mocks.js: support OnlyUsedBy(test/a.test.js)"]);
}

#[test]
fn an_alias_in_a_runners_configuration_may_lead_to_a_stand_in() {
    let mapper = r#"{"moduleNameMapper":{"^bank$":"<rootDir>/shims/bank.js","^tax$":"<rootDir>/src/tax.js"}}"#;
    Question::new(&[
        ("package.json", JEST),
        ("jest.config.json", mapper),
        ("shims/bank.js", ""),
        ("src/tax.js", ""),
    ])
    .answers(&[
        "shims/bank.js: config NamedByCommand",
        "src/tax.js: source Shipped",
    ]);
}

#[test]
fn a_python_module_that_only_tests_import_goes_by_its_name_and_what_is_shipped() {
    let imports = "factories, pricing, given, shop.fakes, shop.testutils, shop.till, shop.ab_test";
    let question = Question::new(&[
        ("pyproject.toml", PYPROJECT),
        ("shop/__init__.py", ""),
        ("shop/till.py", "from . import (\n    ab_test,\n)\n"),
        (
            "shop/ab_test.py",
            "def test_group(user):\n    assert user\n",
        ),
        ("shop/fakes.py", ""),
        ("shop/testutils.py", ""),
        ("factories.py", "import builders\n"),
        ("builders.py", ""),
        ("pricing.py", ""),
        ("given.py", "import pytest\n"),
        ("tests/test_orders.py", &python_test(imports)),
    ]);
    question.answers(&[
        "tests/test_orders.py: test Convention",
        "shop/__init__.py: source Shipped",
        "shop/ab_test.py: source UsedByProduction(shop/till.py)",
        "shop/fakes.py: source? OnlyUsedBy(tests/test_orders.py)",
        "pricing.py: source? OnlyUsedBy(tests/test_orders.py)",
        "shop/testutils.py: support? OnlyUsedBy(tests/test_orders.py)",
        "factories.py: support? OnlyUsedBy(tests/test_orders.py)",
        "builders.py: support? OnlyUsedBy(tests/test_orders.py)",
        "given.py: support OnlyUsedBy(tests/test_orders.py)",
    ]);
    let question = question.with("shop/till.py", "import factories\n");
    question.answers(&["builders.py: source UsedByProduction(shop/till.py)"]);
}

#[test]
fn a_helper_with_tests_of_its_own_is_in_doubt_while_other_tests_lean_on_it() {
    let question = Question::new(&[
        ("pyproject.toml", PYPROJECT),
        ("factories.py", ""),
        ("tests/test_factories.py", &python_test("factories")),
    ]);
    question.answers(&["factories.py: source TestedBy(tests/test_factories.py)"]);
    let question = question.with("tests/test_orders.py", &python_test("factories"));
    question.answers(&["factories.py: source? TestedBy(tests/test_factories.py)"]);
    let question = question.with("shop.py", "import factories\n");
    question.answers(&["factories.py: source UsedByProduction(shop.py)"]);
}

#[test]
fn a_plugin_on_pytests_command_line_is_the_suites() {
    let mut question = Question::new(&[("pyproject.toml", PYPROJECT), ("extras.py", "")]);
    question.answers(&["extras.py: source Unmarked"]);
    question.overrides = vec![crate::support::testing_with("pytest -p extras")];
    question.answers(&["extras.py: support NamedByCommand"]);
}

#[test]
fn an_added_module_is_removed_unless_the_bases_tests_ask_for_it() {
    let question = Question::new(&[
        ("pyproject.toml", PYPROJECT),
        ("factories.py", ""),
        ("tests/test_orders.py", &python_test("builder, factories")),
    ]);
    let added = [
        "builder.py",
        "helpers.py",
        "factories/__init__.py",
        "Factories.py",
        "tax.py",
    ];
    let question = added
        .iter()
        .fold(question, |all, path| all.written_by_unit(path, ""));
    let question = question.written_by_unit("tests/test_new.py", &python_test("helpers, tax"));
    question.answers(&[
        "builder.py: source AwaitedBy(tests/test_orders.py)",
        "tax.py: source Unmarked",
        "helpers.py: support OnlyUsedBy(tests/test_new.py)",
        "factories/__init__.py: support? OnlyUsedBy(tests/test_orders.py)",
        "Factories.py: support? Replaces(factories.py)",
    ]);
}

#[test]
fn a_go_package_goes_by_its_importers_and_a_file_in_one_by_its_name() {
    let helpers = [
        "internal/testutil",
        "internal/fakes",
        "internal/rates",
        "spec",
    ];
    let question = Question::new(&[
        ("go.mod", GO_MOD),
        ("shop.go", &go_file(&["internal/mocks"])),
        ("shop_test.go", &go_file(&helpers)),
        ("internal/testutil/equal.go", ""),
        ("internal/fakes/bank.go", ""),
        ("internal/mocks/bank.go", ""),
        ("internal/rates/rates.go", ""),
        ("other/rates_test.go", ""),
        ("spec/parse.go", ""),
        ("spec/parse_test.go", &go_file(&["spec"])),
        (
            "store/store.go",
            "package store\n// Tests use Fake.\ntype Store struct { clock *Mock; log logs.Fake }\nvar _ Backend = &Fake{}\ntype clock struct{}\n",
        ),
        ("store/fake.go", "package store\ntype Fake struct{}\n"),
        (
            "store/clock_fake.go",
            "package store\ntype clock struct{}\n",
        ),
        ("store/mock.go", "package store\ntype Mock struct{}\n"),
        ("store/store_test.go", ""),
    ]);
    question.answers(&[
        "shop_test.go: test Convention",
        "internal/testutil/equal.go: support OnlyUsedBy(shop_test.go)",
        "internal/fakes/bank.go: support OnlyUsedBy(shop_test.go)",
        "internal/mocks/bank.go: source UsedByProduction(shop.go)",
        "internal/rates/rates.go: source? OnlyUsedBy(shop_test.go)",
        "spec/parse.go: source? TestedBy(spec/parse_test.go)",
        "store/store.go: source Shipped",
        "store/fake.go: source? Shipped",
        "store/clock_fake.go: source? Shipped",
        "store/mock.go: source UsedByProduction(store/store.go)",
    ]);
    let question = question.written_by_unit("internal/testutil/init.go", "package testutil\n");
    question.answers(&["internal/testutil/init.go: support OnlyUsedBy(shop_test.go)"]);
}

#[test]
fn rust_that_no_target_leads_to_goes_by_who_takes_it_in() {
    let manifest = format!("{CARGO}[[bin]]\nname = \"a\"\npath = \"cli/main.rs\"\n");
    let test = "#[path = \"../support/checks.rs\"]\nmod checks;\ninclude!(\"../shared/tax.rs\");\n\
                use shop::{mock::Bank, test_utils::equal};\n";
    Question::new(&[
        ("Cargo.toml", &manifest),
        (
            "src/lib.rs",
            "pub mod mock;\npub mod test_utils;\npub use mock::Bank;\n",
        ),
        ("src/mock.rs", ""),
        ("src/test_utils.rs", ""),
        ("cli/doc/helpers.rs", ""),
        ("examples/helpers.rs", ""),
        ("support/checks.rs", ""),
        ("shared/tax.rs", ""),
        ("tests/orders.rs", test),
    ])
    .answers(&[
        "tests/orders.rs: test Convention",
        "src/mock.rs: source Shipped",
        "cli/doc/helpers.rs: source Shipped",
        "examples/helpers.rs: source Unmarked",
        "src/test_utils.rs: source? Shipped",
        "support/checks.rs: support? OnlyUsedBy(tests/orders.rs)",
        "shared/tax.rs: source? OnlyUsedBy(tests/orders.rs)",
    ]);
}

#[test]
fn a_package_that_only_tests_depend_on_is_their_helper_if_it_is_private() {
    let root = r#"{"workspaces":["p/*"],"scripts":{"test":"jest"},"devDependencies":{"test-kit":"*","mocks":"*"}}"#;
    let question = Question::new(&[
        ("package.json", root),
        (
            "p/kit/package.json",
            r#"{"name":"test-kit","private":true}"#,
        ),
        ("p/kit/src/equal.js", ""),
        ("p/mocks/package.json", r#"{"name":"mocks"}"#),
        ("p/mocks/src/bank.js", ""),
    ]);
    question.answers(&[
        "p/kit/src/equal.js: support InTestOnlyPackage",
        "p/mocks/src/bank.js: source? Shipped",
    ]);
    let question = question.with("p/app/package.json", r#"{"dependencies":{"test-kit":"*"}}"#);
    question.answers(&["p/kit/src/equal.js: source? Shipped"]);

    let root = format!(
        "{CARGO}[workspace]\nmembers = [\"*\"]\n[dev-dependencies]\nmocks.path = \"a\"\ntax.path = \"b\"\n"
    );
    let question = Question::new(&[
        ("Cargo.toml", &root),
        ("a/Cargo.toml", &CARGO.replace("shop", "mocks")),
        ("a/src/lib.rs", ""),
        ("b/Cargo.toml", &CARGO.replace("shop", "tax")),
        ("b/src/lib.rs", ""),
    ]);
    question.answers(&[
        "a/src/lib.rs: source? Shipped",
        "b/src/lib.rs: source Shipped",
    ]);
    let private = CARGO.replace("shop", "mocks") + "publish = false\n";
    question
        .with("a/Cargo.toml", &private)
        .answers(&["a/src/lib.rs: support? InTestOnlyPackage"]);
}
