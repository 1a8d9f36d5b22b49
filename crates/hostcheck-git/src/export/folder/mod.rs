//! An open folder, in which entries are created by name, and only where there is none.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod calls;

pub(super) use calls::{Folder, status};
