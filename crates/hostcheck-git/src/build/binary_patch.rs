//! The payload of a `GIT binary patch`: base 85, then zlib, then a whole file or a delta.
//!
//! diffy can apply these, but it has no limit on size, and never returns from a zlib stream that is
//! cut short.

use std::io::Read;

use diffy::binary::{BinaryBlock, BinaryBlockKind};
use flate2::read::ZlibDecoder;
use gix::bstr::ByteSlice;

use crate::Limit;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const LARGEST: u64 = Limit::ObjectBytes.value();

/// What `block` makes of `old`; `None` if it is damaged, too large, or made for another file.
pub(super) fn apply(block: &BinaryBlock<'_>, old: &[u8]) -> Option<Vec<u8>> {
    let size = Some(block.data.size).filter(|size| *size <= LARGEST)?;
    let (compressed, mut payload) = (decode(block.data.data)?, Vec::new());
    let mut inflater = ZlibDecoder::new(&*compressed).take(size + 1);
    if inflater.read_to_end(&mut payload).ok()? as u64 != size {
        return None;
    }
    match block.kind {
        BinaryBlockKind::Literal => Some(payload),
        BinaryBlockKind::Delta => apply_delta(&payload, old),
    }
}

/// A line opens with a letter that gives its length. Then each five digits are four bytes.
fn decode(text: &[u8]) -> Option<Vec<u8>> {
    let value = |digit: &u8| DIGITS.iter().position(|it| it == digit);
    let mut bytes = Vec::new();
    for (letter, digits) in text.lines().filter_map(<[u8]>::split_first) {
        let end = bytes.len() + value(letter)?.checked_sub(9)?;
        for group in digits.chunks(5) {
            let add = |sum: u32, digit| sum.checked_mul(85)?.checked_add(value(digit)? as u32);
            bytes.extend(group.iter().try_fold(0, add)?.to_be_bytes());
        }
        bytes.truncate(end);
    }
    Some(bytes)
}

/// A delta gives both sizes, and then instructions that copy from the old file or insert new bytes.
fn apply_delta(mut delta: &[u8], old: &[u8]) -> Option<Vec<u8>> {
    let (old_size, new_size) = (size(&mut delta)?, size(&mut delta)?);
    if old_size != old.len() as u64 || new_size > LARGEST {
        return None;
    }
    let mut new = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        // Each set bit says that one byte of the number follows.
        let mut number = |bits: std::ops::Range<usize>| {
            let mut present = bits
                .enumerate()
                .filter(|(_, bit)| instruction >> bit & 1 == 1);
            present.try_fold(0, |number, (byte, _)| {
                Some(number | usize::from(*delta.split_off_first()?) << (8 * byte))
            })
        };
        new.extend_from_slice(match instruction {
            0x80.. => {
                let (start, length) = (number(0..4)?, number(4..7)?);
                old.get(start..)?
                    .get(..if length == 0 { 0x10000 } else { length })?
            }
            length => delta.split_off(..usize::from(length))?,
        });
        if new.len() as u64 > new_size {
            return None;
        }
    }
    (new.len() as u64 == new_size).then_some(new)
}

/// Seven bits to a byte, the lowest first.
fn size(delta: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..63).step_by(7) {
        let byte = delta.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}
