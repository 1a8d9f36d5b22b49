//! A closeout's result as text, JSON, Markdown, SARIF, JUnit XML or GitHub annotations.
//!
//! Paths, test names, comments and output are the agent's to choose. Every format here keeps
//! them text: they cannot steer a terminal, command a CI system, pose as a line of ours, or
//! become markup.

mod format;
mod github;
mod junit;
mod markdown;
mod remarks;
mod review;
mod sarif;
mod text;
mod words;

pub use format::{Format, Renderer, UnknownFormat};
