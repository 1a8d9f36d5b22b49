//! What the examples share.

mod command_line;
mod decide;
mod shop;

use std::process::ExitCode;

use hostcheck::Standing;

pub use command_line::{
    NOT_RECORDED, assignment, cancel_on_signals, fail, print, read_patch, seconds,
};
pub use decide::{ensure_reviewed, open_store, print_decided};
pub use shop::{Edit, Shop};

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
#[doc = include_str!("../../docs/recipes.md")]
#[doc = include_str!("../../docs/review.md")]
struct Manual;
