//! Writing folders into an archive for the worker's `tar`.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, open, openat, readlinkat, statat};
use rustix::io::Errno;
use tar::{Builder, EntryType, Header};

use crate::remote::Carried;

/// A pipe that has taken a file's place must not block the open.
const READ: OFlags = OFlags::RDONLY
    .union(OFlags::CLOEXEC)
    .union(OFlags::NONBLOCK);

/// Writes files, folders and links with their modes and modification times.
///
/// An earlier command wrote these folders, so no link in them is followed. They may also be written
/// meanwhile, as a stage is while its tools are asked for their versions: what vanishes is left out.
pub(crate) fn pack(folders: &[Carried], sink: &mut dyn Write) -> io::Result<()> {
    let mut archive = Builder::new(sink);
    for folder in folders {
        let mut name = folder.name.clone().into_bytes();
        pack_folder(&mut archive, folder, &mut name).map_err(|cause| {
            let path = String::from_utf8_lossy(&name[folder.name.len()..]);
            io::Error::new(cause.kind(), format!("{}{path}: {cause}", folder.path))
        })?;
    }
    archive.finish()
}

/// Leaves in `name` the entry that failed.
fn pack_folder(
    archive: &mut Builder<&mut dyn Write>,
    folder: &Carried,
    name: &mut Vec<u8>,
) -> io::Result<()> {
    let root = File::from(open(folder.path.as_str(), READ, Mode::empty())?);
    let mut open_folders = Vec::from_iter(append(archive, name, root)?);
    while let Some(parent) = open_folders.last_mut() {
        let Some(entry) = parent.entries.pop() else {
            open_folders.pop();
            continue;
        };
        name.truncate(parent.name_length);
        name.push(b'/');
        name.extend(entry.as_bytes());
        let entry = OsStr::from_bytes(entry.as_bytes());
        match look_at(&parent.folder, entry) {
            Ok(Found::Opened(file)) => open_folders.extend(append(archive, name, file)?),
            Ok(Found::Link(target, time)) => {
                let header = header(archive, name, Some(target.as_bytes()), time)?;
                finish(archive, header, EntryType::Symlink, 0o777, io::empty())?;
            }
            Ok(Found::Special) | Err(Errno::NOENT) => {}
            // The command could not have read it here either.
            Err(Errno::ACCESS) if !folder.is_writable => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

struct OpenFolder {
    folder: File,
    name_length: usize,
    entries: Vec<CString>,
}

/// Seconds since 1970, and nanoseconds after that second.
type Time = (i64, i64);

enum Found {
    Opened(File),
    Link(CString, Time),
    /// A socket, a pipe or a device.
    Special,
}

fn look_at(folder: &File, name: &OsStr) -> Result<Found, Errno> {
    let status = statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(match FileType::from_raw_mode(status.st_mode) {
        FileType::RegularFile | FileType::Directory => {
            Found::Opened(openat(folder, name, READ | OFlags::NOFOLLOW, Mode::empty())?.into())
        }
        FileType::Symlink => {
            #[allow(clippy::unnecessary_cast, reason = "the types differ by platform")]
            let time = (status.st_mtime as i64, status.st_mtime_nsec as i64);
            Found::Link(readlinkat(folder, name, Vec::new())?, time)
        }
        _ => Found::Special,
    })
}

/// Appends a file or a folder, and gives the folder's entries.
fn append(
    archive: &mut Builder<&mut dyn Write>,
    name: &[u8],
    file: File,
) -> io::Result<Option<OpenFolder>> {
    let status = file.metadata()?;
    let mode = status.mode() & 0o7777;
    let mut header = header(archive, name, None, (status.mtime(), status.mtime_nsec()))?;
    if !status.is_dir() {
        header.set_size(status.len());
        // The archive must get as many bytes as the header says, even of a file that has shrunk.
        let content = file.chain(io::repeat(0)).take(status.len());
        return finish(archive, header, EntryType::Regular, mode, content).map(|()| None);
    }
    finish(archive, header, EntryType::Directory, mode, io::empty())?;
    let names = Dir::read_from(&file)?.map(|entry| Ok(entry?.file_name().to_owned()));
    let mut entries = names.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|name| !matches!(name.as_bytes(), b"." | b".."));
    Ok(Some(OpenFolder {
        folder: file,
        name_length: name.len(),
        entries,
    }))
}

/// Appends the pax records, which unlike a header hold nanoseconds and names of any length.
fn header(
    archive: &mut Builder<&mut dyn Write>,
    name: &[u8],
    target: Option<&[u8]>,
    time: Time,
) -> io::Result<Header> {
    let time = match time {
        (seconds @ ..0, nanos @ 1..) => format!("-{}.{:09}", -(seconds + 1), 1_000_000_000 - nanos),
        (seconds, nanos) => format!("{seconds}.{nanos:09}"),
    };
    let records = [("path", name), ("mtime", time.as_bytes())];
    let target = target.map(|target| ("linkpath", target));
    archive.append_pax_extensions(records.into_iter().chain(target))?;
    let mut header = Header::new_ustar();
    header.set_size(0);
    header.set_uid(0);
    header.set_gid(0);
    Ok(header)
}

fn finish(
    archive: &mut Builder<&mut dyn Write>,
    mut header: Header,
    kind: EntryType,
    mode: u32,
    content: impl Read,
) -> io::Result<()> {
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_cksum();
    archive.append(&header, content)
}
