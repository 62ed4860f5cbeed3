//! Gives a function of one call its output in one allocation.

use std::cell::Cell;
use std::thread::LocalKey;

use super::writer::WINDOW;
use crate::error::Result;

/// A thread does not keep a buffer of more bytes than this.
const MOST_KEPT: usize = 1 << 20;

/// A vector that a thread keeps between calls.
// In a box, it moves as one word.
#[allow(clippy::box_collection)]
pub(crate) struct Kept<T>(Cell<Option<Box<Vec<T>>>>);

#[allow(clippy::box_collection)]
impl<T> Kept<T> {
    pub const fn new() -> Self {
        Self(Cell::new(None))
    }

    /// The vector as its last user left it, or a new one if it is in use.
    #[inline]
    pub fn take(kept: &'static LocalKey<Self>) -> Box<Vec<T>> {
        kept.try_with(|kept| kept.0.take()).ok().flatten().unwrap_or_default()
    }

    #[inline]
    pub fn give_back(kept: &'static LocalKey<Self>, vec: Box<Vec<T>>) {
        if vec.capacity() * size_of::<T>() <= MOST_KEPT {
            let _ = kept.try_with(|kept| kept.0.set(Some(vec)));
        }
    }
}

/// The bytes that `write` puts in a buffer from offset 0, up to the offset that it returns. The
/// buffer may have any length and content.
///
/// With an `expected` size they are written in place. Without one they are written to a buffer that
/// the thread keeps, and then copied.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn collect(expected: Option<usize>, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<Vec<u8>> {
    thread_local! {
     static BYTES: Kept<u8> = const { Kept::new() };
    }
    let mut kept = Kept::take(&BYTES);
    let mut own = expected.map(|size| Vec::with_capacity(size + size / 16 + WINDOW + 16));
    let out = own.as_mut().unwrap_or(&mut kept);
    let end = write(out)?;
    let bytes = match own {
        Some(own) => cut(own, end),
        None if kept.capacity() > MOST_KEPT => cut(std::mem::take(&mut kept), end),
        None => kept[..end].to_vec(),
    };
    Kept::give_back(&BYTES, kept);
    Ok(bytes)
}

#[inline]
fn cut(mut bytes: Vec<u8>, len: usize) -> Vec<u8> {
    bytes.truncate(len);
    if bytes.capacity() - len > len / 4 + 2 * WINDOW {
        bytes.shrink_to_fit();
    }
    bytes
}
