//! Gives a function of one call its output in one allocation.

use super::writer::WINDOW;
use crate::error::Result;
use crate::lent::{Lent, MOST_KEPT};

/// The bytes that `write` puts in a buffer from offset 0, up to the offset that it returns. The
/// buffer may have any length and content.
///
/// With an `expected` size they are written in place. Without one they are written to a buffer that
/// the thread keeps, and then copied.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn collect(expected: Option<usize>, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<Vec<u8>> {
    let mut lent = Lent::<Vec<u8>>::new();
    let kept = lent.get();
    let mut own = expected.map(|size| Vec::with_capacity(size + size / 16 + WINDOW + 16));
    let out = own.as_mut().unwrap_or(kept);
    let end = write(out)?;
    Ok(match own {
        Some(own) => cut(own, end),
        None if kept.capacity() > MOST_KEPT => cut(std::mem::take(kept), end),
        None => kept[..end].to_vec(),
    })
}

#[inline]
fn cut(mut bytes: Vec<u8>, len: usize) -> Vec<u8> {
    bytes.truncate(len);
    if bytes.capacity() - len > len / 4 + 2 * WINDOW {
        bytes.shrink_to_fit();
    }
    bytes
}
