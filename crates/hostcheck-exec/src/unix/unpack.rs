//! Making in the writable folders the changes that a command made to its copies.
//!
//! The archive is not trusted. Every path is walked from a writable folder one name at a time, with
//! no `..` and through no link, and a file is replaced and never written in place. So nothing outside
//! those folders changes, whatever links the archive or an earlier command put there.

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use rustix::fs::{
    AtFlags, FileType, Mode, OFlags, Timespec, Timestamps, futimens, mkdirat, open, openat, statat,
    symlinkat, unlinkat, utimensat,
};
use rustix::io::Errno;
use tar::{Archive, Entry, EntryType};

use crate::remote::Carried;

const FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);
/// Lists are held in memory. This is room for some millions of paths.
const LONGEST_LIST: u64 = 512 << 20;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the archive does not match its lists")]
    Mismatch,
    #[error("a list of paths is too long")]
    LongList,
    #[error("it is outside the writable folders")]
    Outside,
    #[error("it is not a file, a folder or a symbolic link")]
    Kind,
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(io::ErrorKind::InvalidData, refusal)
    }
}

/// Applies an archive that `send_changes` in `worker.sh` wrote. What the command left alone is not
/// touched, so what the harness or another command wrote meanwhile stays.
pub(crate) fn unpack(archive: impl Read, folders: &[Carried]) -> io::Result<()> {
    let mut tree = Tree {
        folders,
        unsettled: BTreeMap::new(),
    };
    let applied = tree.apply(Archive::new(archive));
    applied.and(tree.settle())
}

/// A path in the archive: the copy's name, then the names below it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    folder: usize,
    names: Vec<Vec<u8>>,
}

struct Tree<'a> {
    folders: &'a [Carried],
    /// The mode and time that each folder gets last, since writing in it needs one and spoils the other.
    unsettled: BTreeMap<Place, (u32, Timespec)>,
}

impl Tree<'_> {
    fn apply(&mut self, mut archive: Archive<impl Read>) -> io::Result<()> {
        let mut entries = archive.entries()?;
        let mut next = || entries.next().ok_or(Refusal::Mismatch)?;
        let (gone, changed) = (list(next()?, "gone")?, list(next()?, "changed")?);
        // Backwards, so that a folder is empty when its turn comes.
        for path in records(&gone).rev() {
            self.remove(path).map_err(|cause| self.name(path, cause))?;
        }
        for record in records(&changed) {
            let (time, path) = time_and_path(record).ok_or(Refusal::Mismatch)?;
            let written = self.write(path, time, next()?);
            written.map_err(|cause| self.name(path, cause))?;
        }
        Ok(())
    }

    fn remove(&mut self, path: &[u8]) -> io::Result<()> {
        let mut place = self.place(path)?;
        let name = place.names.pop().ok_or(Refusal::Outside)?;
        let removed = self.enter(&place).and_then(|it| Ok(clear(&it, &name)?));
        match removed.as_ref().map_err(Errno::from_io_error) {
            // This machine has put something in the folder, or removed it too.
            Err(Some(Errno::NOTEMPTY | Errno::EXIST | Errno::NOENT)) => Ok(()),
            _ => removed,
        }
    }

    fn write(
        &mut self,
        path: &[u8],
        time: Timespec,
        mut entry: Entry<impl Read>,
    ) -> io::Result<()> {
        let own_path = entry.path_bytes();
        if own_path.strip_suffix(b"/").unwrap_or(&own_path) != path {
            return Err(Refusal::Mismatch.into());
        }
        let (kind, mode) = (entry.header().entry_type(), entry.header().mode()?);
        let place = self.place(path)?;
        let mut above = place.clone();
        let Some(name) = above.names.pop() else {
            kind.is_dir().then_some(()).ok_or(Refusal::Kind)?;
            self.unsettled.insert(place, (mode, time));
            return Ok(());
        };
        let (parent, name) = (self.enter(&above)?, name.as_slice());
        match kind {
            EntryType::Directory => {
                if !is_folder(&parent, name) {
                    clear(&parent, name)?;
                    mkdirat(&parent, name, Mode::RWXU)?;
                }
                self.unsettled.insert(place, (mode, time));
            }
            EntryType::Regular => {
                clear(&parent, name)?;
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let mut file = File::from(openat(&parent, name, flags, Mode::RUSR | Mode::WUSR)?);
                if io::copy(&mut entry, &mut file)? != entry.size() {
                    return Err(Refusal::Mismatch.into());
                }
                // Without the bits that would run it as the harness's user.
                file.set_permissions(Permissions::from_mode(mode & 0o1777))?;
                futimens(&file, &timestamps(time))?;
            }
            EntryType::Symlink => {
                let target = entry.link_name_bytes().ok_or(Refusal::Mismatch)?;
                clear(&parent, name)?;
                symlinkat(&*target, &parent, name)?;
                utimensat(&parent, name, &timestamps(time), AtFlags::SYMLINK_NOFOLLOW)?;
            }
            _ => return Err(Refusal::Kind.into()),
        }
        Ok(())
    }

    fn settle(&self) -> io::Result<()> {
        for (place, (mode, time)) in self.unsettled.iter().rev() {
            let folder = match self.open(place) {
                // It was removed, or something else took its place.
                Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => continue,
                other => other?,
            };
            futimens(&folder, &timestamps(*time))?;
            folder.set_permissions(Permissions::from_mode(mode & 0o7777))?;
        }
        Ok(())
    }

    /// Opens a folder to change its entries.
    fn enter(&mut self, place: &Place) -> io::Result<File> {
        let folder = self.open(place)?;
        let status = folder.metadata()?;
        let time = Timespec {
            tv_sec: status.mtime(),
            tv_nsec: status.mtime_nsec() as _,
        };
        let before = (status.mode(), time);
        self.unsettled.entry(place.clone()).or_insert(before);
        if status.mode() & 0o700 != 0o700 {
            folder.set_permissions(Permissions::from_mode(status.mode() & 0o7777 | 0o700))?;
        }
        Ok(folder)
    }

    fn open(&self, place: &Place) -> Result<File, Errno> {
        let root = self.folders[place.folder].path.as_str();
        let mut folder = open(root, FOLDER, Mode::empty())?;
        for name in &place.names {
            folder = openat(
                &folder,
                name.as_slice(),
                FOLDER | OFlags::NOFOLLOW,
                Mode::empty(),
            )?;
        }
        Ok(folder.into())
    }

    fn place(&self, path: &[u8]) -> Result<Place, Refusal> {
        let (folder, rest) = self.split(path).ok_or(Refusal::Outside)?;
        let names: Vec<_> = rest
            .split(|&byte| byte == b'/')
            .skip(1)
            .map(Vec::from)
            .collect();
        let is_plain = |name: &Vec<u8>| !matches!(&name[..], b"" | b"." | b"..");
        match self.folders[folder].is_writable && names.iter().all(is_plain) {
            true => Ok(Place { folder, names }),
            false => Err(Refusal::Outside),
        }
    }

    /// The folder that `path` names, and the rest, which is empty or starts with a slash.
    fn split<'p>(&self, path: &'p [u8]) -> Option<(usize, &'p [u8])> {
        self.folders.iter().enumerate().find_map(|(index, folder)| {
            let rest = path.strip_prefix(folder.name.as_bytes())?;
            matches!(rest, [] | [b'/', ..]).then_some((index, rest))
        })
    }

    fn name(&self, path: &[u8], cause: io::Error) -> io::Error {
        let (root, rest) = match self.split(path) {
            Some((folder, rest)) => (self.folders[folder].path.as_str(), rest),
            None => ("", path),
        };
        let path = format!("{root}{}", String::from_utf8_lossy(rest));
        io::Error::new(cause.kind(), format!("{path:?}: {cause}"))
    }
}

