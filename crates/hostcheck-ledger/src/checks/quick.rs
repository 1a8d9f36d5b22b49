//! A reader for lines in the exact form that we and memstead write, several times faster than a
//! general one. It accepts only what the general one reads the same way, and declines the rest.

use hostcheck_state::{Brief, CheckKind, Verdict, is_kind_name};

/// Reads the fields that a state depends on, having checked that the whole line is a record.
pub(super) fn brief(line: &str) -> Option<Brief<'_>> {
    let mut cursor = Cursor {
        line,
        rest: line.as_bytes(),
    };
    cursor.expect(b"{\"ts\":")?;
    cursor.number()?;
    if cursor.eat(b",\"observed_at\":") {
        cursor.number()?;
    }
    let entity = cursor.plain_field(b",\"entity\":\"")?;
    let verdict = if cursor.eat(b",\"verdict\":\"ok\"") {
        Verdict::Ok
    } else {
        cursor.expect(b",\"verdict\":\"failed\"")?;
        Verdict::Failed
    };
    cursor.skip_optional(b",\"method\":\"")?;
    let hash = cursor.plain_field(b",\"entity_hash\":\"")?;
    cursor.skip_field(b",\"actor\":\"")?;
    cursor.skip_optional(b",\"client\":\"")?;
    cursor.skip_field(b",\"role\":\"")?;
    cursor.skip_optional(b",\"identity\":\"")?;
    let kind = match cursor.eat(b",\"kind\":\"") {
        true => cursor.plain_string().filter(|kind| is_kind_name(kind))?,
        false => CheckKind::Verification.as_str(),
    };
    let pin = match cursor.eat(b",\"schema_ref\":\"") {
        true => Some(cursor.plain_string()?),
        false => None,
    };
    if cursor.eat(b",\"finding\":{") {
        cursor.skip_field(b"\"code\":\"")?;
        cursor.skip_optional(b",\"section\":\"")?;
        cursor.skip_field(b",\"message\":\"")?;
        cursor.skip_optional(b",\"evidence\":\"")?;
        cursor.expect(b"}")?;
    }
    cursor.skip_optional(b",\"renamed_from\":\"")?;
    if cursor.eat(b",\"carried_from\":{") {
        cursor.skip_field(b"\"hash\":\"")?;
        cursor.skip_field(b",\"reason\":\"")?;
        cursor.expect(b"}")?;
    }
    // The loop would pass our link too, but only after comparing its key with all of a record's.
    cursor.skip_optional(b",\"hc_chain\":\"")?;
    while cursor.eat(b",\"") {
        cursor
            .plain_string()
            .filter(|key| !hostcheck_state::RECORD_KEYS.contains(key))?;
        cursor.skip_field(b":\"")?;
    }
    (cursor.rest == b"}").then_some(Brief {
        entity,
        kind,
        verdict,
        hash,
        pin,
    })
}

struct Cursor<'a> {
    line: &'a str,
    /// The end of the line that is still to be read.
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn at(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, literal: &[u8; N]) -> bool {
        match self.rest.split_first_chunk() {
            Some((first, rest)) if first == literal => {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, literal: &[u8; N]) -> Option<()> {
        self.eat(literal).then_some(())
    }

    /// Passes a whole number that is sure to fit 64 bits.
    #[inline(always)]
    fn number(&mut self) -> Option<()> {
        let rest = self.rest;
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.rest = &rest[digits..];
        (digits == 1 || ((2..20).contains(&digits) && rest[0] != b'0')).then_some(())
    }

    /// Moves to the next quote, backslash or control byte, or else to the end.
    #[inline(always)]
    fn seek_special(&mut self) {
        const ONES: u64 = u64::MAX / 255;
        let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
        while let Some((bytes, after)) = self.rest.split_first_chunk() {
            let word = u64::from_le_bytes(*bytes);
            // Flipping one bit puts the quote just above the controls, so one test finds both.
            let hits = below(word ^ (ONES * 2), 0x21) | below(word ^ (ONES * u64::from(b'\\')), 1);
            let hits = hits & (ONES << 7);
            if hits != 0 {
                self.rest = &self.rest[hits.trailing_zeros() as usize / 8..];
                return;
            }
            self.rest = after;
        }
        while let [byte, rest @ ..] = self.rest
            && !matches!(byte, b'"' | b'\\' | ..0x20)
        {
            self.rest = rest;
        }
    }

    /// Reads the rest of a string that has no escape.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let start = self.at();
        self.seek_special();
        let end = self.at();
        self.expect(b"\"")?;
        self.line.get(start..end)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Option<()> {
        loop {
            self.seek_special();
            if self.eat(b"\"") {
                return Some(());
            }
            self.expect(b"\\")?;
            self.rest = self.rest.get(escape_length(self.rest)?..)?;
        }
    }

    #[inline(always)]
    fn plain_field<const N: usize>(&mut self, opening: &[u8; N]) -> Option<&'a str> {
        self.expect(opening)?;
        self.plain_string()
    }

    #[inline(always)]
    fn skip_field<const N: usize>(&mut self, opening: &[u8; N]) -> Option<()> {
        self.expect(opening)?;
        self.skip_string()
    }

    #[inline(always)]
    fn skip_optional<const N: usize>(&mut self, opening: &[u8; N]) -> Option<()> {
        if self.eat(opening) {
            self.skip_string()
        } else {
            Some(())
        }
    }
}

/// Measures the escape after a backslash. Surrogates need pairing, so `\ud…` is declined.
fn escape_length(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(1),
        [b'u', b'd' | b'D', ..] => None,
        [b'u', digits @ ..] => digits
            .get(..4)?
            .iter()
            .all(u8::is_ascii_hexdigit)
            .then_some(5),
        _ => None,
    }
}
