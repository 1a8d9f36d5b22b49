//! Tests of each format, against real consumers where there are any.
#![allow(clippy::unwrap_used)]

mod consumers;
mod inert;
mod layout;
mod support;
