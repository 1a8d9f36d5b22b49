//! Keys for the cache and for long names.

use sha2::{Digest, Sha256};

/// A SHA-256 digest of `parts`, in hexadecimal. Where one part ends and the next begins counts.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}
