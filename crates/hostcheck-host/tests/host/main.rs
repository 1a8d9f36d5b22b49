//! The host checks, on real repositories.

mod exports;
mod glossary;
