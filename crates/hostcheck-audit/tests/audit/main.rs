//! Tests of the store, on real files.
#![allow(clippy::unwrap_used)]

mod approvals;
mod decisions;
mod faults;
mod golden;
mod recording;
mod support;
