//! One newest record as a run of bytes: a header, then its entity, kind, hash and pin.

use super::{Brief, Position};
use crate::{CheckKind, Verdict};

// Where the header has each number, little-endian. The line limit keeps a length far below `u32::MAX`.
const LINE: usize = 0;
const OFFSET: usize = 8;
const ENTITY_LENGTH: usize = 16;
const KIND_LENGTH: usize = 20;
const HASH_LENGTH: usize = 24;
const PIN_LENGTH: usize = 28;
/// The bytes set aside for the hash and the pin.
const ROOM: usize = 32;
const FLAGS: usize = 36;
pub(super) const HEADER_BYTES: usize = 37;

const OK: u8 = 1;
const PINNED: u8 = 2;
/// The head outgrew this place, and has another.
const MOVED: u8 = 4;

type Header = [u8; HEADER_BYTES];

/// An entity and a kind. The two engine kinds, which nearly every head has, are shortened.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Key<'a> {
    pub(super) entity: &'a [u8],
    pub(super) kind: &'a [u8],
}

/// No kind is called this, or the empty string that stands for a verification.
const SHORT_CONFORMANCE: &[u8] = b"\0";

impl<'a> Key<'a> {
    #[inline(always)]
    pub(super) fn new(entity: &'a str, kind: &'a str) -> Self {
        let kind = match kind {
            _ if kind == CheckKind::Verification.as_str() => b"",
            _ if kind == CheckKind::Conformance.as_str() => SHORT_CONFORMANCE,
            // A caller can build a malformed foreign kind, which must find no engine kind's head.
            "" | "\0" => b"?",
            _ => kind.as_bytes(),
        };
        let entity = entity.as_bytes();
        Self { entity, kind }
    }
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        // A kind has hardly ever more than one byte, which is not worth a call to `memcmp`.
        let same_kind = match (self.kind, other.kind) {
            ([], []) => true,
            ([own], [other]) => own == other,
            (own, other) => own == other,
        };
        same_kind && self.entity == other.entity
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Head<'a> {
    header: &'a Header,
    key: Key<'a>,
    /// The hash, the pin, and whatever room they leave.
    room: &'a [u8],
}

impl<'a> Head<'a> {
    /// Reads the head at `start`, if a whole one is there.
    #[inline(always)]
    pub(super) fn at(arena: &'a [u8], start: usize) -> Option<Self> {
        let (header, rest) = arena.get(start..)?.split_first_chunk()?;
        let (entity, rest) = rest.split_at_checked(length(header, ENTITY_LENGTH))?;
        let (kind, rest) = rest.split_at_checked(length(header, KIND_LENGTH))?;
        Some(Self {
            header,
            key: Key { entity, kind },
            room: rest.get(..length(header, ROOM))?,
        })
    }

    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        HEADER_BYTES + self.key.entity.len() + self.key.kind.len() + self.room.len()
    }

    #[inline(always)]
    pub(super) fn key(&self) -> Key<'a> {
        self.key
    }

    #[inline(always)]
    pub(super) fn has_moved(&self) -> bool {
        self.header[FLAGS] & MOVED != 0
    }

    #[inline(always)]
    pub(super) fn verdict(&self) -> Verdict {
        match self.header[FLAGS] & OK {
            0 => Verdict::Failed,
            _ => Verdict::Ok,
        }
    }

    #[inline(always)]
    pub(super) fn hash_and_pin(&self) -> (&'a [u8], Option<&'a [u8]>) {
        let parts = self.room.split_at_checked(length(self.header, HASH_LENGTH));
        let (hash, rest) = parts.unwrap_or_default();
        let pin = rest.get(..length(self.header, PIN_LENGTH));
        let pinned = self.header[FLAGS] & PINNED != 0;
        (hash, pinned.then_some(pin.unwrap_or_default()))
    }

    pub(super) fn unpack(self) -> (Position, Brief<'a>) {
        let long = |at| u64::from_le_bytes(std::array::from_fn(|byte| self.header[at + byte]));
        let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
        let (hash, pin) = self.hash_and_pin();
        let position = Position {
            line: long(LINE),
            offset: long(OFFSET),
        };
        let brief = Brief {
            entity: text(self.key.entity),
            kind: match self.key.kind {
                b"" => CheckKind::Verification.as_str(),
                SHORT_CONFORMANCE => CheckKind::Conformance.as_str(),
                foreign => text(foreign),
            },
            verdict: self.verdict(),
            hash: text(hash),
            pin: pin.map(text),
        };
        (position, brief)
    }
}

#[inline(always)]
fn length(header: &Header, at: usize) -> usize {
    u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte])) as usize
}

#[inline(always)]
fn set_length(header: &mut Header, at: usize, length: usize) {
    header[at..at + 4].copy_from_slice(&(length as u32).to_le_bytes());
}

/// Adds a head to the arena, and returns where it starts.
pub(super) fn push(
    arena: &mut Vec<u8>,
    key: Key<'_>,
    position: Position,
    brief: &Brief<'_>,
) -> usize {
    let (start, pin) = (arena.len(), brief.pin.unwrap_or_default());
    let mut header = [0; HEADER_BYTES];
    set_length(&mut header, ENTITY_LENGTH, key.entity.len());
    set_length(&mut header, KIND_LENGTH, key.kind.len());
    set_length(&mut header, ROOM, brief.hash.len() + pin.len());
    describe(&mut header, position, brief);
    let (hash, pin) = (brief.hash.as_bytes(), pin.as_bytes());
    for part in [&header, key.entity, key.kind, hash, pin] {
        arena.extend_from_slice(part);
    }
    start
}

/// Puts a newer record in the head that `bytes` start with, if it has the room.
#[inline(always)]
pub(super) fn overwrite(bytes: &mut [u8], position: Position, brief: &Brief<'_>) -> bool {
    let (hash, pin) = (brief.hash, brief.pin.unwrap_or_default());
    let Some((header, rest)) = bytes.split_first_chunk_mut() else {
        return false;
    };
    if length(header, ROOM) < hash.len() + pin.len() {
        return false;
    }
    describe(header, position, brief);
    let room = &mut rest[length(header, ENTITY_LENGTH) + length(header, KIND_LENGTH)..];
    room[..hash.len()].copy_from_slice(hash.as_bytes());
    room[hash.len()..][..pin.len()].copy_from_slice(pin.as_bytes());
    true
}

pub(super) fn mark_moved(bytes: &mut [u8]) {
    bytes[FLAGS] |= MOVED;
}

/// Sets the part of a header that changes from record to record.
#[inline(always)]
fn describe(header: &mut Header, position: Position, brief: &Brief<'_>) {
    header[LINE..LINE + 8].copy_from_slice(&position.line.to_le_bytes());
    header[OFFSET..OFFSET + 8].copy_from_slice(&position.offset.to_le_bytes());
    set_length(header, HASH_LENGTH, brief.hash.len());
    set_length(header, PIN_LENGTH, brief.pin.unwrap_or_default().len());
    let ok = u8::from(brief.verdict == Verdict::Ok) * OK;
    header[FLAGS] = ok | (u8::from(brief.pin.is_some()) * PINNED);
}
