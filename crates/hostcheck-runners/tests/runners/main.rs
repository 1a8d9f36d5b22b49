//! Discovery, layout and real runners, through the crate's public API.

#![allow(clippy::unwrap_used)]

mod cache;
mod cargo;
mod generic;
mod go;
mod hostile;
mod hostile_records;
mod junit;
mod lookalikes;
mod node_discovery;
mod node_layout;
mod node_modules;
mod node_particular;
mod node_runners;
mod node_support;
mod python;
mod sandboxed;
mod support;
mod tap;
