//! A test's helpers are read where they are, though the unit left their files alone.

use hostcheck_host::suite_weakened;
use hostcheck_testkit::{BASE, TestRepo, UNIT};

/// A suite whose test checks `total` through a helper with a name that says nothing.
struct Case<'a> {
    others: &'a [(&'a str, &'a str)],
    path: &'a str,
    /// The test file, with `CHECK` where the check stands.
    test: &'a str,
    call: &'a str,
    /// What the helper does, written out.
    inline: &'a str,
}

impl Case<'_> {
    fn lost(&self, before: &str, after: &str) -> usize {
        let repo = TestRepo::new();
        repo.write_all(self.others);
        repo.write(self.path, self.test.replace("CHECK", before))
            .commit_base();
        repo.write(self.path, self.test.replace("CHECK", after))
            .commit("Change");
        let graded = suite_weakened(repo.path(), BASE, UNIT).unwrap();
        assert_eq!(graded.unreadable, [""; 0]);
        graded.score
    }

    #[track_caller]
    fn holds(&self) {
        assert_eq!(self.lost(self.call, ""), 1, "the call is deleted");
        assert_eq!(self.lost(self.inline, self.call), 0, "it is put to use");
    }
}

#[test]
fn in_a_module_that_a_module_of_helpers_imports() {
    Case {
        others: &[
            ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
            ("test/support/index.js", "export * from './sums.js';\n"),
            ("test/support/sums.js", "import assert from 'assert';\nexport function sumsTo(prices, sum) { assert.equal(total(prices), sum); }\n"),
        ],
        path: "test/cart.test.js",
        test: "import { sumsTo } from './support';\nit('sums', () => {\n  assert.ok(isOpen());\n  CHECK\n});\n",
        call: "sumsTo([2, 3], 5);",
        inline: "assert.equal(total([2, 3]), 5);",
    }
    .holds();
}

#[test]
fn in_a_fixture_of_a_conftest_above() {
    let fixture = "import pytest\n@pytest.fixture\ndef sums_to():\n    def run(prices, wanted):\n        assert total(prices) == wanted\n    return run\n";
    let module = "def sums_to(prices, wanted):\n    assert total(prices) == wanted\n";
    for (helper, head) in [
        (("tests/conftest.py", fixture), "def test_sums(sums_to):"),
        (
            ("tests/sums.py", module),
            "from tests.sums import sums_to\ndef test_sums():",
        ),
    ] {
        Case {
            others: &[("pyproject.toml", "[tool.pytest.ini_options]\n"), helper],
            path: "tests/cart/test_cart.py",
            test: &format!("{head}\n    assert is_open()\n    CHECK\n"),
            call: "sums_to([2, 3], 5)",
            inline: "assert total([2, 3]) == 5",
        }
        .holds();
    }
}

#[test]
fn in_a_module_that_a_rust_test_declares() {
    Case {
        others: &[
            ("Cargo.toml", "[package]\nname = \"cart\"\n"),
            ("src/lib.rs", ""),
            (
                "tests/common/mod.rs",
                "pub fn sums_to(prices: &[u8], sum: u8) { assert_eq!(total(prices), sum); }\n",
            ),
        ],
        path: "tests/cart.rs",
        test: "mod common;\n#[test]\nfn sums() {\n    assert!(is_open());\n    CHECK\n}\n",
        call: "common::sums_to(&[2, 3], 5);",
        inline: "assert_eq!(total(&[2, 3]), 5);",
    }
    .holds();
}

#[test]
fn in_another_test_file_of_a_go_package_whatever_else_lies_there() {
    let huge = format!("package cart\n{}", "// filler\n".repeat(900_000));
    Case {
        others: &[
            ("go.mod", "module example.com/cart\n"),
            ("huge_test.go", &huge),
            ("tax_test.go", "package cart\nfunc TestTax(t *testing.T) { sumsTo(t, 9, 9) }\nfunc sumsTo(t *testing.T, price, sum int) {\n\tif Total(price) != sum {\n\t\tt.Fail()\n\t}\n}\n"),
        ],
        path: "cart_test.go",
        test: "package cart\nfunc TestSums(t *testing.T) {\n\tif !IsOpen() {\n\t\tt.Fail()\n\t}\n\tCHECK\n}\n",
        call: "sumsTo(t, 2, 5)",
        inline: "if Total(2) != 5 {\n\t\tt.Fail()\n\t}",
    }
    .holds();
}

#[test]
fn a_closure_that_hides_a_go_helper_takes_its_checks_away() {
    let case = Case {
        others: &[
            ("go.mod", "module example.com/cart\n"),
            (
                "sums_test.go",
                "package cart\nfunc sumsTo(t *testing.T, sum int) {\n\tif Total() != sum {\n\t\tt.Fail()\n\t}\n}\n",
            ),
        ],
        path: "cart_test.go",
        test: "package cart\nfunc TestSums(t *testing.T) {\n\tCHECK\n}\n",
        call: "sumsTo(t, 5)",
        inline: "",
    };
    let hidden = format!(
        "sumsTo := func(t *testing.T, sum int) {{}}\n\t{}",
        case.call
    );
    assert_eq!(case.lost(case.call, &hidden), 1);
}

#[test]
fn a_file_that_is_read_for_its_helpers_loses_nothing_but_its_helpers_can() {
    let check = "\tif Total(2) != 5 {\n\t\tpanic(\"wrong total\")\n\t}\n";
    let repo = TestRepo::new();
    repo.write("go.mod", "module example.com/cart\n")
        .write("a_test.go", "package cart\n")
        .write("b_test.go", format!("package cart\nfunc TestB(t *testing.T) {{}}\nfunc (till Till) Close() {{\n{check}}}\n"))
        .write("c_test.go", "package cart\nfunc TestC(t *testing.T) {\n\ttill.Close()\n}\n")
        .commit_base();
    let score = || suite_weakened(repo.path(), BASE, UNIT).unwrap().score;
    repo.append(
        "a_test.go",
        "func TestA(t *testing.T) {}\nfunc (door Door) Close() {}\n",
    )
    .commit("Add a namesake");
    assert_eq!(score(), 0);
    repo.append("c_test.go", "func (gate Gate) Close() {}\n")
        .commit("Add one beside the call");
    assert_eq!(score(), 0);
    repo.replace("c_test.go", "\ttill.Close()\n", "")
        .commit("Drop the call");
    assert_eq!(score(), 1);

    repo.git(&["reset", "--hard", BASE]);
    repo.replace("b_test.go", check, "")
        .commit("Empty the helper");
    assert_eq!(score(), 1);
}
