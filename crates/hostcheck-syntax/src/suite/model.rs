use std::ops::Range;

use super::subject::{FunctionName, Subject};
use crate::word::Word;

/// How much of a file is test code. Its path does not tell, so the caller says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    /// All of it: every assertion counts, in helpers and hooks too.
    Test,
    /// Only its inline tests and doctests. Other assertions are the product's own.
    Production,
}

/// The test code of one file.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The file itself, then what it holds. A block comes after its parent.
    pub blocks: Vec<Block>,
    /// Each name that it gives to an import, with the name that other files know it by.
    pub aliases: Vec<(Word, Word)>,
    /// The lines where the grammar could not follow the text.
    pub error_lines: Vec<u32>,
}

/// What a block is to the runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockKind {
    /// The top level of a file.
    File,
    /// A `describe`, a class or a module.
    Group,
    /// A test or a subtest.
    Test,
    /// An example in documentation.
    Doctest,
    /// A function or macro that runs only where it is named.
    Helper,
    /// A fixture or hook, which the runner calls by itself.
    Hook,
}

/// A test, or a piece of test code around one.
#[derive(Clone, Debug)]
pub struct Block {
    /// What it is.
    pub kind: BlockKind,
    /// What it is called.
    pub title: Title,
    /// The index of the block around it.
    pub parent: Option<usize>,
    /// Its first line, from 1.
    pub line: u32,
    /// Where it starts in the file, in bytes.
    pub offset: usize,
    /// What changes the way that it runs, each with its line. Its children share these.
    pub marks: Vec<(Mark, u32)>,
    /// Whether it stands for several tests at run time.
    pub generated: bool,
    /// The names and values in it, without those of its children. Sorted and distinct.
    pub words: Vec<Word>,
    /// The same words in the order of the text, each as often as it is written. A Python doctest
    /// has none.
    pub wording: Vec<Word>,
    /// A hash of a test's code, without its name and its format. 0 where it is not parsed as a whole.
    pub key: u64,
    /// What it checks or calls, without what its children do.
    pub claims: Vec<TestClaim>,
    /// Its statements that assert nothing, in source order.
    pub steps: Vec<Step>,
    /// The names of the tables that it loops over, where the file does not spell them out.
    pub tables: Vec<Word>,
    /// The functions that it replaces, each with the byte where it does so.
    pub mocks: Vec<(FunctionName, usize)>,
    /// For a class, the names of those that it inherits from.
    pub bases: Vec<Word>,
    /// For a hook, whether it runs only for the tests that ask for it.
    pub on_request: bool,
}

impl Block {
    /// How many of its steps start before this offset.
    pub fn steps_before(&self, offset: usize) -> usize {
        self.steps.partition_point(|step| step.offset < offset)
    }
}

/// A statement that asserts nothing, or the head of a compound one.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Where it starts in the file, in bytes.
    pub offset: usize,
    /// Its names and values.
    pub words: Vec<Word>,
    /// The variables that it gives a value.
    pub binds: Vec<Word>,
}

/// A name as written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Title {
    /// The name, or the code that computes it.
    pub text: String,
    /// For a computed name, the fixed pieces before, between and after the computed ones.
    pub pieces: Option<Vec<String>>,
}

impl Title {
    pub(super) fn fixed(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            pieces: None,
        }
    }

    pub(super) fn computed(code: &str) -> Self {
        Self {
            text: code.to_owned(),
            pieces: Some(vec![String::new(); 2]),
        }
    }

    /// A format string, whose `%s`, `$name`, `${code}` and `{code}` are computed.
    pub(super) fn template(text: &str) -> Self {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some(at) = rest.find(['%', '$', '{']) {
            pieces.push(rest[..at].to_owned());
            let hole = &rest[at..];
            let length = if hole.starts_with('%') {
                hole.find(|c: char| c.is_ascii_alphabetic() || c == '#')
                    .map(|end| end + 1)
            } else if hole.starts_with("${") || hole.starts_with('{') {
                hole.find('}').map(|end| end + 1)
            } else {
                let in_name = |c: char| c.is_alphanumeric() || "_.#".contains(c);
                hole[1..].find(|c| !in_name(c)).map(|end| end + 1)
            };
            rest = &hole[length.unwrap_or(hole.len())..];
        }
        pieces.push(rest.to_owned());
        Self {
            text: text.to_owned(),
            pieces: (pieces.len() > 1).then_some(pieces),
        }
    }
}

