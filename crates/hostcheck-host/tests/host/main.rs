//! The host checks, on real repositories.

#![allow(clippy::unwrap_used)]

mod blame;
mod built_trees;
mod canary;
mod check_lines;
mod commands;
mod comparison;
mod cost;
mod coverage;
mod every_runner;
mod excuses;
mod exports;
mod gates;
mod glossary;
mod grade;
mod helpers;
mod hook;
mod identity;
mod inherited;
mod inline_tests;
mod known_diagnostics;
mod machine;
mod moves;
mod new_diagnostics;
mod new_tests;
mod oldest_version;
mod orchestrating;
mod plan;
mod recording;
mod registry;
mod remote;
mod renaming;
mod review;
mod run_checks;
mod samples;
mod stages;
mod stopped_tools;
mod support;
mod unbuilt;
mod uncertain_roles;
mod versions;
mod warm_builds;
mod withheld;
mod work;
mod workarounds;
