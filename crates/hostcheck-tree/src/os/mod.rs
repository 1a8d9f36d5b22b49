//! The file-system calls of a closeout that only Unix has.
//!
//! Elsewhere a closeout is refused before it starts. These then exist so that the crates compile,
//! and each one that can fail does.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod calls;

pub use calls::{
    changed_at, create_private_folder, inode, is_executable, names, open_plainly, owner, path_of,
    room, set_mode, symlink,
};
