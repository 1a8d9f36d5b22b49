//! What a JavaScript or TypeScript file says, read from its tokens alone.

use crate::Tree;
use crate::tree::read_text;

const EXTENSIONS: &[&str] = &[
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "coffee",
];
const RUNNER_MODULES: &[&str] = &[
    "node:test",
    "vitest",
    "@jest/globals",
    "tape",
    "tap",
    "ava",
    "uvu",
];
const ASSERTION_MODULES: &[&str] = &[
    "assert",
    "chai",
    "expect",
    "should",
    "sinon",
    "@testing-library",
];
const TEST_FUNCTIONS: &[&str] = &["describe", "it", "test", "suite"];

pub(crate) fn is_script(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// A path as an import may write it: without a script's extension, or the `index` of a folder.
pub(super) fn module_name(path: &str) -> &str {
    let extension = path
        .rsplit_once('.')
        .filter(|_| is_script(path) || path.ends_with(".json"));
    let stem = extension.map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/index")
        .unwrap_or(if stem == "index" { "" } else { stem })
}

#[derive(Debug, PartialEq, Eq)]
enum Token {
    Word(String),
    Text(String),
    Mark(u8),
}

impl Token {
    fn word(&self) -> &str {
        if let Self::Word(word) = self {
            word
        } else {
            ""
        }
    }
}

#[derive(Debug)]
pub(super) struct Script {
    tokens: Vec<Token>,
}

impl Script {
    pub(super) fn read(tree: &dyn Tree, path: &str) -> Self {
        Self::new(&read_text(tree, path).unwrap_or_default())
    }

    pub(super) fn new(text: &str) -> Self {
        let (bytes, mut at, mut tokens) = (text.as_bytes(), 0, Vec::new());
        let is_word =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || *byte > 127;
        while let Some(&byte) = bytes.get(at) {
            let rest = &bytes[at + 1..];
            let until =
                |end: &[u8]| memchr::memmem::find(rest, end).map_or(rest.len(), |n| n + end.len());
            let piece = |bytes| String::from_utf8_lossy(bytes).into_owned();
            let skipped = match (byte, rest.first()) {
                (b'/', Some(b'/')) => until(b"\n"),
                (b'/', Some(b'*')) => until(b"*/"),
                (b'/', _) if matches!(tokens.last(), Some(Token::Mark(m)) if b"(,=:[!&|?;".contains(m)) => {
                    quoted_length(rest, b'/') + 1
                }
                (b'"' | b'\'' | b'`', _) => {
                    let length = quoted_length(rest, byte);
                    tokens.push(Token::Text(piece(&rest[..length])));
                    length + 1
                }
                _ if is_word(&byte) => {
                    let length = rest.iter().take_while(|byte| is_word(byte)).count();
                    tokens.push(Token::Word(piece(&bytes[at..=at + length])));
                    length
                }
                _ => {
                    tokens.extend((!byte.is_ascii_whitespace()).then_some(Token::Mark(byte)));
                    0
                }
            };
            at += skipped + 1;
        }
        Self { tokens }
    }

    /// The modules that it imports or requires.
    pub(super) fn imports(&self) -> impl Iterator<Item = &str> {
        (0..self.tokens.len()).filter_map(|at| match &self.tokens[at..] {
            [word, Token::Text(name), ..] if ["from", "import"].contains(&word.word()) => {
                Some(name.as_str())
            }
            [word, Token::Mark(b'('), Token::Text(name), ..]
                if ["require", "import"].contains(&word.word()) =>
            {
                Some(name.as_str())
            }
            _ => None,
        })
    }

    pub(super) fn imports_runner(&self) -> bool {
        self.imports().any(|name| RUNNER_MODULES.contains(&name))
    }

    pub(super) fn imports_assertions(&self) -> bool {
        let mut packages = self
            .imports()
            .filter_map(|name| name.trim_start_matches("node:").split('/').next());
        packages.any(|name| ASSERTION_MODULES.contains(&name))
    }

    /// Whether a statement of it is a call such as `it('adds', ...)`, to a function that is not
    /// its own. Tests that vitest finds inside source files do not count.
    pub(super) fn declares_tests(&self) -> bool {
        let tokens = &self.tokens;
        let is_call = |at: usize| {
            let starts =
                at == 0 || !matches!(&tokens[at - 1], Token::Mark(m) if !b";{})".contains(m));
            starts
                && TEST_FUNCTIONS.contains(&tokens[at].word())
                && match &tokens[at + 1..] {
                    [Token::Mark(b'('), Token::Text(_), Token::Mark(b','), ..] => true,
                    [Token::Mark(b'.'), how, ..] => {
                        ["each", "only", "skip", "concurrent"].contains(&how.word())
                    }
                    _ => false,
                }
        };
        let is_source = tokens
            .windows(3)
            .any(|three| match (three[0].word(), three[1].word()) {
                ("function", name) => TEST_FUNCTIONS.contains(&name) && !self.imports_assertions(),
                ("meta", _) => three[2].word() == "vitest",
                _ => false,
            });
        !is_source && (0..tokens.len()).any(is_call)
    }

    /// The strings in the value of one of `keys`, but not in an object within that value.
    pub(super) fn values_of(&self, keys: &[&str]) -> Vec<&str> {
        let (mut enclosing, mut inside, mut values) = (vec![false], false, Vec::new());
        for (at, token) in self.tokens.iter().enumerate() {
            let is_key = self.tokens.get(at + 1) == Some(&Token::Mark(b':'));
            match token {
                Token::Word(key) | Token::Text(key) if is_key => {
                    inside |= keys.contains(&key.as_str())
                }
                Token::Text(value) if inside => values.push(value.as_str()),
                // A plugin's options name what it works on, not what is loaded.
                Token::Mark(b'{') => {
                    inside &= matches!(&self.tokens[..at], [.., Token::Word(key) | Token::Text(key), Token::Mark(b':')] if keys.contains(&key.as_str()));
                    enclosing.push(inside);
                }
                Token::Mark(b'[' | b'(') => enclosing.push(inside),
                Token::Mark(b'}' | b']' | b')') => inside = enclosing.pop().unwrap_or_default(),
                Token::Mark(b',' | b';') => inside = enclosing.last() == Some(&true),
                _ => {}
            }
        }
        values
    }
}

/// The length of a literal up to its closing `quote`. Only a template goes past its line.
fn quoted_length(bytes: &[u8], quote: u8) -> usize {
    let mut escaped = false;
    let end = bytes.iter().position(|&byte| {
        let ends = !escaped && (byte == quote || (byte == b'\n' && quote != b'`'));
        escaped = !escaped && byte == b'\\';
        ends
    });
    end.unwrap_or(bytes.len())
}
