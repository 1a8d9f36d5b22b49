//! Tests of each format, against real consumers where there are any.
#![allow(clippy::unwrap_used)]

mod code_scanning;
mod consumers;
mod github;
mod inert;
mod layout;
mod log_commands;
mod support;
