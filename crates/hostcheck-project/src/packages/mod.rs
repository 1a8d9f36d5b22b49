//! Which folders are packages, and which package a file belongs to.

mod kinds;
mod map;
mod named;
mod samples;
mod writable;

pub(crate) use kinds::PYTHON_MANIFESTS;
pub use kinds::{FileKind, kind_of, may_hold_settings};
pub use map::{PackageMap, package_of};
pub use samples::is_skipped;
pub use writable::Writable;
