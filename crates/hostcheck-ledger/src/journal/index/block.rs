//! Bytes followed by their CRC, of which the index's files are made.

use std::io::Read;

pub(super) const CRC_BYTES: usize = 4;

fn crc(bytes: &[u8], seed: u32) -> [u8; CRC_BYTES] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

pub(super) fn seal(block: &mut Vec<u8>, seed: u32) {
    block.extend(crc(block, seed));
}

pub(super) fn unseal(block: &[u8], seed: u32) -> Option<&[u8]> {
    let (body, stored) = block.split_last_chunk()?;
    (crc(body, seed) == *stored).then_some(body)
}

pub(super) fn seal_words(words: &[u64]) -> Vec<u8> {
    let mut block = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    seal(&mut block, 0);
    block
}

/// Reads what [`seal_words`] gave, if it is whole and sound.
pub(super) fn read_words<const N: usize>(from: &mut impl Read) -> Option<[u64; N]> {
    let mut block = vec![0; N * 8 + CRC_BYTES];
    from.read_exact(&mut block).ok()?;
    let words: [[u8; 8]; N] = unseal(&block, 0)?.as_chunks().0.try_into().ok()?;
    Some(words.map(u64::from_le_bytes))
}
