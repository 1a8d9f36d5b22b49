//! One parsed file, and the change that it is part of.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use hostcheck_syntax::ParseError;
use hostcheck_syntax::code::{Code, Form, is_readable, read_code};
use hostcheck_tree::parallel;

use crate::finding::{Excerpt, SourceChange};

const LONGEST_EXCERPT: usize = 200;

pub(crate) struct File<'t> {
    pub(crate) path: &'t str,
    pub(crate) text: &'t str,
    pub(crate) code: Code,
}

impl<'t> File<'t> {
    pub(crate) fn read(path: &'t str, text: &'t str) -> Result<Self, ParseError> {
        let code = read_code(path, text)?;
        Ok(Self { path, text, code })
    }

    /// All of its code but what is compiled only for tests.
    pub(crate) fn production(&self) -> impl Iterator<Item = &Code> {
        self.code.walk_where(|code| code.form != Form::TestOnly)
    }

    pub(crate) fn excerpt(&self, code: &Code) -> Excerpt {
        let written = self.text.get(code.bytes.clone()).unwrap_or_default();
        let words = written
            .split_whitespace()
            .flat_map(|word| [" ", word])
            .skip(1);
        let mut characters = words.flat_map(str::chars);
        let mut text: String = characters.by_ref().take(LONGEST_EXCERPT).collect();
        text.extend(characters.next().map(|_| '…'));
        Excerpt {
            path: self.path.to_owned(),
            line: code.line,
            text,
            whole: written.to_owned(),
        }
    }
}

/// A file as the change left it.
pub(crate) struct EditedFile<'t> {
    pub(crate) file: File<'t>,
    /// The offsets at which the added lines start and end.
    added: Vec<(usize, usize)>,
}

impl EditedFile<'_> {
    /// Whether any line of `code` may have been added.
    pub(crate) fn is_touched(&self, code: &Code) -> bool {
        let next = self
            .added
            .partition_point(|(_, end)| *end <= code.bytes.start);
        self.added
            .get(next)
            .is_some_and(|(start, _)| *start < code.bytes.end)
    }
}

/// The changed files. Their earlier versions are parsed only once something is suspected.
pub(crate) struct Change<'t> {
    pub(crate) sources: Vec<&'t SourceChange>,
    pub(crate) edited: Vec<EditedFile<'t>>,
    pub(crate) unread: Vec<(String, String)>,
    pub(crate) partly_read: Vec<String>,
    before: OnceLock<Vec<File<'t>>>,
}

impl<'t> Change<'t> {
    /// Reads the files that have an added line, and for whose text `matters` holds.
    pub(crate) fn read(sources: &'t [SourceChange], matters: impl Fn(&str) -> bool + Sync) -> Self {
        let sources: Vec<_> = sources
            .iter()
            .filter(|file| is_readable(&file.path))
            .collect();
        let read: Vec<_> = parallel::map(&sources, |source| {
            let added = added_lines(source);
            let is_wanted = !added.is_empty() && matters(&source.after);
            is_wanted.then(|| (File::read(&source.path, &source.after), added))
        });
        let (mut edited, mut unread, mut partly_read) = (Vec::new(), Vec::new(), Vec::new());
        for (source, read) in sources.iter().zip(read) {
            match read {
                Some((Ok(file), added)) => {
                    let file = EditedFile { file, added };
                    let is_cut = |code: &Code| code.form == Form::TooDeep && file.is_touched(code);
                    if file.file.production().any(is_cut) {
                        partly_read.push(source.path.clone());
                    }
                    edited.push(file);
                }
                Some((Err(reason), _)) => unread.push((source.path.clone(), reason.to_string())),
                None => {}
            }
        }
        Self {
            sources,
            edited,
            unread,
            partly_read,
            before: OnceLock::new(),
        }
    }

