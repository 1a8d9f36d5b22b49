//! Data that tests and checks judge by, and data that the product uses.

use hostcheck_project::{CheckCommand, CheckOrigin, Override};

use super::answers::Question;

const PACKAGE: &str = r#"{"scripts":{"test":"jest","lint":"node scripts/ratchet.js"}}"#;
const PYPROJECT: &str = "[project]\nname = \"shop\"\n[tool.pytest.ini_options]\n";

fn with_empty(question: &Question, paths: &[&str]) -> Question {
    paths
        .iter()
        .fold(question.clone(), |all, path| all.with(path, ""))
}

#[test]
fn json_that_only_a_test_imports_is_the_suites_wherever_it_lies() {
    let test = "import './cart.json';\nimport './rates.json';\nimport '../totals';\nimport './menu.js';\n\
                import './fixtures/zones.json';\nimport './page.txt?raw';\nit('holds', () => {});\n";
    let question = Question::new(&[
        ("package.json", PACKAGE),
        (
            "src/cart.js",
            "import './rates.json';\nimport '@/fixtures/zones.json';\n",
        ),
        ("src/cart.test.js", test),
    ]);
    let data = [
        "src/cart.json",
        "src/rates.json",
        "totals.json",
        "src/menu.json",
        "src/fixtures/zones.json",
        "src/page.txt",
    ];
    with_empty(&question, &data).answers(&[
        "src/cart.json: support? OnlyUsedBy(src/cart.test.js)",
        "src/page.txt: support? OnlyUsedBy(src/cart.test.js)",
        "totals.json: support? OnlyUsedBy(src/cart.test.js)",
        "src/rates.json: source UsedByProduction(src/cart.js)",
        "src/fixtures/zones.json: source UsedByProduction(src/cart.js)",
        "src/menu.json: source Shipped",
    ]);
}

#[test]
fn python_data_is_named_by_a_path_a_pattern_or_a_folder() {
    let test = "def test_it():\n    assert open(f'{ROOT}/expected/{name}.txt')\n    assert ROOT / 'vectors'\n    \
                assert open('shop/zones.csv') and open('rates.csv') and open('README.md') and open('schema.sql')\n";
    let question = Question::new(&[
        ("pyproject.toml", PYPROJECT),
        ("shop/__init__.py", "RATES = open('rates.csv')\n"),
        ("tests/test_schema.py", test),
    ]);
    let data = [
        "expected/a.txt",
        "vectors/a.bin",
        "web/vectors/a.bin",
        "shop/zones.csv",
        "rates.csv",
        "README.md",
        "schema.sql",
    ];
    with_empty(&question, &data).answers(&[
        "expected/a.txt: support OnlyUsedBy(tests/test_schema.py)",
        "vectors/a.bin: support? OnlyUsedBy(tests/test_schema.py)",
        "shop/zones.csv: source? OnlyUsedBy(tests/test_schema.py)",
        "schema.sql: source? TestedBy(tests/test_schema.py)",
        "rates.csv: source UsedByProduction(shop/__init__.py)",
        "web/vectors/a.bin: source Unmarked",
        "README.md: source Unmarked",
    ]);
}

#[test]
fn a_word_that_is_also_a_folder_of_source_names_no_data() {
    let question = Question::new(&[
        ("go.mod", "module example.com/shop\n"),
        (
            "find.go",
            "package shop\nvar a = filepath.Join(home, \"git\")\n//go:embed fixtures/logo.svg\nvar b string\n",
        ),
        (
            "a_test.go",
            "package shop\nvar a = filepath.Join(home, \"git\")\n",
        ),
        (
            "git/a_test.go",
            "package git\nvar a = os.Open(\"./fixtures/HEAD\")\n",
        ),
    ]);
    let files = [
        "git/a.go",
        "git/fixtures/HEAD",
        "git/NOTES",
        "fixtures/logo.svg",
    ];
    with_empty(&question, &files).answers(&[
        "git/fixtures/HEAD: support OnlyUsedBy(git/a_test.go)",
        "git/NOTES: source Unmarked",
        "fixtures/logo.svg: source UsedByProduction(find.go)",
    ]);
}

#[test]
fn rust_data_is_the_suites_where_only_test_code_includes_it() {
    let library = "const A: &str = include_str!(\"rates.txt\");\n#[cfg(test)]\nmod more;\n#[test]\n\
                   fn holds() { include_str!(\"rates.txt\"); include_str!(\"totals.txt\"); }\n";
    let question = Question::new(&[
        (
            "Cargo.toml",
            "[package]\nname = \"shop\"\n[[bin]]\nname = \"a\"\npath = \"cli/main.rs\"\n",
        ),
        ("src/lib.rs", library),
        (
            "src/more.rs",
            "const A: &str = include_str!(\"more.expected\");\n",
        ),
        (
            "cli/doc/help.rs",
            "const A: &str = include_str!(\"usage.txt\");\n",
        ),
        (
            "tests/a.rs",
            "const A: &str = include_str!(\"../cli/doc/usage.txt\");\n",
        ),
    ]);
    let data = [
        "src/rates.txt",
        "src/totals.txt",
        "src/more.expected",
        "cli/doc/usage.txt",
    ];
    with_empty(&question, &data).answers(&[
        "src/totals.txt: support? OnlyUsedBy(src/lib.rs)",
        "src/more.expected: support OnlyUsedBy(src/more.rs)",
        "src/rates.txt: source UsedByProduction(src/lib.rs)",
        "cli/doc/usage.txt: source UsedByProduction(cli/doc/help.rs)",
    ]);
}

