//! Reads the refs of a reftable stack. Its reflogs and indexes are not read.
//!
//! `tables.list` names the tables, oldest first, and a later record of a ref replaces an earlier
//! one. A table is a header, blocks of refs, other blocks, and a footer that repeats the header.
//! A block of refs is `r`, its length, its records, and an index of the records that ends in its
//! number of entries. Zeros may pad it.
//!
//! Each record spells its name as a part of the one before it. After `refs/heads/main`, the name
//! `refs/heads/unit` is stored as "keep 11 bytes" and `unit`.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use gix::bstr::BString;
use gix::hash::Kind;

use crate::ObjectId;

/// How often to start again when git merges tables, and removes the old ones, while they are read.
const MOST_ATTEMPTS: usize = 5;
/// What a footer has after its copy of the header: five offsets and a checksum.
const FOOTER_TAIL: usize = 5 * 8 + 4;
/// Longer than any path, so that a small table cannot stand for a huge one.
const LONGEST_NAME: usize = 4096;

pub(crate) type Table = BTreeMap<BString, Value>;

pub(crate) enum Value {
    Object(ObjectId),
    Symbolic(BString),
}

pub(super) fn read_stack(folder: &Path, hash: Kind) -> io::Result<Table> {
    let read = || {
        let mut refs = Table::new();
        for name in fs::read_to_string(folder.join("tables.list"))?.lines() {
            let is_read = !name.contains('/')
                && read_table(&fs::read(folder.join(name))?, hash, &mut refs).is_some();
            if !is_read {
                return Err(io::Error::other(format!("the table {name} is damaged")));
            }
        }
        Ok(refs)
    };
    for _ in 1..MOST_ATTEMPTS {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => return result,
        }
    }
    read()
}

/// Applies a table's records to `refs`. `None` says that the table is damaged.
fn read_table(table: &[u8], hash: Kind, refs: &mut Table) -> Option<()> {
    let header = match table.strip_prefix(b"REFT")?.first()? {
        1 => table.get(..24)?,
        2 => table.get(..28)?,
        _ => return None,
    };
    let footer_start = table.len().checked_sub(header.len() + FOOTER_TAIL)?;
    let (body, footer) = table.split_at(footer_start);
    let (summed, checksum) = footer.split_last_chunk()?;
    if !footer.starts_with(header) || crc32fast::hash(summed) != u32::from_be_bytes(*checksum) {
        return None;
    }
    // The first block's length counts the header.
    let (mut start, mut at) = (0, header.len());
    while body.get(at) == Some(&b'r') {
        let end = start + big_endian(body.get(at + 1..at + 4)?);
        let (block, index_entries) = body.get(at + 4..end)?.split_last_chunk::<2>()?;
        let records_end = block.len().checked_sub(3 * big_endian(index_entries))?;
        read_records(&block[..records_end], hash, refs)?;
        start = end + body[end..].iter().take_while(|byte| **byte == 0).count();
        at = start;
    }
    // What follows the refs is an index, a list of objects, a log, or nothing.
    matches!(body.get(at), None | Some(b'i' | b'o' | b'g')).then_some(())
}

fn read_records(mut rest: &[u8], hash: Kind, refs: &mut Table) -> Option<()> {
    let mut name = BString::default();
    while !rest.is_empty() {
        let (kept, length_and_type) = (varint(&mut rest)?, varint(&mut rest)?);
        let added = rest.split_off(..length_and_type >> 3)?;
        if kept > name.len() || kept + added.len() > LONGEST_NAME {
            return None;
        }
        name.truncate(kept);
        name.extend_from_slice(added);
        let _update_index = varint(&mut rest)?;
        match length_and_type & 7 {
            0 => refs.remove(&name),
            // The second id is what a tag points to, which is read from the tag itself.
            ids @ (1 | 2) => {
                let size = hash.len_in_bytes();
                let id = gix::ObjectId::try_from(&rest.split_off(..ids * size)?[..size]).ok()?;
                refs.insert(name.clone(), Value::Object(ObjectId(id)))
            }
            3 => {
                let length = varint(&mut rest)?;
                let target = rest.split_off(..length)?;
                refs.insert(name.clone(), Value::Symbolic(target.into()))
            }
            _ => return None,
        };
    }
    Some(())
}

fn big_endian(bytes: &[u8]) -> usize {
    (bytes.iter()).fold(0, |number, byte| number << 8 | usize::from(*byte))
}

/// Seven bits a byte, highest first. Each further byte also adds one, so no number has two forms.
fn varint(rest: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *rest.split_off_first()?;
        number |= usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(128)?;
    }
}
