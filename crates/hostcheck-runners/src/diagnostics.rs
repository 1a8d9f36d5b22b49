//! What a linter, type checker or build says about files, read from its output.
//!
//! No tool is known by name. A diagnostic is a line that names a file of the tree, in one of the
//! three layouts that tools use:
//!
//! ```text
//! src/cart.py:3:1: F401 `os` is unused     the file and the message on one line
//!
//! error: unused variable                   the message, then a line that only points
//!  --> src/lib.rs:3:9
//!
//! src/cart.js                              the file, then positions and messages; xo adds
//!   3:1  error  Unexpected var             the first position to the file's name
//! ```

use std::collections::HashMap;
use std::mem;

use hostcheck_project::packages::{FileKind, kind_of};
use hostcheck_tree::Files;
use hostcheck_tree::path::{resolve, split};

use crate::missing::speaks_of_a_lack;
use crate::text::bound;

/// Past this many lines of either kind, the rest are not read.
const MOST_LINES: usize = 200_000;
const MOST_MESSAGE_BYTES: usize = 400;
/// How a message starts that does not fail a command by itself.
const MILD: &[&str] = &["warning", "note", "info", "information", "hint", "help"];

/// One thing that a tool says about one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The file, from the repository's root; as the tool wrote it where that fits several.
    pub path: String,
    /// The line, from 1.
    pub line: Option<u32>,
    /// The tool's words, which may be none.
    pub message: String,
}

impl Diagnostic {
    /// Whether it says that the tool lacks a package, as when its configuration imports one. What a
    /// type checker says of an import is at a line of code.
    pub fn is_a_lack(&self) -> bool {
        let is_in_code = self.line.is_some() && kind_of(&self.path) != FileKind::Other;
        !is_in_code && speaks_of_a_lack(&self.message)
    }

    /// Whether it calls itself a warning or a note.
    pub fn is_mild(&self) -> bool {
        let words = self.message.split(|c: char| !c.is_alphabetic());
        let first = words.into_iter().find(|word| !word.is_empty());
        first.is_some_and(|word| MILD.iter().any(|mild| mild.eq_ignore_ascii_case(word)))
    }
}

/// A command's whole output, sorted into what is about a file and what is not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics {
    /// What is about a file.
    pub located: Vec<Diagnostic>,
    /// The other lines, but for quoted source.
    pub other_lines: Vec<String>,
    /// There was too much to keep.
    pub is_cut: bool,
    /// It has a stack trace, so the tool may have crashed.
    pub has_a_stack: bool,
}

/// Takes a command's output line by line, without colour codes or the stage's path.
pub struct DiagnosticsReader<'a> {
    files: &'a Files,
    folder: &'a str,
    by_name: HashMap<&'a str, Vec<&'a str>>,
    read: Diagnostics,
    /// The file that the last line without a position named.
    heading: Option<String>,
    /// The last line that was read is the last of `other_lines`.
    follows_a_message: bool,
    /// The last line was a file and a position, and nothing else.
    follows_a_bare_place: bool,
}

