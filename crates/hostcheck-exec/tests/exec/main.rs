//! The executors, on real processes.

#![allow(clippy::unwrap_used, reason = "a helper fails its test")]

mod local;
mod output;
mod remote;
mod sandbox;
mod support;
mod wrapped;
