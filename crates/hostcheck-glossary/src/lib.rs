//! Finds the words that a glossary refuses, in comments and in plain text.
//!
//! ```
//! use hostcheck_glossary::Glossary;
//!
//! let glossary = Glossary::parse("## Words this instance does not use\n- ticket (say unit)\n")?;
//! let hits = glossary.lint_source("ci.yaml", "ticket: 7  # Closes two tickets.\n")?;
//!
//! assert_eq!((hits.len(), hits[0].line, hits[0].column), (1, 1, 25));
//! assert_eq!(hits[0].replacement.as_deref(), Some("unit"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod code;
mod document;
mod glossary;
mod hit;
mod item;
mod matcher;
mod passage;
mod plural;
mod words;

pub use glossary::{Glossary, GlossaryError, MAX_GLOSSARY_BYTES, Term, UnclearItem, Unread};
pub use hit::Hit;
