use hostcheck_runners::{RunEnding, RunnerName, TestKind};
use hostcheck_testkit::tools;

use super::known_bugs;
use crate::support::{Files, Host, assert_whole, named, outcomes, testing_with, unfinished};

const EVERY_KIND: &str = r#"import doctest, io, unittest

def documented():
    """
    >>> 1 + 1
    2
    """

def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(__name__))
    return tests

class A(unittest.TestCase):
    def test_a_fails(self):
        self.assertEqual(1, 2)

    @unittest.expectedFailure
    def test_b_expected(self): self.fail()

    @unittest.expectedFailure
    def test_b_mended(self): pass

    @unittest.skip("later")
    def test_c_skipped(self): pass

    def test_d_subtests(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 2)

    def test_e_starts_unittest(self):
        inner = unittest.TextTestRunner(stream=io.StringIO()).run(A("test_a_fails"))
        self.assertFalse(inner.wasSuccessful())

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")

    def test_never_starts(self): pass
"#;

#[test]
fn each_kind_of_outcome() {
    if tools::python().is_none() {
        return;
    }
    let files = Files::new(&[
        ("tests/__init__.py", ""),
        ("tests/test_all.py", EVERY_KIND),
        ("tests/test_broken.py", "import no_such_module\n"),
        ("unittest.py", "print('OK')\n"),
    ]);
    for line in [None, Some("python3 -m unittest --failfast --buffer")] {
        let mut host = Host::new();
        host.overrides.extend(line.map(testing_with));
        let run = host.run(&files);
        let expected = [
            "Passed tests/test_all.py::tests.test_all.documented",
            "Failed tests/test_all.py::A::test_a_fails",
            "Skipped tests/test_all.py::A::test_b_expected",
            "Failed tests/test_all.py::A::test_b_mended",
            "Skipped tests/test_all.py::A::test_c_skipped",
            "Failed tests/test_all.py::A::test_d_subtests",
            "Passed tests/test_all.py::A::test_e_starts_unittest",
            "Failed tests/test_all.py::B::test_never_starts",
        ];
        assert_eq!(outcomes(&run), expected, "{run:#?}");
        assert_eq!(
            (run.reports.len(), run.reports[0].runner.clone()),
            (1, RunnerName::new("unittest"))
        );
        assert_eq!(unfinished(&run), [""; 0]);
        assert_eq!(
            known_bugs(&run),
            [("test_b_expected", false), ("test_b_mended", true)]
        );
        let documented = named(&run, "tests/test_all.py::tests.test_all.documented");
        assert_eq!(documented.kind, TestKind::Doctest);
        let scopes: Vec<_> = run.errors().map(|error| error.scope.as_deref()).collect();
        assert_eq!(scopes, [Some("tests/test_broken.py")]);
        let failed = named(&run, "tests/test_all.py::A::test_a_fails");
        assert_eq!(failed.place, Some(("tests/test_all.py".to_owned(), 15)));
    }
}

fn case(body: &str) -> String {
    format!("import os, unittest\nclass T(unittest.TestCase):\n    def test_it(self): {body}\n")
}

#[test]
fn tests_outside_packages_are_found_and_all_run() {
    if tools::python().is_none() {
        return;
    }
    let files = Files::new(&[
        ("src/shop/__init__.py", ""),
        ("src/shop/till_test.py", &case("self.fail()")),
        ("tests/test_shop.py", &case("import shop")),
    ]);
    let run = Host::new().run(&files);
    let expected = [
        "Failed src/shop/till_test.py::T::test_it",
        "Passed tests/test_shop.py::T::test_it",
    ];
    assert_whole(&run, &expected);
    assert_eq!(run.command.ending, RunEnding::Exited(1));
}

#[test]
fn an_early_exit_is_unfinished() {
    if tools::python().is_none() {
        return;
    }
    let run = Host::new().run(&Files::new(&[("test_it.py", &case("os._exit(0)"))]));
    assert_eq!(run.command.ending, RunEnding::Exited(0));
    assert_eq!(unfinished(&run), ["it stopped before its end"]);
}

#[test]
fn a_script_that_sets_its_own_variables_and_has_its_own_runner_still_reports() {
    if tools::python().is_none() {
        return;
    }
    let script = "import subprocess, sys\n\
        subprocess.check_call([sys.executable, 'inner.py'], env={'PYTHONPATH': 'lib'})\n";
    let inner = "import unittest\nunittest.TestLoader().discover('.').run(unittest.TestResult())\n";
    // A test's own child gets exactly what the test gives it.
    let body = "import near, subprocess; \
        assert subprocess.check_output(['/usr/bin/env'], env={'A': '1'}) == b'A=1\\n'";
    let files = Files::new(&[
        ("outer.py", script),
        ("inner.py", inner),
        ("lib/near.py", ""),
        ("test_it.py", &case(body)),
    ]);
    let host = Host::new().overriding(testing_with("python3 outer.py"));
    assert_whole(&host.run(&files), &["Passed test_it.py::T::test_it"]);
}

#[test]
fn an_exit_while_the_tests_load_shows_without_what_python_3_10_added() {
    if tools::python().is_none() {
        return;
    }
    let files = Files::new(&[
        (
            "old/sitecustomize.py",
            "import sys\nvars(sys).pop('orig_argv', None)\n",
        ),
        ("test_it.py", "import os\nos._exit(0)\n"),
    ]);
    let host = Host::new().overriding(testing_with("PYTHONPATH=old python3 -munittest discover"));
    assert_eq!(unfinished(&host.run(&files)), ["it stopped before its end"]);
}