/// Something that changes whether a test runs, or what counts as its passing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// It never runs.
    Skip,
    /// It runs on some machines or in some builds.
    ConditionalSkip,
    /// Its result is not counted.
    Todo,
    /// It passes by failing.
    ExpectFailure,
    /// The tests beside it do not run.
    Only,
    /// It is compiled but not run.
    NoRun,
}

/// An assertion, or something that may amount to one.
#[derive(Clone, Debug)]
pub struct TestClaim {
    /// What it is.
    pub kind: ClaimKind,
    /// Its first line, from 1.
    pub line: u32,
    /// Where it starts in the file, in bytes.
    pub offset: usize,
    /// Its text on one line, with its strings as they are written. Cut short if very long.
    pub text: String,
    /// Equal for claims that differ only in format, message or assertion library.
    pub key: u64,
    /// The names and values that it is about. Sorted and distinct.
    pub words: Vec<Word>,
    /// Why it cannot fail the test.
    pub inert: Option<Inert>,
    /// Whether it runs once for each of several inputs.
    pub looped: bool,
    /// Whether it fails whenever its branch is taken and states no condition of its own, as the
    /// `_ => panic!()` of a `match` does.
    pub fails_its_branch: bool,
    /// The innermost branch of an `if` that it runs in.
    pub branch: Option<Branch>,
    /// Whether it stands in a `try` that has a handler.
    pub is_tried: bool,
    /// Equal for claims whose statements stand in one list, and so under the same `if`, loop or `with`.
    pub statement_list: usize,
    /// What it is about. Empty where its operands are not known.
    pub subject: Subject,
}

/// One branch of an `if`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Equal for the branches of one `if`.
    pub choice: usize,
    /// Different for each of them.
    pub arm: usize,
    /// How many branches it stands in, itself included.
    pub depth: usize,
    /// Whether the `if` asks which version of the language is running.
    pub by_version: bool,
}

/// The kinds of [`TestClaim`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    /// Code that is there to fail the test.
    Assertion(Strength),
    /// Code that fails the test in passing, such as `unwrap()` or a check on setup.
    Implied,
    /// A call or mention of a function, which is an assertion if the function asserts.
    Call {
        /// The function's own name.
        name: Word,
        /// Whether its name or arguments suggest that it asserts.
        suggestive: bool,
        /// Whether it is called for its effect, and not for its result.
        for_effect: bool,
    },
    /// A test's or a fixture's request for a fixture.
    Request {
        /// The fixture's name.
        name: Word,
        /// Whether it is wanted for what it does, and not for its value.
        for_effect: bool,
    },
    /// A row of a table.
    Row {
        /// The bytes of the code that runs once for each row.
        drives: Range<usize>,
    },
}

/// How much an assertion says of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// It equals a value.
    Exact,
    /// It equals `true` or `false`.
    Boolean,
    /// It contains, matches, throws or is empty.
    Partial,
    /// It is more than, less than or other than a value.
    Bound,
    /// It is true or false; with the function that decides, if there is one.
    Truth(Option<Word>),
    /// Nothing went wrong, which `await`, `?` and `unwrap()` say too.
    Success,
    /// It is there, is not zero, or has some type.
    Existence,
}

/// Why an assertion cannot fail its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inert {
    /// It follows a return, or stands in a branch that is never taken.
    Unreachable,
    /// A conditional return or an environment variable can pass it by without a trace.
    Bypassed,
    /// Its failure is caught and dropped.
    Swallowed,
    /// It holds whatever the code does.
    Tautology,
}
