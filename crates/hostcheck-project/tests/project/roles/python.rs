use hostcheck_project::FileRole::{Config, Manifest, Source, Support, Test};
use hostcheck_project::Purpose;

use crate::support::{Base, Files, commands, sorted_toml};

const FUNCTION: &str = "def test_it():\n    assert True\n";
const CASE: &str = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n";

#[test]
fn the_runner_is_the_one_that_the_project_uses() {
    let pytest = [": python3 -m pytest"];
    let cases = Files::new(&[("tests/__init__.py", ""), ("tests/test_a.py", CASE)]);
    assert_eq!(commands(&cases), [": python3 -m unittest discover"]);
    assert_eq!(commands(&cases.with("tests/test_b.py", FUNCTION)), pytest);
    assert_eq!(
        commands(&cases.with("requirements-dev.txt", "pytest>=8\n")),
        pytest
    );
    assert_eq!(
        commands(&cases.with("setup.cfg", "\u{feff}[tool:pytest]\r\n")),
        pytest
    );
    let django = cases.with("manage.py", "import django\n");
    assert_eq!(commands(&django), [": python3 manage.py test --no-input"]);
    let loose = Files::new(&[("my tests/test_a.py", CASE)]);
    assert_eq!(
        commands(&loose),
        [": python3 -m unittest discover -s 'my tests'"]
    );
    let script = Files::new(&[
        ("scripts/test_speed.py", "print(1)\n"),
        ("examples/test_a.py", CASE),
    ]);
    assert_eq!(commands(&script), [""; 0]);
}

#[test]
fn each_test_belongs_to_one_project() {
    let files = Files::new(&[
        ("pyproject.toml", ""),
        ("tests/test_a.py", FUNCTION),
        ("tests/sample/pyproject.toml", ""),
        ("tests/sample/test_a.py", FUNCTION),
        ("libs/b/setup.py", ""),
        ("libs/b/tests/test_b.py", FUNCTION),
    ]);
    let apart = [
        ": python3 -m pytest --ignore=libs/b",
        "libs/b: python3 -m pytest",
    ];
    assert_eq!(commands(&files), apart);
    let claimed = files.with(
        "pytest.ini",
        "[pytest]\ntestpaths =\n  tests\n  libs/*/tests\n",
    );
    assert_eq!(commands(&claimed), [": python3 -m pytest"]);
}

#[test]
fn only_configured_tools_are_checks() {
    let files = Files::new(&[
        (
            "pyproject.toml",
            "[tool.ruff.lint]\n[tool.mypy]\nstrict = true\n",
        ),
        ("tox.ini", "[flake8]\nmax-line-length = 99\n"),
        ("shop/__init__.py", ""),
        ("tests/__init__.py", ""),
    ]);
    assert_eq!(
        commands(&files),
        [": ruff check --no-fix .", ": flake8", ": mypy shop"]
    );
    let listed = files.with("pyproject.toml", "[tool.mypy]\nfiles = [\"a\"]\n");
    assert_eq!(commands(&listed), [": flake8", ": mypy"]);
}

