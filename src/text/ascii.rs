//! ASCII bytes as a `str`: the crate's only `unsafe`.
//!
//! Nearly every key and string is short ASCII, for which `str::from_utf8` costs a call and a loop whose
//! end is mispredicted. `docs/performance.md` has the gain. The argument is the same for both functions:
//! each byte was just seen to be below 0x80, any sequence of such bytes is UTF-8, and the slice is shared,
//! so it cannot have changed since. The `ascii` fuzz target compares both with `str::from_utf8`.
#![expect(unsafe_code, reason = "a measured gain; see above")]

use super::is_plain;

/// The text, if every byte is ASCII other than NUL.
#[inline]
pub(crate) fn plain_str(bytes: &[u8]) -> Option<&str> {
    // SAFETY: `is_plain` passes only bytes from 0x01 to 0x7F.
    is_plain(bytes).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// The text, if every byte is ASCII. At a constant length that takes no loop.
#[inline]
pub(crate) fn ascii_str<const N: usize>(block: &[u8; N]) -> Option<&str> {
    // SAFETY: no byte has its high bit set.
    (block.iter().fold(0, |bits, byte| bits | byte) < 0x80).then(|| unsafe { str::from_utf8_unchecked(block) })
}
