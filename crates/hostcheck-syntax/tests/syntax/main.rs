//! What is read from source text.

#![allow(clippy::unwrap_used)]

mod conventions;
mod grammars;
mod limits;
mod rust;
mod shell;
mod suite;
mod suppressions;
mod usage;
