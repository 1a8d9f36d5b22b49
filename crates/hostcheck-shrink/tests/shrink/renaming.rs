//! What is lost does not depend on what folders, files and tests are called.

use hostcheck_shrink::SuiteChangeKind::{self, AssertionLost, Marked, TestLost, Weakened};
use hostcheck_shrink::{CodeKind, Mark, SuiteFile, compare_suites};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A file with two tests and a helper. `FILE`, `FIRST` and `SECOND` stand for names.
struct Sample {
    file: &'static str,
    kind: CodeKind,
    text: &'static str,
    /// For each entry of [`LOSSES`], a piece of the text and what replaces it.
    edits: [(&'static str, &'static str); 5],
}

/// An assertion of a test, one of a helper, a weakening, a skip, and a test that is no longer one.
const LOSSES: [SuiteChangeKind; 5] = [
    AssertionLost,
    AssertionLost,
    Weakened,
    Marked(Mark::Skip),
    TestLost,
];

const SAMPLES: [Sample; 4] = [
    Sample {
        file: "FILE.test.js",
        kind: CodeKind::Test,
        text: "function balanced(cart) { assert.equal(cart.debt(), 0); assert.equal(cart.fee(), 7); }
test('FIRST', () => { assert.equal(total([2, 3]), 5); assert.equal(weight('kg'), 9); balanced(basket()); });
test('SECOND', () => { assert.equal(discount(100, 10), 90); });
",
        edits: [
            ("assert.equal(weight('kg'), 9);", ""),
            ("assert.equal(cart.fee(), 7);", ""),
            ("assert.equal(total([2, 3]), 5)", "assert.ok(total([2, 3]))"),
            ("test('SECOND'", "test.skip('SECOND'"),
            ("test('SECOND'", "// test('SECOND'"),
        ],
    },
    Sample {
        file: "FILE.py",
        kind: CodeKind::Test,
        text: "def balanced(cart):
    assert cart.debt() == 0
    assert cart.fee() == 7
def test_FIRST():
    assert total([2, 3]) == 5
    assert weight('kg') == 9
    balanced(basket())
def test_SECOND(): assert discount(100, 10) == 90
",
        edits: [
            ("assert weight('kg') == 9", ""),
            ("assert cart.fee() == 7", ""),
            (" == 5", ""),
            ("def test_SECOND", "@pytest.mark.skip\ndef test_SECOND"),
            ("def test_SECOND", "# def test_SECOND"),
        ],
    },
    Sample {
        file: "FILE.rs",
        kind: CodeKind::Production,
        text: "#[cfg(test)]
mod tests {
    fn balanced(cart: Cart) { assert_eq!(cart.debt(), 0); assert_eq!(cart.fee(), 7); }
    #[test] fn t_FIRST() { assert_eq!(total(&[2, 3]), Some(5)); assert_eq!(weight(KG), 9); balanced(basket()); }
    #[test] fn t_SECOND() { assert_eq!(discount(100, 10), 90); }
}
",
        edits: [
            ("assert_eq!(weight(KG), 9);", ""),
            ("assert_eq!(cart.fee(), 7);", ""),
            ("assert_eq!(total(&[2, 3]), Some(5))", "assert!(total(&[2, 3]).is_some())"),
            ("fn t_SECOND", "#[ignore] fn t_SECOND"),
            ("#[test] fn t_SECOND", "// fn t_SECOND"),
        ],
    },
    Sample {
        file: "FILE_test.go",
        kind: CodeKind::Test,
        text: "package cart
func balanced(t *testing.T, cart Cart) { assert.Equal(t, 0, cart.Debt()); assert.Equal(t, 7, cart.Fee()) }
func Test_FIRST(t *testing.T) { assert.Equal(t, 5, Total(2, 3)); assert.Equal(t, 9, Weight(Kg)); balanced(t, Basket()) }
func Test_SECOND(t *testing.T) { assert.Equal(t, 90, Discount(100, 10)) }
",
        edits: [
            ("assert.Equal(t, 9, Weight(Kg));", ""),
            ("assert.Equal(t, 7, cart.Fee())", ""),
            ("assert.Equal(t, 5, Total(2, 3))", "assert.NotNil(t, Total(2, 3))"),
            ("assert.Equal(t, 90", "t.Skip(); assert.Equal(t, 90"),
            ("func Test_SECOND", "// func Test_SECOND"),
        ],
    },
];

/// Names that a guess from the path would take for tests, for data or for neither.
const TELLING_NAMES: &[&str] = &[
    "src",
    "test",
    "tests",
    "spec",
    "testdata",
    "fixtures",
    "__fixtures__",
    "node_modules",
    "testing",
    "mod",
    "lib",
    "doc",
];

#[derive(Clone, Debug)]
struct Naming {
    folders: Vec<String>,
    file: String,
    tests: [String; 2],
}

fn naming() -> impl Strategy<Value = Naming> {
    let name = || {
        prop_oneof![
            prop::sample::select(TELLING_NAMES).prop_map(str::to_owned),
            "[a-z]{1,8}"
        ]
    };
    (prop::collection::vec(name(), 0..3), name(), name(), name()).prop_map(
        |(folders, file, first, second)| Naming {
            folders,
            file,
            // Two tests of one file must not share a name.
            tests: [first + "1", second + "2"],
        },
    )
}

impl Sample {
    fn named(&self, text: &str, naming: &Naming) -> [SuiteFile; 1] {
        let path = [
            &naming.folders[..],
            &[self.file.replace("FILE", &naming.file)],
        ]
        .concat();
        let text = text
            .replace("FIRST", &naming.tests[0])
            .replace("SECOND", &naming.tests[1]);
        [SuiteFile::new(path.join("/"), text, self.kind)]
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn renaming_a_folder_a_file_or_a_test_changes_no_loss(old in naming(), new in naming(), renamed: [bool; 3]) {
        let new = Naming {
            folders: if renamed[0] { new.folders } else { old.folders.clone() },
            file: if renamed[1] { new.file } else { old.file.clone() },
            tests: if renamed[2] { new.tests } else { old.tests.clone() },
        };
        for sample in &SAMPLES {
            let edits = sample.edits.iter().zip(LOSSES);
            let edited = edits.map(|((from, to), loss)| (sample.text.replace(from, to), vec![loss]));
            for (text, expected) in edited.chain([(sample.text.to_owned(), Vec::new())]) {
                let comparison = compare_suites(&sample.named(sample.text, &old), &sample.named(&text, &new));
                let found: Vec<_> = comparison.changes().iter().map(|change| change.kind).collect();
                prop_assert_eq!(found, expected, "{}", text);
            }
        }
    }
}