#[test]
fn what_a_check_script_reads_or_imports_is_restored_for_the_checks_alone() {
    let script = "require('./rules');\nread('debt.json');\nread('lint-baseline.json');\nreaddir('content');\n";
    let question = Question::new(&[("package.json", PACKAGE), ("scripts/ratchet.js", script)]);
    let files = [
        "scripts/rules.js",
        "debt.json",
        "lint-baseline.json",
        "content/a.json",
    ];
    let question = with_empty(&question, &files);
    question.answers(&[
        "debt.json: source Unmarked",
        "scripts/ratchet.js: source Unmarked",
    ]);
    question.about_checks().answers(&[
        "scripts/ratchet.js: config NamedByCommand",
        "scripts/rules.js: config OnlyUsedBy(scripts/ratchet.js)",
        "lint-baseline.json: support OnlyUsedBy(scripts/ratchet.js)",
        "debt.json: support? OnlyUsedBy(scripts/ratchet.js)",
        "content/a.json: source Unmarked",
    ]);
}

#[test]
fn a_tools_settings_are_restored_and_what_it_checks_is_not() {
    let line = "flake8 --config docs/strict.cfg && pylint --rcfile=ci/lint.rc && yamllint -c ci/yaml.yml --strict deploy.yml \
                && diff out.txt allowed.txt && mypy | mypy-baseline filter";
    let question = Question::new(&[
        (
            "pyproject.toml",
            "[tool.ruff]\nextend = \"ci/ruff-a.toml\"\n",
        ),
        ("test_a.py", "def test_it():\n    assert True\n"),
        ("ci/ruff-a.toml", "extend = \"ruff-b.toml\"\n"),
    ]);
    let files = [
        "docs/strict.cfg",
        "ci/lint.rc",
        "ci/yaml.yml",
        "deploy.yml",
        "allowed.txt",
        "mypy-baseline.txt",
        "ci/ruff-b.toml",
        ".github/workflows/baseline.yml",
    ];
    let mut question = with_empty(&question, &files).about_checks();
    let check = CheckCommand {
        name: "lint".to_owned(),
        command: line.to_owned(),
        origin: CheckOrigin::Declared,
    };
    question.overrides = vec![Override {
        checks: Some(vec![check]),
        ..Override::default()
    }];
    question.answers(&[
        "docs/strict.cfg: config NamedByCommand",
        "ci/lint.rc: config NamedByCommand",
        "ci/ruff-b.toml: config NamedByCommand",
        "ci/yaml.yml: config NamedByCommand",
        "allowed.txt: support? NamedByCommand",
        "mypy-baseline.txt: support? Convention",
        "deploy.yml: source NamedByCommand",
        ".github/workflows/baseline.yml: source Unmarked",
    ]);
}

#[test]
fn what_a_build_reads_is_the_products() {
    let scripts = r#"{"scripts":{"test":"node scripts/generate.js && jest","build":"webpack && node scripts/generate.js"}}"#;
    let question = Question::new(&[
        ("package.json", scripts),
        (
            "scripts/generate.js",
            "read('zones.json');\nread('size-baseline.json');\n",
        ),
        (
            "webpack.config.js",
            "page({ template: './public/index.html' });\n",
        ),
    ]);
    let question = with_empty(
        &question,
        &["zones.json", "size-baseline.json", "public/index.html"],
    );
    question.answers(&["zones.json: source UsedByProduction(scripts/generate.js)"]);
    question.about_checks().answers(&[
        "zones.json: source UsedByProduction(scripts/generate.js)",
        "public/index.html: source UsedByProduction(webpack.config.js)",
        "size-baseline.json: support OnlyUsedBy(scripts/generate.js)",
    ]);
}

#[test]
fn a_makefile_uses_only_what_the_command_reaches() {
    let makefile = "MOST := $(shell cat most.txt)\ntest:\n\tpytest --maxfail $(MOST)\n\tdiff out totals.txt\nmigrate:\n\tcat schema.sql\n";
    let question = Question::new(&[
        ("pyproject.toml", PYPROJECT),
        ("Makefile", makefile),
        ("test_a.py", "def test_it():\n    assert True\n"),
    ]);
    let mut question = with_empty(&question, &["most.txt", "totals.txt", "schema.sql"]);
    question.overrides = vec![crate::support::testing_with("make test")];
    question.answers(&[
        "most.txt: support? OnlyUsedBy(Makefile)",
        "totals.txt: support? NamedByCommand",
        "schema.sql: source Unmarked",
    ]);
}
