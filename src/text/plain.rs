//! Checks and copies of short ASCII text, which is most of NBT.
//!
//! A loop over so few bytes mispredicts its end, and so does `memcpy`. Two overlapping blocks of a
//! fixed size cover every length up to twice that size without one.

/// Whether every byte is ASCII other than NUL. Such text is the same in every charset.
#[inline]
pub(crate) fn is_plain(bytes: &[u8]) -> bool {
    all_blocks(
        bytes,
        #[inline(always)]
        |_, block| all(block, is_plain_byte),
    )
}

/// The first `len` bytes at `start`, if they are plain and few, and a whole block is there to load.
/// That takes no branch on the length.
#[inline(always)]
pub(crate) fn short_plain(bytes: &[u8], start: usize, len: usize) -> Option<&[u8]> {
    const BLOCK: usize = 32;
    static OUTSIDE: [[u8; BLOCK]; 2] = [[0; BLOCK], [0xFF; BLOCK]];
    let block = bytes.get(start..start + BLOCK).filter(|_| len <= BLOCK)?;
    let outside = &OUTSIDE.as_flattened()[BLOCK - len..][..BLOCK];
    let passes = |at: usize| u8::from(is_plain_byte(block[at])).wrapping_neg() | outside[at];
    (0..BLOCK / 2).fold(true, |all, at| all & (passes(at) & passes(at + BLOCK / 2) >= 0x80)).then(|| &block[..len])
}

/// As `is_plain`, and copies the bytes to the start of `target` on the way.
#[inline]
pub(crate) fn copy_if_plain(bytes: &[u8], target: &mut [u8]) -> bool {
    copy_if(bytes, target, is_plain_byte)
}

/// `==`, without a call.
#[inline]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && all_blocks(
            a,
            #[inline(always)]
            |at, block| *block == b[at..at + block.len()],
        )
}

#[inline]
fn is_plain_byte(byte: u8) -> bool {
    byte as i8 > 0
}

#[inline]
pub(super) fn copy_if(bytes: &[u8], target: &mut [u8], test: impl Fn(u8) -> bool + Copy) -> bool {
    all_blocks(
        bytes,
        #[inline(always)]
        |at, block| {
            // Tested after the store, the block would be loaded again.
            let passes = all(block, test);
            target[at..at + block.len()].copy_from_slice(block);
            passes
        },
    )
}

#[inline]
fn all(block: &[u8], test: impl Fn(u8) -> bool) -> bool {
    block.iter().fold(true, |all, &byte| all & test(byte))
}

/// Calls `passes` with blocks of constant sizes that together cover `bytes`, each with its offset.
#[inline(always)]
fn all_blocks(bytes: &[u8], mut passes: impl FnMut(usize, &[u8]) -> bool) -> bool {
    let len = bytes.len();
    macro_rules! both_ends {
        ($size:literal) => {
            passes(0, &bytes[..$size]) & passes(len - $size, &bytes[len - $size..][..$size])
        };
    }
    match len {
        16.. => {
            let (mut all, mut at) = (both_ends!(16), 16);
            while at + 16 < len {
                all &= passes(at, &bytes[at..][..16]);
                at += 16;
            }
            all
        }
        8.. => both_ends!(8),
        4.. => both_ends!(4),
        1.. => both_ends!(1) & passes(len / 2, &bytes[len / 2..][..1]),
        0 => true,
    }
}

/// Lends `fill` the next `N` bytes of `out`, and keeps as many as it returns. That is one check of
/// the capacity for several writes.
#[inline(always)]
pub(crate) fn append_within<const N: usize>(out: &mut Vec<u8>, fill: impl FnOnce(&mut [u8; N]) -> usize) -> usize {
    let start = out.len();
    out.extend_from_slice(&[0; N]);
    let Some(window) = out.last_chunk_mut() else { return 0 };
    let used = fill(window);
    out.truncate(start + used);
    used
}

/// Appends bytes that are usually at most `N`.
#[inline(always)]
pub(crate) fn append_short<const N: usize>(out: &mut Vec<u8>, bytes: &[u8]) {
    if bytes.len() > N {
        return out.extend_from_slice(bytes);
    }
    append_within::<N>(
        out,
        #[inline(always)]
        |window| {
            copy_if(bytes, window, |_| true);
            bytes.len()
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_seen_and_copied_at_every_position() {
        for len in 1..70 {
            for at in 0..len {
                for byte in [0, 1, 0x7F, 0x80, 0xFF] {
                    let mut bytes: Vec<u8> = (1..=len as u8).collect();
                    bytes[at] = byte;
                    let mut copy = [0; 70];
                    assert_eq!(is_plain(&bytes), (1..0x80).contains(&byte), "{bytes:?}");
                    assert_eq!(copy_if_plain(&bytes, &mut copy), is_plain(&bytes));
                    assert_eq!(copy[..len], bytes);
                    for after in [0, 40] {
                        let around = [&[0xFF][..], &bytes, &vec![0; after]].concat();
                        let is_short = is_plain(&bytes) && len <= 32 && len + after >= 32;
                        assert_eq!(short_plain(&around, 1, len), is_short.then_some(&bytes[..]));
                    }
                }
            }
        }
    }
}
