//! Tests of documents and of the rules of judgment.
