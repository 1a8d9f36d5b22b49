//! The analyzer behind `glossary-lint`, for use on plain text.
//!
//! ```
//! use hostcheck::glossary::Glossary;
//!
//! let glossary = Glossary::parse("## Words this instance does not use\n- ticket (say unit)\n")?;
//! let hits = glossary.lint_source("ci.yaml", "ticket: 7  # Closes two tickets.\n")?;
//!
//! assert_eq!((hits.len(), hits[0].line, hits[0].column), (1, 1, 25));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hostcheck_glossary::{
    Glossary, GlossaryError, Hit, MAX_GLOSSARY_BYTES, Term, UnclearItem, Unread,
};
