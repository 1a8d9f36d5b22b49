use std::collections::HashMap;
use std::mem;

use gix::objs::Kind;
use gix::odb::pack::cache::DecodeEntry;

const GENERATION_BYTES: usize = 4 << 20;
const BYTES_PER_KEY: usize = 64;

type Generation = HashMap<(u32, u64), (Vec<u8>, Kind, usize)>;

/// Recently decoded pack entries, which later deltas are likely to build on.
///
/// gix's own caches reuse the buffers of large entries for small ones without counting them against
/// the limit, so a pack of large files could make them hold far more than they are allowed.
#[derive(Default)]
pub(super) struct DeltaCache {
    newer: Generation,
    older: Generation,
    newer_bytes: usize,
}

impl DecodeEntry for DeltaCache {
    fn put(&mut self, pack: u32, offset: u64, data: &[u8], kind: Kind, compressed_size: usize) {
        if data.len() > GENERATION_BYTES {
            return;
        }
        if self.newer_bytes > GENERATION_BYTES {
            self.older = mem::take(&mut self.newer);
            self.newer_bytes = 0;
        }
        self.newer_bytes += data.len() + BYTES_PER_KEY;
        let entry = (data.to_vec(), kind, compressed_size);
        self.newer.insert((pack, offset), entry);
    }

    fn get(&mut self, pack: u32, offset: u64, out: &mut Vec<u8>) -> Option<(Kind, usize)> {
        let key = (pack, offset);
        let (data, kind, compressed_size) = self.newer.get(&key).or(self.older.get(&key))?;
        out.clone_from(data);
        Some((*kind, *compressed_size))
    }
}
