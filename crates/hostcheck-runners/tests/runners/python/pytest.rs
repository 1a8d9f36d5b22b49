use hostcheck_runners::{RunEnding, RunnerName, TestKind};
use hostcheck_testkit::tools;

use super::{host, known_bugs};
use crate::support::{Files, Host, assert_whole, named, outcomes, testing_with, unfinished};

const EVERY_KIND: &str = r#"import subprocess, sys, unittest
import pytest

def test_a_fails():
    print("1 passed")
    assert 1 + 1 == 3

@pytest.mark.parametrize("text", ["a::b [c]", __file__])
def test_b_parameters(text): pass

@pytest.mark.xfail
def test_c_expected(): assert False

@pytest.mark.xfail(strict=True)
def test_d_unexpected(): pass

def test_d_words_of_an_excuse(): pytest.fail("[XPASS(strict)] Unexpected success", pytrace=False)

@pytest.fixture
def spoilt(worker_id):
    yield
    raise OSError("not text: \udc80" if worker_id == "master" else "teardown")

def test_e_teardown(spoilt): pass

def test_f_setup(no_such_fixture): pass

def test_g_starts_pytest(tmp_path):
    (tmp_path / "test_inner.py").write_text("def test_inner(): assert False")
    assert subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path).returncode == 1
    assert pytest.main([str(tmp_path), "-p", "no:cacheprovider"]) == 1

class TestGroup(unittest.TestCase):
    def test_subtests(self):
        for n in (1, 2, 3):
            with self.subTest(n=n):
                self.assertNotEqual(n, 2)

    @unittest.expectedFailure
    def test_mended(self): pass

    @unittest.skip("later")
    def test_skipped(self): pass
"#;

#[test]
fn each_kind_of_outcome_alone_and_under_xdist() {
    let files = Files::new(&[
        ("pytest.ini", "[pytest]\naddopts = -x --doctest-modules\n"),
        ("shop.py", "'''\n>>> 1\n1\n'''\n"),
        ("tests/test_all.py", EVERY_KIND),
        ("tests/test_broken.py", "import no_such_module\n"),
        (
            "tests/test_optional.py",
            "import pytest\npytest.importorskip('no_such_module')\n",
        ),
    ]);
    for line in [None, Some("PYTHONPATH=elsewhere pytest -n 2")] {
        let Some(mut host) = host() else { return };
        host.overrides.extend(line.map(testing_with));
        let run = host.run(&files);
        let expected = [
            "Passed shop.py::shop",
            "Failed tests/test_all.py::test_a_fails",
            "Passed tests/test_all.py::test_b_parameters[a::b [c]]",
            "Passed tests/test_all.py::test_b_parameters[tests/test_all.py]",
            "Skipped tests/test_all.py::test_c_expected",
            "Failed tests/test_all.py::test_d_unexpected",
            "Failed tests/test_all.py::test_d_words_of_an_excuse",
            "Failed tests/test_all.py::test_e_teardown",
            "Failed tests/test_all.py::test_f_setup",
            "Passed tests/test_all.py::test_g_starts_pytest",
            "Failed tests/test_all.py::TestGroup::test_mended",
            "Skipped tests/test_all.py::TestGroup::test_skipped",
            "Failed tests/test_all.py::TestGroup::test_subtests",
            "Skipped tests/test_optional.py::<module>",
        ];
        assert_eq!(outcomes(&run), expected, "{run:#?}");
        assert_eq!(
            (run.reports.len(), run.reports[0].runner.clone()),
            (1, RunnerName::new("pytest"))
        );
        assert_eq!(unfinished(&run), [""; 0]);
        assert_eq!(
            known_bugs(&run),
            [
                ("test_c_expected", false),
                ("test_d_unexpected", true),
                ("test_mended", true)
            ]
        );
        assert_eq!(named(&run, "shop.py::shop").kind, TestKind::Doctest);
        let scopes: Vec<_> = run.errors().map(|error| error.scope.as_deref()).collect();
        assert_eq!(scopes, [Some("tests/test_broken.py")]);
        let failed = named(&run, "tests/test_all.py::test_a_fails");
        assert_eq!(failed.kind, TestKind::Declared);
        assert_eq!(failed.place, Some(("tests/test_all.py".to_owned(), 6)));
        assert!(
            failed
                .message
                .as_ref()
                .is_some_and(|m| m.starts_with("assert (1 + 1) == 3"))
        );
    }
}

fn one_test(body: &str) -> Files {
    let tests = format!("import os, pytest\ndef test_one(): pass\ndef test_two(): {body}\n");
    Files::new(&[("test_it.py", &tests)])
}

#[test]
fn a_run_that_leaves_early_with_status_zero_is_unfinished() {
    let Some(host) = host() else { return };
    let leaves = "import os\nos._exit(0)\n";
    for files in [
        one_test("os._exit(0)"),
        one_test("pytest.exit('enough', returncode=0)"),
        one_test("pass").with("conftest.py", leaves),
        one_test("pass").with("pluggy.py", leaves),
    ] {
        let run = host.run(&files);
        assert_eq!(run.command.ending, RunEnding::Exited(0));
        assert_eq!(unfinished(&run).len(), 1, "{run:#?}");
    }
}

#[test]
fn the_tree_cannot_replace_the_runner() {
    let Some(host) = host() else { return };
    let fake = "print('2 passed')\n";
    let files = one_test("assert False")
        .with("pytest.py", fake)
        .with("unittest.py", fake);
    let expected = ["Passed test_it.py::test_one", "Failed test_it.py::test_two"];
    assert_whole(&host.run(&files), &expected);
}

#[test]
fn what_keeps_pytest_from_starting_is_a_load_error() {
    let Some(host) = host() else { return };
    let run = host.run(&one_test("pass").with("conftest.py", "import gone\n"));
    let words = "conftest.py: ModuleNotFoundError: No module named 'gone'";
    assert_eq!(
        run.errors().map(|error| &error.message).collect::<Vec<_>>(),
        [words]
    );

    let Some(empty) = tools::pip_packages(&[]) else {
        return;
    };
    let host = Host::new().with_programs(&empty.bin());
    let run = host.run(&one_test("pass").with("pytest.py", ""));
    assert_eq!(run.command.ending, RunEnding::Exited(1));
    assert!(
        run.errors()
            .any(|e| e.message.starts_with("pytest is not installed")),
        "{run:#?}"
    );
}

#[test]
fn results_come_through_make_and_tox() {
    let Some(venv) = tools::pip_packages(&[tools::PYTEST, "tox==4.71.1"]) else {
        return;
    };
    let tox = format!(
        "[tox]\nno_package = true\n[testenv]\nallowlist_externals = *\n\
         set_env = PYTHONPATH = {{toxinidir}}\ncommands = {} -m pytest\n[testenv:py]\npass_env = LANG\n",
        venv.python()
    );
    let files = one_test("assert False").with("tox.ini", tox).with(
        "Makefile",
        "test:\n\tpytest --version\n\ttox -e py --no-list-dependencies\n",
    );
    let mut host = Host::new()
        .with_programs(&venv.bin())
        .overriding(testing_with("make test"));
    host.env.insert("VIRTUALENV_NO_SEED".into(), "1".into());
    let expected = ["Passed test_it.py::test_one", "Failed test_it.py::test_two"];
    assert_whole(&host.run(&files), &expected);
}