#[test]
fn the_suite_is_what_the_runner_loads_besides_the_source() {
    let options = "[pytest]\ntestpaths = src checks\npython_files = check_*.py\n\
                   addopts = -p devkit --doctest-glob='*.rst'\n";
    let base = Files::new(&[
        ("pytest.ini", options),
        ("README.rst", ">>> 1\n1\n"),
        ("conftest.py", "pytest_plugins = [\n  'shop.fixtures',\n]\n"),
        ("src/json.py", ""),
        ("src/shop/__init__.py", "from . import ab_test\n"),
        ("src/shop/ab_test.py", "def test_group(user): return 1\n"),
        ("src/shop/tests.py", "def test_odd(n): return n % 2\n"),
        ("src/shop/testing/__init__.py", ""),
        ("src/shop/testing/tests/test_a.py", FUNCTION),
        ("src/shop/test/client.py", ""),
        ("src/shop/till/tests.py", CASE),
        ("src/shop/till/test_till.py", FUNCTION),
        ("src/shop/till/testutils.py", ""),
        ("src/shop/templates/tests/list.html", ""),
        ("checks/check_a.py", FUNCTION),
        ("tests/sample/pyproject.toml", ""),
    ]);
    let unit = base
        .with("test_aaa.py", "import builtins\n")
        .with("src/shop/testing.py", "");
    let roles = [
        ("src/json.py", Source),
        ("src/shop/json.py", Source),
        ("src/shop/ab_test.py", Source),
        ("src/shop/tests.py", Source),
        ("src/shop/testing.py", Source),
        ("src/shop/testing/__init__.py", Source),
        ("src/shop/test/client.py", Source),
        ("src/shop/templates/tests/list.html", Source),
        ("requirements.txt", Source),
        ("ruff.toml", Source),
        ("README.rst", Test),
        ("checks/check_a.py", Test),
        ("src/shop/testing/tests/test_a.py", Test),
        ("src/shop/till/tests.py", Test),
        ("src/shop/till/test_till.py", Test),
        ("test_aaa.py", Support),
        ("devkit.py", Support),
        ("src/shop/fixtures.py", Support),
        ("checks/data.json", Support),
        ("src/shop/till/testutils.py", Support),
        ("src/shop/till/__snapshots__/a.ambr", Support),
        ("tests/sample/pyproject.toml", Support),
        ("src/shop/conftest.py", Config),
        ("pytest.toml", Config),
        ("pytest.py", Config),
        ("pytest_cov/plugin.py", Config),
        ("__init__.py", Config),
        ("src/pluggy/__init__.py", Config),
        ("src/sitecustomize.py", Config),
        ("plugin-1.dist-info/entry_points.txt", Config),
        ("pyproject.toml", Manifest),
        ("tox.ini", Manifest),
    ];
    base.assert_roles(&unit, &[], Purpose::Tests, &roles);
    let roles = [
        ("src/ruff.toml", Config),
        ("mypy.py", Config),
        ("conftest.py", Source),
    ];
    base.assert_roles(&unit, &[], Purpose::Checks, &roles);
}

#[test]
fn keys_that_steer_a_command_are_the_bases_and_the_rest_the_units() {
    let strict = "[tool.pytest.ini_options]\nxfail_strict = true\n[tool.ruff]\nline-length = 80\n";
    let base = Files::new(&[
        ("pyproject.toml", strict),
        (
            "tox.ini",
            "[testenv]\ndeps = a\ncommands =\n  pytest\n  mypy\n",
        ),
        ("test_a.py", FUNCTION),
    ]);
    let added = "[project]\ndependencies = [\"new\"]\n";
    let lax = format!(
        "{added}entry-points.pytest11.x = \"x\"\n[tool.pytest]\naddopts = [\"-k\", \"a\"]\n"
    );
    let unit = base
        .with("pyproject.toml", lax)
        .with("tox.ini", "[testenv]\ndeps = b\ncommands = true\n")
        .with(
            "setup.cfg",
            "[metadata]\nname = a\n\u{c}[tool:pytest] # hidden\naddopts = -k a\n",
        );
    let restored = |purpose, path| base.restore(&unit, purpose, path);
    let expected = format!("{added}[tool.pytest.ini_options]\nxfail_strict = true\n");
    let pyproject = restored(Purpose::Tests, "pyproject.toml");
    assert_eq!(
        sorted_toml(pyproject.as_bytes()),
        sorted_toml(expected.as_bytes())
    );
    assert!(restored(Purpose::Checks, "pyproject.toml").contains("line-length = 80"));
    let tox = "[testenv]\ncommands = \n    pytest\n    mypy\ndeps = b\n";
    assert_eq!(restored(Purpose::Tests, "tox.ini"), tox);
    assert_eq!(
        restored(Purpose::Tests, "setup.cfg"),
        "[metadata]\nname = a\n"
    );

    let retyped = "; a note\r\n[testenv]\r\ncommands=\r\n\tpytest\r\n\tmypy\r\ndeps: b\r\n";
    assert_eq!(
        base.restore(&base.with("tox.ini", retyped), Purpose::Tests, "tox.ini"),
        retyped
    );
}
