//! The model of a project, through the crate's public API.

#![allow(clippy::unwrap_used)]

mod bad_input;
mod benchmark;
mod ci;
mod commands;
mod discovery;
mod inline;
mod moves;
mod node_builds;
mod node_discovery;
mod packages;
mod python_discovery;
mod read_errors;
mod recipes;
mod roles;
mod support;
mod test_steps;
mod unbuilt;
