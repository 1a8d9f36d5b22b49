//! The executors, on real processes.

mod local;
mod output;
mod sandbox;
mod support;
mod wrapped;
