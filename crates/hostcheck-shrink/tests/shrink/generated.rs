//! Seeded suites that say the same things in several shapes, in each language.

use hostcheck_shrink::{CodeKind, SuiteFile};
use hostcheck_testkit::mutation::Dice;

/// How a language spells each part of a suite. Capitals stand for what is filled in.
pub(crate) struct Dialect {
    pub(crate) path: &'static str,
    header: &'static str,
    test: &'static str,
    assertion: &'static str,
    helper: &'static str,
    call: &'static str,
    /// A loop over `ROWS` that runs `BODY`, and one row.
    table: [&'static str; 2],
}

pub(crate) const DIALECTS: [Dialect; 4] = [
    Dialect {
        path: "shop.test.js",
        header: "import assert from 'node:assert';\n",
        test: "it('NAME', () => {\nBODY});\n",
        assertion: "  assert.equal(shop.FUNCTION(INPUT), OUTPUT);\n",
        helper: "function NAME(input, want) {\nBODY}\n",
        call: "  NAME(INPUT, OUTPUT);\n",
        table: [
            "  for (const [input, want] of [ROWS]) {\nBODY  }\n",
            "[INPUT, OUTPUT], ",
        ],
    },
    Dialect {
        path: "test_shop.py",
        header: "import shop\n",
        test: "def test_NAME():\nBODY",
        assertion: "    assert shop.FUNCTION(INPUT) == OUTPUT\n",
        helper: "def NAME(input, want):\nBODY",
        call: "    NAME(INPUT, OUTPUT)\n",
        table: [
            "    for input, want in [ROWS]:\n    BODY",
            "(INPUT, OUTPUT), ",
        ],
    },
    Dialect {
        path: "tests/shop.rs",
        header: "use town::shop;\n",
        test: "#[test]\nfn NAME() {\nBODY}\n",
        assertion: "    assert_eq!(shop::FUNCTION(INPUT), OUTPUT);\n",
        helper: "fn NAME(input: &str, want: u32) {\nBODY}\n",
        call: "    NAME(INPUT, OUTPUT);\n",
        table: [
            "    for (input, want) in [ROWS] {\nBODY    }\n",
            "(INPUT, OUTPUT), ",
        ],
    },
    Dialect {
        path: "shop_test.go",
        header: "package shop\n",
        test: "func Test_NAME(t *testing.T) {\nBODY}\n",
        assertion: "\tif FUNCTION(INPUT) != OUTPUT {\n\t\tt.Error(\"wrong\")\n\t}\n",
        helper: "func NAME(t *testing.T, input string, want int) {\nBODY}\n",
        call: "\tNAME(t, INPUT, OUTPUT)\n",
        table: [
            "\tfor input, want := range map[string]int{ROWS} {\nBODY\t}\n",
            "INPUT: OUTPUT, ",
        ],
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A test for each function, with an assertion for each case.
    Plain,
    /// A test for each case.
    Split,
    /// A test for each function, which calls a helper for each case.
    Helper,
    /// A test for each function, which loops over its cases.
    Table,
    /// The same, with a call of a helper in the loop.
    TableAndHelper,
}

pub(crate) const SHAPES: [Shape; 5] = [
    Shape::Plain,
    Shape::Split,
    Shape::Helper,
    Shape::Table,
    Shape::TableAndHelper,
];

/// A function under test, and its cases as an input and an output.
#[derive(Clone)]
pub(crate) struct Topic {
    function: &'static str,
    pub(crate) cases: Vec<[String; 2]>,
}

pub(crate) fn topics(dice: &mut Dice) -> Vec<Topic> {
    let mut numbers: Vec<_> = (100..999).collect();
    let topic = |function| {
        let count = 2 + dice.roll(3);
        let mut number = || dice.draw(&mut numbers).expect("numbers are left");
        let cases = (0..count).map(|_| [format!("\"item {}\"", number()), number().to_string()]);
        Topic {
            function,
            cases: cases.collect(),
        }
    };
    ["price", "weight", "stock"].map(topic).into()
}

impl Dialect {
    /// The suite in one shape. Its tests' names start with `verb`.
    pub(crate) fn write(&self, topics: &[Topic], shape: Shape, verb: &str) -> String {
        let mut text = self.header.to_owned();
        for Topic { function, cases } in topics {
            let (name, helper) = (format!("{verb}_{function}"), format!("has_{function}"));
            let fill = |form: &str, [input, output]: &[String; 2]| {
                form.replace("FUNCTION", function)
                    .replace("NAME", &helper)
                    .replace("INPUT", input)
                    .replace("OUTPUT", output)
            };
            let each = |form: &str| {
                cases
                    .iter()
                    .map(|case| fill(form, case))
                    .collect::<String>()
            };
            let general = |form: &str| fill(form, &["input".into(), "want".into()]);
            let looped = |form: &str| {
                self.table[0]
                    .replace("ROWS", &each(self.table[1]))
                    .replace("BODY", &general(form))
            };
            let test =
                |name: &str, body: String| self.test.replace("NAME", name).replace("BODY", &body);
            if matches!(shape, Shape::Helper | Shape::TableAndHelper) {
                text += &general(self.helper).replace("BODY", &general(self.assertion));
            }
            text += &match shape {
                Shape::Plain => test(&name, each(self.assertion)),
                Shape::Helper => test(&name, each(self.call)),
                Shape::Table => test(&name, looped(self.assertion)),
                Shape::TableAndHelper => test(&name, looped(self.call)),
                Shape::Split => (cases.iter())
                    .map(|case| test(&format!("{name}_{}", case[1]), fill(self.assertion, case)))
                    .collect(),
            };
        }
        text
    }

    pub(crate) fn file(&self, text: &str) -> [SuiteFile; 1] {
        [SuiteFile::new(self.path, text, CodeKind::Test)]
    }
}
