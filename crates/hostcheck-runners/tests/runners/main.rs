//! Discovery, layout and real runners, through the crate's public API.

mod cache;
mod cargo;
mod generic;
mod node_runners;
mod node_support;
mod support;
