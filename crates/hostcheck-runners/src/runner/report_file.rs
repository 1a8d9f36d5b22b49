//! Reading files that a test run wrote, and so may be huge, pipes or links.

use std::io::{self, BufRead, BufReader, Read};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_tree::os;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 20_000;

/// Opens a plain file of bounded size, without following a link or waiting on a pipe.
pub(crate) fn open(path: &Utf8Path) -> io::Result<impl BufRead + use<>> {
    if path.is_symlink() {
        return Err(io::Error::other("it is a link"));
    }
    let file = os::open_plainly(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than {limit} MiB")));
    }
    Ok(BufReader::new(file.take(metadata.len())))
}

/// All of a file that [`open`] accepts.
pub(crate) fn read(path: &Utf8Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Hands on each line without its end. A line that is too long, or lacks its end, is an error.
pub(crate) fn lines(path: &Utf8Path, mut each: impl FnMut(&[u8])) -> io::Result<()> {
    let mut reader = open(path)?;
    let mut line = Vec::new();
    while (&mut reader)
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)?
        > 0
    {
        let whole = line.strip_suffix(b"\n");
        each(whole.ok_or_else(|| io::Error::other("a line is cut short or longer than 1 MiB"))?);
        line.clear();
    }
    Ok(())
}

/// The entries of a report folder, sorted. Too many, or too large together, is an error.
pub(crate) fn list(folder: &Utf8Path) -> io::Result<Vec<Utf8PathBuf>> {
    let (mut paths, mut bytes) = (Vec::new(), 0u64);
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        bytes = bytes.saturating_add(entry.metadata()?.len());
        if paths.len() >= MAX_FILES || bytes > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "there are more than {MAX_FILES} reports, or more than {limit} MiB of them"
            )));
        }
        paths.push(entry.into_path());
    }
    paths.sort();
    Ok(paths)
}
