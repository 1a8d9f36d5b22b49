//! From bytes to a typed document, or to an error that names the place.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use hostcheck_tree::text::decode_wide;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny};

use super::shape::Shape;
use super::{DocumentError, DocumentKind, DocumentProblem};

/// The size of the largest document that is read.
pub const MAX_DOCUMENT_BYTES: usize = 8 << 20;

/// The file that a document came from. It is no part of the document's value.
#[derive(Debug, Clone, Default)]
pub(super) struct Origin(pub(super) Option<PathBuf>);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

/// A field that another tool uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ignored;

impl<'de> Deserialize<'de> for Ignored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

impl JsonSchema for Ignored {
    fn schema_name() -> Cow<'static, str> {
        "Ignored".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "Accepted and ignored." })
    }
}

/// Gives a document with an `origin` field and a `rules` method its ways in.
macro_rules! document {
    ($name:ident) => {
        impl $name {
            /// Reads and validates JSON in UTF-8 or UTF-16, with or without a byte order mark.
            pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, $crate::DocumentError> {
                Self::read(json.as_ref(), None)
            }

            /// Reads and validates a file. Errors, now and in a closeout, name it.
            pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, $crate::DocumentError> {
                let path = path.as_ref();
                let json = $crate::document::read::read_file($crate::DocumentKind::$name, path)?;
                Self::read(&json, Some(path))
            }

            /// Like [`from_json`](Self::from_json), for bytes that errors should call `file`.
            #[doc(hidden)]
            pub fn read(
                json: &[u8],
                file: Option<&std::path::Path>,
            ) -> Result<Self, $crate::DocumentError> {
                let mut document: Self =
                    $crate::document::read::parse($crate::DocumentKind::$name, json, file)?;
                document.origin.0 = file.map(std::path::Path::to_owned);
                document.validate()?;
                Ok(document)
            }

            /// Holds a document that was built in code to the rules of a loaded one.
            pub fn validate(&self) -> Result<(), $crate::DocumentError> {
                self.rules()
                    .map_err(|(place, problem)| self.error_at(place, problem))
            }

            /// Returns the file that it was loaded from.
            pub fn file(&self) -> Option<&std::path::Path> {
                self.origin.0.as_deref()
            }

            /// Makes an error that names this document's file and a place in it.
            #[doc(hidden)]
            pub fn error_at(
                &self,
                place: impl Into<String>,
                problem: $crate::DocumentProblem,
            ) -> $crate::DocumentError {
                $crate::DocumentError::new(
                    $crate::DocumentKind::$name,
                    self.file(),
                    place.into(),
                    problem,
                )
            }
        }
    };
}
pub(super) use document;

pub(super) fn read_file(kind: DocumentKind, path: &Path) -> Result<Vec<u8>, DocumentError> {
    let mut json = Vec::new();
    File::open(path)
        .and_then(|file| {
            file.take(MAX_DOCUMENT_BYTES as u64 + 1)
                .read_to_end(&mut json)
        })
        .map_err(|error| {
            DocumentError::new(
                kind,
                Some(path),
                String::new(),
                DocumentProblem::Unreadable(error),
            )
        })?;
    Ok(json)
}

pub(super) fn parse<T: DeserializeOwned>(
    kind: DocumentKind,
    json: &[u8],
    file: Option<&Path>,
) -> Result<T, DocumentError> {
    let refuse = |place, problem| DocumentError::new(kind, file, place, problem);
    let text = decode(json).map_err(|problem| refuse(String::new(), problem))?;

    let problem = Cell::new(None);
    let mut reader = serde_json::Deserializer::from_str(&text);
    if let Err(error) = Shape::new(&problem)
        .deserialize(&mut reader)
        .and_then(|()| reader.end())
    {
        let problem = problem
            .take()
            .unwrap_or_else(|| syntax_problem(&error, &text));
        return Err(refuse(String::new(), problem).at(position(&error)));
    }
    if !text.trim_start().starts_with('{') {
        let problem = DocumentProblem::Invalid("must be one JSON object, in `{` and `}`".into());
        return Err(refuse(String::new(), problem));
    }

    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text)).map_err(
        |error| {
            let place = if error.path().iter().len() == 0 {
                String::new()
            } else {
                error.path().to_string()
            };
            refuse(place, typed_problem(&bare_message(error.inner()))).at(position(error.inner()))
        },
    )
}

fn decode(json: &[u8]) -> Result<Cow<'_, str>, DocumentProblem> {
    if json.len() > MAX_DOCUMENT_BYTES {
        return Err(DocumentProblem::TooLarge);
    }
    match decode_wide(json) {
        Some(wide) if wide.is_malformed => Err(DocumentProblem::Syntax(
            "its UTF-16 or UTF-32 is broken".into(),
        )),
        Some(wide) => Ok(wide.text.into()),
        None => match std::str::from_utf8(json) {
            Ok(text) => Ok(Cow::Borrowed(text.trim_start_matches('\u{feff}'))),
            Err(error) => {
                let line = json[..error.valid_up_to()]
                    .split(|byte| *byte == b'\n')
                    .count();
                Err(DocumentProblem::Syntax(format!(
                    "line {line} is not UTF-8; save the file as UTF-8"
                )))
            }
        },
    }
}

fn position(error: &serde_json::Error) -> Option<(usize, usize)> {
    (error.line() > 0).then(|| (error.line(), error.column().max(1)))
}

/// Returns serde_json's message without the position that it appends.
fn bare_message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let suffix = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&suffix).unwrap_or(&message).to_owned()
}

fn syntax_problem(error: &serde_json::Error, text: &str) -> DocumentProblem {
    if text.trim().is_empty() {
        return DocumentProblem::Syntax("it is empty".into());
    }
    let line = text
        .split('\n')
        .nth(error.line().saturating_sub(1))
        .unwrap_or_default();
    let met = line[line.floor_char_boundary(error.column().saturating_sub(1))..]
        .chars()
        .next();
    let advice = match met {
        _ if error.is_eof() => "; the file seems cut short",
        Some('/' | '#') => "; JSON has no comments",
        Some('\'' | '“' | '”' | '‘' | '’') => "; JSON needs straight double quotes",
        Some('`') => "; remove the Markdown fence around it",
        Some('\u{a0}') => "; there is a no-break space here",
        _ => "",
    };
    DocumentProblem::Syntax(bare_message(error) + advice)
}

/// Recovers the unknown word and the known ones, which serde gives only as a sentence.
fn typed_problem(message: &str) -> DocumentProblem {
    for (opening, what) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        let parts = message
            .strip_prefix(opening)
            .and_then(|rest| rest.rsplit_once("`, expected "));
        if let Some((word, known)) = parts {
            return DocumentProblem::unknown(what, word, known.split('`').skip(1).step_by(2));
        }
    }
    let plain = [
        ("missing field", "missing key"),
        ("expected a sequence", "expected a list"),
        ("expected struct ", "expected an object: "),
    ];
    DocumentProblem::Invalid(plain.iter().fold(message.to_owned(), |text, (from, to)| {
        text.replace(from, to)
    }))
}
