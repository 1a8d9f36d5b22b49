//! The host checks, on real repositories.

#![allow(clippy::unwrap_used)]

mod commands;
mod every_runner;
mod excuses;
mod exports;
mod glossary;
mod identity;
mod inherited;
mod inline_tests;
mod recording;
mod registry;
mod run_checks;
mod samples;
mod support;
mod withheld;
