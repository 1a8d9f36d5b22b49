//! Changes to review and wiring, on text.

#![allow(clippy::unwrap_used)]

mod binding;
mod grouping;
mod support;
mod wiring;
