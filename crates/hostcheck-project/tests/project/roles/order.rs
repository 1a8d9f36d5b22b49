//! The evidence that outranks imports and names: the manifest, what tools load, and what ran.

use hostcheck_project::{Ecosystem, FileRole, WrittenTests};

use super::answers::Question;

const TEST: &str = "def test_it():\n    assert True\n";

/// One project of each ecosystem, each in its own folder.
fn all_four() -> Question {
    Question::new(&[
        (
            "js/package.json",
            r#"{"scripts":{"test":"jest","lint":"eslint ."}}"#,
        ),
        (
            "py/pyproject.toml",
            "[project]\nname = \"shop\"\n[tool.ruff]\n",
        ),
        ("py/shop/__init__.py", ""),
        ("py/tests/test_a.py", TEST),
        ("rs/Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("rs/src/lib.rs", "#[test]\nfn holds() {}\n"),
        ("go/go.mod", "module example.com/shop\n"),
        ("go/till/a_test.go", ""),
    ])
}

#[track_caller]
fn assert_loaded(question: &Question, paths: &[&str]) {
    for path in paths {
        let question = question.written_by_unit(path, "");
        question.answers(&[&format!("{path}: config LoadedByTool")]);
    }
}

#[test]
fn a_tool_loads_its_files_in_any_letter_case() {
    let for_tests = [
        "js/.NPMRC",
        "js/Jest.Config.JS",
        "js/Package.json",
        "js/TSConfig.json",
        "js/Node_Modules/jest/index.js",
        "py/tests/Conftest.py",
        "py/PYTEST.INI",
        "py/SiteCustomize.py",
        "py/Tox.ini",
        "rs/.Cargo/config.toml",
        "rs/Rust-Toolchain.toml",
        "rs/cargo.toml",
        "go/GO.WORK",
        "go/till/Go.mod",
    ];
    assert_loaded(&all_four(), &for_tests);
    let for_checks = [
        "js/.ESLintIgnore",
        "py/Ruff.toml",
        "rs/Clippy.toml",
        "go/.GolangCI.yml",
    ];
    assert_loaded(&all_four().about_checks(), &for_checks);
    all_four().answers(&[
        "js/.npmrcs: source Unmarked",
        "go/.npmrc: source Unmarked",
        "js/pytest.ini: source Unmarked",
    ]);
}

#[test]
fn attributes_are_configuration_for_every_command() {
    let paths = [
        ".gitattributes",
        "py/shop/.gitattributes",
        "docs/.GitAttributes",
    ];
    assert_loaded(&all_four(), &paths);
    assert_loaded(&all_four().about_checks(), &paths);
}

#[test]
fn a_file_belongs_to_the_project_that_uses_it() {
    let project = |path| {
        all_four()
            .decision(path)
            .project
            .map(|id| (id.root, id.ecosystem))
    };
    assert_eq!(project(".npmrc"), Some(("js".to_owned(), Ecosystem::Node)));
    assert_eq!(
        project("go/till/a.txt"),
        Some(("go".to_owned(), Ecosystem::Go))
    );
    assert_eq!(project("notes.txt"), None);
}

#[test]
fn the_longest_pattern_of_the_manifest_settles_a_role() {
    let mut question = all_four();
    let settled = [
        ("py/tests", FileRole::Source),
        ("py/tests/**/test_*.py", FileRole::Test),
        ("py/shop/kit.py", FileRole::Support),
        ("js/.npmrc", FileRole::Source),
        ("limits.json", FileRole::Config),
    ];
    question.known.settled = settled.map(|(path, role)| (path.to_owned(), role)).to_vec();
    let question = question
        .with("py/shop/kit.py", "import shop.fakes\n")
        .with("py/shop/fakes.py", "");
    question.answers(&[
        "py/tests/client.py: source Settled",
        "py/tests/test_a.py: test Settled",
        "py/shop/kit.py: support Settled",
        "py/shop/fakes.py: source? OnlyUsedBy(py/shop/kit.py)",
        "js/.npmrc: source Settled",
        "limits.json: config Settled",
    ]);
    let question = question.about_checks();
    question.answers(&[
        "py/shop/kit.py: source Shipped",
        "limits.json: config Settled",
    ]);
}

#[test]
fn a_file_that_ran_as_a_test_is_one_unless_its_tests_are_inline() {
    let mut question = all_four()
        .with("py/shop/probes.py", TEST)
        .with("py/shop/health.py", TEST)
        .with("py/shop/__init__.py", "from . import health\n")
        .with(
            "js/src/tax.js",
            "if (import.meta.vitest) { it('a', () => {}); }",
        );
    question.answers(&["py/shop/probes.py: source Shipped"]);
    let ran = [
        "py/shop/probes.py",
        "py/shop/health.py",
        "js/src/tax.js",
        "rs/src/lib.rs",
    ];
    question.known.ran_as_tests = ran.map(String::from).into();
    question.answers(&[
        "py/shop/probes.py: test RanAsTest",
        "py/shop/health.py: test? RanAsTest",
        "js/src/tax.js: source Shipped",
        "rs/src/lib.rs: source Shipped",
    ]);
}

#[test]
fn a_files_text_can_make_it_the_suites() {
    all_four()
        .with("js/src/probes.js", "describe('a', () => {});")
        .with("js/src/given.js", "import 'sinon';")
        .with("py/shop/till_test.py", TEST)
        .with("go/till/helpers.go", "package till\nimport \"testing\"\n")
        .answers(&[
            "js/src/probes.js: test DeclaresTests",
            "py/shop/till_test.py: test DeclaresTests",
            "js/src/given.js: support? ImportsFramework",
            "go/till/helpers.go: support ImportsFramework",
        ]);
}

#[test]
fn tests_that_are_a_samples_or_mere_data_are_not_the_suites() {
    let of_cart = "import '../cart.js';\nit('a', () => {});";
    let files = [
        (
            "js/test/fixtures/input.test.js",
            "it('a', () => {});",
            WrittenTests::Ignored,
        ),
        (
            "js/src/__fixtures__/cart.test.js",
            of_cart,
            WrittenTests::Count,
        ),
        ("js/test/app/package.json", "{}", WrittenTests::Ignored),
        ("js/test/app/a.test.js", of_cart, WrittenTests::Ignored),
        (
            "py/tests/fixtures/test_b.py",
            &format!("import shop\n{TEST}"),
            WrittenTests::Count,
        ),
        ("py/tests/fixtures/test_c.py", TEST, WrittenTests::Ignored),
        ("py/tests/conftest.py", "", WrittenTests::Count),
        ("py/shop/health.py", TEST, WrittenTests::CountIfRun),
        ("rs/src/till.rs", "", WrittenTests::Count),
        ("go/testdata/a_test.go", "", WrittenTests::Ignored),
    ];
    let question = files
        .iter()
        .fold(all_four(), |all, (path, text, _)| all.with(path, text));
    for (path, _, expected) in files {
        assert_eq!(question.decision(path).written_tests, expected, "{path}");
    }
}