fn list(mut entry: Entry<impl Read>, name: &str) -> io::Result<Vec<u8>> {
    if entry.path_bytes() != name.as_bytes() || !entry.header().entry_type().is_file() {
        return Err(Refusal::Mismatch.into());
    } else if entry.size() > LONGEST_LIST {
        return Err(Refusal::LongList.into());
    }
    let mut list = Vec::new();
    entry.read_to_end(&mut list)?;
    Ok(list)
}

fn records(list: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    list.split(|&byte| byte == 0).filter(|it| !it.is_empty())
}

/// Reads `STAMP SECONDS.FRACTION PATH`. The archive's own times are in whole seconds.
fn time_and_path(record: &[u8]) -> Option<(Timespec, &[u8])> {
    let mut fields = record.splitn(3, |&byte| byte == b' ').skip(1);
    let (seconds, fraction) = str::from_utf8(fields.next()?).ok()?.split_once('.')?;
    let time = Timespec {
        tv_sec: seconds.parse().ok()?,
        tv_nsec: fraction.get(..9)?.parse::<u32>().ok()?.into(),
    };
    Some((time, fields.next()?))
}

fn timestamps(time: Timespec) -> Timestamps {
    Timestamps {
        last_access: time,
        last_modification: time,
    }
}

fn is_folder(parent: &File, name: &[u8]) -> bool {
    let status = statat(parent, name, AtFlags::SYMLINK_NOFOLLOW);
    status.is_ok_and(|status| FileType::from_raw_mode(status.st_mode) == FileType::Directory)
}

/// Removes a file, a link or an empty folder, if one is there.
fn clear(parent: &File, name: &[u8]) -> Result<(), Errno> {
    let flags = match is_folder(parent, name) {
        true => AtFlags::REMOVEDIR,
        false => AtFlags::empty(),
    };
    match unlinkat(parent, name, flags) {
        Err(Errno::NOENT) => Ok(()),
        other => other,
    }
}
