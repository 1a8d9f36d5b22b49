//! All that is particular to a platform: locks, reads at an offset, and what identifies a file.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod calls;

pub(super) use calls::{
    Lock, change_stamp, device, handle_for, identity, is_named, is_same_file, read_at,
    sync_directory, while_shared, write_at,
};
