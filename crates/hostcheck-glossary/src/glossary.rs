use hostcheck_syntax::{CommentSyntax, MAX_SOURCE_BYTES, ParseError, comments, decode};
use hostcheck_tree::parallel;

use crate::hit::{Hit, Locator};
use crate::matcher::Matcher;
use crate::passage::{self, Passage};
use crate::{code, document, item};

/// The largest glossary that is read.
pub const MAX_GLOSSARY_BYTES: usize = 4 << 20;

/// The refused words of a Markdown glossary, ready to be looked for.
#[derive(Clone, Debug)]
pub struct Glossary {
    terms: Vec<Term>,
    unclear: Vec<UnclearItem>,
    matcher: Matcher,
}

/// A word or phrase that a glossary refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Term {
    /// The word or phrase, as the glossary spells it.
    pub word: String,
    /// What to say instead.
    pub replacement: Option<String>,
    /// Its line in the glossary, from 1.
    pub line: usize,
}

/// An item of the list that could not be understood, so that its words are not looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnclearItem {
    /// The item, without Markdown.
    pub text: String,
    /// What is wrong with it.
    pub reason: &'static str,
    /// Its line in the glossary, from 1.
    pub line: usize,
}

/// Why a glossary could not be read at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GlossaryError {
    /// It holds this many bytes, which is more than [`MAX_GLOSSARY_BYTES`].
    #[error("the glossary has {0} bytes, and the limit is {MAX_GLOSSARY_BYTES}")]
    TooLarge(usize),
    /// It is a binary file.
    #[error("the glossary is not text; save it as Markdown")]
    NotText,
}

/// Why a file's comments were not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unread {
    /// Its language is unknown.
    #[error("its language is not one whose comments can be read")]
    UnknownLanguage,
    /// It holds a refused word somewhere, and the cargo feature for its language is off.
    #[error("this build has no grammar for its language")]
    NoGrammar,
    /// It is a binary file.
    #[error("it is not text")]
    NotText,
    /// It holds this many bytes, which is more than 8 MiB.
    #[error("it has {0} bytes, and the limit is {MAX_SOURCE_BYTES}")]
    TooLarge(usize),
    /// Parsing it takes far more steps than code of its size needs.
    #[error("{}", ParseError::TooSlow)]
    TooSlow,
}

impl Glossary {
    /// Reads the list under the heading "Words this instance does not use".
    ///
    /// Each item is `word, another word (say replacement)`. A document without that heading
    /// refuses nothing. Look at [`unclear_items`](Self::unclear_items) before trusting a clean result.
    pub fn parse(markdown: impl AsRef<[u8]>) -> Result<Self, GlossaryError> {
        let bytes = markdown.as_ref();
        if bytes.len() > MAX_GLOSSARY_BYTES {
            return Err(GlossaryError::TooLarge(bytes.len()));
        }
        let markdown = decode(bytes).ok_or(GlossaryError::NotText)?;
        let (items, mut unclear) = document::items(&markdown);
        let mut terms = Vec::new();
        for (line, text) in items {
            match item::terms(&text, line) {
                Ok(found) => terms.extend(found),
                Err(reason) => unclear.push(UnclearItem { text, reason, line }),
            }
        }
        unclear.sort_by_key(|item| item.line);
        let matcher = Matcher::new(&terms);
        Ok(Self {
            terms,
            unclear,
            matcher,
        })
    }

    /// The refused words, in the glossary's order.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The items that could not be understood.
    pub fn unclear_items(&self) -> &[UnclearItem] {
        &self.unclear
    }

    /// The refused words in prose. Identifiers, code spans and URLs in it are not read.
    pub fn lint_text(&self, text: &str) -> Vec<Hit> {
        self.hits(
            text,
            [Passage {
                start: 0,
                prose: text.to_owned(),
            }],
        )
    }

    /// As [`lint_text`](Self::lint_text), but passes over the names of people and merged branches.
    pub fn lint_commit_message(&self, message: &str) -> Vec<Hit> {
        self.hits(message, [passage::of_commit_message(message)])
    }

    /// The refused words in a file's comments. The path only tells the language.
    pub fn lint_source(&self, path: &str, source: impl AsRef<[u8]>) -> Result<Vec<Hit>, Unread> {
        let bytes = source.as_ref();
        let syntax = CommentSyntax::of_file(path, bytes).ok_or(Unread::UnknownLanguage)?;
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Unread::TooLarge(bytes.len()));
        }
        let source = decode(bytes).ok_or(Unread::NotText)?;
        if !self.matcher.may_match(&source) {
            return Ok(Vec::new());
        }
        let comments = comments(syntax, &source).map_err(|error| match error {
            ParseError::TooLarge(size) => Unread::TooLarge(size),
            ParseError::NoGrammar(_) => Unread::NoGrammar,
            _ => Unread::TooSlow,
        })?;
        Ok(self.hits(&source, passage::of_comments(&source, &comments)))
    }

    /// [`lint_source`](Self::lint_source) for each path and source, on all cores, in the order given.
    pub fn lint_sources<P, S>(&self, files: &[(P, S)]) -> Vec<Result<Vec<Hit>, Unread>>
    where
        P: AsRef<str> + Sync,
        S: AsRef<[u8]> + Sync,
    {
        parallel::map(files, |(path, source)| {
            self.lint_source(path.as_ref(), source)
        })
    }

    fn hits(&self, source: &str, passages: impl IntoIterator<Item = Passage>) -> Vec<Hit> {
        let mut locator = Locator::new(source);
        let mut hits = Vec::new();
        for passage in passages {
            if !self.matcher.may_match(&passage.prose) {
                continue;
            }
            let prose = code::without_code(&passage.prose);
            for (span, term) in self.matcher.find(&prose) {
                let term = &self.terms[term];
                if !code::is_identifier(&prose, span.clone(), &term.word) {
                    hits.push(locator.hit(passage.start, &prose, span, term));
                }
            }
        }
        hits
    }
}
