//! Without calls relative to a folder, an export could be led through a link. So there is none.

use std::fs::File;
use std::io;
use std::path::Path;

use gix::index::entry::Stat;

use crate::EntryKind;

pub(crate) enum Folder {}

impl Folder {
    pub(crate) fn open(_: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn below(&self, _: &Path) -> io::Result<Self> {
        match *self {}
    }

    pub(crate) fn create_folder(&self, _: &[u8]) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn create_link(&self, _: &[u8], _: &[u8]) -> io::Result<Stat> {
        match *self {}
    }

    pub(crate) fn open_file(&self, _: &[u8]) -> io::Result<File> {
        match *self {}
    }

    pub(crate) fn create_file(&self, _: &[u8], _: EntryKind) -> io::Result<File> {
        match *self {}
    }
}

pub(crate) fn status(_: &File) -> io::Result<Stat> {
    Err(io::ErrorKind::Unsupported.into())
}
