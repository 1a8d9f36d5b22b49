//! Discovery, layout and real runners, through the crate's public API.

#![allow(clippy::unwrap_used)]

mod cache;
mod cargo;
mod go;
mod hostile;
mod hostile_records;
mod junit;
mod node_coverage;
mod node_hooks;
mod node_launchers;
mod node_modules;
mod node_particular;
mod node_runners;
mod node_support;
mod output;
mod python;
mod report_format;
mod sandboxed;
mod stage_paths;
mod support;
mod tap;
mod unbuilt;