impl<'a> DiagnosticsReader<'a> {
    /// For a command that runs in `folder` of `files`.
    pub fn new(files: &'a Files, folder: &'a str) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for path in files.paths() {
            by_name.entry(last_word(path)).or_default().push(&**path);
        }
        Self {
            files,
            folder,
            by_name,
            read: Diagnostics::default(),
            heading: None,
            follows_a_message: false,
            follows_a_bare_place: false,
        }
    }

    /// Reads the next line.
    pub fn line(&mut self, line: &str) {
        let line = line.trim();
        let is_after_a_place = mem::take(&mut self.follows_a_bare_place);
        if self.read.located.len().max(self.read.other_lines.len()) >= MOST_LINES {
            self.read.is_cut = true;
            return;
        } else if line.is_empty() || is_quotation(line) {
            self.read.has_a_stack |= is_frame(line);
            return;
        }
        let follows_a_message = mem::take(&mut self.follows_a_message);
        if let Some((number, message)) = under_a_heading(line) {
            if is_after_a_place {
                self.take_the_place_for_a_heading();
            }
            if let Some(path) = self.heading.clone() {
                let severity = if line.starts_with('⚠') {
                    "warning"
                } else {
                    ""
                };
                return self.add(path, Some(number), &format!("{severity} {message}"));
            }
        }
        let named = self.find_file(line).filter(|_| !is_echo(line));
        let Some((path, before, after)) = named else {
            self.follows_a_message = true;
            return self.read.other_lines.push(bound(line, MOST_MESSAGE_BYTES));
        };
        let (number, after) = position(after);
        let mut message = format!("{before} {after}");
        self.follows_a_bare_place = number.is_some() && message.trim().is_empty();
        if !message.contains(char::is_alphabetic) {
            let above =
                (number.is_some() && follows_a_message).then(|| self.read.other_lines.pop());
            message = above.flatten().unwrap_or_default();
        }
        self.heading = number.is_none().then(|| path.clone());
        self.add(path, number, &message);
    }

    /// All that was read.
    pub fn finish(self) -> Diagnostics {
        self.read
    }

    /// The last diagnostic was none, and any message that it has belongs to the line above it.
    fn take_the_place_for_a_heading(&mut self) {
        if let Some(Diagnostic { path, message, .. }) = self.read.located.pop() {
            self.heading = Some(path);
            (self.read.other_lines).extend(Some(message).filter(|it| !it.is_empty()));
        }
    }

    fn add(&mut self, path: String, line: Option<u32>, message: &str) {
        // A file's bare name was only the heading of what follows.
        let is_heading = |last: &mut Diagnostic| {
            last.path == path && last.line.is_none() && last.message.is_empty()
        };
        self.read.located.pop_if(is_heading);
        let words: Vec<_> = message.split_whitespace().collect();
        self.read.located.push(Diagnostic {
            path,
            line,
            message: bound(&words.join(" "), MOST_MESSAGE_BYTES),
        });
    }

    /// The first file that the line names, and the text on either side of the name.
    fn find_file<'l>(&self, line: &'l str) -> Option<(String, &'l str, &'l str)> {
        let mut start = 0;
        for piece in line.split_inclusive(ends_a_path) {
            let word = piece.trim_end_matches(ends_a_path).trim_end_matches('.');
            let (before, after) = (&line[..start], &line[start + word.len()..]);
            // A name such as `build` is a word too.
            let looks_like_a_path = word.contains(['.', '/']) || position(after).0.is_some();
            if let Some(named) = self
                .by_name
                .get(last_word(word))
                .filter(|_| looks_like_a_path)
            {
                // The rest of a path with a space or a bracket in it came before this word.
                let written = &line[..start + word.len()];
                if let Some(whole) = named
                    .iter()
                    .filter(|it| it.len() > word.len())
                    .find(|it| written.ends_with(**it))
                {
                    return Some((
                        (*whole).to_owned(),
                        &written[..written.len() - whole.len()],
                        after,
                    ));
                } else if let Some(path) = self.locate(word, named) {
                    return Some((path, before, after));
                }
            }
            start += piece.len();
        }
        None
    }

    /// A workspace's tools write paths from the folder of whichever member they are in.
    fn locate(&self, word: &str, named: &[&str]) -> Option<String> {
        let mut direct = [self.folder, ""]
            .into_iter()
            .filter_map(|from| resolve(from, word));
        let end = format!("/{}", word.trim_start_matches(['.', '/']));
        let fitting: Vec<_> = named.iter().filter(|path| path.ends_with(&end)).collect();
        direct
            .find(|path| self.files.contains(path))
            .or_else(|| match fitting[..] {
                [] => None,
                [only] => Some((*only).to_owned()),
                _ => Some(word.to_owned()),
            })
    }
}

fn ends_a_path(c: char) -> bool {
    c.is_whitespace() || "\"'`:,;()[]<>|".contains(c)
}

fn last_word(path: &str) -> &str {
    let name = split(path).1;
    name.rsplit(ends_a_path).next().unwrap_or(name)
}

/// The line number in `:3:1: text` or `(3,1): text`, and the text.
fn position(after_the_file: &str) -> (Option<u32>, &str) {
    let digits = after_the_file.strip_prefix([':', '(']).unwrap_or_default();
    let number = digits.split(|c: char| !c.is_ascii_digit()).next();
    let is_of_position = |c: char| c.is_ascii_digit() || ":(),]- ".contains(c);
    let text = after_the_file.trim_start_matches(is_of_position);
    (number.and_then(|it| it.parse().ok()), text)
}

/// The line number and text of `3:1 text`, which a task runner may have put a label before.
fn under_a_heading(line: &str) -> Option<(u32, &str)> {
    line.split_whitespace().take(3).find_map(|word| {
        let (row, column) = word.split_once(':')?;
        let (row, _) = (row.parse().ok()?, column.parse::<u32>().ok()?);
        Some((row, line.split_once(word)?.1))
    })
}

/// The command that npm or yarn is about to run. Its operands are not at fault.
fn is_echo(line: &str) -> bool {
    line.starts_with("> ") || line.starts_with("$ ")
}

/// A frame of a stack, as in `at run (lib/a.js:3:1)` or `File "a.py", line 3, in run`.
fn is_frame(line: &str) -> bool {
    let place = line.trim_end_matches(')').rsplit_once(':');
    line.starts_with("at ") && place.is_some_and(|(_, end)| end.parse::<u32>().is_ok())
        || line.starts_with("File \"") && line.contains(", in ")
}

/// Source in a gutter, a line of a diff, or a frame of a stack. Its files are not what is at fault.
fn is_quotation(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit() || "> ".contains(c));
    after_number.starts_with(['|', '│'])
        || line.starts_with(['+', '-']) && !line.starts_with("--")
        || line.starts_with("at ")
        || line.starts_with("File \"")
}
