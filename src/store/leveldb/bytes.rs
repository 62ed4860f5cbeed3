//! LevelDB's numbers, strings and checksums.

use crate::wire::put_varint;

/// Each call takes one value off the front, or gives `None` if it is not whole.
pub(super) struct Fields<'b>(pub &'b [u8]);

impl<'b> Fields<'b> {
    #[inline]
    pub fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    #[inline]
    pub fn take(&mut self, len: u64) -> Option<&'b [u8]> {
        self.0.split_off(..usize::try_from(len).ok()?)
    }

    pub fn string(&mut self) -> Option<&'b [u8]> {
        self.number().and_then(|len| self.take(len))
    }

    pub fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N as u64)?.try_into().ok()
    }
}

pub(super) fn put_string(out: &mut Vec<u8>, string: &[u8]) {
    put_varint(out, string.len() as u64);
    out.extend_from_slice(string);
}

/// CRC-32C, masked as LevelDB stores it.
pub(super) fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xA282_EAD8).to_le_bytes()
}

/// A fuzzer would never get past a checksum.
pub(super) fn has_checksum(bytes: &[u8], stored: &[u8]) -> bool {
    cfg!(fuzzing) || checksum(bytes) == stored
}

/// An internal key's two parts: the user's key, and the sequence number above the kind of write.
#[inline]
pub(super) fn split_key(internal: &[u8]) -> Option<(&[u8], u64)> {
    internal.split_last_chunk().map(|(key, stamp)| (key, u64::from_le_bytes(*stamp)))
}

pub(super) const DELETE: u8 = 0;
pub(super) const PUT: u8 = 1;
