//! Records, and what is derived from them.

#![allow(clippy::unwrap_used)]

mod derivation;
mod records;
mod stored;
