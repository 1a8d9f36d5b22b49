//! A closeout's result as text, JSON, Markdown, SARIF or JUnit XML.
//!
//! Paths, test names, comments and output are the agent's to choose. Every format here keeps
//! them text: they cannot steer a terminal, command a CI system, pose as a line of ours, or
//! become markup.

mod format;
mod junit;
mod markdown;
mod review;
mod sarif;
mod text;
mod words;

pub use format::{Format, Renderer, UnknownFormat};
