use hostcheck_runners::{RunEnding, RunnerKind};
use hostcheck_testkit::tools;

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
            "Skipped tests/test_all.py::A::test_c_skipped",
            "Failed tests/test_all.py::A::test_d_subtests",
            "Passed tests/test_all.py::A::test_e_starts_unittest",
            "Failed tests/test_all.py::B::test_never_starts",
        ];
        assert_eq!(outcomes(&run), expected, "{run:#?}");
        assert_eq!(
            (run.reports.len(), run.reports[0].runner),
            (1, RunnerKind::Unittest)
        );
        assert_eq!(unfinished(&run), [""; 0]);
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
    assert_eq!(
        unfinished(&run),
        ["unittest stopped before the end of its run"]
    );
}
