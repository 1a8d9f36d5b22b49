//! Tests of documents and of the rules of judgment.
#![allow(clippy::unwrap_used)]

mod claims;
mod documents;
mod properties;
mod recovery;
mod refusals;
mod schemas;
mod standing;
mod support;
mod verdict;
