/// The hash of a name or a value, the same however the code is formatted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

impl Word {
    /// The word for a name.
    pub fn name(text: &str) -> Self {
        Self(hash(text.bytes()) & !1)
    }

    pub(crate) fn value(bytes: impl Iterator<Item = u8>) -> Self {
        Self(hash(bytes) | 1)
    }

    /// Whether it stands for a string or a number.
    pub fn is_value(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn bits(self) -> u64 {
        self.0
    }
}

fn hash(bytes: impl Iterator<Item = u8>) -> u64 {
    let folded = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    folded.rotate_left(23)
}
