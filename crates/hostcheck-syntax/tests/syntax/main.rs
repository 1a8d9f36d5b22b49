//! What is read from source text.

mod suite;
