//! Writing a file that is about to be run.
//!
//! A child that any thread of this process starts holds a copy of each open descriptor until it
//! has loaded its own program. Meanwhile Linux refuses to run a file that one of them can write to,
//! with "Text file busy". On a busy machine that lasts long enough to fail a suite.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::thread;
use std::time::Duration;

use crate::os;

/// The waits double from a millisecond, to about eight seconds in all. A child that loads no
/// program would keep its copy for good.
const MOST_WAITS: u32 = 13;

/// Writes a file that anyone may run.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = File::create(&path)?;
    file.write_all(bytes.as_ref())?;
    os::set_mode(&path, 0o755)?;
    close(file, &File::open(path)?);
    Ok(())
}

/// Copies a file with its mode, whether or not it is a program.
pub fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let metadata = fs::metadata(&from)?;
    if !os::is_executable(&metadata) {
        return fs::copy(from, to).map(drop);
    }
    let mut file = File::create(&to)?;
    io::copy(&mut File::open(from)?, &mut file)?;
    file.set_permissions(metadata.permissions())?;
    close(file, &File::open(to)?);
    Ok(())
}

/// Closes `writer`, and waits until its copies are closed too. `reader` is the same file, opened
/// apart. A lock lasts as long as any copy of the descriptor that took it.
pub fn close(writer: File, reader: &File) {
    if writer.try_lock().is_err() {
        return;
    }
    drop(writer);
    for wait in 0..MOST_WAITS {
        match reader.try_lock_shared() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1 << wait)),
            _ => return,
        }
    }
}
