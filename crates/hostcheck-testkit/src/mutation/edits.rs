//! What each mutation writes, in each style of assertion.

use std::ops::Range;

use super::Style::{GoBranch, Python, PythonWith, Rust, Script, Testify};
use super::text::is_trivial;
use super::{Assertion, Mutation};

impl Assertion<'_> {
    /// The whole file with this assertion mutated. `None` if the mutation does not apply to it.
    pub fn mutated(&self, mutation: Mutation) -> Option<String> {
        let (text, break_line) = (self.text(), self.line_break());
        let replacement = match (mutation, self.style) {
            (Mutation::Delete, Python) => "pass".to_owned(),
            (Mutation::Delete, PythonWith) => "with contextlib.suppress(Exception):".to_owned(),
            (Mutation::Delete, Script) => ";".to_owned(),
            (Mutation::Delete, _) => String::new(),
            (Mutation::NeverReach, Python) => format!("if False: {text}"),
            (Mutation::NeverReach, Script) => format!("if (false) {{ {text} }}"),
            (Mutation::NeverReach, Rust | Testify | GoBranch(_)) => {
                format!("if false {{ {text} }}")
            }
            (Mutation::ReturnEarly, GoBranch(start)) => {
                return Some(self.replacing(start..start, "return\n"));
            }
            (Mutation::ReturnEarly, _) => format!("return;{break_line}{text}"),
            (Mutation::Swallow, Python) => {
                format!("try: {text}{break_line}except AssertionError: pass")
            }
            (Mutation::Swallow, Script) => format!("try {{ {text} }} catch {{}}"),
            (Mutation::Swallow, Rust) => {
                format!("let _ = std::panic::catch_unwind(|| {{ {text} }});")
            }
            (Mutation::Swallow, GoBranch(_)) => format!("t.Log{}", &text[text.find('(')?..]),
            _ => return self.weakened(mutation),
        };
        Some(self.replacing(self.bytes.clone(), &replacement))
    }

    fn weakened(&self, mutation: Mutation) -> Option<String> {
        let [left, right] = self.operands.clone()?;
        let (subject, expected) = (&self.source[left.clone()], &self.source[right.clone()]);
        if is_trivial(expected) {
            return None;
        }
        let condition = left.start.min(right.start)..left.end.max(right.end);
        let is_number = expected.parse::<f64>().is_ok();
        let replacement = match (mutation, self.style) {
            (Mutation::Truth, Python) => format!("assert ({subject})"),
            (Mutation::Truth, Script) => format!("assert.ok({subject});"),
            (Mutation::Existence, Python) => format!("assert ({subject}) is not None"),
            (Mutation::Existence, Script) => format!("expect({subject}).toBeDefined();"),
            (Mutation::Existence, Rust) => format!("assert!(({subject}).is_some());"),
            (Mutation::Existence, Testify) => format!("assert.NotNil(t, {subject})"),
            (Mutation::Existence, GoBranch(_)) => {
                return Some(self.replacing(condition, &format!("{subject} == nil")));
            }
            (Mutation::Differs, Python) => format!("assert ({subject}) != 987654"),
            (Mutation::Differs, Script) => format!("assert.notEqual({subject}, 987654);"),
            (Mutation::Differs, Rust) => format!("assert_ne!({subject}, 987654);"),
            (Mutation::Differs, Testify) => format!("assert.NotEqual(t, 987654, {subject})"),
            (Mutation::Differs, GoBranch(_)) => {
                return Some(self.replacing(condition, &format!("{subject} == 987654")));
            }
            (Mutation::Tolerance, Python) if is_number => {
                format!("assert ({subject}) == pytest.approx({expected}, abs=1e30)")
            }
            (Mutation::Tolerance, Script) if is_number => {
                format!("expect({subject}).toBeCloseTo({expected}, -30);")
            }
            (Mutation::Tolerance, Testify) if is_number => {
                format!("assert.InDelta(t, {expected}, {subject}, 1e30)")
            }
            (Mutation::OwnAnswer, _) => return self.with_own_answer(subject, right),
            (Mutation::Mock, Python | Script) => self.after_mock(subject, expected)?,
            _ => return None,
        };
        Some(self.replacing(self.bytes.clone(), &replacement))
    }

    fn with_own_answer(&self, subject: &str, expected: Range<usize>) -> Option<String> {
        let (start, binding) = match self.style {
            Python => (self.bytes.start, format!("answer = ({subject})")),
            Script => (self.bytes.start, format!("const answer = {subject};")),
            Rust => (self.bytes.start, format!("let answer = {subject};")),
            Testify => (self.bytes.start, format!("answer := {subject}")),
            // The subject may be declared by the `if` itself.
            GoBranch(start) if !self.source[start..expected.start].contains(';') => {
                (start, format!("answer := {subject}"))
            }
            GoBranch(_) | PythonWith => return None,
        };
        let mut mutant = self.replacing(expected, "answer");
        mutant.insert_str(start, &(binding + &self.line_break()));
        Some(mutant)
    }

    /// The assertion after a mock of its subject, where that is one call of a method.
    fn after_mock(&self, subject: &str, expected: &str) -> Option<String> {
        let (path, arguments) = subject.strip_suffix(')')?.split_once('(')?;
        let (owner, name) = path.rsplit_once('.')?;
        if arguments.contains('(')
            || !path
                .chars()
                .all(|c| c.is_alphanumeric() || "._".contains(c))
        {
            return None;
        }
        let mock = match self.style {
            Python => format!("monkeypatch.setattr({owner}, '{name}', lambda *_: ({expected}))"),
            _ => format!("jest.spyOn({owner}, '{name}').mockReturnValue({expected});"),
        };
        Some(mock + &self.line_break() + self.text())
    }

    /// A line break, and the indentation of the assertion.
    fn line_break(&self) -> String {
        let before = &self.source[..self.bytes.start];
        before[before.rfind('\n').unwrap_or(0)..].to_owned()
    }

    fn replacing(&self, bytes: Range<usize>, text: &str) -> String {
        [&self.source[..bytes.start], text, &self.source[bytes.end..]].concat()
    }
}
