//! What the examples share.

mod decide;
mod shop;

use std::process::ExitCode;

use hostcheck::Standing;

pub use decide::{ensure_reviewed, open_store, print_decided};
pub use shop::{Edit, Shop};

/// The exit status for bad input, or for a result that could not be recorded.
pub const NOT_RECORDED: u8 = 2;

/// 0 for ready, 1 for refused, and 3 for waiting or undecided.
pub fn exit_status(standing: Standing) -> ExitCode {
    ExitCode::from(match standing {
        Standing::Ready => 0,
        Standing::Refused => 1,
        _ => 3,
    })
}

/// Compiles the manual's Rust.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/review.md")]
struct Manual;