    /// One that cannot be read is left out, so that it excuses nothing.
    pub(crate) fn before(&self) -> &[File<'t>] {
        self.before.get_or_init(|| {
            let read = |source: &&'t SourceChange| File::read(&source.path, &source.before).ok();
            let files: Vec<_> = parallel::map(&self.sources, read);
            files.into_iter().flatten().collect()
        })
    }
}

/// The lines that the file now has more often than before, however they are indented. Which of
/// several equal lines is the new one is left open: all of them count.
fn added_lines(source: &SourceChange) -> Vec<(usize, usize)> {
    let mut gained: HashMap<&str, isize> = HashMap::new();
    for (text, step) in [(&source.after, 1), (&source.before, -1)] {
        for line in text.lines() {
            *gained.entry(line.trim()).or_default() += step;
        }
    }
    let mut added = Vec::new();
    let mut start = 0;
    for line in source.after.split_inclusive('\n') {
        let says_something = line.contains(char::is_alphanumeric) || line.contains(['"', '\'']);
        if says_something && gained.get(line.trim()).is_some_and(|count| *count > 0) {
            added.push((start, start + line.len()));
        }
        start += line.len();
    }
    added
}

/// Equal for code that differs only in layout, comments and quotes.
pub(crate) fn fingerprint(code: &Code) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in code.walk() {
        (std::mem::discriminant(&part.form), part.parts.len()).hash(&mut hasher);
        match &part.form {
            Form::Text(text) | Form::Name(text) | Form::Member(text) => text.hash(&mut hasher),
            Form::Number(number) => number.to_bits().hash(&mut hasher),
            Form::Bool(value) => value.hash(&mut hasher),
            _ => {}
        }
    }
    hasher.finish()
}

/// A function's name, parameters, marks and body.
#[derive(Clone, Copy)]
pub(crate) struct Function<'c> {
    pub(crate) code: &'c Code,
    pub(crate) name: &'c str,
    pub(crate) parameters: &'c [Code],
    pub(crate) marks: &'c [Code],
    pub(crate) body: &'c Code,
}

impl<'c> Function<'c> {
    pub(crate) fn of(code: &'c Code) -> Option<Self> {
        let (Form::Function(name), [parameters, marks, body]) = code.shape() else {
            return None;
        };
        Some(Self {
            code,
            name,
            parameters: &parameters.parts,
            marks: &marks.parts,
            body,
        })
    }

    pub(crate) fn ignores_its_parameters(self) -> bool {
        let parameters = self.parameters.iter().flat_map(Code::walk);
        let parameters: Vec<&str> = parameters.filter_map(Code::last_name).collect();
        let mut names = self.body.walk().filter_map(Code::last_name);
        !self.parameters.is_empty() && !names.any(|name| parameters.contains(&name))
    }

    /// Whether it asks at most for the length of the parameter at `position`.
    pub(crate) fn never_looks_into(self, position: usize) -> bool {
        let mut own = self
            .parameters
            .iter()
            .filter(|it| it.last_name() != Some("self"));
        let Some(name) = own.nth(position).and_then(Code::last_name) else {
            return false;
        };
        let is_it = |code: &&Code| matches!(&code.form, Form::Name(other) if **other == *name);
        let measures = |code: &&Code| match code.shape() {
            (Form::Call, [callee, argument]) => {
                callee.last_name() == Some("len") && is_it(&argument)
            }
            (Form::Member(member), [owner]) => {
                matches!(&**member, "len" | "length") && is_it(&owner)
            }
            _ => false,
        };
        self.body.walk().filter(is_it).count() == self.body.walk().filter(measures).count()
    }

    /// Its one statement, besides documentation and `pass`. A value that it gives counts as one.
    pub(crate) fn only_statement(self) -> Option<&'c Code> {
        let mut code = self.body;
        while let Form::Block | Form::Return = code.form {
            let does_something = |part: &&Code| !matches!(part.form, Form::Text(_) | Form::Null);
            let mut statements = code.parts.iter().filter(does_something);
            code = statements.next().filter(|_| statements.next().is_none())?;
        }
        Some(code)
    }
}
